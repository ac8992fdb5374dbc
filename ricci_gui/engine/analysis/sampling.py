"""Seeded runs of the real chain. They give estimates, which never feed a bound."""

from dataclasses import dataclass

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import CanWalk
from ricci_gui.engine.chains.chain import Chain, Start
from ricci_gui.engine.markov.observables import AT_LEAST, Observable
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered

_DEFAULT_SECONDS = 1.5
_MOST_DEFAULT_RUNS = 1000
_THREADED_UPDATES = 20_000  # in a run; fewer are not worth a thread
_CHUNK = 2**17  # site updates in one call
_POINTS = 300
TRACED = 6


@dataclass(frozen=True)
class Simulation:
    steps: Array  # where the first runs were recorded
    traces: Array  # f there
    running: Array  # the average so far there; NaN during the burn-in
    averages: Array  # the final average of every run

    def tail(self, centre: float, t: Array) -> tuple[Array, Array, Array]:
        """The share of runs at least t from the centre, and its 95% Clopper-Pearson band."""
        from scipy.special import betaincinv

        runs = len(self.averages)
        beyond = runs - np.searchsorted(np.sort(np.abs(self.averages - centre)), t * AT_LEAST)
        low = np.where(beyond > 0, betaincinv(np.maximum(beyond, 1), runs - beyond + 1, 0.025), 0.0)
        high = np.where(beyond < runs, betaincinv(beyond + 1, np.maximum(runs - beyond, 1), 0.975), 1.0)
        return beyond / runs, low, high


def simulation(a: Analysis) -> Simulation:
    """By default, as many runs as take about a second."""
    cost = costs.one_run(a.length * ask(a.chain, CanWalk).updates_per_step)
    replicas = a.settings.replicas or int(np.clip(_DEFAULT_SECONDS / cost, TRACED, _MOST_DEFAULT_RUNS))
    return simulate(a.chain, a.f, a.start, a.settings.burn_in, a.length, replicas, a.settings.seed)


@remembered
def simulate(
    chain: Chain, f: Observable, start: Start, burn_in: int, length: int, replicas: int, seed: int
) -> Simulation:
    """Run r is seeded by (seed, r), so it does not depend on the threads."""
    runner = ask(chain, CanWalk)
    runner.walker(f, start, np.random.default_rng(0))  # so that a chain that cannot start says so first
    updates = length * runner.updates_per_step
    jobs.afford(costs.many_runs(replicas, updates), "the simulation")
    steps = np.unique(np.linspace(1, length, _POINTS).round().astype(np.int64))
    traces, sums = np.zeros((2, min(TRACED, replicas), len(steps)))
    chunk = max(1, _CHUNK // runner.updates_per_step)
    job = jobs.current()

    def run(replica: int) -> float:
        walk = runner.walker(f, start, np.random.default_rng([seed, replica]))
        total = 0.0
        for done in range(0, length, chunk):
            if job.cancelled.is_set():
                break
            values = walk(min(chunk, length - done))
            skipped = max(burn_in - done, 0)
            if replica < len(traces):
                inside = (steps > done) & (steps <= done + chunk)
                traces[replica, inside] = values[steps[inside] - done - 1]
                values[:skipped] = 0.0
                sums[replica, inside] = total + np.cumsum(values)[steps[inside] - done - 1]
            total += values[skipped:].sum()
        return total / (length - burn_in)

    def so_far() -> Simulation:
        counts = np.where(steps > burn_in, steps - burn_in, np.nan)
        return Simulation(
            steps, traces[: len(averages)].copy(), sums[: len(averages)] / counts, np.array(averages)
        )

    averages: list[float] = []
    width = jobs.WORKERS if updates > _THREADED_UPDATES else 1
    for first in range(0, replicas, width):
        averages += jobs.side_by_side(run, range(first, min(first + width, replicas)))
        jobs.checkpoint("Simulation", len(averages) / replicas)
        jobs.offer(so_far)
    return so_far()
