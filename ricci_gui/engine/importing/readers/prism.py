"""PRISM's files of explicit transitions, `.tra`."""

from dataclasses import replace

import numpy as np

from ricci_gui.engine.importing.choices import Reading
from ricci_gui.engine.importing.readers.cells import Grid, is_number, is_whole
from ricci_gui.engine.importing.readers.contents import (
    NO_COLUMNS,
    Meaning,
    Table,
)
from ricci_gui.engine.importing.readers.moves import read_moves
from ricci_gui.engine.importing.readers.roles import Heading
from ricci_gui.engine.support.errors import InputError

_ROUNDING = 1e-4


def is_prism(grid: Grid) -> bool:
    """Its first line counts the states and the rows that follow."""
    (_, sizes), *rows = grid.head
    if len(sizes) != 2 or not all(map(is_whole, sizes)) or len(rows) < 2 or grid.head[0][0] in grid.indented:
        return False
    is_listed = all(len(cells) in (3, 4) and is_whole(cells[0]) and is_whole(cells[1]) for _, cells in rows)
    return is_listed and int(sizes[1]) == sum(1 for _ in grid.rows()) - 1


def read_prism(grid: Grid, reading: Reading, says_rates: bool) -> Table:
    """PRISM's explicit transitions: a line of sizes, then state, state, number and perhaps an action."""
    rows = grid.head
    skip = next((index for index, (_, cells) in enumerate(rows) if len(cells) > 2), len(rows))
    sizes = rows[skip - 1][1] if skip else []
    if skip == len(rows):
        raise InputError("The file lists no transitions")
    first = rows[skip][1]
    is_decision = (
        not skip and len(rows) > 1 and len(first) == 3 and len(rows[1][1]) > 3 and is_number(rows[1][1][3])
    )
    if is_decision or (len(first) > 3 and is_number(first[3])):
        raise InputError("This is a decision process, with choices: export the chain that one strategy gives")
    positional = replace(reading, from_column="1", to_column="2", value_column="3")
    moves = read_moves(grid, Heading(rows[skip - 1][0] if skip else 0, ("",) * 3, [first], positional))
    if len(sizes) == 2 and all(map(is_whole, sizes)) and int(sizes[1]) != len(moves.pairs):
        raise InputError(
            f"The file declares {int(sizes[1]):,} transitions and has {len(moves.pairs):,}: is it truncated?"
        )
    moves = replace(moves, notices=["The file was read as PRISM's list of transitions."], columns=NO_COLUMNS)
    sums = np.bincount(moves.pairs[:, 0], moves.values)
    is_in_steps = np.allclose(sums[sums > 0], 1, rtol=0, atol=_ROUNDING) and not says_rates
    is_in_steps = reading.read_as == "moves" or (reading.read_as == "auto" and is_in_steps)
    return moves.table(Meaning.CHANCES if is_in_steps else Meaning.RATES, may_repeat=True)
