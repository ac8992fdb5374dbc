"""Small widgets that the panels share."""

import html
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QRadioButton,
    QStyle,
    QStyleOptionButton,
    QVBoxLayout,
    QWidget,
)

from ricci_gui.engine.support.errors import Remedy
from ricci_gui.plots.description import Note
from ricci_gui.plots.markup import to_html
from ricci_gui.views.widgets.theme import ink, is_dark


def configured[Widget: QWidget](widget: Widget, **properties: object) -> Widget:
    """With Qt properties set by name; Qt's type stubs leave the inherited ones out of constructors."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def label(text: str = "", rich: bool = False, muted: bool = False, wrap: bool = True) -> QLabel:
    """Qt never guesses the format, so a user's text is never taken for markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    if muted:
        made.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return made


def tooltip(text: str) -> str:
    return f"<span>{html.escape(text)}</span>"


def with_native_keys(text: str) -> str:
    """As this system writes them: on macOS, Ctrl+K is ⌘K."""
    native = QKeySequence.SequenceFormat.NativeText
    return re.sub(r"Ctrl\+(Shift\+)?\w\b", lambda keys: QKeySequence(keys[0]).toString(native), text)


def _outline(owner: QCheckBox | QRadioButton, indicator: QStyle.SubElement, percent_round: int) -> None:
    """The style draws its outline darker than the window, where the dark theme loses it."""
    if is_dark():
        option = QStyleOptionButton()
        owner.initStyleOption(option)
        box = owner.style().subElementRect(indicator, option, owner).adjusted(0, 0, -1, -1)
        with QPainter(owner) as painter:
            painter.setPen(QColor(ink("muted")))
            painter.drawRoundedRect(box, percent_round, percent_round, Qt.SizeMode.RelativeSize)


class CheckBox(QCheckBox):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        _outline(self, QStyle.SubElement.SE_CheckBoxIndicator, percent_round=0)


class RadioButton(QRadioButton):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        _outline(self, QStyle.SubElement.SE_RadioButtonIndicator, percent_round=100)


def button(text: str, action: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.setToolTip(with_native_keys(tip))
    made.clicked.connect(lambda: action())
    return made


def stack(
    layout: QBoxLayout, *parts: QWidget | QBoxLayout | None, margin: int = 0, spacing: int = 6
) -> QBoxLayout:
    """Fill a layout; None is a stretch."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


def row(*parts: QWidget | QBoxLayout | None) -> QBoxLayout:
    return stack(QHBoxLayout(), *parts)


def ask_where(parent: QWidget, title: str, proposed: Path, kinds: Mapping[str, str]) -> Path | None:
    """A path to save to. The dialog adds the suffix itself, so its check for overwriting sees it."""
    dialog = QFileDialog(parent, title, str(proposed), acceptMode=QFileDialog.AcceptMode.AcceptSave)
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


class Links(QLabel):
    """Rich text whose links can be reached by keyboard."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setAccessibleName(name)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
        self.setVisible(bool(text))


class Notes(Links):
    """Reasons and notices, each followed by its remedies."""

    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.remedies: list[Remedy] = []
        self.linkActivated.connect(self._choose)

    def _choose(self, index: str) -> None:
        self.chosen.emit(self.remedies[int(index)].changes)

    def show_notes(self, notes: Iterable[Note], between: str = "<br>") -> None:
        self.remedies = []
        lines = []
        for note in notes:
            links = [
                f'<a href="{len(self.remedies) + i}" style="color:{ink("blue")}">{html.escape(r.label)}</a>'
                for i, r in enumerate(note.remedies)
            ]
            self.remedies += note.remedies
            lines.append(f"{to_html(note.text)} {' · '.join(links)}")
        self.show_text(between.join(lines))


Actions = Sequence[tuple[str, Callable[[], object]]]  # buttons, by their titles


class Banner(QFrame):
    """A message above the plots, with buttons. Nothing modal appears during exploration."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.text = label()
        self.buttons: list[QPushButton] = []
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._row = row(None)
        self.tables = label(rich=True)
        self.tables.setMinimumWidth(50)
        stack(QVBoxLayout(self), self.text, self.tables, self._row, margin=8)
        self.hide()

    def show_tables(self, tables: Mapping[str, Sequence[Sequence[str]]]) -> None:
        """Of plain text, by their titles, side by side under the message."""

        def table(rows: Sequence[Sequence[str]]) -> str:
            lines = (
                "".join(f"<td>{html.escape(cell)}&nbsp;&nbsp;&nbsp;</td>" for cell in cells) for cells in rows
            )
            return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"

        cells = "".join(
            f'<td style="padding-right:30px"><b>{title}</b>{table(rows)}</td>'
            for title, rows in tables.items()
            if rows
        )
        self.tables.setText(f"<table><tr>{cells}</tr></table>")
        self.tables.show()

    def tell(self, text: str, actions: Actions = (), colour: str = "red") -> None:
        for old in self.buttons:
            self._row.removeWidget(old)
            old.hide()
            old.deleteLater()
        self.text.setText(text[:1200])
        self.tables.hide()
        self.buttons = [button(title.replace("&", "&&"), action) for title, action in actions]
        for index, made in enumerate(self.buttons):
            made.setMinimumWidth(min(made.sizeHint().width(), 80))
            self._row.insertWidget(index, made)
        sheet = f"Banner {{ border-left: 4px solid {ink(colour)}; background: #22{ink(colour)[1:]}; }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)
        self.show()
