"""Generalised least squares for several responses, each on its own basis (Eqs. 6 and 19)."""

import math

import numpy as np

from core.mars.kernel import COLLINEAR, kernel

BLOCK = 512  # rows at a time, so that the weighted copy stays in the processor's cache


@kernel
def solve(system: np.ndarray) -> float:
    """Solve [A | B] in place for a symmetric, non-negative A, and return A's log determinant.

    B becomes the solution. An unknown whose column repeats earlier ones is set to zero.
    Only A's upper triangle is read.
    """
    size, width = system.shape
    floor, log_determinant = np.empty(size), 0.0
    for i in range(size):
        floor[i] = 0.01 * COLLINEAR * system[i, i]
    for k in range(size):
        if system[k, k] > floor[k]:
            log_determinant += math.log(system[k, k])
            for i in range(k + 1, size):
                ratio = system[k, i] / system[k, k]
                for j in range(np.uint64(i), np.uint64(width)):
                    system[i, j] -= ratio * system[k, j]
        else:
            system[k, k] = math.inf
    for j in range(size, width):
        for k in range(size - 1, -1, -1):
            rest = system[k, j]
            for i in range(k + 1, size):
                rest -= system[k, i] * system[i, j]
            system[k, j] = rest / system[k, k]
    return log_determinant


@kernel
def joint_fit(
    columns: np.ndarray, uses: np.ndarray, y: np.ndarray, weight: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """Coefficients (responses, terms) that minimise Σ wᵢ rᵢ' P rᵢ, without forming Σ ⊗ I.

    `columns` is (terms, n), `y` is (responses, n), and `uses` (responses, terms) marks the
    columns of each response's basis. The identity as `precision` gives separate fits.
    """
    (responses, terms), n = uses.shape, len(weight)
    place, active, unknowns = np.empty(terms, np.int64), 0, 0
    owner, slot = np.empty(uses.size, np.int64), np.empty(uses.size, np.int64)
    for k in range(terms):
        before = unknowns
        for r in range(responses):
            if uses[r, k]:
                owner[unknowns], slot[unknowns], place[active] = r, active, k
                unknowns += 1
        active += unknowns > before

    width = active + responses
    gram = np.zeros((width, width))
    for start in range(0, n, BLOCK):
        rows = min(BLOCK, n - start)
        block, root = np.empty((width, rows)), np.empty(rows)
        for i in range(rows):
            root[i] = math.sqrt(weight[start + i])
        for k in range(width):
            source = columns[place[k], start:] if k < active else y[k - active, start:]
            for i in range(rows):
                block[k, i] = source[i] * root[i]
        part = np.dot(block, block.T)
        for k in range(width):
            for j in range(width):
                gram[k, j] += part[k, j]

    system = np.zeros((unknowns, unknowns + 1))
    for a in range(unknowns):
        for b in range(a, unknowns):
            system[a, b] = precision[owner[a], owner[b]] * gram[slot[a], slot[b]]
        for r in range(responses):
            system[a, unknowns] += precision[owner[a], r] * gram[slot[a], active + r]
    solve(system)
    coefficients = np.zeros((responses, terms))
    for a in range(unknowns):
        coefficients[owner[a], place[slot[a]]] = system[a, unknowns]
    return coefficients
