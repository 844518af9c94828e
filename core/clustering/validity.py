"""How crisp a fuzzy partition is. Neither index shows that clusters exist."""

from typing import Any

import numpy as np

from core.errors import InputError
from core.mars.inputs import as_matrix

ROUNDING = 0.02  # memberships copied from a printed table do not sum to exactly 1


def partition_coefficient(U: Any) -> float:
    """PC (Eq. 15) of memberships (rows, clusters): 1/clusters when all are shared, 1 when none is.

    >>> partition_coefficient([[1.0, 0.0], [0.5, 0.5]])
    0.75
    """
    u = as_matrix(np.where(np.abs(U) < 1e-20, 0.0, U), "cluster ")[0]
    if len(u) < 2 or u.min() < 0 or np.abs(u.sum(axis=0) - 1).max() > ROUNDING:
        raise InputError(
            "Memberships need a row for each area and a column for each of two or more clusters, "
            "and each row must sum to 1."
        )
    return float((u**2).sum(axis=0).mean())


def modified_partition_coefficient(U: Any) -> float:
    """MPC (Eq. 16; Dave 1996): PC rescaled to run from 0 to 1 for any number of clusters."""
    shortfall, clusters = 1 - partition_coefficient(U), np.shape(U)[1]
    return 1 - clusters / (clusters - 1) * shortfall
