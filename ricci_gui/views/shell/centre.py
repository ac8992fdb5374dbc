"""The middle of the window: the tab bar, the banners, the plots, and the tools under them."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QPushButton, QVBoxLayout, QWidget

from ricci_gui.document import PLOTS
from ricci_gui.plots.tabs import TABS
from ricci_gui.scenes.scene import Scene, is_drawing
from ricci_gui.views.canvas.drawing_page import DrawingPage
from ricci_gui.views.canvas.pages import Pages
from ricci_gui.views.panels.welcome import Welcome
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import Banner, button, row, stack
from ricci_gui.views.widgets.form import Form
from ricci_gui.views.widgets.tab_bar import TabBar

_UNDER_THE_PLOTS = [*(tab.view for tab in TABS.values() if tab.view), PLOTS]


class Centre(QWidget):
    added = Signal(str)  # with the title of a plot that has gone into the figure

    def __init__(self, session: Session, banners: Iterable[Banner], lane: Lane) -> None:
        super().__init__()
        self._session = session
        self._scene: Scene | None = None
        self.tabs = TabBar(session)
        self.welcome = Welcome()
        self.pages = Pages(session)
        self.drawing = DrawingPage(session, lane)
        self.pages.addWidget(self.drawing)
        self.views = Form(session, across=True)
        self.views.declare(_UNDER_THE_PLOTS)
        self.presets = QPushButton("Presets")
        self.action = button("", self._act)
        self.action.hide()
        self._zoom = button("Reset zoom", self.pages.figure.reset_zoom)
        self._latex = button("Copy as LaTeX", self._copy_latex)
        self._latex.hide()
        self._tools = row(self.views, self.presets, self.action, self._latex, self._zoom, None)
        self._tools.setContentsMargins(6, 5, 6, 5)
        layout = stack(
            QVBoxLayout(self), self.tabs, *banners, self.welcome, self.pages, self._tools, spacing=0
        )
        layout.setStretchFactor(self.pages, 1)

    def add_tool(self, tool: QPushButton) -> None:
        self._tools.addWidget(tool)

    def add_plot(self) -> None:
        """The one that was last under the pointer goes into the composed figure."""
        panel = self.pages.figure.active_panel()
        if self._scene and panel and self._can_add(self._scene):
            state = self._scene.document.as_part()
            self._session.edit(lambda d: replace(d, composition=d.composition.with_part(state, panel.name)))
            self.added.emit(panel.title)

    @staticmethod
    def _can_add(scene: Scene) -> bool:
        return bool(scene.figure.panels) and not scene.document.is_composing

    def _copy_latex(self) -> None:
        QApplication.clipboard().setText(self._scene.figure.latex if self._scene else "")

    def _act(self) -> None:
        if self._scene and self._scene.figure.actions:
            self._session.assign(self._scene.figure.actions[0].changes)

    def refresh(self) -> None:
        document = self._session.document
        self.tabs.refresh()
        self.welcome.refresh(document)
        if is_drawing(document):
            self.pages.setCurrentWidget(self.drawing)
            self.drawing.refresh()
        elif self.pages.currentWidget() is self.drawing:
            self.pages.setCurrentWidget(self.pages.figure)
        self._refresh_views()
        self.presets.setVisible(bool(document.tab.presets))
        self._zoom.setVisible(bool(document.view.ranges))

    def _refresh_views(self) -> None:
        document = self._session.document
        plots = self._scene.hints.get(PLOTS) if self._scene else None
        wanted = document.tab.view, PLOTS if plots and plots.is_used else None
        self.views.refresh(document, self._scene, lambda option: option in wanted)

    def show_scene(self, scene: Scene) -> None:
        self.welcome.define(scene.time)
        self._scene = scene
        actions = scene.figure.actions
        if is_drawing(scene.document):
            self.drawing.show_scene(scene)
        self.pages.show_figure(scene.figure, in_front=not is_drawing(scene.document))
        self._latex.setVisible(bool(scene.figure.latex))
        self._refresh_views()
        self.action.setVisible(bool(actions))
        self.action.setText(actions[0].label if actions else "")
