"""Mean household risk for each area, and its place in the table of areas."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.analysis.household import OBSERVED, HouseholdAnalysis
from core.analysis.table import Table
from core.data.dataset import Dataset, Roles, attributes
from core.data.household_places import companions
from core.data.keys import folded
from core.data.labels import is_code_header, name_column, word_columns
from core.data.matching import assumptions, propose_plan
from core.data.pairing import Pairing, pair
from core.data.reading import listed, quoted
from core.errors import InputError
from core.household.coding import MISSING

MEAN_RISK, ROWS = "Mean household risk (%)", "Household rows"


def area_table(analysis: HouseholdAnalysis) -> Table:
    """Areas with too few rows keep their count and lose their figures."""
    if (areas := analysis.areas) is None:
        raise InputError("Choose the column that says which area each household lives in.")
    means, fewest = areas.means[areas.means["group"] != MISSING], analysis.view.fewest
    shown, frame = means["rows"] >= fewest, pd.DataFrame({"Area": means["group"]})
    frame[ROWS] = means["rows"]
    for column, title in {analysis.model: MEAN_RISK, OBSERVED: "Observed at risk (%)"}.items():
        if column in means:
            frame[title] = (100 * means[column]).where(shown)
    mean = "weighted mean" if areas.weighted else "mean"
    note = (
        f"Each area has the {mean} risk that the model “{analysis.model}” gives its rows of "
        f"{areas.source}, which reflects the predictors and nothing else about the place. Areas "
        f"with fewer than {fewest:,} rows are hidden ({(~shown).sum():,} of {len(shown):,})."
    )
    if homeless := int(areas.means["rows"].sum() - means["rows"].sum()):
        note += f" Rows without an area are not counted ({homeless:,})."
    return Table("areas", "Mean risk by area", frame.reset_index(drop=True), note)


@dataclass(frozen=True, eq=False)
class Placement:
    """`values` holds the figures of `area_table` for each row of `dataset.table`."""

    dataset: Dataset
    values: pd.DataFrame
    caption: str
    notes: tuple[str, ...]
    table: Table  # `area_table`, with the names of the areas that were placed


def bare_dataset(boundaries: pd.DataFrame, source: str) -> Dataset:
    """Boundaries alone, as a table of areas that can take the risks."""
    table = attributes(boundaries)
    roles = Roles(None, name_column(table), (), ())
    return Dataset(table, roles, boundaries, np.arange(len(table)), source)


def place_areas(analysis: HouseholdAnalysis, dataset: Dataset) -> Placement:
    """Match by the rules for a table of areas, on the code or name that places the most."""
    table, area = area_table(analysis), str(analysis.choices.area)
    assert analysis.areas is not None
    ours = analysis.areas.places.loc[table.frame["Area"]].reset_index(drop=True)
    theirs, keys = _identifying(dataset), [area, *companions(ours, area)[0]]
    plans = filter(None, (propose_plan(ours, theirs, table_key=key) for key in keys))
    pairings = {plan: pair(ours, theirs, plan, ask=True) for plan in plans}
    plan = max(pairings, key=lambda plan: len(pairings[plan].found), default=None)
    found = pairings[plan].found if plan else {}
    reasons = _reasons(pairings[plan], table.frame["Area"]) if plan else []
    # A few keys in common are namesakes, like a district and its main town.
    if plan is None or 2 * len(found) < min(len(ours), len(theirs)):
        refusal = (
            f"Too few values of {quoted(area)} surely match a code or name in {dataset.source} "
            f"({len(found):,} of {len(ours):,}); load the areas where these households live, give "
            "their full names in the table of households, or choose another area column."
        )
        raise InputError(" ".join([refusal, *reasons]))
    rows = pd.Series(found, dtype=int)
    values = table.frame.drop(columns="Area").loc[rows.index].set_axis(rows).reindex(theirs.index)
    matched = (
        f"{quoted(plan.table_key)} matches {quoted(plan.other_key)} for {len(found):,} of "
        f"{len(ours):,} areas."
    )
    notes = (matched, *reasons, *assumptions(pairings[plan], plan))
    synthetic = dataset.synthetic or analysis.areas.synthetic
    dataset = dataset if synthetic == dataset.synthetic else replace(dataset, synthetic=True)
    names = rows.map(dataset.names)
    if dataset.roles.name and not folded(names).equals(folded(table.frame["Area"][rows.index])):
        table.frame.insert(1, "Name", names)
    return Placement(dataset, values, table.note, notes, table)


def _reasons(pairing: Pairing, labels: pd.Series) -> list[str]:
    """The areas that are not drawn, the commonest reason first."""
    why = pd.Series(pairing.reasons, dtype="str").sort_index()
    why[list(pairing.disputed)] = "No name confirms that the code means the same area."
    groups = sorted(labels[why.index].groupby(why), key=lambda group: -len(group[1]))
    return [f"Not drawn: {listed(map(quoted, names))}. {reason}" for reason, names in groups]


def _identifying(dataset: Dataset) -> pd.DataFrame:
    """Each column that could identify the rows, in the table or on their polygons."""
    frames, found = [dataset.table], {}
    if dataset.boundaries is not None:
        frames.append(attributes(dataset.boundaries).reindex(dataset.polygon))
    for frame in frames:
        codes = [column for column in frame if is_code_header(str(column))]
        chosen = [dataset.roles.key] if frame is dataset.table and dataset.roles.key else []
        for column in dict.fromkeys([*chosen, *codes, *word_columns(frame)]):
            values = frame[column].reset_index(drop=True)
            if column not in found:
                found[column] = values
            elif not values.equals(found[column]):
                found[f"boundaries' {column}"] = values
    return pd.DataFrame(found, dataset.table.index)
