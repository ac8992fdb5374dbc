"""The main window: it builds the parts, and passes documents one way and scenes the other."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow

from ricci_gui import storage, work
from ricci_gui.document import SELECTED, Document, first_document
from ricci_gui.engine.rules.limits import RuleError
from ricci_gui.engine.support.errors import Refusal
from ricci_gui.engine.support.jobs import SLOW_TRUTHS
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.scenes.scene import Scene, is_drawing, scene_of
from ricci_gui.views.shell import menus
from ricci_gui.views.shell.centre import Centre
from ricci_gui.views.shell.docks import Docks, reveal
from ricci_gui.views.shell.exporting import Exporting
from ricci_gui.views.shell.keeping import Keeping
from ricci_gui.views.shell.messages import Messages
from ricci_gui.views.shell.opening import Opening
from ricci_gui.views.shell.presenting import Presenting
from ricci_gui.views.shell.status import Status
from ricci_gui.views.state.live import Live
from ricci_gui.views.state.preferences import Preferences
from ricci_gui.views.state.runner import Lanes, Unexpected
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import Actions, button, configured
from ricci_gui.views.widgets.theme import apply_theme, is_dark

_SIZE = 1280, 720
_LEAST_SCREEN_HEIGHT = 780  # or the window's frame pushes the status bar off


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, home: Path, document: Document | None = None) -> None:
        """`home` is the folder for preferences and unsaved work."""
        super().__init__()
        configured(self, acceptDrops=True)
        self.setWindowIcon(QIcon(str(storage.resource("icon.svg"))))
        self.preferences = Preferences(home)
        apply_theme(self.preferences.is_dark(default=is_dark()))
        self.scene: Scene | None = None
        self._is_explaining = False
        self._may_lose_work = False
        self._build_parts(home, document or first_document())
        self._build_menus()
        self._connect_parts()
        self._restore_layout()
        self._follow_document()
        self.keeping.offer_recovery()

    def _build_parts(self, home: Path, document: Document) -> None:
        self.session = session = Session(self, document)
        self.live = Live(self, lambda document: scene_of(document, self._is_explaining))
        self.lanes = lanes = Lanes(self)
        self.messages = messages = Messages(self.statusBar(), session.assign)
        self.centre = Centre(session, (messages.banner, messages.error), lanes.new())
        self.setCentralWidget(self.centre)
        self.docks = Docks(self, session, lanes)
        reading = lanes.new()
        writing = lanes.new(must_finish=True)
        self._cancellable = reading, writing
        compute_slow_truths = partial(session.assign, SLOW_TRUTHS.set_to(True))
        self.status = Status(
            self.statusBar(),
            self.live,
            self._cancellable,
            self.centre.pages,
            self.cancel,
            compute_slow_truths,
        )
        self.opening = Opening(self, session, reading, messages, self.preferences)
        self.exporting = Exporting(
            self.centre.pages.table, session, writing, lanes.new(), messages, self.preferences
        )
        self.keeping = Keeping(self, session, lanes.new(must_finish=True), messages, self.preferences, home)
        self.presenting = Presenting(self, session)

    def _build_menus(self) -> None:
        bar = self.menuBar()
        export = menus.file_menu(
            bar, self.session, self.opening, self.keeping, self.exporting, self.preferences
        )
        copy = menus.edit_menu(bar, self.session, self.opening, self.exporting, self.docks)
        self.centre.presets.setMenu(menus.model_menu(bar, self.session, self.docks, self.cancel))
        self.presenting.actions.append(menus.view_menu(bar, self.centre, self.docks, self._toggle_theme))
        menus.present_menu(bar, self.presenting, self.docks)
        menus.help_menu(bar)
        self.centre.pages.figure.canvas.addActions([copy, export])
        self._update_panel = button(
            "Update its panel", self.docks.composer.update_visited, "And go back to the figure"
        )
        self.centre.welcome.offer(
            [
                ("Tour of the paper", self.presenting.start_tour),
                ("Write a rule", self.docks.edit_rule),
                ("Open a file…", self.opening.choose_and_open),
            ]
        )
        inspector = self.docks.of_inspector.toggleViewAction()
        for tool in (
            self._update_panel,
            button("Export…", export.trigger, "Export the figure (Ctrl+E)"),
            button("Inspector", inspector.trigger, "Statements and constants (Ctrl+I)"),
        ):
            self.centre.add_tool(tool)

    def _connect_parts(self) -> None:
        self.session.is_drawing = lambda: self.live.foreground.is_busy
        self.session.changed.connect(self._follow_document)
        self.session.refused.connect(self._show_error)
        self.live.arrived.connect(self._show_scene)
        self.live.failed.connect(self._show_error)
        self.lanes.failed.connect(self.messages.tell)
        self.keeping.saved.connect(self._show_title)
        self.centre.pages.explained.connect(self._explain)
        self.docks.of_inspector.visibilityChanged.connect(self._set_explaining)
        self.docks.slides.presented.connect(self.presenting.present)
        self.presenting.left.connect(self.docks.slides.list.setCurrentRow)
        self.centre.added.connect(
            lambda title: self.messages.mention(f"Added to the Figure tab: {unicode_scripts(title)}")
        )

    def _restore_layout(self) -> None:
        self.resize(*_SIZE)
        is_short = self.screen().availableSize().height() < _LEAST_SCREEN_HEIGHT
        if is_short and QApplication.platformName() != "offscreen":
            self.setWindowState(Qt.WindowState.WindowMaximized)
        geometry, docks = self.preferences.layout()
        self.restoreGeometry(geometry)
        self.restoreState(docks)

    def _set_explaining(self, visible: bool) -> None:
        was_explaining = self._is_explaining
        self._is_explaining = visible
        if visible and not was_explaining:
            self.live.request(self.session.document)

    def _explain(self, key: str) -> None:
        self.session.edit(lambda document: document.with_value(SELECTED, key), undoable=False)
        reveal(self.docks.of_inspector)

    def _show_title(self) -> None:
        path = self.session.origin.path
        name = path.name.replace("[*]", "[*][*]") if path else "Untitled"
        self.setWindowTitle(f"{name}[*] – ricci-gui")
        self.setWindowModified(self.session.is_modified)

    def _follow_document(self) -> None:
        document = self.session.document
        # A change to the slides alone leaves the picture as it is.
        if self.live.document is None or self.live.document.state() != document.state():
            self.live.request(document)
        self.centre.refresh()
        self.docks.refresh()
        self._update_panel.setVisible(self.docks.composer.can_update)
        self._show_title()

    def _show_scene(self, scene: Scene) -> None:
        former = self.scene
        self.scene = scene
        self.messages.error.hide()
        if former and work.is_other_chain(former.document, scene.document):
            self.messages.forget_the_chain()
        for part in (self.centre, self.docks, self.exporting):
            part.show_scene(scene)
        self.status.show_method(f"Curvature: {unicode_scripts(scene.method)}" if scene.method else "")
        self.session.flush()

    def _show_error(self, error: Exception) -> None:
        """The last good picture stays."""
        if isinstance(error, RuleError):
            self.docks.rule.show_error(error)
            if self.session.document.model.is_own and self.docks.of_rule.isHidden():
                self.docks.edit_rule()
        if isinstance(error, Refusal) and is_drawing(self.session.document) and self.live.is_stale:
            self.centre.drawing.show_error(error)
            self.messages.error.hide()
        elif isinstance(error, RuleError) and not self.docks.rule.visibleRegion().isEmpty():
            self.messages.error.hide()  # a banner that came and went would shake the plots at every key
        else:
            self.messages.show_error(error, can_dismiss=not self.live.is_stale)
        self.session.flush()

    def report_uncaught(self, kind: type, error: BaseException, trace: object) -> None:
        self.keeping.recovery.keep()
        self.messages.tell(Unexpected(error))

    def cancel(self) -> None:
        was_busy = self.live.is_busy
        self.docks.side.player.halt()
        self.live.cancel()
        for lane in self._cancellable:
            lane.cancel()
        if was_busy:
            state = "shows earlier settings" if self.live.is_stale else "shows what was finished"
            self.messages.error.tell(f"Cancelled. The plot {state}.", [("Resume", self._resume)], "blue")

    def _resume(self) -> None:
        self.messages.error.hide()
        self.live.request(self.session.document)

    @property
    def is_idle(self) -> bool:
        return not (self.live.is_busy or self.lanes.is_busy or self.docks.rule.is_waiting)

    def _toggle_theme(self) -> None:
        apply_theme(not is_dark())
        self.preferences.set_dark(is_dark())
        self.docks.rule.box.restyle()
        if self.presenting.stage:
            self.presenting.stage.restyle()
        if self.scene and not self.live.is_stale:
            self._show_scene(self.scene)
        else:
            figure = self.centre.pages.figure
            figure.show_figure(figure.figure)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opening.accept(event.mimeData())

    def _quit_anyway(self) -> None:
        self._may_lose_work = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Unsaved work is kept for the next start, so closing asks only if that fails."""
        if focused := self.focusWidget():
            focused.clearFocus()  # which commits a box or a cell that is being typed in
        if self.presenting.stage:
            self.presenting.stage.close()  # whose state the window then takes
        self.session.flush()
        if (failure := self.keeping.recovery.finish()) and not self._may_lose_work:
            event.ignore()
            actions: Actions = [
                ("Save as…", partial(self.keeping.save, ask=True)),
                ("Quit and lose it", self._quit_anyway),
            ]
            self.messages.banner.tell(f"Your unsaved work cannot be kept. {failure.cause}.", actions)
            return
        self.preferences.set_layout(self.saveGeometry(), self.saveState())
        if self.exporting.dialog:
            self.exporting.dialog.close()
        self.hide()
        for timer in self.findChildren(QTimer):
            timer.stop()
        self.live.cancel()
        self.keeping.recovery.close()
        self.live.close()
        self.lanes.close()
        self.closed.emit()
