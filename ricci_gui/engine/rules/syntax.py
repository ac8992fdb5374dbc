"""Parses a rule, and refuses what is not in the language, with the allowed spelling where there is one."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from ricci_gui.engine.rules.functions import BUILTINS, CHOICES
from ricci_gui.engine.rules.limits import MOST_BITS, MOST_CHARACTERS, MOST_NESTING, RuleError
from ricci_gui.engine.support.errors import counted

DECLARATIONS = ("slider", "option")
OBSERVABLE_MARK = "observable"
RESERVED = {*BUILTINS, *CHOICES, *DECLARATIONS, OBSERVABLE_MARK}
_ALLOWED = (
    *(ast.Module, ast.FunctionDef, ast.arguments, ast.arg, ast.Return, ast.Pass, ast.Expr),
    *(ast.Assign, ast.AugAssign, ast.If, ast.For, ast.Break, ast.Continue),
    *(ast.Constant, ast.Name, ast.Load, ast.Store, ast.List, ast.Tuple, ast.Subscript, ast.Slice),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow),
    *(ast.UnaryOp, ast.UAdd, ast.USub, ast.Not, ast.BoolOp, ast.And, ast.Or, ast.IfExp),
    *(ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
    *(ast.Call, ast.keyword, ast.ListComp, ast.GeneratorExp, ast.comprehension),
)
_INSTEAD = {
    (ast.Import, ast.ImportFrom): "there are no imports: exp, log, sqrt and the random choices are built in",
    (ast.While,): "there is no while: write for … in range(…), with break",
    (ast.BitXor,): "write ** for a power, not ^",
    (ast.BitAnd, ast.BitOr, ast.Invert): "write and, or and not, in the place of &, | and ~",
    (ast.Lambda,): "there is no lambda: write a function with def",
    (ast.Dict, ast.DictComp, ast.Set, ast.SetComp): "there are no sets or dictionaries: write a list",
    (ast.Is, ast.IsNot): "write == or !=, in the place of is",
    (ast.Starred,): "there is no * before a list: join lists with +",
}
_METHODS = {
    "count": "sum(a == 1 for a in x)",
    "random": "bernoulli(p), in the place of random() < p",
    "rand": "bernoulli(p), in the place of rand() < p",
    "choice": "uniform(items)",
    "randint": "uniform(range(low, high + 1))",
    "randrange": "uniform(range(n))",
    "append": "x = x + [item]",
    "copy": "list(x)",
    "sort": "x = sorted(x)",
    "reverse": "x = x[::-1]",
    "pop": "x = x[:i] + x[i + 1:]",
    "index": "min(i for i in range(len(x)) if x[i] == item)",
    "pi": "pi",
}
_KEYWORDS = {"sorted": "reverse", "slider": "log"}
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class Effects:
    """What running a piece of a rule may do, besides giving a value."""

    chooses: bool = False
    changes_lists: bool = False

    @property
    def is_pure(self) -> bool:
        return not (self.chooses or self.changes_lists)


def called_name(node: ast.AST) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def assigned_names(node: ast.AST) -> Iterator[str]:
    """Apart from those that belong to a comprehension."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.ListComp | ast.GeneratorExp | ast.FunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from assigned_names(child)


