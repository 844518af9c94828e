import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence

from core import Mars
from core.mars.effects import Effects
from core.mars.sample import Sample


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0, 100, (300, 2)), columns=["a", "b"])
    X["setting"] = rng.choice(["rural", "urban", "island"], 300, p=[0.5, 0.3, 0.2])
    y = 0.01 * (X["a"] - 30).clip(0) * X["b"] + 8 * (X["setting"] == "urban") + rng.normal(size=300)
    model = Mars().fit(X, y)
    return X, model, Effects.of(Sample.of(X, y), [model.equation_])


def test_curves_equal_scikit_learns_partial_dependence_within_the_data(fitted):
    X, model, effects = fitted
    curve = effects.curves.query("predictor == 'a'")
    theirs = partial_dependence(model, X, ["a"], custom_values={"a": curve["value"].to_numpy()})
    np.testing.assert_allclose(curve["estimate"], theirs["average"][0])
    assert X["a"].min() < curve["value"].min() < curve["value"].max() < X["a"].max()


def test_a_category_is_compared_with_the_commonest(fitted):
    X, model, effects = fitted
    row = effects.contrasts.set_index("end").loc["urban"]
    difference = model.predict(X.assign(setting="urban")) - model.predict(X.assign(setting="rural"))
    assert row["start"] == "rural"
    assert row["estimate"] == pytest.approx(difference.mean())
