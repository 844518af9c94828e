import json

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from benchmarks.households import families, levels
from core import CatPCA, InputError
from tests.conftest import FIXTURES

GIFI = json.loads((FIXTURES / "catpca_gifi.json").read_text())


@pytest.fixture
def frame():
    return families(np.random.default_rng(0), 600)


@pytest.mark.parametrize("name", [name for name in GIFI if name != "source"])
def test_eigenvalues_equal_gifis(real_data, name):
    reference = GIFI[name]
    table = pd.read_csv(real_data / "households" / name)[list(reference["levels"])].dropna()
    for column, order in reference.get("category_order", {}).items():
        table[column] = pd.Categorical(table[column], order, ordered=True)
    model = CatPCA(reference["n_components"], reference["levels"]).fit(table)
    assert len(table) == reference["rows"]
    np.testing.assert_allclose(model.eigenvalues_, reference["eigenvalues"], atol=1e-4)
    assert model.vaf_.to_dict() == pytest.approx(reference["variance_accounted_for"], abs=1e-3)


def test_all_numeric_equals_pca(frame):
    model = CatPCA(3, dict.fromkeys(frame, "numeric")).fit(frame)
    standard = (frame - frame.mean()) / frame.std()
    pca = PCA().fit(standard)
    scores = pca.transform(standard)[:, :3]
    np.testing.assert_allclose(model.eigenvalues_, pca.explained_variance_)
    np.testing.assert_allclose(np.abs(model.transform(frame)), np.abs(scores / scores.std(axis=0)))


def test_loadings_are_correlations_with_standard_uncorrelated_scores(frame):
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.1)
    model = CatPCA(levels=levels(frame)).fit(frame)
    scores, table = (
        model.transform(frame),
        model.quantifications_.set_index(["variable", "category"]),
    )
    np.testing.assert_allclose(scores.T @ scores / 600, np.eye(model.n_components_), atol=1e-9)
    np.testing.assert_allclose(scores.mean(axis=0), 0, atol=1e-9)
    for name, column in frame.items():
        values = table.loc[name, "quantification"]
        quantified = values[["(missing)" if np.isnan(v) else f"{v:g}" for v in column]]
        np.testing.assert_allclose(model.loadings_.loc[name], quantified @ scores / 600, atol=1e-9)
        if name != "x5":
            assert values.drop("(missing)").is_monotonic_increasing


def test_the_default_is_the_fewest_components_that_explain_80_percent(frame):
    count = CatPCA(levels=levels(frame)).fit(frame).n_components_
    shares = [CatPCA(m, levels(frame)).fit(frame).model_.explained for m in (count - 1, count)]
    assert shares[0] < 0.8 <= shares[1]


def test_row_order_and_the_names_of_nominal_categories_change_nothing(frame):
    renamed = frame.assign(x5=frame["x5"].map(dict(enumerate("qzabm"))))[::-1]
    first, second = (CatPCA(2, levels(frame)).fit(f).eigenvalues_ for f in (frame, renamed))
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_weights_equal_repeated_rows(frame):
    repeats = np.arange(600) % 3 + 1
    weighted = CatPCA(2, levels(frame)).fit(frame, sample_weight=repeats)
    repeated = CatPCA(2, levels(frame)).fit(frame.loc[frame.index.repeat(repeats)])
    np.testing.assert_allclose(weighted.transform(frame), repeated.transform(frame), atol=1e-5)


def test_missing_rare_and_unseen_categories_are_neutral_and_reported(frame):
    frame.loc[:1, ["x1", "x5"]] = 9
    model = CatPCA(2, levels(frame)).fit(frame)
    treatments = model.quantifications_.set_index(["variable", "category"])["treatment"]
    assert treatments["x5", "9"] == "Rare, so neutral"
    assert treatments["x1", "9"] == treatments["x1", "3"] == "Merged with its neighbour"
    new = frame.iloc[[5] * 3].assign(x5=[9, 77, np.nan])
    assert np.ptp(model.transform(new), axis=0).max() == 0
    assert model.unseen(new).to_numpy().tolist() == [["x5", "77.0", 1]]
    assert len(model.notes_) == 2


def test_codes_match_whether_they_come_as_numbers_or_text(frame):
    model = CatPCA(2, levels(frame)).fit(frame)
    for other in (frame.astype(float), frame.astype(str), frame.astype(float).astype(str)):
        np.testing.assert_array_equal(model.transform(other), model.transform(frame))


def test_constant_and_repeated_columns_stay_finite(frame):
    frame = frame[["x1"]].assign(same="a", copy=frame["x1"], empty=np.nan)
    model = CatPCA(3).fit(frame)
    assert model.n_components_ == 1
    assert np.isfinite(model.transform(frame)).all()
    assert "“same” hardly varies" in model.notes_[0]


@pytest.mark.parametrize(
    ("column", "level", "cause"),
    [
        (["low", "high"] * 300, "ordinal", "text has no order"),
        (["1", "two"] * 300, "numeric", "holds “two”"),
        ([1, 2] * 300, "interval", "must be one of"),
    ],
)
def test_a_level_that_does_not_suit_is_refused(frame, column, level, cause):
    with pytest.raises(InputError, match=cause):
        CatPCA(1, {"x1": "ordinal", "z": level}).fit(frame.assign(z=column))
