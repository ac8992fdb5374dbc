"""The walk on a square torus."""

import numpy as np

from ricci_gui.engine.chains.graph_walk import IDLENESS, graph_walk, grid_edges
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov.layout import on_circle
from ricci_gui.engine.models.declaration import WALKS, Model, size


def _make(N: int, idleness: float) -> ListedChain:
    row, column = np.divmod(np.arange(N * N), N)
    tube = on_circle(N, 0.35)[row]
    ring = on_circle(N)[column] * (1 + tube[:, 1:])
    return graph_walk(
        N * N,
        grid_edges(N, N, wrap=True),
        idleness,
        labels=[f"({r}, {c})" for r, c in zip(row, column, strict=True)],
        coordinates=np.c_[ring[:, 0], 0.7 * ring[:, 1] + 0.7 * tube[:, 0]],
    )


MODEL = Model(
    "torus",
    "Torus",
    WALKS,
    "The lazy walk on the N × N grid with opposite sides joined.",
    "Every edge ties, and curvature arrives on the diffusive scale N².",
    (size(6, 3, 100, "The side."), IDLENESS),
    _make,
)
