"""Gives each plot its own legend, in a margin under its axis, or all of them one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QGraphicsView

from ricci_gui.plots.description import Figure, Panel
from ricci_gui.views.canvas.legend import Entry, Legend
from ricci_gui.views.canvas.panel_view import PanelView

_NO_ENTRIES = Figure()


def _without_plain_truth(panel: Panel) -> Panel:
    """The first plot has said what the solid line is."""
    return replace(panel, items=tuple(item for item in panel.items if item.key != "exact" or not item.shown))


class PanelLegends:
    def __init__(self, canvas: QGraphicsView, new_legend: Callable[[], Legend]) -> None:
        self._canvas = canvas
        self._new_legend = new_legend
        self.shared = new_legend()
        self._own: dict[PanelView, Legend] = {}
        self._in_use: list[PanelView] = []

    @property
    def all(self) -> list[Legend]:
        return [self.shared, *(self._own[view] for view in self._in_use)]

    @property
    def entries(self) -> list[Entry]:
        return [entry for legend in self.all for entry in legend.entries]

    def _legend_of(self, view: PanelView) -> Legend:
        if view not in self._own:
            self._own[view] = self._new_legend()
            self._own[view].setParent(self._canvas)
            view.geometryChanged.connect(self._place)
        return self._own[view]

    def show_figure(self, figure: Figure, views: Sequence[PanelView], with_hidden: bool) -> None:
        is_shared = figure.shares_legend
        self.shared.show_figure(figure if is_shared else _NO_ENTRIES, with_hidden)
        self._in_use = [] if is_shared else list(views[: len(figure.panels)])
        for index, (view, panel) in enumerate(zip(self._in_use, figure.panels, strict=False)):
            listed = _without_plain_truth(panel) if index and not panel.has_legend else panel
            self._legend_of(view).show_figure(Figure((listed,)), with_hidden)
        for view, legend in self._own.items():
            legend.setVisible(view in self._in_use)
        self._place()

    def _place(self) -> None:
        """Plots that end on one line keep equal margins, so that their axes stay level."""
        areas = {view: self._canvas.mapFromScene(view.geometry()).boundingRect() for view in self._in_use}
        for view, area in areas.items():
            self._own[view].fit_to(area.width())
        for view, legend in self._own.items():
            depth = 0
            if area := areas.get(view):
                depth = max(
                    self._own[other].height() for other in areas if areas[other].bottom() == area.bottom()
                )
                legend.move(area.left(), area.bottom() - depth)
            view.leave_room_below(depth)
