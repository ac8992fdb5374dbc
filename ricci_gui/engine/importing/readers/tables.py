"""Finds the matrix in a grid of cells: titles, header, labels, and the numbers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from scipy import sparse

from ricci_gui.engine.importing.readers.cells import Grid, Row, filled, is_number, is_whole, listed_grid
from ricci_gui.engine.importing.readers.contents import (
    Table,
    check_distinct,
    check_size,
    rows_by_name,
    stacked,
)
from ricci_gui.engine.importing.readers.matching import counts_up, matched, not_square
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

_MOST_TITLES_NAMED = 3
_MOST_COLUMNS = 6_702


def _is_text_row(cells: list[str]) -> bool:
    """A title, a header or a note, as opposed to numbers with perhaps a label or a bad cell."""
    first, *rest = filled(cells)[:60]
    return not is_number(first) and 2 * sum(map(is_number, rest)) < max(len(rest), 1)


@dataclass
class Block:
    """The rows of numbers in a grid, with the text around them set aside."""

    header: list[str] | None
    firsts: list[str]  # each row's first cell, which may be its label
    numbers: sparse.csr_array  # the other cells
    lines: list[int]
    first_row: list[str]
    first_column: int
    first_blanks: list[int]  # for each row, the first column that is empty, or its width
    notices: list[str]


def _with_labels_first(grid: Grid) -> tuple[Grid, list[str]]:
    """Under a header, a column of text may stand anywhere: it is the labels, or else remarks."""
    head = grid.head
    width = len(head[-1][1]) if head else 0
    header, *body = [cells for _, cells in head if len(cells) == width and len(filled(cells)) > 1] or [[]]
    texts = [
        x
        for x in range(width)
        if body and any(cells[x] for cells in body) and not any(is_number(cells[x]) for cells in body)
    ]
    if not any(texts) or len(texts) == width or not _is_text_row(header):
        return grid, []
    # Labels are all different, and name the columns if any do.
    distinct = [x for x in texts if len({cells[x] for cells in body} - {""}) == len(body)]
    labels = [x for x in distinct if body[0][x] in header][:1] or distinct[:1]
    if labels and labels[0] > 0 and not any(header[: labels[0]]) and len(texts) == 1:
        return grid, []  # only a margin stands before them
    # Numbers with a unit or a typing slip are an error to report, not remarks to leave out.
    texts = [x for x in texts if x in labels or not all(any(map(str.isdigit, cells[x])) for cells in body)]
    order = labels + [x for x in range(width) if x not in texts and (header[x] or x > min(texts, default=0))]
    notices = [f"The text in column {x + 1} was left out." for x in texts if x not in labels]

    def rows() -> Iterator[Row]:
        for line, cells in grid.rows():
            moved = [cells[x] for x in order] if len(cells) == width else cells
            yield line, moved if any(moved) else cells

    return replace(grid, rows=rows, raw=None), notices


def _heading_rows(head: list[Row]) -> tuple[int, int | None]:
    """How many rows stand above the numbers, and which of them is the header, if any is."""
    last = head[-1][1]
    row_labels = {filled(cells)[0] for _, cells in head[1:] if not is_number(filled(cells)[0])}

    def is_preamble(cells: list[str]) -> bool:
        first, *rest = filled(cells)
        # A header may mix numbers and names; a title such as "Table 1" may look like a short row.
        is_short = len(rest) == 1 and not is_number(first) and len(filled(last)) > 2
        is_title = is_short and (len(cells) < len(last) or is_number(filled(last)[0]))
        return _is_text_row(cells) or is_title or not row_labels.isdisjoint(rest)

    skip = next((index for index, (_, cells) in enumerate(head) if not is_preamble(cells)), len(head))
    if skip == len(head):
        raise InputError(f"No numbers were found: line {head[-1][0]} reads {quoted(' '.join(last))}")
    header = next((index for index in reversed(range(skip)) if len(filled(head[index][1])) > 1), None)
    if header is None:
        is_one_column = skip > 0 and len(filled(last)) <= 2
        return skip, skip - 1 if is_one_column else None
    # Rows that hold only a label from the header are rows of zeros, not titles.
    if all(filled(cells)[0] in head[header][1] for _, cells in head[header + 1 : skip]):
        return header + 1, header
    return skip, header


def _leading_blanks(cells: list[str]) -> int:
    return next(index for index, cell in enumerate(cells) if cell)


def _fill(block: Block, grid: Grid, skip: int, margin: int, width: int) -> None:
    """With the rows after the first `skip`, and the columns from `margin` to `width`."""
    columns = []
    values = []
    note = None  # the line on which text began again
    for line, cells in islice(grid.rows(), skip, None):
        if (
            _is_text_row(cells)
            and filled(cells)[0] not in (block.header or ())
            and len(filled(cells)) != width - margin
        ):
            note = note or line
            continue
        if note:
            raise InputError(
                f"Line {note} is text in the middle of the table: does the file hold several tables?"
            )
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"The table is ragged: line {line} has {len(cells)} cells, and the others have {width}"
            )
        row = grid.numbers(cells[margin + 1 : width], line, margin + 2)
        columns.append(np.flatnonzero(row).astype(np.int32))
        values.append(row[columns[-1]])
        block.first_blanks.append([*cells[margin:width], ""].index(""))
        block.firsts.append(cells[margin])
        block.lines.append(line)
        check_size(len(values))
    if note:
        block.notices.append(f"The text from line {note} on was left out.")
    block.numbers = stacked(columns, values, width - margin - 1)


def find_block(grid: Grid) -> Block:
    """The first cell of each row is kept as text, since only the whole shape tells what it is."""
    grid, notices = _with_labels_first(grid)
    head = grid.head
    if not head:
        raise InputError("The file is empty")
    skip, header = _heading_rows(head)
    first_row = head[skip][1]
    margin = 0
    if header is not None and not is_number(filled(first_row)[0]):
        margin = min(_leading_blanks(cells) for _, cells in head[header:])
    width = Counter(len(cells) for _, cells in head[skip:]).most_common(1)[0][0]
    check_size(0, width**2 if width > _MOST_COLUMNS else 0)
    titles = [line for index, (line, _) in enumerate(head[:skip]) if index != header]
    notices += [f"Line {line} was taken for a title, and left out." for line in titles[:_MOST_TITLES_NAMED]]
    block = Block(
        header=None if header is None else head[header][1][margin:],
        firsts=[],
        numbers=sparse.csr_array((1, 1)),
        lines=[],
        first_row=first_row[margin:],
        first_column=margin + 1,
        first_blanks=[],
        notices=notices,
    )
    _fill(block, grid, skip, margin, width)
    return block


def _is_stochastic(numbers: sparse.csr_array) -> bool:
    return any(np.allclose(numbers.sum(axis=axis), total, rtol=0.03) for axis in (0, 1) for total in (1, 100))


def _has_numeric_header(block: Block, wanted: str) -> bool:
    """A header such as 0,1,2 looks like one more row."""
    if wanted != "auto":
        return wanted == "yes"
    corner = block.first_row[0]
    names = filled(block.first_row[1:])
    rows = block.firsts[1:]
    if corner and not is_number(corner) and all(map(is_whole, names)) and all(map(is_whole, rows)):
        return True
    if len(names) == len(rows) > 1 and set(names) == set(rows) and len(set(names)) == len(names):
        if _is_stochastic(block.numbers[1:]) or (not corner and min(block.first_blanks[1:]) > len(names)):
            return True
        if not corner and counts_up(names):
            remedies = [
                Remedy("They are labels", {"header": "yes"}),
                Remedy("They are entries", {"header": "no"}),
            ]
            raise InputError("The first row and column could be labels or entries", remedies)
    return len(rows) == len(names) + 1 and counts_up([corner, *names])


def with_first_column(grid: Grid, block: Block) -> sparse.csr_array:
    first = [
        [grid.number(cell, line, block.first_column)]
        for cell, line in zip(block.firsts, block.lines, strict=True)
    ]
    return sparse.hstack([sparse.csr_array(np.array(first)), block.numbers], format="csr")


def _has_corner(header: list[str], rows: list[str], used: int) -> bool:
    """Whether the header's first cell stands over the rows' labels, given how many columns are used."""
    if not header[0] or len(header) > max(used, len(rows)):
        return True
    return header[0] not in rows and len(header) > used


def as_printed_table(grid: Grid) -> Grid | None:
    """A table as R or pandas prints it, whose labels may be whole numbers, with an empty corner put in.

    Its header is indented and lacks a corner, or else a line under it holds only the name of the rows.
    """
    head = grid.head
    for index, (line, header) in enumerate(head[:_MOST_TITLES_NAMED]):
        below = [cells for _, cells in head[index + 1 :]]
        has_row_name = len(below) > 1 and len(filled(below[0])) == 1 and not is_number(filled(below[0])[0])
        below = below[has_row_name:]
        width = len(below[0]) if below else 0
        lacks_a_corner = len(header) == width - 1 and line in grid.indented
        if width < 3 or not (lacks_a_corner or (has_row_name and len(header) == width)):
            continue
        names = header[1 - width :]
        firsts = [cells[0] for cells in below]
        is_labelled = len(set(firsts)) == len(firsts) and (
            set(firsts) <= set(names) or set(names) <= set(firsts)
        )
        if is_labelled and all(len(cells) == width for cells in below) and is_whole(names[0]):
            skip = index + 1 + has_row_name
            heading = [(line, ["", *names])]
            return replace(grid, rows=lambda: chain(heading, islice(grid.rows(), skip, None)), raw=None)  # noqa: B023
    return None


def with_whole_labels(grid: Grid) -> Grid | None:
    """A printed table whose labels, such as "State 1", were split at their spaces."""
    rows = [cells for _, cells in grid.head]
    for start, header in enumerate(rows[:_MOST_TITLES_NAMED]):
        below = rows[start + 1 :]
        size = len(below)
        labels = [cells[:-size] for cells in below]
        if len(header) > size > 1 and all(labels) and list(chain.from_iterable(labels)) == header:
            names = list(map(" ".join, labels))
            body: list[list[object]] = [
                [name, *cells[-size:]] for name, cells in zip(names, below, strict=True)
            ]
            return listed_grid([["", *names], *body], grid.decimal)
    return None


def read_table(grid: Grid, header_choice: str = "auto", matching: str = "auto") -> Table:
    if printed := as_printed_table(grid):
        grid, header_choice = printed, "yes"
    elif grid.is_data and header_choice == "auto":
        header_choice = "no"
    block = find_block(grid)
    if block.header is None and len(block.lines) > 1 and _has_numeric_header(block, header_choice):
        block.header = block.first_row
        block.numbers = block.numbers[1:]
        del block.firsts[0], block.lines[0]
    height = len(block.lines)
    header = block.header
    while header and not header[-1]:
        header = header[:-1]
    used = int(block.numbers.indices.max(initial=-1)) + 1
    is_text = 2 * sum(bool(cell) and not is_number(cell) for cell in block.firsts) > height
    if header:
        has_label_column = len(header) == height + 1 or used == height or not header[0]
        has_label_column = has_label_column or set(block.firsts) == set(header)
    else:
        numberings = ([str(row + base) for row in range(height)] for base in (0, 1))
        has_label_column = used == height and block.firsts in numberings
    is_index = has_label_column and len(set(filled(block.firsts))) == height
    rows = block.firsts if is_text or is_index else None
    numbers, used = (block.numbers, used) if rows else (with_first_column(grid, block), used + 1)
    if header and rows and _has_corner(header, rows, used):
        header = header[1:]
    if header and not rows and not header[0]:  # the table starts further right
        blanks = len(header) - len(filled(header))
        numbers = numbers[:, blanks:]
        used -= blanks
        header = filled(header)
    if header and not used <= len(header) <= numbers.shape[1]:
        if numbers.shape[1] != height and used != height:
            raise not_square(numbers)
        block.notices.append("The text above the table does not name its columns, and was left out.")
        header = None
    # Empty columns at the sides are a margin, unless the square needs them.
    width = len(header) if header else max(used, min(height, numbers.shape[1]))
    margin = 0 if header or rows else max(min(int(numbers.indices.min(initial=width)), width - height), 0)
    if rows and "" in rows:
        raise InputError(f"Line {block.lines[rows.index('')]} has no label")
    block.numbers = numbers = numbers[:, margin:width]  # frees the wider one
    return matched(numbers, rows, header, block.notices, matching)


def read_columns(grid: Grid, labels: list[str]) -> dict[str, Array]:
    """Named columns with one value for each state. Rows are matched by their labels, if any."""
    block = find_block(grid)
    width = max(len(filled(block.first_row)), *block.first_blanks)
    for line, blank in zip(block.lines, block.first_blanks, strict=True):
        if blank < width:
            raise InputError(f"Line {line} has an empty cell: every state needs a value in every column")
    block.numbers = block.numbers[:, : width - 1]
    is_labelled = width > 1 and (
        any(not is_number(cell) for cell in block.firsts) or set(labels) <= set(block.firsts)
    )
    if is_labelled:
        check_distinct(block.firsts)
        numbers = block.numbers[rows_by_name(block.firsts, labels)].toarray()
    else:
        numbers = with_first_column(grid, block).toarray()
        numbers = numbers.T if numbers.shape == (1, len(labels)) else numbers
        if len(numbers) != len(labels):
            raise InputError(f"There are {len(numbers)} rows with no labels, for {len(labels)} states")
    names = filled(block.header or [])[-numbers.shape[1] :]
    if len(set(filled(names))) != numbers.shape[1]:
        names = [f"column {column + 1}" for column in range(numbers.shape[1])]
    return dict(zip(names, numbers.T, strict=True))
