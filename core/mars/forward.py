"""The forward pass: grow a basis by the hinge pair that most reduces the weighted error."""

import math
from typing import NamedTuple

import numpy as np

from core.mars.kernel import COLLINEAR, kernel
from core.mars.knots import Choice, Rows, best_candidate, downdate, list_candidates

MAX_INTERACTION = 3
LEAST_GAIN = 0.001  # in R²


class Grown(NamedTuple):
    """A basis in the order it grew, constant first: its first terms are a shorter pass's."""

    variable: np.ndarray  # (terms, 3), -1 where the term has fewer factors
    knot: np.ndarray  # (terms, 3)
    direction: np.ndarray  # (terms, 3)
    columns: np.ndarray  # (terms, n) unweighted, so rows of weight zero can be predicted
    triangle: np.ndarray  # (terms, terms) R of the weighted columns' QR decomposition
    fit: np.ndarray  # (terms,) Q'y


@kernel
def _orthonormalise(q: np.ndarray, triangle: np.ndarray, m: int) -> bool:
    """Gram-Schmidt, run twice, on row `m` of `q`. A redundant row is cleared instead."""
    n = q.shape[1]
    new = q[m]
    before = after = 0.0
    for i in range(n):
        before += new[i] * new[i]
    for k in range(m):
        triangle[k, m] = 0.0
    for _ in range(2):
        for k in range(m):
            product = 0.0
            for i in range(n):
                product += q[k, i] * new[i]
            for i in range(n):
                new[i] -= product * q[k, i]
            triangle[k, m] += product
    for i in range(n):
        after += new[i] * new[i]
    independent = after > 0.1 * COLLINEAR * before
    triangle[m, m] = math.sqrt(after)
    scale = 1 / triangle[m, m] if independent else 0.0
    for i in range(n):
        new[i] *= scale
    return independent


@kernel
def forward_pass(
    data: Rows, root_weight: np.ndarray, max_basis: int, max_interaction: int, min_observations: int
) -> Grown:
    """Add terms until there are `max_basis` beside the constant, or R² stops rising."""
    x, y = data.x, data.y
    n, most = len(y), max_basis + 1
    variable = np.full((most, MAX_INTERACTION), -1)
    knot = np.zeros((most, MAX_INTERACTION))
    direction = np.zeros((most, MAX_INTERACTION), np.int64)
    degree = np.zeros(most, np.int64)
    columns, q = np.empty((most, n)), np.zeros((most + 1, n))
    triangle, fit = np.zeros((most, most)), np.zeros(most + 1)
    scratch = np.empty((2, n, 2))

    total = 0.0
    for i in range(n):
        columns[0, i], q[0, i] = 1.0, root_weight[i]
        total += y[i] * y[i]
    _orthonormalise(q, triangle, 0)
    m = 1
    searches = [list_candidates(data, root_weight, variable[0], min_observations)]
    parents, seen = np.zeros(most, np.int64), np.zeros(most, np.int64)

    while m < most:
        best, parent = Choice(LEAST_GAIN * total, -1, 0.0, 0, False), -1
        for s in range(len(searches)):
            for k in range(seen[s], m, 2):
                downdate(searches[s], x, q[k : k + 2], fit[k : k + 2], scratch)
            seen[s] = m
            choice = best_candidate(searches[s], x, best.gain)
            if choice.variable >= 0:
                best, parent = choice, parents[s]
        if parent < 0:
            break

        before, slot = m, degree[parent]
        for side in range(min(1 + best.paired, most - m)):
            sign = -best.direction if side else best.direction
            weighted = np.empty(n)
            for i in range(n):
                offset = x[best.variable, i] - best.knot
                columns[m, i] = columns[parent, i] * (max(sign * offset, 0.0) if sign else offset)
                q[m, i] = weighted[i] = columns[m, i] * root_weight[i]
            if not _orthonormalise(q, triangle, m):
                continue
            for i in range(n):
                fit[m] += q[m, i] * y[i]
            for k in range(slot):
                variable[m, k], knot[m, k] = variable[parent, k], knot[parent, k]
                direction[m, k] = direction[parent, k]
            variable[m, slot], knot[m, slot], direction[m, slot] = best.variable, best.knot, sign
            degree[m] = slot + 1
            if degree[m] < max_interaction and m + 1 < most:
                parents[len(searches)] = m
                searches.append(list_candidates(data, weighted, variable[m], min_observations))
            m += 1
        if m == before:
            break
    return Grown(variable[:m], knot[:m], direction[:m], columns[:m], triangle, fit[:m])
