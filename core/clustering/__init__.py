"""Fuzzy clustering of areas, by their values or by the models they follow."""
