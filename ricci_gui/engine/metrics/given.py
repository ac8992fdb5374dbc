"""Metrics on a listed chain that need no search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.importing import distances
from ricci_gui.engine.importing.readers.contents import table_of
from ricci_gui.engine.markov.metric import DiscreteMetric, Metric, TableMetric, hop_metric
from ricci_gui.engine.support.arithmetic import Arithmetic
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, quoted


def hops(chain: ListedChain) -> Metric:
    moves = chain.kernel.powers.moves
    if chain.metric.counts_hops(moves) and chain.metric.least() == 1:
        return chain.metric
    distances.check_connected(chain.labels, moves, "move")
    return hop_metric(chain.size, moves)


def discrete(chain: ListedChain) -> Metric:
    distances.check_table_size(chain.size)
    return DiscreteMetric(chain.size)


def are_words(labels: Sequence[Any]) -> bool:
    """Whether they are texts or lists, all of one length, and longer than a letter."""
    lengths = {len(label) if isinstance(label, str | tuple) else 0 for label in labels}
    return len(lengths) == 1 and lengths.pop() > 1


def hamming(chain: ListedChain) -> Metric:
    """The number of places at which two states differ."""
    distances.check_table_size(chain.size)
    if not are_words(chain.labels):
        raise InputError("Hamming's distance needs states that are words or lists, all of one length")
    table = np.zeros((chain.size, chain.size), np.int32)
    for letters in zip(*chain.labels, strict=True):
        codes: dict[Any, int] = {}
        place = np.array([codes.setdefault(letter, len(codes)) for letter in letters])
        table += place[:, None] != place
    if chain.size > 1 and np.count_nonzero(table) < chain.size * (chain.size - 1):
        raise InputError("Two states are spelt alike, so Hamming's distance between them would be zero")
    return TableMetric(table)


def levels(chain: ListedChain) -> tuple[str, Array]:
    """What x and y stand for in a typed length, in words and for each state."""
    if chain.levels:
        return chain.levels.title.replace(" j", "", 1), chain.levels.values
    return "number in the list of states, from 0", np.arange(chain.size)


def typed(chain: ListedChain, text: str, c: float) -> Metric:
    """Shortest paths along the moves, whose lengths a formula gives."""
    moves = chain.kernel.powers.moves
    distances.check_connected(chain.labels, moves, "move")
    if not len(moves):
        return chain.metric
    x, y = np.sort(levels(chain)[1][moves], axis=1).T
    p = chain.matrix.maximum(chain.matrix.T)[moves[:, 0], moves[:, 1]]
    lengths = Arithmetic(text, "xypc", "x, y, p, c").values({"x": x, "y": y, "p": p, "c": c}, x.shape)
    is_usable = (lengths > 0) & np.isfinite(lengths)
    if not is_usable.all():
        at = int(is_usable.argmin())
        raise InputError(
            f"The length {quoted(text)} must be positive, and is {lengths[at]:g} "
            f"at x = {x[at]}, y = {y[at]}, p = {p[at]:g}"
        )
    distances.check_range(lengths)
    return Metric(chain.size, moves, lengths)


def from_python(chain: ListedChain, given: Any) -> Metric:
    """From an n × n array, or from lengths by pairs of labels."""
    if not isinstance(given, Mapping):
        return distances.from_table(table_of(given), chain.labels, np.arange(chain.size), False, [])
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in given):
        raise InputError("The lengths must be given by pairs of states, as in {(x, y): length}")
    ends = np.array([[chain.index(x), chain.index(y)] for x, y in given], np.int64).reshape(-1, 2)
    try:
        lengths = np.array(list(given.values()), float).reshape(len(ends))
    except (TypeError, ValueError) as error:
        raise InputError("Each length must be a number") from error
    return distances.from_lengths(chain.labels, ends, lengths)
