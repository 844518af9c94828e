"""The analyst's choices about how maps look. Plain data, so that they are saved with the rest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MapStyle:
    breaks: str = "quantile"
