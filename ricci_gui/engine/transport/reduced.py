"""The compiled loops of the search on quotients: one vector for each pair, in place of a square table.

The vector is μ = P^k_x − P^k_y on the pair's own cells. It is stepped itself, and its sum is taken out
after each step, so it keeps its relative accuracy. Beside it go a few trials of its rounding error, as in
`probe`. Each pair keeps its last spanning tree, whose flow rules it out or starts the simplex.
"""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.jit import compiled, inner
from ricci_gui.engine.transport.pruning import CUTOFF, with_ties
from ricci_gui.engine.transport.simplex import FAILED, Basis, improve

TRIALS = 3  # the columns after μ
HEADROOM = 2.0**500  # the mass of a law, so that μ is clear of underflow while 1 − κ_k is in range
_NEGLIGIBLE = 1e-300
_SHARED_NOISE = 0.25  # has one sign, since rows with equal entries are rounded alike


class Cells(NamedTuple):
    """The quotients of some pairs, end to end. Edges and trees number a pair's cells from 0."""

    cell_start: Array
    edge_start: Array
    ends: Array
    length: Array  # in units of the pair's distance
    noise: Array
    depth: Array  # each cell's distance from x, in the same units
    stepping_error: float  # in a pair's W1 / d, for each unit of its `error`
    solving_error: Array  # and for each unit of its `mass`


class Vectors(NamedTuple):
    """What the search carries from one k to the next."""

    columns: Array  # μ and its errors, on each cell
    mass: Array  # ‖μ‖₁ of each pair
    error: Array  # the cost of carrying its errors to x, in roundings
    ratio: Array  # the last bound on each pair's W1 / d
    order: Array  # the pairs' trees, as in a `Basis`
    parent: Array
    edge: Array


@inner
def step(cells: Cells, vectors: Vectors, back: Rows, roundings: float, pair: int, moved: Array) -> None:
    """μ ← μ L, where `back` is the transpose of L, and the product errs by so many roundings."""
    start, source, chance = back
    columns = vectors.columns
    first = cells.cell_start[pair]
    size = cells.cell_start[pair + 1] - first
    net = net_1 = net_2 = net_3 = mass = 0.0
    for cell in range(size):
        plain = gross = one = two = three = 0.0
        for entry in range(np.uint64(start[first + cell]), np.uint64(start[first + cell + 1])):
            other = source[entry]
            share = chance[entry]
            plain += share * columns[other, 0]
            gross += share * abs(columns[other, 0])
            one += share * columns[other, 1]
            two += share * columns[other, 2]
            three += share * columns[other, 3]
        shared = _SHARED_NOISE * plain
        moved[cell, 0] = plain
        moved[cell, 1] = one + roundings * (shared + cells.noise[cell, 0] * gross)
        moved[cell, 2] = two + roundings * (shared + cells.noise[cell, 1] * gross)
        moved[cell, 3] = three + roundings * (shared + cells.noise[cell, 2] * gross)
        net += plain
        net_1 += moved[cell, 1]
        net_2 += moved[cell, 2]
        net_3 += moved[cell, 3]
        mass += abs(plain)
    # Each cell gives up a share of the sum in proportion to its own mass.
    error = 0.0
    for cell in range(size):
        share = abs(moved[cell, 0]) / mass if mass else 1 / size
        for column, total in enumerate((net, net_1, net_2, net_3)):
            value = moved[cell, column] - share * total
            columns[first + cell, column] = value if abs(value) > _NEGLIGIBLE else 0.0
            error += abs(columns[first + cell, column]) * cells.depth[first + cell] if column else 0.0
    vectors.mass[pair] = mass
    vectors.error[pair] = error / TRIALS


@inner
def _bound(cells: Cells, vectors: Vectors, spare: Basis, pair: int, level: float, supply: Array) -> float:
    """The pair's W1 / d, or any upper bound on it that does not pass `level`. FAILED if unsolved."""
    own = slice(cells.cell_start[pair], cells.cell_start[pair + 1])
    edges = slice(cells.edge_start[pair], cells.edge_start[pair + 1])
    size = own.stop - own.start
    _, _, _, flow, sign, potential, depth, child, after, before, budget, cancelled = spare
    order = vectors.order[own]
    parent = vectors.parent[own]
    edge = vectors.edge[own]
    length = cells.length[edges]
    for cell in range(size):
        supply[cell] = flow[cell] = vectors.columns[own.start + cell, 0]
    cost = 0.0
    for position in range(size - 1, 0, -1):
        cell = order[position]
        flow[parent[cell]] += flow[cell]
        cost += abs(flow[cell]) * length[edge[cell]]
    if cost > level * HEADROOM:
        basis = Basis(
            order, parent, edge, flow, sign, potential, depth, child, after, before, budget, cancelled
        )
        cost = improve(basis, size, supply, cells.ends[edges], length, len(length), CUTOFF * level * HEADROOM)
    return FAILED if cost == FAILED else cost / HEADROOM


@compiled
def run(
    cells: Cells,
    vectors: Vectors,
    spare: Basis,
    back: Rows,
    roundings: float,
    steps: int,
    pairs: Array,
    is_pruned: bool,
    levels: Array,
    errors: Array,
) -> None:
    """For each of `levels`: take so many steps, and find the largest W1 / d over `pairs`, and its error.

    The leader is kept first in `pairs`. With no `levels` the steps are taken once, and nothing is solved.
    """
    moved = np.empty((len(spare.flow), 1 + TRIALS))
    supply = np.empty(len(spare.flow))
    for index in range(max(len(levels), 1)):
        level = 0.0
        largest_error = 0.0
        leader = 0
        for place in range(len(pairs)):
            pair = pairs[place]
            for _ in range(steps):
                step(cells, vectors, back, roundings, pair, moved)
            if not len(levels):
                continue
            tied = with_ties(level) if is_pruned else 0.0
            ratio = _bound(cells, vectors, spare, pair, tied, supply)
            if ratio == FAILED:
                levels[index] = FAILED
                return
            vectors.ratio[pair] = ratio
            if ratio > max(tied, level):
                level = ratio
                leader = place
            error = (
                cells.stepping_error * vectors.error[pair] + cells.solving_error[pair] * vectors.mass[pair]
            )
            largest_error = max(largest_error, error / HEADROOM)
        if len(levels):
            pairs[0], pairs[leader] = pairs[leader], pairs[0]
            levels[index] = level
            errors[index] = largest_error
