import numpy as np
import pytest
from scipy import stats

from benchmarks.evidence import PLANTED, coverage
from benchmarks.nfhs import PREDICTORS, RESPONSES
from benchmarks.no_clusters import KINDS, no_clusters
from benchmarks.planted import planted
from core import InputError, Monitor, Stopped, select_clusters
from core.clustering.chance import OneRelationship, Shape
from core.clustering.evidence import CHART_REPLICATES, Evidence, Statistics
from core.clustering.fuzzy_mars import Clusterer
from core.clustering.stability import Resampler, Stability
from core.mars.sample import Sample
from core.mars.tuning import Grid, Tuner
from core.monitor import SILENT


def test_data_without_clusters_are_seldom_supported():
    alarms = []
    for kind in KINDS:
        for seed in range(2):
            X, Y, weight = no_clusters(kind, seed)
            alarms.append(select_clusters(X, Y, [2, 3], 19, sample_weight=weight).supported)
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize("kind", PLANTED)
def test_planted_clusters_are_supported(kind):
    data = planted(kind, 0)
    found = select_clusters(data.X, data.Y, [2, 3], 19)
    assert (found.supported, found.best) == (True, data.clusters)
    assert found.evidence.p_values == {"MPC": 0.05, "gain": 0.05}


def test_a_distant_minority_is_not_taken_for_an_endless_tail():
    data = planted("unequal", 17)
    assert select_clusters(data.X, data.Y, [2]).supported


def test_real_districts_split_no_better_than_chance(nfhs):
    found = select_clusters(nfhs[PREDICTORS], nfhs[RESPONSES])
    assert found.supported is False
    assert CHART_REPLICATES <= len(found.evidence.replicates) < 39


def test_many_areas_do_not_turn_a_slight_mismatch_into_clusters():
    X, Y, _ = no_clusters("light-tailed", 0, rows=7000)
    assert select_clusters(X, Y, [2], 19).supported is False


def test_no_replicates_give_no_verdict():
    data = planted("two", 0, rows=60)
    assert select_clusters(data.X, data.Y, null_replicates=0).supported is None
    with pytest.raises(InputError, match="replicates"):
        select_clusters(data.X, data.Y, null_replicates=-1)


def test_support_needs_both_statistics():
    def statistics(mpc, gain):
        return Statistics(np.zeros(2), np.array(mpc), np.array(gain), np.zeros((2, 1)))

    low, crisp, fitting = [
        statistics(*pair)
        for pair in (([0.5, 0.4], [0.5, 0.99]), ([0.5, 0.9], [0.5, 0.6]), ([0.5, 0.4], [0.8, 0.9]))
    ]
    observed = statistics([0.8, 0.6], [0.8, 0.9])
    assert Evidence((2, 3), observed, (low,) * 38 + (crisp,)).supported
    assert not Evidence((2, 3), observed, (low,) * 37 + (crisp,) * 2).supported
    failing = Evidence((2, 3), observed, (low,) * 37 + (fitting,) * 2)
    assert failing.p_values == {"MPC": 1 / 40, "gain": 3 / 40}
    assert not failing.supported


def test_the_check_does_not_depend_on_workers_or_row_order():
    X, Y, _ = no_clusters("skewed", 5, rows=80)
    first = select_clusters(X, Y, n_jobs=1).evidence
    second = select_clusters(X[::-1], Y[::-1], n_jobs=2).evidence
    np.testing.assert_allclose(first.chance("mpc"), second.chance("mpc"), rtol=1e-12)


def test_the_check_can_be_stopped_midway():
    data, shares = planted("two", 0, rows=60), []
    monitor = Monitor(lambda share, _: shares.append(share), lambda: max(shares, default=0) > 0.2)
    with pytest.raises(Stopped):
        select_clusters(data.X, data.Y, monitor=monitor)
    assert max(shares) < 0.3


def test_the_error_shape_matches_a_known_johnson_distribution():
    truth = stats.johnsonsu(-1.0, 1.5, loc=2, scale=3)
    shape = Shape.fit(truth.rvs(20_000, random_state=0))
    shares = np.array([0.01, 0.25, 0.5, 0.75, 0.99])
    np.testing.assert_allclose(
        shape.from_normal(stats.norm.ppf(shares)), truth.ppf(shares), atol=0.5
    )


def test_simulated_data_keep_correlation_spread_and_floor():
    def simulated(kind):
        sample = Sample.of(*no_clusters(kind, 0, rows=1500))
        model = OneRelationship.fit(sample, SILENT)
        y = model.draw(np.random.default_rng(0)).y
        return sample.x, y, y - model.mean

    assert np.corrcoef(simulated("strongly correlated")[2])[0, 1] == pytest.approx(0.9, abs=0.03)
    x, _, errors = simulated("unequal variance")
    assert errors[0, x[0] > 80].std() > 3 * errors[0, x[0] < 20].std()
    assert simulated("floored at zero")[1].min() == 0


def stability(X, Y):
    tuner = Tuner(Sample.of(X, Y), "recommended", Grid())
    found = Clusterer(tuner).fit(2)
    again = Resampler(tuner, 0, found, lambda t: Clusterer(t).fit(2)).run(20)
    return Stability.of(found, again)


def test_planted_clusters_are_stable_and_bands_of_noise_are_not():
    data = planted("crossing", 0)
    real, noise = stability(data.X, data.Y), stability(*no_clusters("pure noise", 0)[:2])
    assert real.stays.mean() > 0.97
    assert real.overlap.min() > 0.9
    assert noise.agreement < 0.6
    assert (noise.stays < 0.8).mean() > 0.2


def test_intervals_cover_planted_effects():
    covered = [
        hit for kind in PLANTED for seed in (0, 1) for hit in coverage(kind, seed, resamples=40)
    ]
    assert len(covered) > 40
    assert np.mean(covered) >= 0.8
