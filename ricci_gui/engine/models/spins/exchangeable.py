"""Random scan on the complete graph, where the number of ones is itself a birth-death chain."""

import math
from abc import abstractmethod

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.capabilities import (
    HasMixingTime,
    HasSpectrum,
    Spectrum,
)
from ricci_gui.engine.chains.chain import Chain, Start
from ricci_gui.engine.chains.walks import draw
from ricci_gui.engine.curves.recursion import Tridiagonal
from ricci_gui.engine.markov import spectrum
from ricci_gui.engine.markov.averages import Lumping
from ricci_gui.engine.markov.local import Field, Local
from ricci_gui.engine.markov.mixing import TIE, DistanceCurve, mixing_time
from ricci_gui.engine.markov.observables import Observable, Tabulated
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.metrics.best import HasLengths, Profile
from ricci_gui.engine.models.spins.binary import SHOWN_EIGENVALUES, BinaryChain
from ricci_gui.engine.models.spins.lengths import level_lengths
from ricci_gui.engine.models.spins.weighted import ByLevel, Climbs
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Deferred, Unavailable
from ricci_gui.engine.support.jit import vectorised
from ricci_gui.engine.support.values import ROUNDING, Value

_MOST_BALANCED = 200  # sites, for the exact s


def log_binomials(n: int) -> Array:
    """log C(n, m) for m = 0, …, n."""
    return np.r_[0.0, np.cumsum(np.log(np.arange(n, 0, -1) / np.arange(1, n + 1)))]


class Symmetric(BinaryChain):
    """π treats all sites alike, whatever the scan."""

    @remembered
    def log_levels(self) -> Array:
        """log π(m ones) from m = lowest, by π(m+1) / π(m) = (N − m) up(m) / ((m + 1) down(m))."""
        m = np.arange(self.lowest, self.size)
        rises = np.log((self.size - m) / (m + 1)) + np.log(self.up[2 * m]) - np.log(self.down[2 * m])
        log_law = np.r_[0.0, np.cumsum(rises)]
        log_law -= log_law.max()
        return log_law - np.log(np.exp(log_law).sum())

    def count_law(self, statistic: str) -> Array:
        return np.exp(self.log_levels())

    def levels(self) -> Array:
        return np.arange(self.lowest, self.size + 1)

    def site_laws(self) -> Array:
        counts = np.array([self.size - self.levels(), self.levels()])
        shares = np.minimum(counts @ np.exp(self.log_levels()) / self.size, 1.0)
        return np.repeat(shares[:, None], self.size, axis=1)

    def draw(self, rng: np.random.Generator) -> Array:
        return rng.permutation(self.size) < self.lowest + draw(np.exp(self.log_levels()), rng)

    def log_rarest(self) -> float:
        return float(np.max(log_binomials(self.size)[self.lowest :] - self.log_levels()))


@vectorised
def _follow_two_counts(moves: Array, width: int, law: Array, target: Array, out: Array) -> None:
    """Step a law on a padded grid, kept flat, and record its distance from the target."""
    old = law
    new = law.copy()
    size = len(target)
    stay = moves[0]
    first_up = moves[1]
    first_down = moves[2]
    second_up = moves[3]
    second_down = moves[4]
    for step in range(len(out)):
        here = old[width : width + size]
        result = new[width : width + size]
        total = 0.0
        above = old[:size]
        below = old[2 * width :]
        left = old[width - 1 :]
        right = old[width + 1 :]
        for i in range(size):
            mass = stay[i] * here[i] + first_up[i] * above[i] + first_down[i] * below[i]
            mass += second_up[i] * left[i] + second_down[i] * right[i] + 1e-280  # no subnormals
            result[i] = mass
            total += abs(mass - target[i])
        old, new, out[step] = new, old, total / 2
    for i in range(len(law)):
        law[i] = old[i]


