"""Glauber dynamics for the Ising model on a grid, or on an imported graph."""

from ricci_gui.engine.chains.graph_walk import adjacency, grid_edges
from ricci_gui.engine.importing import readers
from ricci_gui.engine.importing.choices import Reading
from ricci_gui.engine.importing.readers.contents import Network
from ricci_gui.engine.markov.metric import undirected_pairs
from ricci_gui.engine.models.declaration import SPINS, Model, size
from ricci_gui.engine.models.spins.ferromagnet import FIELD, SCAN, Ferromagnet, temperature
from ricci_gui.engine.support.errors import InputError
from ricci_gui.engine.support.parameters import Data, File, Values

_MOST_SPINS = 5_000


def _make(rows: int, columns: int, graph: Data | None, beta: float, h: float, scan: str) -> Ferromagnet:
    count = rows * columns
    bonds = grid_edges(rows, columns, wrap=False)
    if graph is not None:
        found = readers.read_graph_or_matrix(graph, Reading(spelling="distinct", matching="position"))
        joined = adjacency(len(found.labels), found.ends) if isinstance(found, Network) else found.numbers
        count = joined.shape[0]
        bonds = undirected_pairs(joined)
        if not len(bonds) or count > _MOST_SPINS:
            cause = f"The graph must have an edge, and at most {_MOST_SPINS:,} vertices"
            raise InputError(cause).about(graph.name)
    chain = Ferromagnet(count, bonds, beta, h, scan)
    chain.is_mirrored = graph is None
    return chain


def _is_grid(values: Values) -> bool:
    return values["graph"] is None


MODEL = Model(
    "ising_graph",
    "Ising on a grid or a graph",
    SPINS,
    "Spins ±1 on the vertices, neighbours coupled with strength β, in a field h. Exact up to 20 spins, "
    "and by Dobrushin's bound beyond.",
    "Raise β until κ_1 is negative: many steps still contract.",
    (
        size(3, 1, 70, "The rows of the grid.", "rows", relevant=_is_grid),
        size(3, 2, 70, "The columns of the grid.", "columns", relevant=_is_grid),
        File(
            "graph",
            "graph",
            "Any graph, in place of the grid; weights and directions are ignored.",
            None,
            blank="grid",
        ),
        temperature(0.35),
        FIELD,
        SCAN,
    ),
    _make,
    rank=0,
)
