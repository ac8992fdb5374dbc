"""What a file holds, before any repair: a table of numbers, a network, or observations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, quoted
from ricci_gui.engine.support.parameters import Parameter, pick

MOST_STATES = 1_000_000
MOST_ENTRIES = 45_000_000
MOST_EDGES = 3_000_000
MOST_OBSERVATIONS = 12_000_000


class Meaning(Enum):
    """Of the numbers in a table."""

    UNKNOWN = "weights"
    CHANCES = "probabilities"
    COUNTS = "counts"
    RATES = "rates"


@dataclass(frozen=True)
class Columns:
    """Of a file with a row for each move or observation."""

    titles: tuple[str, ...] = ()
    taken: Mapping[Parameter, str] = field(default_factory=dict)  # for each role, the title of its column


NO_COLUMNS = Columns()


@dataclass(frozen=True, eq=False)
class Table:
    """A square table of finite numbers."""

    numbers: sparse.csr_array
    labels: Sequence[Any] | None = None
    notices: tuple[str, ...] = ()
    is_nested: bool = False  # an object of objects, which does not say whether the rows are outermost
    meaning: Meaning = Meaning.UNKNOWN
    is_by_rows: bool = False  # known to be
    columns: Columns = NO_COLUMNS

    @property
    def names(self) -> Sequence[Any]:
        return range(self.numbers.shape[0]) if self.labels is None else self.labels

    def place(self, entry: int) -> str:
        """Where a stored entry is."""
        row = int(np.searchsorted(self.numbers.indptr, entry, side="right")) - 1
        column = self.numbers.indices[entry]
        if self.labels is None:
            return f"row {row + 1}, column {column + 1}"
        return f"row {quoted(self.labels[row])}, column {quoted(self.labels[column])}"


@dataclass(frozen=True, eq=False)
class Network:
    labels: Sequence[Any]
    ends: Array
    weights: Array  # NaN where an edge has none
    directed: bool
    notices: tuple[str, ...] = ()
    may_have_a_header: bool = False  # whether its first edge was a line that could be one
    other_readings: tuple[Remedy, ...] = ()  # beyond a table of moves


@dataclass(frozen=True, eq=False)
class Observations:
    """Sequences of states, one after another."""

    labels: Sequence[Any]
    states: Array  # −1 where an observation is missing
    runs: Array  # for each observation, the number of its sequence
    times: Array | None = None
    are_pairs: bool = False  # each sequence is one move
    notices: tuple[Notice, ...] = ()
    columns: Columns = NO_COLUMNS
    used: tuple[Parameter, ...] = ()  # more choices that have a bearing on it


Contents = Table | Network | Observations


def check_size(states: int, entries: int = 0, edges: int = 0, observations: int = 0) -> None:
    """Called on what a file declares, before anything is allocated."""
    for count, limit, what in (
        (states, MOST_STATES, "states"),
        (entries, MOST_ENTRIES, "entries"),
        (edges, MOST_EDGES, "edges"),
        (observations, MOST_OBSERVATIONS, "lines or observations"),
    ):
        if count > limit:
            raise InputError(f"{count:,} {what} are over the limit of {limit:,}")


def check_edges(states: int, edges: int) -> None:
    check_size(states, edges=edges)
    if not edges:
        raise InputError("The graph has no edges")


def check_shape(shape: Sequence[int], entries: int | None = None) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"The matrix is not square: its shape is {' × '.join(map(str, shape)) or 'a single number'}"
        )
    if shape[0] < 1:
        raise InputError("The matrix is empty")
    check_size(shape[0], shape[0] ** 2 if entries is None else entries)


def stacked(columns: list[Array], values: list[Array], width: int) -> sparse.csr_array:
    """From each row's non-zero entries."""
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    return sparse.csr_array(
        (np.concatenate(values), np.concatenate(columns, dtype=np.int32), starts), (len(values), width)
    )


def _compressed(matrix: Array) -> sparse.csr_array:
    """Row by row, which takes a third of the memory that SciPy's conversion does."""
    rows = np.asarray(matrix, float)
    columns = [np.flatnonzero(row).astype(np.int32) for row in rows]
    return stacked(columns, [row[at] for row, at in zip(rows, columns, strict=True)], len(rows))


