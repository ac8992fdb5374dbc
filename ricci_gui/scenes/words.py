"""A chain or a document in words: its facts, its heading, and captions with live numbers."""

import math
import re

from ricci_gui.document import Document
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import ON_SUPPORT
from ricci_gui.engine.analysis.settings import CURSOR, Settings
from ricci_gui.engine.chains.chain import Chain, Structure, Time
from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.studies.planner import Run, plan_run
from ricci_gui.engine.studies.sweep import SWEPT
from ricci_gui.engine.support.errors import InputError, Pending, Refusal, counted
from ricci_gui.engine.support.parameters import named
from ricci_gui.engine.support.values import number_text
from ricci_gui.plots.markup import literal
from ricci_gui.scenes.forgiving import forgiving_analysis

_MOST_IN_FULL = 10**12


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
    return a.cursor if parameter is CURSOR else document.value(parameter)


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

    return re.sub(r"\[([\w.]+)\]", text, caption)


def definition_of(model: Model) -> str:
    return literal(model.definition) if model.is_own else model.definition


def heading(document: Document) -> str:
    """The document's summary, as a label."""
    return literal(document.summary()) if document.is_own else document.summary()
