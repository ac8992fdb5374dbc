"""Brings what an earlier release saved up to the present format, one version at a time.

A step takes the JSON of its version, as plain data, and changes it in place into that of the next.
"""

from collections.abc import Callable, Iterator
from typing import Any

from ricci_gui.document import Document
from ricci_gui.engine.importing import readers
from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.importing.readers.contents import Contents, Meaning, Network, Table
from ricci_gui.engine.support.errors import InputError
from ricci_gui.storage.schema import VERSION

Json = dict[str, Any]
ReadState = Callable[[Json], Document]  # for a step that must look at the chain itself
_MOST_QUESTIONS = 4


def _states(saved: Json) -> Iterator[Json]:
    yield saved
    for part in (*saved.get("pins", ()), *saved.get("slides", ())):
        yield from _states(part["state"])


def _answer_of_format_1(error: InputError) -> Json | None:
    """Format 1 read some files one way without asking, where the program now asks."""
    silent = ({"orientation": "rows"}, {"matching": "position"}, {"weights": "ignore"})
    answers = (remedy.changes for remedy in error.remedies)
    return next((dict(answer) for answer in answers if answer in silent or "part" in answer), None)


def _kind(read: Callable[[], Contents]) -> str | None:
    """As `read_as` names it. None for anything but a plain matrix or graph."""
    try:
        found = read()
    except InputError:
        return None
    if isinstance(found, Table):
        return "matrix" if found.meaning is Meaning.UNKNOWN and not found.is_by_rows else None
    return "edges" if isinstance(found, Network) else None


def _write_down_the_reading(state: Json, read_state: ReadState) -> None:
    """Until format 3 every file was a matrix or a graph, and `header` had no bearing on a graph."""
    values = read_state(state).parameters
    choices = ImportChoices.within(values)
    former = _kind(lambda: readers.read_graph_or_matrix(values["file"], choices.reading))
    if former == "edges" and choices.header != "auto":
        state["parameters"]["header"] = "auto"
    if former and former != _kind(lambda: readers.read(values["file"], choices)):
        state["parameters"]["read_as"] = former


def _imported_states(saved: Json) -> Iterator[Json]:
    return (state for state in _states(saved) if state["model"] == "imported")


def _from_1(saved: Json, read_state: ReadState) -> None:
    for state in _imported_states(saved):
        for _ in range(_MOST_QUESTIONS):
            _write_down_the_reading(state, read_state)  # or the chain that is tried would be another
            try:
                read_state(state).chain()
                break
            except InputError as error:
                state["parameters"] |= _answer_of_format_1(error) or {}


def _from_2(saved: Json, read_state: ReadState) -> None:
    for state in _imported_states(saved):
        _write_down_the_reading(state, read_state)


STEPS: dict[int, Callable[[Json, ReadState], None]] = {1: _from_1, 2: _from_2}


def migrate(saved: Json, version: int, read_state: ReadState) -> None:
    for step in range(version, VERSION):
        STEPS[step](saved, read_state)
