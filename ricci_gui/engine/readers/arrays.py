"""NumPy, MATLAB, Matrix Market and JSON files. Shapes are checked before anything is allocated."""

import io
import json
import zipfile
from typing import IO, Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.errors import InputError
from ricci_gui.engine.readers.cells import decode, listed_grid
from ricci_gui.engine.readers.contents import Network, Table, check_shape, check_size, choose_part, table_of
from ricci_gui.engine.readers.graphs import read_node_link
from ricci_gui.engine.readers.tables import read_table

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


def _is_square(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and shape[0] == shape[1]


def _square_one(shapes: dict[str, tuple[int, ...]], part: str | None) -> tuple[str, list[str]]:
    if len(shapes) == 1:
        return next(iter(shapes)), []
    squares = [name for name, shape in shapes.items() if _is_square(shape) and shape[0] > 1]
    name = choose_part(squares, part, "square array")
    return name, [f"Of the file's {len(shapes)} arrays, {name} was used."]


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
    name, notices = _square_one(shapes, part)
    check_shape(shapes[name])
    labels = next(
        (arrays[key].astype(str).tolist() for key in _LABEL_NAMES if shapes.get(key) == shapes[name][:1]),
        None,
    )
    return table_of(arrays[name], labels, notices)


def read_mat(content: bytes, part: str | None) -> Table:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's version 7.3 files cannot be read: save with the option -v7")
    variables = {
        name: (shape, kind)
        for name, shape, kind in whosmat(io.BytesIO(content))
        if kind not in ("char", "cell", "struct", "object", "function", "opaque")
    }
    name, notices = _square_one({name: shape for name, (shape, _) in variables.items()}, part)
    shape, kind = variables[name]
    check_shape(shape, 0 if kind == "sparse" else None)
    return table_of(loadmat(io.BytesIO(content), variable_names=[name])[name], notices=notices)


def read_matrix_market(content: bytes, part: str | None) -> Table:
    from scipy.io import mminfo, mmread

    content = decode(content).strip().replace("\r\n", "\n").replace("\r", "\n").encode() + b"\n"
    rows, columns, entries, *_ = mminfo(io.BytesIO(content))
    check_shape((rows, columns), entries)
    if entries > 2 * len(content):
        raise InputError(f"The file is truncated: it declares {entries:,} entries")
    return table_of(mmread(io.BytesIO(content)))


def _from_rows(rows: list[Any], labels: list[Any] | None = None, columns: list[Any] | None = None) -> Table:
    """Through the reader of cells, so that fractions, labels and errors are treated alike."""
    if not all(isinstance(row, list) for row in rows):
        raise InputError("The JSON list does not hold rows of numbers")
    rows = [["null" if cell is None else cell for cell in row] for row in rows]
    if labels is not None:
        if len(labels) != len(rows):
            raise InputError(f"There are {len(labels)} labels for {len(rows)} rows")
        rows = [["", *(columns or labels)], *([label, *row] for label, row in zip(labels, rows, strict=True))]
    return read_table(listed_grid(rows), "no" if labels is None else "yes")


def read_json(content: bytes, part: str | None) -> Table | Network:
    try:
        data = json.loads(decode(content))
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is broken or truncated at line {error.lineno}, column {error.colno}: {error.msg}"
        ) from error
    if isinstance(data, list) and data and all(isinstance(record, dict) for record in data):
        columns = list(dict.fromkeys(key for record in data for key in record))
        check_size(0, len(data) * len(columns))
        return _from_rows([columns, *([record.get(key, 0) for key in columns] for record in data)])
    if isinstance(data, list):
        return _from_rows(data)
    if not isinstance(data, dict) or not data:
        raise InputError("The JSON holds neither a matrix nor a graph")
    if "nodes" in data and ("links" in data or "edges" in data):
        return read_node_link(data)
    if all(isinstance(row, dict) for row in data.values()):
        columns = list(dict.fromkeys(key for row in data.values() for key in row))
        check_size(0, len(data) * len(columns))
        return _from_rows(
            [[row.get(key) or 0 for key in columns] for row in data.values()], list(data), columns
        )
    matrices = [
        key for key, value in data.items() if isinstance(value, list) and value and isinstance(value[0], list)
    ]
    labels = next(
        (value for key, value in data.items() if key.lower() in _LABEL_NAMES and isinstance(value, list)),
        None,
    )
    return _from_rows(data[choose_part(matrices, part, "matrix")], labels, data.get("columns"))
