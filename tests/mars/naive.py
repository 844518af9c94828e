"""MARS the slow and obvious way: least squares refitted for every knot and every deletion."""

import numpy as np


def column(X, term):
    values = np.ones(len(X))
    for j, knot, sign in term:
        values *= np.maximum(sign * (X[:, j] - knot), 0) if sign else X[:, j] - knot
    return values


def weighted(X, w, terms):
    matrix = np.column_stack([column(X, term) for term in terms]) * np.sqrt(w)[:, None]
    return matrix / np.linalg.norm(matrix, axis=0)


def rss(X, y, w, terms):
    matrix, target = weighted(X, w, terms), y * np.sqrt(w)
    return np.sum((target - matrix @ np.linalg.lstsq(matrix, target, rcond=1e-9)[0]) ** 2)


def additions(X, w, parent, min_observations):
    """Every linear term and hinge pair that the span rules allow on this parent."""
    p = X.shape[1]
    inside = (column(X, parent) > 0) & (w > 0)
    worth = (w * w.sum() / (w @ w))[inside]
    end = 3 - np.log2(0.05 / p)
    between = min_observations if (min_observations or 0) > 1 else 0
    if min_observations is None:
        between = -np.log2(-np.log(0.95) / (p * worth.sum())) / 2.5
    for j in sorted(set(range(p)) - {factor[0] for factor in parent}):
        x = X[inside, j]
        if worth[x > x.min()].sum() > (end if parent else 0):
            yield [(*parent, (j, x.min(), 0))]
        margin = due = 2 * end if parent else end
        for knot in np.unique(x)[::-1]:
            above = worth[x > knot].sum()
            if above >= due - 1e-7 and worth[x < knot].sum() >= margin:
                due = above + between
                yield [(*parent, (j, knot, sign)) for sign in (1, -1)]


def best_addition(X, y, w, terms, max_interaction, min_observations):
    """The least error that one step can reach from these terms."""
    return min(
        rss(X, y, w, terms + new)
        for parent in terms
        if len(parent) < max_interaction
        for new in additions(X, w, parent, min_observations)
    )


def prune(X, y, w, terms):
    """The error at each size, from the constant up."""
    errors = [rss(X, y, w, terms)]
    while len(terms) > 1:
        shorter = [terms[:k] + terms[k + 1 :] for k in range(1, len(terms))]
        terms = min(shorter, key=lambda rest: rss(X, y, w, rest))
        errors.append(rss(X, y, w, terms))
    return errors[::-1]
