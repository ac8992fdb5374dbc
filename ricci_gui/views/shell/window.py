"""The main window: it lays the parts out, and passes documents one way and scenes the other."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QPushButton,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from ricci_gui import storage
from ricci_gui.document import OPTIONS, TABS, Slide, first_document
from ricci_gui.engine.support.errors import Refusal
from ricci_gui.plots.description import Changes
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.plots.scene import Scene, scene_of
from ricci_gui.plots.series import sentence
from ricci_gui.plots.tabs import tab_title
from ricci_gui.views.canvas.bounds_table import BoundsTable
from ricci_gui.views.canvas.figure_view import FigureView
from ricci_gui.views.panels.inspector import Inspector
from ricci_gui.views.panels.side_panel import SidePanel
from ricci_gui.views.panels.slides_panel import SlidesPanel, slide_of
from ricci_gui.views.panels.table_editor import TableEditor
from ricci_gui.views.shell.file_actions import FileActions
from ricci_gui.views.shell.keeping import Keeping
from ricci_gui.views.shell.menus import build_menus
from ricci_gui.views.shell.stage import Stage
from ricci_gui.views.shell.status import Status
from ricci_gui.views.state.live import Live
from ricci_gui.views.state.recovery import Recovery
from ricci_gui.views.state.runner import Collector, Lane, Unexpected
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import Banner, button, configured, row, stack
from ricci_gui.views.widgets.form import Form
from ricci_gui.views.widgets.theme import apply_theme, is_dark

Area = Qt.DockWidgetArea


class Window(QMainWindow):
    def __init__(self, home: Path) -> None:
        """`home` is the folder for preferences and unsaved work."""
        super().__init__()
        configured(self, acceptDrops=True)
        self.setWindowIcon(QIcon(str(storage.resource("icon.svg"))))
        self.preferences = QSettings(str(home / "preferences.ini"), QSettings.Format.IniFormat)
        apply_theme(bool(self.preferences.value("dark", is_dark(), bool)))
        self._collector = Collector(self)
        self.session = Session(self, first_document())
        self.scene: Scene | None = None
        self.stage: Stage | None = None
        self._is_explaining = False
        self.live = Live(self, lambda document: scene_of(document, self._is_explaining))
        self.session.is_drawing = lambda: self.live.foreground.is_busy
        self.lanes: list[Lane] = []
        self._build_centre()
        self.status = Status(
            self.statusBar(),
            self.live,
            self.pages,
            self.cancel,
            partial(self.figure.assign, {"patient": True}),
        )
        self.disk = self.new_lane()
        self.recovery = Recovery(self, self.session, self.disk, home / "unsaved")
        self.files = FileActions(self)
        self.keeping = Keeping(self)
        self._may_lose_work = False
        self.recovery.was_set_aside.connect(
            lambda: self.statusBar().showMessage(
                "The earlier work is kept: see File > Recover unsaved work", 6000
            )
        )
        self._build_docks()
        self.commands = build_menus(self)
        self.commands["Dark theme"].setChecked(is_dark())

        self.session.changed.connect(self._follow_document)
        self.session.refused.connect(self._show_error)
        self.live.arrived.connect(self._show_scene)
        self.live.failed.connect(self._show_error)
        self.resize(1280, 720)
        if self.screen().availableSize().height() < 780 and QApplication.platformName() != "offscreen":
            self.setWindowState(Qt.WindowState.WindowMaximized)  # or the frame pushes the status bar off
        self.restoreGeometry(self.preferences.value("geometry", QByteArray()))  # type: ignore[arg-type]
        self.restoreState(self.preferences.value("layout", QByteArray()))  # type: ignore[arg-type]
        self._follow_document()
        self.keeping.offer_recovery()

    def new_lane(self, shown: bool = False) -> Lane:
        """A `shown` lane has its progress in the status bar, and can be cancelled."""
        lane = Lane(self)
        lane.failed.connect(self.tell)
        self.lanes.append(lane)
        if shown:
            self.status.watch(lane)
        return lane

    def _build_centre(self) -> None:
        self.tabs = configured(QTabBar(), drawBase=False, expanding=False, accessibleName="Tabs")
        for tab in TABS:
            self.tabs.addTab(tab_title(tab))
        self.tabs.currentChanged.connect(
            lambda index: self.session.edit(lambda d: d.with_tab(TABS[index]), undoable=False)
        )
        self.error, self.message = Banner("Error"), Banner("Message")
        self.figure, self.table, self.pages = FigureView(self.session), BoundsTable(), QStackedWidget()
        for page in (self.figure, self.table):
            self.pages.addWidget(page)
            page.explained.connect(self._explain)
        self.views = Form(self.session, across=True)
        self.views.declare([option for option in OPTIONS if option.name.endswith(("_view", "plots"))])
        self.presets, self.action = QPushButton("Presets"), button("", self._act)
        self.tour = button("Tour of the paper", self.start_tour, "Twelve live slides; Esc leaves")
        self.action.hide()
        self._zoom = button("Reset zoom", self.figure.reset_zoom)
        tools = row(
            self.views,
            self.presets,
            self.action,
            self._zoom,
            None,
            self.tour,
            button("Export…", lambda: self.files.open_dialog(), "Export the figure (Ctrl+E)"),
            button(
                "Inspector", lambda: self.commands["Inspector"].trigger(), "Statements and constants (Ctrl+I)"
            ),
        )
        tools.setContentsMargins(6, 5, 6, 5)
        centre = QWidget()
        stack(
            QVBoxLayout(centre), self.tabs, self.message, self.error, self.pages, tools, spacing=0
        ).setStretch(3, 1)
        self.setCentralWidget(centre)

    def _build_docks(self) -> None:
        self.side, self.inspector = SidePanel(self.session), Inspector(self.new_lane())
        self.slides, self.editor = (
            SlidesPanel(self.session, self.new_lane()),
            TableEditor(self.session, self.new_lane()),
        )
        self.side.notices.chosen.connect(self.figure.assign)
        self.side.table_wanted.connect(partial(self.reveal, "Table"))
        self.slides.presented.connect(self.present)
        self.docks: dict[str, QDockWidget] = {}
        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        for name, widget, area in (
            ("Model", self.side, Area.LeftDockWidgetArea),
            ("Inspector", self.inspector, Area.RightDockWidgetArea),
            ("Slides", self.slides, Area.RightDockWidgetArea),
            ("Table", self.editor, Area.BottomDockWidgetArea),
        ):
            dock = self.docks[name] = configured(
                QDockWidget(name, self),
                objectName=name,
                features=QDockWidget.DockWidgetFeature.DockWidgetClosable,
            )
            dock.setWidget(widget)
            dock.toggleViewAction().triggered.connect(dock.raise_)
            self.addDockWidget(area, dock)
            dock.setVisible(name == "Model")
        self.docks["Model"].setTitleBarWidget(QWidget())
        self.tabifyDockWidget(self.docks["Inspector"], self.docks["Slides"])
        self.resizeDocks([self.docks["Model"]], [self.side.minimumWidth() + 20], Qt.Orientation.Horizontal)
        self.docks["Inspector"].visibilityChanged.connect(self._set_explaining)
        self.docks["Table"].visibilityChanged.connect(lambda _: self.editor.refresh())

    def reveal(self, name: str) -> None:
        self.docks[name].show()
        self.docks[name].raise_()

    def _set_explaining(self, visible: bool) -> None:
        was, self._is_explaining = self._is_explaining, visible
        if visible and not was:
            self.live.request(self.session.document)

    def _explain(self, key: str) -> None:
        self.session.edit(lambda document: document.with_options({"selected": key}), undoable=False)
        self.reveal("Inspector")

    def _act(self) -> None:
        if self.scene and self.scene.figure.actions:
            self.figure.assign(self.scene.figure.actions[0].changes)

    def show_title(self) -> None:
        path = self.session.origin.path
        name = path.name.replace("[*]", "[*][*]") if path else "Untitled"
        self.setWindowTitle(f"{name}[*] – ricci-gui")
        self.setWindowModified(self.session.is_modified)

    def _follow_document(self) -> None:
        document = self.session.document
        # A change to the slides alone leaves the picture as it is.
        if self.live.document is None or self.live.document.state() != document.state():
            self.live.request(document)
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(TABS.index(document.tab))
        self.tabs.blockSignals(False)
        self._refresh_views()
        self.presets.setVisible(document.tab == "sweep")
        self._zoom.setVisible(bool(document.ranges))
        for part in (self.side, self.slides, self.editor):
            part.refresh()
        self.commands["Undo"].setEnabled(self.session.can_undo)
        self.commands["Redo"].setEnabled(self.session.can_redo)
        self.commands["Export the slides"].setEnabled(bool(document.slides))
        self.show_title()

    def _refresh_views(self) -> None:
        document, has_many = self.session.document, self.scene and len(self.scene.figure.titles) > 1
        wanted = {f"{document.tab}_view", "plots" if has_many else ""}
        self.views.refresh(document, self.scene, lambda option: option.name in wanted)

    def _show_scene(self, scene: Scene) -> None:
        self.scene, figure = scene, scene.figure
        self.error.hide()
        self.pages.setCurrentIndex(bool(figure.rows))
        if figure.rows:
            self.table.model.show_rows(figure.rows)
        else:
            self.figure.show_figure(figure)
        self.side.show_scene(scene)
        self._refresh_views()
        if scene.explanation:
            self.inspector.show_explanation(scene.explanation)
        self.action.setVisible(bool(figure.actions))
        self.action.setText(figure.actions[0].label if figure.actions else "")
        self.status.show_method(f"Curvature: {unicode_scripts(scene.method)}" if scene.method else "")
        if self.files.dialog and self.files.dialog.isVisible():
            self.files.dialog.show_scene(scene)
        self.session.flush()

    def _explain_in(
        self,
        banner: Banner,
        error: Exception,
        remedy: Callable[[Changes], object],
        *more: tuple[str, Callable[[], object]],
    ) -> None:
        if isinstance(error, Refusal):
            text = error.cause if error.cause.endswith("?") else f"{error.cause}."
            banner.tell(
                text if ":" in text[:60] else sentence(text),
                [*((found.label, partial(remedy, found.changes)) for found in error.remedies), *more],
            )
        else:
            details = getattr(error, "details", str(error))
            banner.tell(
                f"Something went wrong, and your work is safe. {error}",
                [("Copy the details", lambda: QApplication.clipboard().setText(details)), *more],
            )

    def _show_error(self, error: Exception) -> None:
        """About the present document. It goes when a good picture comes; till then the last one stays."""
        self._explain_in(
            self.error, error, self.figure.assign, *[("Dismiss", self.error.hide)] * (not self.live.is_stale)
        )
        self.session.flush()

    def tell(self, error: Exception, remedy: Callable[[Changes], object] | None = None) -> None:
        """About something that the user tried. It stays until dismissed."""
        self._explain_in(self.message, error, remedy or self.figure.assign, ("Dismiss", self.message.hide))

    def report_uncaught(self, kind: type, error: BaseException, trace: object) -> None:
        self.recovery.keep()
        self.tell(Unexpected(error))

    def cancel(self) -> None:
        was_busy = self.live.is_busy
        self.side.player.halt()
        for lane in (self.live, self.files.reading, self.files.writing):
            lane.cancel()
        if was_busy:
            state = "shows earlier settings" if self.live.is_stale else "shows what was finished"
            self.error.tell(f"Cancelled. The plot {state}.", [("Resume", self._resume)], "blue")

    def _resume(self) -> None:
        self.error.hide()
        self.live.request(self.session.document)

    @property
    def is_idle(self) -> bool:
        return not self.live.is_busy and not any(lane.is_busy for lane in self.lanes)

    def toggle_theme(self) -> None:
        apply_theme(not is_dark())
        self.preferences.setValue("dark", is_dark())
        self.commands["Dark theme"].setChecked(is_dark())
        if self.stage:
            self.stage.restyle()
        if self.scene and not self.live.is_stale:
            self._show_scene(self.scene)
        else:
            self.figure.show_figure(self.figure.figure)

    def add_slide(self) -> None:
        self.reveal("Slides")
        self.slides.add()

    def present(self, first: int = 0) -> None:
        document = self.session.document
        self._open_stage(document.slides or [slide_of(document)], max(first, 0))

    def start_tour(self) -> None:
        self._open_stage(storage.open_file(storage.resource("tour.ricci")).slides, 0)

    def _open_stage(self, slides: Sequence[Slide], first: int) -> None:
        if self.stage is None:
            self.stage = Stage(self, slides, first)
            self.stage.closed.connect(self._leave_stage)
            self.stage.addAction(self.commands["Dark theme"])
            self.stage.setGeometry(self.screen().geometry())
            self.stage.showFullScreen()
            self.stage.activateWindow()

    def _leave_stage(self) -> None:
        if self.stage:
            self.stage.deleteLater()
        self.stage = None
        self.activateWindow()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.accept(event.mimeData())

    def _quit_anyway(self) -> None:
        self._may_lose_work = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Unsaved work is kept for the next start, so closing asks only if that fails."""
        if focused := self.focusWidget():
            focused.clearFocus()  # which commits a box or a cell that is being typed in
        self.session.flush()
        if (failure := self.recovery.finish()) and not self._may_lose_work:
            event.ignore()
            actions: list[tuple[str, Callable[[], object]]] = [
                ("Save as…", partial(self.keeping.save, ask=True)),
                ("Quit and lose it", self._quit_anyway),
            ]
            self.message.tell(f"Your unsaved work cannot be kept. {failure.cause}.", actions)
            return
        self.preferences.setValue("geometry", self.saveGeometry())
        self.preferences.setValue("layout", self.saveState())
        self.preferences.sync()
        for other in (self.stage, self.files.dialog):
            if other:
                other.close()
        self.hide()
        for timer in self.findChildren(QTimer):
            timer.stop()
        self.live.cancel()
        self.recovery.close()
        self.live.close()
        for lane in self.lanes:
            lane.close(finish=lane is self.files.writing)
