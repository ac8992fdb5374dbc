"""Glauber dynamics for the Ising chain (Section 4.2.3), with bond β as in the paper's proof."""

import math
from collections.abc import Iterator

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds.declaration import HasResults, requires, result
from ricci_gui.engine.bounds.glauber import RANDOM_SCANS, SWEEPS
from ricci_gui.engine.chains.capabilities import HasPseudoGap, HasSpectrum, Spectrum
from ricci_gui.engine.curves.curve import geometric_above
from ricci_gui.engine.markov import spectrum
from ricci_gui.engine.models.declaration import PAPER, Model, size
from ricci_gui.engine.models.spins.binary import ONES, SHOWN_EIGENVALUES
from ricci_gui.engine.models.spins.ferromagnet import FIELD, SCAN, Ferromagnet, temperature
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.parameters import Choice
from ricci_gui.engine.support.values import ROUNDING, Value


@compiled
def _count_law(
    size: int, site: Array, bond: Array, closing: Array, counts_ones: bool, is_ring: bool
) -> Array:
    """Add spins one by one, keeping the weight of each (first spin, last spin, count)."""
    weight = np.zeros((2, 2, size + 2))
    for spin in range(2):
        weight[spin, spin, spin if counts_ones else 0] = site[spin]
    for added in range(1, size):
        following = np.zeros((2, 2, size + 2))
        scale = 1 / weight.max()
        for first in range(2):
            for last in range(2):
                for spin in range(2):
                    source = weight[first, last]
                    target = following[first, spin, (spin if counts_ones else spin ^ last) :]
                    factor = scale * site[spin] * bond[last, spin]
                    for count in range(added + 1):
                        target[count] += factor * source[count] if source[count] > 1e-280 else 0.0
        weight = following
    law = np.zeros(size + 3)
    for first in range(2):
        for last in range(2):
            extra = int(not counts_ones and first != last and is_ring)
            for count in range(size + 2):
                law[extra + count] += weight[first, last, count] * closing[first, last]
    return law / law.sum()


@compiled
def _draw_spins(later: Array, step: Array, first: int, uniforms: Array) -> Array:
    spins = np.full(len(uniforms), first)
    for site in range(1, len(spins)):
        down, up = step[spins[site - 1]] * later[site]
        spins[site] = uniforms[site] * (up + down) < up
    return spins


def _constants(a: Analysis) -> tuple[int, bool, float, float]:
    """N, whether it is a ring, the influence a = tanh(2β)/2 inside, and t = tanh β at a free end."""
    assert isinstance(a.chain, Ising)
    beta = a.chain.coupling_strength
    return a.chain.size, a.chain.is_ring, math.tanh(2 * beta) / 2, math.tanh(beta)


def _one_sweep(a: Analysis) -> float:
    N, is_ring, inside, end = _constants(a)
    if is_ring:
        return inside * (1 - inside**N) / (1 - inside) + inside + 2 * inside**2
    return end * ((1 - inside ** (N - 1)) / (1 - inside) + end * inside ** (N - 2))


_NO_FIELD = requires("h = 0", lambda a: a.chain.h == 0)
_NAMES = "a = tanh(2β)/2 and t = tanh β. "


@result(
    "4.13",
    "Proposition 4.13",
    "contraction",
    r"1-\kappa_k \leq c\,\left(1-\dfrac{1-2a}{N}\right)^k",
    _NO_FIELD,
    concerns=RANDOM_SCANS,
    status="corrected",
    is_main=True,
    uses_curve=False,
    note=_NAMES
    + "c = 1 on the ring, where this is an equality, and c = 1 + t² with free ends. The printed c = 1 "
    "overlooks that an end spin has one neighbour: at N = 3 and β = 1 it claims κ_1 ≥ 0.012, and κ_1 "
    "= −0.174.",
)
def random_scan_contraction(a: Analysis, k: Array) -> Array:
    N, is_ring, _, end = _constants(a)
    assert isinstance(a.chain, Ising)
    shortfall = 2 / (1 + math.exp(4 * a.chain.coupling_strength))  # 1 − 2a, without the subtraction
    return np.exp(k * math.log1p(-shortfall / N)) * (1 if is_ring else 1 + end**2)


@result(
    "4.13",
    "Proposition 4.13",
    "contraction",
    r"1-\kappa_1 \leq t\left(\dfrac{1-a^{N-1}}{1-a}+t\,a^{N-2}\right) \mathrm{\ (free)},\ \ "
    r"a\,\dfrac{1-a^N}{1-a}+a+2a^2 \mathrm{\ (ring)}",
    _NO_FIELD,
    concerns=SWEEPS,
    form="sweeps",
    status="corrected",
    uses_curve=False,
    note=_NAMES
    + "Extended to every k by powers. The printed a/(1 − a) is too small: at N = 2 and β = 0.5 it "
    "claims κ_1 ≥ 0.385, and κ_1 = 0.324.",
)
def sweep_contraction(a: Analysis, k: Array) -> Array:
    return geometric_above(_one_sweep(a), k)


@result(
    "4.13",
    "Proposition 4.13",
    "pseudo_spectral_gap",
    r"\gamma_{\mathrm{ps}} \geq 1-(1-\kappa_1)^2",
    _NO_FIELD,
    requires("κ_1 > 0", lambda a: _one_sweep(a) < 1, "one sweep does not contract: see Proposition 3.5"),
    side="lower",
    concerns=SWEEPS,
    status="corrected",
    uses_curve=False,
    note="With the corrected κ_1. The printed (1 − 2a)/(1 − a)² is false on the ring: at N = 3 and β = 0.5 "
    "it claims 0.622, and the truth is 0.473.",
)
def pseudo_gap(a: Analysis, _: Array) -> float:
    return 1 - _one_sweep(a) ** 2


