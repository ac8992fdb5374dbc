"""A file is a model too: its import choices are its parameters."""

from typing import Any

from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.importing import readers
from ricci_gui.engine.importing.choices import (
    COLUMNS,
    LAG,
    OWN_IDLENESS,
    READ_AS,
    WALK,
    WEIGHTS,
    ImportChoices,
)
from ricci_gui.engine.importing.generators import chain_from
from ricci_gui.engine.models.declaration import OWN, Model
from ricci_gui.engine.support.parameters import Data, File

_FIRST_TABLE = Data.of("typed.csv", b",a,b,c\na,1/2,1/2,0\nb,1/4,1/2,1/4\nc,0,1/2,1/2\n")


FILE = File("file", "file", "The matrix, the graph or the data.", _FIRST_TABLE)


_FIRST = (READ_AS, OWN_IDLENESS, LAG, *COLUMNS, WALK, WEIGHTS)


def _make(file: Data, **given: Any) -> Chain:
    choices = ImportChoices(**given)
    return chain_from(readers.read(file, choices), choices)


MODEL = Model(
    "imported",
    "A matrix, a graph or data",
    OWN,
    "Open, drop or paste a matrix, a graph, a table of moves or observed sequences; or type in the table.",
    "Each repair is listed, and each import choice can be changed while the plots follow.",
    (FILE, *_FIRST, *(choice for choice in ImportChoices.parameters() if choice not in _FIRST)),
    _make,
    rank=0,
    table=FILE,
    is_from_file=True,
)