class Exchangeable(Symmetric, HasSpectrum, HasMixingTime, HasLengths):
    """From m ones, a step flips a given zero with chance up(m) / N, and a given one with down(m − 1) / N."""

    def _flips(self) -> tuple[Array, Array]:
        """At each number of ones from 0, the chance that a step flips a given zero, and a given one."""
        return np.r_[self.up[::2], 0.0] / self.size, np.r_[0.0, self.down[::2]] / self.size

    def worst_pair(self, k: int) -> tuple[Array, int]:
        profiles = self.profiles((k,))
        return np.arange(self.size) < profiles.j[profiles.contraction[0].argmax()], self.size - 1

    @remembered
    def local(self) -> Local:
        """A state moves to neighbours that are 2 apart, with chances q_i and Q = Σ q_i.

        So σ̂² = Q, σ² = Q + Q² − 2 Σ q_i², and s = Q − δ² with δ the least |Σ ±q_i|.
        """
        ones = self.levels()
        weights = np.exp(self.log_levels())
        zeros = self.size - ones
        rise, fall = (chance[ones] for chance in self._flips())
        moving = zeros * rise + ones * fall
        imbalance = np.zeros(len(ones))
        if self.size <= _MOST_BALANCED:
            # For each signed number of rises, the nearest signed number of falls.
            rises = np.maximum(zeros[:, None] - 2 * np.arange(self.size // 2 + 1), zeros[:, None] % 2)
            pull = rises * rise[:, None]
            unit = np.maximum(fall, 1e-300)[:, None]
            against = np.clip(np.rint((ones[:, None] - pull / unit) / 2), 0, ones[:, None])
            imbalance = np.abs(pull - (ones[:, None] - 2 * against) * fall[:, None]).min(axis=1)

        def field(values: Array, is_exact: bool = True) -> Field:
            return Field.of(values, weights, np.abs(np.diff(values)).max(), is_exact)

        sigma2 = moving + moving**2 - 2 * (zeros * rise**2 + ones * fall**2)
        spread = field(moving - imbalance**2, self.size <= _MOST_BALANCED)
        return Local(field(moving), field(moving), field(sigma2), spread, Value.exact(1.0))

    def _climbs(self) -> Climbs:
        ones = self.levels()
        rise, fall = (chance[ones] for chance in self._flips())
        return Climbs((self.size - ones) * rise, ones * fall, np.exp(self.log_levels()))

    @abstractmethod
    def stepper(self) -> Tridiagonal:
        """Over the flips of each level. Before them, from the top down, may stand half of each swap."""

    def weighted(self, decay_rate: Value | None) -> tuple[Chain, Value, Profile]:
        recursion = self.stepper()
        gap = self.spectral_gap()
        lengths, kappa = level_lengths(recursion.bands, gap)
        flips = lengths[recursion.first :]
        swaps = 2 * lengths[: recursion.first][::-1]
        unit = min(flips.min(), swaps.min(initial=np.inf))
        series = {"flip": flips / unit} | ({"swap": swaps / unit} if len(swaps) else {})
        chain = ByLevel(self, self._climbs(), series["flip"], series.get("swap"), kappa, gap)
        return chain, kappa, Profile("level j", self.levels()[:-1], series)

    @remembered
    def _level_powers(self) -> Powers:
        up, down, _ = self._climbs()
        stay = np.maximum(1 - up - down, 0)
        return Powers(sparse.diags_array([down[1:], stay, up[:-1]], offsets=[-1, 0, 1], format="csr"))

    @remembered
    def lumping(self, f: Observable, start: Start) -> Lumping:
        assert isinstance(f, Tabulated)
        law = initial = np.exp(self.log_levels())
        if not start.is_stationary:
            initial = (self.levels() == self._spins(start.name).sum()).astype(float)
        return Lumping(self._level_powers(), f.values, law, initial)

    @abstractmethod
    def slow_modes(self) -> tuple[Array, Array, str]:
        """A tridiagonal part of I − P that holds the gap: its diagonal, off-diagonal products and name."""

    @remembered
    def _rates(self, count: int) -> Array:
        diagonal, products, _ = self.slow_modes()
        return spectrum.tridiagonal_eigenvalues(diagonal, products, count)

    def spectrum(self) -> Spectrum:
        if self.size <= 8:
            return self.listing().kernel.spectrum()
        jobs.afford(costs.tridiagonal_eigenvalues(self.size), "the spectrum")
        return Spectrum(np.r_[1.0, 1 - self._rates(SHOWN_EIGENVALUES)], f"the largest {self.slow_modes()[2]}")

    def spectral_gap(self) -> Value:
        return Value.gap(self._rates(1)[0], 4 * ROUNDING)

    def absolute_gap(self) -> Value:
        return self.spectral_gap()  # a mixture of projections has no negative eigenvalue

    def _distance_from(self, ones: int, floor: float, job: jobs.Job) -> Array:
        """d(t) from a state with so many ones, by the counts among its ones and among its zeros."""
        zeros = self.size - ones
        width = self.size - ones + 2
        a, b = (axis.ravel() for axis in np.meshgrid(np.arange(ones + 1), np.arange(width), indexing="ij"))
        inside = (b <= zeros) & (a + b >= self.lowest)
        level = np.where(inside, a + b, self.lowest)
        rise, fall = (np.where(inside, chance[level], 0.0) for chance in self._flips())
        leaving = [(ones - a) * rise, a * fall, (zeros - b) * rise, b * fall]
        arriving = [np.roll(move, by) for move, by in zip(leaving, (width, -width, 1, -1), strict=True)]
        moves = np.array([np.where(inside, 1 - sum(leaving), 0.0), *arriving])
        ways = log_binomials(ones)[a] + log_binomials(zeros)[np.minimum(b, zeros)]
        log_target = ways - log_binomials(self.size)[level] + self.log_levels()[level - self.lowest]
        target = np.exp(np.where(inside, log_target, -np.inf))
        target[target < 1e-280] = 0.0
        law = np.zeros(len(a) + 2 * width)
        law[width + ones * width] = 1.0
        parts = [np.array([1 - target[ones * width]])]
        while parts[-1][-1] > floor / TIE and not job.cancelled.is_set():
            parts.append(np.empty(min(max(16, sum(map(len, parts)) // 8), 10**7 // len(a) + 1)))
            _follow_two_counts(moves, width, law, target, parts[-1])
        return np.concatenate(parts)

    @remembered
    def _distance_curve(self, floor: float, every_start: bool) -> DistanceCurve:
        gap = self.spectral_gap().low
        if gap == 0:
            raise Unavailable("the mixing time is out of reach: the gap is too small")
        starts = self.levels() if every_start else np.array([self.lowest, self.size])
        if self.is_even_handed():
            starts = starts[2 * starts >= self.size]
        if not every_start and self.lowest:
            starts = starts[-1:]  # the other end has a grid, not a line, of counts
        cells = (starts + 1.0) @ (self.size - starts + 2.0)
        steps = (math.log(self.size) / 2 - math.log(floor)) / gap
        jobs.afford(costs.lumped_mixing(len(starts), cells, steps), "the exact mixing time")
        worst = np.zeros(1)
        job = jobs.current()
        for first in range(0, len(starts), jobs.WORKERS):
            group = starts[first : first + jobs.WORKERS].tolist()
            for part in jobs.side_by_side(lambda ones: self._distance_from(ones, floor, job), group):
                worst = np.pad(worst, (0, max(len(part) - len(worst), 0)))
                worst[: len(part)] = np.maximum(worst[: len(part)], part)
            jobs.checkpoint("Mixing time", first / len(starts))
        # Further on, starts that had finished would be missing from the maximum.
        worst = worst[: np.argmax(worst <= floor / TIE) + 1]
        return DistanceCurve(np.arange(len(worst)), worst, every_start)

    def distance_curve(self, floor: float) -> DistanceCurve:
        try:
            return self._distance_curve(floor, True)
        except Deferred:
            return self._distance_curve(floor, False)

    def mixing_time(self, epsilon: float) -> Value:
        curve = self.distance_curve(epsilon)
        time = mixing_time(curve.crossing, epsilon)
        return time if curve.is_exact else Value.at_least(time.low)
