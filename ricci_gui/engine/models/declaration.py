"""A model is one file in this folder that defines `MODEL`."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.metrics.choices import FILE_METRIC, METRIC, Kind, added_to, own_name, split
from ricci_gui.engine.metrics.choosing import measured
from ricci_gui.engine.support.cache import RecentCache
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import Data, File, Number, Parameter, Values, read_values

PAPER, WALKS, SPINS, SAMPLERS, RULES, OWN = GROUPS = (
    "The paper's models",
    "Random walks",
    "Spins and colourings",
    "Shuffles and samplers",
    "Rules that you can edit",
    "Your own chain",
)


recent_chains = RecentCache(most=64, most_bytes=150 * 2**20)


@dataclass(frozen=True)
class Model:
    """A definition, compared by its content: to change any part is to have another model."""

    name: str
    title: str
    group: str
    definition: str
    look_for: str
    own_parameters: tuple[Parameter, ...]
    make: Callable[..., Chain]  # takes them by name
    rank: int = 5  # within its group
    table: File | None = None  # the parameter that the table editor shows
    is_from_file: bool = False  # whether that parameter is the chain itself, and so names it
    rule: Data | None = None  # the text that defines it
    is_own: bool = False  # whether the user defined it, so that its words are theirs
    takes_a_metric: bool = True

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """Its own, and those that choose the metric."""
        return *self.own_parameters, *(added_to(self.own_parameters) if self.takes_a_metric else ())

    def __hash__(self) -> int:
        return hash((self.name, self.make))  # equal models agree in these, and hashing the rest is slow

    def chain(self, given: Values) -> Chain:
        """A recent one comes back with all that it has computed, and so does its kernel in another metric."""
        made_from, choices = split(self.own_parameters, self.values(given))
        key = self, *made_from.values()
        made = recent_chains.get(key, lambda: self.make(**made_from))
        return (
            made
            if choices.kind is Kind.OWN
            else recent_chains.get((key, choices), lambda: measured(made, choices))
        )

    def passing_chain(self, given: Values) -> Chain:
        """One that is not kept, such as a point of a sweep."""
        made_from, choices = split(self.own_parameters, self.values(given))
        return measured(self.make(**made_from), choices)

    @cached_property
    def metric(self) -> Parameter | None:
        """The parameter that chooses it."""
        return next((choice for choice in (METRIC, FILE_METRIC) if choice in self.parameters), None)

    def in_own_metric(self, given: Values) -> Chain:
        return self.chain({**given, METRIC.name: own_name(self.metric)} if self.metric else given)

    def values(self, given: Values) -> dict[str, Any]:
        """All parameters, checked one by one and against each other."""
        values = read_values(self.parameters, given)
        for parameter in self.parameters:
            parameter.check(values)
        return values

    def nearest(self, given: Values) -> dict[str, Any]:
        """All parameters, with the default for each value that cannot be used."""
        values = read_values(self.parameters, {})
        for parameter in self.parameters:
            with contextlib.suppress(InputError, KeyError):
                values[parameter.name] = parameter.read(given[parameter.name])
        return values


def size(default: int, low: int, high: int, help: str, name: str = "N", **more: Any) -> Number:
    return Number(name, name, help, default, low, high, whole=True, log=high > 40 * low, **more)
