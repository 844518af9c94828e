import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_friedman1
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from core import InputError, Mars
from core.mars.joint import least_squares


def evaluate(equation, frame):
    """What the printed text gives when a reader works it out."""
    right = str(equation).split(" = ", 1)[1]
    return eval(f"({right})", {"h": lambda z: np.maximum(z, 0)}, dict(frame.items()))


@pytest.fixture
def friedman():
    X, y = make_friedman1(400, 6, noise=1, random_state=0)
    return pd.DataFrame(X * 100 - 30, columns=list("abcdef")), y


def test_a_planted_hinge_is_recovered_exactly():
    x = np.arange(100.0)
    model = Mars(min_observations=0).fit(pd.DataFrame({"x": x}), 3 + 2 * np.maximum(x - 40, 0))
    assert model.terms_ == ["(Intercept)", "h(x - 40)"]
    assert model.coef_ == pytest.approx([3, 2])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_printed_equation_reproduces_the_predictions(friedman, order):
    X, y = friedman
    X["flag"] = np.where(X["f"] > 20, 7.0, 2.0)
    model = Mars(30, order).fit(X, y + X["flag"] * (1 + 0.02 * X["a"]))
    assert max(map(len, model.equation_.basis.terms)) <= order
    np.testing.assert_allclose(evaluate(model.equation_, X), model.predict(X), atol=1e-4)


def test_it_works_inside_scikit_learn(friedman):
    assert cross_val_score(clone(Mars(max_basis=24)), *friedman).mean() > 0.9


def test_units_and_the_scale_of_weights_change_nothing(friedman):
    X, y = friedman
    w = np.random.default_rng(0).uniform(size=len(y))
    other = X * np.logspace(-8, 8, 6) + 1e-3
    np.testing.assert_allclose(
        Mars().fit(other, y / 100 + 1e3, w * 1e6).predict(other),
        Mars().fit(X, y, w).predict(X) / 100 + 1e3,
        rtol=1e-8,
    )


def test_rows_of_weight_zero_play_no_part(friedman):
    X, y = friedman
    kept = np.arange(len(y)) % 3 > 0
    with_zeros = Mars().fit(X, np.where(kept, y, 1e6), kept)
    assert with_zeros.terms_ == Mars().fit(X[kept], y[kept]).terms_


def test_weights_equal_repeated_rows_for_a_fixed_basis(friedman):
    X, y = friedman
    columns = Mars().fit(X, y).equation_.basis.columns(X.to_numpy().T)
    repeats = np.random.default_rng(0).integers(1, 5, len(y))
    repeated = np.linalg.lstsq(columns.T.repeat(repeats, axis=0), y.repeat(repeats))[0]
    np.testing.assert_allclose(least_squares(columns, y, repeats / 1.0), repeated, rtol=1e-7)


def test_a_two_valued_predictor_enters_linearly():
    flag = np.arange(60) % 2
    model = Mars().fit(pd.DataFrame({"urban": flag}), 5 + 3 * flag)
    assert model.terms_ == ["(Intercept)", "urban"]
    assert model.coef_ == pytest.approx([5, 3])


def test_categories_enter_as_indicators_against_the_commonest():
    X = pd.DataFrame(
        {"setting": ["rural", "rural", "urban", "island"] * 20, "x": np.arange(80) % 7}
    )
    y = X["setting"].map({"rural": 30.0, "urban": 22.0, "island": 35.0})
    model = Mars().fit(X, y)
    assert dict(zip(model.terms_, model.coef_, strict=True)) == pytest.approx(
        {"(Intercept)": 30, "[setting = urban]": -8, "[setting = island]": 5}
    )
    assert model.predict(X[2:3]) == pytest.approx([22])
    with pytest.raises(InputError, match="no row with “camp”"):
        model.predict(X.assign(setting="camp"))


def test_constant_and_repeated_columns_are_never_used(friedman):
    X, y = friedman
    model = Mars().fit(X.assign(same=7.1, copy=X["a"] * 3), y)
    assert np.isfinite(model.coef_).all()
    assert not any("same" in term or "copy" in term for term in model.terms_)


def test_a_constant_response_gives_a_constant_model(friedman):
    model = Mars().fit(friedman[0], np.full(400, 0.1))
    assert (model.terms_, model.gcv_) == (["(Intercept)"], 0)
    assert model.coef_ == pytest.approx([0.1])


def test_new_rows_are_matched_by_column_name(friedman):
    X, y = friedman
    model = Mars().fit(X, y)
    np.testing.assert_array_equal(model.predict(X.iloc[:, ::-1].assign(z="t")), model.predict(X))
    with pytest.raises(InputError, match="needs the column “c”"):
        model.predict(X.drop(columns="c"))
    with pytest.raises(NotFittedError):
        Mars().predict(X)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda X, y: Mars().fit(X.assign(b=X["b"].mask(X.index == 3)), y), "“b” is missing"),
        (lambda X, y: Mars().fit(X, ["many", *y[1:]]), "holds text"),
        (lambda X, y: Mars().fit(X.assign(b=["n/a", *"123" * 133]), y), "“b” holds text"),
        (lambda X, y: Mars().fit(X.assign(b=[f"area {i}" for i in X.index]), y), "too many"),
        (lambda X, y: Mars().fit(X, y[:-1]), "same rows"),
        (lambda X, y: Mars().fit(X, pd.Series(y)[::-1]), "different orders"),
        (lambda X, y: Mars().fit(X.assign(b=pd.Timestamp("2024-01-01")), y), "holds dates"),
        (lambda X, y: Mars().fit(X[:2], y[:2]), "at least 5 rows"),
        (lambda X, y: Mars().fit(X, y, -np.ones(400)), "negative"),
        (lambda X, y: Mars().fit(X * 1e200, y), "Rescale"),
        (lambda X, y: Mars().fit(X, X[["a", "b"]]), "one response"),
        (lambda X, y: Mars(max_interaction=4).fit(X, y), "from 1 to 3"),
        (lambda X, y: Mars(max_basis=2.5).fit(X, y), "whole number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(friedman, call, cause):
    with pytest.raises(InputError, match=cause):
        call(*friedman)
