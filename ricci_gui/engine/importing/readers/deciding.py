"""What a grid of cells holds. Where it could be a graph or a chain, the user is asked."""

from dataclasses import replace

import numpy as np

from ricci_gui.engine.importing.choices import (
    FROM_COLUMN,
    ID_COLUMN,
    STATE_COLUMN,
    TIME_COLUMN,
    TO_COLUMN,
    VALUE_COLUMN,
    Reading,
)
from ricci_gui.engine.importing.readers.cells import Grid, filled, is_number, is_whole
from ricci_gui.engine.importing.readers.columns import MISSING, Column, has_fractions, numbers_named
from ricci_gui.engine.importing.readers.contents import Contents, Meaning, Network, Table
from ricci_gui.engine.importing.readers.dated_pairs import dated_ends, edges_or_moves
from ricci_gui.engine.importing.readers.edge_lists import (
    has_attributes,
    has_named_ends,
    is_edge_list,
    read_edge_list,
)
from ricci_gui.engine.importing.readers.matrices import as_titled, check_diagonal
from ricci_gui.engine.importing.readers.moves import (
    MoveList,
    likely_ends,
    likeness,
    meaning_of,
    read_moves,
    titled_ends,
)
from ricci_gui.engine.importing.readers.panels import is_a_log, is_panel, is_wide, untitled_roles
from ricci_gui.engine.importing.readers.paths import Paths
from ricci_gui.engine.importing.readers.roles import Heading, Role, role_of
from ricci_gui.engine.importing.readers.sequences import read_sequences
from ricci_gui.engine.importing.readers.series import as_series
from ricci_gui.engine.importing.readers.tables import as_printed_table, read_table, with_whole_labels
from ricci_gui.engine.importing.readers.timelines import timed_places
from ricci_gui.engine.importing.readers.times import looks_like_a_date
from ricci_gui.engine.support.errors import InputError, Remedy, quoted

_AROUND_A_MATRIX = 12  # rows: its titles, header, totals and notes
_STRAY_REPEATS = 0.1  # of the rows of a graph
_LEAST_TRAJECTORY = 10  # rows
_ALIKE = 0.3
_AS_A_GRAPH = Remedy("A graph", {"read_as": "edges"})
_AS_A_PANEL = Remedy("Observations in time", {"read_as": "sequence"})
_AS_CHANCES = Remedy("Probabilities of moves", {"read_as": "moves"})
_AS_RATES = Remedy("Rates", {"read_as": "rates"})
_AS_DATA = Remedy("It is no header", {"header": "no"})
_ROWS_OR_COLUMNS = tuple(
    Remedy(f"Each {line} is a sequence", {"read_as": "sequence", "orientation": f"{line}s"})
    for line in ("row", "column")
)


def graph_or_matrix(grid: Grid, reading: Reading, is_named_a_graph: bool) -> Table | Network:
    """For a file that is known to hold no other kind of thing."""
    if reading.read_as == "edges" or (reading.read_as == "auto" and (is_named_a_graph or is_edge_list(grid))):
        return _edges(grid, reading)
    return _table(grid, reading)


def _table(grid: Grid, reading: Reading) -> Table:
    try:
        return read_table(grid, reading.header, reading.matching)
    except InputError:
        joined = with_whole_labels(grid)
        if not joined:
            raise
    return read_table(joined, reading.header, reading.matching)


def _edges(grid: Grid, reading: Reading) -> Network:
    """Dates are neither ends nor weights."""
    try:
        return read_edge_list(grid, reading)
    except InputError:
        heading = Heading.of(grid, reading)
        ends = None if heading.is_chosen(FROM_COLUMN) else dated_ends(grid, heading)
        if not ends:
            raise
    first, second = map(heading.name, ends)
    return read_edge_list(grid, replace(reading, from_column=first, to_column=second))


def _matrix(grid: Grid, reading: Reading) -> Table:
    return _checked(_table(grid, reading), grid, reading)


def _checked(table: Table, grid: Grid, reading: Reading) -> Table:
    table = as_titled(table, grid, reading)
    check_diagonal(table, grid)
    return table


def _chain(moves: MoveList, meaning: Meaning) -> Contents:
    return moves.observations() if moves.values is None else moves.table(meaning)


def _as_a_graph(heading: Heading, ends: tuple[int, int]) -> Remedy:
    if sorted(ends) == [0, 1]:
        return _AS_A_GRAPH
    columns = {FROM_COLUMN.name: heading.name(ends[0]), TO_COLUMN.name: heading.name(ends[1])}
    return replace(_AS_A_GRAPH, changes={**_AS_A_GRAPH.changes, **columns})


