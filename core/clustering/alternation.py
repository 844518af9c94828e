"""The inner loop of MABFCMRS: with the bases fixed, fit the models and the memberships in turn."""

import math
from typing import NamedTuple

import numpy as np

from core.mars.gls import joint_fit, solve
from core.mars.kernel import kernel

RIDGE = 1e-4  # added to the variances of standardised errors, so that Σ always has an inverse
NO_DISTANCE = 1e-24


class Problem(NamedTuple):
    y: np.ndarray  # (responses, n), centred
    weight: np.ndarray  # (n,) of the areas
    fuzziness: float
    pooled: bool  # measure residuals by their pooled covariance, or else in y's units


class Partition(NamedTuple):
    """Models, and the memberships that follow from them."""

    membership: np.ndarray  # (clusters, n)
    coefficients: np.ndarray  # (clusters, responses, terms)
    metric: np.ndarray  # (responses, responses): the distance is r' metric r
    objective: np.ndarray  # (iterations,)


@kernel
def memberships(distance: np.ndarray, fuzziness: float) -> np.ndarray:
    """Eqs. 11 and 27, for squared distances (clusters, n). A zero distance takes it all."""
    clusters, n = distance.shape
    nearest, total = np.full(n, math.inf), np.zeros(n)
    u = np.empty((clusters, n))
    for c in range(clusters):
        for i in range(n):
            nearest[i] = min(nearest[i], max(distance[c, i], NO_DISTANCE))
    for c in range(clusters):
        for i in range(n):
            u[c, i] = nearest[i] / max(distance[c, i], NO_DISTANCE)
        if fuzziness != 2:
            for i in range(n):
                u[c, i] **= 1 / (fuzziness - 1)
        for i in range(n):
            total[i] += u[c, i]
    for c in range(clusters):
        for i in range(n):
            u[c, i] /= total[i]
    return u


@kernel
def cluster_weights(problem: Problem, u: np.ndarray) -> np.ndarray:
    """The weights (clusters, n) of each cluster's regression: u^m times the area's weight."""
    weights = np.empty_like(u)
    for c in range(len(u)):
        for i in range(u.shape[1]):
            weights[c, i] = problem.weight[i] * u[c, i] * u[c, i]
        if problem.fuzziness != 2:
            for i in range(u.shape[1]):
                weights[c, i] = problem.weight[i] * u[c, i] ** problem.fuzziness
    return weights


@kernel
def _pooled_metric(residuals: np.ndarray, weights: np.ndarray, ridge: float) -> np.ndarray:
    """Σ⁻¹|Σ|^(1/L): of all metrics with determinant 1, the one with the least objective."""
    clusters, responses, n = residuals.shape
    system = np.zeros((responses, 2 * responses))
    for a in range(responses):
        system[a, a], system[a, responses + a] = ridge, 1.0
        for b in range(a, responses):
            for c in range(clusters):
                product = 0.0
                for i in range(n):
                    product += weights[c, i] * residuals[c, a, i] * residuals[c, b, i]
                system[a, b] += product
    volume = math.exp(solve(system) / responses)
    metric = np.empty((responses, responses))
    for a in range(responses):
        for b in range(responses):
            metric[a, b] = system[a, responses + b] * volume
    return metric


@kernel
def distances(residuals: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """r' metric r, of shape (clusters, n), for residuals (clusters, responses, n)."""
    clusters, responses, n = residuals.shape
    distance = np.zeros((clusters, n))
    for c in range(clusters):
        for a in range(responses):
            for b in range(responses):
                entry = metric[a, b]
                for i in range(n):
                    distance[c, i] += entry * residuals[c, a, i] * residuals[c, b, i]
    return distance


@kernel
def alternate(
    problem: Problem,
    columns: np.ndarray,
    uses: np.ndarray,
    u: np.ndarray,
    iterations: int,
    tolerance: float,
) -> Partition:
    """Lower Σ u^m d (Eq. 20) from memberships `u` until its relative fall is under `tolerance`.

    `uses` (clusters, responses, terms) picks each basis from `columns` (terms, n). Each step
    minimises the objective over one thing: the coefficients, the metric, then the memberships.
    """
    y = problem.y
    (clusters, responses, terms), n = uses.shape, y.shape[1]
    ridge = 0.0
    for i in range(n if problem.pooled else 0):
        ridge += RIDGE * problem.weight[i]
    metric = np.zeros((responses, responses))
    for r in range(responses):
        metric[r, r] = 1.0
    coefficients, residuals = np.zeros(uses.shape), np.empty((clusters, responses, n))
    objective, weights = np.zeros(iterations), cluster_weights(problem, u)

    for step in range(iterations):
        for c in range(clusters):
            fitted = joint_fit(columns, uses[c], y, weights[c], metric)
            for r in range(responses):
                for i in range(n):
                    residuals[c, r, i] = y[r, i]
                for k in range(terms):
                    coefficients[c, r, k] = beta = fitted[r, k]
                    if uses[c, r, k]:
                        for i in range(n):
                            residuals[c, r, i] -= beta * columns[k, i]
        if problem.pooled:
            metric = _pooled_metric(residuals, weights, ridge)
        distance = distances(residuals, metric)
        u = memberships(distance, problem.fuzziness)
        weights = cluster_weights(problem, u)

        value = 0.0
        for r in range(responses):
            value += ridge * metric[r, r]
        for c in range(clusters):
            for i in range(n):
                value += weights[c, i] * distance[c, i]
        objective[step] = value
        if step > 0 and objective[step - 1] - value <= tolerance * value:
            return Partition(u, coefficients, metric, objective[: step + 1])
    return Partition(u, coefficients, metric, objective)
