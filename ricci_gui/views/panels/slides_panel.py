"""The list of slides, and the editor for the selected one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QTextCharFormat, QTextDocument
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QListWidget,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from ricci_gui.document import Document, Slide, SlideKind
from ricci_gui.engine.analysis.settings import ACCURACY, BURN_IN, CURSOR, EPSILON, LENGTH
from ricci_gui.engine.importing.choices import LAG
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.support.parameters import Choice, Number, Parameter
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.plots.typeset import unset_formulas
from ricci_gui.scenes.words import live_names, unknown_names
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import button, configured, label, row, stack
from ricci_gui.views.widgets.theme import ink

_STAGE_SETTINGS = (CURSOR, EPSILON, BURN_IN, LENGTH, ACCURACY)
_FIRST_SLIDERS = 2
_KINDS = {SlideKind.PLOTS: "Plots", SlideKind.RULE: "Plots and the rule", SlideKind.TEXT: "Text alone"}


def _may_stay_live(model: Model) -> list[Parameter]:
    return [p for p in (*model.parameters, *_STAGE_SETTINGS) if isinstance(p, Number | Choice) and p.on_stage]


def slide_of(document: Document, kind: SlideKind = SlideKind.PLOTS) -> Slide:
    """The present state, with the model's first sliders live, and the cursor where it matters."""
    if kind is SlideKind.TEXT or document.is_composing:
        return Slide("", "", (), document.state(), kind)
    model = document.model
    numbers = [
        p
        for p in model.parameters
        if isinstance(p, Number)
        and p.on_stage
        and p.relevant(document.parameters)
        and (p is not LAG or document.value(p) > 1)
    ]
    sliders = numbers[:_FIRST_SLIDERS]
    if document.tab.plays:
        sliders.append(CURSOR)
    return Slide(
        document.summary() if model.is_from_file else model.title, "", tuple(sliders), document.state()
    )


