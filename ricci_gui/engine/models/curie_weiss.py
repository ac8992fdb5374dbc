"""Glauber dynamics for the Curie-Weiss model (Section 4.2.2)."""

import math

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds.declaration import HasResults, requires, result
from ricci_gui.engine.bounds.glauber import RANDOM_SCANS, SWEEPS
from ricci_gui.engine.chains.capabilities import HasClosedSum, HasExactKappa, Profiles
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.curves.contour import Contour
from ricci_gui.engine.curves.curve import geometric_above
from ricci_gui.engine.curves.recursion import Tridiagonal
from ricci_gui.engine.models.declaration import PAPER, Model, size
from ricci_gui.engine.models.spins.binary import ONES
from ricci_gui.engine.models.spins.exchangeable import Exchangeable, Symmetric
from ricci_gui.engine.models.spins.ferromagnet import FIELD, SCAN, Ferromagnet, temperature
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import BEYOND_RANGE, ROUNDING, Value

_C = 1.531  # the least constant that serves for every N ≥ 2 that was checked; N = 2 is the worst


def _constants(a: Analysis) -> tuple[int, float, float]:
    """N, β, and α = β (N − 1) / N."""
    assert isinstance(a.chain, CurieWeiss)
    return a.chain.size, a.chain.beta, a.chain.beta * (1 - 1 / a.chain.size)


def _critical_time(a: Analysis) -> float:
    N = _constants(a)[0]
    return _C * N**1.5 * math.log(N)


_HIGH_TEMPERATURE = requires("β(N − 1)/N ≤ 1", lambda a: _constants(a)[2] <= 1)
_CRITICAL = requires("β = 1 and h = 0", lambda a: a.chain.beta == 1 and a.chain.h == 0)
_C_NOTE = (
    "The paper leaves C unnamed. C = 1.531 is used: it was checked numerically for N ≤ 100 and at 1,000, "
    "10,000 and 100,000."
)


@result(
    "4.9",
    "Proposition 4.9",
    "contraction",
    r"\kappa_1 \geq \left(1-\beta\,\dfrac{N-1}{N}\right)\dfrac{1}{N}",
    concerns=RANDOM_SCANS,
    uses_curve=False,
    note="Extended to every k by 1 − κ_k ≤ (1 − κ_1)^k.",
)
def random_scan_contraction(a: Analysis, k: Array) -> Array:
    N, _, alpha = _constants(a)
    return geometric_above(1 - (1 - alpha) / N, k)


@result(
    "4.9",
    "Proposition 4.9",
    "contraction",
    r"\kappa_1 \geq 2-e^\beta",
    concerns=SWEEPS,
    form="one sweep",
    uses_curve=False,
    note="Extended to every k by 1 − κ_k ≤ (1 − κ_1)^k.",
)
def one_sweep(a: Analysis, k: Array) -> Array:
    return geometric_above(math.expm1(_constants(a)[1]), k)


@result(
    "4.9",
    "Proposition 4.9",
    "contraction",
    r"\kappa_k \geq 1-\beta e^\beta\left(\beta\,\dfrac{N-1}{N}\right)^{k-1}",
    _HIGH_TEMPERATURE,
    concerns=SWEEPS,
    status="corrected",
    is_main=True,
    uses_curve=False,
    note="Printed for every β, it holds only for β(N − 1)/N ≤ 1. At N = 2000, β = 1.5 and k = 3 it gives "
    "15.1, and simulation of an optimal coupling gives 17.6 ± 0.14.",
)
def many_sweeps(a: Analysis, k: Array) -> Array:
    _, beta, alpha = _constants(a)
    return np.where(k > 0, geometric_above(alpha, np.maximum(k - 1, 0), beta * math.exp(beta)), 1.0)


