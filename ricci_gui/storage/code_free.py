"""A saved document holds no code: a model from a script gives way to its chain at the present values."""

from dataclasses import replace

from ricci_gui.document import Document
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.models.snapshot import SNAPSHOT, snapshot_of
from ricci_gui.engine.support.parameters import Scope
from ricci_gui.plots.tabs import sweep


def _with_snapshot(document: Document) -> Document:
    model = document.model
    if model.rule or model in (SNAPSHOT, MODELS.get(model.name)):
        return document
    fresh = Document.of(SNAPSHOT, chain=snapshot_of(document.chain(), document.summary()))
    document = replace(document, model=SNAPSHOT, parameters=fresh.parameters)
    return document.with_options({option.name: option.default for option in sweep.TAB.options})


def without_code(document: Document) -> Document:
    pins = tuple(replace(pin, state=without_code(pin.state)) for pin in document.pins)
    slides = []
    for slide in document.slides:
        state = without_code(slide.state)
        sliders = tuple(p for p in slide.sliders if p.scope is not Scope.MODEL or p in state.model.parameters)
        slides.append(replace(slide, sliders=sliders, state=state))
    parts = tuple(replace(part, state=without_code(part.state)) for part in document.composition.parts)
    return replace(_with_snapshot(document), pins=pins, slides=tuple(slides)).with_composition(parts=parts)
