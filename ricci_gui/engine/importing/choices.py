"""The import choices. They are ordinary parameters of the model that a file is."""

from dataclasses import dataclass, replace
from typing import Literal

from ricci_gui.engine.chains.graph_walk import IDLENESS
from ricci_gui.engine.support.parameters import (
    Choice,
    Data,
    File,
    Flag,
    Group,
    Named,
    Number,
    Parameter,
    declared,
)


def _choice(
    name: str, help: str, *options: str, in_summary: bool = True, on_stage: bool = False, is_rare: bool = True
) -> Choice:
    """The first option is the default."""
    symbol = name.replace("_", " ")
    return Choice(
        name, symbol, help, options[0], options, in_summary=in_summary, on_stage=on_stage, is_rare=is_rare
    )


def _which(name: str, symbol: str, help: str) -> Number:
    return Number(
        name,
        symbol,
        help,
        None,
        1,
        100_000,
        whole=True,
        blank="all",
        slider=(1, 10),
        on_stage=False,
        is_rare=True,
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
    is_rare=False,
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
    is_rare=False,
)
WEIGHTS = _choice(
    "weights",
    "What the numbers on a graph's edges mean.",
    "ask",
    "ignore",
    "affinity",
    "length",
    is_rare=False,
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
    "Whether each row or each column holds the moves out of a state, or a sequence.",
    "auto",
    "rows",
    "columns",
    in_summary=False,
)
NORMALISE = Flag(
    "normalise",
    "normalise",
    "Scale each row to sum to 1, whatever its sum.",
    False,
    is_rare=True,
    in_summary=False,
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
    "Whether names that differ only in letter case are one state.",
    "ask",
    "merge",
    "distinct",
    in_summary=False,
)
READ_AS = _choice(
    "read_as",
    "What the file holds: a matrix, a graph's edges, a table of moves, observed states, or rates.",
    "auto",
    "matrix",
    "edges",
    "moves",
    "sequence",
    "rates",
    is_rare=False,
    in_summary=False,
)
HAS_HEADER = _choice("header", "Whether the first row holds labels.", "auto", "yes", "no", in_summary=False)
MATCHING = _choice(
    "matching",
    "How columns are paired with rows. By default, by their names.",
    "auto",
    "position",
    in_summary=False,
)
DECIMAL_MARK = _choice("decimal", "The decimal mark.", "auto", "point", "comma", in_summary=False)
PART = Parameter(
    "part", "part", "The sheet, the array or the graph to read.", None, blank="auto", is_rare=True
)
LAG = Number(
    "lag", "lag", "One step of the chain spans so many observations.", 1, 1, 10**7, whole=True, log=True
)
BREAK_AT_GAPS = Flag(
    "break_at_gaps",
    "break at gaps",
    "Count no move across a gap in time that is longer than usual.",
    False,
    is_rare=True,
)
DATES = _choice(
    "dates", "How to read a date such as 01/02/2024.", "auto", "day_first", "month_first", in_summary=False
)
STAYING = Flag(
    "stay",
    "rest stays",
    "Whatever chance the listed moves leave is that of staying put.",
    False,
    in_summary=False,
    is_rare=True,
)
PLACES = Parameter(
    "places",
    "places",
    "Where the states were drawn, as JSON.",
    None,
    blank="none",
    relevant=lambda values: False,
)
NO_COLUMN = "none"


def _column(role: str, help: str) -> Named:
    return Named(
        f"{role}_column",
        role,
        f"The column {help}, by its name or number.",
        None,
        blank="auto",
        in_summary=False,
    )


FROM_COLUMN = _column("from", "of the state that a move leaves")
TO_COLUMN = _column("to", "of the state that a move enters")
VALUE_COLUMN = _column("value", "of probabilities, counts or rates")
ID_COLUMN = _column("id", "that tells one sequence from another")
TIME_COLUMN = _column("time", "that orders the observations")
STATE_COLUMN = _column("state", "of the observed states")
COLUMNS = (FROM_COLUMN, TO_COLUMN, VALUE_COLUMN, ID_COLUMN, TIME_COLUMN, STATE_COLUMN)
FOR_GRAPHS = (WALK, WEIGHTS, DIRECTION)
FOR_MATRICES = (ORIENTATION, NORMALISE, MATCHING)
OCCASIONAL = (LAG, BREAK_AT_GAPS, DATES, STAYING, SPELLING, *COLUMNS, *FOR_GRAPHS, *FOR_MATRICES)


@dataclass(frozen=True)
class Reading(Group):
    """The choices that decide what is read. The others act afterwards, so that dragging one reads nothing."""

    read_as: Literal["auto", "matrix", "edges", "moves", "sequence", "rates"] = declared(READ_AS)
    from_column: str | None = declared(FROM_COLUMN)
    to_column: str | None = declared(TO_COLUMN)
    value_column: str | None = declared(VALUE_COLUMN)
    id_column: str | None = declared(ID_COLUMN)
    time_column: str | None = declared(TIME_COLUMN)
    state_column: str | None = declared(STATE_COLUMN)
    orientation: Literal["auto", "rows", "columns"] = declared(ORIENTATION)
    spelling: Literal["ask", "merge", "distinct"] = declared(SPELLING)
    header: Literal["auto", "yes", "no"] = declared(HAS_HEADER)
    matching: Literal["auto", "position"] = declared(MATCHING)
    decimal: Literal["auto", "point", "comma"] = declared(DECIMAL_MARK)
    dates: Literal["auto", "day_first", "month_first"] = declared(DATES)
    part: str | None = declared(PART)


@dataclass(frozen=True)
class Building(Group):
    lag: int = declared(LAG)
    idleness: float | None = declared(OWN_IDLENESS)
    walk: Literal["lazy", "simple", "metropolis", "continuous"] = declared(WALK)
    weights: Literal["ask", "ignore", "affinity", "length"] = declared(WEIGHTS)
    direction: Literal["auto", "keep", "drop"] = declared(DIRECTION)
    observables: Data | None = declared(OBSERVABLES)
    metric: str = declared(METRIC)
    distance: Data | None = declared(DISTANCES)
    closure: bool = declared(CLOSURE)
    coordinates: Data | None = declared(COORDINATES)
    places: str | None = declared(PLACES)
    break_at_gaps: bool = declared(BREAK_AT_GAPS)
    normalise: bool = declared(NORMALISE)
    stay: bool = declared(STAYING)
    empty_rows: Literal["ask", "absorbing", "drop"] = declared(EMPTY_ROWS)
    component: int | None = declared(COMPONENT)
    strong_component: int | None = declared(STRONG_COMPONENT)
    closed_class: int | None = declared(CLOSED_CLASS)

    @property
    def speaks_of_a_graph(self) -> bool:
        chosen = (self.walk, self.weights, self.direction)
        return chosen != (WALK.default, WEIGHTS.default, DIRECTION.default) or self.metric == "lengths"


@dataclass(frozen=True)
class ImportChoices(Reading, Building):
    @property
    def reading(self) -> Reading:
        return Reading.within(vars(self))
