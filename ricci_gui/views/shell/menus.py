"""The menus and their shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QTextBrowser, QVBoxLayout

from ricci_gui import __version__, storage
from ricci_gui.document import TABS
from ricci_gui.plots.markup import to_html
from ricci_gui.plots.tabs import tab_title
from ricci_gui.plots.tabs.sweep import PRESETS, with_preset
from ricci_gui.views.widgets.basics import configured, stack

if TYPE_CHECKING:
    from ricci_gui.views.shell.window import Window

Key = QKeySequence.StandardKey


def _help(window: Window, title: str, name: str) -> None:
    """A page from the resources: paragraphs, each perhaps with a term before a tab."""
    paragraphs = (
        storage.resource(f"help/{name}.txt")
        .read_text(encoding="utf-8")
        .replace("VERSION", __version__)
        .splitlines()
    )
    entries = (line.rpartition("\t") for line in paragraphs if line)
    dialog, text = (
        configured(QDialog(window), windowTitle=title),
        configured(QTextBrowser(), accessibleName=title),
    )
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text.setHtml(
        "".join(
            f"<p>{f'<b>{to_html(term)}</b><br>' if term else ''}{to_html(meaning)}</p>"
            for term, _, meaning in entries
        )
    )
    text.document().setDocumentMargin(14)
    stack(QVBoxLayout(dialog), text)
    dialog.resize(620, min(200 + 45 * len(paragraphs), 620))
    dialog.show()


def build_menus(window: Window) -> dict[str, QAction]:
    """Gives the actions by their titles."""
    actions: dict[str, QAction] = {}
    files, session, figure = window.files, window.session, window.figure

    def add(menu: QMenu, title: str, act: Callable[[], object], *keys: str | Key) -> QAction:
        action = actions[title.replace("&", "").rstrip("…")] = menu.addAction(title)
        action.setShortcuts(list({QKeySequence(key).toString(): QKeySequence(key) for key in keys}.values()))
        action.triggered.connect(lambda: act())
        return action

    menu = window.menuBar().addMenu("&File")
    add(menu, "&New", files.new, Key.New)
    add(menu, "&Open…", files.choose_and_open, Key.Open)
    recent, examples = menu.addMenu("Open &recent"), menu.addMenu("E&xamples")

    def list_recent() -> None:
        recent.clear()
        for path in files.recent():
            recent.addAction(path.replace("&", "&&"), partial(files.open, Path(path)))
        recent.addAction(
            "Nothing yet" if recent.isEmpty() else "Clear the list",
            lambda: window.preferences.remove("recent"),
        )

    recent.aboutToShow.connect(list_recent)
    for path in [*sorted(storage.resource("examples").iterdir()), storage.resource("tour.ricci")]:
        add(examples, path.name, partial(files.open, path, as_copy=True))
    menu.addSeparator()
    add(menu, "&Save", window.keeping.save, Key.Save)
    add(menu, "Save &as…", partial(window.keeping.save, ask=True), "Ctrl+Shift+S")
    add(menu, "Recover &unsaved work", partial(window.keeping.offer_recovery, is_asked=True))
    menu.addSeparator()
    add(menu, "&Export the figure…", files.open_dialog, "Ctrl+E")
    add(menu, "Export a re&port…", files.export_report, "Ctrl+R")
    add(menu, "Export the &graph…", files.export_graph)
    add(menu, "Export the s&lides…", files.export_slides)
    menu.addSeparator()
    add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    menu = window.menuBar().addMenu("&Edit")
    add(menu, "&Undo", session.undo, Key.Undo)
    add(menu, "&Redo", session.redo, "Ctrl+Shift+Z", "Ctrl+Y")
    menu.addSeparator()
    add(menu, "&Copy the figure", files.copy, Key.Copy)
    add(menu, "&Paste a matrix", lambda: files.accept(QApplication.clipboard().mimeData()), Key.Paste)
    add(menu, "Edit as a &table", partial(window.reveal, "Table"), "Ctrl+T")

    menu = window.menuBar().addMenu("&Model")
    add(menu, "&Gallery…", window.side.open_gallery, "Ctrl+G")
    add(menu, "&Pin this result", window.side.add_pin, "Ctrl+P")
    add(menu, "Play &k", window.side.toggle_play, "Ctrl+Space")
    add(menu, "Compute the &slow truths", partial(figure.assign, {"patient": True}))
    add(menu, "&Cancel", window.cancel, "Esc")
    presets = menu.addMenu("S&weep presets")
    for title in PRESETS:
        add(presets, title, partial(session.turn_to, partial(with_preset, title=title)))
    window.presets.setMenu(presets)

    menu = window.menuBar().addMenu("&View")
    for index, tab in enumerate(TABS):
        add(menu, tab_title(tab), partial(window.tabs.setCurrentIndex, index), f"Ctrl+{index + 1}")
    menu.addSeparator()
    figure.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    figure.canvas.addActions(
        [
            add(menu, "Logarithmic &x axis", partial(figure.toggle_log, "x"), "Ctrl+Shift+L"),
            add(menu, "Logarithmic &y axis", partial(figure.toggle_log, "y"), "Ctrl+L"),
            add(menu, "Zoom &in", partial(figure.zoom_by, 0.7), Key.ZoomIn, "Ctrl+="),
            add(menu, "Zoom &out", partial(figure.zoom_by, 1 / 0.7), Key.ZoomOut),
            add(menu, "&Reset the zoom", figure.reset_zoom, "Ctrl+0"),
            actions["Copy the figure"],
            actions["Export the figure"],
        ]
    )
    add(menu, "&Next plot", figure.next_panel, "F6")
    menu.addSeparator()
    for name, key in (("Inspector", "Ctrl+I"), ("Slides", "Ctrl+Shift+M"), ("Table", ""), ("Model", "")):
        actions[name] = window.docks[name].toggleViewAction()
        actions[name].setShortcut(key)
        menu.addAction(actions[name])
    add(menu, "&Dark theme", window.toggle_theme, "Ctrl+D").setCheckable(True)

    menu = window.menuBar().addMenu("&Present")
    add(menu, "&Add a slide", window.add_slide, "Ctrl+M")
    add(menu, "From the &start", window.present, "F5")
    add(menu, "From &this slide", lambda: window.present(window.slides.list.currentRow()), "Shift+F5")
    add(menu, "T&our of the paper", window.start_tour)

    menu = window.menuBar().addMenu("&Help")
    add(menu, "&Glossary", partial(_help, window, "Glossary", "glossary"), "F1")
    add(menu, "&Keys and mouse", partial(_help, window, "Keys and mouse", "keys"))
    add(menu, "&About ricci-gui", partial(_help, window, "About ricci-gui", "about")).setMenuRole(
        QAction.MenuRole.AboutRole
    )
    return actions
