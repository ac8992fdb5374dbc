"""Glauber dynamics for spins ±1 with weight exp(J Σ_bonds x_i x_j + h Σ x_i), J ≥ 0."""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.capabilities import (
    HasDobrushin,
    HasProfiles,
    HasRandomScan,
    HasReversal,
    Profiles,
)
from ricci_gui.engine.chains.chain import Chain, Time
from ricci_gui.engine.chains.given import GivenChain
from ricci_gui.engine.chains.walks import draw
from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.stepping import Stepper, sample, trace
from ricci_gui.engine.markov.dobrushin import Dobrushin
from ricci_gui.engine.markov.local import Local
from ricci_gui.engine.metrics.best import HasLengths, Profile
from ricci_gui.engine.models.spins import monotone
from ricci_gui.engine.models.spins.binary import ONES, UNEQUAL, BinaryChain
from ricci_gui.engine.models.spins.lengths import site_lengths
from ricci_gui.engine.models.spins.weighted import BySite
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.parameters import Choice, Number
from ricci_gui.engine.support.values import Value

FIELD = Number("h", "h", "The external field.", 0.0, -10, 10, slider=(-1, 1))
SCAN = Choice(
    "scan",
    "scan",
    "Random: a step updates one site. Systematic: a step is a sweep of sites 1 to N.",
    "random",
    ("random", "systematic"),
)


def temperature(default: float) -> Number:
    return Number("beta", "β", "The inverse temperature.", default, 0, 10, slider=(0, 2))


class WeightsSites(HasDobrushin, HasLengths):
    def weighted(self, decay_rate: Value | None) -> tuple[Chain, Value, Profile]:
        """Hamming's distance with a weight for each site, from Dobrushin's matrix."""
        assert isinstance(self, Chain)
        weights, kappa = site_lengths(self.dobrushin())
        if decay_rate:
            kappa = Value.within(kappa.low, max(kappa.low, decay_rate.high))
        profile = Profile("site i", np.arange(1, len(weights) + 1), {"weight": weights})
        return BySite(self, weights, kappa, decay_rate), kappa, profile


class DobrushinChain(GivenChain, WeightsSites, HasProfiles, HasReversal, HasRandomScan):
    """Glauber dynamics on N sites, known only through its Dobrushin matrix."""

    def __init__(self, matrix: Dobrushin, local: Local | None = None, lipschitz: float = 1.0) -> None:
        super().__init__(lipschitz)
        self._matrix = matrix
        self._local = local or matrix.local()

    @property
    def time(self) -> Time:
        return Time.SWEEP if self._matrix.is_sweep else Time.STEP

    def least_distance(self) -> Value:
        return Value.at_least(1)

    def dobrushin(self) -> Dobrushin:
        return self._matrix

    def is_reversible(self) -> bool:
        return not self._matrix.is_sweep

    def _as_bound(self, curve: Curve) -> Curve:
        return curve.as_bound(curve.method, self._matrix.size)

    @remembered
    def curve(self, until: int) -> Curve:
        return trace(self._matrix.stepper(), until, self._as_bound)

    def contraction(self, k: Array) -> Curve:
        return self._as_bound(sample(self._matrix.recursion(), k))

    @remembered
    def reversal(self) -> Chain:
        return DobrushinChain(self._matrix.reversed())

    @remembered
    def random_scan(self) -> Chain:
        return DobrushinChain(Dobrushin(self._matrix.entries, False, self._matrix.everywhere))

    def diameter(self) -> Value:
        return Value.at_most(self._matrix.size)

    def local(self) -> Local:
        return self._local

    @remembered
    def profiles(self, k: tuple[int, ...]) -> Profiles:
        recursion = self._matrix.recursion()
        jobs.afford(recursion.jump_cost(k[-1]) * costs.PLOTTED_BOUND_DISCOUNT, "the profile")
        contraction = np.minimum(recursion.profiles(k), self._matrix.size)
        return Profiles("site j", np.arange(1, self._matrix.size + 1), contraction, False)


