"""Documents to JSON and back."""

import hashlib
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from ricci_gui.document import SHARED, Composition, Document, Part, Pin, Slide, View
from ricci_gui.engine.models import snapshot
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.models.from_rule import rule_model
from ricci_gui.engine.support.errors import InputError, quoted
from ricci_gui.engine.support.parameters import Data, File, Values, name_for
from ricci_gui.storage import schema
from ricci_gui.storage.code_free import without_code
from ricci_gui.storage.disk import write_atomically
from ricci_gui.storage.migrations import migrate

SUFFIX = ".ricci"
Finder = Callable[[str], bytes | None]  # from a SHA-256 to data that a document left out


class MissingData(InputError):
    """A document leaves out its data, and nothing at hand has that hash."""

    @staticmethod
    def of(source: str) -> MissingData:
        return MissingData(f"It was made from {source}, whose data it leaves out: put that file beside it")


def _chosen(values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _view(view: View) -> dict[str, Any]:
    ranges = {key: (float(low), float(high)) for key, (low, high) in view.ranges.items()}
    return {"shown": dict(view.shown), "logs": dict(view.logs), "ranges": ranges, "looks": dict(view.looks)}


def _composition(figure: Composition) -> schema.Composition:
    parts = [schema.Part(part.name, _state(part.state), part.plot, part.width) for part in figure.parts]
    return schema.Composition(
        parts, figure.columns, figure.shares_x, figure.shares_y, figure.shares_legend, **_view(figure)
    )


def _read_view(saved: schema.State | schema.Composition) -> dict[str, Any]:
    if not all(low < high and math.isfinite(high - low) for low, high in saved.ranges.values()):
        raise InputError("The document is damaged: the range of an axis is empty or not finite")
    return {"shown": saved.shown, "logs": saved.logs, "ranges": saved.ranges, "looks": saved.looks}


def _state(document: Document) -> schema.State:
    rule = document.model.rule if document.model.is_own else None
    return schema.State(
        model=document.model.name,
        parameters={
            name: schema.Reference(value.name, value.digest) if isinstance(value, Data) else value
            for name, value in document.parameters.items()
        },
        settings=_chosen(document.settings.by_name()),
        options=_chosen(document.options),
        tab=document.tab.name,
        **_view(document),
        paper=dict(document.paper),
        figure=_composition(document.composition) if document.composition != Composition() else None,
        pins=[schema.Pin(pin.name, _state(pin.state)) for pin in document.pins],
        rule=schema.Reference(rule.name, rule.digest) if rule else None,
    )


def encode(document: Document, with_data: bool = True) -> bytes:
    document = without_code(document)
    slides = [
        schema.Slide(
            slide.title,
            slide.caption,
            [name_for(p, slide.state.model.parameters) for p in slide.sliders],
            _state(slide.state),
            slide.kind,
        )
        for slide in document.slides
    ]
    files = dict.fromkeys(document.data()) if with_data else {}
    data = {file.digest: schema.packed(file.content) for file in files}
    return schema.with_header(
        schema.Saved(**msgspec.structs.asdict(_state(document)), slides=slides, data=data)
    )


class _Reader:
    def __init__(self, data: dict[str, str], find: Finder) -> None:
        self._packed = data
        self._find = find
        self._contents: dict[str, bytes] = {}

    def _file(self, reference: schema.Reference) -> Data:
        name = reference.name
        digest = reference.sha256
        if digest not in self._contents:
            found = schema.unpacked(self._packed[digest]) if digest in self._packed else self._find(digest)
            if found is None:
                raise MissingData.of(quoted(name))
            if hashlib.sha256(found).hexdigest() != digest:
                raise InputError(f"The data of {quoted(name)} is not what the document was made from")
            self._contents[digest] = found
        return Data(name, digest, self._contents[digest])

    def _parameter(self, document: Document, name: str, value: schema.Scalar | schema.Reference) -> Any:
        is_file = isinstance(document.declaration(name), File)
        if value is not None and is_file != isinstance(value, schema.Reference):
            raise InputError(f"The document is damaged: {quoted(name)} has a value of the wrong kind")
        return self._file(value) if isinstance(value, schema.Reference) else value

    def _model(self, saved: schema.State) -> Model | str:
        if saved.rule:
            return rule_model(self._file(saved.rule))
        return snapshot.SNAPSHOT if saved.model == snapshot.SNAPSHOT.name else saved.model

    def state(self, saved: schema.State) -> Document:
        document = Document.of(self._model(saved)).with_tab(saved.tab)
        if saved.rule:  # it may have been saved half typed, with the sliders of an earlier text
            files = {p.name for p in document.model.parameters if isinstance(p, File)}
            parameters = document.model.nearest(
                {
                    name: self._parameter(document, name, value) if name in files else value
                    for name, value in saved.parameters.items()
                }
            )
        else:
            parameters = {
                name: self._parameter(document, name, value) for name, value in saved.parameters.items()
            }
        document = document.with_parameters(parameters).with_settings(saved.settings)
        pins = tuple(Pin(pin.name, self.state(pin.state)) for pin in saved.pins)
        document = document.with_options(saved.options)
        composition = self._composition(saved.figure) if saved.figure else Composition()
        return replace(document, **_read_view(saved), pins=pins, composition=composition, paper=saved.paper)

    def _composition(self, saved: schema.Composition) -> Composition:
        parts = tuple(Part(part.name, self.state(part.state), part.plot, part.width) for part in saved.parts)
        return Composition(
            parts, saved.columns, saved.shares_x, saved.shares_y, saved.shares_legend, **_read_view(saved)
        )

    def slide(self, saved: schema.Slide) -> Slide:
        state = self.state(saved.state)
        known = {name_for(p, state.model.parameters) for p in (*state.model.parameters, *SHARED)}
        names = [name for name in saved.sliders if name in known or not saved.state.rule]
        sliders = tuple(map(state.declaration, names))
        return Slide(saved.title, saved.caption, sliders, state, saved.kind)


@contextmanager
def naming_damage() -> Iterator[None]:
    try:
        yield
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise InputError(f"The document is damaged: {quoted(error, 120)}") from error


def parse(content: bytes) -> tuple[dict[str, Any], int]:
    """A document's JSON, and its version."""
    with naming_damage():
        saved = msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf"))
        header = msgspec.convert(saved, schema.Header) if isinstance(saved, dict) else schema.Header()
    if header.format != schema.FORMAT or header.version < 1:
        raise InputError("This is not a ricci-gui document")
    if header.version > schema.VERSION:
        raise InputError(f"It was saved by a newer ricci-gui, in format {header.version}: upgrade to open it")
    return saved, header.version


def decode(content: bytes, find: Finder = lambda digest: None) -> Document:
    plain, version = parse(content)
    with naming_damage():
        reader = _Reader(msgspec.convert(plain.get("data"), dict[str, str]), find)
        try:
            migrate(plain, version, lambda state: reader.state(msgspec.convert(state, schema.State)))
        except (
            KeyError,
            TypeError,
            AttributeError,
        ) as error:  # an old format is not checked before it is changed
            raise InputError(f"The document is damaged: {quoted(error, 120)}") from error
        saved = msgspec.convert(plain, schema.Saved)
        return replace(reader.state(saved), slides=tuple(map(reader.slide, saved.slides)))


def save(document: Document, path: str | Path) -> str:
    """Gives the SHA-256 of what was written."""
    content = encode(document)
    write_atomically(path, content)
    return hashlib.sha256(content).hexdigest()


def is_document(data: Data) -> bool:
    return Path(data.name).suffix.lower() == SUFFIX or schema.FORMAT.encode() in data.content[:100]
