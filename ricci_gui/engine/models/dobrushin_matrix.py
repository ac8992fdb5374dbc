"""Glauber dynamics that is known only through a Dobrushin matrix."""

import numpy as np

from ricci_gui.engine.importing import readers
from ricci_gui.engine.markov.dobrushin import Dobrushin
from ricci_gui.engine.models.constants import LIPSCHITZ, AnyObservable
from ricci_gui.engine.models.declaration import OWN, Model
from ricci_gui.engine.models.spins.ferromagnet import SCAN, DobrushinChain
from ricci_gui.engine.support.arrays import entry_rows
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import Data, File

_MOST_SITES = 5_000
_STAR = Data.of("typed.csv", b"0,0.1,0.1,0.1\n0.6,0,0,0\n0.6,0,0,0\n0.6,0,0,0\n")


class GivenMatrix(DobrushinChain, AnyObservable):
    def __init__(self, A: Data, scan: str, L: float) -> None:
        table = readers.read_matrix(A, matching="position")  # sites have an order, and no names
        entries = table.numbers
        if entries.shape[0] > _MOST_SITES:
            raise InputError(f"{entries.shape[0]:,} sites are over the limit of {_MOST_SITES:,}")
        for wrong, cause in (
            ((entries.data < 0) | (entries.data > 1), "is not between 0 and 1"),
            (entry_rows(entries) == entries.indices, "is on the diagonal, and must be 0"),
        ):
            for entry in np.flatnonzero(wrong)[:1]:
                raise InputError(f"The entry of A in {table.place(entry)} {cause}")
        super().__init__(Dobrushin(entries, scan == "systematic"))
        self.lipschitz = L


MODEL = Model(
    "dobrushin",
    "A Dobrushin matrix",
    OWN,
    "Glauber dynamics on N sites, where a change at site j moves the law of site i by at most A_{ij} in "
    "total variation. The distance is Hamming's.",
    "A column sum over 1 defeats one step, yet a spectral radius under 1 is enough for many.",
    (File("A", "A", "The interdependence matrix.", _STAR, editable=True), SCAN, LIPSCHITZ),
    GivenMatrix,
    rank=6,
)
