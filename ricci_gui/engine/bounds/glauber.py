"""What a Dobrushin matrix gives for Glauber dynamics (Section 4.2.1)."""

import math

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds.declaration import Concerns, requires, result
from ricci_gui.engine.chains.asking import ask
from ricci_gui.engine.chains.capabilities import HasDobrushin
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.markov.dobrushin import Dobrushin
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.values import ROUNDING

RANDOM_SCANS = Concerns(HasDobrushin, Time.STEP)
SWEEPS = Concerns(HasDobrushin, Time.SWEEP)


def _matrix(a: Analysis) -> Dobrushin:
    return ask(a.chain, HasDobrushin).dobrushin()


_NORM = "The norm is the largest column sum."
_SUBCRITICAL = requires(
    "sp(A) < 1",
    lambda a: _matrix(a).radius().high < 1 - 1e-13,
    "the spectral radius of A is not shown to be below 1, which Dobrushin's bound needs to contract",
)


@result(
    "4.4",
    "Dobrushin",
    "contraction",
    r"1-\kappa_k \leq \left\|\left(\dfrac{N-1}{N}I+\dfrac{1}{N}A\right)^k\right\|_1",
    concerns=RANDOM_SCANS,
    constants="dobrushin_norm",
    note=_NORM,
    is_main=True,
    uses_curve=False,
    aside="Proposition 4.4",
)
def random_scan_contraction(a: Analysis, k: Array) -> Array:
    return _matrix(a).bound(tuple(k.tolist()))


sweep_contraction = result(
    "4.6",
    "Dobrushin",
    "contraction",
    r"1-\kappa_k \leq \|B^k\|_1,\quad B=(I-L)^{-1}U",
    concerns=SWEEPS,
    constants="dobrushin_norm",
    is_main=True,
    uses_curve=False,
    note="L and U are the strict lower and upper parts of A. " + _NORM,
    aside="Proposition 4.6",
)(random_scan_contraction.compute)


@result(
    "(4.4)",
    "Inequality (4.4)",
    "absolute_spectral_gap",
    r"\gamma^* \geq (1-\mathrm{sp}(A))/N",
    _SUBCRITICAL,
    side="lower",
    concerns=RANDOM_SCANS,
    constants="dobrushin_radius",
    uses_curve=False,
)
def gap(a: Analysis, _: Array) -> float:
    return (1 - 4 * ROUNDING - _matrix(a).radius().high) / _matrix(a).size


@result(
    "4.5",
    "Remark 4.5",
    "final_contraction",
    r"\mathrm{sp}(A)<1 \Rightarrow \kappa_k \to 1",
    _SUBCRITICAL,
    concerns=RANDOM_SCANS,
    constants="dobrushin_radius dobrushin_norm",
    uses_curve=False,
    note="Proposition 4.4's bound tends to 0 exactly when sp(A) < 1, which asks less than ‖A‖ < 1.",
)
def random_scan_verdict(a: Analysis, _: Array) -> float:
    return 0.0


sweep_verdict = result(
    "4.7",
    "Remark 4.7",
    "final_contraction",
    r"\mathrm{sp}(B)<1 \Rightarrow \kappa_k \to 1",
    _SUBCRITICAL,
    concerns=SWEEPS,
    constants="dobrushin_radius",
    uses_curve=False,
    note="B is the Gauss-Seidel matrix of A ≥ 0, so sp(B) < 1 exactly when sp(A) < 1 (Stein and Rosenberg).",
)(random_scan_verdict.compute)


@result(
    "4.8",
    "Remark 4.8",
    "mixing_time",
    r"t_{\mathrm{mix}}(\epsilon) \leq 1+\log(N/\epsilon)\,/\log(1/\|A\|_1)",
    requires("‖A‖ < 1", lambda a: _matrix(a).norm < 1),
    concerns=SWEEPS,
    constants="dobrushin_norm",
    uses_curve=False,
)
def sweep_mixing_time(a: Analysis, _: Array) -> float:
    matrix = _matrix(a)
    return 1 + math.log(matrix.size / a.settings.epsilon) / -math.log(max(matrix.norm, 1e-300))
