"""Tables as text: the bounds, a figure's data, a sweep, and the graph with its curvatures."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds.declaration import STATUS_MARK
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.chains.continuous import Skeleton
from ricci_gui.engine.studies.sweep import Sweep
from ricci_gui.engine.studies.table import Row
from ricci_gui.engine.support.errors import Refusal, attempt
from ricci_gui.engine.support.parameters import name_for
from ricci_gui.engine.support.values import Value, number_text
from ricci_gui.export.citation import cited
from ricci_gui.plots.description import Band, Dots, Figure, HeatMap, Labels, Line, Segments
from ricci_gui.plots.markup import plain, to_latex
from ricci_gui.plots.series import sentence


class Cells(NamedTuple):
    """One line of the table of bounds, as text."""

    result: str
    quantity: str
    at: str
    bound: str
    truth: str
    ratio: str
    K: str
    one_step: str
    status: str
    reason: str


NUMBERS = slice(Cells._fields.index("bound"), Cells._fields.index("status"))
HEADER = Cells("Result", "Quantity", "At", "Bound", "Truth", "Ratio", "K", "One step", "Status", "Why not")
_LATEX_SHARES = 0.32, 0.12, 0.14, 0.13, 0.08, 0.07, 0.135  # of the line
_MOST_LATEX_ROWS = 12  # in one piece


def bound_text(row: Row, bound: float | None) -> str:
    if bound is None:
        return ""
    return str(Value.at_most(bound) if row.result.side == "upper" else Value.at_least(bound))


def cells(row: Row, cites: bool = False) -> Cells:
    result = row.result
    title = f"{row.label} ({STATUS_MARK[result.status]})" if result.status in STATUS_MARK else row.label
    return Cells(
        cited(title) if cites else title,
        row.quantity_title,
        "" if row.at is None else f"{row.variable} = {number_text(row.at)}",
        "0" if row.bound == 0 and str(row.truth) == "0" else bound_text(row, row.bound),
        str(row.truth or ""),
        "" if row.ratio is None else number_text(round(row.ratio, 9), 3),
        "" if row.K is None else f"{row.K:,}",
        bound_text(row, row.one_step),
        result.status,
        row.reason.cause if row.reason else "",
    )


def _cell(value: Any) -> Any:
    """A spreadsheet must not run a label as a formula."""
    if isinstance(value, str):
        return (
            f"'{value}"
            if value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r")
            else value
        )
    return "" if isinstance(value, float) and math.isnan(value) else value


def csv_bytes(text: str) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([_cell(value) for value in row] for row in rows)
    return out.getvalue()


def bounds_csv(rows: Sequence[Row]) -> str:
    header = (
        "result",
        "quantity",
        "side",
        "at",
        "bound",
        "truth",
        "ratio",
        "K",
        "one_step",
        "status",
        "reason",
    )
    return to_csv(
        [
            header,
            *(
                (
                    plain(row.label),
                    row.result.quantity,
                    row.result.side,
                    row.at,
                    row.bound,
                    row.truth.known if row.truth else None,
                    row.ratio,
                    row.K,
                    row.one_step,
                    row.result.status,
                    row.reason.cause if row.reason else None,
                )
                for row in rows
            ),
        ]
    )


def bounds_markdown(rows: Sequence[Row]) -> str:
    lines = [
        [re.sub(r"([\\|*_<>$`\[\]])", r"\\\1", plain(text)) for text in line]
        for line in (HEADER, *map(cells, rows))
    ]
    lines.insert(1, ["---"] * len(HEADER))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _latex_line(texts: Sequence[str]) -> str:
    first, *rest = map(to_latex, texts)
    return (
        " & ".join([rf"\raggedright {first}", *(rf"\raggedleft {text}" for text in rest)])
        + r" \tabularnewline"
    )


def bounds_latex(rows: Sequence[Row], cites: bool = True) -> str:
    """As wide as the text, and in a table for each quantity, so that pages can break with no package.

    Results that do not apply are left out.
    """
    groups: dict[str, list[Cells]] = {}
    for row in rows:
        if row.reason is None:
            groups.setdefault(row.quantity_title, []).append(cells(row, cites))
    columns = "".join(rf"p{{{share}\linewidth}}" for share in _LATEX_SHARES)
    lines = [r"\begingroup\footnotesize\setlength{\tabcolsep}{0pt}"]
    for title, group in groups.items():
        for first in range(0, len(group), _MOST_LATEX_ROWS):
            lines += [
                rf"\par\medskip\noindent\begin{{tabular}}{{{columns}}}",
                _latex_line([sentence(title), HEADER.at, *HEADER[NUMBERS]]) + r" \hline",
                *(
                    _latex_line([row.result, row.at, *row[NUMBERS]])
                    for row in group[first:][:_MOST_LATEX_ROWS]
                ),
                r"\end{tabular}",
            ]
    return "\n".join([*lines, r"\par\endgroup", ""])


def figure_csv(figure: Figure) -> str:
    """One line for each point that is drawn."""
    if figure.rows:
        return bounds_csv(figure.rows)
    if figure.data:
        return to_csv(figure.data())
    labels = {item.key: plain(item.label) for item in figure.legend()}

    def lines() -> Iterator[Sequence[Any]]:
        yield "plot", "series", "x", "y", "x2", "y2", "value"
        for panel in figure.panels:
            for item in panel.visible():
                columns: Sequence[Any] = ()
                if isinstance(item, Line | Dots):
                    columns = item.x, item.y, np.nan, np.nan, getattr(item, "values", None)
                elif isinstance(item, Labels):
                    columns = item.x, item.y, np.nan, np.nan, np.array([*map(plain, item.texts)], object)
                elif isinstance(item, Band):
                    columns = item.x, item.low, item.x, item.high, None
                elif isinstance(item, Segments):
                    columns = *item.starts.T, *item.ends.T, item.values
                elif isinstance(item, HeatMap):
                    left, right, bottom, top = item.extent
                    up, across = item.values.shape
                    x, y = np.meshgrid(
                        np.linspace(left, right, 2 * across + 1)[1::2],
                        np.linspace(bottom, top, 2 * up + 1)[1::2],
                    )
                    columns = x.ravel(), y.ravel(), np.nan, np.nan, item.values.ravel()
                for point in zip(*(column.tolist() for column in np.broadcast_arrays(*columns)), strict=True):
                    yield plain(panel.title), labels.get(item.key, item.key), *point

    return to_csv(lines())


def _swept_kind(value: Value | Refusal) -> str:
    """What the number beside it is, or why there is none."""
    if isinstance(value, Refusal):
        return value.cause
    if value.kind == "bracket":
        return "upper bound"
    return str(value) if math.isnan(value.plotted) else value.kind


def sweep_csv(sweep: Sweep) -> str:
    header = (
        [name_for(axis.parameter, sweep.model.parameters) for axis in sweep.axes]
        + list(sweep.shown)
        + [f"{name}_kind" for name in sweep.shown]
    )
    rows = []
    for point in sweep.points:
        found = sweep.results[point]
        kinds = map(_swept_kind, found)
        rows.append(
            [*point, *(value.plotted if isinstance(value, Value) else None for value in found), *kinds]
        )
    return to_csv([header, *rows])


def _moment(a: Analysis) -> dict[str, float]:
    """When the curvature is taken."""
    return {"time": a.cursor * a.chain.step} if isinstance(a.chain, Skeleton) else {"k": a.cursor}


def _edges(a: Analysis) -> list[tuple[int, int, dict[str, float]]]:
    chain = listing_of(a.chain)
    edges = chain.pairs.edges()
    columns = {"distance": chain.metric.between(edges), "kappa": chain.pairs.kappas(a.cursor)}
    if isinstance(chain, Skeleton):
        columns["rate"] = chain.continuous.edge_rates()
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [
        (x, y, dict(zip(columns, row, strict=True)))
        for (x, y), row in zip(edges.tolist(), values, strict=True)
    ]


def graph_csv(a: Analysis) -> str:
    labels = listing_of(a.chain).labels
    moment = _moment(a)
    names = "distance", *moment, "kappa", *(["rate"] if isinstance(a.chain, Skeleton) else [])
    rows = ((labels[x], labels[y], *map((found | moment).get, names)) for x, y, found in _edges(a))
    return to_csv([("source", "target", *names), *rows])


def graph_graphml(a: Analysis) -> str:
    import networkx

    chain = listing_of(a.chain)
    graph = networkx.Graph(**_moment(a))
    law = attempt(chain.stationary)
    for state, label in enumerate(chain.labels):
        text = re.sub("[\x00-\x08\x0b-\x1f]", " ", str(label))  # XML cannot hold these
        graph.add_node(
            state, label=text, **({"stationary": float(law[state])} if isinstance(law, np.ndarray) else {})
        )
    graph.add_edges_from(_edges(a))
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        + "\n".join(networkx.generate_graphml(graph, named_key_ids=True))
        + "\n"
    )
