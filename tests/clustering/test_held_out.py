from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from benchmarks.held_out import GWR, mapped_comparison
from core.clustering.held_out import (
    CLUSTERS,
    LINEAR,
    MARSBC,
    MARSBC_NEARBY,
    NEARBY,
    Predictor,
    compare,
)
from core.errors import Stopped
from core.mars.sample import Sample
from core.mars.tuning import RECOMMENDED, Grid, Tuner
from core.monitor import Monitor
from tests.clustering.test_neighbours import grid

SIDE = 10
EAST = np.arange(SIDE**2) // SIDE
rng = np.random.default_rng(0)
X, NOISE = rng.normal(size=(2, SIDE**2, 2))
REGIONAL = X + 3 * np.sin(EAST / 2)[:, None] + 0.5 * NOISE


def predictor(Y, weight=None, clusters=0):
    tuner = Tuner(Sample.of(X, Y, weight), RECOMMENDED, Grid())
    return Predictor(tuner, np.arange(SIDE**2), grid(SIDE), clusters)


def test_an_areas_own_responses_never_inform_its_prediction():
    changed = REGIONAL.copy()
    changed[37] += 40
    before, after = (compare(predictor(Y, clusters=2)) for Y in (REGIONAL, changed))
    assert len(before.methods) == 6
    assert after.predicted[..., 37] == pytest.approx(before.predicted[..., 37], abs=1e-9)
    assert (after.predicted != before.predicted).any(axis=(1, 2)).all()


def test_row_order_changes_nothing():
    known, order = predictor(REGIONAL, clusters=2), np.random.default_rng(1).permutation(100)
    assert np.allclose(compare(known.take(order)).predicted, compare(known).predicted[..., order])


def test_the_linear_model_is_weighted_least_squares_scored_by_weight():
    weight, folds = np.linspace(1, 50, 100), np.arange(100) % 10
    expected = cross_val_predict(
        LinearRegression(), X, REGIONAL, cv=PredefinedSplit(folds), params={"sample_weight": weight}
    )
    error = np.sqrt(weight @ (expected - REGIONAL) ** 2 / weight.sum())
    assert compare(predictor(REGIONAL, weight), folds).rmse(LINEAR) == pytest.approx(error)


def test_neighbours_win_only_where_there_is_a_regional_pattern():
    regional, plain = compare(predictor(REGIONAL)), compare(predictor(X + NOISE))
    assert regional.winner in NEARBY and regional.clearly_beats(MARSBC_NEARBY, MARSBC)
    assert not plain.clearly_beats(MARSBC_NEARBY, MARSBC)


def test_clusters_win_where_regions_have_opposite_slopes():
    found = compare(predictor(np.where(EAST < 5, 3, -3)[:, None] * X + 0.3 * NOISE, clusters=2))
    assert found.winner == CLUSTERS and found.clearly_beats(CLUSTERS, MARSBC_NEARBY)


def test_an_area_without_a_polygon_gets_the_model_for_all_areas():
    polygon = np.where(np.arange(100) < 9, -1, np.arange(100))
    found = compare(replace(predictor(REGIONAL), polygon=polygon))
    smoothed, plain = (found.predicted[found.methods.index(m)] for m in (MARSBC_NEARBY, MARSBC))
    assert np.array_equal((smoothed == plain).all(axis=0), polygon < 0)


def test_the_comparison_can_be_stopped():
    with pytest.raises(Stopped):
        compare(predictor(REGIONAL), monitor=Monitor(cancel=lambda: True))


def test_the_winner_beats_geographically_weighted_regression_on_nfhs(real_data):
    found = mapped_comparison(real_data)
    assert len(found.weight) == 639
    assert (found.rmse(found.winner) < GWR).all()
