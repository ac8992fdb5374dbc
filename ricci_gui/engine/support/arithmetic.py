"""A typed expression. It is parsed by simpleeval, and never run."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, quoted

_LONGEST = 300
_PARSER_WOULD_WARN = re.compile(r"\\|\d[.j]?(?:and|else|for|i[fns]|not|or)")
CONSTANTS = {"pi": np.pi, "e": np.e}


def _real(function: np.ufunc) -> Callable[..., Array]:
    """Doubles in and out, so that 9^9^9 overflows at once and comparisons can be added up."""

    def call(*arguments: Any) -> Array:
        if len(arguments) != function.nin:
            raise TypeError(f"{function.__name__} takes {function.nin} argument(s)")
        return np.asarray(function(*(np.asarray(a, float) for a in arguments)), float)

    return call


_NAMED = ["abs", "sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "tanh", "sign", "floor", "ceil"]
FUNCTIONS = {name: _real(getattr(np, name)) for name in _NAMED}
FUNCTIONS |= {"min": _real(np.minimum), "max": _real(np.maximum)}
_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_SYNTAX = (ast.Expression, ast.Name, ast.Load, ast.Constant, ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare)


class Arithmetic:
    """A typed expression in some named numbers or arrays."""

    def __init__(self, text: str, known: Iterable[str], in_words: str) -> None:
        """`known` are the names that it may use, and `in_words` says so."""
        if len(text) > _LONGEST:
            raise InputError(f"The formula is longer than {_LONGEST} characters")
        self.text = text
        if _PARSER_WOULD_WARN.search(text):
            raise self._error("use only numbers, + − * / ^, comparisons and functions")
        try:
            tree = ast.parse(text.strip().replace("^", "**").replace("−", "-"), mode="eval")
        except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
            raise self._error("it is not a formula such as abs(x) or 2*x^2") from error
        for node in ast.walk(tree):
            is_number = not isinstance(node, ast.Constant) or isinstance(node.value, int | float)
            if not (isinstance(node, _SYNTAX) or type(node) in _OPERATORS) or not is_number:
                raise self._error("use only numbers, + − * / ^, comparisons and functions")
            if isinstance(node, ast.Compare) and len(node.ops) > 1:
                raise self._error("write a < x < b as (a < x) * (x < b)")
        self._tree = tree.body
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        allowed = set(known)
        self.variables = names & allowed
        if unknown := names - allowed - set(FUNCTIONS) - set(CONSTANTS):
            raise self._error(f"{quoted(min(unknown))} is not {in_words}, or one of {', '.join(FUNCTIONS)}")

    def _error(self, cause: str) -> InputError:
        return InputError(f"Cannot use the formula {quoted(self.text)}: {cause}")

    def values(self, given: Mapping[str, Any], shape: tuple[int, ...]) -> Array:
        import simpleeval

        operators = {node: _real(function) for node, function in _OPERATORS.items()}
        names = CONSTANTS | dict(given)
        try:
            with np.errstate(all="ignore"):
                result = simpleeval.SimpleEval(operators, FUNCTIONS, names).eval(self.text, self._tree)
                return np.broadcast_to(np.asarray(result, float), shape).copy()
        except (simpleeval.InvalidExpression, TypeError, OverflowError, RecursionError) as error:
            raise self._error("a function is misused, or a number is too large") from error
