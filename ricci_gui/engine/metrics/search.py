"""The search for the metric that one step of a matrix contracts the most. docs/corrections.md has the proofs.

The unknowns are lengths w on a set G of pairs, and d_w is their shortest-path metric. An optimal plan for
each pair, routed on shortest paths, gives a matrix Q ≥ 0 with (Qw)(x, y) = W1(P_x, P_y). The search is
policy iteration: solve the plans, then move w toward the Perron vector of Q.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov import solving
from ricci_gui.engine.markov.metric import Metric, undirected_pairs
from ricci_gui.engine.markov.paths import NO_TABLES, graph_of
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import ROUNDING
from ricci_gui.engine.symmetry.orbits import find_symmetry
from ricci_gui.engine.symmetry.refinement import Partition, apart
from ricci_gui.engine.transport.one_step import one_step_costs, pair_work
from ricci_gui.engine.transport.simplex import TOLERANCE

GOOD_ENOUGH = 0.95  # of the ceiling
MOST_PAIRS = 300_000
_MOST_FIRST_ROUND, _MOST_LATER_ROUND = 20.0, 2.0  # estimated seconds, on the moves and on more pairs
_MOST_ROUNDS = 60
_MOST_IDLE_ROUNDS = 3  # on all pairs; on fewer, the first idle round ends the stage
_PRECISION = 0.01  # of the curvature
_QUICK_ROUND = 0.1  # seconds; a stage with slower rounds stops as soon as it is good enough
_LEAST_SHARE = 1e-11  # of the longest length
_BISECTIONS = 10
_SPARED = 0.02  # of the curvature, which buys a metric whose distances span less widely
_MOST_SPARING_ROUNDS, _HASTY_SPARING_ROUNDS = 6, 2
_SETTLED = 0.05  # a relative change of the lengths
_SOLVER_TOLERANCE, _MOST_SOLVER_STEPS = 1e-5, 1_000
_ACTIVITY = "Finding the best metric"


@dataclass(frozen=True)
class Outcome:
    metric: Metric
    pairs: Array  # one of each orbit, among which is the worst
    spread: float  # how nearly the symmetry holds
    floor: float  # no metric has a smaller contraction


@dataclass(frozen=True)
class _Round:
    lengths: Array  # d_w, for each orbit
    costs: Array  # W1, likewise
    flows: sparse.csr_array  # Q

    @property
    def contraction(self) -> float:
        return float(np.max(self.costs / self.lengths))

    def resolvent(self, rate: float, source: Array) -> Array:
        """(I − Q/r)⁻¹ source. It is solved as a ratio to a guess, so that short lengths keep their digits."""
        size = len(source)
        height = source.max() / max(abs(rate - self.contraction), ROUNDING)
        guess = source + height * self.lengths / self.lengths.max()
        scaled = sparse.diags_array(1 / (rate * guess)) @ self.flows @ sparse.diags_array(guess)
        system = sparse.csr_array(sparse.eye_array(size) - scaled)
        right = source / guess
        if size <= solving.MOST_DENSE:
            ratios = solving.eliminated(system.toarray(), right)
        elif solving.is_tree_like(size, system.nnz - size):
            ratios = solving.eliminated(system, right)
        else:
            ratios = solving.iterated(system.__matmul__, right, _SOLVER_TOLERANCE, _MOST_SOLVER_STEPS)[0]
        return guess * np.fmax(ratios, right)


class Stage:
    """The search on one set of pairs."""

    def __init__(self, chain: ListedChain, rows: Rows, pairs: Array) -> None:
        self._size = chain.size
        self._rows = rows
        self._pairs = np.ascontiguousarray(pairs, np.uint32)
        own = chain.metric.between(self._pairs)
        symmetry = chain.symmetry() and find_symmetry(
            chain.kernel.powers.rows, graph_of(chain.size, pairs, own)
        )
        self._orbits: Partition = symmetry.of_pairs(pairs) if symmetry else apart(len(pairs))
        self.spread = symmetry.spread if symmetry else 0.0
        self.leaders = self._pairs[self._orbits.first]
        self.own = own[self._orbits.first]
        self.is_complete = len(pairs) == chain.size * (chain.size - 1) // 2
        self.seconds = costs.metric_round(chain.size, len(pairs), pair_work(rows, self.leaders))
        self._is_a_tree = len(pairs) == chain.size - 1
        self._is_slow = self.seconds > _QUICK_ROUND

    def metric(self, lengths: Array) -> Metric:
        return Metric(self._size, self._pairs, lengths[self._orbits.cell])

    def solved(self, lengths: Array) -> _Round:
        graph, tables = self.metric(lengths).as_given()
        cost, flows = one_step_costs(self._rows, graph, tables, self.leaders)
        count = len(cost)
        matrix = sparse.csr_array((flows.value, self._orbits.cell[flows.column], flows.start), (count, count))
        return _Round(tables.distance[self.leaders[:, 0], self.leaders[:, 1]], cost, matrix)

    def _floor_from(self, prices: Array) -> float:
        """If every plan for a pair costs at least s times that pair's price, no metric contracts below s."""
        graph = graph_of(self._size, self._pairs, prices[self._orbits.cell])
        table = np.zeros((self._size, self._size))
        table[self._pairs[:, 0], self._pairs[:, 1]] = graph.length
        tables = NO_TABLES._replace(distance=table + table.T)
        is_priced = prices > 0
        cost = one_step_costs(self._rows, graph, tables, self.leaders[is_priced])[0]
        error = (4 * TOLERANCE + 2 * self.spread) * prices.max()
        return float(np.min((cost - error) / prices[is_priced]))

    def floor(self, found: _Round) -> float:
        """The best lengths are often 0 on some pairs, so the likely ones are given no price."""
        ratios = found.costs / found.lengths
        margin = max(1 - found.contraction, 1e-3)
        supports = {
            support.tobytes(): support
            for support in (
                found.lengths > 0,
                found.lengths > found.lengths.max() / 1000,
                ratios >= found.contraction - 0.003 * margin,
                ratios >= found.contraction - 0.03 * margin,
            )
        }
        return max(self._floor_from(found.lengths * support) for support in supports.values())

    def descend(self, floor: float, gap: float) -> tuple[_Round, float]:
        """The best lengths, and the floor, which rises if these are all the pairs."""
        best = present = self.solved(np.sqrt(self.own))  # the root breaks the ties between paths
        idle = 0
        for number in range(_MOST_ROUNDS):
            jobs.checkpoint(f"{_ACTIVITY}, round {number + 1}", max(1 - best.contraction, 0) / (1 - floor))
            step = _PRECISION * max(abs(1 - best.contraction), gap / 20)
            is_near = best.contraction - floor <= (
                max(step, (1 - GOOD_ENOUGH) * (1 - floor)) if self._is_slow else step
            )
            if is_near or idle == (_MOST_IDLE_ROUNDS if self.is_complete else 1):
                break
            lengths = present.resolvent(present.contraction + 2 * step, present.lengths)
            if lengths.min() < _LEAST_SHARE * lengths.max() and self._is_a_tree:
                return self._widest(best, floor), floor
            present = self.solved(np.maximum(lengths / lengths.max(), _LEAST_SHARE))
            is_idle = present.contraction > best.contraction - step
            idle = idle + 1 if is_idle else 0
            best = min(best, present, key=lambda found: found.contraction)
            if is_idle and self.is_complete:
                floor = max(floor, self.floor(present))
        return best, floor

    def _widest(self, best: _Round, floor: float) -> _Round:
        """Under a drift the range of the lengths is the limit, and d = d_0 + W1/r spends it the best."""
        too_low = floor
        for _ in range(_BISECTIONS):
            rate = (too_low + best.contraction) / 2
            lengths = best.resolvent(rate, self.own)
            found = self.solved(lengths) if lengths.min() > _LEAST_SHARE * lengths.max() else None
            if found and found.contraction < best.contraction:
                best = found
            else:
                too_low = rate
        return best

    def spared(self, best: _Round) -> Array:
        """Lengths near d = d_0 + W1/r, the least metric above the model's own that contracts by r."""
        margin = _SPARED * abs(1 - best.contraction)
        present = best
        rounds = _HASTY_SPARING_ROUNDS if self._is_slow else _MOST_SPARING_ROUNDS
        for _ in range(rounds if margin else 0):
            jobs.checkpoint(_ACTIVITY, 1.0)
            following = self.solved(present.resolvent(best.contraction + margin, self.own))
            if not following.contraction <= best.contraction + 1.5 * margin:  # rounding has spoilt the solve
                break
            change = np.abs(following.lengths / present.lengths - 1).max()
            present = following
            if change < _SETTLED:
                break
        return present.lengths / present.lengths.min()


