"""The lazy walk on the hypercube."""

from ricci_gui.engine.models.declaration import WALKS, Model, size
from ricci_gui.engine.models.forbidden_cube import Cube

MODEL = Model(
    "hypercube",
    "Hypercube",
    WALKS,
    "States are N bits, and a step redraws one of them by a fair coin. Its own distance is Hamming's.",
    "One step tells all: 1 − κ_k = (1 − 1/N)^k, and the bound on the gap is attained.",
    (size(6, 2, 10_000, "The number of bits."),),
    lambda N: Cube(N, 0),
    rank=0,
)
