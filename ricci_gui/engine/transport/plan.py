"""One optimal transport plan with its dual potential, by POT, for drawing and for coupling."""

import math
from dataclasses import dataclass

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import SolverError


@dataclass(frozen=True)
class Plan:
    """Mass `mass[i]` goes from `source[i]` to `sink[i]`; shared mass does not move."""

    source: Array
    sink: Array
    mass: Array
    cost: float
    potential: Array  # 1-Lipschitz on all states, and potential · difference = cost


def optimal_plan(difference: Array, table: Array, most_pivots: int = 10**8) -> Plan:
    """Transport the positive part of a zero-sum measure onto its negative part."""
    import ot

    sources = np.flatnonzero(difference > 0)
    sinks = np.flatnonzero(difference < 0)
    if not len(sources) or not len(sinks):
        return Plan(sources[:0], sinks[:0], np.empty(0), 0.0, np.zeros(len(difference)))
    # POT is silently wrong, or crashes, on very small masses and distances: scale both to 1.
    gains = difference[sources]
    losses = -difference[sinks]
    distances = table[np.ix_(sources, sinks)]
    mass = math.fsum(gains)
    unit = distances.max()
    plan, log = ot.emd(
        gains / mass, losses / losses.sum(), distances / unit, numItermax=most_pivots, log=True
    )
    if log["result_code"] != 1:
        raise SolverError(f"The transport solver failed: {log['warning']}")
    rows, columns = np.nonzero(plan)
    potential = (table[:, sinks] - unit * log["v"]).min(axis=1)
    moved = mass * plan[rows, columns]
    cost = float(mass * unit * log["cost"])
    return Plan(sources[rows], sinks[columns], moved, cost, potential - potential.min())
