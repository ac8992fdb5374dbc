"""A question about a file, with its first rows and what each answer would give."""

from dataclasses import dataclass

import numpy as np

from ricci_gui.document import Document
from ricci_gui.engine.analysis.curvature import kappa_from
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.importing import readers
from ricci_gui.engine.importing.choices import OWN_IDLENESS, ImportChoices
from ricci_gui.engine.models import imported
from ricci_gui.engine.support.errors import InputError, Remedy, counted

_MOST_ROWS, _MOST_COLUMNS, _MOST_LETTERS = 5, 6, 14
_MOST_CURVED = 300  # states, for κ_1 to be part of a preview
_LONGEST_CAUSE = 70


@dataclass(frozen=True)
class Question:
    error: InputError
    rows: list[list[str]]
    outcomes: list[tuple[str, str]]  # for each remedy, its label and what follows


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _outcome(document: Document, remedy: Remedy) -> str:
    try:
        chain = document.assign(remedy.changes).chain()
    except InputError as error:
        return f"then: {_short(error.cause.removeprefix(f'{error.file}: '), _LONGEST_CAUSE)}"
    told = [counted(chain.count() or 0, "state")]
    if estimate := chain.provenance.estimate:
        told.append(f"from {counted(int(estimate.counts.sum()), 'move')}")
    if not isinstance(chain, ListedChain):
        return ", ".join([*told, "in continuous time"])
    if idleness := chain.provenance.settled.get(OWN_IDLENESS):
        told.append(f"idle with chance {idleness:g}")
    told.append("reversible" if chain.is_reversible() else "not reversible")
    if chain.size <= _MOST_CURVED:
        told.append(f"κ₁ = {kappa_from(chain, chain.contraction(np.array([1])))}")
    return ", ".join(told)


def question_about(document: Document) -> Question | None:
    """None if the chain can be made. An error that has no remedy is raised."""
    try:
        document.chain()
    except InputError as error:
        if document.model is not imported.MODEL or not error.remedies:
            raise
        head = readers.first_rows(
            document.value(imported.FILE), ImportChoices.within(document.parameters).reading
        )
        rows = [
            [_short(cell, _MOST_LETTERS) for cell in cells[:_MOST_COLUMNS]] for cells in head[:_MOST_ROWS]
        ]
        return Question(
            error.bare(), rows, [(remedy.label, _outcome(document, remedy)) for remedy in error.remedies]
        )
    return None
