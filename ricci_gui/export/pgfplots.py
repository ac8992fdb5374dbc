"""A standalone LaTeX file that redraws a figure with pgfplots."""

from collections.abc import Iterator

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.export.calls import ink
from ricci_gui.export.citation import BIBTEX
from ricci_gui.export.style import Style
from ricci_gui.plots import palette
from ricci_gui.plots.description import (
    Axis,
    Band,
    Dots,
    Figure,
    HeatMap,
    Item,
    Labels,
    Line,
    Panel,
    Rule,
    Scale,
    Segments,
)
from ricci_gui.plots.layout import Cell, Layout
from ricci_gui.plots.markup import to_latex
from ricci_gui.plots.strokes import binned, broken_line, scale_colour
from ricci_gui.plots.ticks import fitting_ticks
from ricci_gui.plots.typeset import typed

_DASHES = {
    "solid": "solid",
    "dashed": "dashed",
    "dotted": "dotted",
    "dashdot": "dashdotted",
    "none": "only marks",
}
_ANCHORS = {"left": "west", "center": "center", "right": "east"}
_POINTS_AN_INCH = 72
# In inches.
_AXIS_WIDTH, _AXIS_HEIGHT, _COLOUR_BAR_WIDTH = 0.65, 0.7, 0.6
_LEAST_SIDE = 0.5
_TWO_COLUMN_WIDTH = 5
_POINTS_A_LINE = 5
_PANEL_SHARE = 0.85  # of the height; the legend has the rest
_NARROWER = 0.85  # TeX's digits are wider than those of the other exports
_MOST_CELLS = 64  # along each side; TeX runs out of memory on many more


