"""Literals from Python, NumPy, MATLAB, R, Mathematica and LaTeX, as nested lists and dicts. Nothing is run.

They share one grammar: cells, and brackets of any kind about them, perhaps with a name before.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ricci_gui.engine.importing.readers.cells import is_number
from ricci_gui.engine.importing.readers.contents import check_size
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arithmetic import Arithmetic
from ricci_gui.engine.support.errors import InputError, quoted

_DEEPEST = 20
_FIRST_LETTERS = 2_000
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STRING = r"""(?<![\w)\]}.'])'[^'\n]*'|"[^"\n]*\""""
_PROMPT = re.compile(
    r"(?m)^[ \t]*(?:>{1,3} |\.\.\.:? |\+ |(?:In|Out) ?\[\d+\](?://\w+)?:?=?|```.*|(?:import|from|library\b).*)"
)
_CONTINUATION = r"(?<=[\w,;.)\]])[ \t]*\.\.\.[ \t]*\n"  # MATLAB's
_COMMENT = re.compile(
    rf"({_STRING})|\(\*.*?\*\)|(?:#|(?<![\d\\])%).*|{_CONTINUATION}|//\s*(?:MatrixForm|N)\b"
)
_TOKEN = re.compile(rf"{_STRING}|<-|:=|->|[][(){{}},;:=\n]|\.?'|[^][(){{}},;:=\s'\"]+|\S")
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_ASSIGNMENT = r"[\w.$]+\s*(?:=|<-|:=)\s*"
_FACTOR = r"[\d./]+\s*\*?\s*|\([\d./ ]+\)\s*\*\s*"
_CALLS = r"(?:[A-Za-z_][\w.]*[(\[]\s*|\(\s*)*"
_OPENING = re.compile(
    rf"\s*(?:{_ASSIGNMENT}|(?:{_FACTOR})?{_CALLS}(?:[\[{{(]|(?<=\()\s*(?:[-\d.\"']|\w+\s*=)))"
)
_SURE_OPENING = re.compile(
    rf"\s*(?:(?:{_ASSIGNMENT}[^\n]*\n)*(?:{_ASSIGNMENT})?(?:[\w.]+\([(\[{{c]|\{{|\[\s*[\[({{]|\[[^\]\n]*;)|{_ASSIGNMENT}[\w.]*[\[(])"
)
_R_PRINTOUT = re.compile(r"\s*\[(?:,1|1,?)\]\s+\S")
_ENVIRONMENT = re.compile(
    r"(?s)(?:\\[dt]?frac\{?(\d+)\}?\{?(\d+)\}?\s*(?:\\left.)?\s*)?"  # a factor before it
    r"\\begin\{(\w*matrix\*?|array|tabular)\}(?:\[\w\]|\{[lcr|@{} ]*\})?(.*?)\\end\{\3\}"
)
_BORDERED = re.compile(r"\\k?bordermatrix\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_CHAINS = ("dtmc", "MarkovChain", "DiscreteMarkovProcess")  # each holds its matrix as it was given
_R_NAMES = {"rownames": ("index",), "colnames": ("columns",), "dimnames": ("index", "columns")}
_TRANSPOSES = ("'", ".'", ".T")
_KEPT_AS_THEY_ARE = {
    *("array", "asarray", "matrix", "mat", "Matrix", "tensor", "vstack", "csr_matrix", "csr_array"),
    *("DataFrame", "Series", "sparse", "double", "single", "N", "MatrixForm"),
    *("c", "list", "rbind", "as.matrix", "new", "data.frame"),
}
_NUMBERS = frozenset(["float", "float64", "float32", "int64", "int32", "str_", "S", "Decimal"])


def _tidied(text: str) -> str:
    """Without prompts and comments, and with no space inside an entry such as 1 - 0.3."""
    text = _COMMENT.sub(lambda match: match[1] or " ", _PROMPT.sub("", text.replace("\r", "\n")))
    text = text.replace("−", "-").replace("*^", "e").replace("//", "/").replace("`", "")
    return re.sub(
        rf"({_STRING})|(?<=[\w.)])[ \t]+([-+])[ \t]+(?=[\w.])|[ \t]*([*/^])[ \t]*",
        lambda match: "".join(filter(None, match.groups())),
        text,
    )


def _is_latex(text: str) -> bool:
    return bool(re.search(r"\\begin\{|\\k?bordermatrix", text[:_FIRST_LETTERS]))


def is_literal(text: str) -> bool:
    start = text[:_FIRST_LETTERS]
    return _is_latex(text) or (bool(_OPENING.match(_tidied(start))) and not _R_PRINTOUT.match(start))


def is_surely_literal(text: str) -> bool:
    """As opposed to a table whose first label merely has brackets."""
    return _is_latex(text) or bool(_SURE_OPENING.match(_tidied(text[:_FIRST_LETTERS])))


class _Word(str):
    """A cell that was not in quotes."""


class _Pair(str):
    """A key such as ("up", "down")."""

    ends: list[Any]


def _key(value: Any) -> str:
    if not isinstance(value, list) or len(value) != 2:
        return str(value)
    pair = _Pair(value)
    pair.ends = value
    return pair


def pairs_as_rows(numbers: Any, title: str) -> list[list[Any]] | None:
    """A table of moves, from a dict that has a number for each pair of states."""
    if not isinstance(numbers, dict) or not all(isinstance(number, _Word) for number in numbers.values()):
        return None
    rows = [[*key.ends, number] for key, number in numbers.items() if isinstance(key, _Pair)]
    return [["from", "to", title], *rows] if rows and len(rows) == len(numbers) else None


class _Bracket(NamedTuple):
    rows: list[list[Any]]  # as semicolons or new lines part them
    named: dict[str, Any]


def _number(cell: Any) -> float:
    try:
        value = float(Arithmetic(str(cell), (), "a number").values({}, ()))
    except InputError:
        raise InputError(
            f"The entry {quoted(cell)} is not a number: put in the values of its names"
        ) from None
    return value


def _mapped(value: Any, function: Callable[[Any], Any]) -> Any:
    return [_mapped(item, function) for item in value] if isinstance(value, list) else function(value)


def _entry(cell: Any) -> Any:
    """A sum or a product is worked out. Fractions and names stay as they are."""
    if not isinstance(cell, _Word) or is_number(cell) or _NAME.fullmatch(cell):
        return cell
    if cell == "...":
        raise InputError("Some entries were left out of the print, as “...”: save the whole matrix to a file")
    return cell[:-1] if re.fullmatch(r"\d+L", cell) else _number(cell)


def _transposed(rows: Any) -> list[list[Any]]:
    if not isinstance(rows, list) or not all(
        isinstance(row, list) and len(row) == len(rows[0]) for row in rows
    ):
        raise InputError("Only a matrix with rows of one length can be transposed")
    return [list(column) for column in zip(*rows, strict=True)]


def _scaled(value: Any, factor: float) -> Any:
    if isinstance(value, dict):
        raise InputError("Only a matrix can be multiplied by a number")
    return _mapped(value, lambda cell: _number(cell) * factor)


def _folded(cells: list[Any], rows: Any, columns: Any) -> list[list[Any]]:
    """Row by row."""
    width = _number(columns) if columns is not None else len(cells) / (_number(rows) or 1)
    width = len(cells) / (_number(rows) or 1) if width == -1 else width
    if (
        width < 1
        or width % 1
        or len(cells) % width
        or (rows is not None and _number(rows) not in (-1, len(cells) / width))
    ):
        raise InputError(f"{len(cells)} entries do not fill a matrix of the shape that is given")
    return [cells[first : first + int(width)] for first in range(0, len(cells), int(width))]


def _r_matrix(arguments: list[Any], named: dict[str, Any]) -> Any:
    """matrix(data, nrow, ncol, byrow, dimnames), which fills by columns unless byrow is set."""
    unnamed = [name for name in ("data", "nrow", "ncol", "byrow", "dimnames") if name not in named]
    given = dict(zip(unnamed, arguments, strict=False)) | named
    rows, columns = given.get("nrow"), given.get("ncol")
    if rows is None and columns is None:
        raise InputError("The call to matrix gives neither nrow nor ncol")
    is_by_row = str(given.get("byrow")).upper() in ("TRUE", "T")
    matrix = (
        _folded(given["data"], rows, columns)
        if is_by_row
        else _transposed(_folded(given["data"], columns, rows))
    )
    names = given.get("dimnames")
    if isinstance(names, dict):
        names = list(names.values())
    return (
        {"data": matrix, "index": names[0], "columns": names[-1]}
        if isinstance(names, list) and isinstance(names[0], list)
        else matrix
    )


def _of_a_chain(name: str, arguments: list[Any], named: dict[str, Any]) -> Any:
    """Its matrix, with the names of its states if it has any."""
    lists = [value for value in (*arguments, *named.values()) if isinstance(value, list) and value]
    matrices = [value for value in lists if isinstance(value[0], list)]
    if len(matrices) != 1:
        raise InputError(f"The call to {quoted(name)} does not show one matrix: paste the matrix itself")
    labels = [value for value in lists if all(type(cell) is str for cell in value)]
    return {"data": matrices[0], "index": labels[0]} if labels else matrices[0]


def _called(name: str, arguments: list[Any], named: dict[str, Any]) -> Any:
    short = name.rpartition(".")[2] if name not in _KEPT_AS_THEY_ARE else name
    data = arguments[0] if arguments else named.get("data")
    if short in ("Fraction", "Rational") and len(arguments) == 2:
        return f"{arguments[0]}/{arguments[1]}"
    if short in (*_NUMBERS, "Fraction") and len(arguments) == 1:
        return data
    if short in ("t", "transpose", "Transpose") and len(arguments) == 1:
        return _transposed(data)
    if short in _CHAINS:
        return _of_a_chain(name, arguments, named)
    if short == "Counter" and (counts := pairs_as_rows(data, "count")):
        return counts
    if short == "cbind":
        return _transposed(arguments or list(named.values()))
    if name == "matrix" and isinstance(data, list) and data and not isinstance(data[0], list):
        return _r_matrix(arguments, named)
    if short not in _KEPT_AS_THEY_ARE:
        raise InputError(f"{quoted(name)} would have to be run, and nothing is: paste its result")
    if short == "rbind" and named:
        return {"data": list(named.values()), "index": list(named)}
    if short in ("c", "list", "rbind"):
        return arguments or named
    parts = {key: value for key, value in named.items() if isinstance(value, list | dict)}
    if short == "new":
        inner = next((value for value in parts.values() if isinstance(value, dict)), None)
        return inner or parts
    return {"data": data} | parts if parts else data


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(text)
        check_size(0, len(self._tokens) // 2)
        self._tokens.append("")
        self._at = 0
        self._open_lists = 0  # within a second one, NumPy wraps its lines
        self.known: dict[str, Any] = {}

    @property
    def _next(self) -> str:
        return str(self._tokens[self._at])

    def _take(self) -> str:
        token = self._next
        self._at += bool(token)
        return token

    def _fault(self, token: str) -> InputError:
        if not token:
            return InputError("A bracket is not closed: the text may be truncated")
        before = "".join(self._tokens[: self._at - 1][-8:])
        return InputError(f"{quoted(token)} is out of place after {quoted(before)}")

    def _bracket(self, closer: str, depth: int) -> _Bracket:
        if depth > _DEEPEST:
            raise InputError("The brackets are nested too deeply for a matrix")
        jobs.checkpoint("Reading", self._at / len(self._tokens))
        lines: list[list[Any]] = [[]]
        named = {}
        previous = ""
        while self._next != closer:
            if self._next in (",", ";", "\n"):
                # MATLAB ends a row at a new line, where the others have put a comma.
                if self._next == ";" or (
                    self._next == "\n" and previous != "," and closer == "]" and self._open_lists == 1
                ):
                    lines.append([])
                previous = self._take()
                continue
            previous = ""
            value = self._value(depth)
            if self._next in (":", "=", "->"):
                self._take()
                self._skip_lines()
                named[_key(value)] = self._value(depth)
            else:
                lines[-1].append(value)
        self._take()
        return _Bracket([line for line in lines if line], named)

    def _skip_lines(self) -> None:
        while self._next == "\n":
            self._take()

    def _listed(self, opener: str, depth: int) -> Any:
        self._open_lists += opener == "["
        rows, named = self._bracket(_CLOSERS[opener], depth + 1)
        self._open_lists -= opener == "["
        items = [item for row in rows for item in row]
        if named and items:
            raise InputError(f"{quoted(items[0])} has no key, though other entries beside it do")
        is_nested = any(isinstance(item, list | dict) for item in items)
        if opener == "(" and len(items) == 1:
            return items[0]
        return named or (rows if len(rows) > 1 and not is_nested else items)

    def _value(self, depth: int) -> Any:
        token = self._take()
        if token in _CLOSERS:
            return self._finished(self._listed(token, depth), depth)
        if token[:1] in "'\"" and len(token) > 1:
            return token[1:-1]
        if token in ("", "'", '"', *_CLOSERS.values(), ",", ";", ":", "=", "\n"):
            raise self._fault(token)
        if self._next not in _CLOSERS and (is_number(token) or token not in self.known):
            return _entry(_Word(token))
        factor, _, name = token.rpartition("*")
        if self._next in _CLOSERS and _NAME.fullmatch(name):
            rows, named = self._bracket(_CLOSERS[self._take()], depth + 1)
            value = self._finished(_called(name, [item for row in rows for item in row], named), depth)
            return _scaled(value, _number(factor)) if factor else value
        if self._next in _CLOSERS:
            return _scaled(self._value(depth + 1), _number(token.removesuffix("*")))
        return token if self._next in (":", "=") else self.known[token]

    def _finished(self, value: Any, depth: int) -> Any:
        """With what follows a closing bracket: a transposition, a new shape, or a factor."""
        while True:
            token = self._next
            if token in _TRANSPOSES:
                self._take()
                value = _transposed(value)
            elif token == ".reshape" and isinstance(value, list):
                self._take()
                shape = self._listed(self._take(), depth) if self._next == "(" else None
                if not isinstance(shape, list) or len(shape) != 2:
                    raise InputError("reshape must give two sizes")
                value = _folded(value, *shape)
            elif token[:1] == "*" and not isinstance(value, list | dict):
                self._tokens[self._at] = f"{_number(value)!r}{token}"
                return self._value(depth + 1)
            elif token[:1] in ("*", "/") or token[:2] in ("./", ".*"):
                value = _scaled(value, _number(f"1{self._take().removeprefix('.')}"))
            else:
                return value

    def _names_a_matrix(self) -> bool:
        call = self._tokens[self._at : self._at + 5]
        return call[0] in _R_NAMES and call[1::2] == ["(", ")"] and call[4:] in (["<-"], ["="])

    def _take_names(self) -> None:
        """R's rownames(P) <- colnames(P) <- c(…)."""
        calls = []
        while self._names_a_matrix():
            calls.append((self._next, self._tokens[self._at + 2]))
            self._at += 5
            self._skip_lines()
        names = self._value(0)
        for call, name in calls:
            sides = list(names.values()) if isinstance(names, dict) else names
            sides = sides if call == "dimnames" else [names]
            is_listed = isinstance(sides, list) and all(isinstance(side, list) for side in sides)
            if not is_listed or not isinstance(self.known.get(name), list | dict):
                raise InputError(f"{call} needs a matrix that is given above it, and a list of names")
            matrix = self.known[name]
            labelled = matrix if isinstance(matrix, dict) else {"data": matrix, "index": sides[0]}
            self.known[name] = labelled | dict(zip(_R_NAMES[call], sides, strict=False))

    def statements(self) -> dict[str, Any]:
        """The values that are assigned, by their names, and one that is not as "data"."""
        while self._next:
            if self._next in (";", "\n"):
                self._take()
                continue
            if self._names_a_matrix():
                self._take_names()
                continue
            name = "data"
            if self._tokens[self._at + 1] in ("=", "<-", ":="):
                name = self._take()
                self._take()
                self._skip_lines()
            elif self._next in self.known and self._tokens[self._at + 1] in ("", "\n", ";"):
                self._take()  # it only asks to be printed
                continue
            elif name in self.known:
                raise self._fault(self._take())
            is_a_chain = self._next.rpartition(".")[2] in _CHAINS
            value = self._value(0)
            if is_a_chain:  # it stands for the matrix that it was made from
                matrix = value["data"] if isinstance(value, dict) else value
                name = next((known for known, given in self.known.items() if given is matrix), name)
            self.known[name] = value
            if self._next not in ("", ";", "\n"):
                raise self._fault(self._take())
        return self.known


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
    return _number(cell)


def _latex(text: str) -> dict[str, Any]:
    matrices = {}
    text = _BORDERED.sub(r"\\begin{matrix}\1\\end{matrix}", text)
    for number, (top, bottom, _, body) in enumerate(_ENVIRONMENT.findall(re.sub(r"(?<!\\)%.*", "", text)), 1):
        body = re.sub(r"\\(?:hline|toprule|midrule|bottomrule)", "", body)
        lines = re.split(r"\\\\(?:\[[^]]*\])?|\\cr\b", body)
        rows = [[_latex_cell(cell) for cell in line.split("&")] for line in lines if line.strip()]
        matrices[str(number)] = _scaled(rows, _number(f"{top}/{bottom}")) if top else rows
    if not matrices:
        raise InputError("No matrix, array or tabular environment is both begun and ended")
    return matrices


def read_literal(text: str) -> Any:
    """The one value in the text, or a dict of them by their names."""
    found = _latex(text) if _is_latex(text) else _Parser(_tidied(text)).statements()
    return next(iter(found.values())) if len(found) == 1 else found
