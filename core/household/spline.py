"""Logistic regression on truncated linear splines of CATPCA components."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from core.errors import InputError
from core.household.catpca import Components, fit_components
from core.household.coding import as_frame
from core.household.inference import Survey, permutation_test
from core.household.knots import MAX_KNOTS, Knots, Places, spline_matrix
from core.household.logistic import Fit, Outcomes, Regression, find_patterns, gram
from core.household.separation import separation_notes
from core.mars.backward import gcv
from core.mars.basis import INTERCEPT, Factor, equation_text
from core.mars.inputs import as_seed, effective_rows, whole_number
from core.monitor import SILENT, Monitor
from core.parallel import one_blas_thread

SEARCH_PATTERNS = 40_000  # knots are placed on this many; each count is then fitted to all
CURVE_POINTS = 101
PERMUTATIONS = 199
CLUSTERS_PER_TERM = 3  # with fewer, a test of all the terms at once has little power
PERMUTED = "Permutation test that repeats the knot search"
GIVEN = "Likelihood-ratio test at the given knots"
SPLIT = "Design-robust score test on the half of the rows that did not choose the knots"
WHOLE = "Design-robust score test on all rows, with no search for knots"
ONE_SCORE = "Design-robust test of one risk score, on the half of the rows that did not form it"


class Candidate(NamedTuple):
    knots: Knots
    fit: Fit
    gcv: float


class KnotSearch:
    """Fits splines to the component scores of some rows."""

    def __init__(self, scores: np.ndarray, outcomes: Outcomes, rows: float) -> None:
        self.scores, self.outcomes, self.rows = scores, outcomes, rows

    @classmethod
    def of(cls, scores: np.ndarray, survey: Survey) -> tuple["KnotSearch", np.ndarray]:
        """The search on the distinct rows, and each row's place among them."""
        pattern, example = find_patterns(scores)
        outcomes = Outcomes.of(pattern, survey.y, survey.weight)
        return cls(scores[example], outcomes, effective_rows(survey.weight)), pattern

    def fit(self, knots: Knots, start: np.ndarray | None = None) -> Candidate:
        matrix = spline_matrix(self.scores, knots)
        fit = Regression(matrix, self.outcomes).fit(start)
        error = self.outcomes.brier(expit(matrix @ fit.beta))
        return Candidate(knots, fit, gcv(error, float(len(fit.beta)), self.rows))

    def run(self, counts: list[int], monitor: Monitor) -> list[Candidate]:
        """The best knots found for each count. A proposal stands only if its exact GCV is lower."""
        if (stride := len(self.scores) // SEARCH_PATTERNS) > 1:
            total, positive = (values[::stride] for values in self.outcomes)
            part = KnotSearch(self.scores[::stride], Outcomes(total, positive), self.rows / stride)
            return [self.fit(found.knots, found.fit.beta) for found in part.run(counts, monitor)]
        places = Places(self.scores, self.outcomes.total, self.rows)
        found = [self.fit(((),) * self.scores.shape[1])]
        for count in range(1, max(counts) + 1):
            monitor.report(count / MAX_KNOTS, "Placing the knots.")
            best = self.fit(self._proposal(places, found[-1], count, brier=False))
            for brier in (False, True):
                if (knots := self._proposal(places, best, count, brier)) != best.knots:
                    best = min(best, self.fit(knots), key=lambda candidate: candidate.gcv)
            found.append(best)
        return [found[count] for count in counts]

    def _proposal(self, places: Places, around: Candidate, count: int, brier: bool) -> Knots:
        eta = spline_matrix(self.scores, around.knots) @ around.fit.beta
        return places.propose(self.outcomes, eta, count, brier)


@dataclass(frozen=True, eq=False)
class SplineModel:
    """A fitted model. `coefficients` and `lr_test` take the knots as given; `p_value` does not."""

    components: Components
    knots: Knots
    gcv_table: pd.DataFrame  # knots, parameters, GCV, chosen
    coefficients: pd.DataFrame  # term, coefficient, standard error, Wald, p, low, high
    covariance: np.ndarray
    vif: pd.Series  # of each term
    ranges: np.ndarray  # (components, 2) the middle 99% of the scores
    lr_test: dict[str, float]  # statistic, df, p (NaN for a survey)
    aic: float
    deviance_explained: float
    p_value: float
    test: str
    notes: tuple[str, ...]

    @property
    def beta(self) -> np.ndarray:
        return self.coefficients["coefficient"].to_numpy()

    @property
    def equation(self) -> str:
        return equation_text("logit(risk)", self.beta, self.coefficients["term"].tolist())

    def risk(self, frame: pd.DataFrame) -> np.ndarray:
        return expit(spline_matrix(self.components.scores(frame), self.knots) @ self.beta)

    def curve(self, component: int) -> pd.DataFrame:
        """Risk along one component (from 0) with the others at their mean, and its 95% interval."""
        low, high = self.ranges[component]
        inner = [knot for knot in self.knots[component] if low < knot < high]
        z = np.union1d(np.linspace(low, high, CURVE_POINTS), inner)
        matrix = spline_matrix(np.outer(z, np.arange(len(self.knots)) == component), self.knots)
        # The same multiple of the standard error as in the table, which for a survey is t's.
        first = self.coefficients.iloc[0]
        multiple = (first["high"] - first["coefficient"]) / first["standard error"]
        eta = matrix @ self.beta
        reach = multiple * np.sqrt((matrix @ self.covariance * matrix).sum(axis=1))
        return pd.DataFrame(
            {"score": z, "risk": expit(eta), "low": expit(eta - reach), "high": expit(eta + reach)}
        )


def _term_names(components: Components, knots: Knots) -> list[str]:
    names = [INTERCEPT]
    for name, own in zip(components.names, knots, strict=True):
        names += [name, *(Factor(0, knot, 1).text([name]) for knot in own)]
    return names


class CatPCALogisticSpline(ClassifierMixin, BaseEstimator):
    """logit π = β₀ + Σ [β Z + Σ γ (Z - K)₊] over the CATPCA components Z.

    Parameters
    ----------
    levels, n_components : as in `CatPCA`.
    n_knots : for each component, from 0 to 3. By default the number with the least GCV.
    knots : a list of places for each component, in place of any search.
    permutations : of the response in the headline test; 0 skips the test.
    random_state : seeds the permutations, and the halving of a survey.

    Attributes
    ----------
    p_value_ : the headline test that the predictors are unrelated to the response.
    knots_ : for each component.
    coef_ : the intercept, then each component followed by its knots' terms.
    coefficients_ : DataFrame with their standard errors and Wald tests.
    model_ : the rest, such as `components`, `gcv_table`, `lr_test`, `aic` and `equation`.
    notes_ : sentences on separation and its cause.
    """

    def __init__(
        self,
        levels: Mapping[Any, str] | None = None,
        n_components: int | None = None,
        n_knots: int | None = None,
        knots: Sequence[Sequence[float]] | None = None,
        permutations: int = PERMUTATIONS,
        random_state: int = 0,
    ) -> None:
        self.levels = levels
        self.n_components = n_components
        self.n_knots = n_knots
        self.knots = knots
        self.permutations = permutations
        self.random_state = random_state

    def fit(
        self,
        frame: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        monitor: Monitor = SILENT,
    ) -> Self:
        """`y` is 1 for at risk. Survey weights or sampling clusters give design-robust errors."""
        frame = as_frame(frame)
        with one_blas_thread():
            self.model_ = found = self.fit_survey(
                frame, Survey.of(frame, y, sample_weight, groups), monitor
            )
        self.classes_, self.knots_, self.coef_ = np.array([0, 1]), found.knots, found.beta
        self.coefficients_, self.p_value_ = found.coefficients, found.p_value
        self.notes_ = found.notes
        return self

    def predict_proba(self, frame: Any) -> np.ndarray:
        """Shape (rows, 2): the probabilities of not being and of being at risk."""
        check_is_fitted(self)
        risk = self.model_.risk(as_frame(frame))
        return np.column_stack([1 - risk, risk])

    def predict(self, frame: Any) -> np.ndarray:
        return self.predict_proba(frame).argmax(axis=1)

    def fit_survey(self, frame: pd.DataFrame, survey: Survey, monitor: Monitor) -> SplineModel:
        """The model for rows that are already checked."""
        whole_number(self.permutations, "The number of permutations", 0, 99_999)
        monitor.report(0, "Finding the components.")
        components = fit_components(frame, self.levels, self.n_components, survey.weight)
        scores, seed = components.scores(frame), as_seed(self.random_state)
        search, pattern = KnotSearch.of(scores, survey)
        counts, chooser, p_value = self._counts(components.count, survey), search, np.nan
        test, half = PERMUTED if self.knots is None else GIVEN, None
        if survey.unit is not None:
            half = survey.half(np.random.default_rng(seed))
            if self.knots is None and max(counts) > 0:
                chooser = KnotSearch.of(scores[half], survey.take(half))[0]
        if self.knots is None:
            tried = chooser.run(counts, monitor.part(0.1, 0.5))
        else:
            tried = [chooser.fit(self._given_knots(components.count))]
        best = min(tried, key=lambda candidate: candidate.gcv)
        fit = best.fit if chooser is search else search.fit(best.knots).fit
        matrix, null = spline_matrix(search.scores, best.knots), search.outcomes.null_deviance
        lr_test = {"statistic": max(null - fit.deviance, 0.0), "df": len(fit.beta) - 1, "p": np.nan}
        if half is not None:
            p_value, test = _survey_test(survey, matrix, pattern, half, chooser is not search)
        else:
            lr_test["p"] = float(stats.chi2.sf(lr_test["statistic"], lr_test["df"]))
            if self.knots is not None:
                p_value = lr_test["p"]
            elif self.permutations:
                places = Places(search.scores, search.outcomes.total, search.rows)
                p_value = permutation_test(
                    places, search.outcomes, counts, self.permutations, seed, monitor.part(0.5, 1)
                )

        covariance = survey.covariance(fit, matrix, pattern)
        terms = _term_names(components, best.knots)
        table = survey.wald_table(fit.beta, covariance)
        table.insert(0, "term", terms)
        return SplineModel(
            components,
            best.knots,
            pd.DataFrame(
                [(max(map(len, c.knots)), len(c.fit.beta), c.gcv, c is best) for c in tried],
                columns=["knots", "parameters", "GCV", "chosen"],
            ),
            table,
            covariance,
            pd.Series(_inflation(matrix, search.outcomes.total), terms[1:]),
            np.quantile(scores, [0.005, 0.995], axis=0).T,
            lr_test,
            fit.aic,
            1 - fit.deviance / null,
            float(p_value),
            test,
            tuple(separation_notes(components.coding, frame, survey.y, fit.penalty is not None)),
        )

    def _counts(self, components: int, survey: Survey) -> list[int]:
        """Left to itself, the search keeps to what the rarer outcome and the clusters can carry."""
        if self.n_knots is not None:
            return [whole_number(self.n_knots, "The number of knots", 0, MAX_KNOTS)]
        room = min(survey.y.sum() / 2, (1 - survey.y).sum() / 2, survey.freedom / 4)
        return [r for r in range(MAX_KNOTS + 1) if r == 0 or components * (1 + r) <= room]

    def _given_knots(self, components: int) -> Knots:
        try:
            given = [np.asarray(own, dtype=float) for own in np.asarray(self.knots, dtype=object)]
        except (TypeError, ValueError):
            given = []
        if len(given) != components or not all(k.ndim == 1 and np.isfinite(k).all() for k in given):
            raise InputError(
                f"Give one list of knots, all finite numbers, for each component ({components})."
            )
        return tuple(tuple(np.unique(own).tolist()) for own in given)


def _survey_test(
    survey: Survey, matrix: np.ndarray, pattern: np.ndarray, half: np.ndarray, searched: bool
) -> tuple[float, str]:
    """The headline p-value and its name. Rows that shaped what is tested take no part in it."""
    rows = ~half if searched else np.ones_like(half)
    tested = survey.take(rows)
    if tested.freedom >= CLUSTERS_PER_TERM * (matrix.shape[1] - 1):
        return tested.score_test(matrix[pattern[rows]]), SPLIT if searched else WHOLE
    first = Outcomes.of(pattern, survey.y, survey.weight * half)
    score = (matrix @ Regression(matrix, first).fit(separated=True).beta)[pattern[~half]]
    return survey.take(~half).score_test(np.column_stack([np.ones_like(score), score])), ONE_SCORE


def _inflation(matrix: np.ndarray, weight: np.ndarray) -> np.ndarray:
    moments = gram(matrix, weight / weight.sum())
    covariance = moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:])
    return np.linalg.pinv(covariance, hermitian=True).diagonal() * covariance.diagonal()
