"""Glauber dynamics that is known only through a Dobrushin matrix."""

from ricci_gui.engine.importing import readers
from ricci_gui.engine.markov.dobrushin import Dobrushin
from ricci_gui.engine.models.constants import LIPSCHITZ
from ricci_gui.engine.models.declaration import OWN, Model
from ricci_gui.engine.models.spins.ferromagnet import SCAN, DobrushinChain
from ricci_gui.engine.support.arrays import entry_rows
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import Data, File

_MOST_SITES = 5_000
_STAR = Data.of("typed.csv", b"0,0.1,0.1,0.1\n0.6,0,0,0\n0.6,0,0,0\n0.6,0,0,0\n")


def _make(A: Data, scan: str, L: float) -> DobrushinChain:
    table = readers.read_matrix(A, matching="position")  # sites have an order, and no names
    entries = table.numbers
    if entries.shape[0] > _MOST_SITES:
        raise InputError(f"{entries.shape[0]:,} sites are over the limit of {_MOST_SITES:,}")
    for is_wrong, cause in (
        ((entries.data < 0) | (entries.data > 1), "is not between 0 and 1"),
        (entry_rows(entries) == entries.indices, "is on the diagonal, and must be 0"),
    ):
        if is_wrong.any():
            raise InputError(f"The entry of A in {table.place(int(is_wrong.argmax()))} {cause}")
    return DobrushinChain(Dobrushin(entries, scan == "systematic"), lipschitz=L)


_MATRIX = File("A", "A", "The interdependence matrix.", _STAR)
MODEL = Model(
    "dobrushin",
    "A Dobrushin matrix",
    OWN,
    "Glauber dynamics on N sites, where a change at site j moves the law of site i by at most A_{ij} in "
    "total variation. Its own distance is Hamming's.",
    "A column sum over 1 defeats one step, yet a spectral radius under 1 is enough for many.",
    (_MATRIX, SCAN, LIPSCHITZ),
    _make,
    rank=6,
    table=_MATRIX,
)
