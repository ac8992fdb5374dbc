"""All that the window shows of one document, computed off the interface thread."""

import re
from dataclasses import dataclass
from typing import Any

from ricci_gui.document import Document
from ricci_gui.engine.analysis.analysis import Analysis, attempt, round_up
from ricci_gui.engine.analysis.quantities import ON_SUPPORT, QUANTITIES, value_of
from ricci_gui.engine.bounds import results_for
from ricci_gui.engine.bounds.declaration import Result
from ricci_gui.engine.chains.chain import Chain, Notice
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import MOST_K
from ricci_gui.engine.studies.planner import RunPlan, plan_run
from ricci_gui.engine.studies.sweep import SWEPT, variables
from ricci_gui.engine.studies.table import ONCE, Row, default_points, rows_of
from ricci_gui.engine.support.errors import Refusal, Unavailable, counted
from ricci_gui.engine.support.parameters import Number
from ricci_gui.engine.support.values import number_text
from ricci_gui.plots.compose import compose, forgiving_analysis
from ricci_gui.plots.description import Figure
from ricci_gui.plots.markup import literal, plain, unicode_scripts

CHOSEN_BY_NAME = ("f", "start", "state", "show", "also", "vary", "vary_too", "plots")
_QUANTITY_TITLES = {name: unicode_scripts(quantity.title) for name, quantity in SWEPT.items()}
_CHAIN_CONSTANTS = [
    "kappa_1",
    "first_positive",
    "kappa_sum",
    "square_sum",
    "peak",
    "diameter",
    "least_distance",
    "sigma",
    "sigma_hat",
    "sigma_inf",
    "local_dimension",
    "spread_max",
    "spread_mean",
    "lipschitz",
]


