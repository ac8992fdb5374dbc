"""The distance from stationarity d(t), and the mixing time (Definition 2.3)."""

import math
from dataclasses import dataclass

import numpy as np

from ricci_gui.engine import jobs
from ricci_gui.engine.compiled import Array, vector_kernel
from ricci_gui.engine.errors import Unavailable
from ricci_gui.engine.powers import Powers
from ricci_gui.engine.values import Value

_TIE = 1 + 1e-12


@dataclass(frozen=True)
class DistanceCurve:
    t: Array
    distance: Array
    is_exact: bool = True  # otherwise from some starts only, and so a lower bound

    def first_below(self, epsilon: float) -> int:
        """The index of the first sample with d(t) ≤ ε."""
        hits = np.flatnonzero(self.distance <= epsilon * _TIE)
        if not len(hits):
            raise Unavailable(f"not mixed after {self.t[-1]:,} steps")
        return int(hits[0])


@vector_kernel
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
    jobs.afford(30 * (5 * powers.product_cost(1)), "the mixing time")
    rows, times = powers.identity(), [0]
    distances, spent = [_worst_distance(rows, law)], 0.0
    while distances[-1] > floor * _TIE and times[-1] < last:
        stride = 1 << max(0, (times[-1] // 16).bit_length() - 1)
        spent += 5 * powers.product_cost(stride) if stride == 1 else powers.product_cost(stride)
        jobs.afford(spent, "the mixing time")
        jobs.checkpoint("Mixing time", math.log(min(distances[-1], 1)) / math.log(floor))
        rows = powers.advance(rows, stride)
        times.append(times[-1] + stride)
        distances.append(_worst_distance(rows, law))
    return DistanceCurve(np.array(times), np.array(distances))


def matrix_mixing_time(powers: Powers, law: Array, curve: DistanceCurve, epsilon: float) -> Value:
    """Bisect between the two samples of the curve that lie on either side of ε."""
    index = curve.first_below(epsilon)
    early, late = int(curve.t[max(index - 1, 0)]), int(curve.t[index])
    if late - early > 1:
        rows = powers.advance(powers.identity(), early)
        while late - early > 1:
            half = (late - early) // 2
            middle = powers.advance(rows, half)
            if _worst_distance(middle, law) <= epsilon * _TIE:
                late = early + half
            else:
                early, rows = early + half, middle
    return Value.exact(late)
