"""Fitting 2 to 5 clusters to 222 planted areas, beside R's stepFlexmix, one thread each.

Needs Rscript with flexmix (Debian: r-cran-flexmix).
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.planted import SHARES, planted
from benchmarks.timing import run_r
from core import select_clusters
from core.analysis.warmup import warm_up

SEEDS = range(100, 110)


def compare(kind: str, seed: int) -> list[float]:
    """Seconds and ARI: ours, then flexmix's. Last, whether MPC picks the true count."""
    data, start = planted(kind, seed), time.perf_counter()
    found = select_clusters(data.X, data.Y, null_replicates=0, n_jobs=1)
    taken = time.perf_counter() - start
    table = pd.DataFrame(data.X).add_prefix("x").join(pd.DataFrame(data.Y).add_prefix("y"))
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(file := Path(folder, "areas.csv"), index=False)
        theirs, *labels = run_r("flexmix.R", file, data.clusters)
    ours = adjusted_rand_score(data.labels, found.fits[data.clusters].labels)
    return [
        taken,
        ours,
        theirs,
        adjusted_rand_score(data.labels, labels),
        found.best == data.clusters,
    ]


def main() -> None:
    warm_up()
    print("| planted | Gizi Atlas | flexmix | ratio | ARI | flexmix's | MPC picks the true count |")
    print("| --- " * 7 + "|")
    for kind in SHARES:
        taken, ours, theirs, other, right = np.mean([compare(kind, s) for s in SEEDS], axis=0)
        print(
            f"| {kind} | {taken:.2f} s | {theirs:.2f} s | {theirs / taken:.0f}x | {ours:.3f} | "
            f"{other:.3f} | {right:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