def table_of(matrix: Any, labels: Sequence[Any] | None = None, notices: Iterable[str] = ()) -> Table:
    """From an array, a sparse matrix, or nested lists."""
    if not sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix)
        except ValueError as error:
            raise InputError("The matrix is ragged: its rows differ in length") from error
    check_shape(matrix.shape, matrix.nnz if sparse.issparse(matrix) else None)
    try:
        if matrix.dtype.kind not in "biufO":
            raise TypeError
        numbers = sparse.csr_array(matrix.astype(float)) if sparse.issparse(matrix) else _compressed(matrix)
        numbers.check_format()
    except (TypeError, ValueError) as error:
        raise InputError("The matrix must hold real numbers") from error
    numbers.sum_duplicates()
    numbers.eliminate_zeros()
    if labels is not None:
        if len(labels) != numbers.shape[0]:
            raise InputError(f"There are {len(labels)} labels for {numbers.shape[0]} states")
        check_distinct(labels)
    table = Table(numbers, labels, tuple(notices))
    is_finite = np.isfinite(numbers.data)
    if not is_finite.all():
        entry = int(is_finite.argmin())
        cause = "NaN" if np.isnan(numbers.data[entry]) else "infinite"
        raise InputError(f"The entry in {table.place(entry)} is {cause}, not a finite number")
    return table


def check_distinct(labels: Sequence[Any]) -> None:
    seen = set()
    for label in labels:
        if label in seen:
            raise InputError(f"The label {quoted(label)} is used twice")
        seen.add(label)


def rows_by_name(
    names: Sequence[Any], states: Sequence[Any], missing: str = "There is no row for the state"
) -> list[int]:
    """Which of the named rows belongs to each state; letter case matters only where it must."""
    folded = {str(name).casefold(): row for row, name in enumerate(names)}
    index = {str(name): row for row, name in enumerate(names)}
    may_fold = len(folded) == len(index) and len({str(state).casefold() for state in states}) == len(states)
    rows = [
        index.get(str(state), folded.get(str(state).casefold(), -1) if may_fold else -1) for state in states
    ]
    if -1 in rows:
        raise InputError(f"{missing} {quoted(states[rows.index(-1)])}")
    return rows


def network_of(
    edges: Iterable[tuple[Any, Any, float]],
    directed: bool,
    nodes: Iterable[Any] = (),
    notices: Iterable[str] = (),
) -> Network:
    """States are numbered in the order in which they first appear."""
    index = {node: position for position, node in enumerate(nodes)}
    ends: list[int] = []
    weights: list[float] = []
    for source, target, weight in edges:
        ends += (index.setdefault(source, len(index)), index.setdefault(target, len(index)))
        weights.append(weight)
        if len(weights) % 4096 == 0:
            check_size(len(index), edges=len(weights))
    check_edges(len(index), len(weights))
    return Network(list(index), np.reshape(ends, (-1, 2)), np.array(weights, float), directed, tuple(notices))


class Link(NamedTuple):
    source: Any
    target: Any
    weight: float  # NaN if it has none
    is_arc: bool  # whether it runs one way only


def node_names(labels: Mapping[Any, Any]) -> dict[Any, str]:
    """Each node's label, if all have one of their own; otherwise its id."""
    named = {node: str(label) for node, label in labels.items() if label not in (None, "")}
    return named if len(set(named.values())) == len(labels) else {node: str(node) for node in labels}


def mixed_network(labels: Mapping[Any, Any], links: Sequence[Link]) -> Network:
    """From nodes' labels by their ids. If any link is an arc, each of the others is an arc each way."""
    undeclared = {end: None for link in links for end in link[:2] if end not in labels}
    name = node_names({**labels, **undeclared})
    is_directed = any(link.is_arc for link in links)

    def edges() -> Iterator[tuple[str, str, float]]:
        for source, target, weight, is_arc in links:
            yield name[source], name[target], weight
            if is_directed and not is_arc and source != target:
                yield name[target], name[source], weight

    return network_of(edges(), is_directed, name.values())


def choose_square(shapes: Mapping[str, Sequence[int]], part: str | None) -> tuple[str, list[str]]:
    """The name of the array to read, and a notice if there were others."""
    if len(shapes) == 1:
        return next(iter(shapes)), []
    squares = [name for name, shape in shapes.items() if len(shape) == 2 and shape[0] == shape[1] > 1]
    name = choose_part(squares, part, "square array")
    return name, [f"Of the file's {len(shapes)} arrays, {name} was used."]


def choose_named[Part](parts: Sequence[tuple[str | None, Part]], wanted: str | None, what: str) -> Part:
    """Parts that lack names of their own are numbered from 1."""
    names = [name or "" for name, _ in parts]
    if "" in names or len(set(names)) < len(names):
        names = [str(number) for number in range(1, len(parts) + 1)]
    return parts[names.index(choose_part(names, wanted if len(parts) > 1 else None, what))][1]


def choose_part(names: Sequence[str], wanted: str | None, what: str) -> str:
    """The one array or sheet that there is, or the one that the user named."""
    if wanted is not None and names:
        return pick(wanted, names, what)
    if len(names) > 1:
        remedies = [Remedy(f"Use {quoted(name)}", {"part": name}) for name in names[:6]]
        raise InputError(f"The file holds more than one {what}: choose one", remedies)
    if not names:
        raise InputError(f"The file holds no {what}")
    return names[0]
