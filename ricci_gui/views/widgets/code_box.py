"""A box for a rule's text, with highlighting, line numbers, and a mark on one line."""

import re

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QKeyEvent,
    QPainter,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from ricci_gui.engine.rules.functions import BUILTINS, CHOICES
from ricci_gui.engine.rules.syntax import DECLARATIONS
from ricci_gui.views.widgets.theme import ink

# On macOS Qt calls the Control key Meta, and Cmd+Tab belongs to the system.
_CONTROL = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier
_INDENT = "    "
_QUOTES = '"""'
_KEYWORDS = (
    "def",
    "return",
    "if",
    "elif",
    "else",
    "for",
    "in",
    "and",
    "or",
    "not",
    "break",
    "continue",
    "pass",
)
_MARK_ALPHA = 60
_GUTTER = "9999"  # is as wide as this
_IN_CODE, _IN_DOCSTRING = 0, 1  # how a line ends


def _any_of(*words: str) -> str:
    return rf"\b(?:{'|'.join(words)})\b"


_COLOURS = {  # a later one is painted over an earlier one
    _any_of(*BUILTINS): "indigo",
    _any_of(*_KEYWORDS): "blue",
    _any_of(*CHOICES): "pink",
    _any_of(*DECLARATIONS, "start", "observable"): "green",
    r"\"[^\"]*\"|'[^']*'|#.*": "muted",
}


def fixed_font() -> QFont:
    return QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        was_in_docstring = self.previousBlockState() == _IN_DOCSTRING
        opens_or_closes = text.count(_QUOTES) % 2 == 1
        self.setCurrentBlockState(_IN_DOCSTRING if was_in_docstring != opens_or_closes else _IN_CODE)
        if was_in_docstring or _QUOTES in text:
            self.setFormat(0, len(text), QColor(ink("muted")))
            return
        for pattern, colour in _COLOURS.items():
            for match in re.finditer(pattern, text):
                self.setFormat(match.start(), len(match[0]), QColor(ink(colour)))


class _Gutter(QWidget):
    def __init__(self, box: CodeBox) -> None:
        super().__init__(box)
        self._box = box

    def paintEvent(self, event: object) -> None:
        box = self._box
        block = box.firstVisibleBlock()
        space = self.fontMetrics().averageCharWidth()
        with QPainter(self) as painter:
            while block.isValid():
                top = round(box.blockBoundingGeometry(block).translated(box.contentOffset()).top())
                if top > self.height():
                    break
                line = block.blockNumber() + 1
                painter.setPen(QColor(ink("red" if line == box.marked_line else "muted")))
                place = QRect(0, top, self.width() - space, self.fontMetrics().height())
                painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(line))
                block = block.next()


class CodeBox(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.marked_line = 0
        self.setFont(fixed_font())
        self.setAcceptDrops(False)  # a dropped file is the window's to open
        self._highlighter = _Highlighter(self.document())
        self._gutter = _Gutter(self)
        self.setViewportMargins(self.fontMetrics().horizontalAdvance(_GUTTER), 0, 0, 0)
        self.updateRequest.connect(lambda *_: self._gutter.update())

    def typed(self) -> str:
        """As it is, where `toPlainText` would change some spaces."""
        return self.document().toRawText().replace("\u2029", "\n")

    def mark(self, line: int) -> None:
        """Lines count from 1, and 0 marks none."""
        self.marked_line = line
        block = self.document().findBlockByNumber(line - 1)
        marks = []
        if block.isValid():
            shade = QColor(ink("red"))
            shade.setAlpha(_MARK_ALPHA)
            style = QTextCharFormat()
            style.setBackground(shade)
            style.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(QTextEdit.ExtraSelection())
            marks[0].format = style
            marks[0].cursor = QTextCursor(block)
        self.setExtraSelections(marks)
        self._gutter.update()

    def restyle(self) -> None:
        self._highlighter.rehighlight()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        inside = self.contentsRect()
        self._gutter.setGeometry(inside.left(), inside.top(), self.viewportMargins().left(), inside.height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Tab indents, Backspace takes an indent away, and a new line keeps it. Ctrl+Tab leaves the box."""
        cursor = self.textCursor()
        before = cursor.block().text()[: cursor.positionInBlock()]
        is_plain = not event.modifiers() & _CONTROL
        if is_plain and event.key() == Qt.Key.Key_Tab:
            cursor.clearSelection()
            cursor.insertText(_INDENT)
        elif is_plain and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            indent = before[: len(before) - len(before.lstrip())]
            if before.rstrip().endswith(":"):
                indent += _INDENT
            cursor.insertText("\n" + indent)
            self.ensureCursorVisible()
        elif event.key() == Qt.Key.Key_Backspace and before.isspace() and not cursor.hasSelection():
            count = (len(before) - 1) % len(_INDENT) + 1
            cursor.movePosition(QTextCursor.MoveOperation.Left, QTextCursor.MoveMode.KeepAnchor, count)
            cursor.removeSelectedText()
        elif event.key() == Qt.Key.Key_Tab:
            self.focusNextChild()
        else:
            super().keyPressEvent(event)
