"""The knot search: what every hinge on one parent term would add to the model.

Running sums along a predictor's sorted order give every knot's inner product with a vector in
O(n). Each knot keeps three numbers, all net of the basis so far: the hinge's squared norm, its
product with the residual, and its product with the linear term. A new orthonormal column only
downdates them. Vectors here carry the square root of the weights.
"""

import math
from typing import NamedTuple

import numpy as np

from core.mars.kernel import COLLINEAR, TIE, kernel

FRIEDMAN_ALPHA = 0.05
INTERACTION_END_SPAN = 2.0  # products have thin tails, so their knots keep further from the ends
COUNT_SLACK = 1e-7  # weighted rows count as fractions, whose sums are not exact


class Rows(NamedTuple):
    """The training rows as the kernels need them."""

    x: np.ndarray  # (p, n) predictors
    order: np.ndarray  # (p, n) rows from each predictor's highest value to its lowest
    y: np.ndarray  # (n,) centred response times the root of the weight
    worth: np.ndarray  # (n,) how many rows each one counts as in a span


class Candidates(NamedTuple):
    """The admissible knots of one parent. A predictor's last entry is its linear term."""

    parent: np.ndarray  # (n,) the parent's column
    rows: np.ndarray  # (p, support + 1) the parent's support, in each predictor's order
    length: np.ndarray  # (p,) entries in use; 0 where the predictor cannot enter
    position: np.ndarray  # (p, k) the knot's place in `rows`
    floor: np.ndarray  # (p, k) the squared norm under which the hinge is redundant
    norm: np.ndarray  # (p, k)
    with_residual: np.ndarray  # (p, k)
    with_linear: np.ndarray  # (p, k)


class Choice(NamedTuple):
    gain: float  # fall in the residual sum of squares
    variable: int
    knot: float
    direction: int  # of the more useful hinge; 0 for the linear term
    paired: bool  # whether the mirror hinge adds anything


@kernel
def spans(predictors: int, support: float, min_observations: int) -> tuple[float, float]:
    """Rows between knots and from either end (Friedman 1991, Eqs. 43 and 45).

    A negative `min_observations` asks for Friedman's rule.
    """
    between = float(min_observations) if min_observations > 1 else 0.0
    if min_observations < 0:
        between = -math.log2(-math.log(1 - FRIEDMAN_ALPHA) / (predictors * support)) / 2.5
    return between, 3 - math.log2(FRIEDMAN_ALPHA / predictors)


@kernel
def list_candidates(
    data: Rows, parent: np.ndarray, used: np.ndarray, min_observations: int
) -> Candidates:
    """Place the knots on `parent`, for each predictor that is not among the `used` ones."""
    x, order, y, worth = data
    p, n = x.shape
    size, support = 0, 0.0
    for i in range(n):
        size += parent[i] > 0
        support += worth[i] * (parent[i] > 0)
    between, end = spans(p, support, min_observations)
    is_product = used[0] >= 0
    least_linear = end - COUNT_SLACK if is_product else 0.0
    end = end * (INTERACTION_END_SPAN if is_product else 1.0) - COUNT_SLACK
    most = size if between <= 1 else min(size, int(support / between) + 3)
    between -= COUNT_SLACK

    rows = np.empty((p, size + 1), np.uint32)
    length = np.zeros(p, np.int64)
    position = np.empty((p, most), np.uint32)
    floor, norm = np.empty((p, most)), np.empty((p, most))
    with_residual, with_linear = np.empty((p, most)), np.empty((p, most))
    for j in range(p):
        if j == used[0] or j == used[1]:
            continue
        kept = 0
        for i in range(n):
            rows[j, kept] = order[j, i]
            kept += parent[order[j, i]] > 0
        lowest, previous = x[j, rows[j, size - 1]], x[j, rows[j, 0]]
        mass = first = second = response = product = above = 0.0
        due, k = end, 0
        for i in range(size):
            row = rows[j, i]
            value = x[j, row]
            gap, previous = previous - value, value
            second += gap * (2 * first + gap * mass)
            first += gap * mass
            product += gap * response
            if (above >= due or value == lowest) and gap > 0:
                if value == lowest:
                    admissible = above >= least_linear
                else:
                    below, tied = support - above, i
                    while x[j, rows[j, tied]] == value:
                        below -= worth[rows[j, tied]]
                        tied += 1
                    admissible = below >= end
                if admissible:
                    position[j, k], floor[j, k], norm[j, k] = i, COLLINEAR * second, second
                    with_residual[j, k] = product
                    with_linear[j, k] = second + (value - lowest) * first
                    k += 1
                    due = above + between
                    length[j] = k
            mass += parent[row] * parent[row]
            response += parent[row] * y[row]
            above += worth[row]
    return Candidates(parent, rows, length, position, floor, norm, with_residual, with_linear)


