"""Household risk: CATPCA, the logistic spline, and the models it is compared with."""
