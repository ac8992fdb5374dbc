"""The symmetries that a kernel shares with a metric, and the distances that they give without a table."""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.markov.metric import NEEDS_A_TABLE, Metric
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.symmetry.orbits import Symmetry, find_symmetry
from ricci_gui.engine.transport.routes import MOST_DISCRETE_STATES


class Distances(NamedTuple):
    furthest: float
    means: Array  # Σ_y π(y) d(x, y), for each x


class Symmetries:
    def __init__(self, kernel: Kernel, metric: Metric) -> None:
        self._kernel = kernel
        self._metric = metric

    @remembered
    def find(self) -> Symmetry | None:
        metric = self._metric
        if metric.is_discrete and metric.size > MOST_DISCRETE_STATES:
            return None
        if metric.counts_hops(self._kernel.powers.moves):
            return self._kernel.symmetry()
        return find_symmetry(self._kernel.powers.rows, metric.graph())

    @remembered
    def distances(self) -> Distances:
        """From one state of each orbit."""
        symmetry = self.find()
        if symmetry is None:
            raise Unavailable(NEEDS_A_TABLE)
        orbit, states, _ = symmetry.states
        jobs.afford(costs.distances_from(len(states), self._metric.pair_count()), "the mean distance")
        furthest = 0.0
        means = []
        for first in range(0, len(states), jobs.WORKERS):
            rows = self._metric.from_states(states[first : first + jobs.WORKERS])
            furthest = max(furthest, rows.max())
            means.append(rows @ self._kernel.stationary())
        return Distances(furthest, np.concatenate(means)[orbit])
