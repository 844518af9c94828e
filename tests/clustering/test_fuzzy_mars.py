import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.nfhs import PREDICTORS, RESPONSES
from benchmarks.planted import SHARES, planted
from core import FuzzyMars, InputError, Monitor, Stopped, select_clusters
from core.clustering.alternation import Problem, alternate, memberships
from core.clustering.partition import Clustering
from core.mars.basis import Basis
from tests.mars.test_mars import evaluate


@pytest.mark.parametrize("kind", SHARES)
def test_planted_clusters_and_their_number_are_found(kind):
    agreement, right = [], 0
    for seed in range(10):
        data = planted(kind, seed)
        found = select_clusters(data.X, data.Y, null_replicates=0)
        agreement.append(adjusted_rand_score(data.labels, found.fits[data.clusters].labels))
        right += found.best == data.clusters
    assert np.mean(agreement) >= 0.9
    assert right >= 9


@pytest.mark.parametrize("responses", [1, 2, 4])
@pytest.mark.parametrize("procedure", ["recommended", "published"])
def test_both_procedures_take_one_to_four_responses(procedure, responses):
    data = planted("two", 1)
    more = data.Y + np.random.default_rng(0).normal(size=data.Y.shape)
    model = FuzzyMars(procedure=procedure).fit(data.X, np.hstack([data.Y, more])[:, :responses])
    assert (model.labels_ == data.labels).mean() > 0.97  # numbered from the lower cluster up


def test_a_long_table_is_searched_on_a_part_and_refined_on_the_whole():
    data = planted("crossing", 0, rows=5000)
    assert adjusted_rand_score(data.labels, FuzzyMars().fit(data.X, data.Y).labels_) > 0.95


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("fuzziness", [1.5, 2.0, 3.0])
@pytest.mark.parametrize("clusters", [2, 4])
def test_the_objective_never_rises_with_bases_fixed(pooled, fuzziness, clusters):
    rng, data = np.random.default_rng(clusters), planted("three", 2, noise=4)
    columns = Basis.straight(data.X.T).columns(data.X.T)
    uses = rng.uniform(size=(clusters, 2, len(columns))) < 0.7
    uses[..., 0] = True
    y = np.ascontiguousarray(((data.Y - data.Y.mean(axis=0)) / data.Y.std(axis=0)).T)
    problem = Problem(y, rng.uniform(0.2, 1, 222), fuzziness, pooled)
    start = np.ascontiguousarray(rng.dirichlet(np.ones(clusters), 222).T)
    found = alternate(problem, columns, uses, start, 60, -1.0)
    assert len(found.objective) == 60
    assert (np.diff(found.objective) <= 1e-10 * found.objective[0]).all()

    residuals = y - found.coefficients @ columns
    distance = np.einsum("cai,ab,cbi->ci", residuals, found.metric, residuals)
    direct = (problem.weight * found.membership**fuzziness * distance).sum()
    assert found.objective[-1] == pytest.approx(direct, rel=0.02 if pooled else 1e-9)
    assert np.linalg.det(found.metric) == pytest.approx(1)


def test_memberships_follow_from_the_printed_equations():
    data = planted("three", 3, noise=2)
    X = pd.DataFrame(data.X, columns=list("abcdef"))
    model = FuzzyMars(3, "published").fit(X, data.Y)
    printed = np.array([[evaluate(m.equation, X) for m in ms] for ms in model.models_])
    closeness = 1 / ((printed - data.Y.T) ** 2).sum(axis=1)
    np.testing.assert_allclose(printed.transpose(2, 0, 1), model.predict_clusters(X), atol=1e-4)
    np.testing.assert_allclose(model.membership_, (closeness / closeness.sum(axis=0)).T, atol=1e-4)


def test_a_zero_distance_gives_full_membership():
    u = memberships(np.array([[0.0, 0.0, 1.0], [2.0, 0.0, 3.0]]), 2.0)
    np.testing.assert_allclose(u, [[1, 0.5, 0.75], [0, 0.5, 0.25]], atol=1e-12)


@pytest.mark.parametrize("clusters", [2, 3, 4, 5])
def test_real_maps_do_not_depend_on_order_units_or_seed(nfhs, clusters):
    X, Y = nfhs[PREDICTORS], nfhs[RESPONSES]
    labels = FuzzyMars(clusters).fit(X, Y).labels_
    order = np.random.default_rng(clusters).permutation(len(X))
    assert (FuzzyMars(clusters).fit(X.iloc[order], Y.iloc[order]).labels_ == labels[order]).all()
    assert (FuzzyMars(clusters).fit(X.iloc[:, ::-1], Y.iloc[:, ::-1]).labels_ == labels).all()
    rescaled = FuzzyMars(clusters).fit(X * np.logspace(-3, 3, 8), Y * [0.01, 10])
    assert (rescaled.labels_ == labels).all()
    for seed in range(1, 6):
        other = FuzzyMars(clusters, random_state=seed).fit(X, Y).labels_
        assert adjusted_rand_score(labels, other) >= 0.9


def test_selection_gives_the_same_fits_as_the_estimator_on_any_number_of_workers():
    data = planted("two", 4, noise=5)
    alone = FuzzyMars(3).fit(data.X, data.Y).membership_
    for workers in (1, 2):
        found = select_clusters(data.X, data.Y, null_replicates=0, n_jobs=workers)
        np.testing.assert_array_equal(found.fits[3].membership, alone)


def test_counts_that_the_rows_cannot_carry_are_explained():
    data = planted("two", 0, rows=50)
    found = select_clusters(data.X, data.Y, null_replicates=0)
    assert (list(found.table["clusters"]), found.too_many) == ([2, 3], (4, 5))
    with pytest.raises(InputError, match="17 areas are too few for 2 clusters"):
        select_clusters(data.X[:17], data.Y[:17])


def test_a_constant_response_is_refused():
    data = planted("two", 0)
    with pytest.raises(InputError, match="same in every area"):
        FuzzyMars().fit(data.X, data.Y * [1, 0])


def test_a_cluster_of_a_few_wrong_rows_is_pointed_out():
    data = planted("two", 0)
    X, Y = data.X[data.labels == 0], data.Y[data.labels == 0]
    Y[:3] += 500
    problems = FuzzyMars().fit(X, Y).problems_
    assert "“y1” in row 0 is so far from the others" in problems[0]
    assert "cluster 2 holds 3" in problems[-1]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([[0.51, 0.49], [0.49, 0.51]], "The clusters have collapsed"),
        ([[0.9, 0.05, 0.05], [0.1, 0.46, 0.44], [0.1, 0.44, 0.46]], "collapsed into one (2 and 3)"),
        ([[0.8, 0.05, 0.15], [0.05, 0.65, 0.3]], "No area belongs mainly to cluster 3"),
    ],
)
def test_collapsed_and_empty_clusters_are_named(rows, said):
    (problem,) = Clustering(np.tile(rows, (20, 1)), []).problems
    assert said in problem


def test_progress_is_reported_and_a_fit_can_be_stopped():
    data, shares = planted("two", 0), []
    select_clusters(
        data.X, data.Y, null_replicates=0, monitor=Monitor(lambda s, _: shares.append(s))
    )
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(Stopped):
        FuzzyMars().fit(data.X, data.Y, monitor=Monitor(cancel=lambda: True))
