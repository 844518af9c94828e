"""The one verdict on the clusters, which every page, map and export repeats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.analysis.settings import BY_MODELS, Settings
from core.clustering.evidence import Evidence
from core.clustering.selection import ClusterSelection

Standing = Literal["supported", "unsupported", "untested"]
# A band's mean residual, in standard deviations of the residuals, and what it is then called.
BAND_LIMITS = (-1.2, -0.35, 0.35, 1.2)
BAND_WORDS = (
    "{response} far lower than expected",
    "{response} lower than expected",
    "{response} as expected",
    "{response} higher than expected",
    "{response} far higher than expected",
)


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


def judge(
    settings: Settings, selection: ClusterSelection, evidence: Evidence | None, used: int
) -> Verdict:
    """The evidence is about the count with the highest MPC, whichever count is `used`."""
    if settings.grouping != BY_MODELS:
        return Verdict(
            "untested",
            "These groups only show which areas look alike.",
            "Fuzzy c-means divides any table, and is no evidence of different patterns.",
        )
    if evidence is None:
        return Verdict(
            "untested",
            "These clusters have not been checked against chance.",
            "The method finds clusters even in pure noise, so treat them as provisional.",
        )
    best, sets, p = selection.best, len(evidence.replicates), max(evidence.p_values.values())
    if not evidence.supported:
        crisp, fitting = evidence.exceedances
        how = f"{crisp} of {sets} reached the data's MPC or came within {evidence.margin:.1g} of it"
        if fitting > crisp:
            how = f"{fitting} of {sets} gained as much fit from clusters"
        return Verdict(
            "unsupported",
            "The data do not show distinct clusters.",
            "Simulated data in which all areas follow one pattern can split about as well "
            f"({how}; p = {p:.2g}). Read the groups as bands "
            "of areas above or below what their predictors explain.",
        )
    reason = (
        f"They are clearer, and fit better, than those found in simulated data in which all areas "
        f"follow one pattern (p = {p:.2g}, from {sets} simulations)."
    )
    if used == best:
        return Verdict("supported", f"The data support {best} distinct clusters.", reason)
    return Verdict(
        "untested",
        f"The data support {best} clusters, not the {used} that are shown.",
        f"The check against chance applies only to the {best} with the highest MPC.",
    )


def describe_bands(responses: Sequence[str], means: np.ndarray, spread: np.ndarray) -> list[str]:
    """Each group by its mean residuals (groups, responses). Two that read alike get figures too."""
    steps = np.searchsorted(BAND_LIMITS, means / spread.clip(1e-300))
    described = []
    for own, row in zip(steps, means, strict=True):
        words = [BAND_WORDS[k].format(response=r) for k, r in zip(own, responses, strict=True)]
        if (steps == own).all(axis=1).sum() > 1:
            words = [f"{text} [{mean:+z.2g}]" for text, mean in zip(words, row, strict=True)]
        described.append(", ".join(words))
    return described
