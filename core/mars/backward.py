"""The backward pass, and the GCV that picks a model along it."""

import math
from typing import NamedTuple

import numpy as np

from core.mars.kernel import TIE, kernel

EXACT_FIT = 1e-13  # errors under this share of the total are rounding: the smaller model wins


class Pruned(NamedTuple):
    """Every model on the way down, indexed by its number of non-constant terms."""

    rss: np.ndarray  # (terms,)
    coefficients: np.ndarray  # (terms, terms) for the centred response; 0 for dropped terms
    rank: np.ndarray  # (terms,) the smallest model that holds the term


@kernel
def backward_pass(triangle: np.ndarray, fit: np.ndarray, total: float) -> Pruned:
    """Drop the least useful term until the constant is left, by rank-one updates of (B'B)⁻¹.

    `triangle` and `fit` come from the forward pass. Only the first `len(fit)` terms take part.
    """
    m = len(fit)
    root = np.zeros((m, m))  # R⁻¹
    for i in range(m):
        root[i, i] = 1.0
        for k in range(i, m):
            root[i, k] /= triangle[k, k]
            for j in range(k + 1, m):
                root[i, j] -= root[i, k] * triangle[k, j]
    inverse, beta, error = np.zeros((m, m)), np.zeros(m), total
    for i in range(m):
        error -= fit[i] * fit[i]
        for k in range(i, m):
            beta[i] += root[i, k] * fit[k]
        for j in range(i + 1):
            product = 0.0
            for k in range(i, m):
                product += root[i, k] * root[j, k]
            inverse[i, j] = inverse[j, i] = product

    rss, coefficients, rank = np.empty(m), np.zeros((m, m)), np.zeros(m, np.int64)
    for size in range(m - 1, 0, -1):
        rss[size] = max(error, EXACT_FIT * total)
        drop, loss = 0, math.inf
        for k in range(m - 1, -1, -1):
            if rank[k] == 0:
                coefficients[size, k] = beta[k]
                cost = max(beta[k] * beta[k] / inverse[k, k], EXACT_FIT * total / m)
                if k > 0 and (drop == 0 or cost < loss * (1 - TIE)):
                    drop, loss = k, cost
        rank[drop] = size
        error += beta[drop] * beta[drop] / inverse[drop, drop]
        for i in range(m):
            if rank[i] == 0:
                ratio = inverse[i, drop] / inverse[drop, drop]
                beta[i] -= ratio * beta[drop]
                for j in range(m):
                    inverse[i, j] -= ratio * inverse[drop, j]
    rss[0] = total
    return Pruned(rss, coefficients, rank)


@kernel
def complexity(terms: float, penalty: float) -> float:
    """Effective parameters of a model with that many non-constant terms (Eq. 29)."""
    return terms + 1 + penalty * terms / 2


@kernel
def gcv(mse: float, parameters: float, rows: float) -> float:
    """Generalised cross-validation (Eq. 29); infinite when the model has too many parameters."""
    return mse / (1 - parameters / rows) ** 2 if parameters < rows else math.inf


@kernel
def best_size(rss: np.ndarray, penalty: float, rows: float) -> int:
    """The number of non-constant terms with the least GCV."""
    best, least = 0, math.inf
    for size in range(len(rss)):
        score = gcv(rss[size], complexity(float(size), penalty), rows)
        if score < least * (1 - TIE):
            best, least = size, score
    return best
