import numpy as np
import pytest
import statsmodels.api as sm

from core import MarsBC
from core.mars.line import earning_terms


def short_table(seed, rows=30):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 8)) + rng.normal(size=(rows, 1))
    return X, 2 * X[:, 3] + 2 * rng.normal(size=rows)


@pytest.mark.parametrize("seed", range(10))
def test_forward_selection_equals_refitting_with_every_candidate(seed):
    X, y = short_table(seed, rows=50)
    y, weight = y + X[:, 5], np.random.default_rng(seed).uniform(0.5, 2, 50)
    design, rows, kept = sm.add_constant(X), weight.sum() ** 2 / (weight @ weight), [0]

    def rss(terms):
        return sm.WLS(y, design[:, terms], weight).fit().ssr

    while True:
        best = min(set(range(9)) - set(kept), key=lambda term: rss([*kept, term]))
        if rows * np.log(rss(kept) / rss([*kept, best])) <= max(np.log(rows), 2 * np.log(8)):
            break
        kept.append(best)
    assert earning_terms(design.T, y, weight).tolist() == sorted(kept)


def test_a_short_table_is_predicted_better_than_by_a_line_through_every_predictor():
    new_X, new_y = short_table(99, rows=2000)
    ours, theirs = [], []
    for seed in range(30):
        X, y = short_table(seed)
        ours.append(np.mean((new_y - MarsBC().fit(X, y).predict(new_X).ravel()) ** 2))
        line = sm.OLS(y, sm.add_constant(X)).fit()
        theirs.append(np.mean((new_y - line.predict(sm.add_constant(new_X))) ** 2))
    assert np.mean(ours) < 0.95 * np.mean(theirs)
