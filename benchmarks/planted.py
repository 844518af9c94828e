"""Synthetic areas whose true clusters are known, for the studies and the tests."""

from dataclasses import dataclass

import numpy as np

PREDICTORS = 6
NOISE = np.array([1.5, 1.0])
SHARES = {
    "two": [0.5, 0.5],
    "three": [1 / 3] * 3,
    "crossing": [0.5, 0.5],
    "unequal": [0.8, 0.2],
    "mirrored": [0.5, 0.5],
}


@dataclass(frozen=True)
class Planted:
    X: np.ndarray  # (rows, predictors)
    Y: np.ndarray  # (rows, 2)
    labels: np.ndarray
    clusters: int


def hinge(z: np.ndarray) -> np.ndarray:
    return np.maximum(z, 0.0)


def true_means(kind: str, X: np.ndarray) -> np.ndarray:
    """Each cluster's expected responses, of shape (clusters, 2, rows)."""
    a, b, c, d = X.T[:4]
    if kind == "crossing":
        return np.array(
            [
                [10 + 0.5 * hinge(a - 30), 3 + 0.25 * hinge(b - 30)],
                [10 + 0.5 * hinge(70 - a), 3 + 0.25 * hinge(70 - b)],
            ]
        )
    if kind == "mirrored":
        folded = np.array([0.5 * np.abs(a - 50), 0.3 * np.abs(b - 50)])
        return np.array([folded + [[20], [10]], [[45], [25]] - folded])
    stacked = [
        [10 + 0.2 * hinge(a - 40) - 0.1 * hinge(60 - b), 4 + 0.08 * hinge(c - 50)],
        [28 + 0.25 * hinge(50 - a) + 0.1 * hinge(d - 30), 12 + 0.1 * hinge(60 - b)],
        [48 - 0.2 * hinge(b - 50), 22 - 0.1 * hinge(a - 30)],
    ]
    return np.array(stacked[: len(SHARES[kind])])


def planted(kind: str, seed: int, rows: int = 222, noise: float = 1.0) -> Planted:
    """Hinge-shaped clusters. `noise` multiplies the errors' standard deviations of 1.5 and 1."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 100, (rows, PREDICTORS))
    labels = rng.choice(len(SHARES[kind]), rows, p=SHARES[kind])
    Y = true_means(kind, X)[labels, :, np.arange(rows)] + noise * NOISE * rng.normal(size=(rows, 2))
    return Planted(X, Y, labels, len(SHARES[kind]))