class Ferromagnet(BinaryChain, WeightsSites, HasReversal, HasRandomScan):
    """An update gives +1 with chance 1 / (1 + e^{−2(h + J s)}), where s is the sum of the neighbours."""

    letters = "−+"
    extreme_names = ("all up", "all down")
    observables = {  # noqa: RUF012
        "magnetisation": (ONES, lambda ones, size: 2 * ones - size),
        "number of up spins": (ONES, lambda ones, size: ones),
        "mean spin": (ONES, lambda ones, size: (2 * ones - size) / size),
        "number of unequal bonds": (UNEQUAL, lambda unequal, size: unequal),
    }
    is_linear = False  # whether an updated spin's mean is linear, so that Dobrushin's bound is exact
    is_mirrored = False  # whether i → N + 1 − i is a symmetry, which then reverses a sweep

    def __init__(self, size: int, bonds: Array | None, coupling: float, h: float, scan: str) -> None:
        self.coupling_strength = coupling
        self.h = h
        self.degrees = (
            np.full(size, size - 1) if bonds is None else np.bincount(bonds.ravel(), minlength=size)
        )
        field = 2 * (h + coupling * np.arange(-self.degrees.max(), self.degrees.max() + 1))
        up, down = np.exp(-np.logaddexp(0, -field)), np.exp(-np.logaddexp(0, field))
        super().__init__(size, bonds, np.maximum(up, 1e-300), np.maximum(down, 1e-300), scan == "systematic")

    @remembered
    def dobrushin(self) -> Dobrushin:
        """The sharp matrix: the most that one neighbour changes a site's chance, over the others."""

        def influence(degree: int) -> float:
            others = self.h + self.coupling_strength * np.arange(1 - degree, degree, 2)
            closest = 2 * np.abs(others).min(initial=300.0)
            return math.sinh(2 * self.coupling_strength) / (
                math.cosh(2 * self.coupling_strength) + math.cosh(closest)
            )

        by_degree = {degree: influence(degree) for degree in set(self.degrees.tolist())}
        if self.bonds is None:
            return Dobrushin(self.adjacency * 0.0, self.is_sweep, by_degree[self.size - 1])
        rows = sparse.diags_array([by_degree[degree] for degree in self.degrees.tolist()])
        return Dobrushin(sparse.csr_array(rows @ self.adjacency), self.is_sweep)

    @remembered
    def _by_dobrushin(self) -> DobrushinChain:
        # Under π an update changes its site with chance 2p(1 − p) ≤ ½.
        flip = float(max(self.up.max(), self.down.max()))
        return DobrushinChain(self.dobrushin(), self.dobrushin().local(flip, 0.5))

    def is_exact(self) -> bool:
        return self.is_linear or self.size <= monotone.MOST_SITES

    def stepper(self) -> Stepper:
        if self.coupling_strength and not self.is_linear:
            return monotone.Monotone(self)
        stepper = self.dobrushin().stepper()
        stepper.method = "exact, by the linear recursion for the spins' means"
        return stepper

    def curve(self, until: int) -> Curve:
        return super().curve(until) if self.is_exact() else self._by_dobrushin().curve(until)

    def contraction(self, k: Array) -> Curve:
        return super().contraction(k) if self.is_exact() else self._by_dobrushin().contraction(k)

    def reversal(self) -> Chain:
        return self if self.is_mirrored else self._reversed()

    @remembered
    def _reversed(self) -> Chain:
        assert self.bonds is not None
        return Ferromagnet(
            self.size, self.size - 1 - self.bonds, self.coupling_strength, self.h, "systematic"
        )

    def random_scan(self) -> Chain:
        return self._by_dobrushin().random_scan()

    def local(self) -> Local:
        if self.size <= (3 if self.is_sweep else 7):
            return self.listing().local()
        return self._by_dobrushin().local()

    def profiles(self, k: tuple[int, ...]) -> Profiles:
        return replace(self._by_dobrushin().profiles(k), is_exact=self.is_linear)

    def worst_pair(self, k: int) -> tuple[Array, int]:
        site = int(self.profiles((k,)).contraction[0].argmax())
        return (np.arange(self.size) - site) % 2 == 1, site

    def spectral_gap(self) -> Value:
        return self.absolute_gap()  # a mixture of projections has no negative eigenvalue

    @remembered
    def absolute_gap(self) -> Value:
        if self.size <= 6:
            return self.listing().kernel.absolute_gap()
        if self.size > monotone.MOST_SITES:
            raise Unavailable(f"the gap has no exact route past {monotone.MOST_SITES} spins")
        return monotone.absolute_gap(self)

    def log_rarest(self) -> float:
        """The weights differ by at most the range of the energy."""
        energy = self.coupling_strength * self.degrees.sum() + 2 * abs(self.h) * self.size
        return float(self.size * math.log(2) + energy)

    @remembered
    def _enumerated(self) -> tuple[Array, dict[str, Array]]:
        """π and the counts on all 2^N states."""
        if self.size > monotone.MOST_SITES or self.bonds is None:
            raise Unavailable(f"π is summed exactly only up to {monotone.MOST_SITES} spins")
        states = np.arange(1 << self.size, dtype=np.uint32)
        unequal = np.zeros(len(states), np.uint32)
        for i, j in self.bonds.tolist():
            unequal += ((states >> i) ^ (states >> j)) & 1
        counts = {ONES: np.bitwise_count(states), UNEQUAL: unequal}
        energy = 2.0 * self.h * counts[ONES] - 2.0 * self.coupling_strength * unequal
        weights = np.exp(energy - energy.max())
        return weights / weights.sum(), counts

    @remembered
    def count_law(self, statistic: str) -> Array:
        weights, counts = self._enumerated()
        return np.bincount(
            counts[statistic], weights, 1 + (self.size if statistic == ONES else self.adjacency.nnz // 2)
        )

    @remembered
    def site_laws(self) -> Array:
        if self.h == 0:
            return np.full((2, self.size), 0.5)
        weights, _ = self._enumerated()
        return np.transpose([weights.reshape(-1, 2, 1 << site).sum(axis=(0, 2)) for site in range(self.size)])

    def draw(self, rng: np.random.Generator) -> Array:
        return (draw(self._enumerated()[0], rng) >> np.arange(self.size)) & 1
