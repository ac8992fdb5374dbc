"""Literals from Python, NumPy, MATLAB, R, Mathematica and LaTeX, as nested lists and dicts. Nothing is run.

They share one grammar: cells, and brackets of any kind about them, perhaps with a name before.
"""

import re
from typing import Any, NamedTuple

from ricci_gui.engine.importing.readers.cells import is_number
from ricci_gui.engine.importing.readers.contents import check_size
from ricci_gui.engine.importing.readers.latex import FIRST_LETTERS, is_latex, read_latex
from ricci_gui.engine.importing.readers.literal_values import (
    CHAIN_CALLS,
    NAME,
    Word,
    as_entry,
    as_key,
    called,
    folded,
    number_in,
    scaled,
    transposed,
)
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import InputError, quoted

_DEEPEST = 20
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
_R_NAMES = {"rownames": ("index",), "colnames": ("columns",), "dimnames": ("index", "columns")}
_TRANSPOSES = ("'", ".'", ".T")


def _tidied(text: str) -> str:
    """Without prompts and comments, and with no space inside an entry such as 1 - 0.3."""
    text = _COMMENT.sub(lambda match: match[1] or " ", _PROMPT.sub("", text.replace("\r", "\n")))
    text = text.replace("−", "-").replace("*^", "e").replace("//", "/").replace("`", "")
    return re.sub(
        rf"({_STRING})|(?<=[\w.)])[ \t]+([-+])[ \t]+(?=[\w.])|[ \t]*([*/^])[ \t]*",
        lambda match: "".join(filter(None, match.groups())),
        text,
    )


def is_literal(text: str) -> bool:
    start = text[:FIRST_LETTERS]
    return is_latex(text) or (bool(_OPENING.match(_tidied(start))) and not _R_PRINTOUT.match(start))


def is_surely_literal(text: str) -> bool:
    """As opposed to a table whose first label merely has brackets."""
    return is_latex(text) or bool(_SURE_OPENING.match(_tidied(text[:FIRST_LETTERS])))


class _Bracket(NamedTuple):
    rows: list[list[Any]]  # as semicolons or new lines part them
    named: dict[str, Any]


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
                named[as_key(value)] = self._value(depth)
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
            return as_entry(Word(token))
        factor, _, name = token.rpartition("*")
        if self._next in _CLOSERS and NAME.fullmatch(name):
            rows, named = self._bracket(_CLOSERS[self._take()], depth + 1)
            value = self._finished(called(name, [item for row in rows for item in row], named), depth)
            return scaled(value, number_in(factor)) if factor else value
        if self._next in _CLOSERS:
            return scaled(self._value(depth + 1), number_in(token.removesuffix("*")))
        return token if self._next in (":", "=") else self.known[token]

    def _finished(self, value: Any, depth: int) -> Any:
        """With what follows a closing bracket: a transposition, a new shape, or a factor."""
        while True:
            token = self._next
            if token in _TRANSPOSES:
                self._take()
                value = transposed(value)
            elif token == ".reshape" and isinstance(value, list):
                self._take()
                shape = self._listed(self._take(), depth) if self._next == "(" else None
                if not isinstance(shape, list) or len(shape) != 2:
                    raise InputError("reshape must give two sizes")
                value = folded(value, *shape)
            elif token[:1] == "*" and not isinstance(value, list | dict):
                self._tokens[self._at] = f"{number_in(value)!r}{token}"
                return self._value(depth + 1)
            elif token[:1] in ("*", "/") or token[:2] in ("./", ".*"):
                value = scaled(value, number_in(f"1{self._take().removeprefix('.')}"))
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
            is_a_chain = self._next.rpartition(".")[2] in CHAIN_CALLS
            value = self._value(0)
            if is_a_chain:  # it stands for the matrix that it was made from
                matrix = value["data"] if isinstance(value, dict) else value
                name = next((known for known, given in self.known.items() if given is matrix), name)
            self.known[name] = value
            if self._next not in ("", ";", "\n"):
                raise self._fault(self._take())
        return self.known


def read_literal(text: str) -> Any:
    """The one value in the text, or a dict of them by their names."""
    found = read_latex(text) if is_latex(text) else _Parser(_tidied(text)).statements()
    return next(iter(found.values())) if len(found) == 1 else found
