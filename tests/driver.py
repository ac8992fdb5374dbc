"""Works the real window as a user does. The tests, the benchmark and the screenshots share it."""

import functools
import time
from dataclasses import replace

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QStyle, QStyleOptionSlider

from ricci_gui import app
from ricci_gui.plots.tabs import TABS
from ricci_gui.storage import shelf
from ricci_gui.views.shell.window import Window

LEFT = Qt.MouseButton.LeftButton


def wait_until(condition, seconds=180):
    """The limit is generous, because a first run compiles kernels."""
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "the window did not get there"
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.0005)


def pause(seconds):
    end = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > end)


@functools.cache
def _start_the_program():
    app.take_over_the_process(QApplication.instance())


def _actions(menu):
    submenus = menu.findChildren(QMenu)
    return [action for submenu in submenus for action in submenu.actions()]


def _title(action):
    return action.text().replace("&", "").rstrip("…")


class Driver:
    def __init__(self, home):
        _start_the_program()
        self.window = Window(home)
        self.figure = self.window.centre.pages.figure
        self.table = self.window.centre.pages.table
        self.drawing = self.window.centre.drawing
        self.side = self.window.docks.side
        self.slides = self.window.docks.slides
        self.editor = self.window.docks.editor
        self.inspector = self.window.docks.inspector
        self.message = self.window.messages.banner
        self.error = self.window.messages.error
        self.views = self.window.centre.views
        self.tabs = self.window.centre.tabs
        self.window.show()
        self.window.activateWindow()

    @property
    def document(self):
        return self.window.session.document

    @property
    def stage(self):
        return self.window.presenting.stage

    def settle(self):
        window = self.window
        wait_until(lambda: window.is_idle and not (self.stage and self.stage.live.is_busy))
        QApplication.processEvents()
        return self

    def command(self, title, menu=None):
        actions = [*menu.actions(), *_actions(menu)] if menu else _actions(self.window.menuBar())
        next(action for action in actions if _title(action) == title).trigger()
        return self

    def choose_model(self, search):
        QTest.mouseClick(self.side.model_button, LEFT)
        QTest.keyClicks(self.side.gallery.search, search)
        QTest.keyClick(self.side.gallery.search, Qt.Key.Key_Return)
        return self

    def tab(self, name):
        tabs = self.tabs
        QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(list(TABS).index(name)).center())
        return self

    def control(self, name):
        side = self.side
        controls = (
            self.views.controls
            | side.settings.controls
            | side.parameters.controls
            | side.metric_choices.controls
        )
        return {parameter.name: control for parameter, control in controls.items()}[name]

    def type(self, name, text):
        return self.fill(self.control(name).box, text)

    def fill(self, box, text, key=Qt.Key.Key_Return):
        box.selectAll()
        QTest.keyClick(box, Qt.Key.Key_Delete)
        QTest.keyClicks(box, str(text))
        QTest.keyClick(box, key)
        return self

    def select(self, name, text):
        box = self.control(name).box
        assert box.findText(text) >= 0, f"{text} is not on offer"
        box.setCurrentText(text)
        return self

    def drag(self, name, pixels, between=QApplication.processEvents):
        slider, option = self.control(name).slider, QStyleOptionSlider()
        slider.initStyleOption(option)
        handle = slider.style().subControlRect(
            QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, slider
        )
        QTest.mousePress(slider, LEFT, pos=handle.center())
        for moved in range(1, abs(pixels) + 1):
            QTest.mouseMove(slider, handle.center() + QPoint(moved if pixels > 0 else -moved, 0))
            between()
        QTest.mouseRelease(slider, LEFT, pos=handle.center() + QPoint(pixels, 0))
        return self

    def drop(self, path):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(str(path))])
        self.window.dropEvent(
            QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, LEFT, Qt.KeyboardModifier.NoModifier)
        )
        return self

    def press(self, banner, text):
        QTest.mouseClick(next(button for button in banner.buttons if text in button.text()), LEFT)
        return self

    def place(self, x, y, panel=0):
        """Where a point of a plot with linear axes is on the canvas."""
        figure = self.figure
        return figure.canvas.mapFromScene(figure.views[panel].view.mapViewToScene(QPointF(x, y)))

    def click_plot(self, x, y, panel=0):
        QTest.mouseClick(self.figure.canvas.viewport(), LEFT, pos=self.place(x, y, panel))
        return self

    def on_drawing(self, place):
        pixel = self.drawing.canvas.on_screen(place)
        return QPoint(round(pixel.real), round(pixel.imag))

    def stroke(self, start, end=None):
        """Click or drag on the drawing of a graph."""
        canvas = self.drawing.canvas
        QTest.mousePress(canvas, LEFT, pos=self.on_drawing(start))
        QTest.mouseRelease(canvas, LEFT, pos=self.on_drawing(end or start))
        return self

    def toggle(self, key):
        """Click an entry of a legend, or choose a hidden one from its menu."""
        for legend in self.figure.legend.all:
            hidden = [item.key for item in legend.hidden]
            if key in hidden:
                legend.more.menu().aboutToShow.emit()
                legend.more.menu().actions()[hidden.index(key)].trigger()
                return self
        QTest.mouseClick(next(entry for entry in self.figure.legend.entries if entry.item.key == key), LEFT)
        return self

    def legend(self):
        return [entry.accessibleName() for entry in self.figure.legend.entries]

    def push(self, text):
        """A button under the plots."""
        tools = self.window.centre.findChildren(QPushButton)
        next(tool for tool in tools if tool.text() == text and tool.isVisible()).click()
        return self

    def drawn(self, key, panel=0):
        return next(item for item in self.figure.views[panel].panel.items if item.key == key)


def recoverable(home):
    """The unsaved work that is on disk, newest first."""
    return [shelf.read(folder) for folder in shelf.folders_in(home / "unsaved")]


def without_style(document):
    """A figure also carries the style in which it was exported."""
    return replace(document, paper={})
