"""Presenting: one slide at a time, full screen, in large type, with its sliders still live."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QPalette, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from ricci_gui.document import SELECTED, Document, Slide, SlideKind
from ricci_gui.plots.markup import to_html
from ricci_gui.plots.tabs import TABS
from ricci_gui.plots.typeset import caption_html
from ricci_gui.scenes.scene import Scene, scene_of
from ricci_gui.scenes.slides import rows_on_stage, rule_on, subject_of
from ricci_gui.scenes.words import filled
from ricci_gui.views.canvas.pages import Pages
from ricci_gui.views.panels.inspector import Inspector
from ricci_gui.views.panels.side_panel import SidePanel
from ricci_gui.views.state.live import Live
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import Banner, label, row, stack
from ricci_gui.views.widgets.code_box import fixed_font
from ricci_gui.views.widgets.controls import NumberControl
from ricci_gui.views.widgets.form import Form
from ricci_gui.views.widgets.player import Player
from ricci_gui.views.widgets.pointer import Pointer
from ricci_gui.views.widgets.tab_bar import TabBar
from ricci_gui.views.widgets.theme import ink

_KEYS = (
    "← → slides · O opens all controls · B back to the slide · K plays · + − slider · P pointer · Esc leaves"
)
_SIDE_WIDTH, _INSPECTOR_WIDTH = 17, 21  # in font sizes
# A rule's font size times its columns, and times its lines, as shares of the stage.
_RULE_WIDTH, _RULE_HEIGHT = 0.75, 0.5
_FONTS = 1.75, 1.15  # of the title and the caption, beside the usual size
_TEXT_FONTS = 2.6, 1.7  # the same, on a slide of text


class Stage(QWidget):
    """What is changed here changes the picture, and never the saved slide."""

    closed = Signal()

    def __init__(self, parent: QWidget, slides: Sequence[Slide], first: int, state: Document) -> None:
        """`state` is that of the first slide, or what the speaker had made of it."""
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Presentation")
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.slides = slides
        self.index = first
        self.scene: Scene | None = None
        self.session = Session(self, state)
        self._type = 0.0, ink("text")
        self.live = Live(self, lambda document: self._make(self.slides[self.index], document))
        self.ahead = Lane(self)
        self._formulas = Lane(self)
        self.is_open = False  # whether every control shows
        self._is_explaining = False
        self.session.is_drawing = lambda: self.live.foreground.is_busy
        self.title = label(rich=True)
        self.caption = label(rich=True)
        self._place = label(muted=True, wrap=False)
        self.banner = Banner("Error")
        self.form = Form(self.session, across=True)
        self.pages = Pages(self.session, on_stage=True)
        self._lay_out()
        self.pointer = Pointer(self)
        self.player = Player(self, self.session)
        self.session.changed.connect(self._request)
        self.session.refused.connect(self._fail)
        self.live.arrived.connect(self._show)
        self.live.failed.connect(self._fail)
        self.live.settled.connect(self._look_ahead)
        self.pages.explained.connect(self._explain)
        for keys, action in {
            "Right Down PgDown Space": partial(self.turn, 1),
            "Left Up PgUp Backspace": partial(self.turn, -1),
            "Home": partial(self.turn, -len(slides)),
            "End": partial(self.turn, len(slides)),
            "Esc": self.close,
            "O": self._open_controls,
            "B": self.go_back,
            "K": lambda: self.player.toggle(self.scene),
            "P": lambda: setattr(self.pointer, "is_on", not self.pointer.is_on),
            "+ =": partial(self._nudge, 1),
            "-": partial(self._nudge, -1),
        }.items():
            shortcut = QShortcut(self)
            shortcut.setKeys([QKeySequence(key) for key in keys.split()])
            shortcut.activated.connect(action)

    def _lay_out(self) -> None:
        self.subject = label(rich=True, muted=True)
        self.rule = label(wrap=False)
        self.side = SidePanel(self.session, can_edit=False)
        self.side.notices.chosen.connect(self.session.assign)
        self.tabs = TabBar(self.session)
        self.views = Form(self.session, across=True)
        self.views.declare([tab.view for tab in TABS.values() if tab.view])
        self.inspector = Inspector(self._formulas)
        plots = stack(QVBoxLayout(), row(self.tabs, None, self.views), self.pages)
        plots.setStretch(1, 1)
        self._middle = QWidget()
        stack(QHBoxLayout(self._middle), self.side, self.rule, plots, self.inspector, spacing=12).setStretch(
            2, 1
        )
        below = row(self.subject, self._place)
        below.setStretch(0, 1)
        parts = self.title, self.banner, self._middle, self.caption, self.form
        self._layout = stack(QVBoxLayout(self), None, *parts, None, below)
        self._layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)  # never past the screen

    @property
    def slide(self) -> Slide:
        return self.slides[self.index]

    def _is_text(self, slide: Slide) -> bool:
        return slide.kind is SlideKind.TEXT and not self.is_open

    def _make(self, slide: Slide, document: Document) -> tuple[Scene | None, str, str]:
        size, colour = self._type
        is_text = self._is_text(slide)
        title_scale, caption_scale = _TEXT_FONTS if is_text else _FONTS
        return (
            None if is_text else scene_of(document, self._is_explaining),
            caption_html(slide.title, colour, title_scale * size),
            caption_html(
                "" if self.is_open else filled(slide.caption, document), colour, caption_scale * size
            ),
        )

    def _open_controls(self) -> None:
        """A slide of text borrows the state of the next plot."""
        if self._is_text(self.slide):
            later_first = [*self.slides[self.index :], *reversed(self.slides[: self.index])]
            plots = (slide for slide in later_first if slide.kind is not SlideKind.TEXT)
            self.session.document = next(plots, self.slide).state
        self.is_open = True
        self._enter()

    def _explain(self, key: str) -> None:
        """A second click on the same bound puts its statement away."""
        self._is_explaining = not self._is_explaining or self.session.document.value(SELECTED) != key
        self.session.document = self.session.document.with_value(SELECTED, key)
        self._enter()

    def go_back(self) -> None:
        """To the slide as it was saved."""
        self.player.halt()
        self.side.player.halt()
        self.session.flush()
        self.live.cancel()
        self.scene = None
        self.session.document = self.slide.state
        self._is_explaining = False
        self.is_open = False
        self._enter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """After Enter a box gives up the focus, or it would keep the arrows and the letters."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.setFocus()
        super().keyPressEvent(event)

    def resizeEvent(self, event: object) -> None:
        self.restyle()

    def restyle(self) -> None:
        size = max(min(self.height() / 40, self.width() / 66), 11)
        scales = {self._place: 0.62, self.subject: 0.8, self.pages.table: 0.9, self.inspector: 0.85}
        self._set_sizes(size, {self: 1, **scales, **dict.fromkeys((self.side, self.tabs, self.views), 0.75)})
        self.side.setFixedWidth(round(_SIDE_WIDTH * size))
        self.inspector.setFixedWidth(round(_INSPECTOR_WIDTH * size))
        self._layout.setContentsMargins(*(round(share * size) for share in (1.8, 0.9, 1.8, 0.3)))
        self._type = (size, ink("text"))
        self.pages.figure.zoom = size / 11
        self.form.declare(())
        self._enter()

    def turn(self, by: int) -> None:
        index = min(max(self.index + by, 0), len(self.slides) - 1)
        if index != self.index:
            self.index = index
            self.go_back()

    @staticmethod
    def _set_sizes(size: float, scales: Mapping[Any, float]) -> None:
        for widget, scale in scales.items():
            font = widget.font()
            font.setPixelSize(round(scale * size))
            widget.setFont(font)

    def _show_rule(self, text: str) -> None:
        lines = text.expandtabs(4).splitlines() or [""]
        font = fixed_font()
        fitting = min(
            _RULE_WIDTH * self.width() / max(*map(len, lines), 1), _RULE_HEIGHT * self.height() / len(lines)
        )
        font.setPixelSize(max(round(min(self._type[0], fitting)), 1))
        self.rule.setFont(font)
        self.rule.setText("\n".join(lines))
        self.rule.setVisible(bool(text))

    def _arrange(self) -> None:
        is_text = self._is_text(self.slide)
        scales = _TEXT_FONTS if is_text else _FONTS
        self._set_sizes(self._type[0], dict(zip((self.title, self.caption), scales, strict=True)))
        for widget in (self.side, self.tabs, self.views):
            widget.setVisible(self.is_open)
        self.form.setVisible(not self.is_open)
        self.inspector.setVisible(self._is_explaining)
        self._middle.setVisible(not is_text)
        self.subject.setVisible(not is_text)
        self._show_rule("" if self.is_open else rule_on(self.slide))
        for place, stretch in ((0, is_text), (3, not is_text), (6, 2 * is_text)):
            self._layout.setStretch(place, int(stretch))
        self._layout.setSpacing(round(self._type[0]) if is_text else 6)

    def _enter(self) -> None:
        self._arrange()
        self.form.declare(self.slide.sliders)
        for control in self.form.controls.values():
            if isinstance(control, NumberControl):
                control.box.setStyleSheet(
                    f"border: 1px solid {ink('faint')}; font-size: {self._type[0]:.0f}px"
                )
                control.box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        place = f"{self.index + 1} / {len(self.slides)}"
        self._place.setText(place if self.index and not self.is_open else f"{_KEYS}      {place}")
        self._request()

    def _nudge(self, steps: int) -> None:
        sliders = [control for control in self.form.controls.values() if isinstance(control, NumberControl)]
        for control in [control for control in sliders if control.slider.hasFocus()] or sliders[:1]:
            control.step(steps)

    def _refresh_controls(self) -> None:
        document = self.session.document
        self.form.refresh(document, self.scene)
        if self.is_open:
            self.tabs.refresh()
            self.side.refresh()
            self.views.refresh(document, self.scene, lambda option: option is document.tab.view)

    def _request(self) -> None:
        self._refresh_controls()
        self.live.request(self.session.document)

    def _show(self, made: tuple[Scene | None, str, str]) -> None:
        self.scene, title, caption = made
        self.banner.hide()
        self.title.setText(title)
        self.caption.setText(caption)
        self.caption.setVisible(bool(caption))
        self._refresh_controls()
        if self.scene:
            self._show_scene(self.scene)
        self.session.flush()

    def _show_scene(self, scene: Scene) -> None:
        figure = scene.figure
        self.pages.show_figure(
            figure if self.is_open else replace(figure, rows=rows_on_stage(scene.document, figure))
        )
        self.subject.setText(to_html(subject_of(scene.document)))
        if self.is_open:
            self.side.show_scene(scene)
        if scene.explanation:
            self.inspector.show_explanation(scene.explanation)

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
        self.side.player.halt()
        self.session.flush()
        for worker in (self.live, self.ahead, self._formulas):
            worker.close()
        self.closed.emit()
