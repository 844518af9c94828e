"""The long steps of an analysis of areas, in the order in which every front end takes them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from core.analysis.areas import AreaAnalysis
from core.analysis.fitting import fit_areas
from core.analysis.geography import study_geography
from core.analysis.settings import BY_MODELS, Settings
from core.analysis.uncertainty import check_chance, resample
from core.data.dataset import Dataset
from core.monitor import SILENT, Monitor


@dataclass(frozen=True)
class Step:
    field: str  # of `AreaAnalysis`, which the result fills
    label: str
    applies: Callable[[AreaAnalysis], bool]
    key: Callable[[AreaAnalysis], object]  # what the result depends on, besides the fit
    work: Callable[[AreaAnalysis, Monitor], Any]


STEPS = (
    Step(
        "evidence",
        "Checking the clusters against chance",
        lambda a: (
            bool(a.clusters) and a.settings.grouping == BY_MODELS and a.settings.replicates > 0
        ),
        lambda a: a.settings.replicates,
        lambda a, monitor: check_chance(a.dataset, a.settings, a.fit, monitor),
    ),
    Step(
        "uncertainty",
        "Resampling for stability and intervals",
        lambda a: bool(a.groups) and a.settings.resamples > 1,
        lambda a: (len(a.clusters), a.settings.resamples),
        lambda a, monitor: resample(a.dataset, a.settings, a.fit, a.clustering, monitor),
    ),
    Step(
        "geography",
        "Comparing the models on held-out areas",
        lambda a: bool(a.groups),
        lambda a: (len(a.clusters), a.dataset),
        study_geography,
    ),
)


def fit_key(dataset: Dataset, settings: Settings) -> tuple[str, Settings]:
    """All that the fit depends on."""
    return dataset.fingerprint, replace(settings, replicates=0, resamples=0)


def analyse(
    dataset: Dataset,
    settings: Settings,
    chosen_count: int | None = None,
    monitor: Monitor = SILENT,
) -> AreaAnalysis:
    """Take every step."""
    fit = fit_areas(dataset, settings, monitor.part(0, 0.1))
    return complete(AreaAnalysis(dataset, settings, fit, chosen_count), monitor.part(0.1, 1))


def complete(analysis: AreaAnalysis, monitor: Monitor = SILENT) -> AreaAnalysis:
    """Take the steps that the analysis still lacks."""
    for k, step in enumerate(STEPS):
        if step.applies(analysis) and getattr(analysis, step.field) is None:
            result = step.work(analysis, monitor.part(k / len(STEPS), (k + 1) / len(STEPS)))
            analysis = replace(analysis, **{step.field: result})
    return analysis
