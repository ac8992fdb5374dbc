"""Rows of cells from delimited text or a workbook, and the numbers that cells spell."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ricci_gui.engine.importing.readers.contents import MOST_ENTRIES, check_size, choose_part
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

Row = tuple[int, list[str]]  # the line's number, and its cells
HEAD_ROWS = 40
DASHES = ("-", "–", "—")
_DECIMAL = r"[-+−]?(?:\d[\d.,'’\u00a0\u202f]*|[.,]\d+)(?:[eEdD][-+−]?\d+)?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*/\s*({_DECIMAL}))?\s*(%?)")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ",."}
_NOT_FINITE = {
    "nan",
    "na",
    "n/a",
    "#n/a",
    "null",
    "none",
    "inf",
    "-inf",
    "+inf",
    "infinity",
    "#div/0!",
    "#value!",
}
_SPELLING = str.maketrans(
    {"−": "-", "d": "e", "D": "e", "'": None, "’": None, "\u00a0": None, "\u202f": None}
)
_COMMENT = re.compile(r"(?m)^[^\S\n]*(?:[#%](?:[^\S\n]|[#%]|$)|//).*")
_RULED_LINE = re.compile(
    r"(?m)^[ |+]*(?::-+:?|-{2,}:?)(?: *[|+] *:?-+:?)+[ |+]*$|^ *\| *:?-{2,}:? *\| *$"
)  # as in Markdown
_DASHED_ROW = re.compile(r'(?m)^[ \t,;"]*---[-=\t ,;"]*$')
_R_VECTOR = re.compile(r"(?m)^ *\[\d+\] ")
_MATLAB_DISPLAYS = {
    r"(?m)^\s*Columns? \d+(?: through \d+| and \d+)?:?\s*$": "wrapped into blocks of columns",
    r"(?m)^\s*1\.0+e[-+]\d+ \*\s*$": "with a common factor taken out",
}
_R_SPARSE_TITLE = re.compile(r"\A\s*\d+ x \d+ (?:sparse )?Matrix of class.*")
_MOST_TITLES = 8
_FIRST_LETTERS = 20_000


def decode(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text[:4096]:
        raise InputError("This is not a text file, nor one of the binary formats that can be read")
    return unicodedata.normalize("NFC", text)


def is_number(cell: str) -> bool:
    """Whether the cell is meant as a number, even if as a bad one such as NaN."""
    return len(cell) < 100 and (bool(_NUMBER.fullmatch(cell)) or cell.lower() in _NOT_FINITE)


def filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def is_whole(cell: str) -> bool:
    return cell.isascii() and cell.isdigit() and len(cell) < 19


def _decimal_value(text: str, decimal: str) -> float:
    text = text.translate(_SPELLING)
    point, group = ",." if decimal == "comma" else ".,"
    whole, has_point, fraction = text.partition(point)
    if _GROUPED[group].fullmatch(whole):
        if decimal == "auto" and not has_point and whole.count(group) == 1:
            remedies = [
                Remedy("It marks decimals", {"decimal": "comma"}),
                Remedy("It marks thousands", {"decimal": "point"}),
            ]
            raise InputError(f"the comma in {quoted(text)} could mark decimals or thousands", remedies)
        whole = whole.replace(group, "")
    return float(f"{whole}.{fraction}" if has_point else whole)


def cell_value(cell: str, decimal: str) -> float:
    """Of a decimal, a fraction or a percentage. An empty cell is zero."""
    if not cell or cell in (*DASHES, "."):
        return 0.0
    match = _NUMBER.fullmatch(cell)
    top, bottom, percent = match.groups() if match else ("nan", None, "")
    try:
        value = _decimal_value(top, decimal)
        if bottom:
            value /= _decimal_value(bottom, decimal)
    except InputError:
        raise
    except ValueError, ZeroDivisionError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{quoted(cell)} is not a finite number")
    return value / 100 if percent else value


@dataclass(frozen=True)
class Grid:
    """Rows that are not blank. They are split afresh on each pass, to keep memory low."""

    rows: Callable[[], Iterator[Row]]
    decimal: str = "point"  # or "comma", or "auto" if the text gives no clue
    raw: Callable[[int], Iterable[list[str]]] | None = None  # quickly, the rows after a line, unstripped
    height: int = 0  # at least the number of rows
    indented: frozenset[int] = frozenset()  # of the first lines
    is_data: bool = False  # from JSON or code, where a first row of numbers is never a header

    @cached_property
    def head(self) -> list[Row]:
        """From which the shape of a file is told."""
        return list(islice(self.rows(), HEAD_ROWS))

    def rows_after(self, line: int) -> Iterable[list[str]]:
        return self.raw(line) if self.raw else (cells for number, cells in self.rows() if number > line)

    def number(self, cell: str, line: int, column: int) -> float:
        try:
            return cell_value(cell, self.decimal)
        except InputError as error:
            raise InputError(f"Line {line}, column {column}: {error.cause}", error.remedies) from None

    def numbers(self, cells: list[str], line: int, first_column: int) -> Array:
        if self.decimal != "comma":
            try:
                values = np.array([cell or "0" for cell in cells], float)
                if np.isfinite(values).all():
                    return values
            except ValueError:
                pass
        return np.array([self.number(cell, line, first_column + i) for i, cell in enumerate(cells)])


def _raw(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    reader = _raw(lines, separator)
    try:
        for cells in reader:
            cells = list(map(str.strip, cells))
            if any(cells):
                yield reader.line_num, cells
            if len(cells) > 200 or reader.line_num % 2000 == 0:
                jobs.checkpoint("Reading", reader.line_num / len(lines))
    except csv.Error as error:
        raise InputError(
            f"Line {reader.line_num} cannot be split into cells: a quote is not closed, or a cell is too long"
        ) from error


def _separator(first_lines: list[str], sample: list[str]) -> str:
    """The one that splits most rows, and leaves the fewest cells that are not numbers.

    It gives way to one that every row has equally often, if a header agrees or the commas are decimal.
    """

    def misfit(separator: str) -> tuple[bool, float]:
        rows = [cells[:40] for _, cells in _split(sample, separator)]
        unsplit = 2 * sum(len(cells) > 1 for cells in rows) <= len(rows)
        texts = sorted(sum(not is_number(cell) for cell in cells if cell) for cells in rows) or [0]
        return unsplit, texts[(len(texts) - 1) // 2]

    scores = {separator: misfit(separator) for separator in "\t;|, "}
    best = min(scores, key=lambda separator: scores[separator])
    rows = sample[len(sample) // 2 :]
    headers = [
        line
        for line in first_lines
        if line.count(best) != rows[-1].count(best) and not re.search(r"\d", line)
    ]
    marks_decimals = best == "," and not any(re.search(r"\D,|,\D", line) for line in rows)
    for separator in "\t;|," if len(sample) > 1 else "":
        counts = {line.count(separator) for line in rows}
        has_header = any({line.count(separator)} == counts for line in headers)
        if len(counts) == 1 and 0 not in counts and (has_header or (marks_decimals and separator != ",")):
            return separator
    return best


def _without_ornament(text: str) -> str:
    """Comments, the rules and the emphasis of a Markdown table, and the counters of a printed R vector."""
    start = text[:_FIRST_LETTERS]
    for pattern, what in _MATLAB_DISPLAYS.items():
        if re.search(pattern, start):
            raise InputError(
                f"This is MATLAB's display of a matrix, {what}: paste the result of mat2str(P) instead"
            )
    text = _R_SPARSE_TITLE.sub("", text)
    if _RULED_LINE.search(start):
        text = re.sub(r"(?m)^ *\||\| *$|\*\*|[`$]", "", _RULED_LINE.sub("", text))
    text = _DASHED_ROW.sub("", text) if "---" in start else text
    if start.lstrip().startswith("[1] "):
        text = " ".join(_R_VECTOR.sub("", re.sub(r"(?m)^Levels:.*", "", text)).split())
    return _COMMENT.sub("", text) if any(mark in text for mark in ("#", "%", "//")) else text


def text_grid(text: str, decimal: str) -> Grid:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_size(0, observations=text.count("\n"))
    lines = io.StringIO(_without_ornament(text), newline="\n").readlines()
    sample = [line[:4000] for line in islice(filter(str.strip, reversed(lines)), 30)][::-1]
    if not sample:
        raise InputError("The file is empty")
    separator = _separator(lines[:_MOST_TITLES], sample)
    indented = frozenset(number for number, line in enumerate(lines[:HEAD_ROWS], 1) if line[0] in " \t")
    grid = Grid(
        lambda: _split(lines, separator),
        raw=lambda line: _raw(islice(lines, line, None), separator),
        height=len(lines),
        indented=indented if separator == " " else frozenset(),
    )
    return _with_decimal_mark(grid, decimal)


def _with_decimal_mark(grid: Grid, decimal: str) -> Grid:
    """By default, the one that some number shows beyond doubt, as 0,125 or 2,5 does."""
    if decimal == "auto":
        cells = "\n".join(
            cell for _, row in islice(grid.rows(), 100) for cell in row[:500] if is_number(cell)
        )
        clue = r"(?<![\d.,])(?:0?{0}\d|\d+{0}(?:\d\d?|\d{{4,}})(?![\d.,]))"
        marks = {"point": r"\.", "comma": ","}
        decimal = next((name for name, mark in marks.items() if re.search(clue.format(mark), cells)), "auto")
    return replace(grid, decimal=decimal)


def listed_grid(rows: list[list[object]], decimal: str = "auto") -> Grid:
    cells = [["" if cell is None else str(cell).strip() for cell in row] for row in rows]
    grid = Grid(lambda: ((line, row) for line, row in enumerate(cells, 1) if any(row)), height=len(cells))
    return _with_decimal_mark(grid, decimal)


def workbook_grid(content: bytes, part: str | None, decimal: str) -> Grid:
    import openpyxl  # parses with defusedxml, which refuses entities

    def read(name: str, data_only: bool) -> list[list[object]]:
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)[name]
        sheet.reset_dimensions()  # writers often declare them wrongly
        rows: list[list[object]] = []
        width = 0
        for row in sheet.iter_rows():
            # A formula whose result is the empty string has that type, and no value.
            rows.append(
                ["" if cell.value is None and cell.data_type == "str" else cell.value for cell in row]
            )
            width = max(width, len(row))
            check_size(0, len(rows) * width if len(rows) * width > MOST_ENTRIES else 0)
            jobs.checkpoint("Reading")
        return [row + [None] * (width - len(row)) for row in rows]

    # A sheet of notes has no row with two cells; it counts only if there is nothing else.
    widths = {
        sheet.title: max(
            (len(row) - row.count(None) for row in sheet.iter_rows(max_row=50, values_only=True)), default=0
        )
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True).worksheets
    }
    least = 2 if max(widths.values()) > 1 and part is None else 1
    name = choose_part([title for title, width in widths.items() if width >= least], part, "filled sheet")
    rows = read(name, True)
    if any(None in row for row in rows):
        for line, (values, formulas) in enumerate(zip(rows, read(name, False), strict=True), 1):
            if any(
                value is None and formula is not None for value, formula in zip(values, formulas, strict=True)
            ):
                raise InputError(
                    f"Row {line} has a formula with no stored value: save the workbook from a "
                    "spreadsheet program"
                )
    return listed_grid(rows, decimal)
