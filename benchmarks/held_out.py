"""Held-out error on the mapped districts of the NFHS task."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.nfhs import BOUNDARIES, PREDICTORS, RESPONSES, TABLE
from core.clustering.held_out import FOLDS, Comparison, Predictor, compare
from core.clustering.neighbours import Neighbours
from core.data.boundaries import read_boundaries
from core.mars.sample import Sample
from core.mars.tuning import RECOMMENDED, Grid, Tuner

# Geographically weighted regression by `mgwr` on the same folds, its bandwidth chosen on all rows.
GWR = (5.91, 5.19)


def mapped_comparison(folder: Path, clusters: int = 2) -> Comparison:
    """The districts in the boundary file's order, with fold = position mod 10."""
    table = pd.read_csv(folder / TABLE).dropna(subset="geo_id")
    mapped = read_boundaries(folder / BOUNDARIES).data
    position = pd.Index(mapped["geo_id"]).get_indexer(table["geo_id"])
    table = table.iloc[position.argsort()]
    tuner = Tuner(Sample.of(table[PREDICTORS], table[RESPONSES]), RECOMMENDED, Grid())
    predictor = Predictor(tuner, np.sort(position), Neighbours.of(mapped), clusters)
    return compare(predictor, np.arange(len(table)) % FOLDS)


def main() -> None:
    found = mapped_comparison(Path(os.environ["GIZI_REAL_DATA"]))
    rows = {method: tuple(found.rmse(method)) for method in found.ranking}
    rows["Geographically weighted regression (reference)"] = GWR
    print(f"| RMSE on {len(found.weight)} districts | {' | '.join(RESPONSES)} |")
    print("| --- | --- | --- |")
    for name, (stunting, wasting) in rows.items():
        print(f"| {name} | {stunting:.2f} | {wasting:.2f} |")


if __name__ == "__main__":
    main()
