"""Moves the search's table of flows on by a step, so that it keeps its relative accuracy."""

import numpy as np

from ricci_gui.engine.markov.powers import COLUMNS, mix_rows
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.jit import compiled, vectorised


@vectorised
def step_flows(rows: Rows, flows: Array, home: int, scale: float, out: Array, first: int, last: int) -> None:
    """Columns first to last of out = scale · P · flows, less its home row.

    Differences of rows do not change, since P is stochastic, and they keep relative accuracy.
    """
    for left in range(first, last, COLUMNS):
        right = min(left + COLUMNS, last)
        less_home = np.zeros(right - left)
        mix_rows(rows, home, flows, left, -scale, less_home)
        for x in range(len(flows)):
            row = out[x, left:right]
            for j in range(len(row)):
                row[j] = less_home[j]
            mix_rows(rows, x, flows, left, scale, row)
        out[home, left:right] = 0.0


@compiled
def gather(laws: Array, children: Array, parents: Array, out: Array) -> None:
    """Each law's masses on the subtrees of a tree, whose edges are given from the leaves up."""
    for x in range(len(laws)):
        row = out[x]
        for state in range(len(row)):
            row[state] = laws[x, state]
        for edge in range(len(children)):
            row[parents[edge]] += row[children[edge]]


@compiled
def centre(flows: Array, home: int, scale: float) -> None:
    """flows ← scale · (flows less its home row)."""
    at_home = flows[home].copy()
    for x in range(len(flows)):
        for j in range(len(at_home)):
            flows[x, j] = scale * (flows[x, j] - at_home[j])


@compiled
def rescaling(level: float) -> int:
    """The power of two that brings the level back near 1, once it has strayed."""
    return 0 if level == 0 or level > 1e-9 else min(int(-np.log2(level)), 900)
