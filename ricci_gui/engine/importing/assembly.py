"""Puts an imported chain together: its states, the walk, the metric, the observables."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Cures, Estimate, Notice, Provenance, Structure
from ricci_gui.engine.chains.graph_walk import ADD_LAZINESS, made_lazy, metropolis, normalised
from ricci_gui.engine.chains.kernel import Kernel, shared
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.importing import distances, readers
from ricci_gui.engine.importing.choices import (
    BREAK_AT_GAPS,
    FOR_GRAPHS,
    FOR_MATRICES,
    ID_COLUMN,
    LAG,
    NO_COLUMN,
    NORMALISE,
    OCCASIONAL,
    OWN_IDLENESS,
    SPELLING,
    STAYING,
    TIME_COLUMN,
    VALUE_COLUMN,
    ImportChoices,
)
from ricci_gui.engine.importing.counting import estimate_notice, longest_run, observed_moves
from ricci_gui.engine.importing.kept_states import KeptStates
from ricci_gui.engine.importing.places import placed
from ricci_gui.engine.importing.readers.contents import (
    Columns,
    Contents,
    Meaning,
    Network,
    Observations,
    Table,
)
from ricci_gui.engine.importing.weights import Moves, network_moves, table_moves
from ricci_gui.engine.markov import structure
from ricci_gui.engine.markov.metric import DiscreteMetric, Metric, hop_metric, line_metric
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.support.arrays import Array, pattern
from ricci_gui.engine.support.errors import InputError, Remedy, counted, quoted
from ricci_gui.engine.support.parameters import Data, Parameter

_IGNORE_DIRECTION = Remedy("Ignore direction", {"direction": "drop"})
_LONGEST_DRAGGED_LAG = 1_000
WALK_RATE = 2.0  # Λ, for the walk that jumps at rate 1
_MOST_KEPT = 2_000_000  # entries as they were given; exact arithmetic could not use more


def _metric_kind(choices: ImportChoices, has_lengths: bool, has_table: bool) -> str:
    sources = {"file": has_table, "coordinates": choices.coordinates is not None, "lengths": has_lengths}
    kind = choices.metric
    if kind == "auto":
        return next((name for name, is_given in sources.items() if is_given), "hops")
    if not sources.get(kind, True):
        needed = {
            "file": "distances or edge lengths (distance=FILE)",
            "coordinates": "coordinates (coordinates=FILE)",
            "lengths": "a graph whose weights are lengths",
        }
        raise InputError(f"This metric needs {needed[kind]}", [Remedy("Use the default", {"metric": "auto"})])
    return str(kind)


def _choose_states(states: KeptStates, choices: ImportChoices, must_connect: bool, is_graph: bool) -> None:
    states.drop_isolated()
    states.choose_component(choices.component, must_connect)
    if choices.strong_component:
        states.keep_one(states.strong_components(), choices.strong_component, "strong component")
        states.notices.append(Notice("The moves that leave it were dropped, and the rows rescaled."))
    states.mend_empty_rows(choices.empty_rows, [_IGNORE_DIRECTION] if is_graph else [])
    if choices.closed_class is not None:
        states.keep_one(structure.classes_of(states.weights).closed, choices.closed_class, "closed class")
    states.choose_component(None, must_connect)
    states.weights.sum_duplicates()


def _idleness(choices: ImportChoices, is_graph: bool) -> float:
    if is_graph and choices.walk == "continuous":
        return 1 - 1 / WALK_RATE
    if choices.idleness is not None:
        return choices.idleness
    return 0.5 if is_graph and choices.walk == "lazy" else 0.0


def _kernel(states: KeptStates, idleness: float, is_metropolis: bool) -> Kernel:
    matrix = normalised(states.weights)
    given = states.weights
    if is_metropolis:
        if (pattern(matrix) != pattern(matrix).T).nnz:
            raise InputError("The Metropolis walk needs every edge in both directions", [_IGNORE_DIRECTION])
        matrix = given = metropolis(matrix)
    weights = Weights(given, idleness) if matrix.nnz <= _MOST_KEPT else None
    kernel = Kernel(made_lazy(matrix, idleness), weights)
    kernel.cures = Cures(tuple(states.offers(kernel.classes.closed, "closed_class")), (ADD_LAZINESS,))
    return kernel


def _columns(file: Data | None, states: KeptStates, choices: ImportChoices) -> dict[str, Array]:
    """Of a table that has a row for each state."""
    if file is None:
        return {}
    found = readers.read_state_columns(file, [str(label) for label in states.all_labels], choices.decimal)
    return {title: values[states.kept] for title, values in found.items()}


def _length_metric(lengths: sparse.csr_array, kept: Array) -> Metric:
    edges = lengths[kept][:, kept].tocoo()
    distances.check_range(edges.data)
    return Metric(len(kept), np.c_[edges.row, edges.col], edges.data)


def _transience_notice(found: Structure, states: KeptStates) -> Notice:
    remedies = states.core_offer()
    if found.closed_classes == 1:
        remedies.insert(0, Remedy("Keep the closed class", {"closed_class": 1}))
    return Notice(
        f"π gives no mass to {counted(found.transient_states, 'transient state')}.", tuple(remedies)
    )


def _preview(states: KeptStates, moves: Moves, found: Contents) -> str:
    labels = f"labels {states.named(np.arange(len(states.kept)))}"
    if not isinstance(found, Table):
        return labels
    with np.errstate(over="ignore"):
        sums = moves.weights.sum(axis=1)
    ends = dict.fromkeys(f"{end:.7g}" for end in (sums.min(), sums.max()))
    return f"{labels}; row sums {' to '.join(ends)}"


def _moves(found: Contents, choices: ImportChoices) -> Moves:
    if choices.lag > 1 and (not isinstance(found, Observations) or found.are_pairs):
        raise InputError("A lag needs sequences of observations", [Remedy("Take a lag of 1", {LAG.name: 1})])
    if isinstance(found, Observations):
        return observed_moves(found, choices)
    return network_moves(found, choices) if isinstance(found, Network) else table_moves(found, choices)


def _check_no_stray_header(found: Contents, choices: ImportChoices) -> None:
    """A header that was read as an edge is a component of its own, and keeping another would hide that."""
    if not isinstance(found, Network) or not found.may_have_a_header or choices.component is not None:
        return
    if (
        len(found.ends) > 1
        and np.isin(found.ends, found.ends[0]).sum() == 2
        and found.ends[0, 0] != found.ends[0, 1]
    ):
        x, y = (quoted(found.labels[end]) for end in found.ends[0])
        remedies = [Remedy("A header", {"header": "yes"}), Remedy("An edge", {"header": "no"})]
        raise InputError(f"{x} and {y} stand first, and never again. Are they a header or an edge?", remedies)


def _used(found: Contents) -> set[Parameter]:
    """Of the choices that only some files have."""
    if isinstance(found, Network):
        return {*FOR_GRAPHS, SPELLING}
    if isinstance(found, Table):
        is_listed = bool(found.columns.titles)
        of_chances = {STAYING, NORMALISE} if found.meaning is Meaning.CHANCES else set()
        return {*found.columns.taken, SPELLING, *of_chances} if is_listed else set(FOR_MATRICES)
    in_time = {BREAK_AT_GAPS} if found.times is not None else set()
    return {*found.columns.taken, SPELLING, *found.used, *in_time, *(() if found.are_pairs else (LAG,))}


def _with_columns(provenance: Provenance, columns: Columns) -> Provenance:
    optional = (VALUE_COLUMN, ID_COLUMN, TIME_COLUMN)
    names = {role: (*columns.titles, *([NO_COLUMN] if role in optional else [])) for role in columns.taken}
    return replace(provenance, settled={**provenance.settled, **columns.taken}, names=names)


def assemble(found: Contents, choices: ImportChoices, distance: Table | Network | None = None) -> ListedChain:
    """Chains that differ only in their metric share one kernel."""
    is_graph = isinstance(found, Network)
    moves = _moves(found, choices)
    if choices.distance is not None:
        distance = readers.read_distances(choices.distance, choices.matching)
    kind = _metric_kind(choices, moves.lengths is not None, distance is not None)
    notices = moves.notices
    states = KeptStates(found.names if isinstance(found, Table) else found.labels, moves.weights, notices)
    keeps_a_class = bool(choices.closed_class or choices.strong_component)
    must_connect = kind in ("hops", "lengths") and not keeps_a_class
    if must_connect:
        _check_no_stray_header(found, choices)
    _choose_states(states, choices, must_connect, is_graph)
    labels = list(states.all_labels)
    if len(states.kept) < len(labels):
        labels = [labels[state] for state in states.kept.tolist()]

    idleness = _idleness(choices, is_graph)
    is_metropolis = is_graph and choices.walk == "metropolis"
    kernel = shared(_kernel(states, idleness, is_metropolis))
    is_continuous = is_graph and choices.walk == "continuous"
    if is_continuous:
        notices.append(Notice("The walk jumps at rate 1."))
    elif is_graph or idleness:
        walk = "Metropolis walk" if is_metropolis else "walk"
        notices.append(Notice(f"The {walk} stays put with chance {idleness:g}."))

    points = np.transpose(list(_columns(choices.coordinates, states, choices).values()))
    metric: Metric
    if kind == "file" and distance is not None:
        metric = distances.from_file(distance, states.all_labels, states.kept, choices.closure, notices)
    elif kind == "lengths" and moves.lengths is not None:
        metric = _length_metric(moves.lengths, states.kept)
    elif kind == "coordinates":
        metric = distances.from_coordinates(points, labels)
    elif kind == "discrete":
        distances.check_table_size(len(labels))
        metric = DiscreteMetric(len(labels))
    elif kind == "position":
        metric = line_metric(states.kept)
    else:
        metric = hop_metric(len(labels), kernel.powers.moves)
        if choices.metric == "auto":
            notices.append(_default_metric_notice(metric))

    drawn = points[:, :2] if points.ndim == 2 and points.shape[1] > 1 else None
    chain = ListedChain(
        kernel,
        metric,
        labels,
        observables=_columns(choices.observables, states, choices),
        edges=kernel.powers.moves if is_graph else None,
        coordinates=placed(labels, choices.places) if choices.places else drawn,
    )
    if chain.has_transient_states():
        notices.append(_transience_notice(chain.structure(), states))
    used = _used(found)
    unused = [choice for choice in OCCASIONAL if choice not in used] + [OWN_IDLENESS] * is_continuous
    provenance = Provenance(
        tuple(notices), _preview(states, moves, found), tuple(unused), {OWN_IDLENESS: idleness}
    )
    if isinstance(found, Observations):
        counts = moves.weights[states.kept][:, states.kept]
        provenance = replace(
            provenance,
            notices=(estimate_notice(states, counts, found, choices.lag), *notices),
            reaches={LAG: (1, min(max(longest_run(found) // 2, 2), _LONGEST_DRAGGED_LAG))},
            estimate=Estimate(counts, choices.lag, idleness),
        )
    chain.provenance = provenance if isinstance(found, Network) else _with_columns(provenance, found.columns)
    return chain


def _default_metric_notice(metric: Metric) -> Notice:
    text = "No metric was given, so the distance counts hops on the transition graph, ignoring direction."
    if not metric.is_discrete or metric.size < 3:
        return Notice(text, is_about_the_metric=True)
    return Notice(
        f"{text} Every pair is joined, so all distances are 1 and 1 − κ_k is Dobrushin's coefficient. "
        "Position, coordinates or a distance matrix may say more.",
        (Remedy("Use position", {"metric": "position"}),),
        is_about_the_metric=True,
    )
