"""Where to look first. Higher responses are taken to be worse, as for stunting and wasting."""

import numpy as np
import pandas as pd

from core.analysis.areas import AreaAnalysis
from core.analysis.table import Table, area_columns
from core.data.reading import listed

HIGH_SHARE = 0.25
FAR_WORSE = 2.0  # standard deviations of the residuals
NAMED = 5


def _flags(analysis: AreaAnalysis) -> tuple[pd.Series, pd.DataFrame, pd.Series]:
    """High on every response; far worse than expected in each; and the mean percentile."""
    dataset = analysis.dataset
    values = dataset.values[list(dataset.roles.responses)]
    percentile = values.rank(pct=True)
    worse = pd.DataFrame(False, values.index, values.columns)
    if analysis.groups:
        limits = FAR_WORSE * analysis.residual_spread + 1e-9 * np.abs(analysis.sample.y).max(axis=1)
        worse.loc[dataset.complete] = limits < analysis.residuals.T
    return percentile.gt(1 - HIGH_SHARE).all(axis=1), worse, percentile.mean(axis=1)


def priority_table(analysis: AreaAnalysis) -> Table:
    """It needs no clusters, and without a model it lists the areas that are high."""
    dataset, (high, worse, percentile) = analysis.dataset, _flags(analysis)
    frame, responses = area_columns(dataset), worse.columns.to_numpy()
    chosen = high | worse.any(axis=1)
    is_high = "High" if len(responses) == 1 else "High on all responses"
    frame.loc[:, "Why"] = pd.Series(
        [
            "; ".join(
                [is_high] * on_all + [f"{name} far above expected" for name in responses[far]]
            )
            for on_all, far in zip(high[chosen], worse[chosen].to_numpy(), strict=True)
        ],
        frame.index[chosen],
        dtype="str",
    )
    for r, response in enumerate(responses):
        frame[f"Observed {response}"] = dataset.values[response]
        if analysis.groups:
            frame[f"Expected {response}"] = analysis.per_row(analysis.expected[r])
    if weight := dataset.roles.weight:
        frame[f"Weight: {weight}"] = dataset.values[weight]
    if analysis.clusters:
        frame[analysis.noun] = analysis.cluster_of_row
    score = high.astype(int) + worse.any(axis=1) + percentile / 2
    frame = frame.loc[score[chosen].sort_values(ascending=False, kind="stable").index]
    frame.insert(0, "Rank", np.arange(1, len(frame) + 1))
    note = (
        "Higher values are taken to be worse. Areas with both reasons rank first, and then those "
        f"with the highest values. “High” is the top {HIGH_SHARE:.0%} of all the areas analysed."
    )
    if analysis.groups:
        note += (
            f" “Far above expected” is more than {FAR_WORSE:g} standard deviations of the "
            "residuals above the model for "
            "all areas. About 1 area in 40 gets there by chance in each response, more so where "
            "few children were measured."
        )
    return Table("priority_list", "Priority list", frame.reset_index(drop=True), note)


def priority_findings(analysis: AreaAnalysis) -> list[str]:
    (high, worse, percentile), names = _flags(analysis), analysis.dataset.names
    order = percentile.sort_values(ascending=False, kind="stable").index

    responses = " and ".join(worse.columns)
    at_once = " at once" * (worse.shape[1] > 1)
    said = [f"No area is in the top {HIGH_SHARE:.0%} for {responses}{at_once}."]
    if high.any():
        named = listed(names[order][high[order]], limit=NAMED)
        said = [f"In the top {HIGH_SHARE:.0%} for {responses}{at_once}: {named}."]
    for r, (response, far) in enumerate(worse.items()):
        if far.any():
            excess = analysis.per_row(analysis.residuals[r])[far].sort_values(ascending=False)
            said.append(
                f"Far above the {response} that their predictors would suggest, the furthest "
                f"first: {listed(names[excess.index], limit=NAMED)}."
            )
    return said
