"""A Series as pandas prints it: a sequence, or a number for each pair of states."""

import re

from ricci_gui.engine.importing.readers.cells import Grid, is_number, listed_grid
from ricci_gui.engine.importing.readers.matching import counts_up
from ricci_gui.engine.importing.readers.times import looks_like_a_date
from ricci_gui.engine.support.errors import InputError

_FOOTER = re.compile(r"(?:Freq: \S+ )?(?:Name: (.*?),? )?(?:Length: \d+,? )?dtype: (\w+)")
_MOST_PRINTED = 20_000  # lines
_WIDEST = 8  # cells, as in the last line
_PAIR_AND_NUMBER = 3  # cells


def _with_every_first(rows: list[list[str]]) -> list[list[object]]:
    """pandas prints the first of a pair only where it changes."""
    full: list[list[object]] = []
    for cells in rows:
        full.append([full[-1][0], *cells] if len(cells) < _PAIR_AND_NUMBER else [*cells])
    return full


def as_series(grid: Grid) -> Grid | None:
    """The same as a table with titles: two for a sequence, and three for moves."""
    if not grid.head or grid.height > _MOST_PRINTED or len(grid.head[-1][1]) > _WIDEST:
        return None
    *rows, last = (cells for _, cells in grid.rows())
    footer = _FOOTER.fullmatch(" ".join(last))
    if not footer or len(rows) < 2:
        return None
    if any(cell in ("..", "...") for cells in rows for cell in cells):
        raise InputError("Some rows were left out of the print, as “..”: save the whole series with to_csv")
    has_names = len(rows[0]) < len(rows[1])
    names, body = (rows[0], rows[1:]) if has_names else ([], rows)
    if counts_up([cells[0] for cells in body]) or all(looks_like_a_date(cells[0]) for cells in body):
        observed: list[list[object]] = [[cells[0], " ".join(cells[1:])] for cells in body]
        return listed_grid([["time", "state"], *observed])
    are_pairs = len(body[0]) == _PAIR_AND_NUMBER and all(
        1 < len(cells) <= _PAIR_AND_NUMBER and is_number(cells[-1]) for cells in body
    )
    if not are_pairs:
        raise InputError("This print of a series is neither a sequence nor pairs: save it with to_csv")
    title = footer[1] or ("count" if footer[2].startswith("int") else "value")
    ends = names if len(names) == 2 else ["from", "to"]
    return listed_grid([[*ends, title], *_with_every_first(body)])
