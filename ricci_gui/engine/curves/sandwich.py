"""A curve that is known only to lie between two rates:

    |λ_2|^k ≤ 1 − κ_k ≤ (1 − κ_K)^{⌊k/K⌋} (1 − κ_1)^{k mod K}.

In the best metric the two nearly meet, while the exact search is slow, since nearly all pairs tie.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.stepping import ClosedForm, sample, trace
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import EXACT_TO, UNDERFLOW, Value

_METHOD = "between the rate of decay and the powers of the contraction that was found"
_SHOWN_WITHOUT_CONTRACTION = 100  # times K


def _log_contraction(kappa: float) -> float:
    return math.log1p(-kappa) if kappa < 1 else math.log(UNDERFLOW)


@dataclass(frozen=True)
class Sandwich:
    kappa_1: Value
    K: int
    kappa_K: Value
    decay_rate: float  # 1 − |λ_2|, from above
    stretch: float  # diam / d_0, which no contraction can pass

    def _upper(self, k: Array) -> Array:
        rounds, rest = np.divmod(k, self.K)
        exponent = rounds * _log_contraction(self.kappa_K.low) + rest * _log_contraction(self.kappa_1.low)
        return np.exp(np.clip(exponent, math.log(UNDERFLOW), math.log(self.stretch)))

    def _stepper(self) -> ClosedForm:
        stepper = ClosedForm(self._upper, _METHOD, self.kappa_1.low >= 0)
        stepper.drift = 0.0  # the rate is held as a logarithm
        if self.kappa_K.low <= 0:
            stepper.horizon = _SHOWN_WITHOUT_CONTRACTION * self.K
        return stepper

    def _bracketed(self, upper: Curve) -> Curve:
        k = upper.k
        low = np.exp(k * _log_contraction(self.decay_rate)) if self.decay_rate < 1 else 1.0 * (k == 0)
        low = np.maximum(low, (k == 1) * (1 - min(self.kappa_1.high, 1)))
        low = np.maximum(low, (k == self.K) * (1 - min(self.kappa_K.high, 1)))
        low = np.minimum(low, upper.low)
        # Ends that meet are one number, and their distance is its error.
        is_closed = upper.high - low <= EXACT_TO * upper.high
        error = upper.rounding * (1 + np.abs(np.log(upper.high))) + is_closed * (upper.high - low)
        return replace(upper, low=np.where(is_closed, upper.high, low), error=error, ceiling=self.stretch)

    def curve(self, until: int) -> Curve:
        return trace(self._stepper(), until, self._bracketed)

    def at(self, k: Array) -> Curve:
        return self._bracketed(sample(self._stepper(), k))

    def kappa_sum(self) -> Value | None:
        """1/(1 − |λ_2|) ≤ κ_Σ^c ≤ 1/κ_1, if one step is what contracts."""
        if self.K > 1 or self.kappa_1.low <= 0:
            return None
        return Value.between(1 / self.decay_rate, 1 / self.kappa_1.low)
