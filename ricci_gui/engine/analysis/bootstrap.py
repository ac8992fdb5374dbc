"""How far the curvature of an estimated chain might be off. It is an estimate, and never feeds a bound."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Chain, Estimate
from ricci_gui.engine.chains.graph_walk import made_lazy, normalised
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable

_LEAST_REPLICAS, _MOST_REPLICAS = 40, 200
_USUAL_SECONDS = 2.0
_LEVELS = 0.025, 0.975


@dataclass(frozen=True)
class BootstrapBand:
    """The middle 95% of 1 − κ_k over the replicas, at each k."""

    k: Array
    low: Array
    high: Array
    replicas: int


def resampled(estimate: Estimate, rng: np.random.Generator) -> sparse.csr_array:
    """Each state draws as many moves as were seen from it, by its estimated row.

    At a lag of m the moves overlap, so only one in m is taken to be new.
    """
    counts = estimate.counts.copy()
    for first, last in zip(counts.indptr[:-1].tolist(), counts.indptr[1:].tolist(), strict=True):
        row = counts.data[first:last]
        if len(row) > 1:
            row[:] = rng.multinomial(-(-int(row.sum()) // estimate.lag), row / row.sum())
    staying = sparse.diags_array((np.diff(counts.indptr) == 0).astype(float))
    weights = sparse.csr_array(counts + staying)
    weights.eliminate_zeros()
    return made_lazy(normalised(weights), estimate.idleness)


@remembered
def bootstrap_band(chain: Chain, k: tuple[int, ...], seed: int) -> BootstrapBand:
    """The metric stays that of the estimate. Replica r is seeded by (seed, r)."""
    estimate = chain.provenance.estimate
    if estimate is None or not isinstance(chain, ListedChain):
        raise Unavailable("the chain is not estimated from observations")
    if not chain.pairs.is_searchable():
        raise Unavailable("the chain is too large for a bootstrap")
    cost = costs.bootstrap_replica(chain.size) + chain.stepper().jump_cost(k[-1])
    replicas = int(np.clip(_USUAL_SECONDS / cost, _LEAST_REPLICAS, _MOST_REPLICAS))
    jobs.afford(replicas * cost, "the bootstrap band")
    steps = np.array(k)
    lows: list[Array] = []
    highs: list[Array] = []

    def so_far() -> BootstrapBand:
        low = np.quantile(lows, _LEVELS[0], axis=0, method="lower")
        high = np.quantile(highs, _LEVELS[1], axis=0, method="higher")
        return BootstrapBand(steps, low, high, len(lows))

    for replica in range(replicas):
        jobs.checkpoint("Bootstrap", replica / replicas)
        other = ListedChain(Kernel(resampled(estimate, np.random.default_rng([seed, replica]))), chain.metric)
        with jobs.running(jobs.Job(0.0, jobs.current().cancelled)):  # a bracket of rounding's width will do
            curve = other.contraction(steps)
        lows.append(curve.low)
        highs.append(curve.high)
        if replica >= _LEAST_REPLICAS:
            jobs.offer(so_far)
    return so_far()
