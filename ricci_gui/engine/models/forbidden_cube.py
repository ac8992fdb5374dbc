"""The binary cube with a forbidden region (Section 4.3, and Figure 1)."""

import math
from enum import Enum

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds import curvature
from ricci_gui.engine.bounds.declaration import HasResults, requires, result
from ricci_gui.engine.chains.capabilities import HasExactKappa, HasLandmarks, HasRecursion, Profiles
from ricci_gui.engine.curves.curve import geometric
from ricci_gui.engine.curves.recursion import Tridiagonal
from ricci_gui.engine.curves.stepping import sample
from ricci_gui.engine.models.declaration import PAPER, Model, size
from ricci_gui.engine.models.spins.binary import ONES
from ricci_gui.engine.models.spins.exchangeable import Exchangeable
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.parameters import Number
from ricci_gui.engine.support.values import Value


class Wall(Enum):
    """What stands for the cost X of a pair that the wall has pushed to distance 2."""

    EXACT = "2 v(R)"
    AS_PRINTED = "1 + u(R)"
    BY_PROPOSITION_3_2 = "2 u(R)"


class Cube(Exchangeable, HasExactKappa, HasRecursion):
    """u_k(j) is W1 for neighbours with j and j + 1 ones. Away from the boundary,

        2N u′(j) = j u(j−1) + (N−1) u(j) + (N−1−j) u(j+1).

    At j = R the term u(R−1) is replaced by the cost X of a pair that the boundary has pushed to
    distance 2. Coupled through the swap of its two sites, that pair stays at distance 2 until it
    merges, so exactly X = 2 v(R), where v(j) is the chance that it has not merged.
    """

    observables = {  # noqa: RUF012
        "number of ones": (ONES, lambda ones, size: ones),
        "share of ones": (ONES, lambda ones, size: ones / size),
    }

    def __init__(self, N: int, R: int) -> None:
        up = np.where(np.arange(2 * N - 1) < 2 * R, 1.0, 0.5)
        super().__init__(N, None, up, 1 - up, False, R)

    @remembered
    def count(self) -> int:
        total = ways = 1
        for zeros in range(1, self.size - self.lowest + 1):
            ways = ways * (self.size - zeros + 1) // zeros
            total += ways
        return total

    def _bands(self) -> tuple[Array, Array]:
        """The recursions for u, without its boundary term, and for v."""
        N = self.size
        j = np.arange(self.lowest, self.size, dtype=float)
        u = np.array([j, np.full(len(j), N - 1), N - 1 - j]) / (2 * N)
        v = np.array([j - 1, np.full(len(j), N), N - 1 - j]) / (2 * N)
        u[0, 0] = 0.0
        v[0, 0] = 0.0
        v[1, 0] = (N + self.lowest) / (2 * N)
        return u, v

    def level_recursion(self, wall: Wall) -> Tridiagonal:
        """What X needs stands before u in one vector: v from the top down, or the constant 1."""
        u, v = self._bands()
        push = self.lowest / (2 * self.size)
        if wall is Wall.EXACT:
            before = v[::-1, ::-1]
            u[0, 0] += 2 * push
        elif wall is Wall.AS_PRINTED:
            before = np.array([[0.0], [1.0], [0.0]])
            u[:2, 0] += push
        else:
            before = u[:, :0]
            u[1, 0] += 2 * push
        return Tridiagonal(np.c_[before, u], "exact, by the recursion over levels", before.shape[1])

    def stepper(self) -> Tridiagonal:
        return self.level_recursion(Wall.EXACT)

    def exact_kappa(self, k: int) -> Value:
        """κ_1 is 1/N away from the wall, and (2 − R) / 2N at it."""
        if k != 1:
            raise Unavailable("no route in exact arithmetic")
        return Value.exact((2 - self.lowest) / (2 * self.size))

    @remembered
    def level_bound(self, wall: Wall, k: tuple[int, ...]) -> Array:
        recursion = self.level_recursion(wall)
        jobs.afford(recursion.jump_cost(k[-1]) * costs.PLOTTED_BOUND_DISCOUNT, "the recursion")
        return sample(recursion, np.array(k)).high

    def recursion(self, k: tuple[int, ...]) -> Array:
        return self.level_bound(Wall.BY_PROPOSITION_3_2, k)

    @remembered
    def profiles(self, k: tuple[int, ...]) -> Profiles:
        sources = (
            {printed_recursion.key: Wall.AS_PRINTED, curvature.recursion.key: Wall.BY_PROPOSITION_3_2}
            if self.lowest
            else {}
        )
        bounds = {key: self.level_recursion(wall).profiles(k) for key, wall in sources.items()}
        exact = self.level_recursion(Wall.EXACT).profiles(k)
        return Profiles("level j", self.levels()[:-1], exact, True, bounds, distinct_levels=30)

    def slow_modes(self) -> tuple[Array, Array, str]:
        below, centre, above = self._bands()[1]
        return 1 - centre, below[1:] * above[:-1], "that change sign when two bits swap"


