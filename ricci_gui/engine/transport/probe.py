"""Estimates how far rounding has moved the search's 1 − κ_k.

A product with P in doubles is the exact product with P + δP, where each entry of δP is one rounding
of that of P; the rounding of the user's own numbers has the same form. So for a function g on the
states, the error e of g_k = P^k g obeys, to first order,

    e_{k+1} = P e_k + δP g_k.

The probe follows this for a few functions g and seeded δP, and reads off the Lipschitz constant of
e_k. Dividing by a pair's distance is what lets a metric's stretch show. It is an estimate and not a
proof, so it is multiplied by a margin, and tested against exact arithmetic.
"""

import math
from typing import NamedTuple

import numpy as np

from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.paths import Frame
from ricci_gui.engine.markov.powers import Powers, mix_rows
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.jit import as_number, compiled, inner_vectorised, vectorised
from ricci_gui.engine.support.values import ROUNDING, UNDERFLOW
from ricci_gui.engine.transport.simplex import solver_error

_MARGIN = 16.0
_SPREAD_TO_NOISE = 4  # a spread is the widest difference either way, and noise is a usual one
_TRIALS = 4
# The first of each block of columns: g, g with each entry disturbed, e, and a function as rough as can be.
_PLAIN, _DISTURBED, _ERROR, _ROUGH = (block * _TRIALS for block in range(4))
_COLUMNS = 4 * _TRIALS
_HEADROOM = 2.0**200  # keeps the columns clear of underflow while 1 − κ_k is in range
_ENTRIES_A_CALL = 10**6


class _Setting(NamedTuple):
    home: int
    row_noise: Array  # δP(x, y) is one rounding of P(x, y) · row_noise[x] · column_noise[y]
    column_noise: Array
    pairs: Array
    distance: Array  # in the columns' own unit
    rounding: float
    solver_error: float


@vectorised
def _disturb(setting: _Setting, columns: Array, roundings: float) -> None:
    """Add the error of the product just taken, and centre on the home state as the search does."""
    at_home = columns[setting.home].copy()
    for x in range(len(columns)):
        for trial in range(_TRIALS):
            rounded = columns[x, _DISTURBED + trial] + at_home[_PLAIN + trial]
            columns[x, _ERROR + trial] += roundings * setting.row_noise[x, trial] * rounded
    at_home = columns[setting.home].copy()
    for x in range(len(columns)):
        for column in range(_COLUMNS):
            centred = columns[x, column] - at_home[column]
            columns[x, column] = centred if abs(centred) > UNDERFLOW else 0.0
        for trial in range(_TRIALS):
            columns[x, _DISTURBED + trial] = setting.column_noise[x, trial] * columns[x, _PLAIN + trial]


@inner_vectorised
def _pair_error(setting: _Setting, columns: Array, pair: int) -> float:
    x, y = setting.pairs[pair, 0], setting.pairs[pair, 1]
    stepping = 0.0
    solving = 0.0
    for trial in range(_TRIALS):
        stepping += abs(columns[x, _ERROR + trial] - columns[y, _ERROR + trial])
        solving += abs(columns[x, _ROUGH + trial] - columns[y, _ROUGH + trial])
    return (setting.rounding * stepping + setting.solver_error * solving) / _TRIALS / setting.distance[pair]


@compiled
def _pair_errors(setting: _Setting, columns: Array) -> Array:
    errors = np.empty(len(setting.pairs))
    for pair in range(len(errors)):
        errors[pair] = _pair_error(setting, columns, pair)
    return errors


