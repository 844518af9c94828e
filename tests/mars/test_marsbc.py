import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.linalg import block_diag

from benchmarks.nfhs import held_out_error
from benchmarks.planted import hinge
from core import Grid, InputError, Mars, MarsBC
from core.mars.basis import Basis, Factor
from core.mars.joint import fit_jointly
from core.mars.sample import Sample
from tests.conftest import FIXTURES
from tests.mars.test_mars import evaluate


def areas(rows=300, responses=2):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.uniform(0, 100, (rows, 4)), columns=list("abcd"))
    means = [0.4 * hinge(X["a"] - 50), X @ [0.1, -0.1, 0.2, 0.1], abs(X["c"] - 40) / 3, X["d"] / 9]
    errors = rng.normal(size=(rows, 4)) + rng.normal(size=(rows, 1))
    return X, pd.DataFrame(np.transpose(means) + errors, columns=list("pqrs")).iloc[:, :responses]


def test_gls_equals_systemfit(nfhs):
    reference = json.loads((FIXTURES / "gls_systemfit.json").read_text())
    predictors = ["women_low_bmi", "women_literate", "clean_fuel", "improved_sanitation"]
    predictors.append("women_anaemic")

    def factor(left, right):
        if left in predictors:
            return Factor(predictors.index(left), float(right), 1)
        return Factor(predictors.index(right), float(left), -1)

    bases = [
        Basis.of([[factor(*pair) for pair in re.findall(r"h\((\w+)-(\w+)\)", t)] for t in terms])
        for terms in reference["terms"].values()
    ]
    found = fit_jointly(Sample.of(nfhs[predictors], nfhs[list(reference["terms"])]), bases)
    coefficients = np.concatenate([equation.coefficients for equation in found.equations])
    np.testing.assert_allclose(coefficients, reference["coefficients"], rtol=1e-8)
    np.testing.assert_allclose(found.covariance, reference["error_covariance"], rtol=1e-8)


@pytest.mark.parametrize("responses", [1, 2, 3, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_gls_equals_statsmodels_on_the_full_kronecker_matrix(responses, weighted):
    X, Y = areas(120, responses)
    w = np.random.default_rng(0).uniform(0.2, 1, 120) if weighted else np.ones(120)
    model = MarsBC().fit(X, Y, w)
    blocks = [m.equation.basis.columns(X.to_numpy().T).T for m in model.models_]
    errors = np.array([sm.WLS(Y[y], b, w).fit().resid for y, b in zip(Y, blocks, strict=True)])
    sigma = (errors * w) @ errors.T / w.sum()
    full = sm.GLS(Y.to_numpy().ravel("F"), block_diag(*blocks), np.kron(sigma, np.diag(1 / w)))
    np.testing.assert_allclose(model.covariance_, sigma, rtol=1e-7)
    np.testing.assert_allclose(model.predict(X).ravel("F"), full.fit().fittedvalues, atol=1e-6)


def test_hinges_win_on_a_bend_and_the_line_wins_on_a_line():
    X, Y = areas()
    model = MarsBC().fit(X, Y)
    bent, straight = model.models_
    assert bent.runner_up is None
    assert bent.tuning.line_score > 2 * min(bent.tuning.scores)
    assert straight.equation.labels == ["(Intercept)", "a", "b", "c", "d"]
    assert any("h(" in label for label in straight.runner_up.labels)
    printed = np.column_stack([evaluate(m.equation, X) for m in model.models_])
    np.testing.assert_allclose(printed, model.predict(X), atol=1e-5)


def test_the_published_procedure_takes_the_least_gcv_over_the_papers_grid():
    X, Y = areas(150, 1)
    tuning = MarsBC("published").fit(X, Y).models_[0].tuning
    grid = [(bf, mi, mo) for mi in (1, 2, 3) for mo in range(4) for bf in range(8, 17, 2)]
    assert [setting[:3] for setting in tuning.settings] == grid
    alone = [Mars(*setting).fit(X, Y).gcv_ for setting in grid]
    assert tuning.scores == pytest.approx(alone)
    assert tuning.scores[tuning.best] == pytest.approx(min(alone))


@pytest.mark.parametrize("procedure", ["recommended", "published"])
def test_the_users_ranges_replace_the_grid(procedure):
    tuning = MarsBC(procedure, Grid([3, 6], [2], [5])).fit(*areas()).models_[0].tuning
    assert {setting[:3] for setting in tuning.settings} == {(3, 2, 5), (6, 2, 5)}


def test_identical_and_constant_responses_stay_finite():
    X, Y = areas()
    predicted = MarsBC().fit(X, Y.assign(q=Y["p"], r=4.0)).predict(X)
    np.testing.assert_allclose(predicted[:, 0], predicted[:, 1], atol=1e-6)
    np.testing.assert_allclose(predicted[:, 2], 4.0)


def test_an_unknown_procedure_is_refused():
    with pytest.raises(InputError, match="“recommended” or “published”"):
        MarsBC("best").fit(*areas())


@pytest.mark.parametrize(("rows", "most"), [(110, 0.88), (222, 0.85), (500, 0.825)])
def test_held_out_error_on_real_districts(nfhs, rows, most):
    assert held_out_error(nfhs, rows, "recommended") <= most
