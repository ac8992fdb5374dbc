"""Gives each expression of a rule its meaning, as a function of the local names and the run."""

import ast
import difflib
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from ricci_gui.engine.rules import batch, lists
from ricci_gui.engine.rules.batch import Many, agreed, arithmetic, select
from ricci_gui.engine.rules.functions import BUILTINS, CHOICES
from ricci_gui.engine.rules.limits import Mistake, RuleError
from ricci_gui.engine.rules.running import Branch, Run
from ricci_gui.engine.rules.syntax import DECLARATIONS, RESERVED, Functions, called_name
from ricci_gui.engine.support.errors import counted

Names = dict[str, Any]
Expression = Callable[[Names, Run], Any]
Target = Callable[[Names, Run, Any], None]
# What Python itself raises where a rule goes wrong.
MISTAKES = (Mistake, ArithmeticError, TypeError, ValueError, IndexError, RecursionError)
OPERATORS = {
    ast.Add: batch.ADD,
    ast.Sub: batch.SUBTRACT,
    ast.Mult: batch.MULTIPLY,
    ast.Div: batch.DIVIDE,
    ast.FloorDiv: batch.FLOOR_DIVIDE,
    ast.Mod: batch.REMAINDER,
    ast.Pow: batch.POWER,
}
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_NEUTRAL = {"sum": 0, "any": False, "all": True}  # what an item that is filtered out may stand as


def size_of(*nodes: ast.AST) -> int:
    """For the count of work."""
    return sum(isinstance(part, ast.expr | ast.stmt) for node in nodes for part in ast.walk(node))


def _in_some_lanes(condition: Many, expression: Expression, names: Names, run: Run) -> Any:
    """A pure expression that only some lanes want. It is tried in all, and they part if that fails."""
    try:
        return expression(names, run)
    except (batch.Split, *MISTAKES):
        raise batch.Split(batch.flags(condition)) from None


def _comparison(how: ast.cmpop) -> Callable[[Any, Any, Run], Any]:
    if isinstance(how, ast.In):
        return lambda left, right, run: lists.contains(right, left, run)
    if isinstance(how, ast.NotIn):
        return lambda left, right, run: batch.negation(lists.contains(right, left, run))
    function = _COMPARISONS[type(how)]

    def compare(left: Any, right: Any, run: Run) -> Any:
        if type(left) is int and type(right) is int:
            return function(left, right)
        return lists.compare(function, left, right, run)

    return compare


