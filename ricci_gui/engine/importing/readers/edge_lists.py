"""Edge lists in a grid of cells, and telling them from matrices."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ricci_gui.engine.importing.choices import FROM_COLUMN, TO_COLUMN, VALUE_COLUMN, Reading
from ricci_gui.engine.importing.readers.cells import Grid, Row, filled, is_number, is_whole
from ricci_gui.engine.importing.readers.columns import Column, Records, interleaved, respelled
from ricci_gui.engine.importing.readers.contents import Network, check_edges
from ricci_gui.engine.importing.readers.roles import Heading, body_start
from ricci_gui.engine.support.errors import InputError, Remedy

_SOURCES = {"source", "from", "src", "node1", "origin", "tail", "fromnodeid", "node_1"}
_TARGETS = {"target", "to", "dst", "node2", "destination", "dest", "head", "tonodeid", "node_2"}
WEIGHT_NAMES = ("weight", "value", "length", "distance", "count", "probability", "prob", "rate", "w")
_NETWORKX_WEIGHT = re.compile(r"""['"]weight['"]:\s*(?:np\.\w+\()?([-+.\deE]+)""")


def _named_columns(head: list[Row]) -> tuple[int, int, int, int | None] | None:
    """The header's index, and its columns for the source, the target and the weight."""
    for index, (_, cells) in enumerate(head[:6]):
        names = [cell.lower().lstrip("#") for cell in cells]
        source, target = (
            next((i for i, name in enumerate(names) if name in words), None) for words in (_SOURCES, _TARGETS)
        )
        if source is not None and target is not None:
            others = [i for i, name in enumerate(names) if name and i > max(source, target)]
            fallback = (
                others[0] if len(others) == 1 and is_number("".join(head[-1][1][others[0] :])) else None
            )
            return (
                index,
                source,
                target,
                next((names.index(name) for name in WEIGHT_NAMES if name in names), fallback),
            )
    return None


def has_named_ends(grid: Grid) -> bool:
    return _named_columns(grid.head) is not None


def _body(head: list[Row]) -> list[list[str]]:
    return [cells for _, cells in head[body_start(head) :]]


def is_edge_list(grid: Grid) -> bool:
    """A square table of numbers is a matrix; two names and perhaps a number on each row are edges."""
    head = grid.head
    if not head:
        return False
    if _named_columns(head):
        return True
    rows = [cells[:2] if cells[2:3] and cells[2].startswith("{") else cells for cells in _body(head)]
    width = max(len(filled(cells)) for cells in rows)
    if not 2 <= width <= 3 or any(len(filled(cells[:2])) < 2 or any(cells[3:]) for cells in rows):
        return False
    later = rows[1:] or rows
    if 2 * sum(not is_number(cells[1]) for cells in later) > len(later) or (
        width == 2 and not is_number(later[-1][0])
    ):
        return True
    has_header = not any(map(is_number, rows[0]))
    data = rows[1:] if has_header else rows
    if len(data) == width or not all(is_whole(cells[0]) and is_whole(cells[1]) for cells in data):
        return False
    if has_header and len(data) == width - 1:
        return False
    if (
        not has_header
        and len(data) == width + 1
        and filled(rows[0]) == [str(i) for i in range(width)]
        and width == 3
    ):
        remedies = [Remedy("A matrix", {"read_as": "matrix"}), Remedy("An edge list", {"read_as": "edges"})]
        raise InputError(
            "This could be a matrix under the header 0, 1, 2, or a list of weighted edges", remedies
        )
    return True


class _Layout(NamedTuple):
    skip: int  # rows
    source: int
    target: int
    weight: int | None
    directed: bool = False


def _named_layout(head: list[Row], header: int, *places: int | None) -> _Layout:
    skip = header + 1
    last = head[-1][1]
    # R names all columns but the first, which holds the row names.
    shift = int(len(head) > skip and len(last) == len(head[header][1]) + 1 and last[-1] != "")
    source, target, weight = (None if place is None else place + shift for place in places)
    assert source is not None and target is not None
    directed = any(cell.lower() == "directed" for cell in last[max(source, target) + 1 :])
    directed |= any(cell.lower().startswith("prob") for cell in head[header][1])
    return _Layout(skip, source, target, weight, directed)


def _plain_layout(head: list[Row], header: str) -> _Layout:
    rows = _body(head)
    first = rows[0]
    has_text_weight = len(filled(first)) > 2 and not is_number(first[2]) and not first[2].startswith("{")
    names_numbers = not any(map(is_number, first)) and all(
        is_whole(cell) for cells in rows[1:] for cell in cells[:2]
    )
    has_header = has_text_weight or names_numbers if header == "auto" else header == "yes"
    return _Layout(len(head) - len(rows) + (len(rows) > 1 and has_header), 0, 1, 2)


def _layout(grid: Grid, reading: Reading) -> _Layout:
    if reading.from_column and reading.to_column:
        heading = Heading.of(grid, reading)
        source, target = chosen_ends(heading)
        weight = heading.chosen(VALUE_COLUMN) if reading.value_column else None
        return _Layout(len(grid.head) - len(heading.rows), source, target, weight)
    named = _named_columns(grid.head)
    return _named_layout(grid.head, *named) if named else _plain_layout(grid.head, reading.header)


def chosen_ends(heading: Heading) -> tuple[int, int]:
    source = heading.chosen(FROM_COLUMN)
    target = heading.chosen(TO_COLUMN)
    if source is None or target is None or source == target:
        raise InputError("from_column and to_column must be two different columns")
    return source, target


def _with_plain_weights(grid: Grid) -> Grid:
    """networkx writes a dict of attributes after each edge."""

    def rows() -> Iterator[Row]:
        for line, cells in grid.rows():
            if cells[2:3] and cells[2].startswith("{"):
                match = _NETWORKX_WEIGHT.search(" ".join(cells[2:]))
                cells = [*cells[:2], match[1] if match else ""]
            yield line, cells

    return replace(grid, rows=rows, raw=None) if has_attributes(grid) else grid


def has_attributes(grid: Grid) -> bool:
    return any(cells[2].startswith("{") for _, cells in grid.head if cells[2:])


def both_ends(records: Records, source: int, target: int, what: str) -> Column:
    """The ends of each row in turn."""
    ends = interleaved(records.columns[source], records.columns[target])
    is_empty = ends.holds(frozenset([""]))
    if is_empty.any():
        raise InputError(
            f"Line {records.line_of(int(is_empty.argmax()) // 2)} does not name both ends of {what}"
        )
    return ends


def read_edge_list(grid: Grid, reading: Reading) -> Network:
    head = grid.head
    if not head:
        raise InputError("The file is empty")
    skip, source, target, weight, directed = _layout(grid, reading)
    notices = ["The file was read as a list of edges."]
    if skip:
        notices.append(f"The edges start on line {head[min(skip, len(head) - 1)][0]}.")
    places = [source, target] if weight is None else [source, target, weight]
    records = Records.of(_with_plain_weights(grid), head[skip - 1][0] if skip else 0, places)
    check_edges(0, len(records))
    ends, spelt = respelled(both_ends(records, source, target, "an edge"), reading.spelling)
    weights = np.full(len(records), np.nan) if weight is None else records.numbers(weight)
    may_have_a_header = not skip and reading.header == "auto" and not any(map(is_number, head[0][1]))
    pairs = ends.codes.reshape(-1, 2).astype(np.int64)
    return Network(ends.names, pairs, weights, directed, (*notices, *spelt), may_have_a_header)
