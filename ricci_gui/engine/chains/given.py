"""A chain that is known only through constants, so that there is no truth to set beside its bounds."""

from typing import Any

from ricci_gui.engine.chains.chain import Chain, Start
from ricci_gui.engine.markov.observables import Observable
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.parameters import pick
from ricci_gui.engine.support.values import Value


class GivenChain(Chain):
    """Its bounds hold for every f with a given Lipschitz constant, from every start."""

    why_unlisted = "the chain itself is not given"

    def __init__(self, lipschitz: float) -> None:
        self._lipschitz = lipschitz

    def count(self) -> None:
        return None

    def structure(self) -> None:
        return None

    def observable_names(self) -> tuple[str, ...]:
        return ("any L-Lipschitz function",)

    @remembered
    def observable(self, name: str, state: Any) -> Observable:
        return Observable(name, Value.at_most(self._lipschitz))

    def start_names(self) -> tuple[str, ...]:
        return ("any state",)

    def start(self, name: Any) -> Start:
        return Start.at_point(pick(str(name), self.start_names(), "start"), self.diameter().high)
