"""The walk on a regular tree."""

import math

import numpy as np

from ricci_gui.engine.chains.graph_walk import IDLENESS, graph_walk
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.models.declaration import WALKS, Model, size


def _make(branching: int, depth: int, idleness: float) -> ListedChain:
    widths = branching ** np.arange(depth + 1)
    level = np.repeat(np.arange(depth + 1), widths)
    angle = 2 * np.pi * np.concatenate([(np.arange(width) + 0.5) / width for width in widths])
    child = np.arange(1, len(level))
    edges = np.c_[(child - 1) // branching, child]
    coordinates = level[:, None] * np.c_[np.sin(angle), np.cos(angle)]
    return graph_walk(len(level), edges, idleness, coordinates=coordinates, observables={"depth": level})


MODEL = Model(
    "tree",
    "Tree",
    WALKS,
    "The lazy walk on a rooted tree in which every inner vertex has the same number of children.",
    "Negative curvature gathers at the root, where two walkers fall into different branches.",
    (
        size(2, 2, 6, "The number of children.", "branching"),
        size(
            4,
            1,
            9,
            "The depth of the leaves.",
            "depth",
            rule="A tree has at most about 1,000 leaves",
            limits=lambda values: (1, int(math.log(800, values["branching"]))),
        ),
        IDLENESS,
    ),
    _make,
)
