"""Brings what an earlier release saved up to the present format, one version at a time.

A step takes the JSON of its version, as plain data, and changes it in place into that of the next.
"""

from collections.abc import Callable, Iterator
from typing import Any

from ricci_gui.document import Document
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


def _from_1(saved: Json, read_state: ReadState) -> None:
    for state in _states(saved):
        for _ in range(_MOST_QUESTIONS if state["model"] == "imported" else 0):
            document = read_state(state)
            try:
                document.chain()
                break
            except InputError as error:
                state["parameters"] |= _answer_of_format_1(error) or {}


STEPS: dict[int, Callable[[Json, ReadState], None]] = {1: _from_1}


def migrate(saved: Json, version: int, read_state: ReadState) -> None:
    for step in range(version, VERSION):
        STEPS[step](saved, read_state)
