"""A chain in continuous time from its generator, and the choice between that and a chain in steps."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.chains.graph_walk import normalised
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.importing.assembly import WALK_RATE, assemble
from ricci_gui.engine.importing.choices import (
    EMPTY_ROWS,
    FOR_GRAPHS,
    NORMALISE,
    OWN_IDLENESS,
    STRONG_COMPONENT,
    ImportChoices,
)
from ricci_gui.engine.importing.readers.contents import Contents, Meaning, Network, Table
from ricci_gui.engine.importing.weights import is_generator
from ricci_gui.engine.markov.generator import uniformise
from ricci_gui.engine.support.arrays import Array, entry_rows
from ricci_gui.engine.support.errors import InputError, Remedy
from ricci_gui.engine.support.values import ROUNDING

_WITHOUT_MEANING = (
    OWN_IDLENESS,
    STRONG_COMPONENT,
    EMPTY_ROWS,
    NORMALISE,
    *FOR_GRAPHS,
)  # they would change the rates
_TOLERANCE, _PRINTED = (
    1e-6,
    0.03,
)  # of a row's sum, beside its rates: from a program, and after rounding for print
_CLEARLY_WORSE = 5


def _misfits(rates: sparse.csr_array, axis: int) -> Array:
    """How far each row or column is from summing to 0, beside its own size."""
    return np.abs(rates.sum(axis=axis)) / np.maximum(abs(rates).sum(axis=axis) / 2, 1e-300)


def _by_rows(table: Table, orientation: str, tolerance: float) -> Table:
    """With each row holding the rates out of a state."""
    rates = table.numbers
    is_negative = (rates.data < 0) & (entry_rows(rates) != rates.indices)
    if is_negative.any():
        raise InputError(f"The rate in {table.place(int(is_negative.argmax()))} is negative")
    notices = ["The entries were read as rates, in continuous time."]
    if rates.diagonal().any():
        errors = {"rows": _misfits(rates, 1), "columns": _misfits(rates, 0)}
        if orientation == "auto" and not table.is_by_rows:
            is_worse = errors["rows"].max() > max(_CLEARLY_WORSE * errors["columns"].max(), 16 * ROUNDING)
            orientation = "columns" if is_worse and errors["columns"].max() <= tolerance else "rows"
            notices += ["The columns sum to 0 and the rows do not, so the matrix was transposed."] * (
                orientation == "columns"
            )
        misfits = errors["columns" if orientation == "columns" else "rows"]
        if misfits.max() > tolerance:
            line = "Column" if orientation == "columns" else "Row"
            place = int(misfits.argmax())
            total = rates.sum(axis=int(line == "Row"))[place]
            raise InputError(
                f"{line} {place + 1} sums to {total:g}. {line}s must sum to 0, unless the whole diagonal is 0"
            )
        if misfits.max() > _TOLERANCE:
            notices.append(
                f"The diagonal was worked out afresh; the largest correction is {100 * misfits.max():.2g}%."
            )
    numbers = sparse.csr_array(rates.T) if orientation == "columns" else rates
    return replace(table, numbers=numbers, notices=(*table.notices, *notices))


def _usable(notice: Notice) -> Notice:
    remedies = (remedy for remedy in notice.remedies if STRONG_COMPONENT.name not in remedy.changes)
    return replace(notice, remedies=tuple(remedies))


def continuous_chain(
    table: Table, choices: ImportChoices, distance: Table | None = None, is_from_file: bool = False
) -> ContinuousChain:
    """A file's generator may run by columns, and may have been rounded."""
    for parameter in _WITHOUT_MEANING:
        if getattr(choices, parameter.name) != parameter.default:
            remedy = Remedy("Leave it out", {parameter.name: parameter.blank or parameter.default})
            raise InputError(f"The choice {parameter.name} has no meaning for rates", [remedy])
    orientation = "rows" if choices.orientation == "auto" and not is_from_file else choices.orientation
    table = _by_rows(table, orientation, _PRINTED if is_from_file else _TOLERANCE)
    weights, rate = uniformise(table.numbers)
    uniformised = replace(table, numbers=normalised(weights), meaning=Meaning.UNKNOWN, is_nested=False)
    chain = assemble(uniformised, replace(choices, orientation="rows"), distance)
    provenance = chain.provenance
    notices = tuple(map(_usable, provenance.notices))
    chain.provenance = replace(
        provenance, notices=notices, as_read="", unused=provenance.unused + _WITHOUT_MEANING
    )
    return ContinuousChain(chain, rate)


def chain_from(found: Contents, choices: ImportChoices) -> ListedChain | ContinuousChain:
    """In steps, or in continuous time if the file holds rates or that walk is chosen for a graph."""
    if isinstance(found, Table):
        may_be_rates = found.meaning is Meaning.UNKNOWN and choices.read_as != "moves"
        if found.meaning is Meaning.RATES or (may_be_rates and is_generator(found)):
            return continuous_chain(found, choices, is_from_file=True)
    chain = assemble(found, choices)
    is_continuous = isinstance(found, Network) and choices.walk == "continuous"
    return ContinuousChain(chain, WALK_RATE) if is_continuous else chain
