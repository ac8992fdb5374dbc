"""A slider may change the states under a chosen name. The default then stands in, with a note."""

from collections.abc import Callable

from ricci_gui.document import Document
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import OBSERVABLE, START, STATE
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.support.errors import InputError, attempt
from ricci_gui.engine.support.parameters import Parameter, pick
from ricci_gui.plots.description import Note
from ricci_gui.plots.markup import literal

_LOOK_UPS: dict[Parameter, tuple[str, Callable[[Analysis], object]]] = {
    STATE: ("state", lambda a: listing_of(a.chain).index(a.settings.state)),
    OBSERVABLE: ("observable", lambda a: pick(str(a.settings.f), a.chain.observable_names(), "observable")),
    START: ("start", lambda a: a.start),
}


def forgiving_analysis(document: Document) -> tuple[Analysis, tuple[Note, ...]]:
    a = document.analysis()
    notes = []
    for setting, (what, look_up) in _LOOK_UPS.items():
        name = document.value(setting)
        try:
            if name is not None:
                attempt(look_up, a)
        except InputError:
            notes.append(Note(f"This chain has no {what} {literal(name)}, so the default is shown."))
            a = a.with_settings(a.settings.changed({setting.name: None}))
    return a, tuple(notes)