@vectorised
def _take_steps(
    setting: _Setting, rows: Rows, full_rows: Array, columns: Array, count: int, errors: Array
) -> None:
    """Unless `errors` is empty, it gets the largest error over the pairs after each step."""
    earlier = np.empty_like(columns)
    for step in range(count):
        for x in range(len(columns)):
            for column in range(_COLUMNS):
                earlier[x, column] = columns[x, column]
                columns[x, column] = 0.0
        if len(full_rows):
            np.dot(full_rows, earlier, columns)
        else:
            for x in range(len(columns)):
                mix_rows(rows, x, earlier, as_number(0), np.float64(1), columns[x])
        _disturb(setting, columns, 1.0)
        if len(errors):
            largest = 0.0
            for pair in range(len(setting.pairs)):
                largest = max(largest, _pair_error(setting, columns, pair))
            errors[step] = largest


@compiled
def _along_frame(order: Array, parent: Array, rises: Array) -> Array:
    """Functions with the given rise on the frame's edge above each state."""
    functions = rises.copy()
    for state in order:
        if parent[state] != state:
            for trial in range(_TRIALS):
                functions[state, trial] += functions[parent[state], trial]
    return functions


@compiled
def noise(size: int) -> Array:
    """Three blocks of numbers between ½ and 3/2 in size, of either sign, and the same on every run."""
    numbers = np.empty((3, size, _TRIALS))
    bits = np.uint64(1)
    for index in range(numbers.size):
        bits = bits * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's generator
        uniform = (bits >> np.uint64(11)) * 2.0**-52 - 1
        numbers.flat[index] = uniform + math.copysign(0.5, uniform)
    return numbers


def error_of_a_rounding(spread: float) -> float:
    """With the margin. A symmetry that holds only to `spread` adds to the rounding of the input."""
    return _MARGIN * (ROUNDING + spread / _SPREAD_TO_NOISE)


class Probe:
    """Follows the search's steps and strides. All its errors are absolute, in W1 / d."""

    def __init__(
        self, powers: Powers, metric: Metric, frame: Frame, pairs: Array, distance: Array, spread: float
    ) -> None:
        self._powers = powers
        unit = metric.least() / _HEADROOM
        slopes, row_noise, column_noise = noise(metric.size)
        solving = 0.0 if frame.is_exact else solver_error(metric.graph())
        # A share of the noise has one sign, since rows with equal entries are rounded alike.
        self._setting = _Setting(
            powers.home(),
            row_noise + 0.25,
            column_noise + 0.25,
            pairs,
            distance / unit,
            error_of_a_rounding(spread),
            solving,
        )
        rough = slopes * (0.0 if frame.is_exact else metric.diameter().high)
        slopes[:, 0] = 1.0  # the distance from home, which is as smooth as the slowest modes
        plain = _along_frame(frame.order, frame.parent, slopes * frame.length[:, None])
        self._first_columns = np.hstack([plain, plain, np.zeros_like(plain), rough]) / unit
        _disturb(self._setting, self._first_columns, 0.0)
        self.restart()

    def restart(self) -> None:
        self._columns = self._first_columns.copy()
        self._owed = 0  # steps not yet taken

    def _step(self, count: int, errors: Array) -> None:
        _take_steps(self._setting, self._powers.rows, self._powers.full_rows, self._columns, count, errors)

    def _catch_up(self) -> None:
        while self._owed:
            jobs.checkpoint()
            count = min(self._owed, 1 + _ENTRIES_A_CALL // self._powers.matrix.nnz)
            self._step(count, np.empty(0))
            self._owed -= count

    def advance(self, steps: int) -> None:
        """So many single steps."""
        self._owed += steps

    def stride(self, square: Array, power: int) -> None:
        """One product with `square`, P^power, which has gathered a rounding at each squaring."""
        self._catch_up()
        self._columns = square @ self._columns
        _disturb(self._setting, self._columns, math.sqrt(power.bit_length()))

    def measure(self, count: int) -> Array:
        """Take `count` single steps, and give the largest error after each."""
        self._catch_up()
        errors = np.empty(count)
        self._step(count, errors)
        return errors

    def pair_errors(self) -> Array:
        """The present error of each pair."""
        self._catch_up()
        return _pair_errors(self._setting, self._columns)
