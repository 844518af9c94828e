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
    doubts: tuple[str, ...] = ()  # about the data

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
    def twins(self) -> list[tuple[int, int]]:
        """Pairs of clusters that have collapsed into one."""
        u = self.membership.T
        return [
            (a, b)
            for a, b in combinations(range(self.count), 2)
            if np.abs(u[a] - u[b]).sum() <= SAME_CLUSTER * (u[a] + u[b]).sum()
        ]

    @property
    def empty(self) -> list[int]:
        return np.flatnonzero(self.sizes == 0).tolist()

    @property
    def tiny(self) -> list[int]:
        """Clusters with too few areas for the models that they were given."""
        terms = [max(len(m.equation.basis) for m in models) for models in self.models] or [0]
        needed = np.maximum(FEW_AREAS, 2 * np.array(terms))
        return np.flatnonzero((self.sizes > 0) & (self.sizes < needed)).tolist()

    @property
    def problems(self) -> list[str]:
        """A sentence for each kind of fault."""
        twins, found = self.twins, list(self.doubts)
        if len(twins) == self.count * (self.count - 1) // 2:
            return [
                *found,
                "The clusters have collapsed into one: every area belongs about equally to each, "
                "so the labels mean nothing.",
            ]
        if twins:
            pairs = "; ".join(f"{a + 1} and {b + 1}" for a, b in twins)
            found.append(
                f"Some clusters have collapsed into one ({pairs}): areas belong about equally to "
                "both, so use fewer clusters."
            )
        if self.empty:
            listed = ", ".join(f"cluster {c + 1}" for c in self.empty)
            found.append(f"No area belongs mainly to {listed}, so use fewer clusters.")
        if self.tiny:
            listed = ", ".join(f"cluster {c + 1} holds {self.sizes[c]}" for c in self.tiny)
            found.append(
                f"There are too few areas to trust every cluster's own model ({listed}). Use fewer "
                "clusters, or check those areas for errors in the data."
            )
        return found
