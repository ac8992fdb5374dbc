"""How an exported figure looks."""

from dataclasses import dataclass, replace

from ricci_gui.plots.description import Figure
from ricci_gui.plots.layout import Layout

LEGENDS = ("below", "right", "best", "upper right", "upper left", "lower right", "lower left", "none")


@dataclass(frozen=True)
class Style:
    width: float = 7.0  # inches
    height: float = 4.2
    font_size: float = 9.0
    title: str = ""
    legend: str = "below"
    grey: bool = False
    panel: str | None = None  # one plot of the tab, by name
    with_data: bool = False  # whether an imported chain goes into the figure's document

    @property
    def weight(self) -> float:
        """Points for each unit of a line's width on screen."""
        return self.font_size / 16

    def select(self, figure: Figure) -> Figure:
        chosen = tuple(panel for panel in figure.panels if panel.name == self.panel)
        return Figure(chosen) if chosen else figure


_PRESETS = {"column": Style(3.4, 2.9, 8), "full": Style(7.0, 3.6, 9), "slide": Style(13.333, 7.5, 18)}
_ROW_HEIGHT = 0.4  # as a share of the first
PRESET_TITLES = {"column": "One column", "full": "Full width", "slide": "Slide, 16:9"}


def preset(name: str, layout: Layout) -> Style:
    """Each further row of panels gets more height on paper."""
    style = _PRESETS[name]
    if layout.rows == 1 or name == "slide":
        return style
    height = round(style.height * (1 + _ROW_HEIGHT * (layout.rows - 1)), 1)
    return replace(
        style, height=height, font_size=style.font_size - 1 if name == "column" else style.font_size
    )
