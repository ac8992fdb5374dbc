"""The document that an exported figure carries in its metadata.

Names of files, states, observables and pins can all be private. So a figure of the user's own chain
shows only the hash of its data, and the rest is sealed with a key that is made from the data itself.
Whoever has the data gets the whole state back, and no one else learns anything of it.
"""

import hashlib
import hmac
import re

import msgspec

from ricci_gui.document import Document
from ricci_gui.engine.support.errors import InputError
from ricci_gui.storage import schema
from ricci_gui.storage.code_free import without_code
from ricci_gui.storage.documents import Finder, MissingData, decode, encode, naming_damage, parse

FIGURE_SUFFIXES = (".pdf", ".svg", ".png")
_MARK = "ricci-gui-document:"
# Whole groups of base64 only: in a PNG a checksum follows, and its bytes may look like more.
_EMBEDDED = re.compile(_MARK.encode() + rb"((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)")
_TAG_BYTES = 32


def _key(contents: list[bytes]) -> bytes:
    """It cannot be had from the files' plain hashes."""
    return b"".join(hmac.digest(_MARK.encode(), content, "sha256") for content in contents)


def _masked(text: bytes, key: bytes, tag: bytes) -> bytes:
    """Its own inverse. The tag differs from text to text, so no mask is used twice."""
    mask = hashlib.shake_256(key + tag).digest(len(text))
    return (int.from_bytes(text) ^ int.from_bytes(mask)).to_bytes(len(text))


def _sealed(document: Document) -> bytes:
    files = dict(sorted((data.digest, data.content) for data in document.data()))
    text = schema.packed(encode(document, with_data=False)).encode()
    key = _key(list(files.values()))
    tag = hmac.digest(key, text, "sha256")
    return schema.with_header(schema.Sealed(list(files), tag + _masked(text, key, tag)))


def _unsealed(saved: schema.Sealed, find: Finder) -> bytes:
    contents = [content for digest in saved.needs if (content := find(digest)) is not None]
    if len(contents) < len(saved.needs):
        raise MissingData.of("a file or pasted cells")
    key = _key(contents)
    tag = saved.sealed[:_TAG_BYTES]
    text = _masked(saved.sealed[_TAG_BYTES:], key, tag)
    if hmac.digest(key, text, "sha256") != tag:
        raise InputError("The document in this figure is damaged")
    return schema.unpacked(text)


def stamp(document: Document, with_data: bool) -> str:
    """The text that a figure's metadata carries."""
    state = without_code(document.state())
    is_private = any(state.data()) and not with_data
    return _MARK + schema.packed(_sealed(state) if is_private else encode(state))


def document_in(figure: bytes, find: Finder) -> Document:
    found = _EMBEDDED.search(figure)
    if not found:
        raise InputError(
            "This figure carries no document: it was not exported by ricci-gui, or was changed since"
        )
    content = schema.unpacked(found[1])
    plain, _ = parse(content)
    if "sealed" in plain:
        with naming_damage():
            content = _unsealed(msgspec.convert(plain, schema.Sealed), find)
    return decode(content, find)