class SlidesPanel(QWidget):
    presented = Signal(int)

    def __init__(self, session: Session, lane: Lane) -> None:
        super().__init__()
        self._session = session
        self._is_showing = False
        self._gesture = object()
        self._offered: list[Parameter] = []
        self._lane = lane
        self.warning = label()
        self.list = configured(
            QListWidget(),
            accessibleName="Slides",
            toolTip="Double-click or press Enter to go to a slide's state",
        )
        self.title = configured(QLineEdit(), placeholderText="Title", accessibleName="Slide title")
        self.caption = configured(QPlainTextEdit(), accessibleName="Slide caption", tabChangesFocus=True)
        self.caption.setPlaceholderText(
            r"Caption. Write formulas as $\kappa_k$, and live numbers as [first_positive]."
        )
        self.sliders = configured(QListWidget(), accessibleName="Sliders on stage")
        for short in (self.caption, self.sliders):
            short.setMaximumHeight(6 * self.fontMetrics().height())
        for listing in (self.list, self.sliders):
            listing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.caption.textChanged.connect(self._check_formulas)
        self.kind = configured(QComboBox(), accessibleName="What the slide shows")
        for kind, title in _KINDS.items():
            self.kind.addItem(title, kind.value)
        self.kind.activated.connect(lambda: self._change(kind=SlideKind(self.kind.currentData())))
        self.numbers = QPushButton("Insert a number")
        self.numbers.setMenu(QMenu(self))
        self.numbers.menu().aboutToShow.connect(self._list_numbers)
        self.up, self.down = button("Up", lambda: self._move(-1)), button("Down", lambda: self._move(1))
        self.remove = button("Remove", self._remove)
        self.go = button("Go to", self._go, "Put this slide's state in the window")
        self.recapture = button(
            "Update",
            lambda: self._change(state=session.document.state()),
            "Put the window's state in this slide",
        )
        self.present = button(
            "Present", lambda: self.presented.emit(self.list.currentRow()), "From this slide (Shift+F5)"
        )
        stack(
            QVBoxLayout(self),
            self.list,
            row(
                button("Add", self.add, "Add the present state as a slide (Ctrl+Shift+N)"),
                self.go,
                self.recapture,
            ),
            row(self.up, self.down, self.remove),
            self.title,
            self.caption,
            row(self.kind, self.numbers),
            self.warning,
            label("Live on stage", muted=True),
            self.sliders,
            self.present,
            margin=6,
        )
        self.list.currentRowChanged.connect(self._select)
        self.list.itemActivated.connect(self._go)
        self.title.textChanged.connect(lambda text: self._change(title=text))
        self.caption.textChanged.connect(lambda: self._change(caption=self.caption.toPlainText()))
        self.sliders.itemChanged.connect(self._choose_sliders)

    def _edit(self, change: Callable[[list[Slide]], object], gesture: object = None) -> None:
        def edit(document: Document) -> Document:
            slides = list(document.slides)
            change(slides)
            return replace(document, slides=tuple(slides))

        self._session.edit(edit, gesture)

    def add(self, kind: SlideKind = SlideKind.PLOTS) -> None:
        self._session.flush()
        index = self.list.currentRow() + 1 or len(self._session.document.slides)
        self._edit(lambda slides: slides.insert(index, slide_of(self._session.document, kind)))
        self.list.setCurrentRow(index)
        self.title.setFocus()
        self.title.selectAll()

    def _remove(self) -> None:
        self._edit(lambda slides: slides.pop(self.list.currentRow()))

    def _move(self, by: int) -> None:
        index = self.list.currentRow()
        self._edit(lambda slides: slides.insert(index + by, slides.pop(index)))
        self.list.setCurrentRow(index + by)

    def _change(self, **changes: Any) -> None:
        index = self.list.currentRow()
        if self._is_showing or index < 0:
            return

        def change(slides: list[Slide]) -> None:
            if "state" in changes and changes["state"].model != slides[index].state.model:
                changes["sliders"] = slide_of(changes["state"]).sliders
            slides[index] = replace(slides[index], **changes)

        self._edit(change, None if "state" in changes else self._gesture)

    def _model(self) -> Model:
        document = self._session.document
        index = self.list.currentRow()
        return (document.slides[index].state if 0 <= index < len(document.slides) else document).model

    def _list_numbers(self) -> None:
        menu = self.numbers.menu()
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        for topic, titles in live_names(self._model()).items():
            submenu = menu.addMenu(topic)
            for name, title in titles.items():
                submenu.addAction(
                    f"{unicode_scripts(title)}\t[{name}]", partial(self.caption.insertPlainText, f"[{name}]")
                )

    def _check_formulas(self) -> None:
        caption = self.caption.toPlainText()
        unknown = unknown_names(caption, self._model())
        self.caption.setExtraSelections([self._marked(name) for name, _ in unknown])

        def tell(formulas: list[str]) -> None:
            warnings = [
                f"This formula cannot be set, and will show as typed: {formula}" for formula in formulas[:1]
            ]
            for name, close in unknown[:1]:
                hint = f" Did you mean {' or '.join(f'[{other}]' for other in close)}?" if close else ""
                warnings.append(f"[{name}] is no live number, and will show as typed.{hint}")
            self.warning.setText(" ".join(warnings))

        self._lane.cancel()
        self._lane.submit(lambda: unset_formulas(caption), tell)

    def _marked(self, name: str) -> QTextEdit.ExtraSelection:
        mark: Any = QTextEdit.ExtraSelection()
        mark.cursor = self.caption.document().find(f"[{name}]", 0, QTextDocument.FindFlag.FindCaseSensitively)
        mark.format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        mark.format.setUnderlineColor(QColor(ink("red")))
        return mark

    def _choose_sliders(self) -> None:
        ticks = (self.sliders.item(index).checkState() for index in range(self.sliders.count()))
        pairs = zip(self._offered, ticks, strict=True)
        self._change(sliders=tuple(parameter for parameter, tick in pairs if tick == Qt.CheckState.Checked))

    def _go(self) -> None:
        index = self.list.currentRow()
        self._session.turn_to(lambda document: document.showing(document.slides[index].state))

    def _select(self) -> None:
        self._gesture = object()
        self.refresh()

    def refresh(self) -> None:
        if self._is_showing:
            return
        self._is_showing = True
        slides = self._session.document.slides
        index = self.list.currentRow()
        titles = [f"{number}. {slide.title}" for number, slide in enumerate(slides, 1)]
        index = min(max(index, 0), len(slides) - 1)
        if titles != [self.list.item(i).text() for i in range(self.list.count())]:
            self.list.clear()
            self.list.addItems(titles)
            self.list.setCurrentRow(index)
        for widget in (
            self.title,
            self.caption,
            self.sliders,
            self.kind,
            self.numbers,
            self.go,
            self.recapture,
            self.remove,
            self.present,
        ):
            widget.setEnabled(bool(slides))
        self.up.setEnabled(index > 0)
        self.down.setEnabled(index < len(slides) - 1)
        self._show(slides[index] if slides else None)
        self._is_showing = False

    def _show(self, slide: Slide | None) -> None:
        title, caption = (slide.title, slide.caption) if slide else ("", "")
        if self.title.text() != title:
            self.title.setText(title)
        if self.caption.toPlainText() != caption:
            self.caption.setPlainText(caption)
        self.kind.setCurrentIndex(self.kind.findData(slide.kind.value) if slide else 0)
        offered = _may_stay_live(slide.state.model) if slide else []
        if offered != self._offered:
            self._offered = offered
            self.sliders.clear()
            self.sliders.addItems([unicode_scripts(f"{p.symbol}: {p.help}") for p in offered])
        for index, parameter in enumerate(offered):
            self.sliders.item(index).setCheckState(
                Qt.CheckState.Checked if slide and parameter in slide.sliders else Qt.CheckState.Unchecked
            )
