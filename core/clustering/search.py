"""The outer loop of MABFCMRS: where to start, and which basis each cluster takes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.clustering.alternation import (
    Partition,
    Problem,
    alternate,
    cluster_weights,
    distances,
    memberships,
)
from core.clustering.starts import bands, random_labels, soften
from core.mars.basis import Basis, Equation
from core.mars.inputs import effective_rows
from core.mars.joint import Stack
from core.mars.path import Path, Selection, Setting, usual_penalty
from core.mars.tuning import RECOMMENDED, Tuner, default_basis

SEARCH_ROWS = 1500  # of a table over twice as long, starts are compared on this many rows
RANDOM_STARTS = 6  # on each of the three screening bases
ROUNDS = 6
ROUND_GAIN = 0.01
SCREEN, REFINE, SETTLE = (15, 1e-3), (30, 1e-3), (300, 1e-6)  # iterations and tolerance
OVERLAP_CHARGE = 6.0  # 4 at m = 2 for a fixed basis; the rest allows for the choice of knots
LEAST_CURVATURE = 0.25
LEAST_FREEDOM = 0.05  # keeps the score finite where the models have more parameters than rows


def clear_margin(rows: float) -> float:
    """By how much a random start must beat the fixed one. Luck gains more on fewer rows."""
    return min(max(2.3 / math.sqrt(rows), 0.1), 0.3)


@dataclass(frozen=True, eq=False)
class Solution:
    partition: Partition
    bases: list[Basis]  # cluster by cluster, a basis for each response
    uses: np.ndarray  # (clusters, responses, terms)
    score: float  # the objective, penalised for complexity as in GCV

    @property
    def membership(self) -> np.ndarray:
        return self.partition.membership


class Search:
    """Finds fuzzy partitions of one sample. What does not depend on their number is shared."""

    def __init__(self, tuner: Tuner, fuzziness: float) -> None:
        self.tuner = tuner
        self.sample = sample = tuner.sample
        self.rows = effective_rows(sample.weight)
        self.centre = np.average(sample.y, axis=1, weights=sample.weight)
        centred = sample.y - self.centre[:, None]
        variance = np.average(centred**2, axis=1, weights=sample.weight)
        pooled = tuner.procedure == RECOMMENDED
        # One common scale leaves the published distance in the responses' own proportions.
        self.scale = np.sqrt(variance if pooled else np.full_like(variance, variance.mean()))
        self.scale[self.scale == 0] = 1.0
        self.problem = Problem(
            centred / self.scale[:, None], sample.weight, float(fuzziness), pooled
        )
        order = int(min(2, max(tuner.grid.max_interaction or [2])))
        size = int(max(tuner.grid.max_basis or [default_basis(len(sample.x))]))
        self.setting = Setting(size, order, None, usual_penalty(order))

        everyone = np.ones((1, len(sample)))
        self.whole = self.settle(self._select(everyone), everyone, REFINE)
        self.residuals = (sample.y - self._predict(self.whole, sample.x)[0]) / self.scale[:, None]
        self._part = None
        if len(sample) > 2 * SEARCH_ROWS:
            rows = np.linspace(0, len(sample) - 1, SEARCH_ROWS).astype(int)
            self._part = Search(tuner.on(sample.take(rows)), fuzziness)

    def find(self, clusters: int, seed: int) -> Solution:
        """The best partition found. The fixed start stands unless another is clearly better."""
        if self._part is not None:
            found = self._part.find(clusters, seed)
            errors = self.sample.y - self._part._predict(found, self.sample.x)
            distance = distances(errors / self._part.scale[:, None], found.partition.metric)
            return self.refine(memberships(distance, self.problem.fuzziness), rounds=1)

        stacks, rng = self._screening_bases(), np.random.default_rng(seed)
        first = self.refine(self._screen(stacks[0], bands(self.residuals, clusters)).membership)
        rivals = []
        for stack in stacks:
            starts = [random_labels(len(self.sample), clusters, rng) for _ in range(RANDOM_STARTS)]
            best = min((self._screen(stack, s) for s in starts), key=lambda p: p.objective[-1])
            rivals.append(self.refine(best.membership))
        rival = min(rivals, key=lambda solution: solution.score)
        return rival if rival.score < (1 - clear_margin(self.rows)) * first.score else first

    def refine(self, u: np.ndarray, rounds: int = ROUNDS) -> Solution:
        """Let each cluster choose its bases again, for as long as that lowers the score."""
        best = self.settle(self._select(u), u, REFINE)
        for _ in range(rounds - 1):
            latest = self.settle(self._select(best.membership), best.membership, REFINE)
            best, before = min(best, latest, key=lambda solution: solution.score), best
            if best.score > (1 - ROUND_GAIN) * before.score:
                break
        return best

    def settle(
        self, chosen: Sequence[Selection], u: np.ndarray, effort: tuple[int, float] = SETTLE
    ) -> Solution:
        """Alternate on the chosen bases, given cluster by cluster."""
        columns, uses = Stack.of([selection.columns for selection in chosen])
        uses = uses.reshape(len(u), len(self.sample.y), -1)
        partition = alternate(self.problem, columns, uses, u, *effort)
        parameters = sum(selection.parameters for selection in chosen) / len(self.sample.y)
        freedom = max(1 - parameters / self.rows, LEAST_FREEDOM)
        score = partition.objective[-1] / self.sample.weight.sum() / freedom**2
        return Solution(partition, [selection.basis for selection in chosen], uses, score)

    def equations(self, solution: Solution) -> list[list[Equation]]:
        """Each cluster's models, in the responses' own units."""
        sample, bases, found = self.sample, iter(solution.bases), []
        for fitted, uses in zip(solution.partition.coefficients, solution.uses, strict=True):
            fitted = fitted * self.scale[:, None]
            fitted[:, 0] += self.centre
            found.append(
                [
                    Equation.of(name, sample.predictors, next(bases), fitted[r, uses[r]])
                    for r, name in enumerate(sample.responses)
                ]
            )
        return found

    def _predict(self, solution: Solution, x: np.ndarray) -> np.ndarray:
        return np.array([[e.predict(x) for e in cluster] for cluster in self.equations(solution)])

    def regressions(self, u: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """Each cluster's weights, and how many times the usual cost a term has under them.

        Areas move towards whichever model fits them, so where clusters overlap, a term buys more
        fit than its parameters account for. The factor is the weights over the objective's
        curvature. It is 1 for a crisp cluster, and in the published procedure.
        """
        weights = cluster_weights(self.problem, u)
        shared = (weights * (1 - u)).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-300)
        curvature = 1 - self.problem.pooled * OVERLAP_CHARGE * shared / len(self.sample.y)
        return list(
            zip(weights, (1 / np.maximum(curvature, LEAST_CURVATURE)).tolist(), strict=True)
        )

    def _select(self, u: np.ndarray) -> list[Selection]:
        self.tuner.monitor.check()
        return [
            Path(self.sample, y, weight, self.setting).select(self.setting.charged(charge))
            for weight, charge in self.regressions(u)
            for y in self.problem.y
        ]

    def _screening_bases(self) -> list[Stack]:
        """Cheap bases for all clusters: the global model's, a line, and a line bent at the medians.

        Where clusters mirror each other, the global model is flat and only the last finds them.
        """
        x = self.sample.x
        straight = Basis.straight(x).columns(x)
        bent = np.concatenate([straight, np.maximum(x - np.median(x, axis=1, keepdims=True), 0.0)])
        return [
            Stack.of([basis.columns(x) for basis in self.whole.bases]),
            *(Stack(c, np.ones((len(self.sample.y), len(c)), bool)) for c in (straight, bent)),
        ]

    def _screen(self, stack: Stack, labels: np.ndarray) -> Partition:
        u = soften(labels)
        uses = np.repeat(stack.uses[None], len(u), axis=0)
        return alternate(self.problem, stack.columns, uses, u, *SCREEN)
