"""The quantities that continuous time gives as times and rates, in place of counts of steps."""

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.curvature import kappa_from
from ricci_gui.engine.chains.continuous import ContinuousChain, Skeleton
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import Value


def skeleton_of(a: Analysis) -> Skeleton:
    if not isinstance(a.chain, Skeleton):
        raise Unavailable("this needs a chain in continuous time")
    return a.chain


@remembered
def _rate(chain: ContinuousChain) -> Value:
    base = chain.uniformised
    return kappa_from(base, base.contraction(np.array([1]))).times(chain.rate)


def curvature_rate(a: Analysis) -> Value:
    """lim κ_t / t = Λ κ_1(U), as t falls to 0. W1 is linear in the idleness from ½ on."""
    return _rate(skeleton_of(a).continuous)


def first_positive(a: Analysis) -> Value:
    """inf {t : κ_t > 0}. The sign between two samples is not known, so they give only an upper end."""
    if curvature_rate(a).low > 0:
        return Value.exact(0)
    return Value.at_most(a.curvature.first_positive.high * skeleton_of(a).step)


def mixing_time(a: Analysis) -> Value:
    return skeleton_of(a).time_to_mix(a.settings.epsilon)


def gap(a: Analysis) -> Value:
    return skeleton_of(a).continuous.gap()


def reversible_gap(a: Analysis) -> Value:
    if not a.chain.is_reversible() and not a.chain.has_several_classes():
        raise Unavailable("not reversible: see the gap of Q")
    return gap(a)


def decay_rate(a: Analysis) -> Value:
    return skeleton_of(a).continuous.decay_rate()
