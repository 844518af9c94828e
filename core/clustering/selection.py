"""Choosing the number of clusters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from core.clustering.evidence import ChanceCheck, Evidence
from core.clustering.fuzzy_mars import ROWS_PER_CLUSTER, Clusterer
from core.clustering.partition import Clustering, check_clusters
from core.errors import InputError
from core.mars.inputs import whole_number
from core.mars.sample import Sample
from core.mars.tuning import RECOMMENDED, Grid, Tuner
from core.monitor import SILENT, Monitor
from core.parallel import each

MAX_REPLICATES = 9999


@dataclass(frozen=True, eq=False)
class ClusterSelection:
    """A partition for each number of clusters that the rows can carry."""

    fits: dict[int, Clustering]
    too_many: tuple[int, ...] = ()  # counts that were asked for, but need more rows
    evidence: Evidence | None = None

    @property
    def supported(self) -> bool | None:
        """Whether the best count is clearer than chance makes it; None if that was not checked."""
        return None if self.evidence is None else self.evidence.supported

    @property
    def best(self) -> int:
        """The count with the highest MPC."""
        return max(self.fits, key=lambda count: self.fits[count].mpc)

    @property
    def table(self) -> pd.DataFrame:
        """The validity indices (Table 3)."""
        return pd.DataFrame(
            [(count, fit.pc, fit.mpc, fit.sizes.min()) for count, fit in self.fits.items()],
            columns=["clusters", "PC", "MPC", "smallest cluster"],
        )


def feasible_counts(
    clusters: Iterable[int], fuzziness: float, rows: int, rows_each: int
) -> tuple[list[int], tuple[int, ...]]:
    """The counts that the rows can carry, and the others. The least must be among the first."""
    counts = sorted(set(clusters)) if isinstance(clusters, Iterable) else [clusters]
    if not counts:
        raise InputError("Give at least one number of clusters to try.")
    check_clusters(counts[0], fuzziness, rows, rows_each)
    for count in counts:
        check_clusters(count, fuzziness, rows, 0)
    most = rows // rows_each
    return [int(c) for c in counts if c <= most], tuple(int(c) for c in counts if c > most)


def fit_counts(
    fit: Callable[[int], Clustering], counts: list[int], monitor: Monitor, n_jobs: int = -1
) -> dict[int, Clustering]:
    message = f"Fitting {counts[0]} to {counts[-1]} clusters."
    monitor.report(0, message)
    fits = {}
    for found in each(fit, counts, n_jobs):
        fits[found.count] = found
        monitor.report(sum(fits) / sum(counts), message)
    return fits


def select_clusters(
    X: Any,
    Y: Any,
    clusters: Iterable[int] = range(2, 6),
    null_replicates: int = 39,
    random_state: int = 0,
    *,
    sample_weight: Any = None,
    procedure: str = RECOMMENDED,
    fuzziness: float = 2.0,
    grid: Grid | None = None,
    n_jobs: int = -1,
    monitor: Monitor = SILENT,
) -> ClusterSelection:
    """Fit `FuzzyMars` with each number of clusters, and check the best against chance.

    The result has `table` (PC and MPC by count), `best`, `supported`, `evidence.p_values`, and the
    partitions in `fits`. `null_replicates` data sets without clusters go through the same
    procedure: 0 skips the check, and fewer than 19 can never give support.
    """
    sample = Sample.of(X, Y, sample_weight)
    counts, too_many = feasible_counts(clusters, fuzziness, sample.rows_in_use, ROWS_PER_CLUSTER)
    share = 1 / (1 + whole_number(null_replicates, "The number of replicates", 0, MAX_REPLICATES))
    tuner = Tuner(sample, procedure, grid or Grid(), monitor.part(share, 1))
    clusterer = Clusterer(tuner, fuzziness, random_state)
    fits = fit_counts(clusterer.fit, counts, monitor.part(0, share), n_jobs)
    if not null_replicates:
        return ClusterSelection(fits, too_many)
    evidence = ChanceCheck(tuner, fuzziness, clusterer.seed).run(fits, null_replicates, n_jobs)
    return ClusterSelection(fits, too_many, evidence)
