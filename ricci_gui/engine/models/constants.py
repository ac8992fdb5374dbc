"""A chain that is known only through what has been proved of it."""

import math

import numpy as np

from ricci_gui.engine.chains.capabilities import HasClosedSum
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.chains.given import GivenChain
from ricci_gui.engine.curves.curve import MOST_K, Curve, geometric, sample_points
from ricci_gui.engine.markov.local import Field, Local
from ricci_gui.engine.models.declaration import OWN, Model
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import Flag, Number
from ricci_gui.engine.support.values import Value

LIPSCHITZ = Number(
    "L", "L", "The Lipschitz constant of the observable.", 1.0, 1e-30, 1e30, log=True, slider=(0.01, 100)
)


class Constants(GivenChain, HasClosedSum):
    """Given κ_K, M ≥ sup (1 − κ_k), and bounds on the local quantities."""

    time = Time.STEP

    def __init__(
        self,
        K: int,
        kappa_K: float,
        M: float,
        sigma_hat: float | None,
        sigma_inf: float | None,
        S: float | None,
        diameter: float | None,
        d0: float | None,
        reversible: bool,
        L: float,
    ) -> None:
        super().__init__(L)
        if d0 and diameter and d0 > diameter:
            raise InputError("The least distance d0 cannot be greater than the diameter")
        self._K = K
        self._rho = 1 - kappa_K
        self._peak = M if K > 1 else 1.0
        if 1 - self._rho > kappa_K:  # rounded down, and its powers would fall short
            self._rho = math.nextafter(self._rho, 1.0)
        self._diameter = diameter or math.inf
        self._least = d0 or 0.0
        self._reversible = reversible
        # Each constant is also bounded by the larger ones.
        reach = min(sigma_inf or math.inf, self._diameter / 2)
        jump = min(sigma_hat or math.inf, self._diameter)
        spread = Field.constant(min(S or math.inf, jump**2, reach**2))
        sigma2 = Field.constant(2 * min(jump, reach) ** 2)
        self._local = Local(
            Field.constant(jump), Field.constant(jump**2), sigma2, spread, Value.at_most(reach)
        )

    def is_reversible(self) -> bool:
        return self._reversible

    def contraction(self, k: Array) -> Curve:
        """1 − κ_k ≤ M (1 − κ_K)^⌊k/K⌋, without the M at multiples of K."""
        high = geometric(self._rho, k // self._K) * np.where(k % self._K, self._peak, 1.0)
        return Curve.of(k, high, "").as_bound("bound (2.4), from the constants given", self._peak)

    @remembered
    def curve(self, until: int) -> Curve:
        rounds = max(3, until // self._K + 1, math.ceil(4 / -math.log(max(self._rho, 1e-9))))
        starts = self._K * sample_points(min(rounds, MOST_K // self._K), 8192, 512)
        return self.contraction(np.unique(np.r_[starts, starts[:-1] + 1, starts[1:] - 1]))

    def kappa_sum(self) -> Value:
        return Value.at_most((1 + (self._K - 1) * self._peak) / (1 - self._rho))

    def diameter(self) -> Value:
        return Value.at_most(self._diameter)

    def least_distance(self) -> Value:
        return Value.at_least(self._least)

    def local(self) -> Local:
        return self._local


def _proved(name: str, symbol: str, help: str, default: float) -> Number:
    return Number(
        name,
        symbol,
        f"{help} Leave it empty if it is not known.",
        default,
        1e-30,
        1e30,
        log=True,
        blank="unknown",
        slider=(0.01, 1e4),
    )


MODEL = Model(
    "constants",
    "Constants you have proved",
    OWN,
    "For a chain too large to compute: give what you have proved, and get every bound that follows.",
    "There is no truth to set beside the bounds; each holds if your constants do.",
    (
        Number(
            "K",
            "K",
            "A number of steps with positive curvature.",
            100,
            1,
            10**12,
            whole=True,
            log=True,
            slider=(1, 10**6),
        ),
        Number(
            "kappa_K",
            "κ_K",
            "A lower bound on the curvature at K.",
            0.3,
            1e-12,
            1,
            log=True,
            slider=(1e-4, 1),
        ),
        Number("M", "M", "An upper bound on 1 − κ_k for k < K.", 1.2, 1, 1e12, log=True, slider=(1, 100)),
        _proved("sigma_hat", "σ̂", "An upper bound on the root mean square length of a step.", 1.0),
        _proved("sigma_inf", "σ_∞", "An upper bound on half the diameter of one step's support.", 1.0),
        _proved("S", "S", "An upper bound on the variance of a 1-Lipschitz function after one step.", 1.0),
        _proved("diameter", "diam", "An upper bound on the diameter.", 100.0),
        _proved("d0", "d_0", "A lower bound on the distance between distinct states.", 1.0),
        Flag("reversible", "reversible", "Whether the chain is reversible.", True),
        LIPSCHITZ,
    ),
    Constants,
    takes_a_metric=False,
)
