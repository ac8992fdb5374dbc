"""Everything that is known of a chain, as plain data."""

from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.bootstrap import BootstrapBand
from ricci_gui.engine.analysis.curvature import with_tiny_kappas
from ricci_gui.engine.analysis.quantities import ON_SUPPORT, QUANTITIES, value_of
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.chains.continuous import Skeleton
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.studies.planner import Run, RunPlan, plan_run
from ricci_gui.engine.studies.table import Row, all_rows
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import Unavailable, attempt
from ricci_gui.engine.support.values import Value

_HEADLINE = (
    "spectral_gap",
    "absolute_spectral_gap",
    "pseudo_spectral_gap",
    "decay_rate",
    "curvature_rate",
    "asymptotic_variance",
)
_MOST_CONTRACTION_ROWS = 12


def _number(value: float | None) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None


def _known(value: Value | Unavailable | None) -> float | None:
    return value.known if isinstance(value, Value) else None


def _described(value: Value | Unavailable) -> dict[str, Any]:
    if isinstance(value, Unavailable):
        return {"kind": None, "low": None, "high": None, "text": None, "reason": str(value)}
    return {
        "kind": value.kind,
        "low": _number(value.low),
        "high": _number(value.high),
        "text": str(value),
        "reason": None,
    }


def _row(row: Row) -> dict[str, Any]:
    return {
        "result": row.result.number,
        "quantity": row.result.quantity,
        "side": row.result.side,
        "at": row.at,
        "bound": row.bound,
        "truth": _known(row.truth),
        "reason": None if row.reason is None else str(row.reason),
        "title": row.label,
        "chain": row.source.name.lower() if row.source else None,
        "status": row.result.status,
        "K": row.K,
        "one_step": row.one_step,
    }


def _bootstrap(a: Analysis, curve: Curve) -> dict[str, Any] | None:
    band = attempt(a.bootstrap, curve) if a.chain.provenance.estimate else None
    if not isinstance(band, BootstrapBand):
        return None
    return {
        "k": band.k.tolist(),
        "low": (1 - band.high).tolist(),
        "high": (1 - band.low).tolist(),
        "replicas": band.replicas,
    }


def _planned(plan: RunPlan) -> dict[str, Any]:
    by_curvature = plan.by_curvature if isinstance(plan.by_curvature, Run) else None
    return {
        "accuracy": plan.accuracy,
        "risk": plan.risk,
        "burn_in": plan.shortest.burn_in,
        "length": plan.shortest.length,
        "curvature_burn_in": by_curvature and by_curvature.burn_in,
        "curvature_length": by_curvature and by_curvature.length,
        "clt_length": plan.by_limit if isinstance(plan.by_limit, int) else None,
    }


def _labels(listing: ListedChain) -> list[int | str]:
    return [label if isinstance(label, int) else str(label) for label in listing.labels]


def build_report(a: Analysis, k: Array | None = None, t: Array | None = None) -> dict[str, Any]:
    """At the given k and deviations t. docs/scripting.md lists the keys."""
    chain = a.chain
    step = chain.step if isinstance(chain, Skeleton) else None
    f = attempt(lambda: a.f)
    curve = with_tiny_kappas(chain, a.shown_curve(most=400) if k is None else a.curvature.contraction(k))
    points = {} if t is None else {"tail": t, "average_tail": t}
    if k is not None and len(k) <= _MOST_CONTRACTION_ROWS:
        points["contraction"] = k
    listing = attempt(listing_of, chain)
    stationary = attempt(listing.stationary) if isinstance(listing, ListedChain) else None
    kappa_sum = value_of(a, "kappa_sum")
    mixing_time = _known(value_of(a, "mixing_time"))
    plan = attempt(lambda: plan_run(a))
    notices = [notice.text for notice in chain.provenance.notices]
    if chain.has_transient_states() and not chain.is_absorbed():
        notices.append(f"The gaps and reversibility are those {ON_SUPPORT}; decay_rate is the whole chain's.")
    return {
        "states": chain.count(),
        "labels": _labels(listing) if isinstance(listing, ListedChain) else None,
        "stationary": stationary.tolist() if isinstance(stationary, np.ndarray) else None,
        "reversible": None if chain.is_absorbed() else chain.is_reversible(),
        "method": curve.method,
        "k": curve.k.tolist(),
        "time_step": step,
        "time": (curve.k * step).tolist() if step else None,
        "kappa": curve.kappa.tolist(),
        "contraction": curve.contraction.tolist(),
        "exact": curve.exact.tolist(),
        "estimated": chain.provenance.estimate is not None,
        "bootstrap": _bootstrap(a, curve),
        "kappa_sum": _number(kappa_sum.high) if isinstance(kappa_sum, Value) else None,
        **{name: _known(value_of(a, name)) for name in _HEADLINE},
        "mixing_time": mixing_time if mixing_time is None or step else int(mixing_time),
        "observable": None if isinstance(f, Unavailable) else f.name,
        "burn_in": a.settings.burn_in,
        "length": a.length,
        "plan": None if isinstance(plan, Unavailable) else _planned(plan),
        "notices": notices + ([str(obstacle)] if (obstacle := chain.obstacle()) else []),
        "quantities": {
            name: {"title": quantity.title_for(chain), **_described(value_of(a, name))}
            for name, quantity in QUANTITIES.items()
        },
        "bounds": [_row(row) for row in all_rows(a, points)],
    }
