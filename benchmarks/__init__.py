"""Timings and simulation studies. Run each with `python -m benchmarks.<name>`."""
