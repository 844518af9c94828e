"""This user's work as one `Project`."""

from core.analysis.areas import AreaAnalysis
from core.analysis.household import HouseholdAnalysis
from core.analysis.project import Project
from pages.shared.analysis import choices
from pages.shared.household_state import household_state
from pages.shared.upload_state import upload_state


def current_project(
    areas: AreaAnalysis | None, households: HouseholdAnalysis | None, with_rows: bool = False
) -> Project:
    rows = household_state().table if with_rows else None
    return Project(upload_state().in_use, areas, households, rows, choices().style)
