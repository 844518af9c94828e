import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from core import FuzzyCMeans, InputError, modified_partition_coefficient, partition_coefficient
from core.clustering.partition import Clustering
from tests.conftest import FIXTURES


@pytest.fixture
def blobs():
    labels = np.arange(150) % 3
    centres = np.array([[0, 0, 5], [8, 6, 0], [16, 14, 12]])
    return centres[labels] + np.random.default_rng(0).normal(size=(150, 3)), labels


def test_the_papers_memberships_give_its_indices():
    U = pd.read_csv(FIXTURES / "paper_table_a1.csv")[["membership_1", "membership_2"]]
    assert partition_coefficient(U) == pytest.approx(0.76115, abs=1e-5)
    assert modified_partition_coefficient(U) == pytest.approx(0.52230, abs=1e-5)
    assert Clustering(U.to_numpy(), []).sizes.tolist() == [102, 120]


def test_mpc_runs_from_all_shared_to_none_shared():
    assert modified_partition_coefficient(np.full((9, 4), 0.25)) == pytest.approx(0)
    assert modified_partition_coefficient(np.eye(4)) == 1


def test_memberships_given_the_wrong_way_round_are_refused():
    with pytest.raises(InputError, match="must sum to 1"):
        partition_coefficient(np.full((2, 10), 0.5))


@pytest.mark.parametrize("m", [1.5, 2.0])
def test_classic_fcm_satisfies_its_two_equations(blobs, m):
    X, labels = blobs
    model = FuzzyCMeans(3, fuzziness=m).fit(X)
    closeness = (((X[:, None] - model.centres_) / X.std(axis=0)) ** 2).sum(axis=2) ** (1 / (1 - m))
    weights = model.membership_**m
    np.testing.assert_allclose(model.membership_, closeness / closeness.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(model.centres_, (X.T @ weights / weights.sum(axis=0)).T, atol=1e-4)
    assert adjusted_rand_score(labels, model.labels_) == 1


def test_multivariate_fcm_has_a_membership_per_variable(blobs):
    X = blobs[0][:, :2]
    model = FuzzyCMeans(3, multivariate=True).fit(X)
    u = model.variable_membership_
    closeness = ((X[:, None] - model.centres_) / X.std(axis=0)) ** -2.0
    np.testing.assert_allclose(u, closeness / closeness.sum(axis=(1, 2), keepdims=True), rtol=1e-6)
    np.testing.assert_allclose(
        model.centres_, (u**2 * X[:, None]).sum(0) / (u**2).sum(0), atol=1e-4
    )
    np.testing.assert_allclose(model.membership_, u.sum(axis=2))
    assert (model.labels_ == blobs[1]).all()


def test_order_units_and_constant_columns_change_nothing(blobs):
    X = blobs[0]
    other = np.column_stack([X * [1e-3, 1, 1e4], np.full(150, 3.0)])[::-1]
    np.testing.assert_allclose(
        FuzzyCMeans(4).fit(other).membership_[::-1], FuzzyCMeans(4).fit(X).membership_, atol=1e-6
    )


def test_a_collapse_on_many_unrelated_columns_is_reported():
    noise = np.random.default_rng(0).normal(size=(200, 15))
    assert "collapsed" in FuzzyCMeans(2).fit(noise).problems_[0]
