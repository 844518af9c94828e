"""Load the slow libraries and compile the kernels before anyone waits for them."""

import gc
import os
import threading
from functools import cache
from importlib import import_module

from core.analysis.jobs import pool

_SLOW_IMPORTS = (
    "core.analysis.project",
    "geopandas",
    "pyogrio",
    "plotly.subplots",
    "matplotlib.figure",
    "sklearn.linear_model",
    "esda",
    "mapclassify",
)


def warm_up() -> None:
    """Compile the kernels, or load them from numba's cache."""
    import numpy as np

    from core.clustering.fuzzy_mars import FuzzyMars
    from core.household.spline import CatPCALogisticSpline

    values = np.random.default_rng(0).normal(size=(40, 4))
    FuzzyMars().fit(values[:, :2], values[:, 2:])
    CatPCALogisticSpline(permutations=1).fit(values[:, :2], np.arange(40) % 2)


@cache
def start_warm_up() -> threading.Event:
    """Do both in the background, once for the process. The event is set when the imports are done.

    Wait for it before importing those libraries: two threads that import one can see half of it.
    """
    # Arrow's own allocator would keep most of what a departed user has freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    import pandas  # noqa: F401  (Streamlit imports it at any moment, so it cannot wait)

    imported = threading.Event()

    def work() -> None:
        try:
            pool()  # here, so that no user's thread is its parent
            for name in _SLOW_IMPORTS:
                import_module(name)
            gc.freeze()  # the libraries never go, so later collections need not walk them
        finally:
            imported.set()
        warm_up()

    threading.Thread(target=work, name="warm-up", daemon=True).start()
    return imported
