"""A dataset in the making: the files read so far and the choices made about them."""

from __future__ import annotations

import re
from dataclasses import astuple, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data import sample
from core.data.boundaries import read_boundaries
from core.data.categories import categories, category_columns, respellings
from core.data.dataset import Dataset, Roles
from core.data.direction import lower_is_worse
from core.data.labels import as_text
from core.data.matching import Join, MatchPlan, join, propose_plan
from core.data.preparation import (
    AddColumn,
    CorrectCell,
    PickPeriod,
    Prepared,
    Rename,
    Rescale,
    SetAside,
    Step,
    pinned,
    prepare,
    row_keys,
)
from core.data.reading import Reading
from core.data.roles import check_roles, propose_roles
from core.data.suitability import numeric_columns
from core.data.tables import read_table
from core.errors import InputError

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(frozen=True, eq=False)
class Draft:
    """Every change returns a new draft, so one that is refused leaves the old one whole."""

    table: Reading[pd.DataFrame] | None = None
    steps: tuple[Step, ...] = ()
    prepared: Prepared | None = None  # the table after the steps
    roles: Roles = Roles(None, None, (), ())
    roles_chosen: bool = False  # until they are, each step brings a new guess
    boundaries: Reading[GeoDataFrame] | None = None
    plan: MatchPlan | None = None
    joined: Join | None = None
    synthetic: bool = False
    dropped: tuple[str, ...] = ()  # steps that a new table could not take over
    plan_chosen: bool = False  # until it is, each step brings a new proposal

    @classmethod
    def of_sample(cls) -> Draft:
        draft = cls().with_table(read_table(sample.TABLE))
        return draft.with_boundaries(read_boundaries(sample.BOUNDARIES))

    @property
    def data(self) -> pd.DataFrame:
        if self.prepared is None:
            raise InputError("Add a table with one row for each area.")
        return self.prepared.table

    @property
    def row_columns(self) -> tuple[str, ...]:
        """Those by which a step names a row."""
        return tuple(dict.fromkeys(filter(None, (self.roles.name, self.roles.key))))

    def with_table(self, table: Reading[pd.DataFrame]) -> Draft:
        """A table of the same form keeps the choices made for the last; any other gets a guess."""
        if not numeric_columns(table.data):
            raise InputError(
                f"{table.source} has no column of numbers; check that it is the right file."
            )
        synthetic, reasons = sample.is_sample(table.data), []
        if self.table and self.synthetic == synthetic and set(self.table.data) == set(table.data):
            try:
                return self.repeated_on(table)
            except InputError as error:
                reasons = [str(error)]
        boundaries = self.boundaries
        if boundaries and boundaries.source.startswith(sample.TABLE.stem) and not synthetic:
            boundaries = None  # The user's own areas are not on the sample's map.
        dropped = ("The steps for the last table do not fit this one, so they were not applied.",)
        draft = Draft(
            table, synthetic=synthetic, dropped=(*dropped, *reasons) if self.steps else ()
        )
        return draft.with_steps(()).with_boundaries(boundaries)

    def repeated_on(self, table: Reading[pd.DataFrame]) -> Draft:
        """The same steps, roles and matches on another table, or an `InputError` that says why not.

        A corrected cell was corrected in the old table, so it is kept only if that one is the same.
        """
        same = self.table is not None and self.table.data.equals(table.data)
        sentences = self.prepared.sentences if self.prepared else ()
        steps: tuple[Step, ...] = ()
        dropped: tuple[str, ...] = ()
        for k, (step, sentence) in enumerate(zip(self.steps, sentences, strict=True)):
            assert self.table is not None
            among_namesakes = isinstance(step, SetAside) and any(step.marks)
            if not same and (isinstance(step, CorrectCell) or among_namesakes):
                dropped += (f"Not repeated on this table: {sentence}",)
            elif isinstance(step, Rescale) and _has_scale(
                step, prepare(self.table.data, self.steps[:k]), prepare(table.data, steps)
            ):
                dropped += (f"Not repeated, as this table already has that scale: {sentence}",)
            else:
                steps += (_following(step, self.table.data, table.data),)
        draft = replace(
            self,
            table=table,
            steps=steps,
            prepared=prepare(table.data, steps),
            synthetic=sample.is_sample(table.data),
            dropped=dropped,
        )
        if self.roles.responses:
            check_roles(draft.data, self.roles)
        return draft.joined_by(self.plan)

    def with_steps(self, steps: tuple[Step, ...]) -> Draft:
        if self.table is None:
            raise InputError("Add a table with one row for each area.")
        draft = replace(self, steps=steps, prepared=prepare(self.table.data, steps))
        data = draft.data
        roles = (sample.sample_roles if self.synthetic else propose_roles)(data)
        if self.roles_chosen and (kept := _still_there(self.roles, data, roles)).responses:
            roles = kept
        draft = replace(draft, roles=roles)
        plan = self.plan
        chosen = self.plan_chosen or plan and (plan.pairs or plan.left_off or plan.parent_pairs)
        if plan and chosen and set(plan.table_columns) <= set(data):
            return draft.joined_by(plan)
        return draft.with_boundaries(self.boundaries)

    def with_step(self, step: Step) -> Draft:
        draft = self._renamed(step) if isinstance(step, Rename) else self
        return draft.with_steps((*self.steps, pinned(step, self.data)))

    def _renamed(self, step: Rename) -> Draft:
        """The column keeps its role and its direction, whatever the new name suggests."""

        def named(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(named, value))
            return step.name if value == step.column else value

        low = dict.fromkeys(lower_is_worse(self.roles), True) | dict(self.roles.lower_is_worse)
        roles = replace(self.roles, lower_is_worse=tuple(low.items()))
        return replace(self, roles=Roles(*named(astuple(roles))), roles_chosen=True)

    def without_step(self, position: int) -> Draft:
        step = self.steps[position]
        draft = self._renamed(Rename(step.name, step.column)) if isinstance(step, Rename) else self
        try:
            return draft.with_steps(self.steps[:position] + self.steps[position + 1 :])
        except InputError as error:
            raise InputError(
                f"A later step depends on this one, so undo that first. {error}"
            ) from None

    def with_column(self, name: str, values: np.ndarray) -> Draft:
        """Add a column of numbers to the table, or renew it. No role changes."""
        keys = row_keys(self.data, self.row_columns)
        step = AddColumn(name, self.row_columns, dict(zip(keys, values.tolist(), strict=True)))
        return replace(self, roles_chosen=True).with_step(step)

    def with_boundaries(self, boundaries: Reading[GeoDataFrame] | None) -> Draft:
        plan = None
        if self.prepared and boundaries:
            table = self.data.drop(columns=list(self.roles.responses))
            plan = propose_plan(table, boundaries.data, self.roles.name)
        return replace(self, boundaries=boundaries, plan_chosen=False).joined_by(plan)

    def with_plan(self, plan: MatchPlan | None) -> Draft:
        """The user's own choice, which later steps keep."""
        return replace(self, plan_chosen=True).joined_by(plan)

    def joined_by(self, plan: MatchPlan | None) -> Draft:
        """The table's side of the match is also its key."""
        if plan is None or self.boundaries is None:
            return replace(self, plan=None, joined=None)
        joined = join(self.data, self.boundaries.data, plan)
        roles = _distinct(replace(self.roles, key=plan.table_key))
        return replace(self, plan=plan, joined=joined, roles=roles)

    def with_roles(self, **changes: Any) -> Draft:
        """Change fields of `Roles`. A column that gains one role loses any lesser one."""
        return replace(self, roles=_distinct(replace(self.roles, **changes)), roles_chosen=True)

    def notes(self) -> list[str]:
        """All that was set aside, repaired or assumed on the way to the dataset."""
        parts = (self.table, self.boundaries, self.joined)
        notes = [*self.dropped, *(note for part in parts if part for note in part.notes)]
        return notes + [note for column in self._text_predictors() for note in respellings(column)]

    def dataset(self) -> Dataset:
        """Raises `InputError` while there is no table, or its roles or its match cannot be used."""
        table = self.data.copy(deep=False)
        assert self.table is not None and self.prepared is not None
        for column in self._text_predictors():
            table[column.name] = categories(column)
        check_roles(table, self.roles)
        boundaries, polygon = None, np.full(len(table), -1)
        if self.joined and self.joined.conflict:
            raise InputError(self.joined.conflict)
        if self.joined and (self.joined.polygon >= 0).any():
            boundaries, polygon = self.joined.boundaries, self.joined.polygon
        return Dataset(
            table,
            self.roles,
            boundaries,
            polygon,
            self.table.source,
            self.synthetic,
            self.prepared.sentences,
            tuple(self.notes()),
        )

    def _text_predictors(self) -> list[pd.Series]:
        columns = self.data.items() if self.prepared else ()
        chosen = (column for name, column in columns if name in self.roles.predictors)
        return [column for column in chosen if not is_numeric_dtype(column)]


