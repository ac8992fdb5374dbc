"""Colour refinement: the coarsest equitable partition in which some states stand alone.

A partition is equitable if two states of one cell have as many arcs of each label into any cell.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.symmetry.arcs import Arcs, scattered

_MOST_ROUNDS = 40
_UNSEEN, _QUEUED, _DONE = range(3)
_LARGE_LAYER = 64  # holds over one state in so many


class Partition(NamedTuple):
    """Cells are numbered in the order of their first members."""

    cell: Array  # of each member
    first: Array  # member of each cell
    sizes: Array


class Colouring(NamedTuple):
    """States by their colours, which do not depend on how the states are numbered."""

    colour: Array
    partition: Partition

    def least_of(self, cells: Array) -> Array:
        """The states of whichever of these cells has the least colour."""
        cell, first, _ = self.partition
        return np.flatnonzero(cell == cells[self.colour[first[cells]].argmin()])


@compiled
def _number_cells(keys: Array, slots: Array, cell: Array, first: Array, sizes: Array) -> int:
    mask = np.uint64(len(slots) - 1)
    count = 0
    for member in range(len(keys)):
        slot = scattered(keys[member]) & mask
        while slots[slot] >= 0 and keys[first[slots[slot]]] != keys[member]:
            slot = (slot + np.uint64(1)) & mask
        if slots[slot] < 0:
            slots[slot] = count
            first[count] = member
            sizes[count] = 0
            count += 1
        cell[member] = slots[slot]
        sizes[slots[slot]] += 1
    return count


def partition_by(keys: Array) -> Partition:
    """Members with equal keys share a cell."""
    cell, first, sizes = (np.empty(len(keys), np.int32) for _ in Partition._fields)
    slots = np.full(1 << (3 * len(keys) // 2).bit_length(), -1, np.int32)
    count = _number_cells(np.asarray(keys, np.uint64), slots, cell, first, sizes)
    return Partition(cell, first[:count].copy(), sizes[:count].copy())


@compiled
def _recolour(arcs: Arcs, sources: Array, colour: Array) -> None:
    """Hash each state's colour with those of its neighbours, layer by layer outwards from the sources.

    A layer sees the new colours of the one before, so one pass carries news across the whole graph.
    """
    start, target, label = arcs
    size = len(colour)
    queue = np.empty(size, np.uint32)
    fresh = np.empty(size, np.uint64)
    stage = np.full(size, _UNSEEN, np.uint8)
    for place in range(len(sources)):
        queue[place] = sources[place]
        stage[sources[place]] = _QUEUED
    head = 0
    tail = len(sources)
    while head < size:
        # A large layer is put in order, for the memory's sake. The states out of reach make a last one.
        if head == tail or tail - head > size // _LARGE_LAYER:
            wanted = _UNSEEN if head == tail else _QUEUED
            tail = head
            for x in range(size):
                if stage[x] == wanted:
                    queue[tail] = x
                    tail += 1
        end = tail
        for place in range(head, end):
            stage[queue[place]] = _DONE
        for place in range(head, end):
            x = queue[place]
            total = scattered(colour[x] + np.uint64(end))
            for arc in range(np.uint64(start[x]), np.uint64(start[x + 1])):
                y = target[arc]
                total += colour[y] * (np.uint64(2) * np.uint64(label[arc]) + np.uint64(1))
                if stage[y] == _UNSEEN:
                    stage[y] = _QUEUED
                    queue[tail] = y
                    tail += 1
            fresh[place] = scattered(total)
        for place in range(head, end):
            colour[queue[place]] = fresh[place]
        head = end


@compiled
def _is_equitable(arcs: Arcs, partition: Partition) -> bool:
    """Counts each state's arcs by their kind, which is a label and a cell, against its cell's first state."""
    start, target, label = arcs
    cell, first, _ = partition
    # Each cell has a hash table of its first state's kinds, which is at most half full.
    table = np.zeros(len(first) + 1, np.int64)
    for index in range(len(first)):
        room = 2
        while room < 2 * (start[first[index] + 1] - start[first[index]]):
            room *= 2
        table[index + 1] = table[index] + (room if partition.sizes[index] > 1 else 0)
    kinds = np.zeros(table[-1], np.uint64)
    wanted = np.zeros(table[-1], np.int32)
    seen = np.zeros(table[-1], np.int32)
    members = np.zeros(len(first), np.int32)
    for x in range(len(cell)):
        own = cell[x]
        if partition.sizes[own] == 1:
            continue
        if start[x + 1] - start[x] != start[first[own] + 1] - start[first[own]]:
            return False
        members[own] += 1
        member = members[own]
        base = np.uint64(table[own])
        mask = np.uint64(table[own + 1] - table[own] - 1)
        for arc in range(np.uint64(start[x]), np.uint64(start[x + 1])):
            kind = (np.uint64(cell[target[arc]] + 1) << np.uint64(32)) | np.uint64(label[arc])
            place = (kind * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40)
            slot = base + (place & mask)
            while kinds[slot] != kind and kinds[slot] != 0:
                place += np.uint64(1)
                slot = base + (place & mask)
            if member == 1:
                kinds[slot] = kind
                wanted[slot] += 1
            seen[slot] += 1
            if seen[slot] > member * wanted[slot]:
                return False
    return True


def apart(count: int) -> Partition:
    """Each member in a cell of its own."""
    members = np.arange(count, dtype=np.int32)
    return Partition(members, members, np.ones(count, np.int32))


def one_colour(size: int) -> Colouring:
    partition = Partition(np.zeros(size, np.int32), np.zeros(1, np.int32), np.full(1, size, np.int32))
    return Colouring(np.ones(size, np.uint64), partition)


def refined(arcs: Arcs, coarse: Colouring, pinned: Sequence[int], most_cells: float) -> Colouring | None:
    """An equitable colouring in which each pinned state is alone. None if there would be too many cells."""
    colour = coarse.colour.copy()
    for rank, state in enumerate(pinned, 1):
        colour[state] = rank
    sources = np.array(pinned, np.int64)
    before = coarse.partition
    for _ in range(_MOST_ROUNDS):
        _recolour(arcs, sources, colour)
        found = Colouring(colour, partition_by(colour))
        cell, first, sizes = found.partition
        if len(first) > most_cells:
            return None
        if _is_equitable(arcs, found.partition):
            is_alone = all(sizes[cell[state]] == 1 for state in pinned)
            return found if is_alone else None
        # The next round spreads from the smallest piece that this one split off.
        pieces = np.flatnonzero(sizes < before.sizes[before.cell[first]])
        if not len(pieces):
            return None
        sources = found.least_of(pieces[sizes[pieces] == sizes[pieces].min()])
        before = found.partition
    return None
