"""A small table under the plots, in which a click takes a line."""

from PySide6.QtCore import Signal

from ricci_gui.plots.description import Alternative, Comparison
from ricci_gui.plots.markup import to_html
from ricci_gui.views.widgets.basics import Links
from ricci_gui.views.widgets.theme import ink


class ComparisonView(Links):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Comparison")
        self.lines: tuple[Alternative, ...] = ()
        self.linkActivated.connect(self._choose)

    def _choose(self, index: str) -> None:
        self.chosen.emit(self.lines[int(index)].changes)

    def _row(self, index: int) -> str:
        line = self.lines[index]
        title = to_html(line.title)
        if line.changes:
            title = f'<a href="{index}" style="color:{ink("blue")}">{title}</a>'
        cells = "".join(f'<td align="right">{to_html(cell)}</td>' for cell in line.cells)
        return f"<tr><td>{title}</td>{cells}</tr>"

    def show_comparison(self, comparison: Comparison | None) -> None:
        if comparison is None:
            return self.show_text("")
        self.lines = comparison.lines
        header = "".join(
            f'<td align="right" style="color:{ink("muted")}">{to_html(title)}</td>'
            for title in comparison.header
        )
        rows = "".join(map(self._row, range(len(self.lines))))
        return self.show_text(
            f'<table align="center" width="90%" cellpadding="1"><tr><td></td>{header}</tr>{rows}</table>'
        )
