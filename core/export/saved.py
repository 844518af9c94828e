"""The whole analysis as one versioned file. docs/saved-analyses.md describes the format."""

import io
import json
import zipfile
from dataclasses import replace
from typing import Any, get_args

from core import __version__
from core.analysis import geography, household
from core.analysis.areas import AreaAnalysis
from core.analysis.fitting import AreaFit
from core.analysis.map_style import MapStyle
from core.analysis.project import Project
from core.analysis.settings import Settings
from core.analysis.uncertainty import Uncertainty
from core.clustering.evidence import Evidence, Statistics
from core.clustering.held_out import Comparison
from core.clustering.neighbours import Likeness
from core.clustering.partition import Clustering
from core.clustering.selection import ClusterSelection
from core.clustering.stability import Stability
from core.data import households, preparation
from core.data.archives import MAX_UNPACKED_BYTES
from core.data.dataset import Dataset, Roles
from core.data.draft import Draft
from core.data.match_plan import MatchPlan, Place
from core.data.reading import Reading, Source, file_bytes, file_name
from core.data.table_options import TableOptions
from core.errors import InputError
from core.export.packing import Packer, Unpacker, read_member
from core.household.catpca import Components
from core.household.coding import Coding, Variable
from core.household.logistic import Fit, Penalty
from core.household.rivals import Dummies, Rivals
from core.household.spline import SplineModel
from core.household.study import Study
from core.mars.basis import Basis, Equation
from core.mars.effects import Effects
from core.mars.marsbc import ResponseModel
from core.mars.path import Setting
from core.mars.tuning import Grid, Tuning

FORMAT, VERSION, INDEX = "Gizi Atlas analysis", 1, "analysis.json"
# The names and fields of these types are the file format. A new field needs a default; any other
# change needs a new VERSION, and a step in `open_project` that brings older files up to it.
RECORDS: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *(Project, MapStyle, Draft, Reading, TableOptions, Roles, MatchPlan, Place, Dataset),
        *(preparation.Prepared, *get_args(preparation.Step)),
        *(AreaAnalysis, Settings, Grid, AreaFit, ClusterSelection, Clustering),
        *(ResponseModel, Equation, Basis, Tuning, Setting),
        *(Evidence, Statistics, Uncertainty, Stability, Effects),
        *(geography.Geography, geography.Pattern, Likeness, Comparison),
        *(household.HouseholdAnalysis, household.HouseholdView, household.AreaRisk),
        *(households.HouseholdTable, households.HouseholdChoices),
        *(households.Predictor, households.Category),
        *(Study, SplineModel, Components, Coding, Variable, Rivals, Dummies, Fit, Penalty),
    )
}


def save_project(project: Project) -> bytes:
    """Nothing about single households is saved unless the project holds their rows."""
    if project.draft is not None:
        project = replace(project, draft=replace(project.draft, joined=None))
    if project.households is not None and project.household_rows is None:
        project = replace(project, households=_without_rows(project.households))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        tree = Packer(archive, RECORDS).pack(project)
        index = {"format": FORMAT, "version": VERSION, "saved by": __version__, "project": tree}
        archive.writestr(INDEX, json.dumps(index, allow_nan=False))
    return buffer.getvalue()


def _without_rows(analysis: household.HouseholdAnalysis) -> household.HouseholdAnalysis:
    """The mean of a hidden area could give one household away, so it goes too."""
    study, areas = analysis.study, analysis.areas
    if areas is not None:
        risks = areas.means.columns.drop(["group", "rows"])
        shown = areas.means[risks].where(areas.means["rows"] >= analysis.view.fewest, axis=0)
        areas = replace(areas, means=areas.means.assign(**dict(shown.items())))
    return replace(analysis, study=replace(study, held_out=study.held_out[:0]), areas=areas)


def open_project(source: Source) -> Project:
    """The project as it was saved. Nothing is refitted, and its maps are not matched again."""
    name, content = file_name(source), file_bytes(source)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            project = Unpacker(archive, RECORDS).unpack(_index(archive, name)["project"])
        if project.areas is not None and project.areas.clusters:
            project.areas.cluster_of_row  # noqa: B018  (fails if the parts do not fit together)
    except InputError:
        raise
    # Zip, JSON, NumPy and Arrow each have their own errors for bytes that have been altered.
    except Exception as error:
        raise InputError(
            f"{name} is damaged, or is not an analysis saved by Gizi Atlas; use another copy."
        ) from error
    if project.draft is None:
        return project
    return replace(project, draft=project.draft.joined_by(project.draft.plan))


def _index(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    members = archive.infolist()
    if sum(member.file_size for member in members) > 2 * MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of 2 GB, so it cannot be opened.")
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise ValueError("Other methods may unpack beyond the size that they state.")
    index = json.loads(read_member(archive, INDEX))
    if index["format"] != FORMAT:
        raise ValueError("It is another format.")
    if index["version"] > VERSION:
        raise InputError(
            f"{name} was saved by a newer Gizi Atlas ({index.get('saved by')}), and this one is "
            f"{__version__}; update Gizi Atlas to open it."
        )
    return index
