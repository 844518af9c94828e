"""Name the predictors that decide the response outright."""

import numpy as np
import pandas as pd

from core.data.categories import NUMERIC
from core.household.coding import MANY_GAPS, RARE, Coding, Variable

BY_CHANCE = 1e-4
CAUSES_NAMED = 6
STABILISED = (
    "Some rows are predicted with certainty (separation), so a weak prior keeps the estimates "
    "finite. The risks are usable, but not the size of those coefficients or their Wald tests."
)
COMBINED = "No single predictor does this: a combination of them separates the rows at risk."
BY_RULE = "If the status is defined by such a rule, the model only rediscovers that rule."


def _pure_parts(
    variable: Variable, column: pd.Series, y: np.ndarray
) -> list[tuple[str, int, bool]]:
    """Each condition under which all rows are alike, their number, and whether they are at risk."""
    if variable.level != NUMERIC:
        place = variable.positions(column)
        rows, positive = (np.bincount(place[place >= 0], w[place >= 0]) for w in (y * 0 + 1, y))
        return [
            (f"is “{label}”", int(total), bool(some))
            for label, total, some in zip(variable.labels, rows, positive, strict=False)
            if total and some in (0, total)
        ]
    values, parts = pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan), []
    for at_risk in (True, False):
        if len(others := values[(y != at_risk) & ~np.isnan(values)]):
            parts.append(
                (f"is above {others.max():g}", int((values > others.max()).sum()), at_risk)
            )
            parts.append(
                (f"is below {others.min():g}", int((values < others.min()).sum()), at_risk)
            )
    return parts


def separation_notes(
    coding: Coding, frame: pd.DataFrame, y: np.ndarray, stabilised: bool
) -> list[str]:
    """Conditions that fix the response beyond chance; any at all, if a fit was stabilised."""
    found = []
    for variable in coding.variables:
        parts, gaps = _pure_parts(variable, frame[variable.name], y), y[frame[variable.name].isna()]
        if len(gaps) >= MANY_GAPS and np.ptp(gaps) == 0:
            parts.append(("is missing", len(gaps), bool(gaps[0])))
        for condition, rows, at_risk in parts:
            chance = rows * np.log(y.mean() if at_risk else 1 - y.mean())
            if chance < np.log(BY_CHANCE) or (stabilised and rows >= RARE):
                wording = (
                    "All {:,} rows where {} are" if at_risk else "None of the {:,} rows where {} is"
                )
                found.append(
                    (chance, f"{wording.format(rows, f'“{variable.name}” {condition}')} at risk.")
                )
    notes = [sentence for _, sentence in sorted(found)[:CAUSES_NAMED]]
    if found and min(found)[0] < np.log(BY_CHANCE):
        notes.append(BY_RULE)
    return [STABILISED, *(notes or [COMBINED])] if stabilised else notes
