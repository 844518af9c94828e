import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from benchmarks.households import families, levels, null_auc, p_values, true_risk, unrelated
from core import CatPCALogisticSpline, InputError, study_households
from core.household.knots import Places, spline_matrix
from core.household.logistic import LASSO, RIDGE, Outcomes, Penalty, Regression
from core.household.study import SPLINE


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    frame = families(rng, 1500)
    return frame, rng.random(1500) < true_risk(frame)


def design(model, frame):
    return spline_matrix(model.model_.components.scores(frame), model.knots_)


@pytest.mark.parametrize("settings", [{"knots": [[0.0], [-0.5, 0.5], []]}, {"n_knots": 1}])
def test_estimates_at_fixed_knots_equal_statsmodels(data, settings):
    frame, y = data
    model = CatPCALogisticSpline(levels(frame), 3, **settings).fit(frame, y)
    theirs, ours = sm.Logit(y, design(model, frame)).fit(disp=0, tol=1e-12), model.model_
    np.testing.assert_allclose(model.coef_, theirs.params, atol=1e-7)
    np.testing.assert_allclose(model.coefficients_["standard error"], theirs.bse, atol=1e-7)
    np.testing.assert_allclose(model.coefficients_["p"], theirs.pvalues, atol=1e-6)
    np.testing.assert_allclose(model.predict_proba(frame)[:, 1], theirs.predict(), atol=1e-7)
    assert (ours.aic, ours.lr_test["statistic"]) == pytest.approx((theirs.aic, theirs.llr))
    assert ours.deviance_explained == pytest.approx(theirs.prsquared)
    error = np.mean((y - theirs.predict()) ** 2)
    assert ours.gcv_table["GCV"].min() == pytest.approx(error / (1 - len(model.coef_) / 1500) ** 2)


def test_survey_errors_equal_the_cluster_sandwich(data):
    frame, y = data
    groups, weight = np.arange(1500) // 15, np.random.default_rng(1).uniform(1, 4, 1500)
    model = CatPCALogisticSpline(levels(frame), 2, 1).fit(frame, y, weight, groups)
    glm = sm.GLM(y, design(model, frame), sm.families.Binomial(), var_weights=weight)
    theirs = glm.fit(tol=1e-12)
    sums = pd.DataFrame(glm.score_obs(theirs.params)).groupby(groups).sum().to_numpy()
    sandwich = theirs.cov_params() @ (sums.T @ sums * 100 / 99) @ theirs.cov_params()
    np.testing.assert_allclose(model.coef_, theirs.params, atol=1e-6)
    np.testing.assert_allclose(model.model_.covariance, sandwich, rtol=1e-4, atol=1e-7)
    assert model.p_value_ < 0.001


def test_the_printed_equation_reproduces_the_risks(data):
    frame, y = data
    model = CatPCALogisticSpline(levels(frame)).fit(frame, y)
    components = model.model_.components
    scores = dict(zip(components.names, components.scores(frame).T, strict=True))
    printed = eval(f"({model.model_.equation.split(' = ')[1]})", {"h": lambda z: z.clip(0)}, scores)
    np.testing.assert_allclose(printed, logit(model.predict_proba(frame)[:, 1]), atol=1e-5)
    assert model.p_value_ == 1 / 200


def test_the_knot_has_the_least_gcv_of_all_places_and_finds_a_planted_bend():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"z": rng.normal(size=3000)})
    y = rng.random(3000) < expit(-1.5 - frame["z"] + 3 * (frame["z"] - 0.4).clip(0))
    model = CatPCALogisticSpline(n_knots=1, permutations=0).fit(frame, y)
    places = Places(model.model_.components.scores(frame), np.ones(3000), 3000).grid[0]
    each = [
        CatPCALogisticSpline(knots=[[k]]).fit(frame, y).model_.gcv_table["GCV"][0] for k in places
    ]
    assert model.knots_ == ((places[np.argmin(each)],),)
    assert model.knots_[0][0] == pytest.approx(0.4, abs=0.2)


