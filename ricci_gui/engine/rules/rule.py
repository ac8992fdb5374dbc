"""A rule's text as a definition: its title, its sliders, and its chain for any values of them."""

import ast
import contextlib
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from ricci_gui.engine.rules import syntax
from ricci_gui.engine.rules.expressions import MISTAKES, Expression
from ricci_gui.engine.rules.interpreter import Program, Routine, Statement, block
from ricci_gui.engine.rules.limits import Mistake, RuleError
from ricci_gui.engine.rules.listing import Caller, Listing, cause_of, list_states
from ricci_gui.engine.rules.running import Run
from ricci_gui.engine.rules.states import Form
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import counted
from ricci_gui.engine.support.parameters import Choice, Number, Parameter, Values

_ROLES = {
    "step": 1,
    "jump": 1,
    "length": 2,
    "distance": 2,
}  # the functions with a meaning, and their arguments
_MOST_PARAMETERS = 30
_LARGEST_END = 1e15  # of a slider
_GREEK_SPELLINGS = {
    "lam": "lamda",
    "lambda_": "lamda",
}  # lambda is Python's own word, and Unicode drops its b
_MOST_GUESSED = 100_000  # states that are kept, to start from when a slider moves


def symbol_for(name: str) -> str:
    """β for beta."""
    try:
        return (
            unicodedata.lookup(f"GREEK SMALL LETTER {_GREEK_SPELLINGS.get(name, name)}")
            if name.islower()
            else name
        )
    except KeyError:
        return name


@contextmanager
def _naming_the_line(run: Run) -> Iterator[None]:
    try:
        with np.errstate(over="raise", divide="raise", invalid="raise", under="ignore"):
            yield
    except RuleError:
        raise
    except MISTAKES as error:
        raise RuleError.at(run.line, cause_of(error)) from None


def _freeze(value: Any, run: Run) -> None:
    if type(value) in (list, tuple) and id(value) not in run.frozen:
        run.frozen.add(id(value))
        run.spend(len(value))
        for item in value:
            _freeze(item, run)


@dataclass(frozen=True)
class _Declaration:
    name: str
    line: int
    is_slider: bool
    arguments: list[Expression]
    log: Expression | None
    is_fixed: bool  # whether its arguments name nothing


@dataclass(frozen=True)
class _Ends:
    """A slider's range, where that depends on earlier ones. Equal for equal rules."""

    rule: Rule
    name: str

    def __call__(self, values: Values) -> tuple[float, float]:
        _, low, high = self.rule.arguments_of(self.name, values)
        return low, high


