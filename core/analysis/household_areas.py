"""Mean household risk for each area, and its place in the table of areas."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.analysis.household import OBSERVED, HouseholdAnalysis
from core.analysis.table import Table
from core.data.dataset import Dataset, Roles, attributes
from core.data.keys import folded, is_running_number
from core.data.labels import is_code_header, name_column, word_columns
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
    """Match on the codes or names that place the most areas. A repeated key places none."""
    table, area = area_table(analysis), quoted(str(analysis.choices.area))
    ours, options = folded(table.frame["Area"]), _keys(dataset)
    name = max(options, key=lambda option: ours.isin(options[option]).sum(), default=None)
    found = ours.isin([] if name is None else options[name])
    # A few keys in common are namesakes, like a district and its main town.
    if name is None or 2 * found.sum() < max(1, min(len(ours), len(dataset.table))):
        raise InputError(
            f"Too few values of {area} match a code or name in {dataset.source} "
            f"({found.sum():,} of {len(ours):,}); load the areas where these households live, or "
            "choose another area column."
        )
    values = table.frame.drop(columns="Area").set_axis(ours).reindex(options[name])
    notes = [f"{area} matches {quoted(name)} for {found.sum():,} of {len(ours):,} areas."]
    if not found.all():
        lost = listed(map(quoted, table.frame["Area"][~found]))
        notes.append(f"These match no area or several, and are not drawn: {lost}.")
    synthetic = dataset.synthetic or bool(analysis.areas and analysis.areas.synthetic)
    dataset = dataset if synthetic == dataset.synthetic else replace(dataset, synthetic=True)
    names = ours.map(dataset.names.set_axis(options[name])[options[name].notna().to_numpy()])
    if dataset.roles.name and not folded(names[found]).equals(ours[found]):
        table.frame.insert(1, "Name", names)
    return Placement(dataset, values.reset_index(drop=True), table.note, tuple(notes), table)


def _keys(dataset: Dataset) -> dict[str, pd.Series]:
    """Each column that could identify the rows, in the table or on their polygons."""
    frames, found = [dataset.table], {}
    if dataset.boundaries is not None:
        frames.append(attributes(dataset.boundaries).reindex(dataset.polygon))
    for frame in frames:
        codes = [c for c in frame if is_code_header(str(c)) and not is_running_number(frame[c])]
        chosen = [dataset.roles.key] if frame is dataset.table and dataset.roles.key else []
        for column in [*chosen, *codes, *word_columns(frame)]:
            keys = folded(frame[column]).reset_index(drop=True)
            title = str(column) if frame is dataset.table else f"{column} (boundaries)"
            found[title] = keys.mask(keys.duplicated(keep=False))
    return found
