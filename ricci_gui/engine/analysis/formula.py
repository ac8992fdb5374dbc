"""A typed function of an observable."""

from collections.abc import Iterable

import numpy as np

from ricci_gui.engine.support.arithmetic import CONSTANTS, FUNCTIONS, Arithmetic
from ricci_gui.engine.support.arrays import Array

_LARGEST_VALUE = 1e100


def identifier(name: str) -> str:
    """How an observable is written in a formula."""
    return "".join(letter if letter.isalnum() else "_" for letter in name)


class Formula(Arithmetic):
    """A function of one observable. `x` stands for the chosen one; one may be named, with _ for a space."""

    def __init__(self, text: str, observables: Iterable[str]) -> None:
        known = {identifier(name): name for name in observables}
        super().__init__(
            text, ["x", *(known.keys() - FUNCTIONS.keys() - CONSTANTS.keys())], "x, an observable"
        )
        if len(self.variables) > 1:
            raise self._error("it may use only one observable")
        self.observable = next((known[name] for name in self.variables if name in known), None)

    def __call__(self, x: Array) -> Array:
        values = self.values(dict.fromkeys(self.variables, x), x.shape)
        is_usable = np.abs(values) < _LARGEST_VALUE
        if not is_usable.all():
            raise self._error(f"it is undefined or too large at x = {x[is_usable.argmin()]:g}")
        return values
