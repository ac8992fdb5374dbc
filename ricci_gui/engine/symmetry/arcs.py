"""A chain and its metric as one graph with labelled arcs, which a symmetry must keep."""

from typing import NamedTuple

import numpy as np

from ricci_gui.engine.markov.paths import Graph
from ricci_gui.engine.support.arrays import Array, Rows, transposed
from ricci_gui.engine.support.jit import compiled, inner

_MOST_LABELS = 2**19
_LOW_BITS = 22  # of a double, which the hash leaves out so that near values meet
_MOST_PROBES = 32
_FORWARD, _BACKWARD, _LENGTH = range(3)
_FAILED = -1


class Arcs(NamedTuple):
    """The arcs out of each state. Two share a label if they agree in P(x, y), P(y, x) and length."""

    start: Array
    target: Array
    label: Array  # well scattered, so that it can be hashed by one product


@inner
def scattered(bits: np.uint64) -> np.uint64:
    """A one-to-one map in which every bit depends on every other (the finaliser of SplitMix64)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def _label_arcs(
    rows: Rows, back: Rows, graph: Graph, tolerance: float, slots: Array, known: Array, arcs: Arcs
) -> float:
    """Fill `arcs`. Gives the largest relative difference within a label, or _FAILED if labels abound.

    `slots` is an empty hash table, and `known` has room for each label's three numbers.
    """
    size = len(rows.start) - 1
    arc_to = np.full(size, -1)
    numbers = np.zeros((size, 3))  # of the arcs out of the present state, by their target
    bits = numbers.view(np.uint64)
    mask = np.uint64(len(slots) - 1)
    count = 0
    labels = 0
    spread = 0.0
    for x in range(size):
        first = count
        for kind in range(3):
            start = rows.start if kind == _FORWARD else back.start if kind == _BACKWARD else graph.start
            column = (
                rows.column if kind == _FORWARD else back.column if kind == _BACKWARD else graph.neighbour
            )
            value = rows.value if kind == _FORWARD else back.value
            for entry in range(start[x], start[x + 1]):
                y = column[entry]
                if arc_to[y] < first:
                    arc_to[y] = count
                    arcs.target[count] = y
                    count += 1
                numbers[y, kind] = graph.length[graph.via[entry]] if kind == _LENGTH else value[entry]
        arcs.start[x + 1] = count

        for arc in range(first, count):
            y = arcs.target[arc]
            key = np.uint64(0)
            for kind in range(3):
                rounded = (bits[y, kind] + np.uint64(1 << (_LOW_BITS - 1))) >> np.uint64(_LOW_BITS)
                key = scattered(key + rounded)
            label = labels
            for probe in range(_MOST_PROBES):
                slot = (key + np.uint64(probe)) & mask
                if slots[slot] < 0:
                    slots[slot] = label
                    break
                difference = 0.0
                for kind in range(3):
                    other = known[slots[slot], kind]
                    if other != numbers[y, kind]:
                        difference = max(difference, abs(numbers[y, kind] - other) / other)
                if difference <= tolerance:
                    label = slots[slot]
                    spread = max(spread, 2 * difference)
                    break
            if label == len(known):
                return _FAILED
            for kind in range(3):
                if label == labels:
                    known[label, kind] = numbers[y, kind]
                numbers[y, kind] = 0.0
            labels = max(labels, label + 1)
            # The low bits are the label's number, so no two labels are equal.
            high = scattered(np.uint64(label)) * np.uint64(_MOST_LABELS)
            arcs.label[arc] = high + np.uint64(label)
    return spread


def labelled_arcs(rows: Rows, graph: Graph, tolerance: float) -> tuple[Arcs, float] | None:
    """The arcs, and the largest relative difference between numbers that share a label.

    None if so many labels differ that no symmetry would be of use.
    """
    room = 2 * len(rows.value) + len(graph.neighbour)
    arcs = Arcs(np.zeros(len(rows.start), np.int64), np.empty(room, np.uint32), np.empty(room, np.uint32))
    known = np.empty((min(room, _MOST_LABELS), 3))
    slots = np.full(2 << len(known).bit_length(), -1, np.int32)
    spread = _label_arcs(rows, transposed(rows), graph, tolerance, slots, known, arcs)
    if spread == _FAILED:
        return None
    count = arcs.start[-1]
    return Arcs(arcs.start, arcs.target[:count], arcs.label[:count]), spread


@compiled
def find_arcs(arcs: Arcs, pairs: Array) -> Array:
    """The arc of each pair (x, y), or −1. It is quickest if pairs with one x stand together."""
    arc_to = np.full(len(arcs.start) - 1, -1)
    found = np.empty(len(pairs), np.int32)
    for index in range(len(pairs)):
        x = pairs[index, 0]
        if index == 0 or x != pairs[index - 1, 0]:
            for arc in range(arcs.start[x], arcs.start[x + 1]):
                arc_to[arcs.target[arc]] = arc
        arc = arc_to[pairs[index, 1]]
        found[index] = arc if arcs.start[x] <= arc < arcs.start[x + 1] else -1
    return found


@compiled
def move_arcs(arcs: Arcs, image: Array, moved: Array) -> bool:
    """Whether the permutation `image` keeps every label. If so, `moved` holds the image of each arc."""
    start, target, label = arcs
    arc_to = np.full(len(image), -1, np.int32)
    for x in range(len(image)):
        first = start[image[x]]
        last = start[image[x] + 1]
        for arc in range(first, last):
            arc_to[target[arc]] = arc
        for arc in range(start[x], start[x + 1]):
            other = arc_to[image[target[arc]]]
            if not first <= other < last or label[other] != label[arc]:
                return False
            moved[arc] = other
    return True
