"""MARSBC: one tuned MARS basis per response, with the coefficients estimated together."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from core.mars.backward import complexity
from core.mars.basis import Equation
from core.mars.joint import fit_jointly
from core.mars.mars import Fitted
from core.mars.path import usual_penalty
from core.mars.sample import Sample
from core.mars.tuning import RECOMMENDED, Grid, Tuner, Tuning
from core.monitor import SILENT, Monitor


@dataclass(frozen=True, eq=False)
class ResponseModel:
    """One response's equation, and how it was chosen."""

    equation: Equation
    tuning: Tuning
    runner_up: Equation | None = None  # the best hinge model, where a straight line beat it

    @property
    def parameters(self) -> float:
        """As GCV counts them. A straight line searched for no knots, so pays for none."""
        penalty = 0.0 if self.runner_up else usual_penalty(self.tuning.setting.max_interaction)
        return complexity(float(len(self.equation.basis) - 1), penalty)


def predict_responses(models: list[ResponseModel], x: np.ndarray) -> np.ndarray:
    """Predictions (responses, n) at predictors `x` (p, n)."""
    return np.array([model.equation.predict(x) for model in models])


def fit_global(tuner: Tuner) -> tuple[list[ResponseModel], np.ndarray]:
    """Each response's model, and the covariance of their errors."""
    sample, tuned = tuner.sample.take(tuner.sample.canonical_order()), []
    tuner = tuner.on(sample)
    for r, name in enumerate(sample.responses):
        tuner.monitor.report(r / len(sample.y), f"Tuning the model of {name} for all areas.")
        tuned.append(tuner.tune(sample.y[r], sample.weight))
    hinges = fit_jointly(sample, [t.chosen.basis for t in tuned])
    bases = [t.winner(sample, y) for t, y in zip(tuned, sample.y, strict=True)]
    winners = fit_jointly(sample, bases)
    models = [
        ResponseModel(winner, t.tuning, hinge if t.tuning.line_suffices else None)
        for winner, hinge, t in zip(winners.equations, hinges.equations, tuned, strict=True)
    ]
    return models, winners.covariance


class MarsBC(RegressorMixin, Fitted):
    """The tuned global model for one to four responses (Eqs. 3-8).

    Parameters
    ----------
    procedure : "recommended" chooses by 5-fold cross-validation, and takes a straight line unless
        hinges predict better. "published" takes the least GCV over BF, MI and MO.
    grid : the values of BF, MI and MO to try in place of the procedure's own.

    Attributes
    ----------
    models_ : a `ResponseModel` per response, with its `equation` and `tuning`.
    covariance_ : Σ of the errors (Eq. 8), shape (responses, responses).
    """

    def __init__(self, procedure: str = RECOMMENDED, grid: Grid | None = None) -> None:
        self.procedure = procedure
        self.grid = grid

    def fit(self, X: Any, Y: Any, sample_weight: Any = None, monitor: Monitor = SILENT) -> Self:
        """Fit `Y` (rows, responses) on `X` (rows, predictors)."""
        sample = Sample.of(X, Y, sample_weight)
        tuner = Tuner(sample, self.procedure, self.grid or Grid(), monitor)
        self.models_, self.covariance_ = fit_global(tuner)
        self._remember(sample)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predictions of shape (rows, responses)."""
        x = self._new_rows(X)
        return predict_responses(self.models_, x).T
