"""Whatever the data, a result is finite or the refusal is an InputError."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core import InputError
from core.analysis import findings
from core.analysis.data_tables import data_tables
from core.analysis.settings import GROUPINGS, Settings
from core.analysis.steps import analyse
from core.analysis.tables import model_tables
from core.data.draft import Draft
from core.data.reading import Reading
from core.figures.models import area_charts

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

COLUMNS = {
    "normal": lambda rng, n, before: rng.normal(size=n),
    "ties": lambda rng, n, before: rng.integers(3, size=n) / 1.0,
    "constant": lambda rng, n, before: np.full(n, 0.1),
    "copy": lambda rng, n, before: before,
    "exact": lambda rng, n, before: 2 * before + 1,
    "zeros": lambda rng, n, before: rng.exponential(size=n) * (rng.random(n) < 0.15),
    "one": lambda rng, n, before: (np.arange(n) == 0) / 1.0,
    "offset": lambda rng, n, before: 1e9 + rng.normal(size=n),
    "wild": lambda rng, n, before: rng.standard_cauchy(n),
}
SCALES = [1, 1, 1, 1, 1, 1, 1e-20, 1e-6, 1e9, 1e20]


@st.composite
def tables(draw, rows=(1, 3, 5, 8, 17, 31, 45, 80)):
    """Predictors, responses and perhaps weights."""
    n, rng = draw(st.sampled_from(rows)), np.random.default_rng(draw(st.integers(0, 999)))
    p, responses = draw(st.sampled_from([1, 2, 3, 12])), draw(st.integers(1, 3))
    columns = [rng.normal(size=n)]
    for _ in range(p + responses):
        kind, scale = draw(st.sampled_from(list(COLUMNS))), draw(st.sampled_from(SCALES))
        columns.append(COLUMNS[kind](rng, n, columns[-1]) * scale)
    frame = pd.DataFrame(np.transpose(columns[1:])).add_prefix("v")
    if draw(st.booleans()):
        frame = frame.iloc[np.arange(n) // 2].reset_index(drop=True)
    weights = [None, None, rng.lognormal(0, 3, n), (rng.random(n) < 0.7) / 1.0]
    return frame.iloc[:, :p], frame.iloc[:, p:], weights[draw(st.integers(0, 3))]


def assert_memberships(u):
    assert (u >= 0).all()
    np.testing.assert_allclose(u.sum(axis=1), 1)


@settings(max_examples=150)
@given(tables(), st.sampled_from(["recommended", "published"]))
def test_regressions_and_clusters(data, procedure):
    X, Y, weight = data
    with suppress(InputError):
        assert np.isfinite(core.Mars().fit(X, Y.iloc[:, 0], weight).predict(X)).all()
    with suppress(InputError):
        model = core.MarsBC(procedure).fit(X, Y, weight)
        assert np.isfinite(model.predict(X)).all() and np.isfinite(model.covariance_).all()
    with suppress(InputError):
        fuzzy = core.FuzzyMars(2, procedure).fit(X, Y, weight)
        assert_memberships(fuzzy.membership_)
        assert np.isfinite(fuzzy.predict_clusters(X)).all()
    with suppress(InputError):
        groups = core.FuzzyCMeans(3, procedure == "published").fit(X, sample_weight=weight)
        assert_memberships(groups.membership_)


@settings(max_examples=60)
@given(tables(rows=(4, 8, 17, 31, 50)), st.sampled_from(list(GROUPINGS)))
def test_the_whole_analysis_of_areas(data, grouping):
    X, Y, weight = data
    table = pd.concat([X, Y], axis=1).assign(children=1.0 if weight is None else weight)
    with suppress(InputError):
        draft = Draft().with_table(Reading(table, (), "awkward.csv"))
        draft = draft.with_roles(responses=tuple(Y), predictors=tuple(X), weight="children")
        quick = Settings(grouping, most_clusters=3, replicates=3, resamples=3)
        analysis = analyse(draft.dataset(), quick)
        assert all(findings.summary(analysis))
        assert model_tables(analysis) and data_tables(analysis.dataset)
        assert bool(area_charts(analysis)) == bool(analysis.groups)
        if analysis.clustering is not None:
            assert_memberships(analysis.clustering.membership)
            assert np.isfinite(analysis.fit.selection.table).all(axis=None)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # of repeated columns
@settings(max_examples=60)
@given(tables(rows=(2, 10, 30, 80)), st.sampled_from(["nominal", "ordinal", "numeric"]))
def test_household_models(data, level):
    X, Y, weight = data
    levels, y = dict.fromkeys(X, level), Y.iloc[:, 0].rank(method="first") > len(Y) / 2
    with suppress(InputError):
        assert np.isfinite(core.CatPCA(None, levels).fit(X, None, weight).transform(X)).all()
    with suppress(InputError):
        study = core.study_households(X, y, levels, weight=weight)
        assert np.isfinite(study.risk(X)).all() and np.isfinite(study.held_out).all(axis=None)