class Rule:
    """Raises `RuleError` for a text that is not a rule. Two with the same text are equal."""

    def __init__(self, text: str) -> None:
        self.text = text
        tree = syntax.parse(text)
        heading = (ast.get_docstring(tree) or "").strip()
        title, _, definition = heading.partition("\n\n")
        self.title = " ".join(title.split())
        self.definition = " ".join(definition.split())
        try:
            self._program = Program(tree)
        except RecursionError:
            raise RuleError.at(0, "the rule is nested too deeply") from None
        self._margin = [self._at_margin(node) for node in tree.body if not isinstance(node, ast.FunctionDef)]
        self._start_line = max(
            (node.lineno for node in tree.body if "start" in syntax.assigned_names(node)), default=0
        )
        self._check_roles()
        self.parameters = self._declare()
        self._guess: tuple[tuple[Any, ...], Array] | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def is_continuous(self) -> bool:
        return "jump" in self._program.routines

    def routine(self, name: str) -> Routine | None:
        return self._program.routines.get(name)

    def observables(self) -> list[Routine]:
        functions = self._program.functions.by_name
        return [routine for name, routine in self._program.routines.items() if functions[name].decorator_list]

    def _at_margin(self, node: ast.stmt) -> _Declaration | Statement:
        scope = self._program.margin
        if scope.functions.effects(node).chooses:
            raise RuleError.at(node.lineno, "a random choice belongs inside step or jump")
        if not isinstance(node, ast.Assign) or syntax.called_name(node.value) not in syntax.DECLARATIONS:
            return block(scope, [node])
        call = cast(ast.Call, node.value)
        if len(node.targets) > 1 or not isinstance(node.targets[0], ast.Name):
            raise RuleError.at(node.lineno, "each slider or option takes one name")
        is_fixed = not any(
            isinstance(part, ast.Name) for argument in call.args for part in ast.walk(argument)
        )
        log = scope.of(call.keywords[0].value) if call.keywords else None
        is_slider = syntax.called_name(call) == "slider"
        return _Declaration(
            node.targets[0].id, node.lineno, is_slider, [*map(scope.of, call.args)], log, is_fixed
        )

    def _check_roles(self) -> None:
        routines = self._program.routines
        functions = self._program.functions
        if not self._start_line:
            raise RuleError.at(0, "the rule needs a first state, such as start = 0")
        if not routines.keys() & {"step", "jump"}:
            raise RuleError.at(0, "the rule needs def step(x), or def jump(x) for continuous time")
        for first, second in (("step", "jump"), ("length", "distance")):
            if first in routines and second in routines:
                raise RuleError.at(routines[second].line, f"define {first} or {second}, and not both")
        counts = {routine.name: 1 for routine in self.observables()} | _ROLES
        for name in counts.keys() & routines.keys():
            routine = routines[name]
            if len(routine.arguments) != counts[name]:
                raise RuleError.at(routine.line, f"{name} takes {counted(counts[name], 'state')}")
            is_sampler = name in ("step", "jump") and not functions.by_name[name].decorator_list
            if not is_sampler and functions.effects_of_function(name, routine.line).chooses:
                raise RuleError.at(routine.line, f"{name} must make no random choice")
        for function in () if self.is_continuous else functions.by_name.values():
            for node in ast.walk(function):
                if syntax.called_name(node) == "clocks":
                    raise RuleError.at(
                        getattr(node, "lineno", 0), "clocks belongs in def jump(x), for continuous time"
                    )

    def _run_margin(self, value_of: Callable[[_Declaration, Run], Any], until: str = "") -> Run:
        """The top level, in order; or only as far as the declaration of `until`."""
        run = Run()
        with _naming_the_line(run):
            for part in self._margin:
                if not isinstance(part, _Declaration):
                    part(run.constants, run)
                    continue
                run.line = part.line
                run.constants[part.name] = value_of(part, run)
                if part.name == until:
                    break
        return run

    def arguments_of(self, name: str, values: Values) -> list[Any]:
        """Of a declaration, given the values of the earlier ones."""

        def value_of(declared: _Declaration, run: Run) -> Any:
            return self._arguments(declared, run) if declared.name == name else values[declared.name]

        return cast(list[Any], self._run_margin(value_of, until=name).constants[name])

    def _arguments(self, declared: _Declaration, run: Run) -> list[Any]:
        found = [argument(run.constants, run) for argument in declared.arguments]
        if not declared.is_slider:
            if not found or any(type(option) is not str for option in found) or len(set(found)) < len(found):
                raise Mistake('write option("a", "b"), with different words in quotes')
        elif len(found) != 3 or any(
            type(number) not in (int, float) or abs(number) > _LARGEST_END for number in found
        ):
            raise Mistake("write slider(default, low, high), with three numbers up to 1e15")
        return found

    def _parameter(self, declared: _Declaration, run: Run) -> Parameter:
        name = declared.name
        found = self._arguments(declared, run)
        help = f"From line {declared.line} of the rule."
        if not declared.is_slider:
            return Choice(name, symbol_for(name), help, found[0], tuple(found))
        default, low, high = found
        whole = all(type(number) is int for number in found)
        log = bool(declared.log and declared.log(run.constants, run))
        if not low <= default <= high:
            raise Mistake(
                f"the default {default} is not between {low} and {high}: write slider(default, low, high)"
            )
        if log and low <= 0:
            raise Mistake("a slider with log=True must start above 0")
        default = default if whole else float(default)
        if declared.is_fixed:
            return Number(name, symbol_for(name), help, default, low, high, whole, log)
        rule = f"Line {declared.line} limits {name}"
        return Number(
            name,
            symbol_for(name),
            help,
            default,
            -_LARGEST_END,
            _LARGEST_END,
            whole,
            log,
            _Ends(self, name),
            rule,
        )

    def _declare(self) -> tuple[Parameter, ...]:
        parameters: dict[str, Parameter] = {}

        def default_of(declared: _Declaration, run: Run) -> Any:
            if declared.name in parameters:
                raise Mistake(f"{declared.name} is declared twice")
            if len(parameters) == _MOST_PARAMETERS:
                raise Mistake(f"a rule has at most {_MOST_PARAMETERS} sliders and options")
            parameters[declared.name] = self._parameter(declared, run)
            return parameters[declared.name].default

        names = [part.name for part in self._margin if isinstance(part, _Declaration)]
        if names:
            self._run_margin(default_of, until=names[-1] if names.count(names[-1]) == 1 else "")
        return tuple(parameters.values())

    def _prepared(self, values: Values) -> tuple[Caller, list[int]]:
        """The sampler with its constants, and the first state's entries."""
        run = self._run_margin(lambda declared, _: values[declared.name])
        run.line = self._start_line
        with _naming_the_line(run):
            if "start" not in run.constants:
                raise Mistake("start has no value")
            start = run.constants["start"]
            form = Form(type(start) if type(start) in (list, tuple) else int)
            entries = form.entries(start)
            for constant in run.constants.values():
                _freeze(constant, run)
        return Caller(self._program.routines["jump" if self.is_continuous else "step"], form, run), entries

    def listing(self, values: Values) -> tuple[Listing, Caller]:
        """All that `start` reaches. After a real-valued slider has moved, the last states are tried first."""
        fixed = tuple(value for value in values.values() if type(value) is not float)
        guess = self._guess
        found = None
        if guess and guess[0] == fixed:
            caller, start = self._prepared(values)
            with contextlib.suppress(RuleError):  # it may be at a state that is no longer reached
                found = list_states(caller, start, self.is_continuous, guess[1])
        if found is None:
            caller, start = self._prepared(values)
            found = list_states(caller, start, self.is_continuous)
        self._guess = (fixed, found.rows) if len(found.rows) <= _MOST_GUESSED else None
        return found, caller
