"""The general engine: 1 − κ_k of any listed chain, by a pruned search over neighbouring pairs.

Row x of `flows` holds, for each subtree of a fixed spanning tree, the mass that P^k_x puts on it,
less that of a home state. Differences of rows therefore encode P^k_x − P^k_y with no cancellation,
however small they are. Powers of two are kept apart.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.stepping import Sample, Stepper
from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.powers import THREADED_STEP, Powers, pull_function
from ricci_gui.engine.markov.squares_ahead import squares_ahead
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.values import EXACT_TO, ROUNDING
from ricci_gui.engine.transport import pruning, sweeping
from ricci_gui.engine.transport.bracket import continued
from ricci_gui.engine.transport.earlier_trees import EVERY_PAIR, EarlierTrees
from ricci_gui.engine.transport.flows import centre, gather, rescaling, step_flows
from ricci_gui.engine.transport.memory import FIRST_FREE, Memory
from ricci_gui.engine.transport.probe import Probe
from ricci_gui.engine.transport.simplex import FAILED, check, new_basis

_NO_PLANS = Rows(np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0))
_TREE_BYTES = 200 * 2**20
_MOST_SINGLE_STEPS = 200_000  # more would gather too much rounding of their own
_MOST_SHIFT = 1500  # past it the contraction is below the least double, in the widest metric
_NEAR_TIES_UNTIL = 8  # steps; at first a chain looks the same from many pairs
_FEW_PAIRS = 8  # are proved sooner than they are handed to a thread
_PRODUCTS_A_SAMPLE = 1.5  # a square of P, or a product with one, and the flows from it
_ENTRIES_A_CALL = 10**6  # of the pairs' supplies
_LONG_AFTER, _LONG_CONTRACTION = 48, 0.5  # a curve is long if after so many steps it is above this
_MOST_REDONE = 120.0  # seconds of single steps, to mend an inaccurate jump


class Search(Stepper):
    """The largest W1(P^k_x, P^k_y) / d(x, y) over `pairs`, or all of them, as k advances."""

    method = "exact, by optimal transport"
    # Moves bounds on the pairs' W1 on by so many steps, for a chain that has no plans of its own.
    carry: Callable[[Array, int], Array | None] | None = None

    def __init__(
        self,
        powers: Powers,
        metric: Metric,
        pairs: Array,
        first_step: Callable[[], tuple[Array, Rows]] | None = None,
        spread: float = 0.0,
    ) -> None:
        """`first_step` gives the pairs' W1 at k = 1 and Φ, if they stand for all the metric's edges.

        `spread` is that of the symmetry by which they do.
        """
        self._spread = spread
        self.powers = powers
        self.metric = metric
        self._first_step = first_step
        size = metric.size
        count = len(pairs)
        self._home = powers.home()
        frame = metric.frame(self._home)
        self._problem = pruning.Problem(
            metric.graph().ends,
            metric.graph().length,
            frame.parent,
            frame.length,
            np.ascontiguousarray(pairs, np.uint32),
            metric.between(pairs),
            frame.is_exact,
        )
        self._product_cost = powers.product_cost(1)
        self._proof_cost = costs.ruling_out_pairs(count, size, frame.is_exact)
        self.step_cost = self._product_cost + self._proof_cost + costs.probe_step(size, powers.matrix.nnz)
        self.consecutive = int(np.clip(1.0 / self.step_cost, 128, 2**17))
        self._workers = jobs.WORKERS if self.step_cost > THREADED_STEP else 1
        self._is_threaded = self.step_cost > 4 * THREADED_STEP
        self._bases = [new_basis(size, jobs.current()) for _ in range(self._workers)]
        slots = 0 if frame.is_exact else min(2 * count, _TREE_BYTES // (8 * size))
        slots += FIRST_FREE + 2 * self._workers
        self._memory = memory = Memory(
            upper=self._problem.distance.copy(),
            lower=np.zeros(count),
            tree_node=np.empty((slots, size), np.uint16),
            tree_parent=np.empty((slots, size), np.uint16),
            tree_edge=np.empty((slots, size), np.uint32),
            tree_of=np.zeros((count, 2), np.int32),
            next_slot=np.zeros(self._workers, np.int64),
            leader=np.zeros(self._workers, np.int64),
            potential=np.zeros(size),
            supply=np.empty((self._workers, size)),
        )
        fixed = slice(FIRST_FREE)
        memory.tree_node[fixed] = frame.order
        memory.tree_parent[fixed] = frame.parent[frame.order]
        memory.tree_edge[fixed] = frame.edge[frame.order]
        self._buffers = np.empty((2, size, size))
        self._frame = frame
        self._sweeping = None
        if count > 1 and sweeping.suits(metric.graph(), frame):
            self._sweeping = sweeping.Sweeping(
                metric.graph(), frame, self._problem, memory.upper, self._bases
            )
        self._is_threaded |= self._sweeping is not None and self._workers > 1
        self._earlier_upper = np.full(count, pruning.NO_BOUND)  # the bounds on the flows in the other buffer
        self._plans = _NO_PLANS
        self._earlier_trees: EarlierTrees | None = None
        self._steps_singly_to = 0
        self._single_probe: Probe | None = None
        self._single_probe_at = 0
        self._restart()

    def hurry(self) -> bool:
        self.use_earlier_trees()
        return self._is_long()

    def use_earlier_trees(self) -> None:
        """Only for the first picture of a drag, since they move the rounding."""
        if self._sweeping is None and not self._frame.is_exact:
            self._earlier_trees = EarlierTrees(self._problem, self._memory)

    @contextmanager
    def skimming(self) -> Iterator[None]:
        with super().skimming(), squares_ahead(self.powers) as ahead:
            self.powers = ahead
            yield

    def _is_long(self) -> bool:
        """Whether one function keeps enough of its slope to show that the first steps matter little."""
        function = self.metric.from_states(np.array([self._home]))[0]
        later = pull_function(self.powers.rows, function, _LONG_AFTER)
        return bool(self.metric.lipschitz(later) > _LONG_CONTRACTION)

    def _restart(self) -> None:
        self._side = 0
        self._flows[:] = 0.0
        np.fill_diagonal(self._flows, 1.0)
        self._start_from(self._flows, 0)
        self._level = 1.0
        self._memory.upper[:] = self._problem.distance
        self._probe = self._new_probe()
        self._has_strode = False

    def _leap_to(self, power: int) -> None:
        """A square of P holds the laws themselves, so the flows at a power of two need no product."""
        square = self.powers.dense(power)
        self._start_from(square, power)
        self._level = self._flow_size()
        self._memory.upper[:] = pruning.NO_BOUND
        self._probe.restart()
        self._probe.stride(square, power)

    def _start_from(self, laws: Array, k: int) -> None:
        """`laws` is P^k."""
        gather(laws, *self._frame.upward_edges, self._flows)
        centre(self._flows, self._home, 1.0)
        self.k = k
        self._shift = 0
        self._earlier_upper[:] = pruning.NO_BOUND

    def _new_probe(self) -> Probe:
        return Probe(
            self.powers, self.metric, self._frame, self._problem.pairs, self._problem.distance, self._spread
        )

    @property
    def _flows(self) -> Array:
        return self._buffers[self._side]

    def _flow_size(self) -> float:
        return float(max(self._flows.max(), -self._flows.min()))

    def _unscaled(self, values: Array, shift: Array | int) -> Array:
        check(values)
        return np.ldexp(values, -np.minimum(shift, 5000).astype(np.int32))

    def run(self, count: int) -> Array:
        return self.measure(count)[0]

    def measure(self, count: int) -> tuple[Array, Array]:
        values = self._run(count)
        return values, self._probe.measure(count) + self._own_errors(values)

    def _own_errors(self, values: Array) -> Array:
        """From ties, and from adding up a flow's cost."""
        relative = ROUNDING * math.sqrt(self.metric.size) + self._spread
        return pruning.tie_errors(values) + relative * values

    def _run(self, count: int) -> Array:
        if self.k == 0 and self._first_step:
            cost, plans = self._first_step()
            self._multiply(1)
            self._plans = plans
            self._memory.upper[:] = cost
            ratios = cost / self._problem.distance
            self._level = float(ratios.max())
            self._memory.leader[:] = ratios.argmax()
            return np.r_[float(self._level), self._run(count - 1)]
        values = [np.empty(0)]
        while count:
            solved = self._memory.next_slot.sum()
            steps = count if self._workers == 1 else min(count, 4)
            values.append(self._run_shared(steps) if self._is_stepwise() else self._run_alone(steps))
            count -= steps
            # Where many pairs tie, even a small chain's solves are worth sharing out.
            solving = costs.solving_pairs((self._memory.next_slot.sum() - solved) / steps, self.metric.size)
            is_heavy = self._sweeping is not None or max(solving, self.step_cost) > 4 * THREADED_STEP
            self._is_threaded = self._workers > 1 and is_heavy
        return np.concatenate(values)

    def _is_stepwise(self) -> bool:
        """Whether Python is needed between the steps."""
        if self.carry:
            return True
        return self.k < _NEAR_TIES_UNTIL if self._earlier_trees else self._is_threaded

    def _run_shared(self, count: int) -> Array:
        values = np.empty(count)
        for step in range(count):
            self._multiply(1)
            values[step] = self._largest()
        return values

    def _run_alone(self, count: int) -> Array:
        levels = np.zeros(count)
        shifts = np.zeros(count, np.int64)
        pruning.run_alone(
            self._problem,
            self._memory,
            self._bases[0],
            self.powers.rows,
            self.powers.full_rows,
            self._plans,
            self._buffers,
            self._side,
            self._home,
            self._level,
            levels,
            shifts,
        )
        self._earlier_upper[:] = pruning.NO_BOUND
        shifts = self._shift + np.cumsum(shifts)
        self.k = self.k + count
        self._side = (self._side + count) % 2
        self._level = float(levels[-1])
        self._shift = int(shifts[-1])
        return self._unscaled(levels, shifts)

    def jump_cost(self, steps: int) -> float:
        return self.powers.product_cost(steps) + self._proof_cost

    def skimming_cost(self) -> float:
        return _PRODUCTS_A_SAMPLE * costs.dense_product(self.metric.size) + self._proof_cost

    def jump(self, steps: int) -> Sample:
        self._advance(steps)
        found = self._sample()
        if 2 * found.error > EXACT_TO * found.value and self._single_steps_would_mend(found):
            end = self.k
            self._steps_singly_to = min(4 * self.k, _MOST_SINGLE_STEPS)
            self._restart()
            self._advance(end)
            return self._sample()
        return found

    def _sample(self) -> Sample:
        value = self._largest()
        return Sample(value, float(self._probe.pair_errors().max() + self._own_errors(np.array([value]))[0]))

    def _single_steps_would_mend(self, found: Sample) -> bool:
        """Past a cutoff, a power of P cancels digits that single steps keep."""
        if self.is_skimming or not self._has_strode or self.k > _MOST_SINGLE_STEPS:
            return False
        if self.k * self.powers.product_cost(1) >= _MOST_REDONE:
            return False
        # One probe serves all the samples, since a new one for each would cost the square of their number.
        self._single_probe = self._single_probe or self._new_probe()
        self._single_probe.advance(self.k - self._single_probe_at)
        self._single_probe_at = self.k
        return bool(3 * self._single_probe.pair_errors().max() < EXACT_TO * (found.value + found.error))

    def _largest(self) -> float:
        """The contraction at the present k."""
        memory = self._memory
        if self._earlier_trees:
            self._earlier_trees.recall(self.k)
        level = pruning.lead(self._problem, memory, self._bases[0], self._flows, memory.leader[0])
        queue = pruning.doubtful(self._problem, memory, level)
        if self._sweeping and level != FAILED:
            queue, level = self._sweeping.thin_out(self._flows, queue, level, self._raise, self._follow)
        level = self._raise(queue, level)
        if self._earlier_trees and level != FAILED:
            self._earlier_trees.keep(self.k)
        self._level = level
        return float(self._unscaled(np.array(level), self._shift))

    def _raise(self, queue: Array, level: float) -> float:
        """The level, once no pair of `queue` beats it. The calls are short, so that cancelling is prompt."""
        width = 1 + _ENTRIES_A_CALL // self.metric.size
        for first in range(0, len(queue), width):
            jobs.checkpoint()
            if level != FAILED:
                level = self._prove(queue[first : first + width], level, rising=True)
        return level

    def _follow(self, queue: Array) -> None:
        earlier = self._buffers[1 - self._side]

        def share(part: Array) -> None:
            pruning.follow(self._problem, self._memory.upper, self._earlier_upper, earlier, self._flows, part)

        jobs.side_by_side(share, np.array_split(queue, self._workers))

    def cap(self) -> float:
        """W1 ≤ diam · TV, and total variation never rises."""
        if self.must_be_exact or self.is_skimming or self.metric.is_discrete:
            return super().cap()
        variation = pruning.steepest_variation(self._problem, self._flows)
        return self.metric.diameter().high * math.ldexp(variation, -self._shift) * (1 + 1e-9)

    def _prove(self, queue: Array, level: float, rising: bool) -> float:
        def share(worker: int) -> float:
            state = self._problem, self._memory, self._bases[worker], self._flows
            return pruning.prove(*state, queue, level, worker, rising)

        workers = range(self._workers)
        is_worth_threads = len(queue) > _FEW_PAIRS and not (rising and self._earlier_trees)
        levels = jobs.side_by_side(share, workers) if is_worth_threads else [*map(share, workers)]
        self._memory.leader[:] = self._memory.leader[levels.index(max(levels))]
        return FAILED if FAILED in levels else max(levels)

    def _multiply(self, power: int) -> None:
        """Move the flows, and the bounds on the pairs, on by P^power."""
        jobs.checkpoint()
        shift = rescaling(self._level)
        size = self.metric.size
        old, new = self._flows, self._buffers[1 - self._side]
        if power == 1 and not self.powers.is_dense:
            cuts = self.powers.column_cuts(size)
            step = partial(step_flows, self.powers.rows, old, self._home, 2.0**shift, new)
            jobs.side_by_side(step, cuts[:-1], cuts[1:])
        else:
            np.matmul(self.powers.dense(power), old, out=new)
            centre(new, self._home, 2.0**shift)
        self._earlier_upper = self._memory.upper.copy()
        if power == 1 and self._plans is not _NO_PLANS:
            pruning.carry(self._plans, 2.0**shift, self._memory.upper)
        elif self.carry and (carried := self.carry(2.0**shift * self._memory.upper, power)) is not None:
            self._memory.upper[:] = np.fmin(carried, pruning.NO_BOUND)
        else:
            self._memory.upper[:] = pruning.NO_BOUND
        self.k = self.k + power
        self._side = 1 - self._side
        self._shift = self._shift + shift
        self._level *= 2.0**shift

    def _stride(self, end: int) -> int:
        if self.is_skimming:  # the squares of P are at hand
            return self.powers.accurate_stride(end - self.k)
        return self.powers.stride(end - self.k, keep_accuracy=True) if end > self._steps_singly_to else 1

    def _advance(self, steps: int) -> None:
        """Move `steps` steps on, by strides where they are cheaper."""
        end = self.k + steps
        if self.is_skimming and end.bit_count() == 1 and self.powers.accurate_stride(end) == end:
            self._leap_to(end)
        while self.k < end:
            # Between samples the flows' own size stands in for the level.
            if self._level == 0 or (self.k % 8 == 0 and self.k > end - steps):
                self._level = self._flow_size()
            if self._level == 0 or self._shift > _MOST_SHIFT:
                # The probe stays where it is: what rounding left here is no larger later, in total variation.
                self.k = end
                self._flows[:] = 0.0
                self._memory.upper[:] = 0.0
                return
            power = self._stride(end)
            self._multiply(power)
            if power == 1:
                self._probe.advance(1)
            else:
                self._probe.stride(self.powers.dense(power), power)
                self._level = self._flow_size()
                self._has_strode = True

    def pair_errors(self) -> Array:
        """The absolute error of each pair's W1 / d at the present k."""
        return self._probe.pair_errors()

    def all_pairs(self, k: int, partly: Callable[[Array], None] | None = None) -> Array:
        """Advance to k, and give W1 / d for every pair. `partly` sees NaN for those to come."""
        self._level = self._flow_size()
        self._advance(k - self.k)
        count = len(self._problem.pairs)
        self._memory.upper[:] = pruning.NO_BOUND
        if self._earlier_trees:
            self._earlier_trees.recall(EVERY_PAIR)
        ratios = np.full(count, np.nan)
        for part in np.array_split(np.arange(count), 1 + count * self.metric.size // 10**5):
            jobs.checkpoint(f"Every pair at k = {k:,}", np.isfinite(ratios).mean())
            check(np.array(self._prove(part, 0.0, rising=False)))
            scaled = self._memory.upper[part] / self._problem.distance[part]
            ratios[part] = self._unscaled(scaled, self._shift)
            if partly:
                partly(ratios)
        if self._earlier_trees:
            self._earlier_trees.keep(EVERY_PAIR)
        return ratios

    def difference(self, pair: int) -> tuple[Array, int]:
        """P^k_x − P^k_y to relative accuracy, as a vector and the power of two that divides it."""
        x, y = self._problem.pairs[pair]
        subtree = self._flows[x] - self._flows[y]
        if self.metric.is_discrete:
            return subtree, self._shift
        return subtree - np.bincount(self._problem.frame_parent, subtree, len(subtree)), self._shift

    def outlook(self, known: Curve) -> Curve:
        leader = int(self._problem.pairs[self._memory.leader[0], 0])
        potentials = np.c_[self._memory.potential, self.metric.from_states(np.array([leader]))[0]]
        return continued(known, self.powers, self.metric, potentials)
