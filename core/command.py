"""`gizi run`: an analysis from file to full export, without a browser."""

import sys
from collections.abc import Callable
from pathlib import Path

from core.analysis import findings
from core.analysis.project import Project, finished, repeat, sample_project
from core.data.checks import GRAVE, data_problems
from core.data.draft import Draft
from core.errors import InputError
from core.export.bundle import project_files, write_files
from core.export.saved import open_project
from core.monitor import Monitor

SAMPLE = "sample"


def run(analysis: str, table: Path | None, out: Path, overwrite: bool, decimal_comma: bool) -> None:
    """Progress goes to standard error, and the findings to standard output."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; give a folder for the results.")
    if out.exists() and any(out.iterdir()) and not overwrite:
        raise InputError(
            f"{out} already holds files; give a new folder, or add --overwrite to replace those "
            "of the same name."
        )
    out.mkdir(parents=True, exist_ok=True)
    monitor = Monitor(_printer())
    work = monitor.part(0, 0.6)
    if analysis == SAMPLE:
        project = sample_project(work) if table is None else Project(Draft.of_sample())
    else:
        project = open_project(analysis)
    project = finished(project, work) if table is None else repeat(project, table, work)
    files = project_files(project, decimal_comma)
    write_files(files, out, monitor.part(0.6, 1))
    print(*_summary(project), f"Wrote {len(files)} files to {out}.", sep="\n")


def _summary(project: Project) -> list[str]:
    if project.areas is None:
        return []
    dataset = project.areas.dataset
    grave = [problem.sentence for problem in data_problems(dataset) if problem.kind in GRAVE]
    counts = (
        f"{dataset.complete.sum():,} of {len(dataset.table):,} areas have every value, and "
        f"{(dataset.polygon >= 0).sum():,} are on the map."
    )
    label = ["These data are synthetic."] * dataset.synthetic
    return [
        *label,
        *dataset.steps,
        *dataset.notes,
        *grave,
        counts,
        *findings.summary(project.areas),
    ]


def _printer() -> Callable[[float, str], None]:
    """A line for every few percent, which reads as well in a log as on a screen."""
    due = 0.0

    def show(share: float, message: str) -> None:
        nonlocal due
        if share >= due:
            due = share + 0.04
            print(f"{share:4.0%}  {message}", file=sys.stderr, flush=True)

    return show
