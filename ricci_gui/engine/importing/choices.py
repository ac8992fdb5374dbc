"""The import choices. They are ordinary parameters of the model that a file is."""

from dataclasses import replace

from ricci_gui.engine.chains.graph_walk import IDLENESS
from ricci_gui.engine.support.parameters import Choice, File, Flag, Number, Parameter


def _choice(name: str, help: str, *options: str, symbol: str = "") -> Choice:
    return Choice(name, symbol or name.replace("_", " "), help, options[0], options)


def _which(name: str, symbol: str, help: str) -> Number:
    return Number(name, symbol, help, None, 1, 100_000, whole=True, blank="all", slider=(1, 10))


CHOICES = (
    _choice(
        "metric",
        "The distance between states. By default, hops, or what the other choices imply.",
        "auto",
        "hops",
        "lengths",
        "discrete",
        "position",
        "coordinates",
        "file",
    ),
    File(
        "distance",
        "distances",
        "A matrix of distances between the states.",
        None,
        blank="none",
        relevant=lambda values: values["metric"] == "file" or values["distance"] is not None,
    ),
    Flag(
        "closure",
        "shortest paths",
        "Replace each distance by the shortest way round.",
        False,
        relevant=lambda values: values["distance"] is not None,
    ),
    File(
        "coordinates",
        "coordinates",
        "A row of coordinates for each state; the distance is Euclidean.",
        None,
        blank="none",
        relevant=lambda values: values["metric"] == "coordinates" or values["coordinates"] is not None,
    ),
    File(
        "observables",
        "observables",
        "A table with a row for each state, and a column for each observable.",
        None,
        blank="none",
    ),
    replace(
        IDLENESS,
        default=None,
        blank="auto",
        help="The chance of staying put: by default ½ for a lazy walk, and otherwise 0.",
    ),
    _choice(
        "walk",
        "The walk on a graph. Metropolis has the uniform law as its stationary law.",
        "lazy",
        "simple",
        "metropolis",
    ),
    _choice("weights", "What the numbers on a graph's edges mean.", "ask", "ignore", "affinity", "length"),
    _choice(
        "direction",
        "Whether edges have a direction. By default, only if the file says so.",
        "auto",
        "keep",
        "drop",
    ),
    _choice(
        "orientation",
        "Whether each row or each column holds the moves out of a state.",
        "auto",
        "rows",
        "columns",
    ),
    Flag("normalise", "normalise", "Scale each row to sum to 1, whatever its sum.", False),
    _choice("empty_rows", "What to do with a state that has no move out.", "ask", "absorbing", "drop"),
    _which("component", "component", "Keep one connected component; the largest is 1."),
    _which(
        "strong_component",
        "strong part",
        "Keep one set of states that all reach each other; the largest is 1.",
    ),
    _which("closed_class", "class", "Keep one closed class; the largest is 1."),
    _choice(
        "spelling",
        "Whether names in an edge list that differ only in letter case are one state.",
        "ask",
        "merge",
        "distinct",
    ),
    _choice("read_as", "Whether a table of cells is a matrix or a list of edges.", "auto", "matrix", "edges"),
    _choice("header", "Whether a first row of numbers holds labels.", "auto", "yes", "no"),
    _choice(
        "matching",
        "How columns are paired with rows. By default, by their names.",
        "auto",
        "position",
    ),
    _choice("decimal", "The decimal mark.", "auto", "point", "comma"),
    Parameter("part", "part", "The sheet, the array or the graph to read.", None, blank="auto"),
)
FOR_GRAPHS = ("walk", "weights", "direction", "spelling")
FOR_MATRICES = ("orientation", "normalise", "header", "matching")
HOW_TO_READ = (*FOR_MATRICES, "spelling", "read_as", "decimal")  # too dull for a summary