def _rho(a: Analysis) -> tuple[float, float, int]:
    """ρ(R/N), the factor 1 + R/(N − 2R), and N."""
    assert isinstance(a.chain, Cube)
    N = a.chain.size
    R = a.chain.lowest
    return 0.5 - 1 / math.e - R / (N - 2 * R), 1 + R / (N - 2 * R), N


_SMALL_REGION = requires("R ≤ N/10", lambda a: 10 * a.chain.lowest <= a.chain.size)
_RHO = "ρ = 1/2 − 1/e − R/(N − 2R)."


@result(
    "Figure 1",
    "Recursion of Figure 1",
    "contraction",
    r"2N\,u'(R) = R + (N-1+R)\,u(R) + (N-1-R)\,u(R+1)",
    is_main=True,
    uses_curve=False,
    note="u(j) bounds 1 − κ_k(j). It does not follow from Proposition 3.2, which gives the coefficient N − "
    "1 + 2R and no constant, but it is a true bound all the same.",
)
def printed_recursion(a: Analysis, k: Array) -> Array:
    assert isinstance(a.chain, Cube)
    return a.chain.level_bound(Wall.AS_PRINTED, tuple(k.tolist()))


@result(
    "4.14",
    "Proposition 4.14",
    "contraction",
    r"\kappa_N \geq \rho",
    _SMALL_REGION,
    note=_RHO,
    uses_curve=False,
)
def at_n_steps(a: Analysis, k: Array) -> Array:
    rho, _, N = _rho(a)
    return np.where(k % N == 0, (1 - rho) ** (k // N), np.nan)


@result(
    "4.14",
    "Proposition 4.14",
    "contraction",
    r"1-\kappa_k \leq (1+\min(1,2R/N))\,(1-1/(2N))^k",
    form="for every R",
    status="derived",
    uses_curve=False,
)
def for_every_region(a: Analysis, k: Array) -> Array:
    assert isinstance(a.chain, Cube)
    return geometric(1 - 0.5 / a.chain.size, k, 1 + min(1, 2 * a.chain.lowest / a.chain.size))


@result(
    "4.14",
    "Proposition 4.14",
    "kappa_sum",
    r"\kappa_\Sigma^c \leq \dfrac{N}{\rho}\left(1+\dfrac{R}{N-2R}\right)",
    _SMALL_REGION,
    note=_RHO,
    uses_curve=False,
)
def kappa_sum(a: Analysis, _: Array) -> float:
    rho, factor, N = _rho(a)
    return N * factor / rho


@result(
    "4.15",
    "Remark 4.15",
    "absolute_spectral_gap",
    r"\gamma \geq \rho/N",
    _SMALL_REGION,
    side="lower",
    note=_RHO,
    uses_curve=False,
)
def gap(a: Analysis, _: Array) -> float:
    rho, _factor, N = _rho(a)
    return rho / N


@result(
    "4.15",
    "Remark 4.15",
    "mixing_time",
    r"t_{\mathrm{mix}}(1/4) \leq 2N\log N/\rho",
    _SMALL_REGION,
    requires("ε ≥ 1/4", lambda a: a.settings.epsilon >= 0.25),
    note=_RHO,
    uses_curve=False,
)
def mixing_time(a: Analysis, _: Array) -> float:
    rho, _factor, N = _rho(a)
    return 2 * N * math.log(N) / rho


@result(
    "4.15",
    "Remark 4.15",
    "tail",
    r"\mathbb{P}(|f-\mathbb{E}f| \geq t) \leq 2\exp\left(-\dfrac{t^2\rho}{L^2N(1+R/(N-2R))}\right)",
    _SMALL_REGION,
    note=_RHO,
    constants="lipschitz",
    uses_curve=False,
)
def tail(a: Analysis, t: Array) -> Array:
    return 2 * np.exp(-((t / a.L) ** 2) / kappa_sum.compute(a, t))


class ForbiddenCube(Cube, HasResults, HasLandmarks):
    results = (
        printed_recursion,
        at_n_steps,
        for_every_region,
        kappa_sum,
        gap,
        mixing_time,
        tail,
    )

    def landmarks(self) -> tuple[int, int]:
        """Those of Figure 1."""
        return max(1, self.size // 5), self.size


MODEL = Model(
    "forbidden_cube",
    "Cube with a forbidden region",
    PAPER,
    "States are N bits with at least R ones. A step redraws one bit by a fair coin, and stays put "
    "if that would leave too few ones. Its own distance is Hamming's.",
    "The wall makes κ_1 negative; after enough steps the curvature turns positive.",
    (
        size(500, 2, 10_000, "The number of bits."),
        Number(
            "R",
            "R",
            "The least number of ones.",
            100,
            0,
            9_999,
            whole=True,
            limits=lambda values: (0, values["N"] - 1),
            rule="R must be less than N",
            per="N",
        ),
    ),
    ForbiddenCube,
    rank=0,
)
