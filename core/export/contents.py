"""The findings and tables of a project, worked out once for all the files that show them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from core.analysis import findings
from core.analysis.data_tables import data_tables
from core.analysis.household_areas import Placement, bare_dataset, place_areas
from core.analysis.household_findings import household_findings, household_notes
from core.analysis.household_tables import household_tables
from core.analysis.project import Project
from core.analysis.table import Table
from core.analysis.tables import model_tables
from core.data.dataset import Dataset
from core.errors import InputError
from core.export.report_findings import Answers, area_answers, household_method


@dataclass(frozen=True, eq=False)
class Part:
    """One analysis: that of the areas or that of the households."""

    title: str
    source: str
    synthetic: bool
    answers: Answers
    tables: dict[str, Table]  # by name
    method: str


@dataclass(frozen=True, eq=False)
class Contents:
    project: Project
    decimal_comma: bool = False  # in the CSV files

    @cached_property
    def model_tables(self) -> list[Table]:
        return model_tables(self.project.areas) if self.project.areas else []

    @cached_property
    def areas(self) -> Part | None:
        if (analysis := self.project.areas) is None:
            return None
        dataset = analysis.dataset
        tables = {table.name: table for table in self.model_tables + data_tables(dataset)}
        answers, method = area_answers(analysis, tables), findings.settings_finding(analysis)
        return Part("Areas", dataset.source, dataset.synthetic, answers, tables, method)

    @cached_property
    def households(self) -> Part | None:
        if (analysis := self.project.households) is None:
            return None
        tables = {table.name: table for table in household_tables(analysis, self.placement)}
        answers = {
            "Which households are at risk?": household_findings(analysis),
            "What was set aside or assumed?": [*analysis.study.notes, *household_notes(analysis)],
        }
        answers = {question: said for question, said in answers.items() if said}
        synthetic = analysis.synthetic or bool(analysis.areas and analysis.areas.synthetic)
        method = household_method(analysis)
        return Part("Households", analysis.source, synthetic, answers, tables, method)

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.areas, self.households) if part]

    @property
    def synthetic(self) -> bool:
        return any(part.synthetic for part in self.parts)

    @property
    def warning(self) -> str:
        """For every page and sheet; empty if all the data are real."""
        invented = [part.title.lower() for part in self.parts if part.synthetic]
        return f"SYNTHETIC DATA: the {' and '.join(invented)} are invented." if invented else ""

    @cached_property
    def placement(self) -> Placement | None:
        """The households' risks on the areas. The Household risk page says why there is none."""
        with suppress(InputError):
            if self.project.households and (dataset := self._dataset()):
                return place_areas(self.project.households, dataset)
        return None

    def _dataset(self) -> Dataset | None:
        areas, draft = self.project.areas, self.project.draft
        if areas or draft is None:
            return areas.dataset if areas else None
        if draft.table is None and draft.boundaries:
            return bare_dataset(draft.boundaries.data, draft.boundaries.source)
        return draft.dataset()
