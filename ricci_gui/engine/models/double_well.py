"""Metropolis on a double well, and its lifted, non-reversible version."""

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.graph_walk import with_rest
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.models.declaration import SAMPLERS, Model, size
from ricci_gui.engine.support.parameters import Flag, Number


def _make(N: int, barrier: float, lifted: bool, turning: float) -> ListedChain:
    x = np.linspace(-1.5, 1.5, N)
    energy = barrier * (x**2 - 1) ** 2
    right, left = np.exp(-np.maximum(np.diff(energy), 0)), np.exp(np.minimum(np.diff(energy), 0))
    points = np.c_[x, (x**2 - 1) ** 2]
    observables = {"place": x, "right well": x > 0}
    if not lifted:
        matrix = with_rest(sparse.diags_array([left / 2, right / 2], offsets=[-1, 1]))
        return ListedChain(Kernel(matrix), observables=observables, coordinates=points)
    # Keep going one way; turn round on a rejection, and now and then at random.
    go = sparse.block_array(
        [
            [sparse.diags_array(right, offsets=1), sparse.diags_array(1 - np.r_[right, 0])],
            [sparse.diags_array(1 - np.r_[0, left]), sparse.diags_array(left, offsets=-1)],
        ]
    )
    turn = sparse.kron(np.full((2, 2), 0.5), sparse.eye_array(N))
    return ListedChain(
        Kernel((1 - turning) * go + turning * turn),
        labels=[f"{place}{way}" for way in "→←" for place in range(N)],
        observables={name: np.tile(values, 2) for name, values in observables.items()},
        coordinates=np.r_[points + np.array([0, 0.35]), points],
    )


MODEL = Model(
    "double_well",
    "Metropolis on a double well",
    SAMPLERS,
    "N points on [−1.5, 1.5] with energy b (x² − 1)². Metropolis proposes a neighbour; the lifted chain "
    "keeps its direction until a move is rejected.",
    "Pairs on the barrier roll apart. Pin the plain chain, then lift it.",
    (
        size(21, 5, 200, "The number of points."),
        Number("barrier", "b", "The height of the barrier.", 1.5, 0, 10),
        Flag("lifted", "lifted", "Use the non-reversible, lifted chain.", False),
        Number(
            "turning",
            "turning",
            "The lifted chain's chance of redrawing its direction.",
            0.1,
            0.01,
            0.9,
            log=True,
            relevant=lambda values: values["lifted"],
        ),
    ),
    _make,
)
