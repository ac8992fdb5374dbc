"""Opens any file as a document, and looks by hash for the data that one leaves out."""

import contextlib
import functools
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ricci_gui.document import Document, from_file
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import MOST_FILE_BYTES, Data
from ricci_gui.storage import schema
from ricci_gui.storage.disk import resource
from ricci_gui.storage.documents import decode, is_document, parse
from ricci_gui.storage.figures import FIGURE_SUFFIXES, document_in

_MOST_SEARCHED_BYTES = 4 * MOST_FILE_BYTES
_MOST_PASTED_BYTES = 2**22


def _files_in(folder: Path) -> Iterator[Data]:
    """The smallest first, since data is seldom the largest thing in a folder."""
    sizes = {}
    searched = 0
    with contextlib.suppress(OSError):
        for path in folder.iterdir():
            with contextlib.suppress(OSError):
                sizes[path] = path.stat().st_size
    for path in sorted(sizes, key=sizes.__getitem__):
        jobs.checkpoint("Looking for the data")
        searched += sizes[path]
        if searched > _MOST_SEARCHED_BYTES:
            return
        with contextlib.suppress(InputError):
            yield Data.read(path)


def _match(candidate: Data, digest: str) -> bytes | None:
    if candidate.digest == digest:
        return candidate.content
    if is_document(candidate) and digest.encode() in candidate.content:
        with contextlib.suppress(InputError, KeyError, TypeError):
            return schema.unpacked(parse(candidate.content)[0]["data"][digest])
    # Cells that were pasted, and later saved or copied again, may end their lines in another way.
    lines = candidate.content.splitlines() if len(candidate.content) < _MOST_PASTED_BYTES else []
    forms = (ending.join(lines) + last for ending in (b"\n", b"\r\n") for last in (b"", ending))
    return next((form for form in forms if hashlib.sha256(form).hexdigest() == digest), None)


def _candidates(folder: Path | None, offered: Iterable[Data]) -> Iterator[Data]:
    yield from offered
    defaults = (parameter.default for model in MODELS.values() for parameter in model.parameters)
    yield from (default for default in defaults if isinstance(default, Data))
    yield from _files_in(resource("examples"))
    if folder:
        yield from _files_in(folder)


def open_data(data: Data, folder: Path | None = None, offered: Iterable[Data] = ()) -> Document:
    """The document in a saved file or an exported figure; any other file becomes a model.

    Data that is left out is sought among what is `offered`, and then in `folder`.
    """
    at_hand = list(offered)

    @functools.cache
    def find(digest: str) -> bytes | None:
        matches = (_match(candidate, digest) for candidate in _candidates(folder, at_hand))
        return next((content for content in matches if content is not None), None)

    try:
        if is_document(data):
            return decode(data.content, find)
        if Path(data.name).suffix.lower() in FIGURE_SUFFIXES:
            return document_in(data.content, find)
    except InputError as error:
        raise error.about(data.name) from error
    return from_file(data)


def open_file(path: str | Path) -> Document:
    return open_data(Data.read(path), Path(path).parent)
