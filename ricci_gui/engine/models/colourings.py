"""Glauber dynamics for the proper colourings of a path or a cycle."""

from collections.abc import Iterator

import numpy as np

from ricci_gui.engine.chains.enumeration import explore
from ricci_gui.engine.chains.graph_walk import adjacency, grid_edges
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.models.declaration import SPINS, Model, size
from ricci_gui.engine.support.parameters import Choice


def _make(N: int, colours: int, shape: str) -> ListedChain:
    neighbours = adjacency(N, grid_edges(1, N, wrap=shape == "cycle")).tolil().rows

    def moves(state: str) -> Iterator[tuple[str, float]]:
        for site in range(N):
            free = [
                colour for colour in "ABCDEF"[:colours] if all(state[j] != colour for j in neighbours[site])
            ]
            for colour in free:
                yield state[:site] + colour + state[site + 1 :], 1 / (N * len(free))

    states, matrix = explore(("AB" * N)[: N - 1] + "C", moves)
    return ListedChain(
        Kernel(matrix),
        labels=states,
        observables={"sites of colour A": np.array([state.count("A") for state in states])},
    )


MODEL = Model(
    "colourings",
    "Proper colourings",
    SPINS,
    "Colourings of a path or a cycle in which neighbours differ. A step recolours one site, uniformly among "
    "its free colours. The distance counts such steps.",
    "One step needs more colours than twice the degree; many steps need fewer.",
    (
        size(
            4,
            2,
            10,
            "The number of sites.",
            rule="There would be too many colourings",
            limits=lambda values: (2, {3: 10, 4: 6, 5: 5, 6: 4}[values["colours"]]),
        ),
        size(
            3,
            3,
            6,
            "The number of colours.",
            "colours",
            rule="A cycle needs at least 4 colours",
            limits=lambda values: (4 if values["shape"] == "cycle" else 3, 6),
        ),
        Choice("shape", "shape", "The graph that is coloured.", "path", ("path", "cycle")),
    ),
    _make,
    rank=6,
)
