"""The Ehrenfest urn."""

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.graph_walk import with_rest
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import geometric
from ricci_gui.engine.curves.stepping import ClosedForm, Stepper
from ricci_gui.engine.models.declaration import WALKS, Model, size
from ricci_gui.engine.support.parameters import Number


class Ehrenfest(ListedChain):
    def __init__(self, N: int, p: float) -> None:
        heads = np.arange(N + 1)
        moves = sparse.diags_array([heads[1:] * (1 - p) / N, (N - heads[:-1]) * p / N], offsets=[-1, 1])
        super().__init__(Kernel(with_rest(moves)), observables={"number of heads": heads})

    def stepper(self) -> Stepper:
        """The chain is monotone and its mean is linear, so every pair contracts alike."""
        return ClosedForm(lambda k: geometric(1 - 1 / (self.size - 1), k), "exact, in closed form", True)


MODEL = Model(
    "ehrenfest",
    "Ehrenfest urn",
    WALKS,
    "N coins, of which one is redrawn at each step. The state is the number of heads.",
    "For a small p the tail is Poisson, not Gaussian, and only the bounds that use S follow it.",
    (size(30, 1, 2_000, "The number of coins."), Number("p", "p", "The chance of heads.", 0.5, 0.001, 0.999)),
    Ehrenfest,
    rank=1,
)
