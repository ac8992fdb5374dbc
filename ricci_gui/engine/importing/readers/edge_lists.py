"""Edge lists in a grid of cells, and telling them from matrices."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ricci_gui.engine.importing.readers.cells import Grid, Row, is_number, is_whole
from ricci_gui.engine.importing.readers.contents import Network, network_of
from ricci_gui.engine.importing.readers.tables import HEAD_ROWS, filled
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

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


def _body(head: list[Row]) -> list[list[str]]:
    """Without the titles above it, which are of another width than the last rows."""
    widths = [len(filled(cells)) for _, cells in head]
    usual = {widths[-1], *widths[(len(widths) + 1) // 2 :]}
    first = next(
        i
        for i, width in enumerate(widths)
        if width in usual or head[i][1][:1] == [""] or all(map(is_number, filled(head[i][1])))
    )
    ends = {cell for _, cells in head[first:] for cell in cells[:2]}
    if first and widths[first - 1] > 1 and not ends.isdisjoint(filled(head[first - 1][1])[:2]):
        first -= 1  # an edge with or without a weight, unlike the rest
    return [cells for _, cells in head[first:]]


def is_edge_list(grid: Grid) -> bool:
    """A square table of numbers is a matrix; two names and perhaps a number on each row are edges."""
    head = list(islice(grid.rows(), HEAD_ROWS))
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


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _respelled(network: Network, spelling: str) -> Network:
    """Typed names that differ only in letter case may be one state or two."""
    index: dict[str, int] = {}
    first = np.array([index.setdefault(_loosely(name), i) for i, name in enumerate(network.labels)])
    if len(index) == len(first) or spelling == "distinct":
        return network
    kept, state = np.unique(first, return_inverse=True)
    twin = int(np.argmax(first != np.arange(len(first))))
    names = f"{quoted(network.labels[first[twin]])} and {quoted(network.labels[twin])}"
    if spelling == "ask":
        remedies = [
            Remedy("One state", {"spelling": "merge"}),
            Remedy("Two states", {"spelling": "distinct"}),
        ]
        raise InputError(f"Are {names} one state or two?", remedies)
    notices = (*network.notices, f"Names such as {names} were taken for one state.")
    return replace(
        network, labels=[network.labels[i] for i in kept.tolist()], ends=state[network.ends], notices=notices
    )


def read_edge_list(grid: Grid, spelling: str) -> Network:
    head = list(islice(grid.rows(), HEAD_ROWS))
    notices = ["The file was read as a list of edges."]
    if not head:
        raise InputError("The file is empty")
    named = _named_columns(head)
    directed = False
    weight: int | None
    if named:
        header, source, target, weight = named
        skip = header + 1
        # R names all columns but the first, which holds the row names.
        shift = int(
            len(head) > skip and len(head[-1][1]) == len(head[header][1]) + 1 and head[-1][1][-1] != ""
        )
        source = source + shift
        target = target + shift
        weight = None if weight is None else weight + shift
        directed = any(cell.lower() == "directed" for cell in head[-1][1][max(source, target) + 1 :])
        directed |= any(cell.lower().startswith("prob") for cell in head[header][1])
    else:
        rows = _body(head)
        source, target, weight = (0, 1, 2)
        has_text_weight = (
            len(filled(rows[0])) > 2 and not is_number(rows[0][2]) and not rows[0][2].startswith("{")
        )
        names_numbers = not any(map(is_number, rows[0])) and all(
            is_whole(cell) for cells in rows[1:] for cell in cells[:2]
        )
        skip = len(head) - len(rows)
        if len(rows) > 1 and (has_text_weight or names_numbers):  # the first row is a header
            skip += 1
    if skip:
        notices.append(f"The edges start on line {head[min(skip, len(head) - 1)][0]}.")

    def edges() -> Iterator[tuple[str, str, float]]:
        for line, cells in islice(grid.rows(), skip, None):
            if len(cells) <= max(source, target) or not cells[source] or not cells[target]:
                raise InputError(f"Line {line} does not name both ends of an edge")
            text = cells[weight] if weight is not None and weight < len(cells) else ""
            if text.startswith("{"):  # as networkx writes attributes
                match = _NETWORKX_WEIGHT.search(" ".join(cells[2:]))
                text = match[1] if match else ""
            yield (
                cells[source],
                cells[target],
                grid.number(text, line, (weight or 0) + 1) if text else math.nan,
            )

    return _respelled(network_of(edges(), directed, notices=notices), spelling)
