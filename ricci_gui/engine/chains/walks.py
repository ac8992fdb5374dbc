"""Simulation of a listed chain: one copy, or two that are coupled."""

import numpy as np

from ricci_gui.engine.chains.capabilities import Walker
from ricci_gui.engine.curves.curve import thinned
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.transport.plan import optimal_plan

COUPLED_COPIES = 200


@compiled
def _walk(rows: Rows, cumulative: Array, state: int, uniforms: Array, values: Array) -> int:
    """Replace each uniform by f after the step that it drives."""
    start, column, _ = rows
    for step in range(len(uniforms)):
        entry = start[state]
        count = start[state + 1] - start[state]
        while count > 1:
            half = count // 2
            entry += half if cumulative[entry + half - 1] <= uniforms[step] else 0
            count -= half
        state = np.int64(column[entry]).item()
        uniforms[step] = values[state]
    return state


def draw(weights: Array, rng: np.random.Generator) -> int:
    """One index, with chances in proportion to the weights."""
    cumulative = np.cumsum(weights)
    return int(np.searchsorted(cumulative, rng.random() * cumulative[-1], side="right"))


def copy_to_show(distances: Array) -> int:
    """The coupled pair to show: one that parts widely, and meets in good time."""
    has_met = distances[:, 2 * distances.shape[1] // 3] == 0
    return int(np.argmax(np.where(has_met, distances.sum(axis=1), 0)))


def matrix_walker(powers: Powers, values: Array, initial: Array, rng: np.random.Generator) -> Walker:
    """A run from X_0 ~ `initial`. `values` holds f at each state."""
    state = draw(initial, rng)

    def walk(steps: int) -> Array:
        nonlocal state
        out = rng.random(steps)
        state = _walk(powers.rows, powers.cumulative(), state, out, values)
        return out

    return walk


def matrix_coupling(
    powers: Powers, table: Array, pair: tuple[int, int], steps: int, seed: int
) -> tuple[Array, Array]:
    """Copies that move by the optimal one-step coupling. Gives some times, and the states then."""
    jobs.afford(costs.listed_coupling(powers.size, steps), "the coupling")
    start, column, value = powers.rows
    moves: dict[tuple[int, int], tuple[Array, Array]] = {}

    def row(x: int) -> Array:
        return np.bincount(column[start[x] : start[x + 1]], value[start[x] : start[x + 1]], powers.size)

    def joint_moves(x: int, y: int) -> tuple[Array, Array]:
        if (x, y) not in moves:
            shared = np.minimum(row(x), row(y))
            plan = optimal_plan(row(x) - row(y), table)
            both = np.flatnonzero(shared)
            outcomes = np.c_[np.r_[plan.source, both], np.r_[plan.sink, both]]
            moves[x, y] = outcomes, np.cumsum(np.r_[plan.mass, shared[both]])[:-1]
        return moves[x, y]

    rng = np.random.default_rng(seed)
    times = thinned(steps + 1, 300)
    states = np.tile(pair, (COUPLED_COPIES, 1))
    paths = [states.copy()]
    kept = set(times.tolist())
    for step in range(1, steps + 1):
        jobs.checkpoint("Coupling", step / steps)
        for copy, uniform in enumerate(rng.random(COUPLED_COPIES).tolist()):
            outcomes, cumulative = joint_moves(*states[copy].tolist())
            states[copy] = outcomes[cumulative.searchsorted(uniform, side="right")]
        if step in kept:
            paths.append(states.copy())
    return times, np.stack(paths, axis=1)
