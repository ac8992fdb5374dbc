"""Documents on disk: `.ricci` files of plain JSON, and the copy that each exported figure carries."""

import base64
import hashlib
import json
import math
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ricci_gui.document import Document, Pin, Slide
from ricci_gui.engine.errors import InputError, quoted
from ricci_gui.engine.parameters import MOST_FILE_BYTES, Data, File, Values

FORMAT, VERSION, SUFFIX = "ricci-gui document", 1, ".ricci"
FIGURE_SUFFIXES = (".pdf", ".svg", ".png")
_MARK = "ricci-gui-document:"
_EMBEDDED = re.compile(_MARK.encode() + rb"([A-Za-z0-9+/=]+)")
Finder = Callable[[str, str], bytes | None]  # from a name and a hash to data that a document left out


def resource(name: str) -> Path:
    """A file that ships with the program: inside an installed package, or beside a checkout."""
    package = Path(__file__).parent
    installed = package / "_resources"
    return (installed if installed.is_dir() else package.parent / "resources") / name


def _plain(values: Values) -> dict[str, Any]:
    return {
        name: {"name": value.name, "sha256": value.digest} if isinstance(value, Data) else value
        for name, value in values.items()
    }


def _state(document: Document) -> dict[str, Any]:
    def chosen(values: Values) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value is not None}

    return {
        "model": document.model_name,
        "parameters": _plain(document.parameters),
        "settings": chosen(document.settings),
        "options": chosen(document.options),
        "tab": document.tab,
        "shown": dict(document.shown),
        "logs": dict(document.logs),
        "ranges": dict(document.ranges),
        "pins": [{"name": pin.name, "state": _state(pin.state)} for pin in document.pins],
    }


def _packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 3)).decode()


def _unpacked(text: str | bytes) -> bytes:
    reader = zlib.decompressobj()
    content = reader.decompress(base64.b64decode(text), MOST_FILE_BYTES)
    if not reader.eof:
        raise ValueError("packed data is truncated or too large")
    return content


def encode(document: Document, with_data: bool = True) -> str:
    slides = [
        {"title": s.title, "caption": s.caption, "sliders": s.sliders, "state": _state(s.state)}
        for s in document.slides
    ]
    data = {found.digest: _packed(found.content) for found in dict.fromkeys(document.data()) if with_data}
    content = {"format": FORMAT, "version": VERSION, **_state(document), "slides": slides, "data": data}
    return json.dumps(content, indent=1, allow_nan=False) + "\n"


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{quoted(value)} should be of type {kind.__name__}")
    return value


def _limits(pair: Any) -> tuple[float, float]:
    low, high = map(float, pair)
    if not (math.isfinite(high - low) and low < high):
        raise ValueError("an axis range is empty or not finite")
    return low, high


def _read_state(saved: Any, data: Callable[[Any], Data]) -> Document:
    document = Document.of(_typed(saved["model"], str)).with_tab(_typed(saved["tab"], str))
    # A file parameter is never read as a path: a document cannot make the program open other files.
    parameters = {
        name: data(value) if value is not None and isinstance(document.declaration(name), File) else value
        for name, value in saved["parameters"].items()
    }
    document = (
        document.with_parameters(parameters).with_settings(saved["settings"]).with_options(saved["options"])
    )
    return replace(
        document,
        shown={key: _typed(value, bool) for key, value in saved["shown"].items()},
        logs={key: _typed(value, bool) for key, value in saved["logs"].items()},
        ranges={key: _limits(value) for key, value in saved["ranges"].items()},
        pins=tuple(Pin(_typed(pin["name"], str), _read_state(pin["state"], data)) for pin in saved["pins"]),
    )


def decode(content: bytes, find: Finder = lambda name, digest: None) -> Document:
    unpacked: dict[str, bytes] = {}

    def data(reference: Any) -> Data:
        name, digest = _typed(reference["name"], str), _typed(reference["sha256"], str)
        if digest not in unpacked:
            found = _unpacked(saved["data"][digest]) if digest in saved["data"] else find(name, digest)
            if found is None:
                raise InputError(
                    f"It was made from {quoted(name)}, whose data it leaves out: put that file beside it"
                )
            if hashlib.sha256(found).hexdigest() != digest:
                raise InputError(f"The data of {quoted(name)} is not what the document was made from")
            unpacked[digest] = found
        return Data(name, digest, unpacked[digest])

    def slide(entry: Any) -> Slide:
        state = _read_state(entry["state"], data)
        sliders = tuple(state.declaration(_typed(name, str)).name for name in entry["sliders"])
        return Slide(_typed(entry["title"], str), _typed(entry["caption"], str), sliders, state)

    try:
        saved = json.loads(content)
        if not isinstance(saved, dict) or saved.get("format") != FORMAT:
            raise InputError("This is not a ricci-gui document")
        if _typed(saved["version"], int) > VERSION:
            raise InputError(
                f"It was saved by a newer ricci-gui, in format {saved['version']}: upgrade to open it"
            )
        return replace(_read_state(saved, data), slides=tuple(map(slide, saved["slides"])))
    except InputError:
        raise
    except (
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        OverflowError,
        RecursionError,
        zlib.error,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"The document is damaged: {quoted(cause, 120)}") from error


def write_atomically(path: str | Path, content: bytes) -> None:
    """Either the whole new file is there afterwards, or the old one."""
    path = Path(os.path.realpath(path))
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"Cannot write {quoted(path, 200)}: it is read-only, or not a file")
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        if os.path.exists(draft):
            draft.unlink()
        raise InputError(f"Cannot write {quoted(path, 200)}: {error.strerror}") from error


def save(document: Document, path: str | Path) -> None:
    write_atomically(path, encode(document).encode())


def stamp(document: Document, with_data: bool) -> str:
    """The text that a figure's metadata carries."""
    return _MARK + _packed(encode(document.state(), with_data).encode())


def is_document(data: Data) -> bool:
    return Path(data.name).suffix.lower() == SUFFIX or FORMAT.encode() in data.content[:100]


def open_data(data: Data, folder: Path | None = None) -> Document:
    """The document in a saved file or an exported figure; any other file becomes a model."""

    def beside(name: str, digest: str) -> bytes | None:
        path = folder and folder / Path(name).name
        return Data.read(path).content if path and path.is_file() else None

    try:
        if is_document(data):
            return decode(data.content, beside)
        if Path(data.name).suffix.lower() not in FIGURE_SUFFIXES:
            return Document.of("imported", file=data)
        found = _EMBEDDED.search(data.content)
        if not found:
            raise InputError(
                "This figure carries no document: it was not exported by ricci-gui, or was changed since"
            )
        try:
            content = _unpacked(found[1])
        except (ValueError, zlib.error) as error:
            raise InputError("The document in this figure is damaged") from error
        return decode(content, beside)
    except InputError as error:
        raise InputError(f"{data.name}: {error.cause}") from error


def open_file(path: str | Path) -> Document:
    return open_data(Data.read(path), Path(path).parent)
