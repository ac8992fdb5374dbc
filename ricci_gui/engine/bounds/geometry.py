"""The Bonnet-Myers theorems: curvature bounds the size of the space (Section 3.3)."""

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds.declaration import POSITIVE_K, Bound, best, result
from ricci_gui.engine.chains import asking
from ricci_gui.engine.curves.curve import thinned
from ricci_gui.engine.support.arrays import Array

_MOST_K_TRIED = 24


def _jump_ratio(a: Analysis, largest: bool) -> Bound:
    """The best J_K / κ_K. Each J_K costs a matrix power, so fewer K are tried."""
    steps, rho = (values[thinned(len(values), _MOST_K_TRIED)] for values in a.candidates)
    ratios = asking.jumps(a.chain, tuple(steps.tolist()))[0 if largest else 1] / (1 - rho)
    return Bound(ratios.min(), steps[ratios.argmin()])


@result(
    "3.7",
    "Proposition 3.7",
    "diameter",
    r"\mathrm{diam} \leq 2\max_x J_K(x)/\kappa_K",
    POSITIVE_K,
    constants="jump_k",
)
def diameter(a: Analysis, _: Array) -> Bound:
    ratio = _jump_ratio(a, largest=True)
    return Bound(2 * ratio.value, ratio.K)


@result(
    "3.7",
    "Proposition 3.7",
    "diameter",
    r"\mathrm{diam} \leq 2K\max_x J_1(x)/\kappa_K",
    POSITIVE_K,
    form="with J_1",
    constants="jump",
)
def diameter_from_one_jump(a: Analysis, _: Array) -> Bound:
    steps, rho = a.candidates
    return best(a, 2 * steps * a.local.jump.largest / (1 - rho))


@result(
    "3.9",
    "Proposition 3.9",
    "mean_distance",
    r"\mathbb{E}\,d(X,Y) \leq 2\min_x J_K(x)/\kappa_K",
    POSITIVE_K,
    constants="jump_k",
)
def mean_distance(a: Analysis, _: Array) -> Bound:
    ratio = _jump_ratio(a, largest=False)
    return Bound(2 * ratio.value, ratio.K)


@result(
    "3.9", "Proposition 3.9", "eccentricity", r"E(x) \leq J_K(x)/\kappa_K", POSITIVE_K, constants="jump_k"
)
def eccentricity(a: Analysis, _: Array) -> Bound:
    return _jump_ratio(a, largest=True)


@result(
    "(3.15)",
    "Inequality (3.15)",
    "eccentricity",
    r"E(x) \leq \min(\mathrm{diam},\ E(x_0)+d(x,x_0),\ J_K(x)/\kappa_K)",
    POSITIVE_K,
    constants="diameter jump_k",
    note="Shown for the worst x. K must have κ_K > 0; the paper says any K.",
)
def eccentricity_or_diameter(a: Analysis, _: Array) -> Bound:
    ratio = _jump_ratio(a, largest=True)
    return Bound(np.minimum(ratio.value, a.chain.diameter().high), ratio.K)
