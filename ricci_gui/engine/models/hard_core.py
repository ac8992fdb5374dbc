"""Glauber dynamics for the hard-core model on a grid."""

from collections.abc import Iterator

import numpy as np

from ricci_gui.engine.chains.enumeration import explore
from ricci_gui.engine.chains.graph_walk import grid_edges
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.markov.layout import by_level
from ricci_gui.engine.models.declaration import SPINS, Model, size
from ricci_gui.engine.support.parameters import Number


def _make(rows: int, columns: int, fugacity: float) -> ListedChain:
    sites = rows * columns
    blockers = [0] * (rows * columns)
    for i, j in grid_edges(rows, columns, wrap=False).tolist():
        blockers[i], blockers[j] = blockers[i] | 1 << j, blockers[j] | 1 << i

    def moves(state: int) -> Iterator[tuple[int, float]]:
        for site in range(sites):
            yield state & ~(1 << site), 1 / (1 + fugacity) / sites
            yield state if state & blockers[site] else state | 1 << site, fugacity / (1 + fugacity) / sites

    states, matrix = explore(0, moves)
    labels = [
        "/".join(f"{state:0{sites}b}"[row * columns :][:columns] for row in range(rows)) for state in states
    ]
    particles = np.array([state.bit_count() for state in states])
    even = sum(1 << site for site in range(sites) if sum(divmod(site, columns)) % 2 == 0)
    imbalance = 2 * np.array([(state & even).bit_count() for state in states]) - particles
    return ListedChain(
        Kernel(matrix),
        labels=labels,
        observables={"number of particles": particles, "even less odd": imbalance},
        coordinates=by_level(particles, imbalance),
        picture=lambda index: labels[index].translate(str.maketrans("01/", "○●\n")),
    )


MODEL = Model(
    "hard_core",
    "Hard-core model",
    SPINS,
    "Particles on a grid, with no two adjacent; each has weight λ. A step redraws one site.",
    "At high λ the even and the odd packing pull neighbours apart before they meet.",
    (
        size(2, 1, 4, "The rows of the grid.", "rows"),
        size(
            4,
            2,
            16,
            "The columns of the grid.",
            "columns",
            rule="The grid has at most 16 sites",
            limits=lambda values: (2, 16 // values["rows"]),
        ),
        Number("fugacity", "λ", "The weight of a particle.", 1.5, 0.01, 20, log=True),
    ),
    _make,
)
