"""The largest flow from some sources to some sinks, in whole numbers, along arcs with no limit.

Sets of sources and of sinks are bit sets, so a search tries 64 arcs at a time.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.jit import inner, uncompiled

WORD = 64  # bits
_ONE = np.uint64(1)
_NONE = -1


class Network(NamedTuple):
    """The caller fills the first four fields, and a flow uses up the three after `joined`."""

    joined: Array  # for each source, a set of sinks
    left: Array  # at each source
    room: Array  # at each sink
    has_room: Array  # a set of sinks
    flow: Array  # from a source to a sink, where `senders` says that there is any
    senders: Array  # for each sink, a set of sources
    cut_sinks: Array  # all that the sources with mass left can reach
    cut_sources: Array
    seen_sinks: Array  # the same, with what the present search has reached
    seen_sources: Array
    queue: Array
    source_before: Array  # of each sink that it has reached
    sink_before: Array  # of each source


@inner
def words_for(count: int) -> int:
    return (count + WORD - 1) // WORD


@inner
def bit(member: int) -> np.uint64:
    """Its mark in its own word."""
    return _ONE << np.uint64(member & (WORD - 1))


@inner
def _least(word: int, bits: np.uint64) -> int:
    return WORD * word + int(np.int64(trailing_zeros(bits)))  # type: ignore[call-arg]


def new_network(sources: int, sinks: int) -> Network:
    """With room for so many."""
    source_words = uncompiled(words_for)(sources)
    sink_words = uncompiled(words_for)(sinks)
    return Network(
        joined=np.empty((sources, sink_words), np.uint64),
        left=np.empty(sources, np.int64),
        room=np.empty(sinks, np.int64),
        has_room=np.empty(sink_words, np.uint64),
        flow=np.empty((sources, sinks), np.int64),
        senders=np.empty((source_words, sinks), np.uint64),
        cut_sinks=np.empty(sink_words, np.uint64),
        cut_sources=np.empty(source_words, np.uint64),
        seen_sinks=np.empty(sink_words, np.uint64),
        seen_sources=np.empty(source_words, np.uint64),
        queue=np.empty(sources, np.int64),
        source_before=np.empty(sinks, np.int64),
        sink_before=np.empty(sources, np.int64),
    )


@inner
def _fill_greedily(network: Network, sources: int, sinks: int) -> int:
    joined, left, room, has_room, flow, senders = network[:6]
    for word in range(words_for(sinks)):
        network.cut_sinks[word] = 0
    for word in range(words_for(sources)):
        network.cut_sources[word] = 0
        for sink in range(sinks):
            senders[word, sink] = 0
    total = 0
    for source in range(sources):
        for word in range(words_for(sinks)):
            free = joined[source, word] & has_room[word]
            while free and left[source]:
                sink = _least(word, free)
                free &= free - _ONE
                moved = min(left[source], room[sink])
                flow[source, sink] = moved
                senders[source // WORD, sink] |= bit(source)
                left[source] -= moved
                room[sink] -= moved
                total += moved
                if not room[sink]:
                    has_room[word] ^= bit(sink)
    return total


@inner
def _search(network: Network, root: int, source_words: int, sink_words: int) -> int:
    """The nearest sink with room, along arcs and against flows. If there is none, the cut grows."""
    joined, _, _, has_room, _, senders, cut_sinks, cut_sources, seen_sinks, seen_sources = network[:10]
    queue, source_before, sink_before = network[10:]
    for word in range(sink_words):
        seen_sinks[word] = cut_sinks[word]
    for word in range(source_words):
        seen_sources[word] = cut_sources[word]
    seen_sources[root // WORD] |= bit(root)
    queue[0] = root
    head = 0
    tail = 1
    while head < tail:
        for word in range(sink_words):
            new = joined[queue[head], word] & ~seen_sinks[word]
            seen_sinks[word] |= new
            while new:
                sink = _least(word, new)
                new &= new - _ONE
                source_before[sink] = queue[head]
                for part in range(source_words):
                    found = senders[part, sink] & ~seen_sources[part]
                    seen_sources[part] |= found
                    while found:
                        source = _least(part, found)
                        found &= found - _ONE
                        sink_before[source] = sink
                        queue[tail] = source
                        tail += 1
                        for other in range(sink_words):
                            free = joined[source, other] & has_room[other]
                            if free:
                                source_before[_least(other, free)] = source
                                return _least(other, free)
        head += 1
    for word in range(sink_words):
        cut_sinks[word] = seen_sinks[word]
    for word in range(source_words):
        cut_sources[word] = seen_sources[word]
    return _NONE


@inner
def _augment(network: Network, root: int, end: int) -> int:
    """Send as much as the path that the search found can take."""
    _, left, room, has_room, flow, senders = network[:6]
    _, source_before, sink_before = network[10:]
    moved = min(left[root], room[end])
    source = source_before[end]
    while source != root:
        moved = min(moved, flow[source, sink_before[source]])
        source = source_before[sink_before[source]]
    sink = end
    while True:
        source = source_before[sink]
        if not senders[source // WORD, sink] & bit(source):
            flow[source, sink] = 0
        flow[source, sink] += moved
        senders[source // WORD, sink] |= bit(source)
        if source == root:
            break
        sink = sink_before[source]
        flow[source, sink] -= moved
        if not flow[source, sink]:
            senders[source // WORD, sink] ^= bit(source)
    left[root] -= moved
    room[end] -= moved
    if not room[end]:
        has_room[end // WORD] ^= bit(end)
    return moved


@inner
def largest_flow(network: Network, sources: int, sinks: int) -> int:
    """Its value. The sinks in the cut, with the sources outside it, are then a least cover of the arcs."""
    total = _fill_greedily(network, sources, sinks)
    # A source with mass left has now no sink with room beside it.
    for root in range(sources):
        while network.left[root] and not network.cut_sources[root // WORD] & bit(root):
            end = _search(network, root, words_for(sources), words_for(sinks))
            if end != _NONE:
                total += _augment(network, root, end)
    return total
