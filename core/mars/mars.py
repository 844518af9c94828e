"""Multivariate adaptive regression splines for one response."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from core.errors import InputError
from core.mars.basis import Equation
from core.mars.joint import least_squares
from core.mars.path import Path, Setting, usual_penalty
from core.mars.sample import Sample
from core.mars.tuning import Grid


class Fitted(BaseEstimator):
    """An estimator that remembers its predictors, and finds them by name in new DataFrames."""

    def _remember(self, sample: Sample) -> None:
        self.n_features_in_ = len(sample.encoding.columns)
        self.encoding_ = sample.encoding

    def _new_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.encoding_.apply(X)


class Mars(RegressorMixin, Fitted):
    """One untuned, optionally weighted MARS fit (Friedman 1991; Eqs. 1, 2 and 29).

    Parameters
    ----------
    max_basis : BF, the most non-constant terms that the forward pass adds.
    max_interaction : MI, the most predictors in one term, from 1 to 3.
    min_observations : MO, the least number of rows between knots. 0 and 1 allow every knot;
        `None` applies Friedman's rule.

    Attributes
    ----------
    terms_ : the basis functions as text, the intercept first.
    coef_ : their coefficients, shape (terms,).
    equation_ : the model; print it, or call its `table()`.
    gcv_ : its generalised cross-validation error.
    """

    def __init__(
        self, max_basis: int = 20, max_interaction: int = 2, min_observations: int | None = None
    ) -> None:
        self.max_basis = max_basis
        self.max_interaction = max_interaction
        self.min_observations = min_observations

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit `y` (rows,) on `X` (rows, predictors). The weights' scale does not matter."""
        Grid((self.max_basis,), (self.max_interaction,), (self.min_observations,))  # checks them
        sample = Sample.of(X, y, sample_weight)
        if len(sample.y) > 1:
            raise InputError("Mars takes one response. Use MarsBC for several.")
        setting = Setting(
            int(self.max_basis),
            int(self.max_interaction),
            None if self.min_observations is None else int(self.min_observations),
            usual_penalty(self.max_interaction),
        )
        chosen = Path(sample, sample.y[0], sample.weight, setting).select(setting)
        coefficients = least_squares(chosen.columns, sample.y[0], sample.weight)
        self._remember(sample)
        self.equation_ = Equation.of(
            sample.responses[0], sample.predictors, chosen.basis, coefficients
        )
        self.coef_ = self.equation_.coefficients
        self.gcv_ = chosen.gcv
        return self

    @property
    def terms_(self) -> list[str]:
        return self.equation_.labels

    def predict(self, X: Any) -> np.ndarray:
        """Predictions of shape (rows,)."""
        x = self._new_rows(X)
        return self.equation_.predict(x)
