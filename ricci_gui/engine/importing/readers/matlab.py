"""MATLAB's binary files, and the text files that MATLAB and Octave also call .mat."""

import io
import re
import zlib

import numpy as np
from scipy import sparse

from ricci_gui.engine.importing.readers.cells import decode
from ricci_gui.engine.importing.readers.contents import Table, check_shape, choose_square, table_of
from ricci_gui.engine.support.errors import InputError, quoted

_NOT_NUMBERS = ("char", "cell", "struct", "object", "function", "opaque")
# From MathWorks' MAT-File Format: the lengths of the header and of a tag, and two codes.
_HEADER, _TAG, _COMPRESSED, _SPARSE_CLASS = 128, 8, 15, 5


def _is_sparse(content: bytes, name: str) -> bool:
    """From the variable's own flags, since SciPy lists a sparse logical array as just logical."""
    from scipy.io.matlab import varmats_from_mat

    single = dict(varmats_from_mat(io.BytesIO(content)))[name].getvalue()
    word = "<u4" if single[_HEADER - 2 : _HEADER] == b"IM" else ">u4"
    element = single[_HEADER:]
    if np.frombuffer(element, word, 1)[0] == _COMPRESSED:
        element = zlib.decompressobj().decompress(element[_TAG:], 3 * _TAG)
    return bool(np.frombuffer(element, word, 1, 2 * _TAG)[0] & 0xFF == _SPARSE_CLASS)


def read_mat(content: bytes, part: str | None) -> Table:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's version 7.3 files cannot be read: save with the option -v7")
    listed = {name: (shape, kind) for name, shape, kind in whosmat(io.BytesIO(content))}
    shapes = {name: shape for name, (shape, kind) in listed.items() if kind not in _NOT_NUMBERS}
    name, notices = choose_square(shapes, part)
    shape, kind = listed[name]
    is_sparse = kind == "sparse" or (kind == "logical" and _is_sparse(content, name))
    check_shape(shape, 0 if is_sparse else None)
    return table_of(
        loadmat(io.BytesIO(content), variable_names=[name], spmatrix=False)[name], notices=notices
    )


def read_octave(content: bytes, part: str | None) -> Table:
    """Each variable is some lines of `# field: value`, and then its numbers."""
    variables = {}
    for text in re.split(r"(?m)^(?=# name: )", decode(content))[1:]:
        fields = dict(re.findall(r"(?m)^# (\w+): *(.*?)\s*$", text))
        if "rows" in fields and "columns" in fields and fields["type"].endswith("matrix"):
            variables[fields["name"]] = (int(fields["rows"]), int(fields["columns"])), fields["type"], text
    name, notices = choose_square({name: shape for name, (shape, _, _) in variables.items()}, part)
    shape, kind, text = variables[name]
    is_sparse = kind in ("sparse matrix", "sparse bool matrix")
    if not is_sparse and kind not in ("matrix", "float matrix", "bool matrix"):
        raise InputError(f"{quoted(name)} is saved as a {kind}: save full({name}) in its place")
    check_shape(shape, 0 if is_sparse else None)
    numbers = np.loadtxt(io.StringIO(text), ndmin=2)
    if is_sparse:
        places = numbers[:, :2].T.astype(int) - 1
        return table_of(sparse.coo_array((numbers[:, 2], places), shape), notices=notices)
    return table_of(numbers, notices=notices)
