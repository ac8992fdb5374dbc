"""Cheap brackets on 1 − κ_k: while the exact search runs, and for chains too large for it."""

import numpy as np

from ricci_gui.engine.curves.curve import Curve, geometric, submultiplied
from ricci_gui.engine.curves.stepping import Sample
from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import ROUNDING

_PREVIEW_SECONDS = 0.03
_LOWER_SECONDS = 2.0
_UPPER_SECONDS = 5.0
# A lower bound is followed until it falls to its floor.
_PREVIEW_FLOOR = 0.02
_FINAL_FLOOR = 1e-3


def pushed(powers: Powers, metric: Metric, potentials: Array, last: int, floor: float) -> Array:
    """Lower bounds ‖P^k f‖ / ‖f‖ ≤ 1 − κ_k, over the columns f, for k = 0, 1, … to the floor."""
    norms = metric.lipschitz(potentials)
    functions = potentials[:, norms > 0] / norms[norms > 0]
    lower = [1.0]
    while len(lower) <= last and lower[-1] > floor:
        jobs.checkpoint("Lower curve", len(lower) / last)
        functions = powers.matrix @ functions
        functions -= functions[powers.home()]
        lower.append(float(metric.lipschitz(functions).max(initial=0.0)))
    return np.array(lower)


def _rounding(metric: Metric, count: int) -> Array:
    """For k below `count`, what k steps' rounding over the whole diameter comes to on the shortest pair."""
    return 2 * ROUNDING * metric.stretch() * np.arange(count)


def _steps_within(seconds: float, powers: Powers, metric: Metric, potentials: Array) -> int:
    """How far `pushed` gets."""
    return int(
        seconds / costs.lower_bound_step(potentials.shape[1], powers.matrix.nnz, metric.lipschitz_cost())
    )


def continued(known: Curve, powers: Powers, metric: Metric, potentials: Array) -> Curve:
    """An exact beginning, continued by a bracket as far as a few milliseconds allow."""
    last = min(_steps_within(_PREVIEW_SECONDS, powers, metric, potentials), 1000)
    lower = pushed(powers, metric, potentials, last, _PREVIEW_FLOOR)
    later = np.arange(known.k[-1] + 1, len(lower))
    upper = np.minimum(submultiplied(known, later), metric.stretch())
    low, high = np.r_[known.low, np.minimum(lower[later], upper)], np.r_[known.high, upper]
    error = np.r_[known.rounding, np.zeros(len(later))]
    return Curve(np.r_[known.k, later], low, high, "a bracket that is closing", error=error)


def _distance_functions(metric: Metric) -> Array:
    return metric.from_states(np.unique(np.linspace(0, metric.size - 1, 4).astype(np.int64))).T


def first_glance(powers: Powers, metric: Metric) -> Curve:
    """A wide bracket that needs no table of distances."""
    potentials = _distance_functions(metric)
    last = int(np.clip(_steps_within(_PREVIEW_SECONDS, powers, metric, potentials), 2, 200))
    lower = pushed(powers, metric, potentials, last, _PREVIEW_FLOOR)
    k = np.arange(len(lower))
    stretch = 2 * potentials[:, 0].max() / metric.least()
    return Curve(k, lower, np.where(k > 0, stretch, 1.0), "a bracket that is closing")


def bracket(powers: Powers, metric: Metric, first: Sample | None, until: int) -> Curve:
    """A bracket from k = 0, for a chain past the exact search. `first` is the exact 1 − κ_1."""
    potentials = _distance_functions(metric)
    last = int(np.clip(_steps_within(_LOWER_SECONDS, powers, metric, potentials), 8, 400))
    lower = pushed(powers, metric, potentials, last, _FINAL_FLOOR)
    k = np.arange(len(lower))
    error = np.zeros(len(lower))
    lower = np.maximum(lower - _rounding(metric, len(k)), 0.0)
    upper = np.r_[1.0, np.full(len(k) - 1, metric.stretch())]
    if first is not None:
        one_step = Curve.around(k[1:2], np.array([first.value]), np.array([first.error]), "")
        lower[1] = one_step.low[0]
        upper = np.minimum(upper, geometric(one_step.high[0], k))
        error = np.minimum(geometric(one_step.safe_high[0], k), metric.stretch()) - upper
    if metric.has_table:
        upper = np.minimum(upper, _through_one_state(powers, metric, len(k)) + _rounding(metric, len(k)))
    method = "a bracket: too many states or neighbouring pairs for the exact search"
    curve = Curve(k, np.minimum(lower, upper), upper, method, ceiling=metric.stretch(), error=np.abs(error))
    if until <= k[-1]:
        return curve
    return at(curve, np.r_[k, np.unique(np.geomspace(len(k), until, 100).round().astype(np.int64))])


def at(curve: Curve, k: Array) -> Curve:
    """A bracket that holds every k from 0, read at any k."""
    inside = k < len(curve.k)
    low, high = np.zeros(len(k)), submultiplied(curve, k)
    low[inside] = curve.low[k[inside]]
    high[inside] = curve.high[k[inside]]
    error = np.zeros(len(k))
    error[inside] = curve.rounding[k[inside]]
    return Curve(k, low, high, curve.method, ceiling=curve.ceiling, error=error)


def _through_one_state(powers: Powers, metric: Metric, count: int) -> Array:
    """W1(P^k_x, P^k_y) ≤ r_x + r_y, where r_x routes P^k_x − P^k_home through the home state."""
    home = powers.home()
    table = metric.table()
    rows = powers.identity()
    upper = np.full(count, np.inf)
    step_cost = powers.product_cost(1) + costs.upper_bound_step(metric.size)
    known = min(count, max(int(_UPPER_SECONDS / step_cost), 2))
    for k in range(1, known):
        jobs.checkpoint("Upper curve", k / known)
        rows = powers.advance(rows, 1)
        rows -= rows[home].copy()
        reach = np.abs(rows) @ table[home]
        upper[k] = max(np.max((reach[x] + reach[x + 1 :]) / table[x, x + 1 :]) for x in range(len(reach) - 1))
    upper[0] = 1.0
    beginning = Curve.of(np.arange(known), upper[:known], "")
    return submultiplied(beginning, np.arange(count))
