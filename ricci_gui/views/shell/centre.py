"""The middle of the window: the tab bar, the banners, the plots, and the tools under them."""

from collections.abc import Iterable

from PySide6.QtWidgets import QPushButton, QTabBar, QVBoxLayout, QWidget

from ricci_gui.document import PLOTS
from ricci_gui.plots.tabs import TABS
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.canvas.pages import Pages
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import Banner, button, configured, row, stack
from ricci_gui.views.widgets.form import Form

_UNDER_THE_PLOTS = [*(tab.view for tab in TABS.values() if tab.view), PLOTS]


class Centre(QWidget):
    def __init__(self, session: Session, banners: Iterable[Banner]) -> None:
        super().__init__()
        self._session = session
        self._scene: Scene | None = None
        self._tabs = list(TABS.values())
        self.tabs = configured(QTabBar(), drawBase=False, expanding=False, accessibleName="Tabs")
        for tab in self._tabs:
            self.tabs.addTab(tab.title)
        self.tabs.currentChanged.connect(self._turn)
        self.pages = Pages(session)
        self.views = Form(session, across=True)
        self.views.declare(_UNDER_THE_PLOTS)
        self.presets = QPushButton("Presets")
        self.action = button("", self._act)
        self.action.hide()
        self._zoom = button("Reset zoom", self.pages.figure.reset_zoom)
        self._tools = row(self.views, self.presets, self.action, self._zoom, None)
        self._tools.setContentsMargins(6, 5, 6, 5)
        layout = stack(QVBoxLayout(self), self.tabs, *banners, self.pages, self._tools, spacing=0)
        layout.setStretchFactor(self.pages, 1)

    def add_tool(self, tool: QPushButton) -> None:
        self._tools.addWidget(tool)

    def _turn(self, index: int) -> None:
        self._session.edit(lambda document: document.with_tab(self._tabs[index]), undoable=False)

    def _act(self) -> None:
        if self._scene and self._scene.figure.actions:
            self._session.assign(self._scene.figure.actions[0].changes)

    def refresh(self) -> None:
        document = self._session.document
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(self._tabs.index(document.tab))
        self.tabs.blockSignals(False)
        self._refresh_views()
        self.presets.setVisible(bool(document.tab.presets))
        self._zoom.setVisible(bool(document.ranges))

    def _refresh_views(self) -> None:
        document = self._session.document
        plots = self._scene.hints.get(PLOTS) if self._scene else None
        wanted = document.tab.view, PLOTS if plots and plots.is_used else None
        self.views.refresh(document, self._scene, lambda option: option in wanted)

    def show_scene(self, scene: Scene) -> None:
        self._scene = scene
        actions = scene.figure.actions
        self.pages.show_figure(scene.figure)
        self._refresh_views()
        self.action.setVisible(bool(actions))
        self.action.setText(actions[0].label if actions else "")
