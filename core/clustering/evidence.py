"""Are the clusters real? Compare them with what the same procedure finds where there are none."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.clustering.chance import OneRelationship
from core.clustering.fuzzy_mars import Clusterer
from core.clustering.partition import Clustering
from core.mars.marsbc import fit_global, predict_responses
from core.mars.tuning import Tuner
from core.parallel import each

LEVEL = 0.05
# No simulation matches real errors exactly, and with many areas the least mismatch would count as
# clusters. So a replicate this close to the data's MPC counts as reaching it. Near 1, where
# MPC has little room left, the margin is a share of that room.
MPC_MARGIN, SHARE_OF_ROOM = 0.05, 0.15
CHART_REPLICATES = 9  # even once the answer is clear, the charts need this many for their range


@dataclass(frozen=True, eq=False)
class Statistics:
    """Of one data set, for each number of clusters."""

    pc: np.ndarray  # (counts,)
    mpc: np.ndarray  # (counts,)
    gain: np.ndarray  # (counts,)
    removed: np.ndarray  # (counts, responses) share of the global model's squared error

    @classmethod
    def of(cls, tuner: Tuner, fits: Mapping[int, Clustering]) -> "Statistics":
        sample = tuner.sample
        whole = (sample.y - predict_responses(fit_global(tuner)[0], sample.x)) ** 2 @ sample.weight
        left = [(sample.y - fit.fitted(sample.x)) ** 2 @ sample.weight for fit in fits.values()]
        pc, mpc, gain = np.array([(fit.pc, fit.mpc, fit.gain) for fit in fits.values()]).T
        return cls(pc, mpc, gain, 1 - np.array(left) / np.maximum(whole, np.finfo(float).tiny))


@dataclass(frozen=True, eq=False)
class Evidence:
    """The data's statistics beside those of simulated data without clusters."""

    counts: tuple[int, ...]
    observed: Statistics
    replicates: tuple[Statistics, ...]

    def chance(self, statistic: str) -> np.ndarray:
        """One field of `Statistics` for every replicate: (replicates, counts, ...)."""
        return np.array([getattr(replicate, statistic) for replicate in self.replicates])

    @property
    def margin(self) -> float:
        """How close to the data's best MPC a replicate must come to count as reaching it."""
        return min(MPC_MARGIN, SHARE_OF_ROOM * (1 - float(self.observed.mpc.max())))

    @property
    def exceedances(self) -> tuple[int, int]:
        """How many replicates are as crisp at their own best count, and gain as much at ours."""
        best = self.observed.mpc.argmax()
        return (
            int((self.chance("mpc").max(axis=1) + self.margin >= self.observed.mpc[best]).sum()),
            int((self.chance("gain")[:, best] >= self.observed.gain[best]).sum()),
        )

    @property
    def p_values(self) -> dict[str, float]:
        shares = (1 + np.array(self.exceedances)) / (1 + len(self.replicates))
        return dict(zip(("MPC", "gain"), shares.tolist(), strict=True))

    @property
    def supported(self) -> bool:
        return max(self.p_values.values()) <= LEVEL


@dataclass(frozen=True)
class ChanceCheck:
    """Runs the replicates of one procedure."""

    tuner: Tuner
    fuzziness: float
    seed: int

    def run(self, fits: Mapping[int, Clustering], replicates: int, n_jobs: int = -1) -> Evidence:
        """Stops early once support is impossible, at the same replicate for any `n_jobs`."""
        monitor, sample = self.tuner.monitor, self.tuner.sample
        monitor.report(0, "Simulating data without clusters.")
        observed = Statistics.of(self.tuner.quiet(), fits)
        model = OneRelationship.fit(sample.take(sample.canonical_order()), monitor)
        work, done = partial(self._replicate, model, tuple(fits)), []
        with closing(each(work, range(replicates), n_jobs)) as results:
            for statistics in results:
                done.append(statistics)
                evidence = Evidence(tuple(fits), observed, tuple(done))
                monitor.report(
                    len(done) / replicates,
                    f"Clustered {len(done)} of at most {replicates} simulated data sets.",
                )
                hopeless = (1 + max(evidence.exceedances)) / (1 + replicates) > LEVEL
                if hopeless and len(done) >= CHART_REPLICATES:
                    break
        return evidence

    def _replicate(self, model: OneRelationship, counts: tuple[int, ...], index: int) -> Statistics:
        sample = model.draw(np.random.default_rng([self.seed, index]))
        tuner = self.tuner.quiet().on(sample)
        clusterer = Clusterer(tuner, self.fuzziness, self.seed)
        return Statistics.of(tuner, {count: clusterer.fit(count) for count in counts})
