"""Maps of the responses with the unmeasured areas filled in."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from core.analysis.areas import AreaAnalysis
from core.analysis.geography import Geography
from core.analysis.geography_tables import IN_A_SENTENCE
from core.analysis.map_style import MapStyle
from core.figures.layers import Layer

ESTIMATED = "Estimated, not measured"


def _estimate_layer(
    analysis: AreaAnalysis, made: pd.DataFrame, method: str, style: MapStyle
) -> Layer:
    response = made["Response"].iloc[0]
    observed = analysis.dataset.values[response]
    notes = [
        f"{ESTIMATED}; typical error {typical:,.12g}"
        + (", with a note in the table of estimates" if note else "")
        for typical, note in zip(made["Typical error"], made["Note"], strict=True)
    ]
    source = pd.Series(notes, index=made.index).reindex(observed.index)
    layer = Layer.like_column(
        f"{response}, with estimates",
        observed.fillna(made["Estimate"]),
        observed,
        style,
        hover=source.mask(observed.notna(), "Measured").to_frame("Source"),
        caption=f"The marked areas were not measured: their values are estimates by {method}, "
        f"with a typical error of about {made['Typical error'].median():,.3g}. "
        + (analysis.verdict.headline if analysis.verdict else ""),
    )
    return layer.marking(source.notna(), ESTIMATED)


def estimate_layers(
    analysis: AreaAnalysis, geography: Geography, style: MapStyle
) -> dict[str, Callable[[], Layer]]:
    """A map for each response that has an estimate on the map, built when it is called."""
    if geography.comparison is None:
        return {}
    made = geography.estimates.dropna(subset="Estimate").set_index("Row")
    method = IN_A_SENTENCE[geography.comparison.winner]
    return {
        f"{response}, with estimates": partial(_estimate_layer, analysis, rows, method, style)
        for response, rows in made.groupby("Response", sort=False)
        if (analysis.dataset.polygon[rows.index] >= 0).any()
    }
