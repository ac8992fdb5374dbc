"""Draws a description with matplotlib: all vector, real mathematical type, embedded fonts."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from ricci_gui.engine.studies.table import Row
from ricci_gui.engine.support import jobs
from ricci_gui.export import tables
from ricci_gui.export.calls import figure_calls, heading_calls
from ricci_gui.export.program import carry_out
from ricci_gui.export.style import Style
from ricci_gui.plots import palette
from ricci_gui.plots.description import Figure
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.plots.typeset import fonts_for, matplotlib_style, set_label

_ROW_TO_WIDTH = 0.15 / 7  # the height of a table's row, over the page's width
_TABLE_POINTS_AN_INCH = 42  # of type, which leaves room between the rows
_LETTERS_AN_INCH = 145  # at a font size of one point, within the margins
_LONGEST_REASON = 70
_BETWEEN_COLUMNS = 2  # letters


def draw_table(page: Any, rows: Sequence[Row], style: Style, lines: int = 0) -> None:
    """Each column is as wide as its longest entry, and the type as large as the page then allows."""
    table = [tables.HEADER, *(tables.cells(row, style.cites) for row in rows)]
    columns = [column for column in range(tables.NUMBERS.stop) if any(cells[column] for cells in table[1:])]
    widths = [
        max(len(unicode_scripts(cells[column])) for cells in table) + _BETWEEN_COLUMNS for column in columns
    ]
    edges = dict(zip(columns, accumulate(widths, initial=0), strict=False))
    reason_edge = min(
        (edge for column, edge in edges.items() if column >= tables.NUMBERS.start), default=sum(widths)
    )
    letters = max(sum(widths), *(reason_edge + len(cells.reason[:_LONGEST_REASON]) for cells in table[1:]))
    count = max(lines, len(table))
    size = min(
        style.font_size,
        _LETTERS_AN_INCH * style.width / letters,
        _TABLE_POINTS_AN_INCH * style.height / count,
    )
    shown_lines = _TABLE_POINTS_AN_INCH * style.height / size
    axes = page.add_axes((0.04, 0.03, 0.92, 0.94), xlim=(0, letters), ylim=(shown_lines, 0))
    axes.set_axis_off()
    axes.axhline(1, color=palette.colour("text"), linewidth=0.6)
    for line, cells in enumerate(table):
        jobs.checkpoint("Drawing the table", line / count)
        has_reason = bool(line and cells.reason)
        texts = {
            edge: cells[column] for column, edge in edges.items() if not has_reason or edge < reason_edge
        }
        if has_reason:
            texts[reason_edge] = textwrap.shorten(cells.reason, _LONGEST_REASON, placeholder="…")
        for edge, text in texts.items():
            colour = palette.colour("muted" if has_reason else "text")
            axes.text(edge, line + 0.7, set_label(text), fontsize=size, color=colour)


def draw(page: Any, figure: Figure, style: Style) -> None:
    """Onto a matplotlib figure or subfigure, with its heading."""
    figure = style.select(figure)
    carry_out(heading_calls(figure, style), page)
    if figure.rows:
        draw_table(page, figure.rows, style)
    else:
        carry_out(figure_calls(figure, style), page)


def page_of(figure: Figure, style: Style) -> Any:
    from matplotlib.figure import Figure as Page

    height = max(style.height, _ROW_TO_WIDTH * len(figure.rows) * style.width)
    page = Page((style.width, height), layout=None if figure.rows else "constrained")
    draw(page, figure, replace(style, height=height))
    return page


def all_text(figure: Figure, style: Style) -> str:
    texts = (text for panel in figure.panels for text in panel.texts())
    return " ".join([style.title, *texts, *(title for title, _ in figure.headline)])


def picture(figure: Figure, style: Style, kind: str, stamp: str = "", dpi: float = 300) -> bytes:
    """The bytes of a PDF, an SVG or a PNG, whose metadata carries `stamp`."""
    out = io.BytesIO()
    field = "Keywords" if kind == "pdf" else "Description"
    with matplotlib_style(style.font_size, fonts_for(all_text(figure, style))[0]):
        page_of(figure, style).savefig(
            out, format=kind, dpi=dpi, metadata={field: stamp}, bbox_inches="tight" if figure.rows else None
        )
    return out.getvalue()
