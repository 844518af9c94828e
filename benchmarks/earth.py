"""`Mars.fit` beside R's earth on Friedman's first function, one thread each.

Needs Rscript with earth (Debian: r-cran-earth).
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits

from benchmarks.timing import run_r, seconds
from core import Mars
from core.analysis.warmup import warm_up

# Rows, predictors, BF, weighted, seeds.
CASES = [
    (222, 6, 20, False, 20),
    (700, 10, 30, False, 10),
    (7_000, 10, 40, False, 5),
    (80_000, 20, 40, False, 2),
    (222, 6, 20, True, 20),
    (700, 10, 30, True, 4),
]


def friedman(rows: int, predictors: int, seed: int) -> pd.DataFrame:
    X, y = make_friedman1(rows, predictors, noise=1.0, random_state=seed)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def compare(rows: int, predictors: int, basis: int, weighted: bool, seed: int) -> list[float]:
    """Seconds and test RMSE: ours, then earth's."""
    train, test = friedman(rows, predictors, seed), friedman(5_000, predictors, 1_000 + seed)
    X, y = train.drop(columns="y").to_numpy(), train["y"].to_numpy()
    weight = None
    if weighted:
        train["w"] = weight = np.random.default_rng(seed).uniform(0.05, 1, rows) ** 2
    model = Mars(basis)
    taken = seconds(lambda: model.fit(X, y, weight))
    error = np.sqrt(np.mean((model.predict(test.drop(columns="y")) - test["y"]) ** 2))
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.csv"), Path(folder, "test.csv")
        train.to_csv(files[0], index=False)
        test.to_csv(files[1], index=False)
        return [taken, error, *run_r("earth.R", *files, basis)]


def main() -> None:
    warm_up()
    threadpool_limits(1)
    print("| rows x predictors, BF | weights | Gizi Atlas | earth | ratio | test RMSE | earth's |")
    print("| --- " * 7 + "|")
    for rows, predictors, basis, weighted, seeds in CASES:
        runs = [compare(rows, predictors, basis, weighted, seed) for seed in range(seeds)]
        ours, error, theirs, their_error = np.mean(runs, axis=0)
        print(
            f"| {rows:,} x {predictors}, {basis} | {'yes' if weighted else 'no'} "
            f"| {ours * 1e3:,.2f} ms | {theirs * 1e3:,.1f} ms | {theirs / ours:,.0f}x "
            f"| {error:.3f} | {their_error:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
