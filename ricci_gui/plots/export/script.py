"""A standalone matplotlib script that redraws a figure."""

import textwrap
from typing import Any

import numpy as np

from ricci_gui.plots.description import Figure
from ricci_gui.plots.export.calls import colour_scale, legend_keywords, panel_calls
from ricci_gui.plots.export.style import Style
from ricci_gui.plots.markup import to_mathtext
from ricci_gui.plots.typeset import caption_mathtext, house_style

_OPENING = '''"""Redraws a figure that was exported from ricci-gui. It needs only matplotlib."""

from math import inf, nan
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

'''


def _code(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.ndim > 1:
            return "[" + ",\n     ".join(map(_code, value)) + "]"
        return (
            "["
            + textwrap.fill(
                ", ".join(f"{number:.10g}" for number in value.tolist()),
                96,
                subsequent_indent="     ",
                break_on_hyphens=False,
            )
            + "]"
        )
    if isinstance(value, list | tuple):
        inside = ", ".join(map(_code, value))
        return f"[{inside}]" if isinstance(value, list) else f"({inside},)"
    return ascii(value.item() if isinstance(value, np.generic) else value)


def _colour_map(stops: Any) -> str:
    return f'LinearSegmentedColormap.from_list("", {_code(stops)})'


def _arguments(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> str:
    parts = [
        *map(_code, arguments),
        *(f"{name}={(_colour_map if name == 'cmap' else _code)(value)}" for name, value in keywords.items()),
    ]
    return ", ".join(parts) if sum(map(len, parts)) < 80 else "\n    " + ",\n    ".join(parts) + ",\n"


def script(figure: Figure, style: Style) -> str:
    count = len(figure.panels)
    lines = [
        f"plt.rcParams.update({house_style(style.font_size)!r})",
        f'figure = plt.figure(figsize=({style.width}, {style.height}), layout="constrained")',
        f"grid = figure.add_gridspec({1 + (count > 2)}, {1 + (count > 1)})",
        "entries = {}",
    ]
    if style.title:
        lines.append(f"figure.suptitle({_code(caption_mathtext(style.title))})")
    for panel, (row, column, rows) in zip(figure.panels, figure.cells(), strict=True):
        lines += ["", f"axes = figure.add_subplot(grid[{row}:{row + rows}, {column}])"]
        lines += [
            f"axes.{call.method}({_arguments(call.arguments, call.keywords)})"
            for call in panel_calls(figure, panel, style)
        ]
        lines += [
            'axes.spines[["top", "right"]].set_visible(False)',
            "entries.update(zip(*axes.get_legend_handles_labels()[::-1]))",
        ]
        if scale := panel.scale():
            look = colour_scale(scale, style)
            colours = (
                f"ScalarMappable(Normalize({look['vmin']}, {look['vmax']}), {_colour_map(look['cmap'])})"
            )
            lines.append(f"figure.colorbar({colours}, ax=axes, label={_code(to_mathtext(scale.label))})")
    if style.legend != "none" and any(item.shown for item in figure.legend()):
        keywords = legend_keywords(figure, style)
        owner = "figure" if keywords["loc"].startswith("outside") else "axes"
        lines += ["", f"{owner}.legend(entries.values(), entries.keys(), **{keywords!r})"]
    return _OPENING + "\n".join(
        [*lines, 'figure.savefig(Path(__file__).with_name(Path(__file__).stem + "-redrawn.pdf"))', ""]
    )
