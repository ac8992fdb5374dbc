"""A chain or a document in words: its facts, its heading, and captions with live numbers."""

import math
import re
from difflib import get_close_matches

from ricci_gui.document import Document
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import ON_SUPPORT
from ricci_gui.engine.analysis.settings import AS_TIME, CURSOR, Settings
from ricci_gui.engine.chains.chain import Chain, Structure, Time
from ricci_gui.engine.chains.continuous import ContinuousChain, step_time
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.studies.planner import Run, plan_run
from ricci_gui.engine.studies.sweep import SWEPT
from ricci_gui.engine.support.errors import InputError, Pending, Refusal, counted
from ricci_gui.engine.support.parameters import Number, name_for, named
from ricci_gui.engine.support.values import number_text
from ricci_gui.plots.markup import literal, split_formulas
from ricci_gui.scenes.forgiving import forgiving_analysis

_MOST_IN_FULL = 10**12
_LIVE_NAME = re.compile(r"\[([\w.]+)\]")
_OF_THE_PLAN = "planned_length", "planned_run_time", "planned_burn_in"


def _size(count: int) -> str:
    if count < _MOST_IN_FULL:
        return counted(count, "state")
    exponent = int(count.bit_length() * math.log10(2))
    if count < 10**exponent:
        exponent -= 1
    return f"{count * 10 // 10**exponent / 10:g} × 10^{{{exponent}}} states"


def _classes(structure: Structure) -> list[str]:
    closed = structure.closed_classes
    transient = structure.transient_states
    told = [
        "irreducible"
        if (closed, transient) == (1, 0)
        else f"{counted(closed, 'closed class')}, {transient:,} transient"
    ]
    if closed == 1:
        told.append(f"period {structure.period}" if structure.period > 1 else "aperiodic")
    return told


def facts(chain: Chain) -> str:
    """The size and the structure, in a line."""
    count = chain.count()
    told = [] if count is None else [_size(count)]
    if isinstance(chain, ListedChain | ContinuousChain):
        told += _classes(chain.structure())
    if chain.is_absorbed():
        told.append("absorbed in one state")
    elif not chain.has_several_classes():
        reversible = "reversible" if chain.is_reversible() else "not reversible"
        told.append(f"{reversible} {ON_SUPPORT}" if chain.has_transient_states() else reversible)
    if chain.time is Time.CONTINUOUS:
        told.append("in continuous time")
    if chain.provenance.estimate:
        told.append("estimated")
    return "; ".join(filter(None, (", ".join(told), chain.provenance.as_read)))


def _planned(a: Analysis) -> Run:
    plan = plan_run(a)
    if isinstance(plan.by_tilting, Pending):
        raise plan.by_tilting
    return plan.shortest


def _live_value(name: str, document: Document, a: Analysis) -> object:
    """None for a name that is nothing's, or whose box is empty."""
    if name == "planned_length":
        return _planned(a).length
    if name == "planned_run_time":
        return _planned(a).length * step_time(a.chain)
    if name == "planned_burn_in":
        return _planned(a).burn_in
    if name in SWEPT:
        return SWEPT[name].value(a)
    try:
        parameter = named(name, (*document.model.parameters, *Settings.parameters()))
    except InputError:
        return None
    if name not in (parameter.name, parameter.full_name):  # such as [n], which is not N
        return None
    for count, time in AS_TIME.items():
        if parameter in (count, time):
            steps = getattr(a.settings, count.name) or (a.cursor if count is CURSOR else count.default)
            return steps * step_time(a.chain) if steps and parameter is time else steps
    return document.value(parameter)


def filled(caption: str, document: Document) -> str:
    """Replace each [name] of a quantity or a parameter by its present value."""
    a = forgiving_analysis(document)[0]

    def text(match: re.Match[str]) -> str:
        try:
            value = _live_value(match[1], document, a)
        except Refusal as reason:
            return "…" if isinstance(reason, Pending) else "not known"
        if value is None:
            return match[0]
        return number_text(value) if isinstance(value, int | float) else str(value)

    return _LIVE_NAME.sub(text, caption)


def live_names(model: Model) -> dict[str, dict[str, str]]:
    """What a caption may hold in brackets, with their titles, under their topics."""
    topics: dict[str, dict[str, str]] = {
        "The model": {p.name: p.symbol for p in model.parameters if isinstance(p, Number)}
    }
    for name, quantity in SWEPT.items():
        topics.setdefault(quantity.topic, {})[name] = quantity.title
    topics["The plan"] = {name: name.replace("_", " ") for name in _OF_THE_PLAN}
    numbers = [p for p in Settings.parameters() if isinstance(p, Number)]
    settings = {name_for(p, model.parameters): p.symbol for p in numbers}
    return topics | {"Settings": settings}


def unknown_names(caption: str, model: Model) -> list[tuple[str, list[str]]]:
    """Each name in brackets that stands for nothing, with those that it is close to."""
    parameters = (*model.parameters, *Settings.parameters())
    known = [*SWEPT, *_OF_THE_PLAN, *(name for p in parameters for name in (p.name, p.full_name))]
    names = (name for part in split_formulas(caption)[::2] for name in _LIVE_NAME.findall(part))
    unknown = [name for name in names if name not in known and not name[0].isdigit()]
    return [
        (name, [other for other in SWEPT if name in other][:3] or get_close_matches(name, known, 2))
        for name in unknown
    ]


def definition_of(model: Model) -> str:
    return literal(model.definition) if model.is_own else model.definition


def heading(document: Document) -> str:
    """The document's summary, as a label."""
    return literal(document.summary()) if document.is_own else document.summary()
