"""The spline beside its rivals, each judged on rows that played no part in fitting it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from core.household.coding import as_frame
from core.household.inference import Survey
from core.household.rivals import FOLDS, PLAIN, RivalFitter, Rivals, deal_folds
from core.household.separation import separation_notes
from core.household.spline import CatPCALogisticSpline, SplineModel
from core.monitor import SILENT, Monitor
from core.parallel import each, one_blas_thread

SPLINE = "CATPCA logistic spline"
LONG_TABLE = 300_000  # above this the folds take turns, to bound the memory


@dataclass(frozen=True, eq=False)
class Study:
    spline: SplineModel
    rivals: Rivals
    odds_ratios: pd.DataFrame  # variable, category, against, odds ratio, low, high (95%), p
    comparison: pd.DataFrame  # model, parameters, AIC, deviance explained, accuracy, AUC, Brier
    held_out: pd.DataFrame  # each row's out-of-fold risk, with a column for each model
    notes: tuple[str, ...]  # on separation, in any of the models

    @property
    def winner(self) -> str:
        """The model with the least cross-validated Brier score."""
        return str(self.comparison.set_index("model")["Brier"].idxmin())

    def risk(self, frame: pd.DataFrame, model: str = SPLINE) -> np.ndarray:
        frame = as_frame(frame)
        return self.spline.risk(frame) if model == SPLINE else self.rivals.risks(frame)[model]


def study_households(
    frame: Any,
    y: Any,
    levels: Mapping[Any, str] | None = None,
    *,
    weight: Any = None,
    groups: Any = None,
    references: Mapping[Any, Any] | None = None,
    n_components: int | None = None,
    n_knots: int | None = None,
    seed: int = 0,
    monitor: Monitor = SILENT,
) -> Study:
    """Fit all four models, then repeat everything (CATPCA, knots, penalties) in each of 5 folds.

    `references` gives, by column, the category that odds ratios compare the others with.
    """
    against = {str(name): str(label) for name, label in (references or {}).items()}
    frame = as_frame(frame)
    survey = Survey.of(frame, y, weight, groups)
    estimator = CatPCALogisticSpline(levels, n_components, n_knots, random_state=seed)
    with one_blas_thread():
        spline = estimator.fit_survey(frame, survey, monitor.part(0, 0.3))
        monitor.report(0.3, "Fitting plain, ridge and LASSO logistic regression.")
        fitter = RivalFitter(spline.components.coding, frame, survey, against)
        rivals = fitter.fit(seed)
        plain, null = rivals.fits[PLAIN], fitter.outcomes.null_deviance
        odds_ratios = fitter.odds_ratios(plain)
    del fitter

    folds, parts = deal_folds(survey, seed), []
    quiet = monitor.quiet()
    work = partial(
        _held_out, estimator.set_params(permutations=0), frame, survey, against, folds, quiet
    )
    for part in each(work, range(FOLDS), 1 if len(frame) > LONG_TABLE else -1):
        parts.append(part)
        monitor.report(0.4 + 0.6 * len(parts) / FOLDS, "Cross-validating the four models.")
    held_out = pd.concat(parts).sort_index()

    fitted = [(SPLINE, float(len(spline.beta)), spline.aic, spline.deviance_explained)]
    fitted += [(n, f.parameters, f.aic, 1 - f.deviance / null) for n, f in rivals.fits.items()]
    comparison = pd.DataFrame(
        [(*row, *_scores(survey, held_out[row[0]].to_numpy(), folds)) for row in fitted],
        columns=["model", "parameters", "AIC", "deviance explained", "accuracy", "AUC", "Brier"],
    )
    notes = spline.notes
    if plain.penalty is not None:
        notes = tuple(separation_notes(spline.components.coding, frame, survey.y, True))
    return Study(spline, rivals, odds_ratios, comparison, held_out, notes)


def _held_out(
    estimator: CatPCALogisticSpline,
    frame: pd.DataFrame,
    survey: Survey,
    references: Mapping[str, str],
    folds: np.ndarray,
    monitor: Monitor,
    fold: int,
) -> pd.DataFrame:
    train, test, known = frame[folds != fold], frame[folds == fold], survey.take(folds != fold)
    spline = estimator.fit_survey(train, known, monitor)
    monitor.check()
    fitter = RivalFitter(spline.components.coding, train, known, references)
    rivals = fitter.fit(estimator.random_state)
    return pd.DataFrame(
        {SPLINE: spline.risk(test)} | rivals.risks(test), np.flatnonzero(folds == fold)
    )


def _scores(survey: Survey, risk: np.ndarray, folds: np.ndarray) -> tuple[float, float, float]:
    """Accuracy at 0.5, AUC and Brier score. AUC is a mean of folds: pooling biases it down."""
    y, weight = survey.y, survey.weight
    areas = [
        roc_auc_score(y[rows], risk[rows], sample_weight=weight[rows])
        for rows in ((folds == fold) & (weight > 0) for fold in range(FOLDS))
        if len(np.unique(y[rows])) == 2
    ]
    accuracy = np.average((risk >= 0.5) == y, weights=weight)
    auc = np.mean(areas) if areas else np.nan
    return float(accuracy), float(auc), float(np.average((y - risk) ** 2, weights=weight))
