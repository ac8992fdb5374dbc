"""Gives each statement and function of a rule its meaning."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ricci_gui.engine.rules import batch, lists
from ricci_gui.engine.rules.expressions import OPERATORS, Expression, Expressions, Names, Target, size_of
from ricci_gui.engine.rules.limits import RuleError
from ricci_gui.engine.rules.running import Run
from ricci_gui.engine.rules.syntax import Functions, assigned_names


class Leave(Enum):
    BREAK = "break"
    CONTINUE = "continue"


@dataclass(frozen=True, slots=True)
class Returned:
    value: Any


Statement = Callable[[Names, Run], Leave | Returned | None]


@dataclass(frozen=True)
class Stage:
    """A statement after which the paths through a function are kept, so that none runs it twice."""

    execute: Statement
    changes_lists: bool


@dataclass(frozen=True)
class Loop:
    """A loop of random choices over constant items. Paths that have come to agree are merged after each."""

    line: int
    items: Expression
    assign: Target
    body: list[Stage | Loop]
    whole: Stage  # the same loop with no merging


@dataclass(frozen=True)
class Routine:
    name: str
    line: int
    arguments: list[str]
    stages: list[Stage | Loop]


def _in_place(how: batch.Operator, old: Any, change: Any, run: Run) -> Any:
    """+= and *= change a list itself, and so every name that it has."""
    if type(old) is not list:
        return lists.operate(how, old, change, run)
    lists.check_changeable(old, run)
    old[:] = lists.operate(how, old, run.listed(change) if how is batch.ADD else change, run)
    return old


def _assignment(scope: Expressions, node: ast.Assign) -> Statement:
    value = scope.of(node.value)
    targets = [scope.target(target) for target in node.targets]

    def assign(names: Names, run: Run) -> None:
        found = value(names, run)
        for target in targets:
            target(names, run, found)

    return assign


def _update(scope: Expressions, node: ast.AugAssign) -> Statement:
    how = OPERATORS[type(node.op)]
    change = scope.of(node.value)
    if not isinstance(node.target, ast.Subscript):
        read = scope.of(node.target)
        assign = scope.target(node.target)
        return lambda names, run: assign(
            names, run, _in_place(how, read(names, run), change(names, run), run)
        )
    container = scope.of(node.target.value)
    place = scope.of(node.target.slice)

    def update(names: Names, run: Run) -> None:
        items = container(names, run)
        index = place(names, run)  # once, since it may be random
        new = _in_place(how, lists.item_of(items, index, run), change(names, run), run)
        lists.set_item(items, index, new, run)

    return update


def _loop(scope: Expressions, node: ast.For) -> Statement:
    items = scope.of(node.iter)
    assign = scope.target(node.target)
    body = block(scope, node.body)

    def loop(names: Names, run: Run) -> Returned | None:
        for item in run.iterable(items(names, run)):
            assign(names, run, item)
            outcome = body(names, run)
            if outcome is Leave.BREAK:
                break
            if isinstance(outcome, Returned):
                return outcome
            run.line = node.lineno
        return None

    return loop


def _statement(scope: Expressions, node: ast.stmt) -> Statement:
    if isinstance(node, ast.Assign):
        return _assignment(scope, node)
    if isinstance(node, ast.AugAssign):
        return _update(scope, node)
    if isinstance(node, ast.For):
        return _loop(scope, node)
    if isinstance(node, ast.If):
        test = scope.of(node.test)
        chosen = block(scope, node.body)
        otherwise = block(scope, node.orelse)
        return lambda names, run: (chosen if batch.truth(test(names, run)) else otherwise)(names, run)
    if isinstance(node, ast.Return):
        value = scope.of(node.value or ast.Constant(None))
        return lambda names, run: Returned(value(names, run))
    if isinstance(node, ast.Expr):
        effect = scope.of(node.value)

        def discard(names: Names, run: Run) -> None:
            effect(names, run)

        return discard
    leave = {ast.Break: Leave.BREAK, ast.Continue: Leave.CONTINUE}.get(type(node))
    return lambda names, run: leave


def _own_size(node: ast.stmt) -> int:
    """Without the statements inside it, which count their own."""
    return 1 + size_of(*(part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt)))


def block(scope: Expressions, nodes: list[ast.stmt]) -> Statement:
    statements = [(node.lineno, _own_size(node), _statement(scope, node)) for node in nodes]

    def execute(names: Names, run: Run) -> Leave | Returned | None:
        for line, size, statement in statements:
            run.line = line
            run.spend(size)
            if (outcome := statement(names, run)) is not None:
                return outcome
        return None

    return execute


def _is_loop_of_choices(scope: Expressions, node: ast.For) -> bool:
    effects = scope.functions.effects
    reads_locals = any(isinstance(part, ast.Name) and part.id in scope.local for part in ast.walk(node.iter))
    leaves_early = any(isinstance(part, ast.Break | ast.Continue) for part in ast.walk(node))
    is_plain = isinstance(node.target, ast.Name) or effects(node.target).is_pure
    return (
        effects(*node.body).chooses
        and effects(node.iter).is_pure
        and is_plain
        and not (reads_locals or leaves_early)
    )


def _whole(scope: Expressions, node: ast.stmt) -> Stage:
    return Stage(block(scope, [node]), scope.functions.effects(node).changes_lists)


def _stages(scope: Expressions, nodes: list[ast.stmt]) -> list[Stage | Loop]:
    return [
        Loop(
            node.lineno,
            scope.of(node.iter),
            scope.target(node.target),
            _stages(scope, node.body),
            _whole(scope, node),
        )
        if isinstance(node, ast.For) and _is_loop_of_choices(scope, node)
        else _whole(scope, node)
        for node in nodes
    ]


def _callable(arguments: list[str], body: Statement) -> Callable[..., Any]:
    def call(run: Run, *values: Any) -> Any:
        line = run.line
        outcome = body(dict(zip(arguments, values, strict=True)), run)
        run.line = line
        return outcome.value if isinstance(outcome, Returned) else None

    return call


class Program:
    """A whole rule, translated."""

    def __init__(self, tree: ast.Module) -> None:
        self.functions = Functions(tree)
        constants = frozenset(name for node in tree.body for name in assigned_names(node))
        calls: dict[str, Callable[..., Any]] = {}
        outer = Expressions(self.functions, calls, constants, {})
        self.margin = replace(outer, local={name: name for name in constants})  # the scope of the top level
        self.routines: dict[str, Routine] = {}
        for name, node in self.functions.by_name.items():
            if name in constants:
                raise RuleError.at(node.lineno, f"{name} names both a function and a value")
            arguments = [argument.arg for argument in node.args.args]
            own = (*arguments, *(found for part in node.body for found in assigned_names(part)))
            scope = replace(outer, local={found: found for found in own})
            calls[name] = _callable(arguments, block(scope, node.body))
            self.routines[name] = Routine(name, node.lineno, arguments, _stages(scope, node.body))
