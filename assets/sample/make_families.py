"""Make the synthetic families of the sample province.

Run `python assets/sample/make_families.py` to write the compressed table beside this script.
Every family is invented. Two hidden traits, poverty and family stage, drive the nine predictors,
which is why they are correlated.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

SEED, FAMILIES, AT_RISK, GAPS = 11, 23_150, 0.24, 0.01
# Column: the trait, how closely it is followed, and each category's share and log odds of risk.
PREDICTORS = {
    "Drinking water": (
        "poverty",
        0.88,
        {"Piped": (34, 0), "Protected well": (38, 0.1), "Open well": (18, 1), "River": (10, 1.6)},
    ),
    "Sanitation": (
        "poverty",
        0.9,
        {"Own latrine": (62, 0), "Shared latrine": (22, 0.5), "No latrine": (16, 1.5)},
    ),
    "Floor": ("poverty", 0.85, {"Tile": (35, 0), "Cement": (45, 0), "Earth": (20, 0.2)}),
    "Welfare": (
        "poverty",
        0.92,
        {
            "Richest": (20, 0),
            "Richer": (20, 0),
            "Middle": (20, 0.1),
            "Poorer": (20, 0.4),
            "Poorest": (20, 1),
        },
    ),
    "Mother's education": (
        "poverty",
        0.6,
        {"Higher": (14, 0), "Secondary": (46, 0.1), "Primary": (32, 0.3), "No school": (8, 0.6)},
    ),
    "Mother's age": (
        "stage",
        0.88,
        {"Under 20": (7, 1.2), "20-24": (22, 0.1), "25-34": (46, 0), "35 or more": (25, 0.8)},
    ),
    "Number of children": (
        "stage",
        0.9,
        {"1": (28, 0), "2": (34, 0), "3": (21, 0.4), "4": (11, 0.9), "5": (6, 1.2)},
    ),
    "Birth spacing": (
        "stage",
        0.6,
        {"4 years or more": (42, 0), "2-3 years": (40, 0.2), "Under 2 years": (18, 1.2)},
    ),
    "Modern contraception": ("poverty", 0.3, {"Yes": (58, 0), "No": (42, 0.3)}),
}


def make_families(province: pd.DataFrame) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    sizes = province["Children measured"].fillna(province["Children measured"].median())
    home = np.sort(rng.choice(len(province), FAMILIES, p=sizes / sizes.sum()))
    stunting = province["Stunting"].rank(pct=True).fillna(0.5).to_numpy()
    poverty = 1.6 * (stunting[home] - 0.5) + 0.89 * rng.normal(size=FAMILIES)
    traits = {"poverty": poverty, "stage": 0.2 * poverty + 0.98 * rng.normal(size=FAMILIES)}

    columns, log_odds = {}, np.zeros(FAMILIES)
    for name, (trait, closeness, categories) in PREDICTORS.items():
        shares, effects = np.array(list(categories.values())).T
        hidden = closeness * traits[trait] + np.sqrt(1 - closeness**2) * rng.normal(size=FAMILIES)
        drawn = np.digitize(hidden, np.quantile(hidden, shares.cumsum()[:-1] / 100))
        log_odds += effects[drawn]
        columns[name] = pd.Series(np.array(list(categories))[drawn]).mask(
            rng.random(FAMILIES) < GAPS
        )
    intercept = brentq(lambda shift: expit(log_odds + shift).mean() - AT_RISK, -20, 20)
    at_risk = rng.random(FAMILIES) < expit(log_odds + intercept)
    identity = {
        "Family ID": [f"SYNTHETIC-{number + 1:05}" for number in range(FAMILIES)],
        "Area code": province["Code"].to_numpy()[home],
        "At risk of stunting": np.where(at_risk, "Yes", "No"),
    }
    return pd.DataFrame(identity | columns)


if __name__ == "__main__":
    folder = Path(__file__).parent
    make_families(pd.read_csv(folder / "synthetic_province.csv")).to_csv(
        folder / "synthetic_families.csv.gz",
        index=False,
        lineterminator="\n",
        compression={"method": "gzip", "mtime": 0},
    )