def _why_not(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        spelling = node.attr if node.attr in RESERVED else _METHODS.get(node.attr)
        return (
            f"there is no .{node.attr}: write {spelling}"
            if spelling
            else "a rule has no attributes or methods"
        )
    found = (cause for kinds, cause in _INSTEAD.items() if isinstance(node, kinds))
    return next(found, f"Python's {type(node).__name__} is not part of a rule")


def _is_looped_over(node: ast.AST, parent: ast.AST) -> bool:
    if isinstance(parent, ast.For | ast.comprehension):
        return node is parent.iter
    if isinstance(parent, ast.Assign):
        return (
            all(isinstance(target, ast.Tuple | ast.List) for target in parent.targets)
            and len(parent.targets) == 1
        )
    builtin = BUILTINS.get(called_name(parent))
    return isinstance(parent, ast.Call) and bool(builtin and builtin.iterates) and node in parent.args


def _call_fault(node: ast.Call) -> str | None:
    name = called_name(node)
    if not name:
        return (
            None
            if isinstance(node.func, ast.Attribute)
            else "only a function can be called: write * to multiply"
        )
    for keyword in node.keywords:
        if keyword.arg is None or keyword.arg != _KEYWORDS.get(name):
            return f"{name} takes no argument by the name {keyword.arg}"
    builtin = BUILTINS.get(name) or CHOICES.get(name)
    if builtin and not builtin.least <= len(node.args) <= builtin.most:
        return f"{name} cannot take {counted(len(node.args), 'argument')}"
    return None


def _function_fault(node: ast.FunctionDef, parent: ast.AST) -> str | None:
    given = node.args
    names = [argument.arg for argument in given.args]
    if not isinstance(parent, ast.Module):
        return "a function must be defined at the left margin"
    if (
        given.defaults
        or given.vararg
        or given.kwarg
        or given.kwonlyargs
        or given.posonlyargs
        or len(set(names)) < len(names)
    ):
        return "a function's arguments must be plain names, each its own"
    if [ast.unparse(mark) for mark in node.decorator_list] not in ([], [OBSERVABLE_MARK]):
        return "the only mark on a function is @observable"
    return f"{node.name} is built in: choose another name" if node.name in RESERVED else None


def _fault(node: ast.AST, parent: ast.AST) -> str | None:
    if not isinstance(node, _ALLOWED) or getattr(node, "is_async", False):
        return _why_not(node)
    builtin = BUILTINS.get(called_name(node))
    if (isinstance(node, ast.GeneratorExp) or (builtin and builtin.is_lazy)) and not _is_looped_over(
        node, parent
    ):
        return "a list is needed here: put this inside list(…)"
    if isinstance(node, ast.Call):
        return _call_fault(node)
    if isinstance(node, ast.FunctionDef):
        return _function_fault(node, parent)
    if isinstance(node, ast.Constant):
        if type(node.value) not in (int, float, bool, str):
            return f"{ast.unparse(node)[:20]} is not a value that a rule can use"
        if type(node.value) is not str and not abs(cast(float, node.value)) < 2**MOST_BITS:
            return "a number is too large"
    if isinstance(node, ast.Slice) and not isinstance(parent, ast.Subscript):
        return "write x[i][j], in the place of x[i, j]"
    return "a for loop takes no else" if isinstance(node, ast.For) and node.orelse else None


def _check(node: ast.AST, parent: ast.AST, line: int, depth: int, inside: tuple[type, ...]) -> None:
    line = getattr(node, "lineno", line)
    if depth > MOST_NESTING:
        raise RuleError.at(line, "this is nested too deeply: name its parts")
    if cause := _fault(node, parent):
        raise RuleError.at(line, cause)
    if isinstance(node, ast.Return) and ast.FunctionDef not in inside:
        raise RuleError.at(line, "return belongs inside a function")
    if isinstance(node, ast.Break | ast.Continue) and ast.For not in inside:
        raise RuleError.at(line, "break and continue belong inside a loop")
    for child in ast.iter_child_nodes(node):
        _check(child, node, line, depth + 1, (*inside, type(node)))


def parse(text: str) -> ast.Module:
    if len(text) > MOST_CHARACTERS:
        raise RuleError.at(0, f"the rule is longer than {MOST_CHARACTERS:,} characters")
    if found := _INVISIBLE.search(text):
        raise RuleError.at(
            text.count("\n", 0, found.start()) + 1, "there is a control character here: a rule is UTF-8 text"
        )
    try:
        tree = ast.parse(text, "<rule>")
    except SyntaxError as error:
        raise RuleError.at(error.lineno or 0, error.msg) from None
    except ValueError, MemoryError, RecursionError:
        raise RuleError.at(0, "the rule is nested too deeply") from None
    _check(tree, tree, 1, 0, ())
    return tree


class Functions:
    """A rule's own functions, and what each may do."""

    def __init__(self, tree: ast.Module) -> None:
        self.by_name: dict[str, ast.FunctionDef] = {}
        for node in tree.body:
            if isinstance(node, ast.FunctionDef):
                if node.name in self.by_name:
                    raise RuleError.at(node.lineno, f"{node.name} is defined twice")
                self.by_name[node.name] = node
        self._effects: dict[str, Effects] = {}
        self._calling: list[str] = []
        for name in self.by_name:
            self.effects_of_function(name, 0)

    def effects_of_function(self, name: str, line: int) -> Effects:
        if name in self._calling:
            raise RuleError.at(line, f"{name} calls itself, and a rule has no recursion: write a loop")
        if len(self._calling) > MOST_NESTING:
            raise RuleError.at(line, "the functions call each other too deeply")
        if name not in self._effects:
            self._calling.append(name)
            self._effects[name] = self.effects(*self.by_name[name].body)
            self._calling.pop()
        return self._effects[name]

    def effects(self, *nodes: ast.AST) -> Effects:
        chooses = changes = False
        for node in (part for whole in nodes for part in ast.walk(whole)):
            name = called_name(node)
            if name in self.by_name:
                inner = self.effects_of_function(name, getattr(node, "lineno", 0))
                chooses |= inner.chooses
                changes |= inner.changes_lists
            chooses |= name in CHOICES
            changes |= isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
            changes |= isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Mult)
        return Effects(chooses, changes)


def without_docstring(text: str) -> str:
    return re.sub(r'(?s)\A\s*""".*?"""', "", text).strip("\n").rstrip()
