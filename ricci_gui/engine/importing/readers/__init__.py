"""Files to tables and networks. The kind of file is told by its first bytes, then by its name."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePath
from typing import Literal

import numpy as np

from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.importing.readers import arrays, graphs, matlab, pajek, xml_graphs
from ricci_gui.engine.importing.readers.cells import Grid, decode, text_grid, workbook_grid
from ricci_gui.engine.importing.readers.contents import Network, Table
from ricci_gui.engine.importing.readers.edge_lists import is_edge_list, read_edge_list
from ricci_gui.engine.importing.readers.tables import read_columns, read_table
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import RecentCache
from ricci_gui.engine.support.errors import InputError, quoted
from ricci_gui.engine.support.parameters import MOST_FILE_BYTES, Data

Reader = Callable[[bytes, str | None], Table | Network]
_BY_START: dict[bytes, Reader] = {
    rb"\x93NUMPY": arrays.read_npy,
    rb"MATLAB \d": matlab.read_mat,
    rb"# (Created by Octave|name: \w+\s+# type: )": matlab.read_octave,
    rb"%%MatrixMarket": arrays.read_matrix_market,
    rb"<(\?xml|graphml|gexf|!)": xml_graphs.read_xml,
    rb"\{|\[\s*(\{|\[[^\]]*,)": arrays.read_json,
}
_BY_SUFFIX: dict[str, Reader] = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".mat": matlab.read_mat,
    ".mtx": arrays.read_matrix_market,
    ".json": arrays.read_json,
    ".graphml": xml_graphs.read_xml,
    ".gexf": xml_graphs.read_xml,
    ".gml": graphs.read_gml,
    ".net": pajek.read_pajek,
    ".paj": pajek.read_pajek,
}
_MATLAB_HEADER = 136  # bytes, among which a binary file has a zero
_EDGE_SUFFIXES = (".edgelist", ".edges", ".el", ".ncol")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", *_BY_SUFFIX, *_EDGE_SUFFIXES)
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


def _open(data: Data, part: str | None, decimal: str, matching: str = "auto") -> Grid | Table | Network:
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
            return workbook_grid(content, part, decimal)
        return arrays.read_npz(content, part)
    reader = next((reader for pattern, reader in _BY_START.items() if re.match(pattern, start)), None)
    reader = reader or _BY_SUFFIX.get(PurePath(data.name).suffix.lower())
    if reader is arrays.read_json:
        return arrays.read_json(content, part, matching)
    is_saved_as_text = reader is matlab.read_mat and b"\0" not in content[:_MATLAB_HEADER]
    return reader(content, part) if reader and not is_saved_as_text else text_grid(decode(content), decimal)


def read(data: Data, choices: ImportChoices) -> Table | Network:
    def parse() -> Table | Network:
        with about(data):
            found = _open(data, choices.part, choices.decimal, choices.matching)
            if not isinstance(found, Grid):
                return found
            is_named_so = PurePath(data.name).suffix.lower() in _EDGE_SUFFIXES
            if choices.read_as == "edges" or (
                choices.read_as == "auto" and (is_named_so or is_edge_list(found))
            ):
                return read_edge_list(found, choices.spelling)
            return read_table(found, choices.header, choices.matching)

    # The other choices act after reading, so dragging one of them does not read the file again.
    key = (
        data,
        choices.read_as,
        choices.header,
        choices.part,
        choices.decimal,
        choices.spelling,
        choices.matching,
    )
    return _recent.get(key, parse)


def read_matrix(data: Data, matching: Literal["auto", "position"] = "auto") -> Table:
    found = read(data, ImportChoices(read_as="matrix", matching=matching))
    if not isinstance(found, Table):
        raise InputError("This is a graph, and a matrix is needed here").about(data.name)
    return found


def read_distances(data: Data, matching: Literal["auto", "position"] = "auto") -> Table | Network:
    """A square table of distances, or else a list of edges with their lengths."""
    as_a_matrix = ImportChoices(read_as="matrix", matching=matching)
    with suppress(InputError):
        found = read(data, as_a_matrix)
        if isinstance(found, Network) or not found.numbers.diagonal().any():
            return found
    with suppress(InputError):
        return read(data, ImportChoices(spelling="distinct", matching=matching))
    return read(data, as_a_matrix)


def read_state_columns(data: Data, labels: list[str], decimal: str) -> dict[str, Array]:
    with about(data):
        grid = _open(data, None, decimal)
        if not isinstance(grid, Grid):
            raise InputError("A table with a row for each state is needed here, as text or .xlsx")
        return read_columns(grid, labels)
