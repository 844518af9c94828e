"""The analyst's choices about how maps look. Plain data, so that they are saved with the rest."""

from __future__ import annotations

from dataclasses import dataclass, replace

PREVALENCE = "prevalence"
BREAKS = {"quantile": "Quantiles", "equal": "Equal steps", "natural": "Natural breaks"}
LABELS = {"few": "Areas, if few", "none": "None", "parents": "Outlined regions", "areas": "Areas"}


@dataclass(frozen=True)
class MapStyle:
    """What holds for every map of an analysis.

    Attributes
    ----------
    breaks : a key of `BREAKS`.
    prevalence : whether stunting and wasting in percent get the WHO/UNICEF classes instead.
    parent : the column whose regions are outlined; None for the proposed one, "" for no outlines.
    labels : a key of `LABELS`: whose names are printed.
    source : the source line; empty for one that names the table's file.
    titles : pairs of a layer's name and the title that the analyst gave it.
    """

    breaks: str = "quantile"
    prevalence: bool = True
    parent: str | None = None
    labels: str = "few"
    source: str = ""
    titles: tuple[tuple[str, str], ...] = ()

    def title_of(self, layer: str) -> str:
        return dict(self.titles).get(layer, "")

    def with_title(self, layer: str, title: str) -> MapStyle:
        titles = dict(self.titles) | {layer: title.strip()}
        return replace(self, titles=tuple(pair for pair in titles.items() if pair[1]))


DEFAULT_STYLE = MapStyle()
