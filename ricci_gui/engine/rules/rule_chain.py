"""The chain that a rule lists, with its metric and its observables."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.chains.graph_walk import normalised
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.importing import distances
from ricci_gui.engine.importing.readers.contents import Table
from ricci_gui.engine.markov.generator import uniformise
from ricci_gui.engine.markov.metric import Metric, hop_metric
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.rules.limits import RuleError
from ricci_gui.engine.rules.listing import Caller, Listing, state_text
from ricci_gui.engine.rules.rule import Rule
from ricci_gui.engine.rules.states import Labels
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import RecentCache
from ricci_gui.engine.support.errors import InputError, quoted
from ricci_gui.engine.support.parameters import Values

START_NAME = "start"
_VALUE = "value"  # the observable of a state that is a number
_STATE = re.compile(r"[\[(]?\s*(-?\d{1,10}(?:[\s,]+-?\d{1,10})*)?[\s,]*[\])]?")
_BRACKETED = re.compile(r"[\[(][^\])]*[\])]")
_PAIRS_AT_ONCE = 2**17
_MOST_WITH_DISTANCE = 4_096  # states
_ROUNDING = 1e-12  # by which a length may differ from the way back
_LARGEST_OBSERVED = 1e100
_MOST_PROFILED = 600  # states, for profiles that were not asked for
_MOST_KEPT_STATES = 1_000
_recent_metrics = RecentCache(most=2, most_bytes=20 * 2**20)


class RuleChain(ListedChain):
    """Its states are named by their values."""

    def __init__(
        self, kernel: Kernel, metric: Metric, labels: Labels, start: int, observables: dict[str, Array]
    ) -> None:
        super().__init__(kernel, metric, labels, observables=observables)
        self._states = labels
        self._start = start
        self.shows_profiles = self.size <= _MOST_PROFILED and self.levels is not None

    def index(self, label: Any) -> int:
        """`label` is a state, its text with or without brackets, or "start"."""
        text = str(np.asarray(label).tolist()).strip().replace("−", "-")
        if text.lower() == START_NAME:
            return self._start
        found = None
        if _STATE.fullmatch(text):
            found = self._states.find([int(entry) for entry in re.findall(r"-?\d+", text)])
        if found is None and text.isdecimal():  # 0110, for a list of digits
            found = self._states.find([int(digit) for digit in text])
        if found is None:
            first = state_text(self.labels[self._start])
            raise InputError(f"The rule does not reach a state {quoted(label)} from {first}")
        return found

    def pair_named(self, text: str) -> tuple[int, int]:
        names = text.split(";") if ";" in text else _BRACKETED.findall(text) or text.split(",")
        if len(names) != 2 or self.index(names[0]) == self.index(names[1]):
            raise InputError(
                f"pair must be two different states, as in {self.name_of_pair(0, self.size - 1)}"
            )
        return self.index(names[0]), self.index(names[1])

    def name_of_pair(self, x: int, y: int) -> str:
        return f"{self.labels[x]}; {self.labels[y]}"

    def start_names(self) -> tuple[str, ...]:
        return START_NAME, *super().start_names()


def _check_lengths(caller: Caller, labels: Labels, pairs: Array, there: Array, back: Array) -> None:
    routine = caller.routine
    for is_wrong, cause in (
        (there <= 0, "must be positive, and is {there:g}"),
        (
            np.abs(there - back) > _ROUNDING * there,
            "is not symmetric: it is {there:g}, and {back:g} the other way",
        ),
    ):
        if is_wrong.any():
            at = int(is_wrong.argmax())
            x, y = (state_text(labels[end]) for end in pairs[at])
            told = cause.format(there=there[at], back=back[at])
            first, second = routine.arguments
            raise RuleError.at(routine.line, f"{routine.name} {told}, at {first} = {x} and {second} = {y}")


def _lengths(caller: Caller, rows: Array, pairs: Array) -> Array:
    """Of each pair, checked in both directions."""
    labels = Labels(rows, caller.form)
    parts = [np.empty(0)]
    for first in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = pairs[first : first + _PAIRS_AT_ONCE]
        x, y = rows[some[:, 0]], rows[some[:, 1]]
        there = caller.tabulate(x, y)
        _check_lengths(caller, labels, some, there, caller.tabulate(y, x))
        parts.append(there)
    return np.concatenate(parts)


def _table_metric(caller: Caller, rows: Array) -> Metric:
    size = len(rows)
    if size > _MOST_WITH_DISTANCE:
        raise InputError(f"distance serves up to {_MOST_WITH_DISTANCE:,} states: past that, define length")
    pairs = np.transpose(np.triu_indices(size, 1))
    table = np.diag(caller.tabulate(rows, rows) / 2)
    table[pairs[:, 0], pairs[:, 1]] = _lengths(caller, rows, pairs)
    given = Table(sparse.csr_array(table + table.T), None, ())
    return distances.from_table(given, Labels(rows, caller.form), np.arange(size), False, [])


def _hops(size: int, moves: Array) -> Metric:
    """A real-valued slider seldom changes the moves, and then the distances need not be found again."""
    if size > _MOST_KEPT_STATES:
        return hop_metric(size, moves)
    return _recent_metrics.get((size, moves.tobytes()), lambda: hop_metric(size, moves))


def _metric(rule: Rule, found: Listing, sampler: Caller, moves: Array) -> Metric:
    size = len(found.rows)
    routine = rule.routine("length") or rule.routine("distance")
    if routine is None:
        return _hops(size, moves)
    caller = replace(sampler, routine=routine)
    try:
        if routine.name == "distance":
            return _table_metric(caller, found.rows)
        lengths = _lengths(caller, found.rows, moves)
        distances.check_range(lengths)
    except RuleError:
        raise
    except InputError as error:
        raise RuleError.at(routine.line, error.cause) from None
    return Metric(size, moves, lengths)


def _observables(rule: Rule, found: Listing, sampler: Caller) -> dict[str, Array]:
    observables = {}
    for routine in rule.observables():
        values = replace(sampler, routine=routine).tabulate(found.rows)
        observables[routine.name.replace("_", " ")] = values
        if not np.abs(values).max() < _LARGEST_OBSERVED:
            state = state_text(sampler.form.state(found.rows[np.abs(values).argmax()]))
            raise RuleError.at(
                routine.line, f"{routine.name} is past 1e100, at {routine.arguments[0]} = {state}"
            )
    if sampler.form.kind is int:
        observables.setdefault(_VALUE, found.rows[:, 1].astype(float))
    return observables


def chain_of(rule: Rule, values: Values) -> Chain:
    found, sampler = rule.listing(values)
    weights, rate = uniformise(found.moves) if rule.is_continuous else (found.moves, None)
    kernel = Kernel(normalised(weights), Weights(weights))
    metric = _metric(rule, found, sampler, kernel.powers.moves)
    labels = Labels(found.rows, sampler.form)
    chain = RuleChain(kernel, metric, labels, found.start, _observables(rule, found, sampler))
    return chain if rate is None else ContinuousChain(chain, rate)
