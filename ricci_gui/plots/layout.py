"""Where a figure's panels stand. The screen, matplotlib, its script and pgfplots all read this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    """From the top left, in a grid of equal rows and equal columns."""

    row: int
    column: int
    rows: int = 1
    columns: int = 1


@dataclass(frozen=True)
class Layout:
    cells: tuple[Cell, ...]  # one for each panel

    @staticmethod
    def for_count(panels: int) -> Layout:
        """A nearly square grid. Of three panels, the first takes a whole column."""
        if panels == 3:
            return Layout((Cell(0, 0, rows=2), Cell(0, 1), Cell(1, 1)))
        columns = math.ceil(math.sqrt(panels))
        return Layout(tuple(Cell(*divmod(index, columns)) for index in range(panels)))

    @staticmethod
    def flowing(widths: Sequence[int], columns: int) -> Layout:
        """Row by row, with each panel so many columns wide."""
        cells = []
        row = 0
        column = 0
        for width in (min(width, columns) for width in widths):
            if column + width > columns:
                row += 1
                column = 0
            cells.append(Cell(row, column, columns=width))
            column += width
        return Layout(tuple(cells))

    @property
    def rows(self) -> int:
        return max((cell.row + cell.rows for cell in self.cells), default=1)

    @property
    def columns(self) -> int:
        return max((cell.column + cell.columns for cell in self.cells), default=1)
