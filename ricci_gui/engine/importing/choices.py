"""The import choices. They are ordinary parameters of the model that a file is."""

from dataclasses import dataclass, replace
from typing import Literal

from ricci_gui.engine.chains.graph_walk import IDLENESS
from ricci_gui.engine.support.parameters import Choice, Data, File, Flag, Group, Number, Parameter, declared


def _choice(name: str, help: str, *options: str, in_summary: bool = True, on_stage: bool = False) -> Choice:
    """The first option is the default."""
    return Choice(
        name, name.replace("_", " "), help, options[0], options, in_summary=in_summary, on_stage=on_stage
    )


def _which(name: str, symbol: str, help: str) -> Number:
    return Number(
        name, symbol, help, None, 1, 100_000, whole=True, blank="all", slider=(1, 10), on_stage=False
    )


METRIC = _choice(
    "metric",
    "The distance between states. By default, hops, or what the other choices imply.",
    "auto",
    "hops",
    "lengths",
    "discrete",
    "position",
    "coordinates",
    "file",
    "hamming",
    "typed",
    "best",
    on_stage=True,
)
DISTANCES = File(
    "distance",
    "distances",
    "A matrix of distances between the states, or a list of edges with their lengths.",
    None,
    blank="none",
    relevant=lambda values: values["metric"] == "file" or values["distance"] is not None,
)
CLOSURE = Flag(
    "closure",
    "shortest paths",
    "Replace each distance by the shortest way round.",
    False,
    relevant=lambda values: values["distance"] is not None,
)
COORDINATES = File(
    "coordinates",
    "coordinates",
    "A row of coordinates for each state; the distance is Euclidean.",
    None,
    blank="none",
    relevant=lambda values: values["metric"] == "coordinates" or values["coordinates"] is not None,
)
OBSERVABLES = File(
    "observables",
    "observables",
    "A table with a row for each state, and a column for each observable.",
    None,
    blank="none",
)
OWN_IDLENESS = replace(
    IDLENESS,
    default=None,
    blank="auto",
    help="The chance of staying put: by default ½ for a lazy walk, and otherwise 0.",
)
WALK = _choice(
    "walk",
    "The walk on a graph. Metropolis has a uniform π. Continuous is the simple walk at rate 1.",
    "lazy",
    "simple",
    "metropolis",
    "continuous",
)
WEIGHTS = _choice(
    "weights", "What the numbers on a graph's edges mean.", "ask", "ignore", "affinity", "length"
)
DIRECTION = _choice(
    "direction",
    "Whether edges have a direction. By default, only if the file says so.",
    "auto",
    "keep",
    "drop",
)
ORIENTATION = _choice(
    "orientation",
    "Whether each row or each column holds the moves out of a state.",
    "auto",
    "rows",
    "columns",
    in_summary=False,
)
NORMALISE = Flag(
    "normalise", "normalise", "Scale each row to sum to 1, whatever its sum.", False, in_summary=False
)
EMPTY_ROWS = _choice(
    "empty_rows", "What to do with a state that has no move out.", "ask", "absorbing", "drop"
)
COMPONENT = _which("component", "component", "Keep one connected component; the largest is 1.")
STRONG_COMPONENT = _which(
    "strong_component",
    "strong part",
    "Keep one set of states that all reach each other; the largest is 1.",
)
CLOSED_CLASS = _which("closed_class", "class", "Keep one closed class; the largest is 1.")
SPELLING = _choice(
    "spelling",
    "Whether names in an edge list that differ only in letter case are one state.",
    "ask",
    "merge",
    "distinct",
    in_summary=False,
)
READ_AS = _choice(
    "read_as",
    "Whether a table of cells is a matrix or a list of edges.",
    "auto",
    "matrix",
    "edges",
    in_summary=False,
)
HAS_HEADER = _choice(
    "header", "Whether a first row of numbers holds labels.", "auto", "yes", "no", in_summary=False
)
MATCHING = _choice(
    "matching",
    "How columns are paired with rows. By default, by their names.",
    "auto",
    "position",
    in_summary=False,
)
DECIMAL_MARK = _choice("decimal", "The decimal mark.", "auto", "point", "comma", in_summary=False)
PART = Parameter("part", "part", "The sheet, the array or the graph to read.", None, blank="auto")
FOR_GRAPHS = (WALK, WEIGHTS, DIRECTION, SPELLING)
FOR_MATRICES = (ORIENTATION, NORMALISE, HAS_HEADER, MATCHING)


@dataclass(frozen=True)
class ImportChoices(Group):
    metric: str = declared(METRIC)
    distance: Data | None = declared(DISTANCES)
    closure: bool = declared(CLOSURE)
    coordinates: Data | None = declared(COORDINATES)
    observables: Data | None = declared(OBSERVABLES)
    idleness: float | None = declared(OWN_IDLENESS)
    walk: Literal["lazy", "simple", "metropolis", "continuous"] = declared(WALK)
    weights: Literal["ask", "ignore", "affinity", "length"] = declared(WEIGHTS)
    direction: Literal["auto", "keep", "drop"] = declared(DIRECTION)
    orientation: Literal["auto", "rows", "columns"] = declared(ORIENTATION)
    normalise: bool = declared(NORMALISE)
    empty_rows: Literal["ask", "absorbing", "drop"] = declared(EMPTY_ROWS)
    component: int | None = declared(COMPONENT)
    strong_component: int | None = declared(STRONG_COMPONENT)
    closed_class: int | None = declared(CLOSED_CLASS)
    spelling: Literal["ask", "merge", "distinct"] = declared(SPELLING)
    read_as: Literal["auto", "matrix", "edges"] = declared(READ_AS)
    header: Literal["auto", "yes", "no"] = declared(HAS_HEADER)
    matching: Literal["auto", "position"] = declared(MATCHING)
    decimal: Literal["auto", "point", "comma"] = declared(DECIMAL_MARK)
    part: str | None = declared(PART)
