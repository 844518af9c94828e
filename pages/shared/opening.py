"""Open a saved analysis, as it was or on a new table."""

from typing import IO

from core.analysis.project import Project, repeated_draft
from core.analysis.steps import STEPS, fit_key
from core.export.saved import open_project
from pages.shared.analysis import Choices, names_key
from pages.shared.household_state import HouseholdState
from pages.shared.session import workspace
from pages.shared.upload_state import UploadState


def open_saved(file: IO[bytes], new_table: IO[bytes] | None) -> str:
    """Take the place of the current work, unless a file is refused. Returns the page to go to."""
    project, work = open_project(file), workspace()
    draft = project.draft if new_table is None else repeated_draft(project, new_table)
    work.clear()
    chosen = work.drafts["choices"] = Choices(style=project.style)
    upload = work.drafts["upload"] = UploadState()
    if project.areas is not None:
        chosen.settings = project.areas.settings
    if draft is not None and (new_table is not None or project.areas is None):
        upload.adopt(draft)
        if work.dataset and project.areas and project.areas.chosen_count:
            chosen.counts[fit_key(work.dataset, chosen.settings)] = project.areas.chosen_count
    elif draft is not None:
        upload.draft = upload.in_use = draft
        _restore_results(project, chosen)
    if new_table is not None:
        return "upload"
    if project.households is not None:
        work.drafts["household"] = HouseholdState.restored(
            project.households, project.household_rows
        )
    return "map" if work.dataset else "household"


def _restore_results(project: Project, chosen: Choices) -> None:
    assert project.areas is not None
    areas, work = project.areas, workspace()
    work.set_dataset(areas.dataset)
    key = fit_key(areas.dataset, areas.settings)
    work.jobs.adopt("fit", key, areas.fit)
    for step in STEPS:
        if (result := getattr(areas, step.field)) is not None:
            work.jobs.adopt(step.field, (key, step.key(areas)), result)
    if areas.chosen_count:
        chosen.counts[key] = areas.chosen_count
    if areas.given_names:
        chosen.names[names_key(areas)] = areas.given_names
