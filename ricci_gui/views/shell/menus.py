"""The menus and their shortcuts. Each is given the parts that it commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar

from ricci_gui import storage
from ricci_gui.document import Document, SlideKind
from ricci_gui.engine.support.jobs import SLOW_TRUTHS
from ricci_gui.plots.description import SIDES
from ricci_gui.plots.tabs import TABS
from ricci_gui.plots.tabs.declaration import Preset
from ricci_gui.scenes.drawing import DRAWING_VIEW
from ricci_gui.views.canvas.figure_view import FigureView
from ricci_gui.views.shell.centre import Centre
from ricci_gui.views.shell.docks import Docks
from ricci_gui.views.shell.exporting import Exporting
from ricci_gui.views.shell.help import show_help
from ricci_gui.views.shell.keeping import Keeping
from ricci_gui.views.shell.opening import Opening
from ricci_gui.views.shell.presenting import Presenting
from ricci_gui.views.state.preferences import Preferences
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.theme import is_dark

Key = QKeySequence.StandardKey
Act = Callable[[], object]
_ZOOM = 0.7


def _add(menu: QMenu, title: str, act: Act, *keys: str | Key) -> QAction:
    action = menu.addAction(title)
    action.setShortcuts(list({QKeySequence(key).toString(): QKeySequence(key) for key in keys}.values()))
    action.triggered.connect(lambda: act())
    return action


def _enabled_when(action: QAction, session: Session, is_possible: Callable[[], object]) -> None:
    session.changed.connect(lambda: action.setEnabled(bool(is_possible())))
    action.setEnabled(bool(is_possible()))


def file_menu(
    bar: QMenuBar,
    session: Session,
    opening: Opening,
    keeping: Keeping,
    exporting: Exporting,
    preferences: Preferences,
) -> QAction:
    """Gives the action that exports the figure."""
    menu = bar.addMenu("&File")
    _add(menu, "&New", opening.new, Key.New)
    _add(menu, "&Open…", opening.choose_and_open, Key.Open)
    recent = menu.addMenu("Open &recent")

    def list_recent() -> None:
        recent.clear()
        for path in preferences.recent():
            recent.addAction(str(path).replace("&", "&&"), partial(opening.open, path))
        recent.addAction("Nothing yet" if recent.isEmpty() else "Clear the list", preferences.clear_recent)

    recent.aboutToShow.connect(list_recent)
    examples = menu.addMenu("E&xamples")
    for path in [*sorted(storage.resource("examples").iterdir()), storage.resource("tour.ricci")]:
        _add(examples, path.name, partial(opening.open, path, as_copy=True))
    menu.addSeparator()
    _add(menu, "&Save", keeping.save, Key.Save)
    _add(menu, "Save &as…", partial(keeping.save, ask=True), "Ctrl+Shift+S")
    _add(menu, "Recover &unsaved work", partial(keeping.offer_recovery, is_asked=True))
    menu.addSeparator()
    export = _add(menu, "&Export the figure…", exporting.open_dialog, "Ctrl+E")
    _add(menu, "Export a re&port…", exporting.export_report, "Ctrl+R")
    _add(menu, "Export the &graph…", exporting.export_graph)
    _enabled_when(
        _add(menu, "Export the s&lides…", exporting.export_slides), session, lambda: session.document.slides
    )
    menu.addSeparator()
    _add(menu, "&Quit", bar.window().close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
    return export


def edit_menu(
    bar: QMenuBar, session: Session, opening: Opening, exporting: Exporting, docks: Docks
) -> QAction:
    """Gives the action that copies the figure."""
    menu = bar.addMenu("&Edit")
    _enabled_when(_add(menu, "&Undo", session.undo, Key.Undo), session, lambda: session.can_undo)
    _enabled_when(
        _add(menu, "&Redo", session.redo, "Ctrl+Shift+Z", "Ctrl+Y"), session, lambda: session.can_redo
    )
    menu.addSeparator()
    copy = _add(menu, "&Copy the figure", exporting.copy, Key.Copy)
    _add(
        menu,
        "&Paste a matrix or data",
        lambda: opening.accept(QApplication.clipboard().mimeData()),
        Key.Paste,
    )
    _add(menu, "Edit as a &table", docks.edit_table, "Ctrl+T")
    return copy


def _with_preset(document: Document, preset: Preset) -> Document:
    return document.with_model(preset.model).assign(preset.changes)


def model_menu(bar: QMenuBar, session: Session, docks: Docks, cancel: Act) -> QMenu:
    """Gives the menu of presets."""
    menu = bar.addMenu("&Model")
    side = docks.side
    _add(menu, "&Gallery…", side.open_gallery, "Ctrl+G")
    _add(menu, "Write a &rule", docks.edit_rule, "Ctrl+U")
    _add(
        menu,
        "&Draw a graph",
        partial(session.assign, DRAWING_VIEW),
    )
    _add(menu, "&Find the best metric", side.show_best_metric)
    _add(menu, "&Pin this result", side.add_pin, "Ctrl+P")
    _add(menu, "Play &k", side.toggle_play, "Ctrl+K")
    _add(menu, "Compute the &slow exact values", partial(session.assign, SLOW_TRUTHS.set_to(True)))
    _add(menu, "&Cancel", cancel, "Esc")
    presets = menu.addMenu("S&weep presets")
    for tab in TABS.values():
        for preset in tab.presets:
            _add(presets, preset.title, partial(session.turn_to, partial(_with_preset, preset=preset)))
    return presets


def _plot_menu(parent: QMenu, figure: FigureView) -> QMenu:
    menu = parent.addMenu("&Edit the plot")
    _add(menu, "&Title", partial(figure.edit_text, "title"))
    for side in SIDES:
        _add(menu, f"Label of &{side}", partial(figure.edit_text, side))
    for side in SIDES:
        _add(menu, f"Limits of {side}", partial(figure.edit_limits, side))
    return menu


def view_menu(bar: QMenuBar, centre: Centre, docks: Docks, toggle_theme: Act) -> QAction:
    """Gives the action that switches the theme."""
    menu = bar.addMenu("&View")
    for index, tab in enumerate(TABS.values()):
        _add(menu, tab.title, partial(centre.tabs.turn, index), *([f"Ctrl+{index + 1}"] if index < 9 else []))
    menu.addSeparator()
    figure = centre.pages.figure
    figure.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    figure.canvas.addActions(
        [
            _add(menu, "&Add to the figure", centre.add_plot, "Ctrl+F"),
            _plot_menu(menu, figure).menuAction(),
            _add(menu, "Logarithmic &x axis", partial(figure.toggle_log, "x"), "Ctrl+Shift+L"),
            _add(menu, "Logarithmic &y axis", partial(figure.toggle_log, "y"), "Ctrl+L"),
            _add(menu, "Zoom &in", partial(figure.zoom_by, _ZOOM), Key.ZoomIn, "Ctrl+="),
            _add(menu, "Zoom &out", partial(figure.zoom_by, 1 / _ZOOM), Key.ZoomOut),
            _add(menu, "&Reset the zoom", figure.reset_zoom, "Ctrl+0"),
        ]
    )
    _add(menu, "&Next plot", figure.next_panel, "F6")
    menu.addSeparator()
    for dock, key in (
        (docks.of_inspector, "Ctrl+I"),
        (docks.of_slides, "Ctrl+Shift+M"),
        (docks.of_table, ""),
        (docks.of_rule, ""),
        (docks.of_model, ""),
    ):
        dock.toggleViewAction().setShortcut(key)
        menu.addAction(dock.toggleViewAction())
    theme = _add(menu, "&Dark theme", toggle_theme, "Ctrl+D")
    theme.setCheckable(True)
    theme.setChecked(is_dark())
    return theme


def present_menu(bar: QMenuBar, presenting: Presenting, docks: Docks) -> None:
    menu = bar.addMenu("&Present")
    _add(menu, "&Add a slide", docks.add_slide, "Ctrl+Shift+N")
    _add(menu, "Add a slide of te&xt", partial(docks.add_slide, SlideKind.TEXT))
    _add(menu, "From the &start", presenting.present, "F5")
    _add(menu, "From &this slide", lambda: presenting.present(docks.slides.list.currentRow()), "Shift+F5")
    _add(menu, "T&our of the paper", presenting.start_tour)


def help_menu(bar: QMenuBar) -> None:
    menu = bar.addMenu("&Help")
    show = partial(show_help, bar.window())
    _add(menu, "&Glossary", partial(show, "Glossary", "glossary"), "F1")
    _add(menu, "&Keys and mouse", partial(show, "Keys and mouse", "keys"))
    about = _add(menu, "&About ricci-gui", partial(show, "About ricci-gui", "about"))
    about.setMenuRole(QAction.MenuRole.AboutRole)