def _is_a_trajectory(heading: Heading, moves: MoveList) -> bool:
    """Whether the first of two columns counts the rows, and the second has few values."""
    times = numbers_named(heading.cells(0), "auto") or []
    is_counted = len(times) > _LEAST_TRAJECTORY and np.ptp(np.diff(times)) == 0 and times[1] > times[0]
    return bool(is_counted and 4 * len(np.unique(moves.pairs[:, 1])) <= len(moves.pairs))


def _check_is_a_graph(moves: MoveList, heading: Heading, is_laid_out_as_one: bool) -> None:
    ends = likely_ends(heading)
    counts = moves.repeats[1]
    is_repetitive = (counts.max() > 2 or moves.has_repeated_loop) and 1 - len(
        counts
    ) / counts.sum() > _STRAY_REPEATS
    is_repetitive |= counts.max() > 1 and heading.says_order(ends)
    if is_repetitive or not is_laid_out_as_one:
        as_observed = Remedy("Observed moves", {"read_as": "moves" if moves.values is None else "sequence"})
        as_listed = [] if moves.values is None else [Remedy("Moves with their weights", {"read_as": "moves"})]
        text = "Is each row a move of a chain, or an edge of a graph?"
        raise InputError(
            f"Pairs repeat. {text}" if is_repetitive else text,
            [as_observed, *as_listed, _as_a_graph(heading, ends)],
        )
    if moves.values is None and _is_a_trajectory(heading, moves):
        raise InputError("Is each row a time and a state, or an edge of a graph?", [_AS_A_PANEL, _AS_A_GRAPH])


def _unless_a_chain(grid: Grid, heading: Heading) -> Network | None:
    """A list of edges whose titles say nothing against that. None if its numbers are probabilities."""
    graph = read_edge_list(grid, heading.reading)
    has_values = not np.isnan(graph.weights).all()
    moves = MoveList(Column(list(graph.labels), graph.ends.ravel()), graph.weights if has_values else None)
    if moves.sums_to_one():
        return None
    _check_is_a_graph(moves, heading, True)
    may_be_a_panel = (
        has_values and not (graph.weights % 1).any() and not heading.has_titles and untitled_roles(heading)
    )
    return replace(graph, other_readings=(_AS_A_PANEL,) if may_be_a_panel else ())


def _check_is_no_graph(moves: MoveList, heading: Heading, meaning: Meaning) -> None:
    """A graph's edges may carry a confidence called probability, or a bandwidth called rate."""
    ends = likely_ends(heading)
    if heading.says_order(ends) or moves.sums_to_one() or not moves.lists_each_pair_once():
        return
    as_a_graph = _as_a_graph(heading, ends)
    changes = {**as_a_graph.changes, "direction": "drop"}
    if FROM_COLUMN.name in changes:
        changes[VALUE_COLUMN.name] = moves.columns.taken[VALUE_COLUMN]
    raise InputError(
        "No pair is listed both ways. Is each row an edge of a graph, or a move in one direction?",
        [replace(as_a_graph, changes=changes), _AS_RATES if meaning is Meaning.RATES else _AS_CHANCES],
    )


def _check_are_rates(moves: MoveList) -> None:
    if moves.may_be_shares():
        text = (
            f"Is {quoted(moves.title)} the probability of a move in one step, or a rate in continuous time?"
        )
        raise InputError(text, [_AS_CHANCES, _AS_RATES])


def _directed_moves(grid: Grid, reading: Reading) -> Contents:
    """Of rows that are known to be moves, and no graph."""
    if reading.read_as != "auto":
        return _as_told(grid, Heading.of(grid, reading))
    moves = read_moves(grid, Heading.of(grid, reading))
    meaning = meaning_of(moves)
    if meaning is Meaning.RATES:
        _check_are_rates(moves)
    if meaning is Meaning.UNKNOWN and moves.values is not None:
        as_weights = Remedy("Counts or weights", {"read_as": "moves"})
        raise InputError("Are the numbers counts of moves, or rates?", [as_weights, _AS_RATES])
    return _chain(moves, meaning)


