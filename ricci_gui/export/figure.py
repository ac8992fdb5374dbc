"""Draws a description with matplotlib: all vector, real mathematical type, embedded fonts."""

import io
from dataclasses import replace
from typing import Any

from ricci_gui.engine.support import jobs
from ricci_gui.export import tables
from ricci_gui.export.calls import figure_calls, heading_calls
from ricci_gui.export.program import carry_out
from ricci_gui.export.style import Style
from ricci_gui.plots import palette
from ricci_gui.plots.description import Figure
from ricci_gui.plots.markup import to_mathtext
from ricci_gui.plots.typeset import matplotlib_style

_COLUMN_EDGES = (0.0, 0.31, 0.48, 0.56, 0.66, 0.76, 0.83, 0.9)
_ROW_TO_WIDTH = 0.15 / 7  # the height of a table's row, over the page's width
_TABLE_POINTS_AN_INCH = 55  # of type, which leaves room between the rows


def draw_table(page: Any, figure: Figure, font_size: float, lines: int | None = None) -> None:
    count = max(lines or 0, len(figure.rows) + 1)
    axes = page.add_axes((0.04, 0.03, 0.92, 0.94), xlim=(0, 1), ylim=(count, 0))
    axes.set_axis_off()
    axes.axhline(1, color=palette.colour("text"), linewidth=0.6)
    for line, cells in enumerate([tables.HEADER, *map(tables.cells, figure.rows)]):
        jobs.checkpoint("Drawing the table", line / count)
        has_reason = line and figure.rows[line - 1].reason
        for edge, text in zip(
            _COLUMN_EDGES, [*cells[:3], cells[-1][:70]] if has_reason else cells[:-2], strict=False
        ):
            colour = palette.colour("muted" if has_reason else "text")
            axes.text(edge, line + 0.7, to_mathtext(text), fontsize=font_size, color=colour, clip_on=True)


def draw(page: Any, figure: Figure, style: Style) -> None:
    """Onto a matplotlib figure or subfigure."""
    if figure.rows:
        fitting = _TABLE_POINTS_AN_INCH * style.height / (len(figure.rows) + 1)
        draw_table(page, figure, min(style.font_size, style.width, fitting))
    else:
        carry_out(figure_calls(figure, style), page)


def page_of(figure: Figure, style: Style) -> Any:
    from matplotlib.figure import Figure as Page

    height = max(style.height, _ROW_TO_WIDTH * len(figure.rows) * style.width)
    page = Page((style.width, height), layout=None if figure.rows else "constrained")
    carry_out(heading_calls(figure, style), page)
    draw(page, figure, replace(style, height=height))
    return page


def picture(figure: Figure, style: Style, kind: str, stamp: str = "", dpi: float = 300) -> bytes:
    """The bytes of a PDF, an SVG or a PNG, whose metadata carries `stamp`."""
    out = io.BytesIO()
    field = "Keywords" if kind == "pdf" else "Description"
    with matplotlib_style(style.font_size):
        page = page_of(style.select(figure), style)
        page.savefig(
            out, format=kind, dpi=dpi, metadata={field: stamp}, bbox_inches="tight" if figure.rows else None
        )
    return out.getvalue()
