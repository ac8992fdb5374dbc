"""What each `ricci` command does. All of it is shared with the window."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ricci_gui import api, storage
from ricci_gui.document import OPTIONS, Document
from ricci_gui.engine.analysis.quantities import title_of
from ricci_gui.engine.analysis.settings import AS_TIME, CURSOR, TIME, Settings
from ricci_gui.engine.bounds.declaration import STATUS_MARK
from ricci_gui.engine.chains.chain import Time
from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.metrics.choices import MetricChoices
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.models.from_rule import raise_fault
from ricci_gui.engine.studies.sweep import SWEPT, find_sweep, varied
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import InputError, attempt, quoted
from ricci_gui.engine.support.parameters import Number, Parameter, name_for, pick
from ricci_gui.engine.support.values import Value, number_text
from ricci_gui.export import booklets, files, tables
from ricci_gui.export.style import FONT_SIZES, LEGENDS, SIDES, Style, preset
from ricci_gui.plots.markup import plain
from ricci_gui.plots.tabs.sweep import sweep_of
from ricci_gui.plots.tabs.sweep_options import SHOW
from ricci_gui.scenes.compose import compose
from ricci_gui.scenes.words import facts

_SMALL_KAPPA = 1e-4


def _document(source: str, assignments: Sequence[str], view: str | None) -> Document:
    for word in assignments:
        if "=" not in word:
            raise InputError(f"Expected NAME=VALUE, not {quoted(word)}")
    if source == "tour" and not Path(source).is_file():
        source = str(storage.resource("tour.ricci"))
    is_file = Path(source).is_file() or bool(Path(source).suffix) or len(Path(source).parts) > 1
    document = storage.open_file(source) if is_file and source not in MODELS else Document.of(source)
    raise_fault(document.model)
    if view and view not in ("report", "slides", "graph"):
        document = document.with_tab(view)
    return document.assign({name: value for name, _, value in (word.partition("=") for word in assignments)})


def _columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    return "".join(
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() + "\n"
        for row in rows
    )


def _describe(parameter: Parameter) -> tuple[str, str, str]:
    allowed = (
        f"{parameter.low:g} to {parameter.high:g}"
        if isinstance(parameter, Number)
        else ", ".join(getattr(parameter, "options", ()))
    )
    default = parameter.blank if parameter.default is None else parameter.default
    return f"  {parameter.name}={default}", plain(parameter.help), f"[{allowed}]" if allowed else ""


def _models() -> str:
    parts = [
        f"{model.name}: {model.title}\n{_columns([*map(_describe, model.own_parameters)])}"
        for model in MODELS.values()
    ]
    parts.append(f"The metric, of every model\n{_columns([*map(_describe, MetricChoices.parameters())])}")
    parts.append(f"Import choices, for a file\n{_columns([*map(_describe, ImportChoices.parameters())])}")
    parts.append(f"Settings\n{_columns([*map(_describe, Settings.parameters())])}")
    parts.append(f"Options of the tabs\n{_columns([*map(_describe, OPTIONS)])}")
    parts.append(
        f"Quantities\n{_columns([(f'  {name}', plain(quantity.title)) for name, quantity in SWEPT.items()])}"
    )
    return "\n".join(parts)


def _kappa_text(document: Document, k: int, kappa: float) -> str:
    """1 less the contraction has ten good digits only away from 0."""
    return str(document.analysis().curvature.kappa(k)) if k and abs(kappa) < _SMALL_KAPPA else f"{kappa:.10g}"


def _plan_text(plan: dict[str, Any], step: float | None) -> list[str]:
    def told(burn_in: int, length: int) -> str:
        if step:
            return f"burn-in time {burn_in * step:.10g}, end {length * step:.10g}, sampled every {step:g}"
        return f"burn-in {burn_in:,}, length {length:,}"

    lines = [f"For ±{plan['accuracy']:g} with risk {plan['risk']:g}: {told(plan['burn_in'], plan['length'])}"]
    if plan["curvature_length"]:
        by_curvature = told(plan["curvature_burn_in"], plan["curvature_length"])
        lines.append(f"  by curvature, for every f with this Lipschitz constant: {by_curvature}")
    if plan["clt_length"]:
        lines.append(f"  by the central limit theorem, with no guarantee: {told(0, plan['clt_length'])}")
    return lines


def _report_text(document: Document, report: dict[str, Any], k_given: bool) -> str:
    chain = document.chain()
    step = report["time_step"]
    curve = list(zip(report["k"], report["kappa"], report["contraction"], report["exact"], strict=True))
    curve = curve if k_given else [*curve[1:3], *curve[3:-1][:: len(curve) // 10 + 1], *curve[3:][-1:]]
    points = [
        (
            f"{k * step:.10g}" if step else f"{k:,}",
            _kappa_text(document, k, kappa),
            f"{rest:.10g}",
            "exact" if exact else "the safe end",
        )
        for k, kappa, rest, exact in curve
    ]
    known = [
        (plain(title_of(name, chain)), found["text"])
        for name, found in report["quantities"].items()
        if found["text"]
    ]
    rows = [("result", "quantity", "at", "bound", "truth", "K", "")]
    for row in report["bounds"]:
        one_sided = Value.at_most if row["side"] == "upper" else Value.at_least
        bound = "" if row["bound"] is None else one_sided(row["bound"])
        at, truth, best = (
            "" if row[name] is None else number_text(row[name]) for name in ("at", "truth", "K")
        )
        remark = row["reason"] or STATUS_MARK.get(row["status"], "")
        rows.append(
            (
                plain(row["title"]),
                plain(title_of(row["quantity"], chain)),
                at,
                str(bound),
                truth,
                best,
                remark,
            )
        )
    heading = [
        document.summary(),
        plain(facts(chain)),
        *report["notices"],
        f"f = {report['observable']}",
        f"Curvature: {report['method']}",
    ]
    if band := report["bootstrap"]:
        first = int(band["k"][0] == 0 and len(band["k"]) > 1)
        ends = f"{number_text(band['low'][first])} to {number_text(band['high'][first])}"
        heading.append(f"95% bootstrap band for κ_{band['k'][first]}: {ends}")
    if plan := report["plan"]:
        heading += _plan_text(plan, step)
    return "\n".join(
        [
            "\n".join(heading) + "\n",
            _columns([("t", "κ_t", "1 − κ_t", "") if step else ("k", "κ_k", "1 − κ_k", ""), *points]),
            _columns(known),
            _columns(rows),
        ]
    )


def _report(document: Document, options: Namespace) -> str:
    k, t = (text and text.split(",") for text in (options.k, options.t))
    settings = document.settings.by_name()
    words = {word.partition("=")[0] for word in options.assignments}

    def is_assigned(setting: Parameter) -> bool:
        return not words.isdisjoint((name_for(setting, document.model.parameters), setting.full_name))

    if k is None and is_assigned(CURSOR) and settings[CURSOR.name]:
        k = [settings[CURSOR.name]]
    # A document's cursor does not shorten the curve, and it may hold times from an earlier rule.
    is_continuous = document.chain().time is Time.CONTINUOUS
    only_if_assigned = [TIME] if is_continuous else AS_TIME.values()
    for time in only_if_assigned:
        if not is_assigned(time):
            del settings[time.name]
    report = api.report(document.chain(), **settings | {"k": k, "t": t or settings["t"]})
    if options.json:
        return json.dumps(report, allow_nan=False) + "\n"
    return _report_text(document, report, k_given=k is not None or is_assigned(TIME))


def _measure(name: str, text: str, low: float, high: float) -> Any:
    return Number(name, "", "", None, low, high).read(text)


def _figure(document: Document, options: Namespace) -> None:
    suffix = files.check_format(options.output)
    a = document.analysis()
    attempt(lambda: (a.f, a.start))  # the window forgives a wrong name here; a script should hear of it
    if options.view in ("report", "slides"):
        if suffix != ".pdf":
            raise InputError(f"The {options.view} can only be exported as .pdf")
        content = (
            booklets.talk(document)
            if options.view == "slides"
            else booklets.report(document, options.with_data)
        )
        return storage.write_atomically(options.output, content)
    if options.view == "graph" or suffix == ".graphml":
        if suffix not in (".csv", ".graphml"):
            raise InputError("The graph can only be exported as .graphml or .csv; --view geometry draws it")
        return files.export_graph(document, options.output)
    if document.is_composing and not document.composition.parts:
        raise InputError("The figure has no panels yet: in the window, right-click a plot and add it")
    figure = compose(document)
    remembered = None if options.preset or options.view else Style.of(document)
    style = remembered or preset(options.preset or "full", figure.layout)
    style = replace(
        style,
        title=options.title or style.title,
        grey=options.grey or style.grey,
        legend=pick(options.legend or style.legend, LEGENDS, "legend position"),
        with_data=options.with_data,
        with_numbers=style.with_numbers if options.numbers is None else options.numbers,
        cites=style.cites if options.cite is None else options.cite,
    )
    if options.size:
        width, _, height = options.size.lower().partition("x")
        style = replace(
            style, width=_measure("The width", width, *SIDES), height=_measure("The height", height, *SIDES)
        )
    if options.font_size:
        style = replace(style, font_size=_measure("--font-size", options.font_size, *FONT_SIZES))
    if warning := files.export(document, options.output, style, options.through, figure):
        print(f"ricci: {warning}", file=sys.stderr)
    return None


def _sweep(document: Document, options: Namespace) -> str:
    sweep = None if options.vary else sweep_of(document)
    axes = (
        sweep.axes
        if sweep
        else [varied(document.model, document.parameters, *word.partition("=")[::2]) for word in options.vary]
    )
    shown = ",".join(options.show or (sweep.shown if sweep else [document.value(SHOW)]))
    sweep = find_sweep(document.model, document.parameters, document.settings, axes, shown)
    sweep.run()
    outcomes = [found for results in sweep.results.values() for found in results]
    if all(isinstance(found, InputError) for found in outcomes):
        raise InputError(str(outcomes[0]))
    return tables.sweep_csv(sweep)


def run(options: Namespace, more_assignments: list[str]) -> str:
    """What the command prints."""
    if options.command == "models":
        return _models()
    options.assignments += more_assignments
    document = _document(options.source, options.assignments, getattr(options, "view", None))
    with jobs.with_effort(document.settings.effort):
        return {"report": _report, "figure": _figure, "sweep": _sweep}[options.command](
            document, options
        ) or ""