@pytest.mark.parametrize(("kind", "rows"), [("simple", 250), ("weighted", 600), ("clustered", 600)])
def test_the_headline_test_seldom_rejects_an_unrelated_response(kind, rows):
    assert np.mean([p_values(seed, kind, rows)[0] <= 0.05 for seed in range(150)]) <= 0.08


@pytest.mark.parametrize(("rows", "n_knots"), [(100, None), (150, None), (150, 2)])
def test_few_clusters_seldom_give_a_false_alarm(rows, n_knots):
    def p_value(seed):
        data = unrelated(seed, "clustered", rows)
        data["y"][:10], data["y"][-10:] = True, False
        order = np.random.default_rng(seed).permutation(rows // 10)
        data["y"] = data["y"].reshape(-1, 10)[order].ravel()
        return CatPCALogisticSpline(n_knots=n_knots, random_state=seed).fit(**data).p_value_

    assert np.mean([p_value(seed) <= 0.05 for seed in range(200)]) <= 0.08


@pytest.mark.parametrize(("clusters", "n_knots"), [(10, None), (15, None), (15, 3), (30, 2)])
def test_a_strong_link_is_found_with_few_clusters(data, clusters, n_knots):
    model = CatPCALogisticSpline(levels(data[0]), 5, n_knots)
    assert model.fit(*data, groups=np.arange(1500) % clusters).p_value_ < 0.01


def test_an_unseen_category_does_not_inherit_the_risk_of_gaps():
    frame = pd.DataFrame({"water": ["piped", "well", None] * 200})
    y = np.random.default_rng(0).random(600) < np.tile([0.1, 0.3, 0.9], 200)
    new = pd.DataFrame({"water": ["piped", "well", None, "lake"]})
    piped, well, gap, lake = logit(study_households(frame, y).risk(new, "Plain logistic"))
    assert lake == pytest.approx((piped + well) / 2)
    assert expit(gap) == pytest.approx(y[2::3].mean())


def test_odds_ratios_are_for_a_round_step_and_for_one_against_zero():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(40, 17, 800), "works": (rng.random(800) < 0.8) * 1})
    y = rng.random(800) < expit(0.03 * frame["age"] - frame["works"])
    found = study_households(frame, y, {"age": "numeric", "works": "nominal"}).odds_ratios
    theirs = sm.Logit(y, sm.add_constant(frame)).fit(disp=0).params[1:]
    assert found["category"].tolist() == ["10 higher", "1"]
    np.testing.assert_allclose(found["odds ratio"], np.exp(theirs * [10, 1]), rtol=1e-5)


def test_settings_in_other_forms_work_or_are_refused(data):
    model = CatPCALogisticSpline(n_components=2, knots=np.array([[0.0], [0.0]])).fit(*data)
    assert model.knots_ == ((0.0,), (0.0,))
    for knots in ([[np.nan]], [["a"]], [0.0], 3):
        with pytest.raises(InputError, match="one list of knots"):
            CatPCALogisticSpline(n_components=1, knots=knots).fit(*data)
    with pytest.raises(InputError, match="levels by column"):
        CatPCALogisticSpline(["nominal"] * 5).fit(*data)
    with pytest.raises(InputError, match="like an identifier"):
        CatPCALogisticSpline().fit({"name": [f"n{k}" for k in range(1500)]}, data[1])


def test_cross_validation_finds_nothing_in_an_unrelated_response():
    assert np.mean([null_auc(seed) for seed in range(16)]) == pytest.approx(0.5, abs=0.035)


def test_a_rows_own_response_plays_no_part_in_its_held_out_risk():
    data = unrelated(0, "clustered", 400)
    frame, y, groups = data["frame"], data["y"], data["groups"]
    # Swapping responses within a sampling cluster leaves the folds as they are.
    swapped = np.where(groups == 0, np.roll(y[:10], 1)[np.arange(400) % 10], y)
    first, second = (study_households(frame, v, levels(frame), groups=groups) for v in (y, swapped))
    assert (swapped != y).any()
    pd.testing.assert_frame_equal(first.held_out[:10], second.held_out[:10])
    assert not first.held_out.equals(second.held_out)


