"""How an exported figure looks."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import msgspec

from ricci_gui.document import Document
from ricci_gui.export.citation import cited_panel
from ricci_gui.export.legends import with_legends_that_fit
from ricci_gui.plots.description import Figure
from ricci_gui.plots.layout import Layout

SIDES, FONT_SIZES = (1, 40), (4, 72)  # inches, and points
LEGENDS = ("below", "right", "best", "upper right", "upper left", "lower right", "lower left", "none")

_POINTS_AN_INCH = 72
AXIS_WIDTH = 6.5  # font sizes, that labels take from a panel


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
    with_numbers: bool = False  # the headline numbers
    cites: bool = True  # whether results are named as Paulin's
    preset: str = "full"  # from which it was changed

    @property
    def weight(self) -> float:
        """Points for each unit of a line's width on screen."""
        return self.font_size / 16

    def select(self, figure: Figure) -> Figure:
        """What of a figure goes on the page."""
        chosen = tuple(panel for panel in figure.panels if panel.name == self.panel)
        figure = Figure(chosen) if chosen else figure
        panels = tuple(map(cited_panel, figure.panels)) if self.cites else figure.panels
        panel_width = self.in_font_sizes(self.width) / figure.layout.columns - AXIS_WIDTH
        panels = with_legends_that_fit(panels, panel_width)
        return replace(figure, panels=panels, headline=figure.headline if self.with_numbers else ())

    def in_font_sizes(self, inches: float) -> float:
        return _POINTS_AN_INCH * inches / self.font_size

    def remembered(self) -> dict[str, Any]:
        """For a document to keep. Whether its data goes along is decided afresh each time."""
        return {name: value for name, value in asdict(self).items() if name != "with_data"}

    @staticmethod
    def of(document: Document) -> Style | None:
        """The one in which it was last exported, if that can be used."""
        try:
            style = msgspec.convert(dict(document.paper), Style)
        except msgspec.ValidationError:
            return None
        sizes = (style.width, *SIDES), (style.height, *SIDES), (style.font_size, *FONT_SIZES)
        is_usable = all(low <= size <= high for size, low, high in sizes) and style.legend in LEGENDS
        return (
            replace(style, with_data=False)
            if document.paper and is_usable and style.preset in _PRESETS
            else None
        )


_PRESETS = {
    "column": Style(3.4, 2.9, 8, preset="column"),
    "full": Style(7.0, 3.6, 9),
    "slide": Style(13.333, 7.5, 18, with_numbers=True, cites=False, preset="slide"),
}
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
