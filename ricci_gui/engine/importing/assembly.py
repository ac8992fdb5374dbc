"""Puts an imported chain together: which states stay, the walk, the metric, the observables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ricci_gui.engine.chains.chain import Notice
from ricci_gui.engine.chains.graph_walk import ADD_LAZINESS, made_lazy, metropolis, normalised
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.importing import distances, readers
from ricci_gui.engine.importing.choices import FOR_GRAPHS, FOR_MATRICES
from ricci_gui.engine.importing.readers.contents import Network, Table
from ricci_gui.engine.importing.weights import network_moves, table_moves
from ricci_gui.engine.markov import structure
from ricci_gui.engine.markov.metric import DiscreteMetric, Metric, hop_metric, line_metric, undirected_pairs
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Remedy, counted, quoted
from ricci_gui.engine.support.parameters import Values

_MOST_KEPT = 2_000_000  # entries as they were given; exact arithmetic could not use more


class _States:
    """The states that are still kept, and the weights between them."""

    def __init__(self, labels: Sequence[Any], weights: sparse.csr_array, notices: list[Notice]) -> None:
        self.all_labels, self.weights, self.notices = labels, weights, notices
        self.kept = np.arange(len(labels))

    def named(self, states: Array) -> str:
        names = ", ".join(quoted(self.all_labels[state], 20) for state in self.kept[states[:4]])
        return f"{names} and {len(states) - 4:,} more" if len(states) > 4 else names

    def keep(self, states: Array, notice: str) -> None:
        if not len(states):
            raise InputError(
                "No state is left", [Remedy("Make empty rows absorbing", {"empty_rows": "absorbing"})]
            )
        self.kept, self.weights = self.kept[states], self.weights[states][:, states]
        self.notices.append(Notice(notice))

    def offers(self, parts: list[Array], name: str) -> list[Remedy]:
        return [
            Remedy(f"Keep the {len(part):,} with {self.named(part[:1])}", {name: rank})
            for rank, part in enumerate(parts[:4], 1)
        ]

    def keep_one(self, parts: list[Array], rank: int, what: str) -> None:
        if rank > len(parts):
            raise InputError(f"There is no {what} {rank}: there are only {len(parts)}")
        self.keep(
            parts[rank - 1],
            f"Of {counted(len(parts), what)}, one with {counted(len(parts[rank - 1]), 'state')} was kept.",
        )

    def strong_components(self) -> list[Array]:
        return structure.groups(csgraph.connected_components(self.weights, connection="strong")[1])

    def core_offer(self) -> list[Remedy]:
        """On a directed network the interesting part often leaks, and so is not a closed class."""
        core = self.strong_components()[0]
        leaks = self.weights[core].nnz > self.weights[core][:, core].nnz
        return [Remedy(f"Keep the {len(core):,} that reach each other", {"strong_component": 1})] * (
            leaks and len(core) > 1
        )

    def drop_isolated(self) -> None:
        degree = np.diff(self.weights.indptr) + np.bincount(self.weights.indices, minlength=len(self.kept))
        if not degree.all():
            self.keep(
                np.flatnonzero(degree),
                f"Dropped, with no moves in or out: {self.named(np.flatnonzero(degree == 0))}.",
            )

    def choose_component(self, rank: int | None, must_connect: bool) -> None:
        parts = structure.groups(csgraph.connected_components(self.weights, connection="weak")[1])
        if rank is not None:
            self.keep_one(parts, rank, "component")
        elif len(parts) > 1 and must_connect:
            sizes = [f"{len(part):,}" for part in parts[:10]]
            raise InputError(
                f"There are {len(parts)} components, of "
                f"{', '.join(sizes[:-1])}{', …' * (len(parts) > 10)} and {len(parts[-1]):,} states. "
                "No path joins them, so there is no distance between them and π is not unique: keep one",
                self.offers(parts, "component"),
            )

    def mend_empty_rows(self, choice: str, more_remedies: list[Remedy]) -> None:
        is_empty = np.diff(self.weights.indptr) == 0
        if not is_empty.any():
            return
        names = self.named(np.flatnonzero(is_empty))
        if choice == "ask":
            remedies = [
                Remedy("Make absorbing", {"empty_rows": "absorbing"}),
                Remedy("Drop", {"empty_rows": "drop"}),
            ]
            raise InputError(
                f"Empty row: there is no move out of {names}", self.core_offer() + remedies + more_remedies
            )
        if choice == "absorbing":
            self.weights = sparse.csr_array(self.weights + sparse.diags_array(is_empty.astype(float)))
            self.weights.eliminate_zeros()
            self.notices.append(Notice(f"Made absorbing: {names}."))
            return
        # Dropping a state may empty the rows that led only to it.
        left, back, pending = (
            np.diff(self.weights.indptr),
            self.weights.tocsc(),
            np.flatnonzero(is_empty).tolist(),
        )
        for state in pending:
            sources = back.indices[back.indptr[state] : back.indptr[state + 1]]
            left[sources] -= 1
            pending += sources[left[sources] == 0].tolist()
        self.keep(
            np.flatnonzero(left), f"Dropped, with the moves into them: {self.named(np.array(pending))}."
        )


def _metric_kind(choices: Values, has_lengths: bool, has_table: bool) -> str:
    sources = {"file": has_table, "coordinates": choices["coordinates"] is not None, "lengths": has_lengths}
    kind = choices["metric"]
    if kind == "auto":
        return next((name for name, is_given in sources.items() if is_given), "hops")
    if not sources.get(kind, True):
        needed = {
            "file": "a distance matrix (distance=FILE)",
            "coordinates": "coordinates (coordinates=FILE)",
            "lengths": "a graph whose weights are lengths",
        }
        raise InputError(f"This metric needs {needed[kind]}", [Remedy("Use the default", {"metric": "auto"})])
    return str(kind)


def assemble(found: Table | Network, choices: Values, distance: Table | None = None) -> ListedChain:
    is_graph = isinstance(found, Network)
    moves = network_moves(found, choices) if isinstance(found, Network) else table_moves(found, choices)
    all_labels = found.labels if isinstance(found, Network) else found.names
    if choices["distance"] is not None:
        distance = readers.read_matrix(choices["distance"], choices["matching"])
    kind = _metric_kind(choices, moves.lengths is not None, distance is not None)
    states, notices = _States(all_labels, moves.weights, moves.notices), moves.notices
    states.drop_isolated()
    must_connect = kind in ("hops", "lengths") and not (
        choices["closed_class"] or choices["strong_component"]
    )
    states.choose_component(choices["component"], must_connect)
    if choices["strong_component"]:
        states.keep_one(states.strong_components(), choices["strong_component"], "strong component")
        notices.append(Notice("The moves that leave it were dropped, and the rows rescaled."))
    states.mend_empty_rows(
        choices["empty_rows"], [Remedy("Ignore direction", {"direction": "drop"})] * is_graph
    )
    if choices["closed_class"] is not None:
        states.keep_one(structure.classes_of(states.weights).closed, choices["closed_class"], "closed class")
    states.choose_component(None, must_connect)

    kept, labels = states.kept, [all_labels[state] for state in states.kept.tolist()]
    states.weights.sum_duplicates()
    edges = undirected_pairs(states.weights)
    matrix, walk = normalised(states.weights), choices["walk"] if is_graph else None
    idleness = (0.5 if walk == "lazy" else 0.0) if choices["idleness"] is None else choices["idleness"]
    if walk == "metropolis":
        if (structure.pattern(matrix) != structure.pattern(matrix).T).nnz:
            raise InputError(
                "The Metropolis walk needs every edge in both directions",
                [Remedy("Ignore direction", {"direction": "drop"})],
            )
        matrix = metropolis(matrix)
    if is_graph or idleness:
        notices.append(
            Notice(f"The {'Metropolis ' * (walk == 'metropolis')}walk stays put with chance {idleness:g}.")
        )

    def columns(name: str) -> dict[str, Array]:
        if choices[name] is None:
            return {}
        found = readers.read_state_columns(
            choices[name], [str(label) for label in all_labels], choices["decimal"]
        )
        return {title: values[kept] for title, values in found.items()}

    points = np.transpose(list(columns("coordinates").values()))
    metric: Metric
    if kind == "file":
        assert distance is not None
        metric = distances.from_table(distance, all_labels, kept, choices["closure"], notices)
    elif kind == "coordinates":
        metric = distances.from_coordinates(points, labels)
    elif kind == "lengths":
        assert moves.lengths is not None
        lengths = moves.lengths[kept][:, kept].tocoo()
        distances.check_range(lengths.data)
        metric = Metric(len(kept), np.c_[lengths.row, lengths.col], lengths.data)
    elif kind == "discrete":
        distances.check_table_size(len(kept))
        metric = DiscreteMetric(len(kept))
    else:
        metric = line_metric(kept) if kind == "position" else hop_metric(len(kept), edges)
    if kind == "hops" and choices["metric"] == "auto":
        notices.append(_default_metric_notice(metric))

    edges = edges if is_graph else edges[:0].copy()  # a dense matrix's are many, and not needed again
    chain = ListedChain(
        made_lazy(matrix, idleness),
        metric,
        labels,
        weights=Weights(matrix if walk == "metropolis" else states.weights, idleness)
        if matrix.nnz <= _MOST_KEPT
        else None,
        observables=columns("observables"),
        edges=edges if is_graph else None,
        coordinates=points[:, :2] if points.ndim == 2 and points.shape[1] > 1 else None,
        remedies={
            "period": [ADD_LAZINESS],
            "classes": states.offers(structure.classes_of(matrix).closed, "closed_class"),
        },
    )
    if chain.classes()[1]:
        keep = [Remedy("Keep the closed class", {"closed_class": 1})] * (chain.classes()[0] == 1)
        text = f"π gives no mass to {counted(chain.classes()[1], 'transient state')}."
        notices.append(Notice(text, (*keep, *states.core_offer())))
    chain.settled_parameters = {"idleness": idleness}
    chain.notices = tuple(notices)
    chain.as_read = f"labels {states.named(np.arange(len(kept)))}"
    if not is_graph:
        with np.errstate(over="ignore"):
            sums = moves.weights.sum(axis=1)
        chain.as_read += (
            f"; row sums {' to '.join(dict.fromkeys(f'{end:.7g}' for end in (sums.min(), sums.max())))}"
        )
    chain.unused_parameters = FOR_MATRICES if is_graph else FOR_GRAPHS
    return chain


def _default_metric_notice(metric: Metric) -> Notice:
    text = "No metric was given, so the distance counts hops on the transition graph, ignoring direction."
    if not metric.is_discrete or metric.size < 3:
        return Notice(text)
    return Notice(
        f"{text} Every pair is joined, so all distances are 1 and 1 − κ_k is Dobrushin's coefficient. "
        "Position, coordinates or a distance matrix may say more.",
        (Remedy("Use position", {"metric": "position"}),),
    )
