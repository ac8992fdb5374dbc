"""Files to their contents. The kind of file is told by its first bytes, then by its name."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Literal

import numpy as np

from ricci_gui.engine.importing.choices import ImportChoices, Reading
from ricci_gui.engine.importing.readers import arrays, graphs, matlab, pajek, xml_graphs
from ricci_gui.engine.importing.readers.cells import Grid, decode, text_grid, workbook_grid
from ricci_gui.engine.importing.readers.contents import Contents, Meaning, Network, Table
from ricci_gui.engine.importing.readers.deciding import graph_or_matrix, read_grid
from ricci_gui.engine.importing.readers.literals import is_literal, is_surely_literal
from ricci_gui.engine.importing.readers.matrices import check_diagonal
from ricci_gui.engine.importing.readers.moves import network_as_table
from ricci_gui.engine.importing.readers.nested import read_code
from ricci_gui.engine.importing.readers.observed import from_lists
from ricci_gui.engine.importing.readers.prism import is_prism, read_prism
from ricci_gui.engine.importing.readers.tables import read_columns
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import RecentCache
from ricci_gui.engine.support.errors import InputError, quoted
from ricci_gui.engine.support.parameters import MOST_FILE_BYTES, Data

Reader = Callable[[bytes, str | None], Grid | Contents]
_BY_START: dict[bytes, Reader] = {
    rb"\x93NUMPY": arrays.read_npy,
    rb"MATLAB \d": matlab.read_mat,
    rb"# (Created by Octave|name: \w+\s+# type: )": matlab.read_octave,
    rb"%%MatrixMarket": arrays.read_matrix_market,
    rb"<(\?xml|graphml|gexf|!)": xml_graphs.read_xml,
}
_BY_SUFFIX: dict[str, Reader] = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".mat": matlab.read_mat,
    ".mtx": arrays.read_matrix_market,
    ".graphml": xml_graphs.read_xml,
    ".gexf": xml_graphs.read_xml,
    ".gml": graphs.read_gml,
    ".net": pajek.read_pajek,
    ".paj": pajek.read_pajek,
}
_MATLAB_HEADER = 136  # bytes, among which a binary file has a zero
_FIRST_BYTES = 2_000
_EDGE_SUFFIXES = (".edgelist", ".edges", ".el", ".ncol")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".json", ".tra", *_BY_SUFFIX, *_EDGE_SUFFIXES)
_REFUSED = {
    b"\x80": "a Python pickle, which is never opened because it could run code: save it with numpy.save",
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file: save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip, or an R data file: unpack it, or save it as CSV",
    b"\x89HDF": "an HDF5 file: save the matrix as .npy or CSV",
    b"%PDF": "a PDF document, not a matrix or a graph",
    b"\x89PNG": "a picture, not a matrix or a graph",
    b"\xff\xd8\xff": "a picture, not a matrix or a graph",
}
_recent = RecentCache(most=8, most_bytes=100 * 2**20)


@contextmanager
def about(data: Data) -> Iterator[None]:
    """Name the file in an error. Libraries fail on damaged files in too many ways to list."""
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError as error:
        raise error.about(data.name) from error
    except jobs.Cancelled:
        raise
    except Exception as error:
        cause = f"The file is damaged, truncated or not of the kind that its name says: {quoted(error, 120)}"
        raise InputError(cause).about(data.name) from error


def _suffix(data: Data) -> str:
    return PurePath(data.name).suffix.lower()


def _open_text(data: Data, reading: Reading) -> Grid | Contents:
    text = decode(data.content)
    is_json = _suffix(data) == ".json"
    if is_json or is_literal(text):
        try:
            return read_code(text, reading, is_json)
        except InputError:
            if is_json or is_surely_literal(text):
                raise
    return text_grid(text, reading.decimal)


def _open(data: Data, reading: Reading) -> Grid | Contents:
    part = reading.part
    content = data.content
    start = data.content[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not content.strip():
        raise InputError("The file is empty")
    for magic, what in _REFUSED.items():
        if content.startswith(magic):
            raise InputError(f"This is {what}")
    if content.startswith(b"PK\x03\x04"):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > MOST_FILE_BYTES:
            raise InputError("Unpacked, the file is over the limit of 512 MB")
        if any(member.filename.startswith("xl/") for member in members):
            return workbook_grid(content, part, reading.decimal)
        return arrays.read_npz(content, part)
    reader = next((reader for pattern, reader in _BY_START.items() if re.match(pattern, start)), None)
    reader = reader or _BY_SUFFIX.get(_suffix(data))
    is_saved_as_text = reader is matlab.read_mat and b"\0" not in content[:_MATLAB_HEADER]
    return reader(content, part) if reader and not is_saved_as_text else _open_text(data, reading)


def _as_told(found: Contents, reading: Reading) -> Contents:
    """Of a file whose format says what it holds, though not what its numbers mean."""
    meaning = {"rates": Meaning.RATES, "moves": Meaning.UNKNOWN}.get(reading.read_as)
    if isinstance(found, Network) and meaning:
        return network_as_table(found, meaning)
    if isinstance(found, Table) and meaning:
        return replace(found, meaning=meaning)
    if isinstance(found, Table) and reading.read_as == "sequence":
        return from_lists(
            (found.numbers.T if reading.orientation == "columns" else found.numbers).toarray().tolist()
        )
    return found


def _is_code(data: Data) -> bool:
    return is_literal(data.content[:_FIRST_BYTES].decode(errors="replace"))


def _read(data: Data, reading: Reading, is_plain: bool) -> Contents:
    with about(data):
        found = _open(data, reading)
        if not isinstance(found, Grid):
            if isinstance(found, Table) and reading.read_as == "auto" and not is_plain and _is_code(data):
                check_diagonal(found)
            return _as_told(found, reading)
        is_named_a_graph = _suffix(data) in _EDGE_SUFFIXES
        if reading.read_as == "auto" and (is_plain or is_named_a_graph):
            return graph_or_matrix(found, reading, is_named_a_graph)
        may_be_prism = reading.read_as in ("auto", "moves", "rates") and bool(found.head)
        if may_be_prism and (_suffix(data) == ".tra" or is_prism(found)):
            return read_prism(found, reading, b"ctmc" in data.content[:200].lower())
        return read_grid(found, reading)


def _kept(data: Data, reading: Reading, is_plain: bool) -> Contents:
    return _recent.get((data, reading, is_plain), lambda: _read(data, reading, is_plain))


def read(data: Data, choices: ImportChoices) -> Contents:
    """A choice that only a graph has, such as `weights`, says that the file is one."""
    return _kept(data, choices.reading, choices.speaks_of_a_graph)


def read_graph_or_matrix(data: Data, reading: Reading) -> Table | Network:
    found = _kept(data, reading, is_plain=True)
    if not isinstance(found, Table | Network):
        raise InputError("This is a sequence, and a matrix or a graph is needed here").about(data.name)
    return found


def read_matrix(data: Data, matching: Literal["auto", "position"] = "auto") -> Table:
    found = read_graph_or_matrix(data, Reading(read_as="matrix", matching=matching))
    if not isinstance(found, Table):
        raise InputError("This is a graph, and a matrix is needed here").about(data.name)
    return found


def read_distances(data: Data, matching: Literal["auto", "position"] = "auto") -> Table | Network:
    """A square table of distances, or else a list of edges with their lengths."""
    as_a_matrix = Reading(read_as="matrix", matching=matching)
    with suppress(InputError):
        found = read_graph_or_matrix(data, as_a_matrix)
        if isinstance(found, Network) or not found.numbers.diagonal().any():
            return found
    with suppress(InputError):
        return read_graph_or_matrix(data, Reading(spelling="distinct", matching=matching))
    return read_graph_or_matrix(data, as_a_matrix)


def first_rows(data: Data, reading: Reading) -> list[list[str]]:
    """Of a file of cells, and none of any other."""
    with suppress(InputError), about(data):
        found = _open(data, reading)
        return [cells for _, cells in found.head] if isinstance(found, Grid) else []
    return []


def read_state_columns(
    data: Data, labels: list[str], decimal: Literal["auto", "point", "comma"]
) -> dict[str, Array]:
    with about(data):
        grid = _open(data, Reading(decimal=decimal))
        if not isinstance(grid, Grid):
            raise InputError("A table with a row for each state is needed here, as text or .xlsx")
        return read_columns(grid, labels)
