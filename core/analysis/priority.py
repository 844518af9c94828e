"""Where to look first."""

import numpy as np
import pandas as pd

from core.analysis.areas import AreaAnalysis
from core.analysis.sampling_error import Deviation
from core.analysis.table import Table, area_columns
from core.data.direction import assumed_needs, lower_is_worse
from core.data.reading import listed

WORST_QUARTER, WORST_FEW = 0.25, 0.1  # shares of the areas
FAR_WORSE = 2.0  # standard deviations of the residuals
NAMED = 5


class _Need:
    """Frames with a row for each area and a column for each response, where more is worse."""

    def __init__(self, analysis: AreaAnalysis) -> None:
        self.analysis, dataset = analysis, analysis.dataset
        self.observed = dataset.values[list(dataset.roles.responses)]
        self.low = lower_is_worse(dataset.roles)
        self.sign = np.where(self.observed.columns.isin(self.low), -1, 1)
        self.values, self.smoothed = self.observed.copy(), list[str]()
        self.excess = self.observed * np.nan  # in standard deviations
        for r, response in enumerate(self.observed if analysis.groups else ()):
            deviation = Deviation.of(analysis, r)
            self.excess[response] = self.sign[r] * deviation.distance
            if deviation.smoothed is not None:
                self.values[response] = deviation.smoothed
                self.smoothed.append(response)
        self.far = self.excess > FAR_WORSE
        # Whatever the model expects, a rate that was measured in the better half is not high.
        worse = (self.sign * self.values).where((self.sign * self.observed).rank(pct=True) > 0.5)
        self.percentile = (self.sign * self.values).rank(pct=True)
        bad = self.percentile.where(worse.notna())
        self.on_all = bad.gt(1 - WORST_QUARTER).all(axis=1)
        self.extreme = (worse.rank(ascending=False, method="max") <= NAMED) & (bad > 1 - WORST_FEW)

    def word(self, response: str, high: str, low: str) -> str:
        return low if response in self.low else high

    def reasons(self, rows: pd.Index) -> list[str]:
        short, responses = self.analysis.dataset.short_names, list(self.observed)
        overall = "Low" if self.low == responses else "Poor" if self.low else "High"
        texts = [overall + " on all responses" * (len(responses) > 1)]
        texts += [f"{short[r]} among the {self.word(r, 'highest', 'lowest')}" for r in responses]
        texts += [f"{short[r]} far {self.word(r, 'above', 'below')} expected" for r in responses]
        flags = pd.concat([self.on_all, self.extreme, self.far], axis=1).loc[rows].to_numpy()
        return ["; ".join(np.array(texts)[row]) for row in flags]


def priority_table(analysis: AreaAnalysis) -> Table:
    """It needs no clusters, and without a model it lists the areas with the worst values."""
    dataset, need = analysis.dataset, _Need(analysis)
    extreme, others = need.extreme.any(axis=1), need.on_all.astype(int) + need.far.any(axis=1)
    score = (3 * extreme + others + need.percentile.mean(axis=1) / 2)[extreme | (others > 0)]
    rows = score.sort_values(ascending=False, kind="stable").index
    frame = area_columns(dataset)
    for r, (response, name) in enumerate(dataset.short_names.items()):
        frame[f"Observed {name}"] = need.observed[response]
        if response in need.smoothed:
            frame[f"Smoothed {name}"] = need.values[response]
        if analysis.groups:
            frame[f"Expected {name}"] = analysis.per_row(analysis.expected[r])
    if weight := dataset.roles.weight:
        frame[f"Weight: {weight}"] = dataset.values[weight]
    frame = frame.loc[rows].assign(Why=pd.Series(need.reasons(rows), rows, dtype="str"))
    if analysis.clusters:
        frame[analysis.noun] = analysis.cluster_of_row[rows]
    frame.insert(0, "Rank", np.arange(1, len(frame) + 1))
    return Table("priority_list", "Priority list", frame.reset_index(drop=True), _note(need))


def _note(need: _Need) -> str:
    low = " and ".join(need.low)
    said = [
        f"Lower values are taken to be worse for {low}." if low else "Higher is taken to be worse.",
        f"The few worst areas in each response come first. Then come those with more reasons, "
        f"of which one is to be in the worst {WORST_QUARTER:.0%} for every response.",
    ]
    if need.analysis.groups:
        said.append(
            f"“Far” is more than {FAR_WORSE:g} standard deviations from the model for all areas. "
            "About 1 area in 40 gets there by chance in each response."
        )
        said.append(
            "An area of small weight needs a larger gap, and is ranked by a smoothed value, drawn "
            "towards the expected one as far as its own is uncertain."
            if need.smoothed
            else "More do where few children were measured, unless that number is the weight."
        )
    return " ".join(said)


def priority_findings(analysis: AreaAnalysis) -> list[str]:
    need, names = _Need(analysis), analysis.dataset.names
    responses, several = list(need.observed), need.observed.shape[1] > 1
    end = "bottom" if need.low == responses else "worst" if need.low else "top"
    subject = " and ".join(analysis.dataset.short_names.values())
    where = f"the {end} {WORST_QUARTER:.0%} for {subject}{' at once' * several}"
    order = need.percentile.mean(axis=1)[need.on_all].sort_values(ascending=False, kind="stable")
    said = [f"No area is in {where}."]
    if len(order):
        said = [f"In {where}: {listed(names[order.index], limit=NAMED)}."]
    if assumed := " and ".join(assumed_needs(analysis.dataset.roles)):
        said[0] += (
            f" This takes higher {assumed} to be worse; if it is better, set “Lower is worse for” "
            "on the Upload page."
        )
    for response, name in analysis.dataset.short_names.items():
        far = need.excess[response][need.far[response]].sort_values(ascending=False, kind="stable")
        if len(far):
            said.append(
                f"Far {need.word(response, 'above', 'below')} the {name} that the model expects, "
                f"the furthest first: {listed(names[far.index], limit=NAMED)}."
            )
    return said
