"""A standalone matplotlib script that redraws a figure."""

from ricci_gui.export.calls import figure_calls, heading_calls
from ricci_gui.export.figure import all_text
from ricci_gui.export.program import statement
from ricci_gui.export.style import Style
from ricci_gui.plots.description import Figure
from ricci_gui.plots.typeset import fonts_for, house_style

_OPENING = '''"""Redraws a figure that was exported from ricci-gui. It needs only matplotlib."""

from math import inf, nan
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

'''


def script(figure: Figure, style: Style) -> str:
    lines = [
        f"plt.rcParams.update({house_style(style.font_size, fonts_for(all_text(figure, style))[0])!a})",
        f'figure = plt.figure(figsize=({style.width}, {style.height}), layout="constrained")',
        *map(statement, (*heading_calls(figure, style), *figure_calls(figure, style))),
        'figure.savefig(Path(__file__).with_name(Path(__file__).stem + "-redrawn.pdf"))',
    ]
    return _OPENING + "\n".join(lines) + "\n"