@kernel
def downdate(
    found: Candidates, x: np.ndarray, pair: np.ndarray, fit: np.ndarray, scratch: np.ndarray
) -> None:
    """Take two orthonormal columns (2, n) out of every candidate.

    `fit` holds their products with the response; `scratch` is (2, n, 2).
    """
    parent, rows, length, position, _, norm, with_residual, with_linear = found
    for i in range(len(parent)):
        scratch[0, i, 0] = parent[i] * pair[0, i]
        scratch[0, i, 1] = parent[i] * pair[1, i]
    fit_a, fit_b = fit[0], fit[1]
    for j in range(len(length)):
        if length[j] == 0:
            continue
        previous = x[j, rows[j, 0]]
        sum_a = sum_b = a = b = 0.0
        for i in range(int(position[j, length[j] - 1]) + 1):
            row = rows[j, i]
            gap, previous = previous - x[j, row], x[j, row]
            a += gap * sum_a
            b += gap * sum_b
            scratch[1, i, 0], scratch[1, i, 1] = a, b
            sum_a += scratch[0, row, 0]
            sum_b += scratch[0, row, 1]
        for k in range(length[j]):
            hinge_a, hinge_b = scratch[1, position[j, k], 0], scratch[1, position[j, k], 1]
            norm[j, k] -= hinge_a * hinge_a + hinge_b * hinge_b
            with_residual[j, k] -= hinge_a * fit_a + hinge_b * fit_b
            with_linear[j, k] -= hinge_a * a + hinge_b * b


@kernel
def best_candidate(found: Candidates, x: np.ndarray, to_beat: float) -> Choice:
    """The hinge pair or linear term that gains most; `variable` is -1 if none beats `to_beat`.

    Given the parent, a mirrored pair spans the same space as one hinge and the linear term.
    """
    _, rows, length, position, floor, norm, with_residual, with_linear = found
    best, variable, at = to_beat, -1, 0
    for j in range(len(length)):
        last = length[j] - 1
        if last < 0:
            continue
        inverse = 1 / norm[j, last] if norm[j, last] > floor[j, last] else 0.0
        slope = with_residual[j, last] * inverse
        linear_gain = slope * with_residual[j, last]
        if linear_gain > best * (1 + TIE):
            best, variable, at = linear_gain, j, last
        needed = best * (1 + TIE) - linear_gain
        for k in range(last):
            left = norm[j, k] - with_linear[j, k] * with_linear[j, k] * inverse
            product = with_residual[j, k] - with_linear[j, k] * slope
            if product * product > needed * left and left > floor[j, k]:
                best, variable, at = linear_gain + product * product / left, j, k
                needed = best * (1 + TIE) - linear_gain
    if variable < 0:
        return Choice(best, -1, 0.0, 0, False)

    j, last = variable, length[variable] - 1
    knot = x[j, rows[j, position[j, at]]]
    if at == last:
        return Choice(best, j, knot, 0, False)
    if norm[j, last] <= floor[j, last]:
        return Choice(best, j, knot, 1, False)
    mirror_norm = norm[j, at] - 2 * with_linear[j, at] + norm[j, last]
    mirror_gain = (with_residual[j, at] - with_residual[j, last]) ** 2 / mirror_norm
    rising = with_residual[j, at] ** 2 / norm[j, at] * (1 + TIE) >= mirror_gain
    return Choice(best, j, knot, 1 if rising else -1, True)