@pytest.mark.parametrize("kind", [RIDGE, LASSO])
def test_penalised_fits_equal_scikit_learns(data, kind):
    frame, y = data
    standard = ((frame - frame.mean()) / frame.std(ddof=0)).to_numpy()
    regression = Regression(sm.add_constant(standard), Outcomes(np.ones(1500), y / 1.0))
    ours = regression.newton(Penalty(kind, 25.0, regression.scale))
    theirs = LogisticRegression(C=1 / 25, l1_ratio=float(kind == LASSO), solver="saga", tol=1e-10)
    theirs.set_params(max_iter=5000).fit(standard, y)
    np.testing.assert_allclose(ours.beta, [*theirs.intercept_, *theirs.coef_[0]], atol=1e-5)
    assert 1 < ours.parameters <= 6


def test_odds_ratios_equal_statsmodels_on_the_categories(data):
    frame, y = data
    found = study_households(frame, y, levels(frame), references={"x1": 3})
    common = {name: 0 if c.nunique() == 2 else c.mode()[0] for name, c in frame.items()} | {"x1": 3}
    formula = "y ~ " + " + ".join(f"C({name}, Treatment({k}))" for name, k in common.items())
    theirs = sm.Logit.from_formula(formula, frame.assign(y=y / 1.0)).fit(disp=0)
    expected = np.exp(np.column_stack([theirs.params, theirs.conf_int()]))[1:]
    np.testing.assert_allclose(
        found.odds_ratios[["odds ratio", "low", "high"]], expected, rtol=1e-5
    )
    assert found.odds_ratios["against"].iloc[[0, -1]].tolist() == ["3", str(common["x5"])]
    assert (found.comparison["AUC"] > 0.85).all()


def test_a_gap_in_new_rows_is_scored_as_average_and_not_as_the_reference(data):
    frame, y = data
    found = study_households(frame, y, levels(frame))
    alike = frame.iloc[[0] * 1501].assign(x4=[np.nan, *frame["x4"]])
    gap, *others = logit(found.risk(alike, "Plain logistic"))
    assert gap == pytest.approx(np.mean(others))


def test_a_status_defined_by_rule_gives_finite_estimates_and_names_the_rule(data):
    frame = data[0]
    y = (frame["x1"] == 3) | (frame["x5"] == 0)
    found = study_households(frame, y, levels(frame))
    assert f"All {(frame['x5'] == 0).sum()} rows where “x5” is “0” are at risk." in found.notes
    assert np.isfinite(found.spline.coefficients.drop(columns="term")).all(axis=None)
    assert np.isfinite(found.odds_ratios[["odds ratio", "low", "high"]]).all(axis=None)
    assert found.comparison.set_index("model").loc[found.winner, "accuracy"] == 1
    assert found.winner != SPLINE


def test_a_threshold_on_a_number_is_named():
    frame = pd.DataFrame({"age": np.arange(200) % 40 + 15})
    model = CatPCALogisticSpline().fit(frame, frame["age"] > 35)
    assert "All 95 rows where “age” is above 35 are at risk." in model.notes_
    assert (model.predict(frame) == (frame["age"] > 35)).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": ["yes", "no"] * 750}, "must be 1 or True"),
        ({"y": [np.nan, 0, 1] * 500}, "not missing"),
        ({"y": np.arange(1500) < 3}, "has only 3"),
        ({"groups": np.arange(1500) % 4}, "only 4 sampling clusters"),
    ],
)
def test_an_unusable_response_or_design_is_refused(data, change, cause):
    with pytest.raises(InputError, match=cause):
        CatPCALogisticSpline().fit(data[0], **{"y": data[1]} | change)
