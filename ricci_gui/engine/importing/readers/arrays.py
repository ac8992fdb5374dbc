"""NumPy and Matrix Market files. Shapes are checked before anything is allocated."""

import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from typing import IO

import numpy as np
from scipy import sparse

from ricci_gui.engine.importing.readers.cells import Grid, decode, listed_grid
from ricci_gui.engine.importing.readers.contents import (
    Observations,
    Table,
    check_shape,
    check_size,
    choose_named,
    choose_square,
    table_of,
)
from ricci_gui.engine.importing.readers.observed import from_lists
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, quoted
from ricci_gui.engine.support.parameters import pick

_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)
LABEL_NAMES = ("labels", "states", "names", "index")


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


def _is_a_sequence(shape: tuple[int, ...]) -> bool:
    return len(shape) == 1 and shape[0] > 1


def _sequences(arrays: Iterable[Array]) -> Observations:
    return from_lists([array.tolist() for array in arrays])


def read_npy(content: bytes, part: str | None) -> Table | Observations | Grid:
    """A matrix, a stack of them, one sequence, or a list of moves."""
    shape = _declared_shape(io.BytesIO(content))
    is_narrow = len(shape) == 2 and shape[0] != shape[1] and shape[1] in (2, 3)
    is_stacked = len(shape) == 3 and shape[1] == shape[2]
    if is_narrow or _is_a_sequence(shape):
        check_size(0, edges=shape[0] * is_narrow, observations=shape[0])
    else:
        check_shape(shape[1:] if is_stacked else shape)
    array = np.load(io.BytesIO(content), allow_pickle=False)
    if is_narrow:
        return replace(listed_grid(array.tolist()), is_data=True)
    if is_stacked:
        return table_of(choose_named([(None, matrix) for matrix in array], part, "matrix"))
    return _sequences([array]) if _is_a_sequence(shape) else table_of(array)


def read_npz(content: bytes, part: str | None) -> Table | Observations:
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
    if shapes and all(
        _is_a_sequence(shape) and re.fullmatch(r"arr_\d+|d?traj\w*|seq\w*", name)
        for name, shape in shapes.items()
    ):
        check_size(0, observations=sum(shape[0] for shape in shapes.values()))
        return _sequences(arrays[name] for name in ([pick(part, shapes, "array")] if part else shapes))
    name, notices = choose_square(shapes, part)
    check_shape(shapes[name])
    labels = next(
        (arrays[key].astype(str).tolist() for key in LABEL_NAMES if shapes.get(key) == shapes[name][:1]),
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
    return table_of(mmread(io.BytesIO((banner + lines).encode()), spmatrix=False))
