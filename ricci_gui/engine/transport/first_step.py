"""1 − κ_1(x, y) for many pairs. It needs no power of P, so it serves chains of any size."""

import numpy as np

from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.paths import NO_TABLES
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import EXACT_TO
from ricci_gui.engine.transport import near_pairs, one_step
from ricci_gui.engine.transport.simplex import solver_error

MOST_WORK = 6e9


def _longest_moves(powers: Powers, metric: Metric, states: Array) -> Array:
    """The length of the longest move from each of an array of states."""
    moves = powers.matrix[states.ravel()]
    sources = np.repeat(states.ravel(), np.diff(moves.indptr))
    lengths = metric.between(np.c_[sources, moves.indices])
    return np.maximum.reduceat(lengths, moves.indptr[:-1]).reshape(states.shape)


def _in_hops(powers: Powers, metric: Metric, pairs: Array) -> tuple[Array, Array]:
    graph = metric.graph()
    fits = near_pairs.fits(graph, pairs)
    ratios = np.empty(len(pairs))
    ratios[fits] = near_pairs.near_costs(powers.rows, graph, pairs if fits.all() else pairs[fits])
    if not fits.all():
        ends = np.ascontiguousarray(pairs[~fits], np.uint32)
        ratios[~fits] = one_step.one_step_costs(powers.rows, graph, NO_TABLES, ends)[0] / metric.least()
    error = solver_error(graph) + 2 * near_pairs.UNIT * np.diff(graph.start).max()
    return ratios, np.full(len(pairs), near_pairs.FURTHEST * error)


def first_contractions(powers: Powers, metric: Metric, pairs: Array) -> tuple[Array, Array]:
    """For some moves, or some edges of the metric; and the absolute error of each."""
    if one_step.pair_work(powers.rows, pairs).sum() > MOST_WORK:
        raise Unavailable("the rows are too dense for the curvature of every pair")
    if metric.counts_hops(powers.moves):
        return _in_hops(powers, metric, pairs)
    graph = metric.graph()
    tables = NO_TABLES._replace(distance=metric.table()) if metric.has_table else NO_TABLES
    cost = one_step.one_step_costs(powers.rows, graph, tables, np.ascontiguousarray(pairs, np.uint32))[0]
    distance = metric.between(pairs)
    errors = solver_error(graph) * metric.diameter().high / distance
    doubtful = np.flatnonzero(errors > EXACT_TO * np.maximum(cost / distance, 1.0) / 100)
    if len(doubtful):  # only the distances within the two rows' supports count
        span = distance[doubtful] + _longest_moves(powers, metric, pairs[doubtful]).sum(axis=1)
        errors[doubtful] = solver_error(graph) * span / distance[doubtful]
    return cost / distance, errors
