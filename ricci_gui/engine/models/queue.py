"""A queue with several servers and a finite waiting room."""

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.graph_walk import with_rest
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.models.declaration import WALKS, Model, size
from ricci_gui.engine.support.parameters import Number


def _make(N: int, load: float, servers: int) -> ListedChain:
    length = np.arange(N + 1)
    served = np.minimum(length[1:], servers) / servers
    moves = sparse.diags_array([served, np.full(N, load)], offsets=[-1, 1]) / (2 * (1 + load))
    return ListedChain(Kernel(with_rest(moves)), observables={"queue length": length})


MODEL = Model(
    "queue",
    "Queue",
    WALKS,
    "Up to N customers. Arrivals and services happen at the rates of an M/M/c queue, and half of all "
    "steps are idle.",
    "Once all servers are busy the drift is constant, so κ_k stays at 0 until a wall is felt.",
    (
        size(20, 1, 2000, "The most customers."),
        Number("load", "load", "The arrival rate over the full service rate.", 0.6, 0.01, 3),
        Number("servers", "servers", "The number of servers.", 2, 1, 50, whole=True),
    ),
    _make,
    rank=2,
)
