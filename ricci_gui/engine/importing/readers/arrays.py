"""NumPy, Matrix Market and JSON files. Shapes are checked before anything is allocated."""

import io
import json
import re
import zipfile
from dataclasses import replace
from typing import IO, Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.importing.readers.cells import decode, listed_grid
from ricci_gui.engine.importing.readers.contents import (
    Network,
    Table,
    check_shape,
    check_size,
    choose_part,
    choose_square,
    table_of,
)
from ricci_gui.engine.importing.readers.graphs import read_node_link
from ricci_gui.engine.importing.readers.tables import read_table
from ricci_gui.engine.support.errors import InputError, quoted

_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)
_LABEL_NAMES = ("labels", "states", "names", "index")


def _declared_shape(stream: IO[bytes]) -> tuple[int, ...]:
    formats = np.lib.format
    read_header = (
        formats.read_array_header_1_0
        if formats.read_magic(stream) == (1, 0)
        else formats.read_array_header_2_0
    )
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError("The array holds Python objects, which are never unpickled: save it as numbers")
    check_size(0, int(np.prod(shape, dtype=float) * max(dtype.itemsize / 8, 1)) if len(shape) != 2 else 0)
    return tuple(shape)


def read_npy(content: bytes, part: str | None) -> Table:
    check_shape(_declared_shape(io.BytesIO(content)))
    return table_of(np.load(io.BytesIO(content), allow_pickle=False))


def read_npz(content: bytes, part: str | None) -> Table:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        shapes = {
            name[:-4]: _declared_shape(archive.open(name))
            for name in archive.namelist()
            if name.endswith(".npy")
        }
    arrays = np.load(io.BytesIO(content), allow_pickle=False)
    if {"format", "shape", "data"} <= set(shapes):  # written by scipy.sparse.save_npz
        check_size(0, int(max(np.prod(shape, dtype=float) for shape in shapes.values())))
        check_shape(arrays["shape"].tolist(), 0)
        return table_of(sparse.load_npz(io.BytesIO(content)))
    name, notices = choose_square(shapes, part)
    check_shape(shapes[name])
    labels = next(
        (arrays[key].astype(str).tolist() for key in _LABEL_NAMES if shapes.get(key) == shapes[name][:1]),
        None,
    )
    return table_of(arrays[name], labels, notices)


def _entry_form(layout: str, field: str) -> tuple[list[str], str]:
    """The patterns of one line's fields, and the same in words."""
    index = r"\d++"
    number = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"
    if layout == "array":
        return [number], "one number"
    if field == "pattern":
        return [index, index], "a row and a column"
    return [index, index, number], "a row, a column and a number"


def _check_entries(lines: str, first_line: int, fields: list[str], expected: str) -> None:
    """SciPy reads what it can of a line and skips the rest, so that 1,9 would pass for 1."""
    entry = r"[ \t]++".join(fields)
    pattern = re.compile(rf"(?m)^(?![ \t]*+(?:{entry}[ \t]*+|%.*)?$).*")
    # With all digits alike, a large file's lines are of only a few shapes.
    shapes = set(lines.translate(_DIGITS_ALIKE).split("\n"))
    wrong = pattern.search(lines) if any(map(pattern.search, shapes)) else None
    if wrong:
        line = first_line + lines.count("\n", 0, wrong.start())
        cause = f"Line {line} reads {quoted(wrong[0])}: it should hold {expected}, with a decimal point"
        is_last = not lines[wrong.end() :].strip()
        raise InputError(f"{cause}. The file may be truncated" if is_last else cause)


def read_matrix_market(content: bytes, part: str | None) -> Table:
    from scipy.io import mminfo, mmread

    text = decode(content).strip().replace("\r\n", "\n").replace("\r", "\n") + "\n"
    rows, columns, entries, layout, field, _ = mminfo(io.BytesIO(text.encode()))
    check_shape((rows, columns), entries)
    if entries > 2 * len(text):
        raise InputError(f"The file is truncated: it declares {entries:,} entries")
    if field == "complex":
        raise InputError("The matrix must hold real numbers")
    heading = re.match(r"(?:[ \t]*(?:%.*)?\n)*.*\n", text)  # the comments, and the line of sizes
    assert heading
    lines = text[heading.end() :].replace("D", "e").replace("d", "e")  # Fortran's exponent
    _check_entries(lines, heading[0].count("\n") + 1, *_entry_form(layout, field))
    # Declared as whole numbers, fractions would be cut off.
    banner = re.sub(r"(?i)\binteger\b", "real", heading[0], count=1)
    return table_of(mmread(io.BytesIO((banner + lines).encode())))


def _from_rows(
    rows: list[Any], labels: list[Any] | None = None, columns: list[Any] | None = None, matching: str = "auto"
) -> Table:
    """Through the reader of cells, so that fractions, labels and errors are treated alike."""
    if not all(isinstance(row, list) for row in rows):
        raise InputError("The JSON list does not hold rows of numbers")
    rows = [["null" if cell is None else cell for cell in row] for row in rows]
    if labels is not None:
        if len(labels) != len(rows):
            raise InputError(f"There are {len(labels)} labels for {len(rows)} rows")
        rows = [["", *(columns or labels)], *([label, *row] for label, row in zip(labels, rows, strict=True))]
    return read_table(listed_grid(rows), "no" if labels is None else "yes", matching)


def read_json(content: bytes, part: str | None, matching: str = "auto") -> Table | Network:
    try:
        data = json.loads(decode(content))
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is broken or truncated at line {error.lineno}, column {error.colno}: {error.msg}"
        ) from error
    if isinstance(data, list) and data and all(isinstance(record, dict) for record in data):
        columns = list(dict.fromkeys(key for record in data for key in record))
        check_size(0, len(data) * len(columns))
        return _from_rows(
            [columns, *([record.get(key, 0) for key in columns] for record in data)], matching=matching
        )
    if isinstance(data, list):
        return _from_rows(data, matching=matching)
    if not isinstance(data, dict) or not data:
        raise InputError("The JSON holds neither a matrix nor a graph")
    if "nodes" in data and ("links" in data or "edges" in data):
        return read_node_link(data)
    if all(isinstance(row, dict) for row in data.values()):
        columns = list(dict.fromkeys(key for row in data.values() for key in row))
        check_size(0, len(data) * len(columns))
        rows = [[row.get(key) or 0 for key in columns] for row in data.values()]
        # pandas writes every entry, with the columns outermost; others put the rows there.
        is_full = all(len(row) == len(columns) for row in data.values())
        return replace(_from_rows(rows, list(data), columns, matching), is_nested=is_full)
    matrices = [
        key for key, value in data.items() if isinstance(value, list) and value and isinstance(value[0], list)
    ]
    labels = next(
        (value for key, value in data.items() if key.lower() in _LABEL_NAMES and isinstance(value, list)),
        None,
    )
    return _from_rows(data[choose_part(matrices, part, "matrix")], labels, data.get("columns"), matching)
