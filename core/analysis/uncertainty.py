"""How sure an analysis of areas is: the check against chance, and the resampling."""

from dataclasses import dataclass

from core.analysis.fitting import AreaFit, cluster_fitter, tuner_for
from core.analysis.settings import Settings
from core.clustering.evidence import ChanceCheck, Evidence
from core.clustering.partition import Clustering
from core.clustering.stability import Resampler, Stability
from core.data.dataset import Dataset
from core.mars.basis import Equation
from core.mars.effects import Effects
from core.mars.sample import Sample
from core.monitor import SILENT, Monitor

LONG_TABLE = 3000  # above this, resamples are halved: they are dear, and they vary little


@dataclass(frozen=True, eq=False)
class Uncertainty:
    resamples: int
    stability: Stability | None
    effects: list[Effects | None]  # for each cluster, then for all areas; None where it is empty


def check_chance(
    dataset: Dataset, settings: Settings, fit: AreaFit, monitor: Monitor = SILENT
) -> Evidence:
    assert fit.selection is not None
    check = ChanceCheck(tuner_for(dataset, settings, monitor), settings.fuzziness, settings.seed)
    return check.run(fit.selection.fits, settings.replicates)


def resample(
    dataset: Dataset,
    settings: Settings,
    fit: AreaFit,
    found: Clustering | None,
    monitor: Monitor = SILENT,
) -> Uncertainty:
    tuner = tuner_for(dataset, settings, monitor.part(0, 0.95))
    count = settings.resamples // (2 if len(tuner.sample) > LONG_TABLE else 1)
    clusters, fitter = found.count if found else 0, cluster_fitter(dataset, settings)
    resamples = Resampler(tuner, settings.seed, found, lambda t: fitter(t)(clusters)).run(count)
    return Uncertainty(
        count,
        Stability.of(found, resamples) if found else None,
        group_effects(tuner.sample, fit, found, [again.equations for again in resamples]),
    )


def group_effects(
    sample: Sample, fit: AreaFit, found: Clustering | None, resampled: list[list[list[Equation]]]
) -> list[Effects | None]:
    """Each cluster's effects over its own areas, then those of the model for all areas."""
    groups = [(sample, fit.overall)]
    if found is not None:
        own = [sample.take((found.labels == c).nonzero()[0]) for c in range(found.count)]
        groups = [*zip(own, found.models, strict=True), *groups]
    return [
        Effects.of(rows, [model.equation for model in models], [again[g] for again in resampled])
        if len(rows)
        else None
        for g, (rows, models) in enumerate(groups)
    ]
