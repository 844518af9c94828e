"""All of one user's work: what is exported, saved and repeated."""

from dataclasses import dataclass, replace

from core.analysis.areas import AreaAnalysis
from core.analysis.household import HouseholdAnalysis, analyse_households
from core.analysis.map_style import MapStyle
from core.analysis.settings import Settings
from core.analysis.steps import analyse, complete
from core.data.draft import Draft
from core.data.household_roles import propose_choices
from core.data.households import HouseholdTable, load_families
from core.data.reading import Source
from core.data.tables import read_table
from core.errors import InputError
from core.monitor import SILENT, Monitor


@dataclass(frozen=True, eq=False)
class Project:
    """Either analysis may be absent. `draft` is how the dataset of `areas` was made."""

    draft: Draft | None = None
    areas: AreaAnalysis | None = None
    households: HouseholdAnalysis | None = None
    household_rows: HouseholdTable | None = None  # only if the user asked to include them
    style: MapStyle = MapStyle()


def sample_project(monitor: Monitor = SILENT) -> Project:
    """The synthetic province and its families, analysed with the default settings."""
    draft, families = Draft.of_sample(), load_families()
    areas = analyse(draft.dataset(), Settings(), monitor=monitor.part(0, 0.7))
    households = analyse_households(families, propose_choices(families), monitor.part(0.7, 1))
    return Project(draft, areas, households)


def repeated_draft(project: Project, table: Source) -> Draft:
    """A new table, read, prepared and matched as the project's own was."""
    if project.draft is None or project.draft.table is None:
        raise InputError("This analysis has no table of areas to repeat on a new one.")
    return project.draft.repeated_on(read_table(table, project.draft.table.options))


def repeat(project: Project, table: Source, monitor: Monitor = SILENT) -> Project:
    """The same analysis of areas on a new table.

    The clusters are found afresh, so the names given to the old ones are not carried over, and
    neither are the old households, which are not part of the new table.
    """
    draft, old = repeated_draft(project, table), project.areas
    settings, count = (old.settings, old.chosen_count) if old else (Settings(), None)
    return Project(draft, analyse(draft.dataset(), settings, count, monitor), style=project.style)


def finished(project: Project, monitor: Monitor = SILENT) -> Project:
    """With any step of the areas done that had not been when the project was saved."""
    if project.areas is not None:
        return replace(project, areas=complete(project.areas, monitor))
    if project.draft is not None:
        return replace(project, areas=analyse(project.draft.dataset(), Settings(), None, monitor))
    return project
