"""False alarms, power and the coverage of intervals, on synthetic data with known truth.

Each result is appended to the file given, and a second run does only what that file lacks.
"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.no_clusters import KINDS, no_clusters
from benchmarks.planted import planted, true_means
from core import select_clusters
from core.clustering.fuzzy_mars import Clusterer
from core.clustering.stability import Resampler
from core.mars.effects import Effects
from core.mars.sample import Sample
from core.mars.tuning import RECOMMENDED, Grid, Tuner

PLANTED = ("two", "three", "crossing", "unequal")
FIRST_SEED = 1000  # the tests, and the trials that shaped the check, use lower ones


class Trial(NamedTuple):
    study: str
    kind: str
    rows: int
    noise: float
    seed: int


def trials() -> list[Trial]:
    plan = [
        ("false alarms", KINDS, rows, 1, sets) for rows, sets in [(222, 40), (60, 20), (700, 5)]
    ]
    plan += [("power", PLANTED, rows, 1, sets) for rows, sets in [(222, 40), (60, 10)]]
    plan += [("power", PLANTED, 222, noise, 10) for noise in (4, 6, 9)]
    plan += [("power", PLANTED, 60, 4, 10), ("power", PLANTED, 700, 6, 3)]
    plan += [("coverage", PLANTED, 222, noise, 10) for noise in (1, 2)]
    plan += [("coverage", PLANTED, 60, 1, 5)]
    return [
        Trial(study, kind, rows, noise, seed)
        for study, kinds, rows, noise, sets in plan
        for kind in kinds
        for seed in range(FIRST_SEED, FIRST_SEED + sets)
    ]


def coverage(
    kind: str, seed: int, rows: int = 222, noise: float = 1, resamples: int = 100
) -> list[bool]:
    """For each planted effect that is not zero, whether its 90% interval holds the truth."""
    data = planted(kind, seed, rows, noise)
    tuner = Tuner(Sample.of(data.X, data.Y), RECOMMENDED, Grid())
    found = Clusterer(tuner).fit(data.clusters)
    again = Resampler(tuner, 0, found, lambda t: Clusterer(t).fit(data.clusters)).run(resamples, 1)
    covered = []
    for c in np.unique(found.labels):
        own = np.flatnonzero(found.labels == c)
        equations = [model.equation for model in found.models[c]]
        effects = Effects.of(tuner.sample.take(own), equations, [r.equations[c] for r in again])
        cluster = np.bincount(data.labels[own]).argmax()
        for effect in effects.contrasts.itertuples():
            ends = np.array([data.X[own]] * 2)
            ends[:, :, int(effect.predictor[1:]) - 1] = [[float(effect.start)], [float(effect.end)]]
            low, high = (true_means(kind, X)[cluster, int(effect.response[1:]) - 1] for X in ends)
            if truth := (high - low).mean():
                covered.append(bool(effect.low <= truth <= effect.high))
    return covered


def run(trial: Trial) -> dict[str, Any]:
    study, kind, rows, noise, seed = trial
    if study == "coverage":
        outcomes = coverage(kind, seed, rows, noise)
    else:
        if study == "power":
            data = planted(kind, seed, rows, noise)
            X, Y, weight = data.X, data.Y, None
        else:
            X, Y, weight = no_clusters(kind, seed, rows)
        outcomes = [bool(select_clusters(X, Y, sample_weight=weight, n_jobs=1).supported)]
    return trial._asdict() | {"yes": sum(outcomes), "of": len(outcomes)}


def report(results: pd.DataFrame) -> None:
    for study, part in results.groupby("study", sort=False):
        both = pd.concat([part, part.assign(kind="all")])
        totals = both.groupby(["kind", "rows", "noise"], sort=False)[["yes", "of"]].sum()
        cells = (totals["yes"].astype(str) + " of " + totals["of"].astype(str)).unstack(
            [1, 2], sort=False
        )
        print(f"\n| {study} | " + " | ".join(f"{n} areas, noise x{s:g}" for n, s in cells) + " |")
        print("| --- " * (1 + cells.shape[1]) + "|")
        for kind, row in cells.fillna("").iterrows():
            print(f"| {kind} | " + " | ".join(row) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file of JSON lines")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    options.results.touch()
    done = [json.loads(line) for line in options.results.read_text().splitlines()]
    known = {Trial(*(row[name] for name in Trial._fields)) for row in done}
    pending = (delayed(run)(trial) for trial in trials() if trial not in known)
    with options.results.open("a") as file:
        for row in Parallel(options.jobs, return_as="generator")(pending):
            print(json.dumps(row), file=file, flush=True)
            done.append(row)
    report(pd.DataFrame(done))


if __name__ == "__main__":
    main()
