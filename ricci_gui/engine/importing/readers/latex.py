"""The matrices and tables of a LaTeX text, as lists of rows."""

import re
from typing import Any

from ricci_gui.engine.importing.readers.cells import is_number
from ricci_gui.engine.importing.readers.literal_values import number_in, scaled
from ricci_gui.engine.support.errors import InputError, quoted

FIRST_LETTERS = 2_000  # by which a text's language is told
_ENVIRONMENT = re.compile(
    r"(?s)(?:\\[dt]?frac\{?(\d+)\}?\{?(\d+)\}?\s*(?:\\left.)?\s*)?"  # a factor before it
    r"\\begin\{(\w*matrix\*?|array|tabular)\}(?:\[\w\]|\{[lcr|@{} ]*\})?(.*?)\\end\{\3\}"
)
_BORDERED = re.compile(r"\\k?bordermatrix\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")


def is_latex(text: str) -> bool:
    return bool(re.search(r"\\begin\{|\\k?bordermatrix", text[:FIRST_LETTERS]))


def _latex_cell(cell: str) -> Any:
    cell = re.sub(r"\\[dt]?frac\s*(?:\{([^{}]*)\}|(\d))\s*(?:\{([^{}]*)\}|(\d))", r"(\1\2)/(\3\4)", cell)
    cell = (
        re.sub(r"\\(?:times|cdot)\s*10\^\{?(-?\d+)\}?", r"e\1", cell).replace("{,}", ".").replace("\\%", "%")
    )
    cell = re.sub(r"\\(?:text\w*|math\w+|[,;! ])|[${}]", "", cell).strip()
    bare = re.sub(r"[()\s]", "", cell)
    if "\\" in cell:
        raise InputError(f"The entry {quoted(cell)} is not a number: put in the values of its names")
    if is_number(bare) or not re.search(r"\d\s*[-+*/)]", cell):
        return bare if is_number(bare) else cell
    return number_in(cell)


def read_latex(text: str) -> dict[str, Any]:
    matrices = {}
    text = _BORDERED.sub(r"\\begin{matrix}\1\\end{matrix}", text)
    for number, (top, bottom, _, body) in enumerate(_ENVIRONMENT.findall(re.sub(r"(?<!\\)%.*", "", text)), 1):
        body = re.sub(r"\\(?:hline|toprule|midrule|bottomrule)", "", body)
        lines = re.split(r"\\\\(?:\[[^]]*\])?|\\cr\b", body)
        rows = [[_latex_cell(cell) for cell in line.split("&")] for line in lines if line.strip()]
        matrices[str(number)] = scaled(rows, number_in(f"{top}/{bottom}")) if top else rows
    if not matrices:
        raise InputError("No matrix, array or tabular environment is both begun and ended")
    return matrices