def _following(step: Step, old: pd.DataFrame, new: pd.DataFrame) -> Step:
    """Who picked the latest period of the old table wants the latest of the new one."""
    if isinstance(step, PickPeriod) and step.column in old and step.column in new:
        before, now = (as_text(table[step.column]).unique().tolist() for table in (old, new))
        dated = all(period[:4].isdigit() for period in (*before, *now))
        if dated and step.value == max(before, key=_in_time):
            return replace(step, value=max(now, key=_in_time))
    return step


def _has_scale(step: Rescale, old: Prepared, new: Prepared) -> bool:
    """Whether the new column's typical size is nearer the step's old result than its old input."""
    if step.column not in numeric_columns(new.table):
        return False
    before, now = (np.log(t[step.column].abs().replace(0, np.nan).median()) for t, _ in (old, new))
    return bool(abs(now - before - np.log(step.factor)) < abs(now - before))


def _in_time(period: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", period)]


def _distinct(roles: Roles) -> Roles:
    responses = tuple(column for column in roles.responses if column != roles.key)
    weight = None if roles.weight in (roles.key, *responses) else roles.weight
    predictors = tuple(c for c in roles.predictors if c not in (roles.key, weight, *responses))
    return replace(roles, responses=responses, predictors=predictors, weight=weight)


def _still_there(roles: Roles, table: pd.DataFrame, guess: Roles) -> Roles:
    numbers = numeric_columns(table)
    usable = {*numbers, *category_columns(table)}
    return Roles(
        roles.key if roles.key in table else guess.key,
        roles.name if roles.name in table else guess.name,
        tuple(column for column in roles.responses if column in numbers),
        tuple(column for column in roles.predictors if column in usable),
        roles.weight if roles.weight in numbers else None,
        roles.lower_is_worse,
    )
