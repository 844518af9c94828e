"""The synthetic sample province, which `assets/sample/make_sample.py` makes."""

from dataclasses import replace

import pandas as pd

from core.data.dataset import Roles
from core.data.roles import propose_roles
from core.data.tables import read_table
from core.locations import ASSETS

TABLE = ASSETS / "sample" / "synthetic_province.csv"
BOUNDARIES = ASSETS / "sample" / "synthetic_province_boundaries.zip"


def sample_roles(table: pd.DataFrame) -> Roles:
    """The paper's eight variables. The setting is there for the user to try."""
    roles = propose_roles(table)
    return replace(roles, predictors=tuple(c for c in roles.predictors if c != "Setting"))


def sample_files() -> dict[str, bytes]:
    """The sample's files by name, as templates for the user's own."""
    return {path.name: path.read_bytes() for path in (TABLE, BOUNDARIES)}


def is_sample(table: pd.DataFrame) -> bool:
    """The template stays synthetic when it is uploaded, until most of its rows are replaced."""
    ours = read_table(TABLE).data[["Area", "Stunting"]]
    if not set(ours) <= set(table):
        return False
    kept = pd.MultiIndex.from_frame(table[ours.columns]).isin(pd.MultiIndex.from_frame(ours))
    return bool(kept.mean() > 0.5)
