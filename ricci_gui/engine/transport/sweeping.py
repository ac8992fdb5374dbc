"""Decides when sweeps are worth their cost, and which pairs get how many."""

from collections.abc import Callable, Sequence

import numpy as np

from ricci_gui.engine.markov.paths import Frame, Graph
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.transport import pruning, sweeps
from ricci_gui.engine.transport.simplex import FAILED, NO_LIMIT, Basis

# Each stage: the fewest pairs that are worth it, and after how many sweeps their bounds are read.
_STAGES = ((32, (4, 8)), (16, (16, 24)), (32, (48, 96)))
_USUAL_SWEEPS = 6
_LEAST_EDGES = 1_000
_MOST_MEAN_DEPTH = 7.0  # hops from the root; a sweep carries news over a hop or two
_LEAST_CLEARED = 0.1  # share of the pairs, for a stage to have paid
_LONGEST_STREAK = 8  # of steps with no trial of the trees
_WORK_OF_AN_EDGE = 1.2  # in one sweep of one pair, in the units of a `Basis`'s budget
# Trees may spend what it would take to sweep so many pairs, and this share of the queue.
_TRIAL_PAIRS, _TRIAL_SHARE = 512, 0.25
_MOST_TRIAL_PAIRS = 2_000
_UPDATES_A_CALL = 1e8  # of one edge in one lane

Prove = Callable[[Array, float], float]  # brings pairs under a level, or raises it


def suits(graph: Graph, frame: Frame) -> bool:
    """Whether the graph is large and shallow."""
    if frame.is_exact or len(graph.ends) < _LEAST_EDGES:
        return False
    ancestor = frame.parent
    hops = 0
    while (is_below := ancestor != frame.order[0]).any():
        hops += int(is_below.sum())
        if hops > (_MOST_MEAN_DEPTH - 1) * len(ancestor):
            return False
        ancestor = frame.parent[ancestor]
    return True


class Sweeping:
    def __init__(
        self, graph: Graph, frame: Frame, problem: pruning.Problem, upper: Array, bases: Sequence[Basis]
    ) -> None:
        """It lowers the search's bounds in `upper`."""
        self._course = sweeps.course_of(graph, frame)
        self._lanes = [sweeps.new_lanes(self._course) for _ in bases]
        self._bases = bases
        self._problem = problem
        self._upper = upper
        self._sweep_work = _WORK_OF_AN_EDGE * len(graph.ends)
        self._sweeps_ahead = 0  # steps that go straight to the sweeps
        self._streak = 1
        self._rests_ahead = 0  # steps that go without them
        self._rest = 1

    def _sweep(self, flows: Array, queue: Array, level: float, checks: tuple[int, ...]) -> None:
        pairs = self._problem.pairs[queue]
        enough = level * self._problem.distance[queue]
        upper = self._upper[queue]

        def share(lanes: sweeps.Lanes, span: slice) -> None:
            sweeps.bound(self._course, lanes, flows, pairs[span], enough[span], np.array(checks), upper[span])

        workers = len(self._lanes)
        batches = -(-len(queue) // sweeps.LANES)
        affordable = _UPDATES_A_CALL / (sweeps.LANES * len(self._course.ends) * checks[-1])
        width = sweeps.LANES * int(np.clip(affordable, 1, -(-batches // workers)))
        spans = [slice(first, first + width) for first in range(0, len(queue), width)]
        for first in range(0, len(spans), workers):
            jobs.checkpoint()
            together = spans[first : first + workers]
            jobs.side_by_side(share, self._lanes[: len(together)], together)
        self._upper[queue] = upper

    def _above(self, queue: Array, level: float) -> Array:
        """The pairs whose bound passes the level, with the highest first."""
        ratios = self._upper[queue] / self._problem.distance[queue]
        is_above = ratios > level
        return queue[is_above][np.argsort(-ratios[is_above], kind="stable")]

    def _by_trees(self, queue: Array, level: float, prove: Prove) -> tuple[Array, float]:
        """Prove pairs within a budget. Gives those that are left."""
        pairs = min(_TRIAL_PAIRS + _TRIAL_SHARE * len(queue), _MOST_TRIAL_PAIRS)
        budget = pairs * _USUAL_SWEEPS * self._sweep_work
        for basis in self._bases:
            basis.budget[0] = budget / len(self._bases)
        level = prove(queue, level)
        has_run_out = any(basis.budget[0] <= 0 for basis in self._bases)
        for basis in self._bases:
            basis.budget[0] = NO_LIMIT
        return self._above(queue, level) if has_run_out else queue[:0], level

    def _by_sweeps(self, flows: Array, queue: Array, level: float, prove: Prove) -> tuple[Array, float]:
        for stage, (fewest, checks) in enumerate(_STAGES):
            count = len(queue)
            if count < fewest or level == FAILED:
                break
            self._sweep(flows, queue, level, checks)
            level = prove(self._above(queue, level)[:1], level)
            queue = self._above(queue, level)
            if len(queue) > (1 - _LEAST_CLEARED) * count:  # as when many pairs tie
                if stage == 0:
                    self._rests_ahead = self._rest
                    self._rest *= 2
                    self._sweeps_ahead = 0
                break
        return queue, level

    def thin_out(
        self, flows: Array, queue: Array, level: float, prove: Prove, follow: Callable[[Array], None]
    ) -> tuple[Array, float]:
        """The pairs of `queue` that may still beat the level, and the level, which `prove` may raise.

        `follow` gives pairs the cheap bounds that come before a sweep.
        Trees are remembered and sweeps are not, so trees are tried again now and then.
        """
        if self._rests_ahead:
            self._rests_ahead -= 1
            return queue, level
        is_streak = self._streak > 1
        if is_streak:
            follow(queue)
            queue = self._above(queue, level)
        if self._sweeps_ahead:
            self._sweeps_ahead -= 1
        else:
            queue, level = self._by_trees(queue, level, prove)
            if not len(queue):
                self._streak = 1
                return queue, level
            self._sweeps_ahead = self._streak - 1
            self._streak = min(2 * self._streak, _LONGEST_STREAK)
        if not is_streak:
            follow(queue)
        return self._by_sweeps(flows, self._above(queue, level), level, prove)
