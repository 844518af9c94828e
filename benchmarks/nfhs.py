"""The NFHS task: stunting and wasting in India's districts, on eight predictors."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from core import MarsBC

TABLE = "areas/india_nfhs5_districts.csv"
BOUNDARIES = "boundaries/india_districts_2011.zip"
RESPONSES = ["stunting", "wasting"]
PREDICTORS = [
    "improved_sanitation",
    "clean_fuel",
    "women_literate",
    "married_before_18",
    "anc_4plus",
    "institutional_birth",
    "women_low_bmi",
    "women_anaemic",
]


def held_out_error(table: pd.DataFrame, training_rows: int, procedure: str) -> float:
    """RMSE over the response's standard deviation, averaged over both responses and 30 splits."""
    X, Y, errors = table[PREDICTORS], table[RESPONSES], []
    for seed in range(30):
        train, test = np.split(np.random.default_rng(seed).permutation(len(table)), [training_rows])
        predicted = MarsBC(procedure).fit(X.iloc[train], Y.iloc[train]).predict(X.iloc[test])
        errors.append(((Y.iloc[test] - predicted) ** 2).mean() ** 0.5 / Y.std())
    return float(np.mean(errors))


def main() -> None:
    table = pd.read_csv(Path(os.environ["GIZI_REAL_DATA"]) / TABLE)
    print("| training rows | recommended | published |\n| --- | --- | --- |")
    for rows in (25, 60, 110, 222, 500):
        errors = [held_out_error(table, rows, name) for name in ("recommended", "published")]
        print(f"| {rows} | {errors[0]:.3f} | {errors[1]:.3f} |")


if __name__ == "__main__":
    main()
