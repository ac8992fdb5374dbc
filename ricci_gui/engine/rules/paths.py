"""Follows every path through a function, for a batch of states.

A statement is run again for each outcome of each of its random choices, and for each group of lanes
that it treats alike. The paths are kept between statements, so nothing earlier is run again.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ricci_gui.engine.markov.structure import groups
from ricci_gui.engine.rules import batch
from ricci_gui.engine.rules.batch import Many, agreed, arithmetic
from ricci_gui.engine.rules.expressions import Names
from ricci_gui.engine.rules.interpreter import Loop, Returned, Routine, Stage
from ricci_gui.engine.rules.limits import MOST_CELLS, MOST_OUTCOMES, Mistake
from ricci_gui.engine.rules.running import Branch, Decision, Run
from ricci_gui.engine.support import costs
from ricci_gui.engine.support.arrays import Array

_LISTS = (list, tuple)


@dataclass(slots=True)
class Path:
    names: Names
    lanes: Array  # which states of the batch take it
    weight: Any  # its chance or rate, one or many
    items: int  # list entries that it has made
    clocks: int = 0  # how many have rung
    value: Any = None  # what the function gave
    line: int = 0  # on which it did so


def _copied(value: Any, lanes: Array | None, seen: dict[int, Any], run: Run) -> Any:
    """With only some lanes, or all. Names that shared a list share its copy."""
    kind = type(value)
    if kind is Many and lanes is not None:
        return value.values[lanes[0]].item() if len(lanes) == 1 else Many(value.values[lanes], value.bound)
    if kind not in _LISTS or id(value) in run.frozen:
        return value
    if id(value) not in seen:
        run.work.spent += len(value) * (costs.RULE_ITEM if lanes is None else costs.rule_node(len(lanes)))
        is_flat = lanes is None and not any(type(item) in _LISTS for item in value)
        seen[id(value)] = value[:] if is_flat else kind([_copied(item, lanes, seen, run) for item in value])
    return seen[id(value)]


def _copied_names(names: Names, lanes: Array | None, run: Run) -> Names:
    seen: dict[int, Any] = {}
    return {name: _copied(value, lanes, seen, run) for name, value in names.items()}


def _narrowed(path: Path, lanes: Array, run: Run) -> Path:
    weight = _copied(path.weight, lanes, {}, run)
    return Path(_copied_names(path.names, lanes, run), path.lanes[lanes], weight, path.items, path.clocks)


def _taking(path: Path, decision: Decision, chance: Any, run: Run) -> Path | None:
    """None for an outcome of weight 0, which is never followed."""
    weight = arithmetic(batch.MULTIPLY, path.weight, chance)
    clocks = path.clocks + 1 if decision.is_clock else path.clocks
    if clocks > 1:
        raise Mistake("clocks may ring only once in a jump: put all the rates in one list")
    taken = Path(path.names, path.lanes, weight, path.items, clocks)
    is_possible = agreed(weight)
    if is_possible is None:
        return _narrowed(taken, np.flatnonzero(weight.values), run)
    return taken if is_possible else None


def _content(value: Any, seen: dict[int, int], run: Run) -> Any:
    """Equal for values that would behave alike."""
    run.spend(2)
    if type(value) is Many:
        return value.values.dtype, value.values.tobytes()
    if type(value) not in _LISTS:
        return type(value), value
    if id(value) in run.frozen:
        return "constant", id(value)
    if id(value) in seen:
        return "again", seen[id(value)]
    seen[id(value)] = len(seen)
    return type(value), *(_content(item, seen, run) for item in value)


def _merged(paths: list[Path], run: Run) -> list[Path]:
    by_content: dict[Hashable, Path] = {}
    for path in paths:
        seen: dict[int, int] = {}
        names = tuple((name, _content(path.names[name], seen, run)) for name in sorted(path.names))
        kept = by_content.setdefault((path.lanes.tobytes(), path.clocks, names), path)
        if kept is not path:
            kept.weight = arithmetic(batch.ADD, kept.weight, path.weight)
    return list(by_content.values())


def _may_change(value: Any, run: Run) -> bool:
    run.spend(1)
    if type(value) is tuple:
        return any(_may_change(part, run) for part in value)
    return type(value) is list and id(value) not in run.frozen


class _Walk:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.finished: list[Path] = []
        self._finished_cells = 0

    def _through_stage(self, stage: Stage, paths: list[Path]) -> list[Path]:
        run = self._run
        going: list[Path] = []
        pending: list[tuple[Path, tuple[Decision, ...]]] = [(path, ()) for path in reversed(paths)]
        cells = 0
        while pending:
            path, decisions = pending.pop()
            run.begin(len(path.lanes), decisions, path.items)
            run.work.spent += costs.RULE_PATH
            names = _copied_names(path.names, None, run) if stage.changes_lists else dict(path.names)
            try:
                outcome = stage.execute(names, run)
            except batch.Split as split:
                pending += [(_narrowed(path, lanes, run), decisions) for lanes in groups(split.keys)]
            except Branch as branch:
                self._check_room(
                    len(branch.outcomes) + len(pending) + len(going), len(branch.outcomes) * len(path.lanes)
                )
                for decision, chance in reversed(branch.outcomes):
                    run.spend(2)
                    if taken := _taking(path, decision, chance, run):
                        pending.append((taken, (*decisions, decision)))
            else:
                done = Path(names, path.lanes, path.weight, run.items, path.clocks)
                if isinstance(outcome, Returned):
                    done.value = outcome.value
                    done.line = run.line
                    self.finished.append(done)
                    self._finished_cells += run.cells()
                else:
                    going.append(done)
                    cells += run.cells()
                self._check_room(len(going), cells)
        return going

    def _check_room(self, paths: int, cells: int) -> None:
        if paths + len(self.finished) > MOST_OUTCOMES:
            raise Mistake(
                f"one step has over {MOST_OUTCOMES:,} outcomes: draw a count at once, with binomial(n, p)"
            )
        if cells + self._finished_cells > MOST_CELLS:
            raise Mistake("the outcomes of one step are past the limit on memory")

    def through(self, stages: list[Stage | Loop], paths: list[Path]) -> list[Path]:
        """Gives the paths that have not returned."""
        for stage in stages:
            if isinstance(stage, Stage):
                paths = self._through_stage(stage, paths)
            elif paths:
                paths = self._through_loop(stage, paths)
        return paths

    def _through_loop(self, loop: Loop, paths: list[Path]) -> list[Path]:
        run = self._run
        run.line = loop.line
        run.begin(1, (), 0)
        items = run.listed(loop.items({}, run))
        if any(_may_change(item, run) for item in items):  # then each path needs items of its own
            return self._through_stage(loop.whole, paths)
        for item in items:
            run.line = loop.line
            paths = [replace(path, names=dict(path.names)) for path in paths]
            for path in paths:
                loop.assign(path.names, run, item)
            paths = _merged(self.through(loop.body, paths), run)
        return paths


def all_paths(routine: Routine, arguments: list[Any], lanes: int, run: Run) -> list[Path]:
    """Each argument is a state, whose entries are `Many` unless there is one lane."""
    items = sum(len(value) if type(value) in _LISTS else 1 for value in arguments)
    first = Path(dict(zip(routine.arguments, arguments, strict=True)), np.arange(lanes), 1.0, items)
    walk = _Walk(run)
    if walk.through(routine.stages, [first]) or any(path.value is None for path in walk.finished):
        run.line = routine.line
        raise Mistake(f"{routine.name} gives nothing: a return is missing")
    return walk.finished
