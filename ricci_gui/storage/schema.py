"""The JSON of the present format, as types that msgspec checks."""

import base64
import zlib
from typing import Annotated

import msgspec

from ricci_gui.document import MOST_COLUMNS, SlideKind
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import MOST_FILE_BYTES

FORMAT, VERSION = "ricci-gui document", 3
Scalar = bool | int | float | str | None


class Reference(msgspec.Struct):
    """An imported file. It is never a path, so a document cannot make the program open other files."""

    name: str
    sha256: str


class State(msgspec.Struct, kw_only=True, omit_defaults=True):
    model: str
    parameters: dict[str, Scalar | Reference]
    settings: dict[str, Scalar]
    options: dict[str, Scalar]
    tab: str
    shown: dict[str, bool]
    logs: dict[str, bool]
    ranges: dict[str, tuple[float, float]]
    pins: list[Pin]
    rule: Reference | None = None  # the text of a model that is the user's rule
    looks: dict[str, str] = {}
    paper: dict[str, Scalar] = {}
    figure: Composition | None = None


class Part(msgspec.Struct):
    name: str
    state: State
    plot: str
    width: Annotated[int, msgspec.Meta(ge=1, le=MOST_COLUMNS)]


class Composition(msgspec.Struct):
    parts: list[Part]
    columns: Annotated[int, msgspec.Meta(ge=1, le=MOST_COLUMNS)]
    shares_x: bool
    shares_y: bool
    shares_legend: bool
    shown: dict[str, bool]
    logs: dict[str, bool]
    ranges: dict[str, tuple[float, float]]
    looks: dict[str, str]


class Pin(msgspec.Struct):
    name: str
    state: State


class Slide(msgspec.Struct):
    title: str
    caption: str
    sliders: list[str]
    state: State
    kind: SlideKind = SlideKind.PLOTS


class Header(msgspec.Struct):
    format: str = ""
    version: int = 0


class Saved(State):
    slides: list[Slide]
    data: dict[str, str]  # packed bytes, by their SHA-256


class Sealed(msgspec.Struct):
    """A whole document, which only the data that it leaves out can unlock."""

    needs: list[str]  # the SHA-256 of each file
    sealed: bytes


def with_header(content: msgspec.Struct) -> bytes:
    fields = msgspec.to_builtins(Header(FORMAT, VERSION)) | msgspec.to_builtins(content)
    return msgspec.json.format(msgspec.json.encode(fields), indent=1) + b"\n"


def packed(content: bytes) -> str:
    """Base64 of zlib."""
    return base64.b64encode(zlib.compress(content, 3)).decode()


def unpacked(text: str | bytes) -> bytes:
    reader = zlib.decompressobj()
    try:
        content = reader.decompress(base64.b64decode(text), MOST_FILE_BYTES)
    except (ValueError, zlib.error) as error:
        raise InputError("The document is damaged: its packed data cannot be read") from error
    if not reader.eof:
        raise InputError("The document is damaged: its packed data is truncated or too large")
    return content