@result(
    "4.9",
    "Proposition 4.9",
    "pseudo_spectral_gap",
    r"\gamma_{\mathrm{ps}} \geq (1-\beta(N-1)/N)/4",
    _HIGH_TEMPERATURE,
    side="lower",
    concerns=SWEEPS,
    uses_curve=False,
)
def pseudo_gap(a: Analysis, _: Array) -> float:
    return (1 - _constants(a)[2]) / 4


@result(
    "4.9",
    "Proposition 4.9",
    "contraction",
    r"\kappa_k \geq 1/2 \mathrm{\ \ for\ \ } k \geq C N^{3/2}\log N",
    _CRITICAL,
    concerns=RANDOM_SCANS,
    form="critical",
    note=_C_NOTE,
    uses_curve=False,
)
def critical_contraction(a: Analysis, k: Array) -> Array:
    return 0.5 ** (k // math.ceil(_critical_time(a)))


@result(
    "4.9",
    "Proposition 4.9",
    "kappa_sum",
    r"\kappa_\Sigma^c \leq 2C N^{3/2}\log N",
    _CRITICAL,
    concerns=RANDOM_SCANS,
    note=_C_NOTE,
    uses_curve=False,
)
def critical_sum(a: Analysis, _: Array) -> float:
    return 2 * _critical_time(a)


@result(
    "4.11",
    "Proposition 4.11",
    "tail",
    r"\mathbb{P}(|f-\mathbb{E}f| \geq t) \leq 2\exp\left(-\dfrac{t^2}{2CL^2N^{3/2}\log N}\right)",
    _CRITICAL,
    constants="lipschitz",
    uses_curve=False,
    note=_C_NOTE + " The magnetisation has L = 2.",
)
def critical_tail(a: Analysis, t: Array) -> Array:
    return 2 * np.exp(-((t / a.L) ** 2) / (2 * _critical_time(a)))


class CurieWeiss(Symmetric, Ferromagnet, HasResults):
    """As it stands, the systematic scan; it does not lump, so it has no polynomial route."""

    is_mirrored = True
    observables = {name: f for name, f in Ferromagnet.observables.items() if f[0] == ONES}  # noqa: RUF012
    results = (
        random_scan_contraction,
        one_sweep,
        many_sweeps,
        critical_contraction,
        pseudo_gap,
        critical_sum,
        critical_tail,
    )

    def __init__(self, N: int, beta: float, h: float, scan: str) -> None:
        super().__init__(N, None, beta / N, h, scan)
        self.beta = beta

    @remembered
    def random_scan(self) -> Chain:
        return RandomScan(self.size, self.beta, self.h, "random")


class RandomScan(Exchangeable, CurieWeiss, HasExactKappa, HasClosedSum):
    """By monotonicity, W1 for a pair with m and m + 1 up spins obeys a tridiagonal recursion:

        N D′(m) = m q_{m−1} D(m−1) + (m p_m + (N−1−m) q_m) D(m) + (N−1−m) p_{m+1} D(m+1),

    where p_m = 1 − q_m is the chance of an up spin beside m others.
    """

    def is_exact(self) -> bool:
        return True

    def _bands(self) -> tuple[Array, Array]:
        N = self.size
        m = np.arange(self.size)
        p = self.up[::2]
        q = self.down[::2]
        bands = np.array([m * np.roll(q, 1), m * p + (N - 1 - m) * q, (N - 1 - m) * np.roll(p, -1)]) / N
        return bands, ((N - m) * p + (m + 1) * q) / N

    @remembered
    def _contour(self) -> Contour:
        """The recursion's columns sum to 1, but for the two at its ends."""
        (below, _, above), _ = self._bands()
        leak = np.zeros(self.size)
        leak[0] = self.up[0]
        leak[-1] = self.down[-1]
        return Contour(below, above, leak)

    def stepper(self) -> Tridiagonal:
        return Tridiagonal(self._bands()[0], "exact, by the recursion over levels", contour=self._contour())

    def exact_kappa(self, k: int) -> Value:
        """N κ_1(m) = 1 − m (p_m − p_{m−1}) − (N − 1 − m)(p_{m+1} − p_m), with each rise in closed form."""
        if k != 1:
            raise Unavailable("no route in exact arithmetic")
        N = self.size
        m = np.arange(self.size + 1)
        coupling = self.coupling_strength
        upper, lower = (np.cosh(self.h + coupling * (2 * m - N + side)) for side in (1, -1))
        rise = math.sinh(2 * coupling) / (2 * upper * lower)
        pull = float(np.max(m[:-1] * rise[:-1] + (N - 1 - m[:-1]) * rise[1:]))
        return Value.around((1 - pull) / N, 8 * ROUNDING * (1 + abs(self.h)) * pull / N)

    def spectral_gap(self) -> Value:
        return self._contour().slowest_rate

    @remembered
    def profiles(self, k: tuple[int, ...]) -> Profiles:
        recursion = self.stepper()
        jobs.afford(
            min(k[-1], recursion.consecutive) * recursion.step_cost * costs.PLOTTED_BOUND_DISCOUNT,
            "the profile",
        )
        return Profiles("up spins j", self.levels()[:-1], recursion.profiles(k))

    @remembered
    def kappa_sum(self) -> Value:
        """At h = 0, by the Poisson equation, if the central pair is the worst at every k.

        Then κ_Σ^c is the rise, across the centre c, of g with (I − P) g = m − N/2. Summing that equation
        against π over the levels above c leaves one term, as for any birth-death chain:

            κ_Σ^c = Σ_{m > c} π(m) (m − N/2) / (π(c) P(c, c + 1)).

        The central pair is the worst if the recursion preserves "symmetric and falling away from the centre".
        """
        N = self.size
        centre = self.size // 2
        x = self.beta / self.size
        (below, stay, _), _ = self._bands()
        m = np.arange(N + 1)
        rise = 1 / (np.cosh(x * (2 * m - N - 1)) * np.cosh(x * (2 * m - N + 1)))  # ∝ p_m − p_{m−1}
        row_sums = ((N - 1 - m[:-1]) * rise[1:] + m[:-1] * rise[:-1])[centre:]
        margin = (stay + below - np.roll(below, -1))[centre:-1]
        if N % 2:  # the central level's lower neighbour mirrors its upper one
            margin[:1] -= below[centre]
        if self.h != 0 or (np.diff(row_sums) > 1e-14 * row_sums[0]).any() or (margin < 0).any():
            raise Unavailable("no closed form")
        log_law = self.log_levels()
        log_sum = math.log(np.exp(log_law[centre + 1 :]) @ (m[centre + 1 :] - N / 2)) - log_law[centre]
        log_sum -= math.log(self.up[2 * centre] * (N - centre) / N)
        return Value.exact(math.exp(log_sum)) if log_sum < 700 else BEYOND_RANGE

    def slow_modes(self) -> tuple[Array, Array, str]:
        (below, _, above), loss = self._bands()
        return loss, below[1:] * above[:-1], "of the magnetisation chain"


MODEL = Model(
    "curie_weiss",
    "Curie-Weiss",
    PAPER,
    "N spins ±1, each pair coupled with strength β/N, in a field h. An update redraws one spin given "
    "the others. Its own distance is Hamming's.",
    "At β = 1 the sum κ_Σ^c grows as N^{1.5}; above it, κ_k stays negative for an exponential time.",
    (
        size(
            200,
            2,
            10_000,
            "The number of spins.",
            rule="Sweeps take at most 5,000 spins",
            limits=lambda values: (2, 10_000 if values["scan"] == "random" else 5_000),
        ),
        temperature(0.9),
        FIELD,
        SCAN,
    ),
    lambda N, beta, h, scan: (RandomScan if scan == "random" else CurieWeiss)(N, beta, h, scan),
    rank=1,
)
