"""First guesses at a partition."""

import numpy as np

from core.mars.inputs import skewness

OUTSIDER = 0.05  # a little weight on every row keeps a first fit from being singular


def bands(values: np.ndarray, clusters: int) -> np.ndarray:
    """Labels in equal bands along the first principal component of centred `values` (k, n)."""
    axis = np.linalg.eigh(values @ values.T)[1][:, -1]
    along = axis @ values
    along *= np.sign(skewness(along) or axis[0] or 1.0)
    # Rounded, so that rows which tie stay in order on every machine and in every unit.
    return along.round(9).argsort(kind="stable").argsort() * clusters // len(along)


def random_labels(rows: int, clusters: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(rows) % clusters


def soften(labels: np.ndarray) -> np.ndarray:
    """Starting memberships (clusters, n)."""
    return np.where(labels == np.arange(labels.max() + 1)[:, None], 1.0, OUTSIDER)
