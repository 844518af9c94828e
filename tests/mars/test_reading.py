import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from core import Mars
from core.mars.attribution import contributions, importance
from core.mars.basis import Basis, Equation
from core.mars.reading import read_equation
from core.mars.sample import Sample

NUMBER = r"(-?[\d.]+(?:e-?\d+)?)"


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0, 100, (900, 3)).round(1), columns=["a", "b", "c"])
    X["setting"] = rng.choice(["rural", "urban"], 900, p=[0.6, 0.4])
    a, b, c, urban = X["a"], X["b"], X["c"], X["setting"] == "urban"
    y = (
        abs(a - 40) / 4
        - 2e-4 * (60 - a).clip(0) * (b - 30).clip(0) * c
        + urban * (9 + abs(c - 50) / 4)
    )
    y = (y + rng.normal(size=900)).rename("y")
    return X, Sample.of(X, y), Mars(30, 3).fit(X, y).equation_


def test_each_sentence_states_the_numerical_slope_and_where_it_holds(fitted):
    X, sample, equation = fitted
    sentences, kinds = read_equation(equation, sample.encoding, sample.x), set()
    for term, value, said in list(
        zip(equation.basis.terms, equation.coefficients, sentences, strict=True)
    )[1:]:
        alone = Equation("y", sample.predictors, Basis.of([term]), np.array([value]))

        def term_at(area, alone=alone):
            return alone.predict(sample.encoding.apply(pd.DataFrame([area])))[0]

        # An area built from the words alone.
        area = {
            "a": 50.0,
            "b": 50.0,
            "c": 50.0,
            "setting": "urban" if "is urban" in said else "rural",
        }
        conditions = re.findall(rf"(\w) is (above|below) {NUMBER}", said)
        area |= {
            name: float(knot) + (3 if side == "above" else -3) for name, side, knot in conditions
        }
        area |= {name: float(at) for name, at in re.findall(rf"\b(\w) at {NUMBER}", said)}
        verb, size = re.search(rf"(adds|takes) {NUMBER}", said).groups()
        stated, measured = float(size) * (1 if verb == "adds" else -1), term_at(area)
        if step := re.search(r"each unit (more|less) of (\w)", said):
            moved = area | {step[2]: area[step[2]] + (1 if step[1] == "more" else -1)}
            measured = term_at(moved) - measured
        assert stated == pytest.approx(measured, rel=0.006), said
        for name, side, knot in conditions:
            assert term_at(area | {name: float(knot) - (1 if side == "above" else -1)}) == 0
        kinds.add((len(term), "urban" in said))
    assert {(1, False), (2, False), (3, False), (2, True)} <= kinds


def test_sentences_use_the_units_in_the_headers():
    x = pd.DataFrame({"Schooling (years)": np.arange(60.0)})
    y = pd.Series(40 - 0.5 * (np.arange(60) - 20).clip(0), name="Stunting (%)")
    sample = Sample.of(x, y)
    said = read_equation(Mars(min_observations=0).fit(x, y).equation_, sample.encoding, sample.x)
    assert said[1] == (
        "Where Schooling (years) is above 20, this term takes 0.5 percentage points from "
        "Stunting (%) for each year more of Schooling (years)."
    )


def test_contributions_equal_shapley_values_over_every_order(fitted):
    X, sample, equation = fitted
    naive = pd.Series(0.0, index=X.columns)
    for order in permutations(X.columns):
        rows = X
        for column in order:
            before, rows = rows, rows.assign(**{column: X[column][7]})
            means = (equation.predict(sample.encoding.apply(r)).mean() for r in (before, rows))
            naive[column] += np.diff(list(means))[0] / 24
    np.testing.assert_allclose(contributions(equation, sample, sample.x[:, 7]), naive, atol=1e-9)


def test_importance_is_the_r2_lost_in_a_refit(fitted):
    _, sample, equation = fitted
    columns = equation.basis.columns(sample.x).T
    without = [all(f.variable != 1 for f in term) for term in equation.basis.terms]
    full, rest = (sm.OLS(sample.y[0], c).fit().rsquared for c in (columns, columns[:, without]))
    assert importance(equation, sample)["b"] == pytest.approx(full - rest)
