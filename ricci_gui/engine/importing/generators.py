"""A chain in continuous time, from its generator."""

from dataclasses import replace

import numpy as np

from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.chains.graph_walk import normalised
from ricci_gui.engine.importing.assembly import assemble
from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.importing.readers.contents import Table
from ricci_gui.engine.markov.generator import uniformise
from ricci_gui.engine.support.arrays import entry_rows
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import pick

_CHOICES = ("metric", "distance", "closure", "coordinates", "observables", "component", "closed_class")
_TOLERANCE = 1e-6  # of a row's sum, beside its rates


def _check(table: Table) -> None:
    rates = table.numbers
    is_negative = (rates.data < 0) & (entry_rows(rates) != rates.indices)
    if is_negative.any():
        raise InputError(f"The rate in {table.place(int(is_negative.argmax()))} is negative")
    diagonal = rates.diagonal()
    sums = rates.sum(axis=1)
    is_off = np.abs(sums) > _TOLERANCE * np.abs(diagonal)
    if diagonal.any() and is_off.any():
        row = int(is_off.argmax())
        raise InputError(
            f"Row {row + 1} sums to {sums[row]:g}. Rows must sum to 0, unless the whole diagonal is 0"
        )


def continuous_chain(table: Table, choices: ImportChoices, distance: Table | None) -> ContinuousChain:
    _check(table)
    for parameter in ImportChoices.parameters():
        if getattr(choices, parameter.name) != parameter.default:
            pick(parameter.name, _CHOICES, "choice")  # the others would change the rates
    weights, rate = uniformise(table.numbers)
    chain = assemble(
        replace(table, numbers=normalised(weights)), replace(choices, orientation="rows"), distance
    )
    chain.provenance = replace(chain.provenance, as_read="")
    return ContinuousChain(chain, rate)