def _rgb(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _plot(options: str, x: Array, y: Array, ending: str = "") -> str:
    pairs = [f"({a:.8g},{b:.8g})" for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    lines = (pairs[first : first + _POINTS_A_LINE] for first in range(0, len(pairs), _POINTS_A_LINE))
    points = "\n".join(map(" ".join, lines))
    return f"\\addplot[{options}] coordinates {{\n{points}}}{ending};"


def _look(item: Item, style: Style) -> str:
    colour = f"color={_rgb(ink(item, style))}"
    if isinstance(item, Band):
        return f"{colour}, fill, fill opacity=0.2, draw=none, area legend"
    if isinstance(item, Dots):
        return f"{colour}, only marks, mark={'o' if item.hollow else '*'}"
    marks = ""
    if isinstance(item, Line) and item.marked:
        marks = f", mark=*, mark options=solid, mark size={2.5 * style.weight:.2f}pt"
    return (
        f"{colour}, line width={getattr(item, 'width', 1.2) * style.weight:.2f}pt, "
        f"{_DASHES[getattr(item, 'dash', 'solid')]}{marks}"
    )


def _dots(item: Dots, look: str, style: Style) -> Iterator[str]:
    """One plot for each colour and size."""
    colours = np.full(len(item.x), ink(item, style))
    if item.values is not None and item.scale:
        colours = np.array(
            [
                scale_colour(item.scale, round(share, 1), style.grey)
                for share in palette.shares(item.values, item.scale)
            ]
        )
    sizes = (item.sizes * style.weight / 2).round(1)
    for colour, size in sorted(set(zip(colours.tolist(), sizes.tolist(), strict=True))):
        chosen = (colours == colour) & (sizes == size)
        yield (
            _plot(f"{look}, color={_rgb(colour)}, mark size={size}pt", item.x[chosen], item.y[chosen])
            if size
            else "%"
        )


def _cells(item: HeatMap, style: Style) -> Iterator[str]:
    counts = [int(np.clip(size, 2, _MOST_CELLS)) for size in item.values.shape]
    up, across = ((np.arange(count) + 0.5) / count for count in counts)
    values = item.values[
        np.ix_((up * item.values.shape[0]).astype(int), (across * item.values.shape[1]).astype(int))
    ]
    left, right, bottom, top = item.extent
    for row, share in zip(values, up, strict=True):
        for value, at in zip(row, across, strict=True):
            if np.isfinite(value):
                x = left + (right - left) * (at + np.array([-0.51, 0.51]) / counts[1])
                y = bottom + (top - bottom) * (share + np.array([-0.51, 0.51]) / counts[0])
                colour = _rgb(scale_colour(item.scale, float(palette.shares(value, item.scale)), style.grey))
                yield f"\\fill[fill={colour}] ({x[0]:.6g},{y[0]:.6g}) rectangle ({x[1]:.6g},{y[1]:.6g});"


def _plots(item: Item, panel: Panel, style: Style) -> Iterator[str]:
    look = _look(item, style)
    x_axis = panel.x
    y_axis = panel.y
    if isinstance(item, Line):
        yield _plot(look, x_axis.drawn(item.x), y_axis.drawn(item.y))
    elif isinstance(item, Band):
        yield _plot(
            look,
            x_axis.drawn(np.r_[item.x, item.x[::-1]]),
            y_axis.drawn(np.r_[item.low, item.high[::-1]]),
            " -- cycle",
        )
    elif isinstance(item, Rule):
        along, other = (x_axis, y_axis) if item.axis == "y" else (y_axis, x_axis)
        ends = np.array(along.limits)
        level = other.drawn(np.full(2, item.at))
        yield _plot(look, *((ends, level) if item.axis == "y" else (level, ends)))
    elif isinstance(item, Dots):
        yield from _dots(item, look, style)
    elif isinstance(item, Segments) and item.values is not None and item.scale:
        for share, chosen in binned(item):
            if chosen.any():
                yield _plot(
                    f"{look}, color={_rgb(scale_colour(item.scale, share, style.grey))}",
                    *broken_line(item, chosen),
                )
    elif isinstance(item, Segments) and len(item.starts):
        yield _plot(look, *broken_line(item, slice(None)))
    elif isinstance(item, HeatMap):
        yield from _cells(item, style)
    elif isinstance(item, Labels):
        options = f"anchor={_ANCHORS[item.align]}, inner sep=0.5pt, text={_rgb(ink(item, style))}"
        options += ", fill=white" if item.is_backed else ""
        for x, y, text in zip(item.x.tolist(), item.y.tolist(), item.texts, strict=True):
            yield f"\\node[{options}] at ({x:.6g},{y:.6g}) {{{to_latex(text)}}};"


def _axis_options(name: str, axis: Axis, inches: float, style: Style) -> str:
    assert axis.limits
    length = max(inches, _LEAST_SIDE) * _POINTS_AN_INCH / style.font_size
    marks = fitting_ticks(axis, _NARROWER * length, name == "y")
    positions = ",".join(f"{at:.10g}" for at, _ in marks)
    labels = ",".join(f"{{{to_latex(text)}}}" for _, text in marks)
    return (
        f"{name}mode={'log' if axis.log else 'normal'}, {name}min={axis.limits[0]:.10g}, "
        f"{name}max={axis.limits[1]:.10g}, "
        f"{name}label={{{to_latex(axis.label)}}},\n  {name}tick={{{positions}}}, "
        f"{name}ticklabels={{{labels}}}"
    )


def _colour_bar_options(scale: Scale, style: Style) -> list[str]:
    stops = " ".join(
        "rgb255=({},{},{})".format(*bytes.fromhex(stop[1:])) for stop in palette.stops(scale, style.grey)
    )
    return [
        f"colorbar, colormap={{scale}}{{{stops}}}, point meta min={scale.low:.8g}, "
        f"point meta max={scale.high:.8g}",
        f"colorbar style={{width=0.1in, ylabel={{{to_latex(scale.label)}}}}}",
    ]


def _legend_lines(items: list[Item], style: Style) -> list[str]:
    return [
        f"\\addlegendimage{{{_look(item, style)}}}\\addlegendentry{{{to_latex(item.label)}}}"
        for item in items
        if item.shown
    ]


def _panel_lines(panel: Panel, layout: Layout, cell: Cell, style: Style) -> Iterator[str]:
    column_width = style.width / layout.columns
    row_height = _PANEL_SHARE * style.height / layout.rows
    scale = panel.scale()
    width = cell.columns * column_width - _AXIS_WIDTH - (_COLOUR_BAR_WIDTH if scale else 0)
    height = cell.rows * row_height - _AXIS_HEIGHT
    corner = f"{cell.column * column_width:.2f}in,{-cell.row * row_height:.2f}in"
    options = [
        f"at={{({corner})}}, anchor=north west, scale only axis",
        f"width={max(width, _LEAST_SIDE):.2f}in, height={max(height, _LEAST_SIDE):.2f}in, "
        f"title={{{to_latex(panel.title)}}}",
        _axis_options("x", panel.x, width, style),
        _axis_options("y", panel.y, height, style),
        "scaled ticks=false, unbounded coords=jump",
        f"title style={{align=flush center, text width={max(width, _LEAST_SIDE) + 0.3:.2f}in}}",
        r"legend cell align=left, legend style={draw=none, fill opacity=0.8, text opacity=1, font=\tiny},"
        " legend pos=south east",
    ]
    if panel.is_picture:
        options.append("hide axis, axis equal")
    else:
        options.append("grid=major, grid style=black!8" if panel.has_axes else "hide axis")
    if scale:
        options += _colour_bar_options(scale, style)
    yield "\\begin{axis}[\n  " + ",\n  ".join(options) + "]"
    if panel.has_legend and style.legend != "none":
        yield from _legend_lines(panel.legend(), style)
    for item in panel.visible():
        yield from _plots(item, panel, style)
    if panel.message:
        text = to_latex(panel.message)
        yield f"\\node[text width={0.6 * column_width:.1f}in] at (rel axis cs:0.5,0.5) {{{text}}};"
    yield r"\end{axis}"


def pgfplots(figure: Figure, style: Style) -> str:
    layout = figure.layout
    paper = f"paperwidth={style.width + 0.6:g}in,paperheight={style.height + 1.5:g}in"
    lines = [
        *(f"% {line}" for line in BIBTEX.splitlines() if style.cites),
        r"\documentclass{article}",
        r"\usepackage[T1]{fontenc}",
        r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}",
        r"\usepackage{pgfplots,amssymb}",
        f"\\usepackage[{paper},margin=0.1in]{{geometry}}",
        r"\pgfplotsset{compat=1.16}",
        r"\pagestyle{empty}",
        r"\begin{document}",
        r"\noindent\begin{tikzpicture}",
    ]
    lines[-1] += f"[font=\\fontsize{{{style.font_size:g}}}{{{1.2 * style.font_size:g}}}\\selectfont]"
    for panel, cell in zip(figure.panels, layout.cells, strict=True):
        lines += _panel_lines(panel, layout, cell, style)
    entries = [item for item in figure.legend() if item.shown] if style.legend != "none" else []
    entries = [] if all(panel.has_legend for panel in figure.panels) else entries
    if entries:
        columns = 2 if style.width > _TWO_COLUMN_WIDTH else 1
        lines.append(
            r"\begin{axis}[at={(current bounding box.south)}, anchor=north, hide axis, scale only "
            r"axis, width=1pt, height=1pt, xmin=0, xmax=1, ymin=0, ymax=1,"
            f"\n  legend columns={columns}, legend cell align=left, legend "
            f"style={{draw=none, anchor=north}}]"
        )
        lines += _legend_lines(entries, style)
        lines.append(r"\end{axis}")
    if style.title:
        lines.append(f"\\node[above] at (current bounding box.north) {{{to_latex(typed(style.title))}}};")
    return "\n".join([*lines, r"\end{tikzpicture}", r"\end{document}", ""])
