"""Gizi Atlas: fuzzy clusters of MARS models for areas, and risk models for households.

Names load on first use, so that the dashboard's first page does not wait for the numerical stack.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULES = {
    "CatPCA": "household.catpca",
    "CatPCALogisticSpline": "household.spline",
    "FuzzyCMeans": "clustering.cmeans",
    "FuzzyMars": "clustering.fuzzy_mars",
    "Grid": "mars.tuning",
    "InputError": "errors",
    "Mars": "mars.mars",
    "MarsBC": "mars.marsbc",
    "Monitor": "monitor",
    "Stopped": "errors",
    "modified_partition_coefficient": "clustering.validity",
    "open_project": "export.saved",
    "partition_coefficient": "clustering.validity",
    "read_boundaries": "data.boundaries",
    "read_table": "data.tables",
    "select_clusters": "clustering.selection",
    "study_households": "household.study",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'core' has no attribute {name!r}")
    return getattr(import_module(f"core.{_MODULES[name]}"), name)
