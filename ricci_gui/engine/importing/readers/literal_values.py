"""What the cells and the calls of a pasted literal stand for. Nothing is run."""

import re
from collections.abc import Callable
from typing import Any

from ricci_gui.engine.importing.readers.cells import is_number
from ricci_gui.engine.support.arithmetic import Arithmetic
from ricci_gui.engine.support.errors import InputError, quoted

NAME = re.compile(r"[A-Za-z_][\w.]*")
CHAIN_CALLS = ("dtmc", "MarkovChain", "DiscreteMarkovProcess")  # each holds its matrix as it was given
_KEPT_AS_THEY_ARE = {
    *("array", "asarray", "matrix", "mat", "Matrix", "tensor", "vstack", "csr_matrix", "csr_array"),
    *("DataFrame", "Series", "sparse", "double", "single", "N", "MatrixForm"),
    *("c", "list", "rbind", "as.matrix", "new", "data.frame"),
}
_NUMBERS = frozenset(["float", "float64", "float32", "int64", "int32", "str_", "S", "Decimal"])


class Word(str):
    """A cell that was not in quotes."""


class _Pair(str):
    """A key such as ("up", "down")."""

    ends: list[Any]


def as_key(value: Any) -> str:
    if not isinstance(value, list) or len(value) != 2:
        return str(value)
    pair = _Pair(value)
    pair.ends = value
    return pair


def pairs_as_rows(numbers: Any, title: str) -> list[list[Any]] | None:
    """A table of moves, from a dict that has a number for each pair of states."""
    if not isinstance(numbers, dict) or not all(isinstance(number, Word) for number in numbers.values()):
        return None
    rows = [[*key.ends, number] for key, number in numbers.items() if isinstance(key, _Pair)]
    return [["from", "to", title], *rows] if rows and len(rows) == len(numbers) else None


def number_in(cell: Any) -> float:
    try:
        value = float(Arithmetic(str(cell), (), "a number").values({}, ()))
    except InputError:
        raise InputError(
            f"The entry {quoted(cell)} is not a number: put in the values of its names"
        ) from None
    return value


def _mapped(value: Any, function: Callable[[Any], Any]) -> Any:
    return [_mapped(item, function) for item in value] if isinstance(value, list) else function(value)


def as_entry(cell: Any) -> Any:
    """A sum or a product is worked out. Fractions and names stay as they are."""
    if not isinstance(cell, Word) or is_number(cell) or NAME.fullmatch(cell):
        return cell
    if cell == "...":
        raise InputError("Some entries were left out of the print, as “...”: save the whole matrix to a file")
    return cell[:-1] if re.fullmatch(r"\d+L", cell) else number_in(cell)


def transposed(rows: Any) -> list[list[Any]]:
    if not isinstance(rows, list) or not all(
        isinstance(row, list) and len(row) == len(rows[0]) for row in rows
    ):
        raise InputError("Only a matrix with rows of one length can be transposed")
    return [list(column) for column in zip(*rows, strict=True)]


def scaled(value: Any, factor: float) -> Any:
    if isinstance(value, dict):
        raise InputError("Only a matrix can be multiplied by a number")
    return _mapped(value, lambda cell: number_in(cell) * factor)


def folded(cells: list[Any], rows: Any, columns: Any) -> list[list[Any]]:
    """Row by row."""
    width = number_in(columns) if columns is not None else len(cells) / (number_in(rows) or 1)
    width = len(cells) / (number_in(rows) or 1) if width == -1 else width
    if (
        width < 1
        or width % 1
        or len(cells) % width
        or (rows is not None and number_in(rows) not in (-1, len(cells) / width))
    ):
        raise InputError(f"{len(cells)} entries do not fill a matrix of the shape that is given")
    return [cells[first : first + int(width)] for first in range(0, len(cells), int(width))]


def _r_matrix(arguments: list[Any], named: dict[str, Any]) -> Any:
    """matrix(data, nrow, ncol, byrow, dimnames), which fills by columns unless byrow is set."""
    unnamed = [name for name in ("data", "nrow", "ncol", "byrow", "dimnames") if name not in named]
    given = dict(zip(unnamed, arguments, strict=False)) | named
    rows, columns = given.get("nrow"), given.get("ncol")
    if rows is None and columns is None:
        raise InputError("The call to matrix gives neither nrow nor ncol")
    is_by_row = str(given.get("byrow")).upper() in ("TRUE", "T")
    matrix = (
        folded(given["data"], rows, columns)
        if is_by_row
        else transposed(folded(given["data"], columns, rows))
    )
    names = given.get("dimnames")
    if isinstance(names, dict):
        names = list(names.values())
    return (
        {"data": matrix, "index": names[0], "columns": names[-1]}
        if isinstance(names, list) and isinstance(names[0], list)
        else matrix
    )


def _of_a_chain(name: str, arguments: list[Any], named: dict[str, Any]) -> Any:
    """Its matrix, with the names of its states if it has any."""
    lists = [value for value in (*arguments, *named.values()) if isinstance(value, list) and value]
    matrices = [value for value in lists if isinstance(value[0], list)]
    if len(matrices) != 1:
        raise InputError(f"The call to {quoted(name)} does not show one matrix: paste the matrix itself")
    labels = [value for value in lists if all(type(cell) is str for cell in value)]
    return {"data": matrices[0], "index": labels[0]} if labels else matrices[0]


def called(name: str, arguments: list[Any], named: dict[str, Any]) -> Any:
    short = name.rpartition(".")[2] if name not in _KEPT_AS_THEY_ARE else name
    data = arguments[0] if arguments else named.get("data")
    if short in ("Fraction", "Rational") and len(arguments) == 2:
        return f"{arguments[0]}/{arguments[1]}"
    if short in (*_NUMBERS, "Fraction") and len(arguments) == 1:
        return data
    if short in ("t", "transpose", "Transpose") and len(arguments) == 1:
        return transposed(data)
    if short in CHAIN_CALLS:
        return _of_a_chain(name, arguments, named)
    if short == "Counter" and (counts := pairs_as_rows(data, "count")):
        return counts
    if short == "cbind":
        return transposed(arguments or list(named.values()))
    if name == "matrix" and isinstance(data, list) and data and not isinstance(data[0], list):
        return _r_matrix(arguments, named)
    if short not in _KEPT_AS_THEY_ARE:
        raise InputError(f"{quoted(name)} would have to be run, and nothing is: paste its result")
    if short == "rbind" and named:
        return {"data": list(named.values()), "index": list(named)}
    if short in ("c", "list", "rbind"):
        return arguments or named
    parts = {key: value for key, value in named.items() if isinstance(value, list | dict)}
    if short == "new":
        inner = next((value for value in parts.values() if isinstance(value, dict)), None)
        return inner or parts
    return {"data": data} | parts if parts else data
