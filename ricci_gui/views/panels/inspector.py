"""The statement, hypotheses, constants and correction note of the selected result."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QTextBrowser

from ricci_gui.engine.bounds.declaration import STATUS_TEXT
from ricci_gui.export import tables
from ricci_gui.plots.markup import to_html
from ricci_gui.plots.series import sentence
from ricci_gui.plots.typeset import formula_lines
from ricci_gui.scenes.explaining import Explanation
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.widgets.basics import configured
from ricci_gui.views.widgets.theme import ink


def _table(pairs: list[tuple[str, str]]) -> str:
    lines = (
        f'<tr><td>{to_html(name)}</td><td align="right">{to_html(value)}</td></tr>'
        for name, value in pairs
        if value
    )
    return f'<table width="100%" cellpadding="2">{"".join(lines)}</table>'


def _check(hypothesis: str, failure: str | None) -> str:
    if failure:
        return f'<span style="color:{ink("red")}">✗</span> {to_html(f"{hypothesis}: {failure}")}'
    return f'<span style="color:{ink("green")}">✓</span> {to_html(hypothesis)}'


class Inspector(QTextBrowser):
    def __init__(self, lane: Lane) -> None:
        super().__init__()
        configured(self, accessibleName="Inspector", frameShape=QFrame.Shape.NoFrame, openLinks=False)
        self.document().setDocumentMargin(10)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n" * 36))
        self._lane = lane
        self._html = ""
        self._explanation: Explanation | None = None
        self._formula: tuple[object, str] = None, ""

    def show_explanation(self, explanation: Explanation) -> None:
        self._explanation = explanation
        result = explanation.result
        wanted = result and (
            result.formula,
            ink("text"),
            1.1 * self.fontMetrics().height(),
            self.width() - 40,
        )
        if wanted and wanted != self._formula[0]:
            # Setting a formula takes tens of milliseconds, so the text does not wait for it.
            self._formula = wanted, ""
            self._lane.cancel()
            self._lane.submit(lambda: (wanted, formula_lines(*wanted)), self._show_formula)
        text = self._text(explanation)
        if text != self._html:
            position = self.verticalScrollBar().value()
            self._html = text
            self.setHtml(text)
            self.verticalScrollBar().setValue(position)

    def _show_formula(self, formula: tuple[object, str]) -> None:
        self._formula = formula
        if self._explanation:
            self.show_explanation(self._explanation)

    def _text(self, explanation: Explanation) -> str:
        result = explanation.result
        constants = _table(list(explanation.constants))
        if result is None:
            return (
                f'<h3>This chain</h3>{constants}<p style="color:{ink("muted")}">Click a dashed curve, or '
                "a row of the Bounds tab, to see its statement.</p>"
            )
        status = ink("muted" if result.status in ("as printed", "classical") else "red")
        parts = [
            f"<h3>{to_html(result.label)}</h3><p "
            f'style="color:{status}">{sentence(STATUS_TEXT[result.status])}.</p><p>{self._formula[1]}</p>'
        ]
        if result.note:
            parts.append(f"<p>{to_html(result.note)}</p>")
        if explanation.hypotheses:
            parts.append(
                "<h4>Hypotheses</h4>" + "<br>".join(_check(*pair) for pair in explanation.hypotheses)
            )
        if explanation.constants:
            parts.append(f"<h4>Constants</h4>{constants}")
        for cells in map(tables.cells, explanation.rows):
            heading = f"{cells.quantity} at {cells.at}" if cells.at else cells.quantity
            numbers = list(zip(tables.HEADER, cells, strict=True))[tables.NUMBERS]
            parts += [f"<h4>{to_html(sentence(heading))}</h4>", _table(numbers)]
            if cells.reason:
                parts.append(f"<p>{to_html(cells.reason)}</p>")
        return "".join(parts)
