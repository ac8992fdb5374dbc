"""Draws a description with matplotlib: all vector, real mathematical type, embedded fonts."""

import io
from dataclasses import replace
from typing import Any

from ricci_gui.engine.support import jobs
from ricci_gui.plots import palette
from ricci_gui.plots.description import Figure
from ricci_gui.plots.export import tables
from ricci_gui.plots.export.calls import colour_scale, legend_keywords, panel_calls
from ricci_gui.plots.export.style import Style
from ricci_gui.plots.markup import to_mathtext
from ricci_gui.plots.typeset import caption_mathtext, matplotlib_style

_COLUMN_EDGES = (0.0, 0.31, 0.48, 0.56, 0.66, 0.76, 0.83, 0.9)


def _colour_map(keywords: dict[str, Any]) -> dict[str, Any]:
    from matplotlib.colors import LinearSegmentedColormap

    return (
        keywords | {"cmap": LinearSegmentedColormap.from_list("", keywords["cmap"])}
        if "cmap" in keywords
        else keywords
    )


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
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    if figure.rows:
        draw_table(
            page, figure, min(style.font_size, 1.0 * style.width, 55 * style.height / (len(figure.rows) + 1))
        )
        return
    grid = page.add_gridspec(1 + (len(figure.panels) > 2), 1 + (len(figure.panels) > 1))
    entries: dict[str, Any] = {}
    for panel, (row, column, rows) in zip(figure.panels, figure.cells(), strict=True):
        jobs.checkpoint("Drawing")
        axes = page.add_subplot(grid[row : row + rows, column])
        for call in panel_calls(figure, panel, style):
            getattr(axes, call.method)(*call.arguments, **_colour_map(call.keywords))
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_linewidth(style.weight)
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
        if scale := panel.scale():
            look = _colour_map(colour_scale(scale, style))
            bar = page.colorbar(
                ScalarMappable(Normalize(look["vmin"], look["vmax"]), look["cmap"]),
                ax=axes,
                label=to_mathtext(scale.label),
                shrink=0.85,
                panchor=False,
            )
            bar.solids.set_rasterized(False)
            bar.solids.set_edgecolor("face")
            bar.outline.set_linewidth(style.weight)
    if entries and style.legend != "none":
        keywords = legend_keywords(figure, style)
        (page if keywords["loc"].startswith("outside") else axes).legend(
            entries.values(), entries.keys(), **keywords
        )


def page_of(figure: Figure, style: Style) -> Any:
    from matplotlib.figure import Figure as Page

    height = max(style.height, 0.15 * len(figure.rows) * style.width / 7)
    page = Page((style.width, height), layout=None if figure.rows else "constrained")
    heading = [caption_mathtext(style.title, int(160 * style.width / style.font_size))] * bool(style.title)
    if figure.headline:
        per_line = max(1, int(6.5 * style.width / style.font_size))
        numbers = [to_mathtext(f"{title}: {text}") for title, text in figure.headline]
        heading += [
            "      ".join(numbers[first : first + per_line]) for first in range(0, len(numbers), per_line)
        ]
    if heading:
        page.suptitle(
            "\n".join(heading),
            fontsize=style.font_size * (1 if figure.headline else 1.15),
            y=1.02 if figure.rows else None,
        )
    draw(page, figure, replace(style, height=height))
    return page


def picture(figure: Figure, style: Style, kind: str, stamp: str = "", dpi: float = 300) -> bytes:
    """The bytes of a PDF, an SVG or a PNG, whose metadata carries `stamp`."""
    out, field = io.BytesIO(), "Keywords" if kind == "pdf" else "Description"
    with matplotlib_style(style.font_size):
        page = page_of(style.select(figure), style)
        page.savefig(
            out, format=kind, dpi=dpi, metadata={field: stamp}, bbox_inches="tight" if figure.rows else None
        )
    return out.getvalue()