@dataclass(frozen=True)
class Expressions:
    """Translates the expressions of one scope."""

    functions: Functions
    calls: Mapping[str, Callable[..., Any]]  # the rule's functions, each taking the run and its arguments
    constants: frozenset[str]
    local: Mapping[str, str]  # the key of each local name; a comprehension's have keys of their own

    def of(self, node: ast.expr) -> Expression:
        translate: dict[type, Callable[[Any], Expression]] = {
            ast.Constant: self._constant,
            ast.Name: self._name,
            ast.List: self._sequence,
            ast.Tuple: self._sequence,
            ast.Subscript: self._subscript,
            ast.Slice: self._slice,
            ast.BinOp: self._binary,
            ast.UnaryOp: self._unary,
            ast.BoolOp: self._boolean,
            ast.IfExp: self._conditional,
            ast.Compare: self._compare,
            ast.Call: self._call,
            ast.ListComp: self._list_comprehension,
            ast.GeneratorExp: self._generator,
        }
        return translate[type(node)](node)

    def target(self, node: ast.expr) -> Target:
        if isinstance(node, ast.Name):
            key = self.local[node.id]
            return lambda names, run, value: operator.setitem(names, key, value)
        if isinstance(node, ast.Subscript):
            items = self.of(node.value)
            index = self.of(node.slice)
            return lambda names, run, value: lists.set_item(items(names, run), index(names, run), value, run)
        targets = [self.target(part) for part in cast(ast.Tuple, node).elts]

        def unpack(names: Names, run: Run, value: Any) -> None:
            values = value if type(value) is tuple else run.listed(value)
            if len(values) != len(targets):
                raise Mistake(
                    f"{counted(len(values), 'value')} cannot go into {counted(len(targets), 'name')}"
                )
            for assign, part in zip(targets, values, strict=True):
                assign(names, run, part)

        return unpack

    def _is_pure(self, *nodes: ast.AST) -> bool:
        return self.functions.effects(*nodes).is_pure

    def _constant(self, node: ast.Constant) -> Expression:
        value = node.value
        return lambda names, run: value

    def _unknown(self, name: str, line: int, known: set[str]) -> RuleError:
        close = difflib.get_close_matches(name, known, 1)
        return RuleError.at(line, f"{name} is not defined" + (f": did you mean {close[0]}?" if close else ""))

    def _name(self, node: ast.Name) -> Expression:
        name = node.id
        is_local = name in self.local
        if not is_local and name not in self.constants:
            if name == "pi":
                return lambda names, run: math.pi
            if name in RESERVED or name in self.functions.by_name:
                raise RuleError.at(node.lineno, f"{name} is a function, and must be called: {name}(…)")
            raise self._unknown(name, node.lineno, {*self.local, *self.constants})
        key = self.local.get(name, name)

        def read(names: Names, run: Run) -> Any:
            try:
                return names[key] if is_local else run.constants[key]
            except KeyError:
                raise Mistake(f"{name} has no value yet") from None

        return read

    def _sequence(self, node: ast.List | ast.Tuple) -> Expression:
        parts = [self.of(part) for part in node.elts]
        kind = list if isinstance(node, ast.List) else tuple

        def build(names: Names, run: Run) -> Any:
            run.make_room(len(parts))
            return kind([part(names, run) for part in parts])

        return build

    def _subscript(self, node: ast.Subscript) -> Expression:
        items = self.of(node.value)
        index = self.of(node.slice)
        return lambda names, run: lists.item_of(items(names, run), index(names, run), run)

    def _slice(self, node: ast.Slice) -> Expression:
        ends = [end and self.of(end) for end in (node.lower, node.upper, node.step)]
        return lambda names, run: slice(
            *(end and lists.whole(end(names, run), "each end of a slice") for end in ends)
        )

    def _binary(self, node: ast.BinOp) -> Expression:
        how = OPERATORS[type(node.op)]
        left = self.of(node.left)
        right = self.of(node.right)
        return lambda names, run: lists.operate(how, left(names, run), right(names, run), run)

    def _unary(self, node: ast.UnaryOp) -> Expression:
        operand = self.of(node.operand)
        if isinstance(node.op, ast.Not):
            return lambda names, run: batch.negation(operand(names, run))
        sign = -1 if isinstance(node.op, ast.USub) else 1
        return lambda names, run: arithmetic(batch.MULTIPLY, sign, operand(names, run))

    def _boolean(self, node: ast.BoolOp) -> Expression:
        first, *rest = node.values
        others = rest[0] if len(rest) == 1 else ast.BoolOp(node.op, rest)
        left = self.of(first)
        right = self.of(others)
        is_and = isinstance(node.op, ast.And)
        is_pure = self._is_pure(others)

        def decide(names: Names, run: Run) -> Any:
            value = left(names, run)
            holds = agreed(value) if is_pure else batch.truth(value)
            if holds is not None:
                return right(names, run) if holds == is_and else value
            other = _in_some_lanes(value, right, names, run)
            return select(value, other, value) if is_and else select(value, value, other)

        return decide

    def _conditional(self, node: ast.IfExp) -> Expression:
        test, chosen, otherwise = map(self.of, (node.test, node.body, node.orelse))
        is_pure = self._is_pure(node.body, node.orelse)

        def decide(names: Names, run: Run) -> Any:
            condition = test(names, run)
            holds = agreed(condition) if is_pure else batch.truth(condition)
            if holds is not None:
                return (chosen if holds else otherwise)(names, run)
            return select(
                condition, *(_in_some_lanes(condition, part, names, run) for part in (chosen, otherwise))
            )

        return decide

    def _compare(self, node: ast.Compare) -> Expression:
        first = self.of(node.left)
        links = [
            (_comparison(how), self.of(right)) for how, right in zip(node.ops, node.comparators, strict=True)
        ]
        if len(links) == 1:
            compare, second = links[0]
            return lambda names, run: compare(first(names, run), second(names, run), run)
        is_pure = self._is_pure(node)

        def chained(names: Names, run: Run) -> Any:
            left = first(names, run)
            so_far: Any = True
            for compare, operand in links:
                holds = agreed(so_far) if is_pure else batch.truth(so_far)
                if holds is False:
                    return False
                right = operand(names, run) if holds else _in_some_lanes(so_far, operand, names, run)
                so_far = select(so_far, compare(left, right, run), False)
                left = right
            return so_far

        return chained

    def _generator(self, node: ast.GeneratorExp | ast.ListComp, neutral: Any = None) -> Expression:
        """With a `neutral` item, lanes that a filter leaves out take that, and need not part."""
        stored = (
            part for loop in node.generators for part in ast.walk(loop.target) if isinstance(part, ast.Name)
        )
        own = {part.id: f"{part.id} {id(node)}" for part in stored if isinstance(part.ctx, ast.Store)}
        inner = replace(self, local={**self.local, **own})
        outermost = self.of(node.generators[0].iter)
        loops = [
            (inner.target(loop.target), depth and inner.of(loop.iter), [*map(inner.of, loop.ifs)])
            for depth, loop in enumerate(node.generators)
        ]
        element = inner.of(node.elt)
        may_mask = neutral is not None and self._is_pure(node)
        size = size_of(node.elt, *(test for loop in node.generators for test in loop.ifs)) + 1

        def items(names: Names, run: Run, depth: int, source: Any) -> Iterator[Any]:
            assign, _, tests = loops[depth]
            is_last = depth == len(loops) - 1
            for value in run.iterable(source):
                run.spend(size)
                assign(names, run, value)
                for test in tests:
                    condition = test(names, run)
                    holds = (
                        agreed(condition)
                        if may_mask and is_last and test is tests[-1]
                        else batch.truth(condition)
                    )
                    if holds is None:
                        yield select(condition, _in_some_lanes(condition, element, names, run), neutral)
                    if not holds:
                        break
                else:
                    if is_last:
                        yield element(names, run)
                    else:
                        yield from items(
                            names, run, depth + 1, cast(Expression, loops[depth + 1][1])(names, run)
                        )

        return lambda names, run: items(names, run, 0, outermost(names, run))

    def _list_comprehension(self, node: ast.ListComp) -> Expression:
        items = self._generator(node)
        return lambda names, run: run.listed(items(names, run))

    def _call(self, node: ast.Call) -> Expression:
        name = called_name(node)
        if name in DECLARATIONS:
            raise RuleError.at(
                node.lineno, f"write name = {name}(…), on a line of its own at the left margin"
            )
        if name in self.local or name in self.constants:
            raise RuleError.at(node.lineno, f"{name} is given a value in this rule, so it cannot be called")
        arguments = [
            self._argument(name, part) for part in (*node.args, *(word.value for word in node.keywords))
        ]
        if name in CHOICES:
            return self._choice(node, arguments)
        if name in BUILTINS:
            builtin = BUILTINS[name].call
            return lambda names, run: builtin(run, *[part(names, run) for part in arguments])
        if name not in self.functions.by_name:
            raise self._unknown(name, node.lineno, {*RESERVED, *self.functions.by_name})
        wanted = len(self.functions.by_name[name].args.args)
        if len(arguments) != wanted:
            raise RuleError.at(node.lineno, f"{name} takes {counted(wanted, 'argument')}")
        return lambda names, run: self.calls[name](run, *[part(names, run) for part in arguments])

    def _argument(self, function: str, node: ast.expr) -> Expression:
        if not isinstance(node, ast.GeneratorExp) or function not in _NEUTRAL:
            return self.of(node)
        items = self._generator(node, _NEUTRAL[function])
        if function == "sum" or self._is_pure(node):
            return items
        # any and all stop at the first answer, and no lane may make a later item's choices.
        return lambda names, run: (batch.truth(item) for item in items(names, run))

    def _choice(self, node: ast.Call, arguments: list[Expression]) -> Expression:
        outcomes = CHOICES[called_name(node)].call
        is_pure = self._is_pure(*node.args)

        def choose(names: Names, run: Run) -> Any:
            is_known = is_pure and run.used < len(run.decisions) and not run.decisions[run.used].is_place
            values = [] if is_known else [part(names, run) for part in arguments]
            if run.used == len(run.decisions):
                raise Branch(outcomes(run, *values))
            decision = run.decisions[run.used]
            run.used += 1
            return values[0][decision.value] if decision.is_place else decision.value

        return choose
