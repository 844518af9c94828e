"""Where the knots go: an exchange search on a quadratic approximation of the fit."""

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.special import expit

from core.household.logistic import Outcomes
from core.mars.kernel import TIE, kernel

MAX_KNOTS = 3
MOST_PLACES = 19  # every 5%
ROWS_PER_PLACE = 25
REDUNDANT = 1e-7
PASSES = 5

Knots = tuple[tuple[float, ...], ...]  # for each component


def spline_matrix(scores: np.ndarray, knots: Knots) -> np.ndarray:
    """The constant, then each component followed by its truncated lines (Z - K)₊."""
    matrix = np.ones((len(scores), 1 + sum(1 + len(own) for own in knots)))
    column = 1
    for z, own in zip(scores.T, knots, strict=True):
        matrix[:, column] = z
        matrix[:, column + 1 : column + 1 + len(own)] = np.maximum(z[:, None] - np.array(own), 0)
        column += 1 + len(own)
    return matrix


@kernel
def _sweep(table: np.ndarray, k: int, sign: float) -> None:
    """Bring term k into the regression that `table` holds (sign 1), or take it out (-1)."""
    pivot, row = table[k, k], table[k].copy()
    for i in range(len(row)):
        ratio = row[i] / pivot
        for j in range(len(row)):
            table[i, j] -= ratio * row[j]
    for i in range(len(row)):
        table[i, k] = table[k, i] = sign * row[i] / pivot
    table[k, k] = -1 / pivot


@kernel
def _exchange(table: np.ndarray, owner: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """For 0 to `most` knots a component: the terms chosen, and the sum of squares they explain.

    `table` is [X y]'[X y] with y'y set to zero. `owner` is each term's component, or -1 for a term
    that is always in. Each knot in turn moves to its best place, given all the others.
    """
    terms, components = len(owner), owner.max() + 1
    floor = np.empty(terms)
    chosen, explained = np.zeros((most + 1, terms), np.bool_), np.zeros(most + 1)
    inside = np.zeros(terms, np.bool_)
    places = np.full((components, most), -1)
    for k in range(terms):
        floor[k] = REDUNDANT * table[k, k]
    for count in range(most + 1):
        for k in range(terms if count == 0 else 0):
            if owner[k] < 0 and table[k, k] > floor[k]:
                _sweep(table, k, 1.0)
                inside[k] = True
        for _ in range(PASSES):
            moved = False
            for component in range(components):
                for slot in range(count):
                    best = old = places[component, slot]
                    # What each term would gain if the old knot were swept out.
                    inverse = 1 / table[old, old] if old >= 0 else 0.0
                    gain = -(table[old, terms] ** 2) * inverse if old >= 0 else -1.0
                    for k in range(terms):
                        left = table[k, k] - table[old, k] ** 2 * inverse
                        if owner[k] == component and not inside[k] and left > floor[k]:
                            product = table[k, terms] - table[old, k] * table[old, terms] * inverse
                            if product**2 / left > gain * (1 + TIE) + 1e-12:
                                best, gain = k, product**2 / left
                    if best != old:
                        if old >= 0:
                            _sweep(table, old, -1.0)
                            inside[old] = False
                        _sweep(table, best, 1.0)
                        inside[best], places[component, slot], moved = True, best, True
            if not moved:
                break
        for k in range(terms):
            chosen[count, k] = inside[k]
        explained[count] = -table[terms, terms]
    return chosen, explained


class Places:
    """Every knot that may be tried, at quantiles of each component.

    The terms are held as sums of hat functions, of which a row touches two for each component. So
    their cross products cost little more for 19 places than for one.
    """

    def __init__(self, scores: np.ndarray, total: np.ndarray, rows: float) -> None:
        count = int(np.clip(rows // ROWS_PER_PLACE - 1, MAX_KNOTS, MOST_PLACES))
        shares = np.arange(1, count + 1) / (count + 1)
        self.grid: list[np.ndarray] = []
        hats, blocks, owner = [np.ones((len(scores), 1))], [np.ones((1, 1))], [-1]
        for component, z in enumerate(scores.T):
            inner = np.unique(np.quantile(z, shares, weights=total, method="inverted_cdf").round(4))
            inner = inner[(inner > z.min() + 1e-4) & (inner < z.max() - 1e-4)]
            nodes = np.array([z.min() - 1, *inner, z.max() + 1])
            hats.append(BSpline.design_matrix(z, np.pad(nodes, 1, "edge"), 1, extrapolate=True))
            blocks.append(spline_matrix(nodes[:, None], (tuple(inner),))[:, 1:])
            owner += [-1, *[component] * len(inner)]
            self.grid.append(inner)
        self.hats = sparse.hstack(list(map(sparse.csr_array, hats)), format="csr")
        self.terms = sparse.block_diag(blocks).toarray()
        self.owner = np.array(owner)

    def gram(self, weight: np.ndarray) -> np.ndarray:
        weighted = sparse.diags_array(weight) @ self.hats
        return self.terms.T @ (self.hats.T @ weighted).toarray() @ self.terms

    def search(
        self, gram: np.ndarray, values: np.ndarray, most: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Least squares of weighted `values` on the terms; see `_exchange`."""
        table = np.zeros((len(gram) + 1,) * 2)
        table[:-1, :-1] = gram
        table[-1, :-1] = table[:-1, -1] = values @ self.hats @ self.terms
        return _exchange(table, self.owner, most)

    def propose(self, outcomes: Outcomes, eta: np.ndarray, count: int, brier: bool) -> Knots:
        """The best knots to second order around `eta`, for the deviance or for GCV's own error."""
        risk = expit(eta)
        slope = np.maximum(risk * (1 - risk), 1e-6)
        weight = outcomes.total * slope
        values = weight * eta + outcomes.positive - outcomes.total * risk
        if brier:
            weight, values = weight * slope, values * slope
        chosen = self.search(self.gram(weight), values, count)[0][count]
        return tuple(tuple(g[chosen[self.owner == k]].tolist()) for k, g in enumerate(self.grid))
