"""From a table of households and the analyst's choices to everything that is shown about them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analysis import household_summaries as summaries
from core.analysis.describe import SIGNIFICANCE
from core.data.categories import NUMERIC, respellings
from core.data.household_places import locate
from core.data.households import HouseholdChoices, HouseholdTable, select_rows
from core.household.inference import Survey
from core.household.study import Study, study_households
from core.monitor import SILENT, Monitor

OBSERVED = "observed"
STRONG_LOADING = 0.5


@dataclass(frozen=True)
class HouseholdView:
    """What can change without a new fit."""

    model: str | None = None  # None for the one that predicted best
    threshold: float = 0.5
    fewest: int = 25  # An area with fewer rows is hidden.


@dataclass(frozen=True, eq=False)
class AreaRisk:
    means: pd.DataFrame  # group, rows, observed if it is known, and a column for each model
    places: pd.DataFrame  # by group: the area column, and those that go with it
    source: str
    weighted: bool
    synthetic: bool

    @classmethod
    def of(
        cls, table: HouseholdTable, area: str, risks: pd.DataFrame, weight: np.ndarray | None
    ) -> "AreaRisk":
        """`risks` is indexed like the rows of `table` that count."""
        groups, places = locate(table.data.loc[risks.index], area)
        shares = np.ones(len(risks)) if weight is None else weight
        means = summaries.group_means(groups, risks, shares)
        return cls(means, places, table.source, weight is not None, table.synthetic)


@dataclass(frozen=True, eq=False)
class HouseholdAnalysis:
    """Only `study.held_out` has a row for each household. Risks and shares run from 0 to 1."""

    choices: HouseholdChoices
    source: str
    synthetic: bool
    rows_read: int
    rows: int
    rows_at_risk: int
    share: float  # at risk, weighted if there are weights
    notes: tuple[str, ...]  # on the file, and on the rows that were left out
    study: Study
    association: pd.DataFrame
    vif: pd.DataFrame
    vif_rows: int
    categories: dict[str, pd.DataFrame]  # by predictor: group, rows, observed, each model
    bent: tuple[str, ...]  # numeric predictors along which risk follows no straight line
    confusion: dict[str, pd.DataFrame]  # these three by model, from out-of-fold risks
    roc: dict[str, pd.DataFrame]
    calibration: dict[str, pd.DataFrame]
    areas: AreaRisk | None
    view: HouseholdView = HouseholdView()

    @property
    def model(self) -> str:
        """The one behind the risks by category and by area, the confusion matrix and new scores."""
        return self.view.model or self.study.winner

    @property
    def majority(self) -> float:
        """The accuracy of always guessing the commoner outcome."""
        return max(self.share, 1 - self.share)

    @property
    def related(self) -> bool:
        return self.study.spline.p_value <= SIGNIFICANCE

    @property
    def loadings(self) -> pd.DataFrame:
        """Rounded as they are shown, so that one written 0.50 is strong."""
        return self.study.spline.components.loadings.round(2)

    def strong(self, component: str) -> pd.Series:
        """A component's strong loadings, strongest first."""
        ranked = self.loadings[component].sort_values(key=abs, ascending=False)
        return ranked[ranked.abs() >= STRONG_LOADING]

    @property
    def counts(self) -> pd.Series:
        """The confusion matrix of `model` at the view's threshold."""
        table = self.confusion[self.model]
        return table.iloc[(table["threshold"] - self.view.threshold).abs().argmin()]


def model_risks(study: Study, frame: pd.DataFrame) -> pd.DataFrame:
    """Each row's risk, with a column for each model."""
    return pd.DataFrame({model: study.risk(frame, model) for model in study.held_out}, frame.index)


def analyse_households(
    table: HouseholdTable, choices: HouseholdChoices, monitor: Monitor = SILENT
) -> HouseholdAnalysis:
    monitor.report(0, "Reading the columns.")
    chosen = select_rows(table, choices)
    frame, y = chosen.frame, chosen.y
    study = study_households(
        frame,
        y,
        choices.levels,
        weight=chosen.weight,
        groups=chosen.groups,
        references=choices.references,
        n_components=choices.n_components,
        n_knots=choices.n_knots,
        seed=choices.seed,
        monitor=monitor.part(0.02, 0.92),
    )
    monitor.report(0.92, "Summing up by category and by area.")
    weight = np.ones(len(y)) if chosen.weight is None else chosen.weight / chosen.weight.mean()
    risks = model_risks(study, frame).assign(**{OBSERVED: y})
    used = frame[study.spline.components.coding.names]
    bands = pd.DataFrame({name: summaries.banded(column) for name, column in used.items()})
    survey = Survey.of(frame, y, chosen.weight, chosen.groups)
    numeric = [name for name in used if choices.levels[name] == NUMERIC]
    areas = None
    if choices.area:
        areas = AreaRisk.of(table, choices.area, risks, chosen.weight)
    text = table.data[[str(choices.response), *frame]].select_dtypes(exclude="number")
    respelled = [note for _, column in text.items() for note in respellings(column)]

    def by_model(summary: Callable[..., pd.DataFrame]) -> dict[str, pd.DataFrame]:
        monitor.check()
        return {model: summary(y, r.to_numpy(), weight) for model, r in study.held_out.items()}

    return HouseholdAnalysis(
        choices,
        table.source,
        table.synthetic,
        len(table.data),
        len(y),
        int(y.sum()),
        float(np.average(y, weights=weight)),
        (*chosen.notes, *table.notes, *respelled),
        study,
        summaries.cramers_v(bands),
        *summaries.inflation(used),
        {name: summaries.group_means(column, risks, weight) for name, column in bands.items()},
        tuple(name for name in numeric if summaries.bends(used[name], bands[name], survey)),
        by_model(summaries.threshold_counts),
        by_model(summaries.roc_points),
        by_model(summaries.calibration),
        areas,
    )
