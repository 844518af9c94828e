"""The Household risk page's memory, and the analysis that it gives."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from core.analysis.household import HouseholdAnalysis, HouseholdView, analyse_households
from core.analysis.household_areas import bare_dataset
from core.analysis.household_scoring import Scores, score_households
from core.data.dataset import Dataset
from core.data.household_roles import Offer, carried_over, offer_columns, propose_choices
from core.data.households import (
    HouseholdChoices,
    HouseholdTable,
    Predictor,
    load_families,
)
from core.data.reading import Reading
from pages.shared.background import background
from pages.shared.session import workspace
from pages.shared.upload_state import upload_state

FITTED, NEW = "households", "new_households"


@dataclass
class HouseholdState:
    """A fit starts only for choices that were confirmed."""

    table: HouseholdTable | None = None
    offer: Offer = field(default_factory=lambda: Offer([], [], [], []))
    choices: HouseholdChoices = HouseholdChoices()
    edited: dict[str, Predictor] = field(default_factory=dict)  # kept while one is not in use
    confirmed: object = None
    view: HouseholdView = HouseholdView()
    new_list: HouseholdTable | None = None
    map_new_list: bool = False
    readings: dict[str, Reading] = field(default_factory=dict)  # of `table` and `new_list`
    category_edits: int = 0
    saved: HouseholdAnalysis | None = None  # opened from a file that holds no rows

    @classmethod
    def restored(cls, analysis: HouseholdAnalysis, rows: HouseholdTable | None) -> HouseholdState:
        if rows is None:
            return cls(choices=analysis.choices, view=analysis.view, saved=analysis)
        state = cls(rows, offer_columns(rows), analysis.choices, view=analysis.view)
        workspace().household_jobs.adopt(FITTED, state.key, analysis)
        return state

    @property
    def source(self) -> HouseholdTable | HouseholdAnalysis | None:
        """What the page has to show: the rows, or an analysis that was saved without them."""
        return self.table or self.saved

    @property
    def key(self) -> object:
        return self.table and self.table.fingerprint, self.choices

    @property
    def started(self) -> bool:
        """Whether the current choices were confirmed, or have a result from before."""
        done = workspace().household_jobs.result(FITTED, self.key)
        return self.confirmed == self.key or done is not None

    def receive(self, kind: str, reading: Reading) -> None:
        table = HouseholdTable.of(reading)
        if kind == NEW:
            self.new_list = table
        else:
            self.use(table)
        self.readings[kind] = reading

    def use(self, table: HouseholdTable) -> None:
        old, offer = self.table, offer_columns(table)
        self.choices = carried_over(self.choices, old, table) if old else propose_choices(table)
        self.table, self.offer, self.edited, self.saved = table, offer, {}, None
        self.new_list, self.map_new_list = None, False
        self.readings.clear()
        workspace().household_jobs.clear()
        self.confirmed = None

    def use_sample(self) -> None:
        self.use(load_families())
        self.confirm()

    def confirm(self) -> None:
        self.confirmed = self.key

    def choose(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)
        workspace().household_jobs.retire(FITTED, self.key)


def household_state() -> HouseholdState:
    return workspace().drafts.setdefault("household", HouseholdState())


def household_analysis(state: HouseholdState) -> HouseholdAnalysis | None:
    """The analysis under the current view, or None while it is unconfirmed or in progress."""
    analysis, jobs = state.saved, workspace().household_jobs
    if state.table is not None and state.started:
        work = partial(analyse_households, state.table, state.choices)
        analysis = background(FITTED, state.key, work, "Analysing the households", jobs)
    if analysis is None:
        return None
    scores = jobs.result(NEW, _scores_key(state)) if state.map_new_list else None
    return replace(analysis, view=state.view, areas=scores and scores.areas or analysis.areas)


def new_scores(state: HouseholdState, analysis: HouseholdAnalysis) -> Scores | None:
    if state.new_list is None:
        return None
    work, jobs = partial(score_households, analysis, state.new_list), workspace().household_jobs
    return background(NEW, _scores_key(state), work, "Scoring the list", jobs)


def _scores_key(state: HouseholdState) -> object:
    return state.key, state.new_list and state.new_list.fingerprint


def loaded_areas() -> Dataset | None:
    """The table of areas, or failing that the boundaries that were uploaded without one."""
    dataset, boundaries = workspace().dataset, upload_state().draft.boundaries
    if dataset is None and boundaries is not None:
        return bare_dataset(boundaries.data, boundaries.source)
    return dataset
