"""Data and settings in, results out: the one road that every front end takes."""
