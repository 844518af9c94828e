"""All of one user's work: what is exported, saved and repeated."""

from dataclasses import dataclass

from core.analysis.areas import AreaAnalysis
from core.analysis.household import HouseholdAnalysis
from core.analysis.map_style import MapStyle
from core.data.draft import Draft
from core.data.households import HouseholdTable


@dataclass(frozen=True, eq=False)
class Project:
    """Either analysis may be absent. `draft` is how the dataset of `areas` was made."""

    draft: Draft | None = None
    areas: AreaAnalysis | None = None
    households: HouseholdAnalysis | None = None
    household_rows: HouseholdTable | None = None  # only if the user asked to include them
    style: MapStyle = MapStyle()
