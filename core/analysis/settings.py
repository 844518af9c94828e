"""What the analyst can set about an analysis of areas."""

from dataclasses import dataclass

from core.mars.tuning import RECOMMENDED, Grid

BY_MODELS, BY_VALUES, BY_RESPONSES = "models", "values", "responses"
GROUPINGS = {
    BY_MODELS: "MABFCMRS",
    BY_VALUES: "fuzzy c-means on values",
    BY_RESPONSES: "multivariate fuzzy c-means on the responses",
}


@dataclass(frozen=True)
class Settings:
    """Everything that a fit depends on, besides the data."""

    grouping: str = BY_MODELS
    procedure: str = RECOMMENDED
    most_clusters: int = 5
    fuzziness: float = 2.0
    seed: int = 0
    grid: Grid = Grid()
    value_columns: tuple[str, ...] = ()  # for fuzzy c-means on values; the predictors if empty
    replicates: int = 39  # simulated data sets in the check against chance
    resamples: int = 100
