"""Plain, ridge and LASSO logistic regression on the original categories."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from core.data.categories import NUMERIC
from core.household.coding import MANY_GAPS, MISSING, Coding, Variable
from core.household.inference import Survey
from core.household.logistic import (
    LASSO,
    RIDGE,
    Fit,
    Outcomes,
    Penalty,
    Regression,
    find_patterns,
    gram,
)

PLAIN, RIDGE_MODEL, LASSO_MODEL = "Plain logistic", "Ridge logistic", "LASSO logistic"
FOLDS = 5
# Per row. The strongest leaves only the intercept, and comes first so that it wins a tie.
STRENGTHS = {RIDGE: np.geomspace(1e2, 1e-5, 29), LASSO: np.geomspace(0.5, 5e-5, 29)}
OTHER = "(missing or rare)"


def deal_folds(survey: Survey, seed: int) -> np.ndarray:
    """A fold for each row, with both outcomes in each fold and sampling clusters kept whole."""
    unit = np.arange(len(survey.y)) if survey.unit is None else survey.unit
    rate = np.bincount(unit, survey.y) / np.bincount(unit)
    order = np.lexsort([np.random.default_rng(seed).random(len(rate)), rate])
    return (order.argsort() % FOLDS)[unit]


def _reference(variable: Variable, sizes: np.ndarray, label: str | None) -> int:
    """The slot of the chosen category, or else the first of two, or else the commonest."""
    slot = dict(zip(variable.labels, variable.slots, strict=True)).get(str(label), -1)
    if label is not None and slot >= 0:
        return slot
    return 0 if len(sizes) == 2 else int(sizes.argmax())


def _round_step(spread: float) -> float:
    """The one of 0.5, 1, 5, 10 and so on that is nearest to a standard deviation."""
    steps = 10 ** np.floor(np.log10(spread)) * np.array([1, 5, 10])
    return float(steps[np.abs(np.log(steps / spread)).argmin()])


@dataclass(frozen=True, eq=False)
class Dummies:
    """The constant, and an indicator for each category but a reference, and for a column's gaps."""

    coding: Coding
    kept: np.ndarray  # of the constant, the coding's slots and the gaps, in that order
    references: tuple[int, ...]
    average: np.ndarray  # (variables, slots) stands in for a value that has no indicator

    @classmethod
    def learn(
        cls, coding: Coding, frame: pd.DataFrame, weight: np.ndarray, chosen: Mapping[str, str]
    ) -> "Dummies":
        """`chosen` names reference categories. An indicator that repeats others is dropped."""
        slots = coding.blocks[-1].stop
        average = np.zeros((len(coding.variables), slots))
        everything = cls(coding, np.arange(1 + slots + len(average)), (), average.copy())
        left = gram(everything.matrix(frame), weight)
        size, references = left.diagonal().copy(), set()
        for j, (variable, block) in enumerate(zip(coding.variables, coding.blocks, strict=True)):
            if variable.level != NUMERIC:
                average[j, block] = size[1:][block] / size[1:][block].sum()
                slot = _reference(variable, size[1:][block], chosen.get(variable.name))
                references.add(1 + block.start + slot)
        kept = []
        for k in range(len(size)):
            if (
                k not in references
                and (k <= slots or size[k] >= MANY_GAPS)
                and left[k, k] > 1e-9 * size[k]
            ):
                kept.append(k)
                left -= np.outer(left[k], left[k]) / left[k, k]
        return cls(coding, np.array(kept), tuple(references), average)

    @property
    def marked(self) -> np.ndarray:
        """(variables,) whether its gaps and rare categories have a coefficient of their own."""
        return np.isin(1 + self.average.shape[1] + np.arange(len(self.average)), self.kept)

    @property
    def notes(self) -> list[str]:
        names = ", ".join(f"“{name}”" for name in np.array(self.coding.names)[self.marked])
        models = "Plain, ridge and LASSO logistic regression"
        if names:
            return [
                f"{models} learn a separate risk for a gap or rare category in {names}, and "
                "count any other as the average."
            ]
        neutral = any(v.missing or -1 in v.slots for v in self.coding.variables)
        return [f"{models} count a gap or rare category as the average."] * neutral

    def matrix(self, frame: pd.DataFrame) -> sparse.csr_array:
        """An unseen category is the average: what was learnt of gaps says nothing about it."""
        coded = self.coding.matrix(frame)
        neutral = coded.data.reshape(len(frame), -1) == 0
        gaps = neutral & self.marked
        for j in np.flatnonzero(self.marked):
            variable = self.coding.variables[j]
            column = frame[variable.name]
            if variable.level == NUMERIC:
                gaps[:, j] = column.isna()
            else:
                gaps[:, j] &= np.array([*variable.rows, 0, 1])[variable.positions(column)] > 0
        marks = sparse.csr_array(gaps)
        filled = coded + sparse.csr_array(neutral & ~gaps) @ sparse.csr_array(self.average)
        parts = [sparse.csr_array(np.ones((len(frame), 1))), filled, marks]
        return sparse.hstack(parts, format="csr", dtype=float)[:, self.kept]

    def odds_ratios(self, wald: pd.DataFrame) -> pd.DataFrame:
        """By category against its reference, or for a round step of a number."""
        logits = wald[["coefficient", "low", "high"]].set_axis(self.kept)
        for v, block in zip(self.coding.variables, self.coding.blocks, strict=True):
            if v.level == NUMERIC:
                logits.loc[self.kept == 1 + block.start] *= _round_step(v.spread) / v.spread
        figures = np.exp(logits.clip(upper=700)).assign(p=wald["p"].to_numpy())
        found, rows = dict(zip(self.kept.tolist(), figures.to_numpy().tolist(), strict=True)), []
        for j, (v, block) in enumerate(zip(self.coding.variables, self.coding.blocks, strict=True)):
            if v.level == NUMERIC:
                labels = [f"{_round_step(v.spread):,.12g} higher"]
            else:
                members = pd.Series(v.labels).groupby(list(v.slots)).agg(" or ".join)
                labels = members.drop(-1, errors="ignore").tolist()
            own = dict(zip(range(1 + block.start, 1 + block.stop), labels, strict=True))
            reference = next((label for k, label in own.items() if k in self.references), "")
            own[1 + self.coding.blocks[-1].stop + j] = OTHER if -1 in v.slots else MISSING
            rows += [
                (v.name, label, reference, *found[k]) for k, label in own.items() if k in found
            ]
        columns = ["variable", "category", "against", "odds ratio", "low", "high", "p"]
        return pd.DataFrame(rows, columns=columns)


