"""Choosing BF, MI and MO: by least GCV as published, or by cross-validation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.errors import InputError
from core.mars.basis import Basis
from core.mars.forward import MAX_INTERACTION
from core.mars.inputs import effective_rows, whole_number
from core.mars.joint import least_squares
from core.mars.kernel import TIE
from core.mars.line import is_short, line_basis, line_terms
from core.mars.path import MAX_BASIS, Path, Selection, Setting, usual_penalty
from core.mars.sample import FOLDS, Sample
from core.monitor import SILENT, Monitor

RECOMMENDED, PUBLISHED = PROCEDURES = ("recommended", "published")
PENALTIES = (9.0, 6.0, 4.0, 3.0, 2.0)  # the simplest model first, so that it wins a tie


def default_basis(predictors: int) -> int:
    return min(max(20, 2 * predictors), 60)


@dataclass(frozen=True)
class Grid:
    """The values of BF, MI and MO to try. Where `None`, the procedure uses its own."""

    max_basis: Sequence[int] | None = None
    max_interaction: Sequence[int] | None = None
    min_observations: Sequence[int | None] | None = None

    def __post_init__(self) -> None:
        for name, values in vars(self).items():
            if values is not None:
                listed = tuple(values) if isinstance(values, Iterable) else (values,)
                if not listed:
                    raise InputError("Each range of BF, MI and MO needs at least one value.")
                object.__setattr__(self, name, listed)
        for value in self.max_basis or ():
            whole_number(value, "The number of basis functions (BF)", 1, MAX_BASIS)
        for value in self.max_interaction or ():
            whole_number(value, "The interaction order (MI)", 1, MAX_INTERACTION)
        for span in self.min_observations or ():
            if span is not None:
                whole_number(span, "The number of rows between knots (MO)", 0, 1_000_000)

    def passes(self, procedure: str, predictors: int) -> list[list[Setting]]:
        """The settings, grouped by the forward pass that they share. Its largest BF comes last."""
        sizes: Sequence[int] = [default_basis(predictors)]
        spans: Sequence[int | None] = [None]
        if procedure == PUBLISHED:
            sizes = [min(size, MAX_BASIS) for size in range(2 * predictors, 4 * predictors + 1, 2)]
            spans = range(4)
        return [
            [
                Setting(int(size), int(order), span, penalty)
                for size in sorted(set(self.max_basis or sizes))
                for penalty in ([usual_penalty(order)] if procedure == PUBLISHED else PENALTIES)
            ]
            for order, span in product(
                sorted(self.max_interaction or (1, 2, 3)), self.min_observations or spans
            )
        ]


@dataclass(frozen=True)
class Tuning:
    """The settings tried for one response, and how each did."""

    settings: tuple[Setting, ...]
    scores: tuple[float, ...]  # GCV, or the cross-validated mean squared error
    best: int
    line_score: float | None = None  # of the straight line; cross-validation only
    line_suffices: bool = False  # the hinges do not beat the line by more than chance
    beats_line: bool = False  # by a standard error; a simpler model can be chosen without that

    @property
    def setting(self) -> Setting:
        return self.settings[self.best]

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.settings, columns=["BF", "MI", "MO", "penalty"])
        table["MO"] = [("auto" if s[2] is None else str(s[2])) for s in self.settings]
        if self.line_score is None:
            table["GCV"] = self.scores
        else:
            table["cross-validated RMSE"] = np.sqrt(self.scores)
        return table.assign(chosen=table.index == self.best)


class Tuned(NamedTuple):
    chosen: Selection  # the best hinge model
    tuning: Tuning
    held_out: np.ndarray | None = None  # (n,) the winner's cross-validated predictions

    def winner(self, sample: Sample, y: np.ndarray) -> Basis:
        """The hinges, or the straight line where that suffices."""
        return line_basis(sample, y) if self.tuning.line_suffices else self.chosen.basis


def _first_least(scores: Sequence[float]) -> int:
    return int(np.argmax(np.asarray(scores) <= min(scores) * (1 + TIE)))


@dataclass(frozen=True)
class Tuner:
    """Chooses one response's basis under given weights."""

    sample: Sample
    procedure: str
    grid: Grid
    monitor: Monitor = SILENT

    def __post_init__(self) -> None:
        if self.procedure not in PROCEDURES:
            raise InputError(
                f"The procedure must be “{RECOMMENDED}” or “{PUBLISHED}”, not {self.procedure!r}."
            )

    def on(self, sample: Sample) -> "Tuner":
        return replace(self, sample=sample)

    def quiet(self) -> "Tuner":
        return replace(self, monitor=self.monitor.quiet())

    def tune(self, y: np.ndarray, weight: np.ndarray, charge: float = 1.0) -> Tuned:
        """The chosen terms and the settings tried. `charge` multiplies what each term costs."""
        passes = [
            [setting.charged(charge) for setting in group]
            for group in self.grid.passes(self.procedure, len(self.sample.x))
        ]
        choose = self._by_gcv if self.procedure == PUBLISHED else self._by_cross_validation
        return choose(y, weight, passes)

    def _path(self, y: np.ndarray, weight: np.ndarray, setting: Setting) -> Path:
        self.monitor.check()
        return Path(self.sample, y, weight, setting)

    def _by_gcv(self, y: np.ndarray, weight: np.ndarray, passes: list[list[Setting]]) -> Tuned:
        scores: list[float] = []
        for group in passes:
            path = self._path(y, weight, group[-1])
            scores += [path.select(setting).gcv for setting in group]
        tuning = Tuning(tuple(sum(passes, [])), tuple(scores), _first_least(scores))
        return Tuned(self._path(y, weight, tuning.setting).select(tuning.setting), tuning)

    def _by_cross_validation(
        self, y: np.ndarray, weight: np.ndarray, passes: list[list[Setting]]
    ) -> Tuned:
        held = [self.sample.folds == fold for fold in range(FOLDS)]
        splits = [(np.where(out, 0.0, weight), out.nonzero()[0]) for out in held]
        splits = [(train, rows) for train, rows in splits if train.any() and len(rows)]
        share = weight / weight.sum()

        settings: list[Setting] = []
        hinges = np.zeros((0, len(y)))
        for group in passes:
            predicted = np.zeros((len(group), len(y)))
            for train, rows in splits:
                predicted[:, rows] = self._path(y, train, group[-1]).predict(group, rows)
            settings += group
            hinges = np.concatenate([hinges, predicted])
            scores = ((y - hinges) ** 2 @ share).tolist()
            best = _first_least(scores)
            # A higher order is tried only while the last one helped, unless the user asked for it.
            if not self.grid.max_interaction and settings[best][1] < group[0].max_interaction:
                break
        chosen = self._path(y, weight, settings[best]).select(settings[best])

        columns, line = Basis.straight(self.sample.x).columns(self.sample.x), np.zeros(len(y))
        for train, rows in splits:
            own = columns[line_terms(self.sample, columns, y, train)]
            line[rows] = least_squares(own, y, train) @ own[:, rows]
        line_loss = (y - line) ** 2
        # The best of many settings is flattered, so it must win by a standard error, unless it is
        # simpler than a line through every predictor.
        excess = line_loss - (y - hinges[best]) ** 2
        gain = share @ excess
        error = np.sqrt(share @ (excess - gain) ** 2 / effective_rows(weight))
        margin = error if is_short(self.sample) or chosen.parameters > len(columns) else 0.0
        tuning = Tuning(
            tuple(settings),
            tuple(scores),
            best,
            float(share @ line_loss),
            bool(gain < margin),
            bool(gain > error),
        )
        return Tuned(chosen, tuning, line if tuning.line_suffices else hinges[best])
