"""Tight upper bounds on W1 for many pairs at once, where a tree's flow is too dear, as on an expander.

A sweep is coordinate descent on the augmented Lagrangian of  min Σ length · |f|  with  div f = μ. For the
edge e from a to b, with weights σ on the states and τ = 1 / (σ(a) + σ(b)),

    g = f(e) + τ (z(a) − z(b)), shrunk towards 0 by τ · length(e),
    z(a) −= σ(a) (g − f(e)),   z(b) += σ(b) (g − f(e)),   f(e) = g,

and after all the edges, (φ, z) ← (z, 2z − φ). Whatever f is, its cost and a tree's cost for μ − div f add up
to a bound on W1. So the sweeps may run in single precision, and their convergence decides only the speed.
"""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.markov.paths import Frame, Graph
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import compiled, inner_vectorised

LANES = 64  # pairs that are swept together
_BLOCK = 512  # states; the edges between two blocks go together, to stay in the cache
_ROUNDING = 1e-12  # relative, of the bound's own sums in double precision
_LEAST_WEIGHT = 0.05  # shared by all the states, beside ‖μ‖₁ = 1


class Course(NamedTuple):
    """The edges in a shuffled order, and a spanning tree."""

    ends: Array
    length: Array
    short_length: Array  # in single precision, with a mean of 1
    share: Array  # 1 / degree
    order: Array
    parent: Array
    parent_length: Array


class Lanes(NamedTuple):
    """One column for each pair. All but `supply` and `rest` are in single precision."""

    flow: Array
    supply: Array  # μ, scaled to ‖μ‖₁ = 1
    rest: Array
    weight: Array  # σ
    level: Array  # z
    potential: Array  # φ


def course_of(graph: Graph, frame: Frame) -> Course:
    shuffled = np.random.default_rng(0).permutation(len(graph.ends))
    blocks = graph.ends[shuffled] // _BLOCK
    shuffled = shuffled[np.lexsort(blocks.T)]
    length = graph.length[shuffled]
    short_length = (length / length.mean()).astype(np.float32)
    share = (1 / np.diff(graph.start)).astype(np.float32)
    return Course(graph.ends[shuffled], length, short_length, share, frame.order, frame.parent, frame.length)


def new_lanes(course: Course) -> Lanes:
    size = len(course.order)
    supply, rest = np.empty((2, size, LANES))
    weight, level, potential = np.empty((3, size, LANES), np.float32)
    return Lanes(np.empty((len(course.ends), LANES), np.float32), supply, rest, weight, level, potential)


@inner_vectorised
def _load(course: Course, lanes: Lanes, flows: Array, pairs: Array, norm: Array) -> None:
    """`flows` holds masses of subtrees, as in `search`. Lanes past the pairs repeat the last."""
    flow, supply, _, weight, level, potential = lanes
    size, width = supply.shape
    for lane in range(width):
        x = pairs[min(lane, len(pairs) - 1), 0]
        y = pairs[min(lane, len(pairs) - 1), 1]
        for state in range(size):
            lanes.rest[state, lane] = flows[x, state] - flows[y, state]
        norm[lane] = 1e-300
    for state in range(size):
        for lane in range(width):
            supply[state, lane] = lanes.rest[state, lane]
    for state in range(size):
        above = course.parent[state]
        for lane in range(width):
            supply[above, lane] -= lanes.rest[state, lane]
    for state in range(size):
        for lane in range(width):
            norm[lane] += abs(supply[state, lane])
    for state in range(size):
        for lane in range(width):
            supply[state, lane] /= norm[lane]
            mass = np.float32(abs(supply[state, lane]))
            potential[state, lane] = np.float32(0.5) * course.share[state] * mass
            weight[state, lane] = mass + np.float32(_LEAST_WEIGHT / size)
    for edge in range(len(flow)):
        a = course.ends[edge, 0]
        b = course.ends[edge, 1]
        for lane in range(width):
            weight[a, lane] += potential[b, lane]
        for lane in range(width):
            weight[b, lane] += potential[a, lane]
            flow[edge, lane] = 0
    for state in range(size):
        for lane in range(width):
            weight[state, lane] = np.float32(2) / weight[state, lane]
            level[state, lane] = weight[state, lane] * np.float32(supply[state, lane])
            potential[state, lane] = 0


@inner_vectorised
def _sweep(course: Course, lanes: Lanes) -> None:
    flow, _, _, weight, level, potential = lanes
    size, width = level.shape
    for edge in range(len(flow)):
        own = flow[edge]
        level_a = level[course.ends[edge, 0]]
        level_b = level[course.ends[edge, 1]]
        weight_a = weight[course.ends[edge, 0]]
        weight_b = weight[course.ends[edge, 1]]
        length = course.short_length[edge]
        for lane in range(width):
            both = weight_a[lane] + weight_b[lane]
            pull = own[lane] * both + level_a[lane] - level_b[lane]
            new = (pull - min(max(pull, -length), length)) / both
            change = new - own[lane]
            own[lane] = new
            level_a[lane] -= weight_a[lane] * change
            level_b[lane] += weight_b[lane] * change
    for state in range(size):
        for lane in range(width):
            present = level[state, lane]
            level[state, lane] = present + present - potential[state, lane]
            potential[state, lane] = present


@inner_vectorised
def _total_cost(course: Course, lanes: Lanes, cost: Array) -> None:
    flow, supply, rest, _, _, _ = lanes
    size, width = rest.shape
    for lane in range(width):
        cost[lane] = 0.0
    for state in range(size):
        for lane in range(width):
            rest[state, lane] = supply[state, lane]
    for edge in range(len(flow)):
        own = flow[edge]
        rest_a = rest[course.ends[edge, 0]]
        rest_b = rest[course.ends[edge, 1]]
        length = course.length[edge]
        for lane in range(width):
            mass = np.float64(own[lane])
            rest_a[lane] -= mass
            rest_b[lane] += mass
            cost[lane] += length * abs(mass)
    for position in range(size - 1, 0, -1):
        state = course.order[position]
        own = rest[state]
        above = rest[course.parent[state]]
        length = course.parent_length[state]
        for lane in range(width):
            above[lane] += own[lane]
            cost[lane] += length * abs(own[lane])


@compiled
def bound(
    course: Course, lanes: Lanes, flows: Array, pairs: Array, enough: Array, checks: Array, upper: Array
) -> None:
    """Lower the bounds in `upper` on the pairs' W1, after each of the numbers of sweeps in `checks`.

    A batch stops once all its bounds are down to `enough`.
    """
    norm = np.empty(LANES)
    cost = np.empty(LANES)
    # A rounding anywhere may be carried over the whole tree.
    allowance = _ROUNDING * course.parent_length.sum()
    for first in range(0, len(pairs), LANES):
        _load(course, lanes, flows, pairs[first : first + LANES], norm)
        done = 0
        for check in checks:
            for _ in range(check - done):
                _sweep(course, lanes)
            done = check
            _total_cost(course, lanes, cost)
            is_enough = True
            for pair in range(first, min(first + LANES, len(pairs))):
                found = (cost[pair - first] * (1 + _ROUNDING) + allowance) * norm[pair - first]
                if found < upper[pair]:  # which a NaN is not
                    upper[pair] = found
                is_enough &= upper[pair] <= enough[pair]
            if is_enough:
                break
