"""A pin's truths, drawn under those of the present chain."""

from dataclasses import replace

from ricci_gui.document import Document, Pin
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import CURSOR
from ricci_gui.engine.chains.continuous import time_step_of
from ricci_gui.engine.support.errors import InputError
from ricci_gui.plots.description import Figure, Line, Note, Panel
from ricci_gui.plots.markup import literal
from ricci_gui.plots.palette import GHOSTS
from ricci_gui.plots.typeset import typed
from ricci_gui.scenes.forgiving import forgiving_analysis
from ricci_gui.scenes.limits import with_room_for


def _truths(panel: Panel) -> list[Line]:
    return [item for item in panel.items if isinstance(item, Line) and item.is_truth]


def _name(pin: Pin, document: Document) -> str:
    """Beside another model's curve, its parameters alone would mislead."""
    title = pin.state.model.title
    is_clear = title == document.model.title or pin.name != pin.state.parameters_in_words()
    return typed(pin.name if is_clear else f"{title}, {pin.name}")


def _ghost(line: Line, name: str, index: int, rank: int) -> Line:
    """Exact ghosts of one pin share a legend entry; any other says what it is."""
    what = "" if line.is_plain_truth else f": {line.label}"
    return replace(
        line,
        key=f"pin {index}{what}",
        label=f"{name} (pinned{what})",
        colour=GHOSTS[index % len(GHOSTS)],
        dash="dashdot" if rank else line.dash,
        width=1.8,
        is_truth=False,
        choose=None,
    )


def _figure_of(pin: Pin, document: Document, a: Analysis) -> Figure:
    """As the document's tab shows it, at the document's k, ε and patience."""
    tab = document.tab
    now = document.settings
    settings = replace(pin.state.settings, k=now.k, time=now.time, epsilon=now.epsilon, patient=now.patient)
    if CURSOR in tab.controls:  # or the pin would choose its own
        step = time_step_of(a.chain) or settings.time_step
        settings = replace(settings, k=a.cursor, time=None, time_step=step)
    past = replace(pin.state, settings=settings, options=document.options, tab=tab)
    past = past.with_options(tab.options_for_pin(document, past.model))
    return tab.figure(past, forgiving_analysis(past)[0])


def with_ghosts(document: Document, a: Analysis, figure: Figure) -> Figure:
    if not document.pins or not any(map(_truths, figure.panels)):
        return figure
    panels = list(figure.panels)
    notes = []
    for index, pin in enumerate(document.pins):
        try:
            drawn = {panel.kind: panel for panel in _figure_of(pin, document, a).panels}
        except InputError as error:
            notes.append(Note(f"The pin {literal(pin.name)} is not drawn: {literal(error.cause)}"))
            continue
        for place, target in enumerate(panels):
            source = drawn.get(target.kind)
            if source is None or target.message or not _truths(source):
                continue
            if not (source.x.means_the_same_as(target.x) and source.y.means_the_same_as(target.y)):
                notes.append(
                    Note(f"The pin {literal(pin.name)} is left out where its axes mean something else.")
                )
                continue
            name = _name(pin, document)
            ghosts = [_ghost(line, name, index, rank) for rank, line in enumerate(_truths(source))]
            panels[place] = replace(target, y=with_room_for(target, ghosts), items=(*ghosts, *target.items))
    return replace(figure, panels=tuple(panels), remarks=(*figure.remarks, *notes))
