"""Which part of a document is the user's work.

The promise: whatever the user typed is in the saved file or can be recovered, until they discard it.
They discard a value by typing over it, removing it, undoing it, or pressing Discard. Turning to another
model, file, figure, slide or preset discards nothing, so the work that it displaces is set aside.
"""

from collections.abc import Iterator
from dataclasses import replace

from ricci_gui.document import FIRST_TAB, SHARED, Document, Part, Slide
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.support.parameters import Data

_VIEWPOINTS = [parameter for parameter in SHARED if parameter.is_viewpoint]


def contents(document: Document) -> Document:
    """Without the choices whose change leaves a document unmodified."""
    for parameter in _VIEWPOINTS:
        if document.value(parameter) != parameter.default:
            document = document.with_value(parameter, parameter.default)
    return replace(document.with_tab(FIRST_TAB), paper={})


def typed(document: Document) -> Document:
    """The contents, without the zoom and the hidden curves."""
    return replace(contents(document), shown={}, logs={}, ranges={})


def _is_typed_rule(model: Model) -> bool:
    """Then the model is itself work, which the gallery could not give back."""
    return model.is_own and model.rule is not None and bool(model.rule.content.strip())


def holds_work(document: Document) -> bool:
    return _is_typed_rule(document.model) or contents(document) != Document.of(document.model)


def is_other_chain(old: Document, new: Document) -> bool:
    """Whether the model, or one of its files, has given way to another."""
    if old.model != new.model:
        return True
    files = {name: value for name, value in old.parameters.items() if isinstance(value, Data)}
    return any(new.parameters[name] != value for name, value in files.items())


def _within_reach(document: Document, model: Model) -> Iterator[Document]:
    """The document, and what choosing that model afresh, or one of its slides or panels, would make of it."""
    yield document
    if not _is_typed_rule(model):
        yield document.with_model(model)
    parts: tuple[Slide | Part, ...] = (*document.slides, *document.composition.parts)
    yield from (document.showing(part.state) for part in parts)


def is_lost(old: Document, new: Document) -> bool:
    """Whether `old` holds work that `new` does not."""
    if not holds_work(typed(old)):
        return False
    return typed(old) not in map(typed, _within_reach(new, old.model))
