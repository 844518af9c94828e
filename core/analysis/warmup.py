"""Compile the kernels, or load them from numba's cache, before anyone waits for them."""


def warm_up() -> None:
    import numpy as np

    from core.clustering.fuzzy_mars import FuzzyMars
    from core.household.spline import CatPCALogisticSpline

    values = np.random.default_rng(0).normal(size=(40, 4))
    FuzzyMars().fit(values[:, :2], values[:, 2:])
    CatPCALogisticSpline(permutations=1).fit(values[:, :2], np.arange(40) % 2)