@dataclass(frozen=True, eq=False)
class Rivals:
    dummies: Dummies
    fits: dict[str, Fit]

    def risks(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        matrix = self.dummies.matrix(frame)
        return {name: expit(matrix @ fit.beta) for name, fit in self.fits.items()}


class RivalFitter:
    """Fits the three models to the same rows, collapsed into patterns."""

    def __init__(
        self, coding: Coding, frame: pd.DataFrame, survey: Survey, references: Mapping[str, str]
    ) -> None:
        self.survey = survey
        self.pattern, example = find_patterns(frame[coding.names])
        self.outcomes = Outcomes.of(self.pattern, survey.y, survey.weight)
        distinct = frame.iloc[example]
        self.dummies = Dummies.learn(coding, distinct, self.outcomes.total, references)
        self.matrix = self.dummies.matrix(distinct)

    def fit(self, seed: int) -> Rivals:
        regression = Regression(self.matrix, self.outcomes)
        fits = {PLAIN: regression.fit()}
        strengths = self._strengths(fits[PLAIN].beta, deal_folds(self.survey, seed))
        for name, kind in ((RIDGE_MODEL, RIDGE), (LASSO_MODEL, LASSO)):
            penalty = Penalty(kind, strengths[kind] * len(self.pattern), regression.scale)
            fits[name] = regression.newton(penalty, fits[PLAIN].beta)
        return Rivals(self.dummies, fits)

    def odds_ratios(self, plain: Fit) -> pd.DataFrame:
        covariance = self.survey.covariance(plain, self.matrix, self.pattern)
        return self.dummies.odds_ratios(self.survey.wald_table(plain.beta, covariance))

    def _strengths(self, start: np.ndarray, folds: np.ndarray) -> dict[str, float]:
        """The least held-out deviance, along paths from each fold's own quadratic approximation."""
        survey = self.survey
        losses = {kind: np.zeros(len(grid)) for kind, grid in STRENGTHS.items()}
        for fold in range(FOLDS):
            train = Outcomes.of(self.pattern, survey.y, survey.weight * (folds != fold))
            test = Outcomes.of(self.pattern, survey.y, survey.weight * (folds == fold))
            held = test.total > 0
            matrix, test = self.matrix[held], Outcomes(test.total[held], test.positive[held])
            regression = Regression(self.matrix, train)
            fit = regression.newton(regression.prior, start)
            score = (train.positive - train.total * expit(self.matrix @ fit.beta)) @ self.matrix
            for kind, grid in STRENGTHS.items():
                path = Penalty(kind, 0.0, regression.scale).path(
                    fit.information, fit.information @ fit.beta + score, grid * train.total.sum()
                )
                losses[kind] += test.deviance(matrix @ path)
        return {kind: float(STRENGTHS[kind][loss.argmin()]) for kind, loss in losses.items()}
