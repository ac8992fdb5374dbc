"""A chain that is estimated by counting the moves in some observations."""

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.importing.choices import BREAK_AT_GAPS, LAG, ImportChoices
from ricci_gui.engine.importing.kept_states import KeptStates
from ricci_gui.engine.importing.readers.contents import Observations
from ricci_gui.engine.importing.weights import Moves
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, counted

FEW_MOVES = 20  # out of a state
_LONG_GAP = 1.5  # times the usual one
_MOST_BINS = 4_000_000


def _long_gaps(found: Observations) -> Array:
    """After each observation but the last, whether its sequence has a long gap in time."""
    assert found.times is not None
    gaps = np.diff(found.times)
    is_inside = np.diff(found.runs) == 0
    usual = float(np.median(gaps[is_inside][:100_000])) if is_inside.any() else 0.0
    return is_inside & (gaps > _LONG_GAP * usual)


def longest_run(found: Observations) -> int:
    return int(np.bincount(found.runs).max(initial=0))


def _counts(found: Observations, runs: Array, lag: int) -> sparse.csr_array:
    sources = found.states[:-lag]
    targets = found.states[lag:]
    is_move = (runs[:-lag] == runs[lag:]) & (sources >= 0) & (targets >= 0)
    size = len(found.labels)
    codes = sources[is_move].astype(np.int64) * size + targets[is_move]
    if size**2 <= _MOST_BINS:
        return sparse.csr_array(np.bincount(codes, minlength=size**2).reshape(size, size).astype(float))
    codes, counts = np.unique(codes, return_counts=True)
    return sparse.csr_array((counts.astype(float), np.divmod(codes, size)), (size, size))


def observed_moves(found: Observations, choices: ImportChoices) -> Moves:
    """Every two observations of one sequence that are `lag` apart count as a move."""
    lag = choices.lag
    notices = list(found.notices)
    runs = found.runs
    if found.times is not None and (is_long := _long_gaps(found)).any():
        gaps = counted(int(is_long.sum()), "gap")
        if choices.break_at_gaps:
            runs = runs + np.r_[0, np.cumsum(is_long)]
            notices.append(Notice(f"No move was counted across {gaps} in time."))
        else:
            remedy = Remedy("Break there", {BREAK_AT_GAPS.name: "yes"})
            notices.append(
                Notice(
                    f"The times are uneven, with {gaps} longer than usual. Each counts as one step.",
                    (remedy,),
                )
            )
    counts = _counts(found, runs, lag) if found.labels else sparse.csr_array((1, 1))
    if not counts.nnz:
        cause = (
            f"No two observations of one sequence are {lag:,} apart"
            if lag > 1
            else "No sequence has two observations in a row"
        )
        raise InputError(cause, [Remedy("Take a lag of 1", {LAG.name: 1})] if lag > 1 else [])
    if missing := int(np.sum(found.states < 0)):
        notices.append(Notice(f"No move was counted to or from {counted(missing, 'missing observation')}."))
    return Moves(counts, None, notices)


def estimate_notice(states: KeptStates, counts: sparse.csr_array, found: Observations, lag: int) -> Notice:
    """`counts` are those among the kept states."""
    totals = counts.sum(axis=1)
    text = f"The chain is estimated from {counted(int(totals.sum()), 'move')}"
    sequences = int(np.count_nonzero(np.diff(found.runs))) + 1
    if not found.are_pairs:
        text += f" in {counted(sequences, 'sequence')}" + (
            f", each spanning {lag:,} observations" if lag > 1 else ""
        )
    text += ", and “exact” refers to this estimate."
    rare = np.argsort(totals, kind="stable")[: np.sum(totals < FEW_MOVES)]
    if len(rare):
        text += f" Fewer than {FEW_MOVES} moves leave {states.named(rare)}."
    return Notice(text)