class Ising(Ferromagnet, HasResults, HasPseudoGap, HasSpectrum):
    """π is summed site by site, by the transfer matrix. At h = 0 the mean spins move linearly."""

    is_mirrored = True
    results = (random_scan_contraction, sweep_contraction, pseudo_gap)

    def __init__(self, N: int, beta: float, h: float, scan: str, boundary: str) -> None:
        self.is_ring = boundary == "ring"
        self.is_linear = h == 0
        left = np.arange(N if self.is_ring else N - 1)
        super().__init__(N, np.c_[left, (left + 1) % N], beta, h, scan)
        self._site = np.exp([-h - abs(h), h - abs(h)])
        self._bond = np.exp(-2 * beta * (1 - np.eye(2)))
        self._closing = self._bond if self.is_ring else np.ones((2, 2))

    @remembered
    def count_law(self, statistic: str) -> Array:
        counts_ones = statistic == ONES
        law = _count_law(self.size, self._site, self._bond, self._closing, counts_ones, self.is_ring)
        return law[: self.size + 1 if counts_ones or self.is_ring else self.size]

    @remembered
    def _later_weights(self) -> tuple[Array, Array]:
        """Given the first spin, each site's weight from the sites after it; and the first spin's law."""
        later = np.empty((2, self.size, 2))
        log_scale = np.zeros(2)
        later[:, -1] = self._closing
        for site in range(self.size - 2, -1, -1):
            weights = later[:, site + 1] @ (self._bond * self._site).T
            later[:, site] = weights / weights.max(axis=1, keepdims=True)
            log_scale += np.log(weights.max(axis=1))
        first = self._site * later[[0, 1], 0, [0, 1]] * np.exp(log_scale - log_scale.max())
        return later, first / first.sum()

    @remembered
    def site_laws(self) -> Array:
        if self.h == 0:
            return np.full((2, self.size), 0.5)
        later, first = self._later_weights()
        moves = self._bond * self._site * later[:, :, None, :]
        moves /= moves.sum(axis=3, keepdims=True)
        joint = np.diag(first)
        laws = [first]
        for site in range(1, self.size):
            joint = np.einsum("fl,fls->fs", joint, moves[:, site])
            laws.append(joint.sum(axis=0))
        return np.transpose(laws)

    def draw(self, rng: np.random.Generator) -> Array:
        later, law = self._later_weights()
        first = int(rng.random() < law[1])
        return _draw_spins(later[first], self._bond * self._site, first, rng.random(self.size))

    @remembered
    def absolute_gap(self) -> Value:
        """At h = 0: (1 − sp A) / N for random scan, and 1 − sp B for sweeps."""
        if not self.is_linear:
            return super().absolute_gap()
        radius = self.dobrushin().radius().high
        N = self.size
        if not self.is_sweep:
            return Value.gap((1 - radius) / N, 4 * ROUNDING / N)
        if not self.is_ring:
            return Value.gap(1 - radius**2, 8 * ROUNDING)
        # sp B is the root in (0, 1) of λ^((N−1)/N) = a (λ^((N−2)/N) + 1).
        low, high = 0.0, 1.0
        for _ in range(60):
            middle = (low + high) / 2
            is_above = middle ** (1 - 1 / N) > radius / 2 * (middle ** (1 - 2 / N) + 1)
            low, high = (low, middle) if is_above else (middle, high)
        return Value.gap(1 - high)

    @remembered
    def pseudo_gap(self) -> Value:
        """At h = 0 a sweep has ‖Q^k‖² = sp(B^k B′^k), with B′ the matrix of the reversed sweep."""
        if not self.is_linear:
            return self.listing().kernel.pseudo_gap()

        def squared_norms() -> Iterator[float]:
            step = power = self.dobrushin().sweep_matrix()
            while True:
                power[power < 1e-100] = 0.0  # subnormal numbers are slow
                yield float(np.abs(spectrum.dense_eigenvalues(power @ power[::-1, ::-1])).max())
                power = power @ step

        cost = costs.pseudo_gap_term(self.size, is_symmetric=False)
        return spectrum.pseudo_gap(squared_norms(), 1 - self.absolute_gap().high, cost)

    def spectrum(self) -> Spectrum:
        if self.size <= 8 or not self.is_linear or self.is_sweep:
            return self.listing().kernel.spectrum()
        jobs.afford(costs.tridiagonal_eigenvalues(self.size), "the spectrum")
        entries = self.dobrushin().entries
        if self.is_ring:
            cosines = np.cos(2 * np.pi * np.arange(self.size) / self.size)
            values = self.dobrushin().norm * np.sort(cosines)[::-1][:SHOWN_EIGENVALUES]
        else:
            values = -spectrum.tridiagonal_eigenvalues(
                np.zeros(self.size), entries.diagonal(1) * entries.diagonal(-1), SHOWN_EIGENVALUES
            )
        return Spectrum(np.r_[1.0, 1 - (1 - values) / self.size], "the largest on linear functions")


MODEL = Model(
    "ising_1d",
    "Ising chain",
    PAPER,
    "N spins ±1 in a row or a ring, neighbours coupled with strength β, in a field h. An update redraws "
    "one spin given its neighbours. Its own distance is Hamming's.",
    "With free ends, the spins next to the ends spoil κ_1, but not the rate at which κ_k tends to 1.",
    (
        size(
            200,
            2,
            5_000,
            "The number of spins.",
            rule="A ring needs at least 3 spins",
            limits=lambda values: (3 if values["boundary"] == "ring" else 2, 5_000),
        ),
        temperature(0.5),
        FIELD,
        SCAN,
        Choice("boundary", "ends", "Free ends, or a ring.", "free", ("free", "ring")),
    ),
    Ising,
    rank=2,
)
