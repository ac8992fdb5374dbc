"""Builds a transition matrix from a rule that gives each state's moves."""

from collections.abc import Callable, Hashable, Iterable

from scipy import sparse

from ricci_gui.engine.markov.metric import MOST_TABLE_STATES
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import InputError


def explore[State: Hashable](
    first: State, moves: Callable[[State], Iterable[tuple[State, float]]]
) -> tuple[list[State], sparse.csr_array]:
    """The states that `first` reaches, and their matrix. Moves with the same outcome add up."""
    states = [first]
    index = {first: 0}
    rows = []
    columns = []
    chances = []
    for row, state in enumerate(states):
        if row % 64 == 0:
            jobs.checkpoint("Listing the states")
        for target, chance in moves(state):
            if target not in index:
                index[target] = len(states)
                states.append(target)
            rows.append(row)
            columns.append(index[target])
            chances.append(chance)
        if len(states) > MOST_TABLE_STATES:
            raise InputError(
                f"These parameters give more than {MOST_TABLE_STATES:,} states: make them smaller"
            )
    return states, sparse.csr_array((chances, (rows, columns)), (len(states), len(states)))
