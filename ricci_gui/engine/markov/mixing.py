"""The distance from stationarity d(t), and the mixing time (Definition 2.3)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.jit import vectorised
from ricci_gui.engine.support.values import Value

_USUAL_SAMPLES = 30
_SINGLE_STEP = 5  # with its distance, in units of a sparse product
TIE = 1 + 1e-12  # distances in this ratio may be equal


@dataclass(frozen=True)
class DistanceCurve:
    """d(t) = max_x ‖P^t_x − π‖_TV, at some increasing t."""

    t: Array
    distance: Array
    is_exact: bool = True  # otherwise from some starts only, and so a lower bound

    def first_below(self, level: float) -> int:
        """The index of the first sample with d(t) ≤ level."""
        hits = np.flatnonzero(self.distance <= level)
        if not len(hits):
            raise Unavailable(f"not mixed after {self.t[-1]:,} steps")
        return int(hits[0])

    def crossing(self, level: float) -> tuple[int, float]:
        """The first sampled t with d(t) ≤ level, and d(t)."""
        index = self.first_below(level)
        return int(self.t[index]), float(self.distance[index])


def mixing_time(crossing: Callable[[float], tuple[int, float]], epsilon: float) -> Value:
    """t_mix(ε) = min {t : d(t) ≤ ε}. It is a bracket if d(t) misses ε by no more than rounding might."""
    earliest, distance = crossing(epsilon * TIE)
    if distance == epsilon or distance <= epsilon / TIE:
        return Value.exact(earliest)
    return Value.between(earliest, crossing(epsilon / TIE)[0])


@vectorised
def _worst_distance(rows: Array, law: Array) -> float:
    worst = 0.0
    for x in range(len(rows)):
        total = 0.0
        for y in range(len(law)):
            total += abs(rows[x, y] - law[y])
        worst = max(worst, total)
    return worst / 2


def matrix_distance_curve(powers: Powers, law: Array, floor: float, last: float) -> DistanceCurve:
    """d(t) at every t at first, then at doubling strides, until the floor or t = last."""
    jobs.afford(_USUAL_SAMPLES * _SINGLE_STEP * powers.product_cost(1), "the mixing time")
    rows = powers.identity()
    times = [0]
    distances = [_worst_distance(rows, law)]
    spent = 0.0
    while distances[-1] > floor / TIE and times[-1] < last:
        stride = 1 << max(0, (times[-1] // 16).bit_length() - 1)
        spent += _SINGLE_STEP * powers.product_cost(1) if stride == 1 else powers.product_cost(stride)
        jobs.afford(spent, "the mixing time")
        jobs.checkpoint("Mixing time", math.log(min(distances[-1], 1)) / math.log(floor))
        rows = powers.advance(rows, stride)
        times.append(times[-1] + stride)
        distances.append(_worst_distance(rows, law))
    return DistanceCurve(np.array(times), np.array(distances))


def matrix_crossing(powers: Powers, law: Array, curve: DistanceCurve, level: float) -> tuple[int, float]:
    """The first t with d(t) ≤ level, and d(t), by bisection between two samples of the curve."""
    index = curve.first_below(level)
    early = int(curve.t[max(index - 1, 0)])
    late = int(curve.t[index])
    distance = float(curve.distance[index])
    if late - early > 1:
        rows = powers.advance(powers.identity(), early)
        while late - early > 1:
            half = (late - early) // 2
            middle = powers.advance(rows, half)
            if (found := _worst_distance(middle, law)) <= level:
                late = early + half
                distance = found
            else:
                early = early + half
                rows = middle
    return late, distance
