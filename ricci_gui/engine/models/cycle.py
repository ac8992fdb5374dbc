"""The walk on a cycle."""

from ricci_gui.engine.chains.graph_walk import IDLENESS, graph_walk, grid_edges
from ricci_gui.engine.markov.layout import on_circle
from ricci_gui.engine.models.declaration import WALKS, Model, size

MODEL = Model(
    "cycle",
    "Cycle",
    WALKS,
    "The lazy walk on a cycle of N vertices.",
    "Flat at first: κ_k is 0 until the walk can feel its way round.",
    (size(8, 3, 500, "The number of vertices."), IDLENESS),
    lambda N, idleness: graph_walk(N, grid_edges(1, N, wrap=True), idleness, coordinates=on_circle(N)),
)