def _pairs(grid: Grid, heading: Heading) -> Contents:
    """Rows that name two states."""
    ends = likely_ends(heading)
    has_ends_first = sorted(titled_ends(heading) or (0, 1)) == [0, 1]
    is_a_graph = is_edge_list(grid) and (has_ends_first or has_named_ends(grid))
    kinds = {cell.lower() for cells in heading.rows for cell in cells[2:]}
    if is_a_graph and (
        has_attributes(grid) or heading.having(Role.LENGTH) or kinds & {"directed", "undirected"}
    ):
        return read_edge_list(grid, heading.reading)
    is_chosen = any(map(heading.is_chosen, (FROM_COLUMN, TO_COLUMN, VALUE_COLUMN)))
    speaks_of_a_chain = is_chosen or heading.says_order(ends) or heading.having(Role.CHANCE, Role.RATE)
    if is_a_graph and not speaks_of_a_chain and (graph := _unless_a_chain(grid, heading)):
        return graph
    moves = read_moves(grid, heading)
    meaning = meaning_of(moves)
    is_counted = meaning is Meaning.COUNTS and heading.says_order(ends)
    is_observed = moves.values is None and (
        heading.says_states(ends) or (moves.has_repeated_loop and heading.says_order(ends))
    )
    if meaning in (Meaning.CHANCES, Meaning.RATES) and not is_chosen:
        _check_is_no_graph(moves, heading, meaning)
    if meaning is Meaning.RATES:
        _check_are_rates(moves)
    if is_chosen or is_counted or is_observed or meaning in (Meaning.CHANCES, Meaning.RATES):
        return _chain(moves, meaning)
    _check_is_a_graph(moves, heading, is_a_graph)
    return read_edge_list(grid, heading.reading)


def _are_triplets(grid: Grid, heading: Heading) -> bool:
    """NumPy saves the two states as 1.000e+00 too."""
    places = heading.places()
    if len(places) != 3 or len(heading.rows) <= 3:
        return False
    states = numbers_named([cell for place in places[:2] for cell in heading.cells(place)], grid.decimal)
    return states is not None and not any(state % 1 for state in states)


def _has_two_ends(heading: Heading) -> bool:
    """Whether two columns with unknown titles hold the same names."""
    unknown = [place for place in heading.places() if not role_of(heading.titles[place])]
    return len(unknown) == 2 and likeness(heading, *unknown) > _ALIKE


def _is_an_untitled_panel(heading: Heading) -> bool:
    """It has dates, or words for states beside numbers for times."""
    run, time, state = untitled_roles(heading) or (None, None, 0)
    if time is None:
        return False
    states = heading.cells(state)
    has_words = not any(map(is_number, states)) and 2 * len(set(states)) <= len(states)
    is_alone = run is None or likeness(heading, run, time) == 0 or run < time
    return looks_like_a_date(heading.cells(time)[0]) or (
        has_words and is_alone and not _has_two_ends(heading)
    )


def _block(grid: Grid, heading: Heading) -> Contents:
    """Several rows of several cells, which are no matrix."""
    cells = [cell for row in heading.rows for cell in row[1:500] if cell not in MISSING]
    are_words = 2 * sum(map(is_number, cells)) < len(cells) and 2 * len(set(cells)) <= len(cells)
    if are_words:
        is_ragged = (
            len({len(filled(row)) for row in heading.rows}) > 1
            and len({len(row) for row in heading.rows}) > 1
        )
        is_timed = role_of(heading.titles[0]) in (Role.ID, Role.TIME) or len(heading.having(Role.TIME)) > 2
        if is_ragged or is_timed or (is_wide(heading) and heading.titles[0] and not heading.dated()):
            return read_sequences(grid, heading)
        raise InputError("The cells look like states. Which way does time run?", _ROWS_OR_COLUMNS)
    try:
        return _matrix(grid, heading.reading)
    except InputError as error:
        if error.remedies or not all(map(is_whole, cells)) or 4 * len(set(cells)) > len(cells):
            raise
        raise InputError(error.cause, _ROWS_OR_COLUMNS) from None


def _is_one_line_of_states(heading: Heading) -> bool:
    if len(heading.rows) > 1:
        return len(heading.places()) == 1
    cells = filled(heading.rows[0])
    return len(cells) == 1 or (
        len(cells) > 3 and len(set(cells)) < len(cells) and not has_fractions(cells[1:500])
    )


def _is_before_and_after(heading: Heading) -> bool:
    """An id, and its state in words at each of two times."""
    timed = timed_places(heading.titles)
    if len(timed) != 2 or role_of(heading.titles[0]) is not Role.ID:
        return False
    title = heading.titles[timed[0]]
    is_in_time = is_number(title) or role_of(title) in (Role.TIME, Role.STATE)
    return (
        is_in_time and likeness(heading, *timed) > _ALIKE and not any(map(is_number, heading.cells(timed[0])))
    )


