"""The panels, docked round the plots."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QWidget

from ricci_gui.document import SlideKind
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.panels.composer import Composer
from ricci_gui.views.panels.inspector import Inspector
from ricci_gui.views.panels.rule_editor import RuleEditor
from ricci_gui.views.panels.side_panel import SidePanel
from ricci_gui.views.panels.slides_panel import SlidesPanel
from ricci_gui.views.panels.table_editor import TableEditor
from ricci_gui.views.state.runner import Lanes
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import configured

Area = Qt.DockWidgetArea
_RULE_COLUMNS = 70


def _docked(window: QMainWindow, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
    dock = configured(
        QDockWidget(title, window),
        objectName=title,
        features=QDockWidget.DockWidgetFeature.DockWidgetClosable,
    )
    dock.setWidget(panel)
    dock.toggleViewAction().triggered.connect(dock.raise_)
    window.addDockWidget(area, dock)
    dock.hide()
    return dock


def reveal(dock: QDockWidget) -> None:
    dock.show()
    dock.raise_()


class Docks:
    def __init__(self, window: QMainWindow, session: Session, lanes: Lanes) -> None:
        self.side = SidePanel(session)
        self.inspector = Inspector(lanes.new())
        self.slides = SlidesPanel(session, lanes.new())
        self.editor = TableEditor(session, lanes.new())
        self.rule = RuleEditor(session, lanes)
        window.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self.composer = Composer(session)
        self._left = QStackedWidget()
        for panel in (self.side, self.composer):
            self._left.addWidget(panel)
        self._session = session
        self.of_model = _docked(window, "Model", self._left, Area.LeftDockWidgetArea)
        self.of_inspector = _docked(window, "Inspector", self.inspector, Area.RightDockWidgetArea)
        self.of_slides = _docked(window, "Slides", self.slides, Area.RightDockWidgetArea)
        self.of_table = _docked(window, "Table", self.editor, Area.BottomDockWidgetArea)
        self.of_rule = _docked(window, "Rule", self.rule, Area.RightDockWidgetArea)
        self.of_model.setTitleBarWidget(QWidget())
        self.of_model.show()
        window.tabifyDockWidget(self.of_inspector, self.of_slides)
        window.tabifyDockWidget(self.of_slides, self.of_rule)
        self._window = window
        window.resizeDocks([self.of_model], [self.side.minimumWidth() + 20], Qt.Orientation.Horizontal)
        self.side.notices.chosen.connect(session.assign)
        self.side.table_wanted.connect(self.edit_table)
        self.side.rule_wanted.connect(self.edit_rule)
        self.of_table.visibilityChanged.connect(lambda _: self.editor.refresh())

    def edit_table(self) -> None:
        reveal(self.of_table)

    def edit_rule(self) -> None:
        reveal(self.of_rule)
        width = self.rule.box.fontMetrics().horizontalAdvance("n" * _RULE_COLUMNS)
        if self.of_rule.width() < width:
            self._window.resizeDocks(
                [self.of_rule], [min(width, self._window.width() // 3)], Qt.Orientation.Horizontal
            )
        self.rule.box.setFocus()

    def add_slide(self, kind: SlideKind = SlideKind.PLOTS) -> None:
        reveal(self.of_slides)
        self.slides.add(kind)

    def refresh(self) -> None:
        for panel in (self.side, self.composer, self.slides, self.editor, self.rule):
            panel.refresh()
        self._left.setCurrentWidget(self.composer if self._session.document.is_composing else self.side)

    def show_scene(self, scene: Scene) -> None:
        self.side.show_scene(scene)
        self.rule.show_scene(scene)
        if scene.explanation:
            self.inspector.show_explanation(scene.explanation)
