"""A finished fuzzy partition, and what may be wrong with it."""

from dataclasses import dataclass
from itertools import combinations
from numbers import Real

import numpy as np

from core.clustering.validity import modified_partition_coefficient, partition_coefficient
from core.errors import InputError
from core.mars.inputs import whole_number
from core.mars.marsbc import ResponseModel, predict_responses

MAX_CLUSTERS = 10
SAME_CLUSTER = 0.1  # two memberships that differ by less than this share of their sum
FEW_AREAS = 10


class TooFewRows(InputError):
    """The table cannot carry that many clusters."""


def check_clusters(clusters: int, fuzziness: float, rows: int, rows_each: int) -> None:
    whole_number(clusters, "The number of clusters", 2, MAX_CLUSTERS)
    if not isinstance(fuzziness, Real) or not 1.1 <= fuzziness <= 5:
        raise InputError(f"The fuzziness must be from 1.1 to 5, not {fuzziness!r}.")
    if rows < clusters * rows_each:
        advice = "Use fewer clusters" if rows >= 2 * rows_each else "Use one model for all areas"
        raise TooFewRows(
            f"{rows} areas are too few for {clusters} clusters, because each cluster needs about "
            f"{rows_each} areas of its own. {advice}, or use a table of smaller areas."
        )


@dataclass(frozen=True, eq=False)
class Clustering:
    membership: np.ndarray  # (rows, clusters)
    models: list[list[ResponseModel]]  # by cluster, then by response
    gain: float | None = None  # fall in the penalised objective from one cluster, as a share

    @property
    def count(self) -> int:
        return self.membership.shape[1]

    @property
    def labels(self) -> np.ndarray:
        return self.membership.argmax(axis=1)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.count)

    @property
    def pc(self) -> float:
        return partition_coefficient(self.membership)

    @property
    def mpc(self) -> float:
        return modified_partition_coefficient(self.membership)

    def fitted(self, x: np.ndarray) -> np.ndarray:
        """(responses, rows) each row under its own cluster's models."""
        values, labels = np.empty((len(self.models[0]), x.shape[1])), self.labels
        for c, models in enumerate(self.models):
            values[:, labels == c] = predict_responses(models, x[:, labels == c])
        return values

    @property
    def problems(self) -> list[str]:
        """A sentence for each collapsed, empty or tiny cluster."""
        u, found = self.membership.T, []
        twins = [
            (a, b)
            for a, b in combinations(range(self.count), 2)
            if np.abs(u[a] - u[b]).sum() <= SAME_CLUSTER * (u[a] + u[b]).sum()
        ]
        if len(twins) == self.count * (self.count - 1) // 2:
            return [
                "The clusters have collapsed into one: every area belongs about equally to each, "
                "so the labels mean nothing."
            ]
        found += [
            f"Clusters {a + 1} and {b + 1} have collapsed into one: areas belong about equally to "
            "both, so use fewer clusters."
            for a, b in twins
        ]
        for c, size in enumerate(self.sizes):
            terms = max(len(m.equation.basis) for m in self.models[c]) if self.models else 0
            if size == 0:
                found.append(
                    f"Cluster {c + 1} is empty: no area belongs mainly to it. Use fewer clusters."
                )
            elif size < max(FEW_AREAS, 2 * terms):
                found.append(
                    f"Cluster {c + 1} holds only {size} of the {len(self.labels)} areas, too few "
                    "to trust a model of its own, so check those areas for errors in the data."
                )
        return found
