"""The distance from stationarity d(t), and the mixing time (Definition 2.3)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ricci_gui.engine.markov.powers import Powers, furthest_row
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array, point_mass
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import Value

_USUAL_SAMPLES = 30
_SAMPLES_A_DOUBLING = 16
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


def _worst_distance(rows: Array, law: Array) -> float:
    return furthest_row(rows, law) / 2


class Starts(ABC):
    """The laws P^t_x from enough starts x that one of them is the furthest from π."""

    @abstractmethod
    def initial(self) -> Any: ...

    @abstractmethod
    def advance(self, laws: Any, steps: int) -> Any: ...

    @abstractmethod
    def worst_distance(self, laws: Any) -> float: ...

    @abstractmethod
    def cost(self, steps: int) -> float:
        """Estimated seconds to advance, and to find the distance."""

    def unmixed_until(self, floor: float) -> int:
        """A time at which d(t) is still above the floor, so that hopeless work need not start."""
        return 0


@dataclass(frozen=True)
class EveryStart(Starts):
    powers: Powers
    law: Array

    def initial(self) -> Array:
        return self.powers.identity()

    def advance(self, laws: Array, steps: int) -> Array:
        return self.powers.advance(laws, steps)

    def worst_distance(self, laws: Array) -> float:
        return _worst_distance(laws, self.law)

    def cost(self, steps: int) -> float:
        return self.powers.product_cost(steps) * (_SINGLE_STEP if steps == 1 else 1)

    def unmixed_until(self, floor: float) -> int:
        """From the rarest state alone, for as long as that costs less than the first samples."""
        law = point_mass(len(self.law), int(self.law.argmin()))
        time = 0
        while (
            self.cost(1) > jobs.QUICK and self.powers.law_cost(time + 1) < _USUAL_SAMPLES * self.cost(1) / 4
        ):
            law = self.powers.law_after(law, time + 1)
            if _worst_distance(law[None], self.law) <= floor:
                break
            time += time + 1
        return time


@dataclass(frozen=True)
class LumpedStarts(Starts):
    """One start from each orbit, each on a quotient of its own, where P^t_x and π are uniform on cells."""

    powers: Sequence[Powers]
    laws: Sequence[Array]
    cells: Sequence[int]

    def initial(self) -> list[Array]:
        return [point_mass(len(law), cell) for law, cell in zip(self.laws, self.cells, strict=True)]

    def advance(self, laws: list[Array], steps: int) -> list[Array]:
        moved = (powers.law_after(law, steps) for powers, law in zip(self.powers, laws, strict=True))
        return [law / law.sum() for law in moved]

    def worst_distance(self, laws: list[Array]) -> float:
        return max(_worst_distance(law[None], limit) for law, limit in zip(laws, self.laws, strict=True))

    def cost(self, steps: int) -> float:
        return sum(powers.law_cost(steps) for powers in self.powers)


def _stride_at(time: int) -> int:
    return 1 << max(0, (time // _SAMPLES_A_DOUBLING).bit_length() - 1)


def _cost_until(starts: Starts, last: float) -> float:
    time = 0
    cost = 0.0
    while time < last:
        cost += starts.cost(_stride_at(time))
        time += _stride_at(time)
    return cost


def distance_curve(starts: Starts, floor: float, last: float) -> DistanceCurve:
    """d(t) at every t at first, then at doubling strides, until the floor or t = last."""
    jobs.afford(_USUAL_SAMPLES * starts.cost(1), "the mixing time")
    jobs.afford(_cost_until(starts, min(starts.unmixed_until(floor), last)), "the mixing time")
    laws = starts.initial()
    times = [0]
    distances = [starts.worst_distance(laws)]
    spent = 0.0
    while distances[-1] > floor / TIE and times[-1] < last:
        stride = _stride_at(times[-1])
        spent += starts.cost(stride)
        jobs.afford(spent, "the mixing time")
        jobs.checkpoint("Mixing time", math.log(min(distances[-1], 1)) / math.log(floor))
        laws = starts.advance(laws, stride)
        times.append(times[-1] + stride)
        distances.append(starts.worst_distance(laws))
    return DistanceCurve(np.array(times), np.array(distances))


def crossing(starts: Starts, curve: DistanceCurve, level: float) -> tuple[int, float]:
    """The first t with d(t) ≤ level, and d(t), by bisection between two samples of the curve."""
    index = curve.first_below(level)
    early = int(curve.t[max(index - 1, 0)])
    late = int(curve.t[index])
    distance = float(curve.distance[index])
    if late - early > 1:
        laws = starts.advance(starts.initial(), early)
        while late - early > 1:
            half = (late - early) // 2
            middle = starts.advance(laws, half)
            if (found := starts.worst_distance(middle)) <= level:
                late = early + half
                distance = found
            else:
                early = early + half
                laws = middle
    return late, distance
