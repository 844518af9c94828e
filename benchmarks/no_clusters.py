"""Synthetic areas that all follow one relationship, with the awkward errors of real data."""

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.planted import PREDICTORS, hinge

KINDS = (
    "normal",
    "skewed",
    "heavy-tailed",
    "strongly correlated",
    "unequal variance",
    "floored at zero",
    "spatially correlated",
    "small denominators",
    "small denominators, weighted",
    "pure noise",
    "light-tailed",
)


def no_clusters(
    kind: str, seed: int, rows: int = 222
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Predictors, two responses, and the weights if the analyst has them."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    X = rng.uniform(0, 100, (rows, PREDICTORS))
    a, b, c = X.T[:3]
    mean = np.column_stack(
        [15 + 0.25 * hinge(a - 40) - 0.1 * hinge(60 - b), 6 + 0.1 * hinge(c - 50)]
    )
    size, z = np.array([4.0, 2.0]), rng.normal(size=(rows, 2))
    if kind == "skewed":
        z = (np.exp(0.8 * z) - 1.38) / 1.3
    elif kind == "heavy-tailed":
        z = rng.standard_t(3, (rows, 2))
    elif kind == "light-tailed":
        z = 6 * (rng.beta(4, 4, (rows, 2)) - 0.5)
    elif kind == "strongly correlated":
        z = z @ np.linalg.cholesky([[1, 0.9], [0.9, 1]]).T
    elif kind == "unequal variance":
        z *= np.exp((a[:, None] - 50) / 45)
    elif kind == "spatially correlated":
        places = rng.uniform(size=(rows, 2))
        z = np.linalg.cholesky(0.9 * np.exp(-cdist(places, places) / 0.2) + 0.1 * np.eye(rows)) @ z
    elif kind == "floored at zero":
        return X, hinge(mean - [13, 6] + size * z), None
    elif kind == "pure noise":
        return X, z, None
    elif kind.startswith("small denominators"):
        children = np.exp(rng.uniform(np.log(8), np.log(300), rows)).round().astype(int)
        rates = 100 * rng.binomial(children[:, None], mean / 100) / children[:, None]
        return X, rates, children if kind.endswith("weighted") else None
    return X, mean + size * z, None
