"""A model is one file in this folder that defines `MODEL`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.support.parameters import Number, Parameter, Values, read_values

PAPER, WALKS, SPINS, SAMPLERS, OWN = GROUPS = (
    "The paper's models",
    "Random walks",
    "Spins and colourings",
    "Shuffles and samplers",
    "Your own chain",
)


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    title: str
    group: str
    definition: str
    look_for: str
    parameters: tuple[Parameter, ...]
    make: Callable[..., Chain]  # takes the parameters by name
    rank: int = 5  # within its group

    def values(self, given: Values) -> dict[str, Any]:
        """All parameters, checked one by one and against each other."""
        values = read_values(self.parameters, given)
        for parameter in self.parameters:
            parameter.check(values)
        return values


def size(default: int, low: int, high: int, help: str, name: str = "N", **more: Any) -> Number:
    return Number(name, name, help, default, low, high, whole=True, log=high > 40 * low, **more)