@dataclass(frozen=True)
class Explanation:
    """What the inspector shows: a result, or with none selected the chain's own constants."""

    result: Result | None
    hypotheses: tuple[tuple[str, str | None], ...]  # each with the reason why it fails, if it does
    constants: tuple[tuple[str, str], ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Scene:
    document: Document
    figure: Figure
    method: str
    facts: str
    notices: tuple[Notice, ...]
    unused: tuple[str, ...]
    choices: dict[str, dict[str, str]]  # for each of CHOSEN_BY_NAME, the names on offer and their titles
    automatic: dict[
        str, Any
    ]  # what an empty setting stands for now, and under "NAME range" its telling range
    explanation: Explanation | None


def facts(chain: Chain) -> str:
    """The size and the structure, in a line."""
    count, classes = chain.count(), attempt(chain.classes)
    told = []
    if count is not None:
        exponent = int(count.bit_length() * 0.30103)
        exponent -= count < 10**exponent
        told.append(
            counted(count, "state")
            if count < 10**12
            else f"{count * 10 // 10**exponent / 10:g} × 10^{{{exponent}}} states"
        )
    if isinstance(classes, tuple) and isinstance(chain, ListedChain):
        closed, transient, period = classes
        told.append(
            "irreducible"
            if (closed, transient) == (1, 0)
            else f"{counted(closed, 'closed class')}, {transient:,} transient"
        )
        told += [f"period {period}" if period > 1 else "aperiodic"] * (closed == 1)
    if chain.is_absorbed():
        told.append("absorbed in one state")
    elif not (isinstance(classes, tuple) and classes[0] > 1):
        reversible = "reversible" if chain.is_reversible() else "not reversible"
        told.append(f"{reversible} {ON_SUPPORT}" if chain.has_transient_states() else reversible)
    return "; ".join(filter(None, (", ".join(told), chain.as_read)))


def explain(a: Analysis, key: str | None) -> Explanation:
    result = next((found for found in results_for(a.chain) if found.key == key), None)
    constants = []
    for name in result.constants if result else _CHAIN_CONSTANTS:
        value = value_of(a, name)
        constants.append(
            (
                QUANTITIES[name].title_for(a.chain),
                "not known" if isinstance(value, Unavailable) else str(value),
            )
        )
    if result is None:
        return Explanation(None, (), tuple(constants), ())
    checks = [(need.text, attempt(need.check, a)) for need in result.needs]
    hypotheses = tuple(
        (text, found.cause if isinstance(found, Unavailable) else None) for text, found in checks
    )
    return Explanation(
        result,
        hypotheses,
        tuple(constants),
        tuple(rows_of(a, result, default_points(a).get(result.quantity, ONCE))),
    )


def _choices(document: Document, chain: Chain, figure: Figure) -> dict[str, dict[str, str]]:
    states = chain.start_names() if isinstance(chain, ListedChain) else ()
    names = {"f": chain.observable_names(), "start": chain.start_names(), "state": states}
    parameters = {name: plain(parameter.symbol) for name, parameter in variables(document.model).items()}
    offered = {setting: {name: name for name in found} for setting, found in names.items()}
    offered["plots"] = {str(number): unicode_scripts(title) for number, title in enumerate(figure.titles, 1)}
    return offered | {
        "show": _QUANTITY_TITLES,
        "also": _QUANTITY_TITLES,
        "vary": parameters,
        "vary_too": parameters,
    }


def _automatic(document: Document, a: Analysis, figure: Figure) -> dict[str, Any]:
    found: dict[str, Any] = {"f": a.chain.observable_names()[0], **a.chain.settled_parameters}
    if document.tab == "sweep":
        return found | {
            "vary": next(name for name, p in variables(document.model).items() if isinstance(p, Number))
        }
    usual = a.with_settings({"k_max": None, "length": None, "burn_in": 0})
    last = figure.last_k or a.last_k
    found |= {
        "k": a.cursor,
        "k_max": last,
        "k range": (1, last),
        "K range": (1, a.last_k),
        "k_max range": (2, 10 * usual.last_k),
    }
    if document.tab in ("mcmc", "bounds"):
        plan, scale = attempt(lambda: plan_run(a)), round_up(a.deviation_scale)
        found |= {"length": a.length, "accuracy": plan.accuracy if isinstance(plan, RunPlan) else None}
        found |= {"length range": (1, min(100 * usual.length, MOST_K)), "burn_in range": (0, usual.length)}
        found |= {"accuracy range": (scale / 100, 10 * scale), "t range": (0, 10 * scale)}
    return found


def scene_of(document: Document, explained: bool = False) -> Scene:
    a, remarks = forgiving_analysis(document)
    figure, chain = compose(document, a, remarks), a.chain
    method = "" if document.tab == "sweep" else a.curve.method
    explanation = explain(a, document.options["selected"]) if explained else None
    choices, automatic = _choices(document, chain, figure), _automatic(document, a, figure)
    return Scene(
        document,
        figure,
        method,
        facts(chain),
        chain.notices,
        chain.unused_parameters,
        choices,
        automatic,
        explanation,
    )


def filled(caption: str, document: Document) -> str:
    """Replace each [name] of a quantity or a parameter by its present value."""
    a = forgiving_analysis(document)[0]

    def value(match: re.Match[str]) -> str:
        name = match[1]
        given = {**document.settings, **document.parameters}.get(name)
        try:
            if name in ("planned_length", "planned_burn_in"):
                return number_text(getattr(plan_run(a), name.removeprefix("planned_")))
            if name in SWEPT:
                return str(SWEPT[name].compute(a))
            given = a.cursor if name == "k" else given
        except Refusal as reason:
            return "…" if reason.cause.endswith("being computed") else "not known"
        return (
            match[0]
            if given is None
            else number_text(given)
            if isinstance(given, int | float)
            else str(given)
        )

    return re.sub(r"\[(\w+)\]", value, caption)


def heading(document: Document) -> str:
    """The document's summary, as a label."""
    return literal(document.summary()) if any(document.data()) else document.summary()
