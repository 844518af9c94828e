"""How well, and how fast, 2 to 5 clusters are fitted to planted data of 222 areas."""

import time

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.planted import SHARES, planted
from core import select_clusters
from core.analysis.warmup import warm_up

DATA_SETS = 40


def main() -> None:
    warm_up()
    print("| planted clusters | mean ARI | MPC picks the true count | seconds for 2 to 5 |")
    print("| --- " * 4 + "|")
    for kind in SHARES:
        runs = []
        for seed in range(100, 100 + DATA_SETS):
            data, start = planted(kind, seed), time.perf_counter()
            found = select_clusters(data.X, data.Y, null_replicates=0)
            taken = time.perf_counter() - start
            agreement = adjusted_rand_score(data.labels, found.fits[data.clusters].labels)
            runs.append((agreement, found.best == data.clusters, taken))
        agreement, right, taken = np.mean(runs, axis=0)
        print(f"| {kind} | {agreement:.3f} | {right:.0%} | {taken:.2f} |")


if __name__ == "__main__":
    main()
