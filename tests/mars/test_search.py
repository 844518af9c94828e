import json
import os
import subprocess
import sys

import numpy as np
import pytest

from core.locations import ROOT
from core.mars.basis import Basis
from core.mars.path import Path, Setting
from core.mars.sample import Sample
from tests.mars import naive


def rows(seed, weights):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 100, (150, 4))
    X[:, 1] = X[:, 1].round(-1)  # ties
    X[:, 3] = X[:, 3] > 40
    a, b, c, d = X.T
    y = 0.2 * abs(a - 50) + 0.004 * a * b + 0.1 * d * np.maximum(c - 30, 0) + rng.normal(size=150)
    w = {
        "equal": np.ones(150),
        "fuzzy": rng.uniform(size=150) ** 2,
        "some zero": rng.uniform(0.5, 1, 150) * (rng.uniform(size=150) > 0.2),
    }[weights]
    return X, y, w


def grow(X, y, w, setting):
    path = Path(Sample.of(X, y), y, w, setting)
    return path, Basis(*path.grown[:3]).terms


@pytest.mark.parametrize("weights", ["equal", "fuzzy", "some zero"])
@pytest.mark.parametrize(("order", "span"), [(1, 0), (2, None), (2, 1), (3, 4)])
def test_every_forward_step_equals_brute_force(weights, order, span):
    X, y, w = rows(order, weights)
    _, terms = grow(X, y, w, Setting(12, order, span, 3.0))
    size, steps = 1, 0
    while size < len(terms) - 1:
        *parent, (j, knot, sign) = terms[size]
        step = 2 if terms[size + 1] == (*parent, (j, knot, -sign)) else 1
        assert naive.rss(X, y, w, terms[: size + step]) == pytest.approx(
            naive.best_addition(X, y, w, terms[:size], order, span), rel=1e-7
        )
        size, steps = size + step, steps + 1
    assert steps >= 4


def test_the_forward_pass_stops_when_no_step_gains_a_thousandth():
    X, y, w = rows(0, "fuzzy")
    _, terms = grow(X, y, w, Setting(100, 1, None, 2.0))
    gain = naive.rss(X, y, w, terms) - naive.best_addition(X, y, w, terms, 1, None)
    assert len(terms) < 100
    assert gain < 0.001 * naive.rss(X, y, w, [()])


@pytest.mark.parametrize("weights", ["equal", "fuzzy"])
def test_pruning_equals_refitting_and_keeps_the_least_gcv(weights):
    X, y, w = rows(5, weights)
    setting = Setting(16, 2, None, 3.0)
    path, terms = grow(X, y, w, setting)
    errors = np.array(naive.prune(X, y, w, terms))
    sizes, n = np.arange(len(errors)), w.sum() ** 2 / (w @ w)
    scores = errors / w.sum() / (1 - (sizes + 1 + 3 * sizes / 2) / n) ** 2
    assert path.prune(setting)[0].rss == pytest.approx(errors, rel=1e-7)
    assert path.select(setting).gcv == pytest.approx(scores.min())
    assert len(path.select(setting).basis) == scores.argmin() + 1


@pytest.mark.parametrize("size", [1, 4, 7])
def test_a_long_pass_contains_every_shorter_one(size):
    X, y, w = rows(2, "fuzzy")
    short = Setting(size, 2, None, 3.0)
    alone, within = grow(X, y, w, short)[0], grow(X, y, w, short._replace(max_basis=20))[0]
    assert alone.select(short).basis.terms == within.select(short).basis.terms


SMALL_FIT = """
import json
from benchmarks.planted import planted
from core import FuzzyMars, Grid
data = planted("two", 0, rows=50)
model = FuzzyMars(grid=Grid(max_basis=[4])).fit(data.X[:, :2], data.Y)
terms = [m.equation.labels for cluster in model.models_ for m in cluster]
print(json.dumps([terms, model.membership_.tolist()]))
"""


def test_answers_are_the_same_with_compilation_off():
    (terms, u), (plain_terms, plain_u) = (
        json.loads(
            subprocess.check_output(
                [sys.executable, "-c", SMALL_FIT],
                env=os.environ | {"NUMBA_DISABLE_JIT": off},
                cwd=ROOT,
            )
        )
        for off in "01"
    )
    assert terms == plain_terms
    np.testing.assert_allclose(u, plain_u, atol=1e-8)
