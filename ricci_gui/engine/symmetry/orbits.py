"""Finds permutations that keep a chain and its metric, and the orbits that they make.

Pin a random state of the largest cell, refine, and repeat until all colours differ. Two such runs match
the states by their colours, and the match is tested. There is no backtracking.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import numpy as np

from ricci_gui.engine.markov.paths import Graph
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.cache import RecentCache
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.symmetry.arcs import Arcs, find_arcs, labelled_arcs, move_arcs
from ricci_gui.engine.symmetry.refinement import (
    Colouring,
    Partition,
    apart,
    one_colour,
    partition_by,
    refined,
)

NEARLY_EQUAL = 1e-14  # relative; sums in another order differ by less
_MOST_ENTRIES = 25_000_000
_USEFUL_SHARE = 0.6  # more cells than this share of the states are not worth a search
_MOST_PINNED = 24  # in one run; trees need more, and are quick without symmetry
_MANY_ARCS = 200_000  # from here runs go side by side, and the search is less patient
_IDLE_RUNS, _IDLE_LONG_RUNS = 6, 3  # in a row that merge nothing, before the search ends
_ACTIVITY = "Looking for symmetry"
_MOST_KEPT_ARCS = 10_000
_MOST_KEPT_PARTITIONS = 100

# A real-valued slider seldom changes which entries are equal, and then the group stays the same.
recent_groups = RecentCache(most=4, most_bytes=20 * 2**20)


@dataclass(frozen=True, eq=False)
class Symmetry:
    """The orbits of a group that keeps every label."""

    arcs: Arcs
    spread: float  # the largest relative difference between numbers that are taken to be equal
    states: Partition
    _colouring: Colouring
    _arc_roots: Array  # for each arc, the first of its orbit
    _fixed: dict[tuple[int, ...], Partition] = field(default_factory=dict)  # which its copies share

    def of_pairs(self, pairs: Array) -> Partition:
        """The orbits of pairs in either order. All stand apart if one is neither a move nor an edge."""
        pairs = np.ascontiguousarray(pairs, np.uint32)
        found = find_arcs(self.arcs, pairs)
        if found.min(initial=0) < 0:
            return apart(len(pairs))
        roots = self._arc_roots[found]
        cell, first, _ = partition_by(roots)
        reverse = self._arc_roots[find_arcs(self.arcs, pairs[first][:, ::-1].copy())]
        return partition_by(np.minimum(roots[first], reverse)[cell])

    def fixing(self, pinned: Sequence[int]) -> Partition:
        """Cells on each of which P^k_x is uniform, for each pinned x and every k."""
        if cells := self._fixed.get(tuple(pinned)):
            return cells
        size = len(self.states.cell)
        found = refined(self.arcs, self._colouring, pinned, size)
        cells = apart(size) if found is None else found.partition
        if len(self.arcs.target) <= _MOST_KEPT_ARCS and len(self._fixed) < _MOST_KEPT_PARTITIONS:
            self._fixed[tuple(pinned)] = cells
        return cells

    def fixing_each(self, groups: Array, activity: str) -> Iterator[Partition]:
        """The same for each row of states."""
        together = _threads(self.arcs)
        for first in range(0, len(groups), together):
            jobs.checkpoint(activity, first / len(groups))
            yield from jobs.side_by_side(self.fixing, groups[first : first + together].tolist())


def _threads(arcs: Arcs) -> int:
    return jobs.WORKERS if len(arcs.target) > _MANY_ARCS else 1


@compiled
def _merge(root: Array, image: Array) -> int:
    """Join the orbit of each member with that of its image. Gives the number of joins.

    Before and after, `root` holds the first member of each orbit.
    """
    joins = 0
    for member in range(len(root)):
        one = root[member]
        other = root[image[member]]
        while one != other:
            if one < other:
                one, other = other, one
            above = root[one]
            root[one] = min(above, other)
            joins += above == one
            one = other if above == one else above
    for member in range(len(root)):
        root[member] = root[root[member]]
    return joins


def _run(arcs: Arcs, colouring: Colouring, seed: int) -> tuple[Array, Array] | None:
    """The states in the order of their last colours, and those colours. None if it goes too deep."""
    rng = np.random.default_rng(seed)
    size = len(colouring.colour)
    for _ in range(_MOST_PINNED):
        sizes = colouring.partition.sizes
        largest = colouring.least_of(np.flatnonzero(sizes == sizes.max()))
        finer = refined(arcs, colouring, [largest[rng.integers(len(largest))]], size)
        if finer is None:
            return None
        colouring = finer
        cells = len(finer.partition.sizes)
        # If a state tells nothing of the others they are twins, which may be matched in any order.
        if cells in (size, len(sizes) + 1):
            order = rng.permutation(size)
            order = order[np.argsort(finer.colour[order])]
            return order, finer.colour[order]
    return None


def _runs(arcs: Arcs, colouring: Colouring) -> Iterator[tuple[Array, Array] | None]:
    together = _threads(arcs)
    for seed in count(0, together):
        jobs.checkpoint(_ACTIVITY)
        yield from jobs.side_by_side(partial(_run, arcs, colouring), range(seed, seed + together))


def _fewest_orbits(arcs: Arcs, colouring: Colouring) -> int:
    """Arcs that differ in their label or in the colour of an end are in different orbits."""
    first = colouring.partition.first
    degrees = np.diff(arcs.start)[first]
    out = np.arange(degrees.sum()) + np.repeat(arcs.start[first] - np.cumsum(degrees) + degrees, degrees)
    ends = np.repeat(colouring.colour[first], degrees) + np.uint64(3) * colouring.colour[arcs.target[out]]
    return len(partition_by(ends + arcs.label[out]).first)


def find_symmetry(
    rows: Rows, graph: Graph, tolerance: float = NEARLY_EQUAL, known: Symmetry | None = None
) -> Symmetry | None:
    """Of a matrix and a metric's graph, which may have no edges. None if there is none worth having.

    The group of a `known` symmetry is taken over if its arcs have the same labels.
    """
    size = len(rows.start) - 1
    if size < 2 or max(len(rows.value), len(graph.neighbour)) > _MOST_ENTRIES:
        return None
    jobs.checkpoint(_ACTIVITY)
    labelled = labelled_arcs(rows, graph, tolerance)
    if labelled is None:
        return None
    arcs, spread = labelled
    if known and all(map(np.array_equal, arcs, known.arcs, strict=True)):
        return replace(known, spread=spread)
    if len(arcs.target) > _MOST_KEPT_ARCS:
        found = _search(arcs)
    else:
        found = recent_groups.get(tuple(part.tobytes() for part in arcs), partial(_search, arcs))
    return found and replace(found, spread=spread)


def _search(arcs: Arcs) -> Symmetry | None:
    """It reads the labels alone, as if the numbers that share one were equal."""
    size = len(arcs.start) - 1
    colouring = refined(arcs, one_colour(size), (), _USEFUL_SHARE * size)
    if colouring is None:
        return None
    runs = _runs(arcs, colouring)
    reference = next(runs)
    if reference is None:
        return None

    state_roots = np.arange(size, dtype=np.int32)
    arc_roots = np.arange(len(arcs.target), dtype=np.int32)
    image = np.empty_like(state_roots)
    moved = np.empty_like(arc_roots)
    orbits = len(arc_roots)
    fewest = _fewest_orbits(arcs, colouring)
    idle = 0
    while orbits > fewest and idle < (_IDLE_LONG_RUNS if len(moved) > _MANY_ARCS else _IDLE_RUNS):
        idle += 1
        run = next(runs)
        if run is None or not np.array_equal(run[1], reference[1]):
            continue
        image[reference[0]] = run[0]
        if move_arcs(arcs, image, moved) and (joins := _merge(arc_roots, moved)):
            _merge(state_roots, image)
            orbits -= joins
            idle = 0
    if orbits == len(arc_roots):
        return None
    return Symmetry(arcs, 0.0, partition_by(state_roots), colouring, arc_roots)
