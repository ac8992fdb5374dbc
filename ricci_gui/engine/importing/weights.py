"""What the numbers of a table or a network mean: the weight of each move."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.chains.graph_walk import with_rest
from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.importing.readers.contents import Meaning, Network, Table
from ricci_gui.engine.support.arrays import Array, entry_rows, pattern
from ricci_gui.engine.support.errors import InputError, Remedy, counted, quoted

_ROUNDING = 0.03  # how far a sum of rounded entries may be from its total
_CLOSE = 1e-3
_WORTH_A_NOTICE = 1e-12
_SUM_ERROR = 2e-15  # of a sum of doubles
_SOMEWHAT_WORSE, _CLEARLY_WORSE = 5, 20  # ratios of the two errors
BY_ROWS = Remedy("The rows", {"orientation": "rows"})
_AS_A_CHAIN = (Remedy("Counts of moves", {"read_as": "moves"}), Remedy("Rates", {"read_as": "rates"}))
_IGNORE = Remedy("Ignore them", {"weights": "ignore"})


@dataclass(frozen=True)
class Moves:
    weights: sparse.csr_array
    lengths: sparse.csr_array | None  # of a graph's edges, each listed once
    notices: list[Notice]


def _misfit(sums: Array, total: float) -> Array:
    return np.abs(sums[sums > 0] / total - 1)


def _orientation(table: Table, row_error: float, column_error: float, is_normalised: bool) -> str:
    """Whichever of the rows and the columns sum to 1 far more nearly.

    The errors are set against each other and not against a tolerance, because the rows of a slow
    chain's transpose miss 1 by no more than its rates.
    """
    rows_fit = row_error <= _ROUNDING
    columns_fit = column_error <= _ROUNDING
    if columns_fit and not is_normalised:
        if not rows_fit or row_error > _CLEARLY_WORSE * column_error + _SUM_ERROR:
            return "columns"
        if row_error > _SOMEWHAT_WORSE * column_error + _SUM_ERROR:
            raise InputError(
                f"The columns miss a sum of 1 by {column_error:.2g}, and the rows by {row_error:.2g}. "
                "Which hold the moves out of a state?",
                [BY_ROWS, Remedy("The columns", {"orientation": "columns"})],
            )
    rows_fit_better = rows_fit and (
        not columns_fit or column_error > _SOMEWHAT_WORSE * row_error + _SUM_ERROR
    )
    if table.is_nested and not rows_fit_better and (table.numbers != table.numbers.T).nnz:
        raise InputError(
            "The sums do not show which way the moves run, and pandas puts columns outermost. "
            "Which keys name the state that a move leaves?",
            [
                Remedy("The outer keys", BY_ROWS.changes),
                Remedy("The inner keys, as from pandas", {"orientation": "columns"}),
            ],
        )
    return "rows"


def is_generator(table: Table) -> bool:
    """Whether it has negative entries, all on the diagonal, which holds no positive one."""
    numbers = table.numbers
    is_on_diagonal = entry_rows(numbers) == numbers.indices
    return bool(is_on_diagonal.any() and ((numbers.data < 0) == is_on_diagonal).all())


def _chances(table: Table, choices: ImportChoices, notices: list[Notice]) -> Table:
    """Of a table of moves whose title says that they are probabilities."""
    sums = table.numbers.sum(axis=1)
    total = 100 if sums.max() > 1 + _ROUNDING else 1
    if choices.stay and sums.max() <= total * (1 + _CLOSE):
        notices.append(Notice("Whatever chance the moves leave is that of staying put."))
        return replace(table, numbers=with_rest(table.numbers / total))
    misfits = np.where(sums > 0, np.abs(sums / (100 if sums.max() > 50 else 1) - 1), 0)
    if misfits.max() > _ROUNDING and not choices.normalise and table.is_by_rows:
        row = int(misfits.argmax())
        stays = [Remedy("The rest stays put", {"stay": "yes"})] if sums.max() <= total else []
        raise InputError(
            f"The probabilities of the moves from {quoted(table.names[row])} sum to {sums[row]:.6g}",
            [*stays, Remedy("Rescale them", {"normalise": "yes"})],
        )
    return table


def _check_signs(table: Table) -> None:
    numbers = table.numbers
    if not numbers.nnz:
        raise InputError("Every entry is zero")
    is_negative = numbers.data < 0
    if is_negative.any():
        entry = int(is_negative.argmax())
        hint = ". This looks like a rate matrix Q: use from_generator" if is_generator(table) else ""
        raise InputError(f"The entry in {table.place(entry)} is negative: {numbers.data[entry]:g}{hint}")


def _check_no_odd_row(table: Table, sums: Array, orientation: str, total: int) -> None:
    """Where most rows sum to `total`, one that does not is likelier a slip than a weight."""
    misfit = _misfit(sums, total)
    if 2 * np.sum(misfit <= _CLOSE) >= len(misfit):
        row = np.flatnonzero(sums > 0)[misfit.argmax()]
        name = row + 1 if table.labels is None else quoted(table.labels[row])
        raise InputError(
            f"{orientation[:-1].title()} {name} sums to {sums[row]:.6g}, while others sum to {total}",
            [Remedy("Rescale it", {"normalise": "yes"})],
        )


def table_moves(table: Table, choices: ImportChoices) -> Moves:
    _check_signs(table)
    notices = [Notice(text) for text in table.notices]
    if table.meaning is Meaning.CHANCES:
        table = _chances(table, choices, notices)
    numbers = table.numbers
    with np.errstate(over="ignore"):
        sums = {"rows": numbers.sum(axis=1), "columns": numbers.sum(axis=0)}
    error = {name: min(_misfit(found, total).max() for total in (1, 100)) for name, found in sums.items()}
    orientation: str = "rows" if table.is_by_rows and choices.orientation == "auto" else choices.orientation
    if orientation == "auto":
        orientation = _orientation(table, error["rows"], error["columns"], choices.normalise)
        if orientation == "columns":
            text = "The columns sum to 1 and the rows do not, so the matrix was transposed."
            notices.append(Notice(text, (Remedy("Undo", BY_ROWS.changes),)))
    totals = sums[orientation]
    correction = error[orientation]
    if correction <= _ROUNDING:
        if totals.max() > 50:
            notices.append(Notice("The entries were read as percentages."))
        if correction > _WORTH_A_NOTICE:
            notices.append(
                Notice(f"The rows were rescaled to sum to 1; the largest correction is {correction:.2g}.")
            )
    else:
        is_counts = bool((numbers.data % 1 == 0).all())
        if not choices.normalise and table.meaning is not Meaning.COUNTS:
            for total in (100,) if is_counts else (1, 100):
                _check_no_odd_row(table, totals, orientation, total)
        kind = "counts" if is_counts else "weights"
        span = f"{totals[totals > 0].min():.6g} to {totals.max():.6g}"
        notices.append(
            Notice(f"The entries were read as {kind}, and each row was normalised; the sums were {span}.")
        )
    return Moves(numbers if orientation == "rows" else sparse.csr_array(numbers.T), None, notices)


def _meaning(network: Network, choices: ImportChoices, notices: list[Notice]) -> str:
    weights = network.weights
    meaning = choices.weights
    meaning = "length" if meaning == "ask" and choices.metric == "lengths" else meaning
    missing = np.isnan(weights)
    if meaning == "ignore" or missing.all():
        if meaning == "length":
            notices.append(Notice("The edges carry no numbers, so each has length 1."))
        elif not missing.all():
            notices.append(Notice("The numbers on the edges are ignored."))
        return "ignore"
    bad = (weights <= 0 if meaning == "length" else weights < 0) | np.isinf(weights)
    if bad.any():
        x, y = (quoted(network.labels[end]) for end in network.ends[bad.argmax()])
        kind = "negative" if weights[bad.argmax()] < 0 else "zero or infinite"
        raise InputError(
            f"The weight is {kind} on {counted(int(bad.sum()), 'edge')}, the first from {x} to {y}", [_IGNORE]
        )
    uses = (
        Remedy("Use as affinities", {"weights": "affinity"}),
        Remedy("Use as lengths", {"weights": "length"}),
    )
    if meaning != "ask":
        if missing.any():
            notices.append(
                Notice(f"A weight of 1 was given to {counted(missing.sum(), 'edge')} with no number.")
            )
        notices.append(
            Notice(
                "The numbers on the edges are "
                + ("lengths; the walk ignores them." if meaning == "length" else "affinities.")
            )
        )
        return str(meaning)
    if missing.any():
        notices.append(
            Notice(
                f"{missing.sum()} of the {len(weights)} edges have no weight, so the weights are ignored.",
                uses,
            )
        )
    elif (weights != 1).any():
        raise InputError(
            "The edges carry numbers. Are they affinities (a heavy edge is taken more often), or lengths? "
            "Or is this no graph, but a chain's own moves?",
            [*uses, _IGNORE, *(_AS_A_CHAIN if choices.read_as == "auto" else ()), *network.other_readings],
        )
    return "ignore"


def network_moves(network: Network, choices: ImportChoices) -> Moves:
    notices = [Notice(text) for text in network.notices]
    size = len(network.labels)
    meaning = _meaning(network, choices, notices)
    directed = network.directed if choices.direction == "auto" else choices.direction == "keep"
    given = np.nan_to_num(network.weights, nan=1.0)
    source, target = network.ends.T
    arcs = sparse.csr_array(
        (given if meaning == "affinity" else np.ones(len(given)), (source, target)), (size, size)
    )
    if arcs.nnz < len(given):
        merged = {"affinity": "their affinities were added", "length": "the shortest was kept"}.get(
            meaning, "each counts once"
        )
        notices.append(Notice(f"Edges are listed again {counted(len(given) - arcs.nnz, 'time')}; {merged}."))
    arcs.eliminate_zeros()
    if not directed:
        # The same weight in both directions is one edge that is written twice.
        both = arcs.multiply(pattern(arcs).T)
        twice = both - both.multiply(both != both.T)
        if choices.direction == "auto" and both.nnz - np.count_nonzero(both.diagonal()) > 0:
            notices.append(
                Notice(
                    "Some pairs are listed both ways; the file does not say that it is directed, so "
                    "direction is ignored.",
                    (Remedy("Keep direction", {"direction": "keep"}),),
                )
            )
        arcs = sparse.csr_array(arcs + arcs.T - twice)
    arcs.sum_duplicates()
    lengths = None
    if meaning == "length":
        order = np.argsort(given, kind="stable")
        codes = (np.minimum(source, target) * size + np.maximum(source, target))[order]
        codes, shortest = np.unique(codes, return_index=True)
        lengths = sparse.csr_array((given[order][shortest], np.divmod(codes, size)), (size, size))
        lengths.data[entry_rows(lengths) == lengths.indices] = 0
        lengths.eliminate_zeros()
    return Moves(arcs if meaning == "affinity" else pattern(arcs), lengths, notices)
