"""The parameters by which every model's metric is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from ricci_gui.engine.importing import choices as of_files
from ricci_gui.engine.support.parameters import (
    Choice,
    Data,
    Group,
    Number,
    Parameter,
    Values,
    declared,
)


class Kind(StrEnum):
    OWN = "own"
    HOPS = "hops"
    DISCRETE = "discrete"
    HAMMING = "hamming"
    POSITION = "position"
    TYPED = "typed"
    FILE = "file"
    BEST = "best"


TITLES: dict[str, str] = {
    Kind.OWN: "the model's own",
    Kind.HAMMING: "Hamming",
    Kind.TYPED: "a typed length",
    Kind.FILE: "from a file",
    Kind.BEST: "the best found",
}
_AFTER_IMPORT = (Kind.HAMMING, Kind.TYPED, Kind.BEST)  # a file's own choices see to the others


def _is_from_a_file(values: Values) -> bool:
    is_implied = values["metric"] is None and isinstance(values["distance"], Data)
    return is_implied or values["metric"] == Kind.FILE


METRIC = Choice(
    "metric",
    "metric",
    "The distance between states, on which the curvature depends.",
    None,
    tuple(kind.value for kind in Kind),
    blank="auto",
)
DISTANCES = replace(of_files.DISTANCES, relevant=_is_from_a_file)
CLOSURE = replace(of_files.CLOSURE, relevant=_is_from_a_file)
MOVE_LENGTH = Parameter(
    "move_length",
    "length",
    "The length of a move between the levels x ≤ y, whose chance is p. The slider c may be used.",
    "(1+abs(x))^c",
    relevant=lambda values: values.get("metric") == Kind.TYPED,
)
LENGTH_SLIDER = Number(
    "metric_c",
    "c",
    "A number for the typed length.",
    0.5,
    -1e6,
    1e6,
    slider=(-2, 2),
    relevant=MOVE_LENGTH.relevant,
)
SEARCHED_STEPS = Number(
    "metric_steps",
    "steps K",
    "The search is for the metric with the largest κ_K.",
    1,
    1,
    10**6,
    whole=True,
    log=True,
    slider=(1, 64),
    relevant=lambda values: values.get("metric") == Kind.BEST,
    on_stage=False,
)


@dataclass(frozen=True)
class MetricChoices(Group):
    metric: str | None = declared(METRIC)
    distance: Data | None = declared(DISTANCES)
    closure: bool = declared(CLOSURE)
    move_length: str = declared(MOVE_LENGTH)
    metric_c: float = declared(LENGTH_SLIDER)
    metric_steps: int = declared(SEARCHED_STEPS)

    @property
    def kind(self) -> Kind:
        return Kind(self.metric or (Kind.FILE if self.distance else Kind.OWN))


FILE_METRIC = of_files.METRIC
OF_THE_METRIC = (
    *MetricChoices.parameters(),
    FILE_METRIC,
    of_files.DISTANCES,
    of_files.CLOSURE,
    of_files.COORDINATES,
)


def own_name(choice: Parameter) -> str:
    """The value of either choice of metric that leaves a chain its own."""
    return str(choice.default or Kind.OWN.value)


def added_to(own: Sequence[Parameter]) -> tuple[Parameter, ...]:
    """Those of the metric whose names a model has not taken."""
    taken = {parameter.name for parameter in own}
    if METRIC.name in taken and FILE_METRIC not in own:
        return ()
    return tuple(parameter for parameter in MetricChoices.parameters() if parameter.name not in taken)


def split(own: Sequence[Parameter], values: Values) -> tuple[dict[str, Any], MetricChoices]:
    """The values from which a chain is made, and the metric that it is then given."""
    made_from = {parameter.name: values[parameter.name] for parameter in own}
    chosen = {name: value for name, value in values.items() if name not in made_from}
    if values.get(METRIC.name) in _AFTER_IMPORT and FILE_METRIC in own:
        chosen[METRIC.name] = values[METRIC.name]
        made_from[METRIC.name] = FILE_METRIC.default
    return made_from, MetricChoices(**chosen)
