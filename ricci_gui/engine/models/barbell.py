"""The walk on a barbell."""

import numpy as np

from ricci_gui.engine.chains.graph_walk import IDLENESS, graph_walk, grid_edges
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov.layout import on_circle
from ricci_gui.engine.models.declaration import WALKS, Model, size
from ricci_gui.engine.support.parameters import Number


def _make(N: int, bridge: int, idleness: float) -> ListedChain:
    clique = np.transpose(np.triu_indices(N, 1))
    edges = np.r_[clique, N - 1 + grid_edges(1, bridge + 2, wrap=False), N + bridge + clique]
    bell = on_circle(N)[:, ::-1] * [-1, 1] + [2.5, 0]
    handle = np.c_[np.linspace(-1.5, 1.5, bridge + 2)[1:-1], np.zeros(bridge)]
    coordinates = np.r_[-bell[::-1], handle, bell]
    side = np.sign(coordinates[:, 0].round(9))
    return graph_walk(2 * N + bridge, edges, idleness, coordinates=coordinates, observables={"side": side})


MODEL = Model(
    "barbell",
    "Barbell",
    WALKS,
    "The lazy walk on two complete graphs that are joined by a path.",
    "The bells curve positively at once; the bridge stays negative until the walk can cross it.",
    (
        size(6, 3, 40, "The vertices in each bell."),
        Number("bridge", "bridge", "The vertices between the bells.", 2, 0, 20, whole=True),
        IDLENESS,
    ),
    _make,
)
