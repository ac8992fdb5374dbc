"""The metric of an imported chain."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.importing.readers.contents import Network, Table, rows_by_name
from ricci_gui.engine.markov.metric import MOST_TABLE_STATES, DiscreteMetric, Metric, TableMetric
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

_RANGE = (1e-60, 1e60)
_ROUNDING = 1e-6  # covers single precision


def check_table_size(size: int) -> None:
    if size > MOST_TABLE_STATES:
        raise InputError(
            f"This metric needs all distances, which are kept for up to {MOST_TABLE_STATES:,} states",
            [Remedy("Use hops", {"metric": "hops"})],
        )


def check_range(lengths: Array) -> None:
    if len(lengths) and not _RANGE[0] <= lengths.min() <= lengths.max() <= _RANGE[1]:
        raise InputError("Distances must lie between 1e-60 and 1e60: change their unit")


def _pair(labels: Sequence[Any], mask: Array) -> tuple[int, int, str]:
    x, y = np.argwhere(mask)[0]
    return x, y, f"d({quoted(labels[x])}, {quoted(labels[y])})"


def from_table(
    given: Table, all_labels: Sequence[Any], kept: Array, closure: bool, notices: list[Notice]
) -> Metric:
    """The metric on the `kept` states, from a table on all of them. With `closure`, its shortest paths."""
    check_table_size(len(kept))
    labels = [all_labels[state] for state in kept]
    if given.labels is None and given.numbers.shape[0] != len(all_labels):
        raise InputError(
            f"The distance matrix has {given.numbers.shape[0]} rows, for {len(all_labels)} states"
        )
    if given.labels is not None:
        kept = np.array(rows_by_name(given.labels, labels))
    table = given.numbers[kept][:, kept].toarray()
    apart = ~np.eye(len(kept), dtype=bool)
    if not np.triu(table).any() or not np.tril(table).any():  # one triangle is filled in, as R prints it
        table = table + table.T
    uneven = np.abs(table - table.T) > _ROUNDING * np.abs(table)
    for wrong, cause in (
        (table < 0, "is negative"),
        ((table != 0) & ~apart, "is not zero"),
        ((table == 0) & apart, "is zero, though the states differ"),
        (uneven, "differs from the way back: the distances are not symmetric"),
    ):
        if wrong.any():
            x, y, name = _pair(labels, wrong)
            raise InputError(f"{name} = {table[x, y]:g} {cause}")
    check_range(table[apart])
    table = (table + table.T) / 2
    if len(kept) == 1 or np.ptp(table[apart]) == 0:
        return DiscreteMetric(len(kept), float(table.max()) or 1.0)
    try:
        return TableMetric(table, labels)
    except InputError:
        if not closure and len(kept) > 1500:
            raise
        closed = csgraph.floyd_warshall(sparse.csr_array(table), directed=False)
        change = float(np.max(1 - closed[apart] / table[apart]))
        if not closure and change > _ROUNDING:
            raise
    notices.append(
        Notice(
            f"The distances were replaced by shortest paths; the largest change is {100 * change:.2g}%.",
            is_about_the_metric=True,
        )
    )
    return TableMetric(closed)


def from_coordinates(points: Array, labels: Sequence[Any]) -> Metric:
    """d(x, y) = ‖p_x − p_y‖, for an n × m array of points."""
    from scipy.spatial.distance import cdist

    check_table_size(len(points))
    table = cdist(points, points)
    apart = ~np.eye(len(points), dtype=bool)
    if ((table == 0) & apart).any():
        raise InputError(
            f"{_pair(labels, (table == 0) & apart)[2]} is zero: the two states have the same coordinates"
        )
    check_range(table[apart])
    return TableMetric(table)


def check_connected(labels: Sequence[Any], ends: Array, link: str) -> None:
    joined = sparse.coo_array((np.ones(len(ends)), tuple(ends.T)), (len(labels), len(labels)))
    component = csgraph.connected_components(joined, directed=False)[1]
    if component.any():
        apart = labels[int(component.argmax())]
        raise InputError(
            f"No path of {link}s joins {quoted(labels[0])} and {quoted(apart)}, so they have no distance"
        )


def from_lengths(labels: Sequence[Any], ends: Array, lengths: Array) -> Metric:
    """Shortest paths along some pairs, which may be listed in both directions."""

    def name(edge: int) -> str:
        x, y = ends[edge]
        return f"The length between {quoted(labels[x])} and {quoted(labels[y])}"

    is_pair = (ends[:, 0] != ends[:, 1]) | (lengths != 0)  # d(x, x) = 0 goes without saying
    ends = np.sort(ends[is_pair], axis=1)
    lengths = lengths[is_pair]
    pairs, first, pair = np.unique(ends, axis=0, return_index=True, return_inverse=True)
    for is_wrong, cause in (
        (np.isnan(lengths), "is missing"),
        (ends[:, 0] == ends[:, 1], "must be zero"),
        (lengths <= 0, "must be positive"),
        (
            np.abs(lengths - lengths[first][pair]) > _ROUNDING * lengths,
            "is given twice, as two different numbers",
        ),
    ):
        if is_wrong.any():
            raise InputError(f"{name(int(is_wrong.argmax()))} {cause}")
    check_range(lengths)
    check_connected(labels, pairs, "length")
    return Metric(len(labels), pairs, lengths[first])


def from_file(
    given: Table | Network, all_labels: Sequence[Any], kept: Array, closure: bool, notices: list[Notice]
) -> Metric:
    """The metric on the `kept` states, from a table of distances or from a list of lengths."""
    if isinstance(given, Table):
        return from_table(given, all_labels, kept, closure, notices)
    places = np.full(len(all_labels), -1)
    places[kept] = np.arange(len(kept))
    ends = places[rows_by_name(all_labels, given.labels, "The chain has no state")][given.ends]
    is_kept = (ends >= 0).all(axis=1)
    return from_lengths([all_labels[state] for state in kept], ends[is_kept], given.weights[is_kept])
