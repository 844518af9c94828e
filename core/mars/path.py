"""One forward and backward pass on one response, from which any pruned model can be taken."""

from typing import NamedTuple

import numpy as np

from core.mars.backward import Pruned, backward_pass, best_size, complexity, gcv
from core.mars.basis import Basis
from core.mars.forward import forward_pass
from core.mars.knots import Rows
from core.mars.sample import Sample

MAX_BASIS = 200


class Setting(NamedTuple):
    """BF, MI and MO (`None` is Friedman's rule), and GCV's charge d for a knot."""

    max_basis: int
    max_interaction: int
    min_observations: int | None
    penalty: float

    def charged(self, factor: float) -> "Setting":
        """The same setting, with each term costing `factor` times as many parameters."""
        return self._replace(penalty=factor * (2 + self.penalty) - 2)


def usual_penalty(max_interaction: int) -> float:
    return 2.0 if max_interaction == 1 else 3.0


class Selection(NamedTuple):
    """The terms that a setting keeps."""

    basis: Basis
    columns: np.ndarray  # (terms, n)
    parameters: float  # as GCV counts them under the usual penalty
    gcv: float


class Path:
    """A basis grown on the weighted rows, ready to be pruned under any penalty or smaller BF."""

    def __init__(self, sample: Sample, y: np.ndarray, weight: np.ndarray, setting: Setting) -> None:
        self.mass = weight.sum()
        scale = self.mass / (weight @ weight)
        self.rows = self.mass * scale
        root = np.sqrt(weight)
        # Measured from a row's own value, a constant response is exactly zero.
        origin = y[weight.argmax()]
        shift = weight @ (y - origin) / self.mass
        self.mean = origin + shift
        centred = (y - origin - shift) * root
        self.total = centred @ centred
        self.grown = forward_pass(
            Rows(sample.x, sample.order, centred, weight * scale),
            root,
            setting.max_basis,
            setting.max_interaction,
            -1 if setting.min_observations is None else int(setting.min_observations),
        )
        self._pruned: dict[int, Pruned] = {}

    def prune(self, setting: Setting) -> tuple[Pruned, int]:
        """The backward pass for the setting's BF, and the size at which GCV is least."""
        fit = self.grown.fit[: setting.max_basis + 1]
        if len(fit) not in self._pruned:
            self._pruned[len(fit)] = backward_pass(self.grown.triangle, fit, self.total)
        pruned = self._pruned[len(fit)]
        return pruned, best_size(pruned.rss, setting.penalty, self.rows)

    def select(self, setting: Setting) -> Selection:
        pruned, size = self.prune(setting)
        keep, grown = (pruned.rank <= size).nonzero()[0], self.grown
        basis = Basis(grown.variable[keep], grown.knot[keep], grown.direction[keep])
        charge = complexity(float(size), setting.penalty)
        score = gcv(pruned.rss[size] / self.mass, charge, self.rows)
        parameters = complexity(float(size), usual_penalty(setting.max_interaction))
        return Selection(basis, grown.columns[keep], parameters, score)

    def predict(self, settings: list[Setting], rows: np.ndarray) -> np.ndarray:
        """Each setting's predictions (settings, rows), usually for rows of weight zero."""
        coefficients = np.zeros((len(settings), len(self.grown.fit)))
        for row, setting in zip(coefficients, settings, strict=True):
            pruned, size = self.prune(setting)
            row[: len(pruned.rank)] = pruned.coefficients[size]
        return self.mean + coefficients @ self.grown.columns.take(rows, axis=1)
