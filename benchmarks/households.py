"""The household model on synthetic data: false alarms, and the paper's simulation."""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

from core import CatPCALogisticSpline, study_households
from core.household.study import SPLINE


def families(rng: np.random.Generator, rows: int, variables: int = 5) -> pd.DataFrame:
    """Predictors of three to five ordered categories, the first three correlated above 0.6."""
    latent = rng.normal(size=(rows, variables))
    latent[:, :3] = 0.92 * rng.normal(size=(rows, 1)) + np.sqrt(1 - 0.92**2) * latent[:, :3]
    sizes = [3 + (j + 1) % 3 for j in range(variables)]
    cuts = [special.ndtri(np.arange(1, size) / size) for size in sizes]
    return pd.DataFrame({f"x{j + 1}": np.digitize(latent[:, j], c) for j, c in enumerate(cuts)})


def levels(frame: pd.DataFrame) -> dict[str, str]:
    return {name: "nominal" if j % 5 == 4 else "ordinal" for j, name in enumerate(frame)}


def true_risk(frame: pd.DataFrame) -> np.ndarray:
    """Flat in the three correlated predictors' sum until its middle, and then steep."""
    burden = frame[["x1", "x2", "x3"]].sum(axis=1)
    return special.expit(
        -3 + 1.1 * (burden - 4).clip(0) + 0.5 * frame["x4"] - (frame["x5"] == 1)
    ).to_numpy()


def unrelated(seed: int, design: str = "simple", rows: int = 250) -> dict[str, object]:
    """Arguments for a fit in which the response owes nothing to the predictors."""
    rng = np.random.default_rng(seed)
    frame, weight, groups, eta = families(rng, rows), None, None, np.full(rows, -1.0)
    if design != "simple":
        weight = rng.lognormal(0, 0.6, rows)
    if design == "clustered":  # neighbours share both their circumstances and their risk
        groups = np.arange(rows) // 10
        frame = frame.iloc[np.where(rng.random(rows) < 0.5, groups * 10, np.arange(rows))]
        eta += rng.normal(size=rows)[groups]
    return {
        "frame": frame,
        "y": rng.random(rows) < special.expit(eta),
        "sample_weight": weight,
        "groups": groups,
    }


def p_values(seed: int, design: str, rows: int) -> tuple[float, float]:
    """Of the headline test, and of the likelihood-ratio test that ignores the knot search."""
    data = unrelated(seed, design, rows)
    model = CatPCALogisticSpline(levels(data["frame"]), random_state=seed).fit(**data)
    return model.p_value_, model.model_.lr_test["p"]


def null_auc(seed: int) -> float:
    data = unrelated(seed)
    found = study_households(data["frame"], data["y"], levels(data["frame"]), seed=seed)
    return found.comparison.set_index("model").loc[SPLINE, "AUC"]


def paper_trial(rows: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng([rows, seed])
    frame = families(rng, rows)
    found = study_households(frame, rng.random(rows) < true_risk(frame), levels(frame), seed=seed)
    return found.comparison.assign(rows=rows, wins=found.comparison["model"] == found.winner)


def false_alarms() -> None:
    print("| design | rows | headline test | likelihood-ratio test |\n" + "| --- " * 4 + "|")
    for design, rows in [("simple", 250), ("weighted", 1000), ("clustered", 1000)]:
        found = np.array(Parallel(-1)(delayed(p_values)(seed, design, rows) for seed in range(500)))
        headline, naive = (found <= 0.05).mean(axis=0)
        print(f"| {design} | {rows} | {headline:.1%} | {f'{naive:.1%}' if naive else ''} |")
    areas = Parallel(-1)(delayed(null_auc)(seed) for seed in range(100))
    print(f"\nCross-validated AUC: {np.mean(areas):.3f}, standard error {np.std(areas) / 10:.3f}")


def paper() -> None:
    plan = [(rows, seed) for rows in (100, 250, 1000, 5000) for seed in range(20)]
    trials = pd.concat(Parallel(-1)(delayed(paper_trial)(*trial) for trial in plan))
    print("| rows | model | AIC | deviance explained | accuracy | AUC | Brier | wins |")
    print("| --- " * 8 + "|")
    for (rows, model), m in trials.groupby(["rows", "model"], sort=False).mean().iterrows():
        print(
            f"| {rows:,} | {model} | {m['AIC']:,.0f} | {m['deviance explained']:.1%} | "
            f"{m['accuracy']:.3f} | {m['AUC']:.3f} | {m['Brier']:.4f} | {m['wins']:.0%} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["false-alarms", "paper"])
    false_alarms() if parser.parse_args().study == "false-alarms" else paper()
