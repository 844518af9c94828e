"""Time and peak memory of the household analysis, each size in a process of its own."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.households import families, levels, true_risk
from benchmarks.timing import seconds
from core import CatPCA, study_households
from core.analysis.warmup import warm_up


def measure(rows: int) -> str:
    warm_up()
    rng = np.random.default_rng(0)
    frame = families(rng, rows, 9)
    y = rng.random(rows) < true_risk(frame)
    components = seconds(lambda: CatPCA(5, levels(frame)).fit(frame))
    start = time.perf_counter()
    study_households(frame, y, levels(frame))
    taken, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"| {rows:,} | {components:.2f} s | {taken:.1f} s | {peak / 2**20:.2f} GB |"


if __name__ == "__main__":
    print("| rows x 9 | CATPCA | whole analysis | peak memory |\n" + "| --- " * 4 + "|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(measure, (23_150, 100_000, 1_000_000)):
            print(line, flush=True)