def _pair_sets(chain: ListedChain) -> Iterator[Array]:
    """The moves, the pairs within two moves, and all pairs, as far as they are few enough."""
    size = chain.size
    moves = chain.kernel.powers.moves
    yield moves
    near = sparse.csr_array((np.ones(len(moves)), tuple(moves.T)), (size, size))
    near = near + near.T + sparse.eye_array(size)
    every = size * (size - 1) // 2
    if len(moves) < every and (every <= MOST_PAIRS or np.sum(near.sum(axis=1) ** 2) <= 10 * MOST_PAIRS):
        within_two = undirected_pairs(sparse.csr_array(near @ near))
        if len(within_two) < min(every, MOST_PAIRS):
            yield within_two
        if every <= MOST_PAIRS:
            yield np.transpose(np.triu_indices(size, 1))


def search(chain: ListedChain, powers: Powers, floor: float) -> Outcome:
    """For one step of `powers`, a power of the chain's matrix. No contraction is below `floor`."""
    gap = 1 - floor
    found: list[tuple[_Round, Stage]] = []
    for pairs in _pair_sets(chain):
        stage = Stage(chain, powers.rows, pairs)
        if stage.seconds > (_MOST_LATER_ROUND if found else _MOST_FIRST_ROUND):
            break
        best, floor = stage.descend(floor, gap)
        found.append((best, stage))
        if 1 - best.contraction >= GOOD_ENOUGH * (1 - floor):
            break
    if not found:
        raise Unavailable("the chain has too many moves for the search")
    best, stage = min(found, key=lambda entry: entry[0].contraction)
    return Outcome(stage.metric(stage.spared(best)), stage.leaders, stage.spread, floor)
