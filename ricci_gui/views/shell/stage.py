"""Presenting: one slide at a time, full screen, in large type, with its sliders still live."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QColor, QCursor, QKeySequence, QPainter, QPalette, QShortcut
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ricci_gui.document import Document, Slide
from ricci_gui.plots.typeset import caption_html
from ricci_gui.scenes.scene import Scene, scene_of
from ricci_gui.scenes.words import filled
from ricci_gui.views.canvas.pages import Pages
from ricci_gui.views.state.live import Live
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import Banner, label, row, stack
from ricci_gui.views.widgets.controls import NumberControl
from ricci_gui.views.widgets.form import Form
from ricci_gui.views.widgets.player import Player
from ricci_gui.views.widgets.theme import ink

_KEYS = "← → slides · K plays · P pointer · + − slider · Esc leaves"


class _Pointer(QWidget):
    """A translucent disc that follows the mouse, and fades when it rests."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(64, 64)
        self.hide()
        self.is_on = True
        self._last = QCursor.pos()
        self._rested = 1000
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._follow)
        self._timer.start()

    def _follow(self) -> None:
        self._rested = self._rested + 1 if QCursor.pos() == self._last else 0
        self._last = QCursor.pos()
        self.setVisible(self.is_on and self._rested < 160)
        if self._rested == 0:
            self.move(self.window().mapFromGlobal(self._last) - QPoint(32, 32))
            self.raise_()

    def paintEvent(self, event: object) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(255, 190, 0, 95))
        painter.drawEllipse(self.rect())


class Stage(QWidget):
    """Sliders moved here change the picture, and never the saved slide."""

    closed = Signal()

    def __init__(self, parent: QWidget, slides: Sequence[Slide], first: int = 0) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Presentation")
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.slides = slides
        self.index = first
        self.scene: Scene | None = None
        self.session = Session(self, slides[first].state)
        self._type = 0.0, ink("text")
        self.live = Live(self, lambda document: self._make(self.slides[self.index], document))
        self.ahead = Lane(self)
        self.session.is_drawing = lambda: self.live.foreground.is_busy
        self.title = label(rich=True)
        self.caption = label(rich=True)
        self._place = label(muted=True, wrap=False)
        self.banner = Banner("Error")
        self.form = Form(self.session, across=True)
        self.pages = Pages(self.session, on_stage=True)
        self._layout = stack(
            QVBoxLayout(self),
            self.title,
            self.banner,
            self.pages,
            self.caption,
            self.form,
            row(None, self._place),
        )
        self._layout.setStretch(2, 1)
        self.pointer = _Pointer(self)
        self.player = Player(self, self.session)
        self.session.changed.connect(self._request)
        self.session.refused.connect(self._fail)
        self.live.arrived.connect(self._show)
        self.live.failed.connect(self._fail)
        self.live.settled.connect(self._look_ahead)
        for keys, action in {
            "Right Down PgDown Space": partial(self.turn, 1),
            "Left Up PgUp Backspace": partial(self.turn, -1),
            "Home": partial(self.turn, -len(slides)),
            "End": partial(self.turn, len(slides)),
            "Esc": self.close,
            "K": lambda: self.player.toggle(self.scene),
            "P": lambda: setattr(self.pointer, "is_on", not self.pointer.is_on),
            "+ =": partial(self._nudge, 1),
            "-": partial(self._nudge, -1),
        }.items():
            shortcut = QShortcut(self)
            shortcut.setKeys([QKeySequence(key) for key in keys.split()])
            shortcut.activated.connect(action)

    def _make(self, slide: Slide, document: Document) -> tuple[Scene, str, str]:
        size, colour = self._type
        scene = scene_of(document)
        return (
            scene,
            caption_html(slide.title, colour, 1.75 * size),
            caption_html(filled(slide.caption, document), colour, 1.15 * size),
        )

    def resizeEvent(self, event: object) -> None:
        self.restyle()

    def restyle(self) -> None:
        size = max(min(self.height() / 40, self.width() / 66), 11)
        for widget, scale in (
            (self, 1),
            (self.title, 1.75),
            (self.caption, 1.15),
            (self._place, 0.62),
            (self.pages.table, 0.72),
        ):
            font = widget.font()
            font.setPixelSize(round(scale * size))
            widget.setFont(font)
        self._layout.setContentsMargins(*(round(share * size) for share in (1.8, 0.9, 1.8, 0.3)))
        self._type = (size, ink("text"))
        self.pages.figure.zoom = size / 11
        self.form.declare(())
        self._enter()

    def turn(self, by: int) -> None:
        index = min(max(self.index + by, 0), len(self.slides) - 1)
        if index != self.index:
            self.player.halt()
            self.session.flush()
            self.live.cancel()
            self.index = index
            self.scene = None
            self.session.document = self.slides[index].state
            self._enter()

    def _enter(self) -> None:
        slide = self.slides[self.index]
        self.form.declare(slide.sliders)
        for control in self.form.controls.values():
            if isinstance(control, NumberControl):
                control.box.setStyleSheet(
                    f"border: 1px solid {ink('faint')}; font-size: {self._type[0]:.0f}px"
                )
                control.box.returnPressed.connect(control.box.clearFocus)  # or it keeps the arrow keys
                control.box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        place = f"{self.index + 1} / {len(self.slides)}"
        self._place.setText(place if self.index else f"{_KEYS}      {place}")
        self._request()

    def _nudge(self, steps: int) -> None:
        sliders = [control for control in self.form.controls.values() if isinstance(control, NumberControl)]
        for control in [control for control in sliders if control.slider.hasFocus()] or sliders[:1]:
            control.step(steps)

    def _request(self) -> None:
        self.form.refresh(self.session.document, self.scene)
        self.live.request(self.session.document)

    def _show(self, made: tuple[Scene, str, str]) -> None:
        self.scene, title, caption = made
        self.banner.hide()
        self.title.setText(title)
        self.caption.setText(caption)
        self.caption.setVisible(bool(caption))
        self.form.refresh(self.session.document, self.scene)
        self.pages.show_figure(self.scene.figure)
        self.session.flush()

    def _fail(self, error: Exception) -> None:
        self.banner.tell(getattr(error, "cause", str(error)))

    def _look_ahead(self) -> None:
        """The engine remembers what it computes, so making the next slides once is enough."""
        if not self.ahead.is_busy:
            for slide in self.slides[self.index + 1 : self.index + 3]:
                self.ahead.submit(partial(self._make, slide, slide.state))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.player.halt()
        self.live.close()
        self.ahead.close()
        self.closed.emit()