def _decided(grid: Grid, heading: Heading) -> Contents:
    reading = heading.reading
    if as_printed_table(grid):
        return _matrix(grid, reading)
    ends = titled_ends(heading)
    is_narrow = max(len(grid.head), grid.height // 3) > len(heading.rows[-1]) + _AROUND_A_MATRIX
    is_told = ends and (heading.says_order(ends) and heading.having(Role.CHANCE, Role.COUNT, Role.RATE))
    if not is_narrow and not is_told and not is_edge_list(grid):
        try:
            table = _table(grid, reading)
        except InputError:
            pass  # if nothing else fits, it is read again for its message
        else:
            return _checked(table, grid, reading)
    if ends and (is_told or is_edge_list(grid) or not heading.has_fractions(ends[0])):
        return _pairs(grid, heading)
    is_chosen = any(map(heading.is_chosen, (ID_COLUMN, TIME_COLUMN, STATE_COLUMN)))
    if not is_chosen and (dated := dated_ends(grid, heading)):
        raise edges_or_moves(heading, dated)
    if is_chosen or is_a_log(heading) or _is_before_and_after(heading):
        return read_sequences(grid, heading)
    is_panel_by_titles = (
        is_panel(heading) and not _has_two_ends(heading) and len(heading.rows) > len(heading.titles)
    )
    is_panel_by_titles &= bool(heading.having(Role.STATE, Role.TIME)) or not is_edge_list(grid)
    if is_panel_by_titles or _is_one_line_of_states(heading) or _is_an_untitled_panel(heading):
        return read_sequences(grid, heading)
    if is_edge_list(grid) or _are_triplets(grid, heading) or (is_narrow and _has_two_ends(heading)):
        return _pairs(grid, heading)
    return _block(grid, heading)


def _check_has_rows(grid: Grid, reading: Reading) -> None:
    """A query that found nothing still saves its titles, which would pass for the names of states."""
    if len(grid.head) != 1 or reading.header == "no":
        return
    titles = filled(grid.head[0][1])
    are_words = len(set(titles)) == len(titles) and not any(map(is_number, titles))
    known = [title for title in titles if len(title) > 1 and role_of(title)]
    if are_words and 2 * len(known) > len(titles):
        raise InputError(f"There are no rows under the header {quoted(', '.join(titles))}", [_AS_DATA])


def read_grid(grid: Grid, reading: Reading) -> Contents:
    _check_has_rows(grid, reading)
    if reading.read_as == "edges" and not reading.from_column:
        arrows = Paths.of(grid, Heading.of(grid, reading))
        grid = (arrows and arrows.as_arcs()) or grid
    if reading.read_as in ("matrix", "edges"):
        return graph_or_matrix(grid, reading, False)
    if series := as_series(grid):
        heading = Heading.of(series, reading)
        return (
            read_sequences(series, heading) if len(heading.titles) == 2 else _directed_moves(series, reading)
        )
    heading = Heading.of(grid, reading)
    if paths := Paths.of(grid, heading):
        if reading.read_as == "auto" and paths.as_arcs():
            as_a_graph = replace(_AS_A_GRAPH, changes={**_AS_A_GRAPH.changes, "direction": "keep"})
            remedies = [Remedy("Observed moves", {"read_as": "moves"}), as_a_graph]
            raise InputError("Is each arrow a move of a chain, or an edge of a graph?", remedies)
        listed = paths.as_moves()
        return _directed_moves(listed, reading) if listed else paths.observations()
    return _decided(grid, heading) if reading.read_as == "auto" else _as_told(grid, heading)


def _as_told(grid: Grid, heading: Heading) -> Contents:
    reading = heading.reading
    is_listed = bool(titled_ends(heading)) or _are_triplets(grid, heading)
    if reading.read_as == "sequence":
        is_paired = len(heading.places()) == 2 and len(heading.rows) > 2 and reading.orientation == "auto"
        is_paired = is_paired and not is_panel(heading) and not untitled_roles(heading)
        is_alike = _has_two_ends(heading) and heading.has_titles and not is_panel(heading)
        if titled_ends(heading) or is_paired or (is_alike and reading.orientation == "auto"):
            return read_moves(grid, heading, with_values=False).observations()
        return read_sequences(grid, heading)
    if reading.read_as == "moves":
        moves = read_moves(grid, heading)
        meaning = meaning_of(moves)
        if meaning is Meaning.RATES:
            meaning = Meaning.CHANCES if moves.may_be_shares() else Meaning.UNKNOWN
        return _chain(moves, meaning)
    if not is_listed and not is_edge_list(grid):
        table = _table(grid, reading)
        return replace(as_titled(table, grid, reading), meaning=Meaning.RATES)
    moves = read_moves(grid, heading)
    if moves.values is None:
        raise InputError("The table has no column of rates")
    return moves.table(Meaning.RATES)
