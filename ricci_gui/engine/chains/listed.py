"""A chain with every state written out: all its quantities come from its matrix and metric."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.chain import Chain, Coupling, Start, Walker
from ricci_gui.engine.chains.walks import matrix_coupling, matrix_walker, telling_copy
from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.stepping import Stepper
from ricci_gui.engine.markov import mixing, spectrum, structure
from ricci_gui.engine.markov.averages import Lumping
from ricci_gui.engine.markov.local import Field, Local, matrix_local, row_spreads
from ricci_gui.engine.markov.metric import Metric, TableMetric, hop_metric, undirected_pairs
from ricci_gui.engine.markov.observables import Observable, Statistic, Tabulated
from ricci_gui.engine.markov.powers import Powers, push_law
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import lazy, remembered
from ricci_gui.engine.support.errors import InputError, Remedy, Unavailable, quoted
from ricci_gui.engine.support.values import Value
from ricci_gui.engine.transport import bracket
from ricci_gui.engine.transport.pairs import Pairs
from ricci_gui.engine.transport.plan import optimal_plan

DISTANCE, INDICATOR = "distance from a state", "indicator of a state"
EIGENFUNCTION, POSITION = "slowest eigenfunction", "position"
_SLOW_TO_START = 1_000  # states
_LONGEST_MIXING = 2.0**50


class ListedChain(Chain):
    def __init__(
        self,
        matrix: Any,
        metric: Metric | None = None,
        labels: Sequence[Any] | None = None,
        *,
        weights: Weights | None = None,
        observables: Mapping[str, Array] | None = None,
        edges: Array | None = None,
        representatives: Array | None = None,
        coordinates: Array | None = None,
        picture: Callable[[int], str] | None = None,
        remedies: Mapping[str, Sequence[Remedy]] | None = None,
    ) -> None:
        """A stochastic matrix whose moves connect its states; by default the metric counts hops.

        `weights` are the numbers from which the matrix was rounded. `edges` are a graph's own.
        `representatives` are neighbouring pairs to which a symmetry
        carries all the others. `picture` draws a state in text. `remedies` are the model's own,
        for the obstacles "classes" and "period".
        """
        self.matrix = sparse.csr_array(matrix, dtype=float)
        self.matrix.sum_duplicates()
        self.matrix.eliminate_zeros()
        self.size = self.matrix.shape[0]
        self.metric = metric or hop_metric(self.size, undirected_pairs(self.matrix))
        self.labels = list(range(self.size) if labels is None else labels)
        self.powers = Powers(self.matrix)
        self._weights = weights or Weights(self.matrix)
        self.pairs = Pairs(self.powers, self.metric, self._weights, edges, representatives)
        self.coordinates, self.picture = coordinates, picture
        self._observables, self._remedies = dict(observables or {}), remedies or {}

    def listing(self) -> "ListedChain":
        return self

    def count(self) -> int:
        return self.size

    @lazy
    def _indices(self) -> dict[Any, int]:
        by_text = {str(label): index for index, label in enumerate(self.labels)}
        return by_text | {label: index for index, label in enumerate(self.labels)}

    def index(self, label: Any) -> int:
        for key in (label, str(label)):
            if key in self._indices:
                return self._indices[key]
        examples = ", ".join(quoted(name) for name in self.labels[:4])
        raise InputError(f"No state is called {quoted(label)}; the first are {examples}")

    @remembered
    def _classes(self) -> structure.Classes:
        return structure.classes_of(self.matrix)

    def classes(self) -> tuple[int, int, int]:
        found = self._classes()
        return len(found.closed), found.transient, found.period

    def obstacle(self) -> Unavailable | None:
        closed, _, period = self.classes()
        if closed > 1:
            cause = f"{closed} closed classes, so π is not unique: keep one class"
            return Unavailable(cause, self._remedies.get("classes", ()))
        if period > 1:
            cause = f"periodic (period {period}), so it never mixes: add laziness"
            return Unavailable(cause, self._remedies.get("period", ()))
        return None

    def _support(self) -> Array:
        closed = self._classes().closed
        if len(closed) > 1:
            raise self.obstacle() or AssertionError
        return closed[0]

    @remembered
    def _recurrent_matrix(self) -> sparse.csr_array:
        support = self._support()
        return self.matrix if len(support) == self.size else self.matrix[support][:, support]

    @remembered
    def _balanced_log_law(self) -> Array | None:
        return structure.balanced_log_law(self._recurrent_matrix())

    def is_reversible(self) -> bool:
        return self.classes()[0] == 1 and self._balanced_log_law() is not None

    @remembered
    def stationary(self) -> Array:
        law, log_law = np.zeros(self.size), self._balanced_log_law()
        recurrent = self._recurrent_matrix()
        law[self._support()] = structure.stationary_law(recurrent) if log_law is None else np.exp(log_law)
        return law

    def _recurrent_law(self) -> Array:
        return self.stationary()[self._support()]

    def log_rarest(self) -> float:
        log_law = self._balanced_log_law()
        with np.errstate(divide="ignore"):
            return -float(np.min(np.log(self._recurrent_law()) if log_law is None else log_law))

    @remembered
    def reversal(self) -> "ListedChain":
        """On the support of π."""
        support, law = self._support(), self._recurrent_law()
        whole = len(support) == self.size
        if whole and self.is_reversible():
            return self
        if law.min() < 1e-290:
            raise Unavailable("some stationary probabilities are below the range of a double")
        flows = self._recurrent_matrix().T * law
        metric = self.metric if whole else TableMetric(self.metric.table()[np.ix_(support, support)])
        matrix = sparse.diags_array(1 / flows.sum(axis=1)) @ flows
        return ListedChain(matrix, metric, [self.labels[state] for state in support])

    def stepper(self) -> Stepper:
        stepper = self.pairs.stepper()
        if self.obstacle():
            stepper.horizon = max(20, min(2 * self.size, 100))
        return stepper

    @remembered
    def curve(self, until: int) -> Curve:
        if self.size > _SLOW_TO_START:
            jobs.offer(lambda: bracket.first_glance(self.powers, self.metric), at_once=True)
        return (
            self.pairs.curve(self.stepper(), until)
            if self.pairs.is_searchable()
            else self.pairs.bracket(until)
        )

    def contraction(self, k: Array) -> Curve:
        return (
            self.pairs.contraction(self.stepper(), k)
            if self.pairs.is_searchable()
            else self.pairs.bracket_at(k)
        )

    def exact_kappa(self, k: int) -> Value:
        return self.pairs.settling.kappa(k)

    def first_positive(self, least: int, most: float) -> tuple[float, float]:
        return self.pairs.settling.first_positive(least, most)

    @remembered
    def pair_sums(self, curve: Curve) -> tuple[Array, Array]:
        moves = undirected_pairs(self.matrix)
        sums = self.pairs.sums(moves, curve)
        weights = sparse.coo_array((sums * self.metric.between(moves) ** 2, moves.T), self.matrix.shape)
        return self.matrix.multiply(weights + weights.T).sum(axis=1), sums

    def recursion(self, k: tuple[int, ...]) -> Array:
        return self.pairs.recursion(k)

    def diameter(self) -> Value:
        return self.metric.diameter()

    def least_distance(self) -> float:
        return self.metric.least()

    @remembered
    def mean_distance(self) -> Value:
        return Value.exact(self.stationary() @ self.metric.table() @ self.stationary())

    @remembered
    def eccentricity(self) -> Value:
        return Value.exact(np.max(self.metric.table() @ self.stationary()))

    @remembered
    def local(self) -> Local:
        return matrix_local(self.matrix, self.metric, self.stationary())

    @remembered
    def jumps(self, k: tuple[int, ...]) -> tuple[Array, Array]:
        gaps = np.diff(k, prepend=0).tolist()
        try:
            jobs.afford(4 * sum(map(self.powers.product_cost, gaps)), "J_k")
            table = self.metric.table()
        except Unavailable:
            return super().jumps(k)
        rows, means = self.powers.identity(), []
        for gap in gaps:
            rows = self.powers.advance(rows, gap)
            means.append(np.einsum("xy,xy->x", rows, table))
        return np.max(means, axis=1), np.min(means, axis=1)

    def has_transient_states(self) -> bool:
        return self.classes()[1] > 0

    def is_absorbed(self) -> bool:
        return self.size > 1 and [len(part) for part in self._classes().closed] == [1]

    def _transient_states(self) -> Array:
        return np.setdiff1d(np.arange(self.size), self._support())

    @remembered
    def _recurrent_eigenvalues(self) -> Array:
        return spectrum.all_eigenvalues(self._recurrent_matrix(), self.is_reversible())

    @remembered
    def eigenvalues(self) -> tuple[Array, str]:
        if not self.has_transient_states():
            return self._recurrent_eigenvalues(), "all"
        transient = self._transient_states()
        others = spectrum.all_eigenvalues(self.matrix[transient][:, transient], reversible=False)
        values = np.r_[self._recurrent_eigenvalues(), others]
        return values[np.r_[0, 1 + np.argsort(-values[1:].real, kind="stable")]], "all"

    def _check_gap_exists(self) -> None:
        self._support()
        if self.is_absorbed():
            raise Unavailable("π sits on one absorbing state, where there is no gap: see the rate of decay")

    @remembered
    def _found_gap(self, absolute: bool) -> Value:
        matrix, law = self._recurrent_matrix(), self._recurrent_law()
        if self.is_reversible():
            return spectrum.reversible_gap(matrix, law, absolute, self._recurrent_eigenvalues)
        return spectrum.general_gap(matrix, law, self._recurrent_eigenvalues())

    def spectral_gap(self) -> Value:
        self._check_gap_exists()
        return super().spectral_gap()

    def _gap(self) -> Value:
        return self._found_gap(False)

    def absolute_gap(self) -> Value:
        self._check_gap_exists()
        return Value.exact(0) if self.obstacle() else self._found_gap(True)

    @remembered
    def decay_rate(self) -> Value:
        if self.obstacle():
            return Value.exact(0)
        if not self.has_transient_states():
            return self.absolute_gap()
        escape = spectrum.escape_rate(self.matrix, self._transient_states())
        return escape if self.is_absorbed() else Value.least([escape, self.absolute_gap()])

    @remembered
    def pseudo_gap(self) -> Value:
        self._check_gap_exists()
        if self.obstacle():
            return Value.exact(0)
        if self.is_reversible():
            return super().pseudo_gap()
        radius = 1 - min(self.absolute_gap().high, 1.0)
        return spectrum.matrix_pseudo_gap(self._recurrent_matrix(), self._recurrent_law(), radius)

    @remembered
    def distance_curve(self, floor: float) -> mixing.DistanceCurve:
        if not self.metric.has_table:
            raise Unavailable("the mixing time is out of reach at this size")
        last = 32 if self.obstacle() else _LONGEST_MIXING
        return mixing.matrix_distance_curve(self.powers, self.stationary(), floor, last)

    @remembered
    def mixing_time(self, epsilon: float) -> Value:
        if obstacle := self.obstacle():
            raise obstacle
        curve = self.distance_curve(epsilon)
        return mixing.mixing_time(
            partial(mixing.matrix_crossing, self.powers, self.stationary(), curve), epsilon
        )

    def observable_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self._observables, DISTANCE, INDICATOR, EIGENFUNCTION, POSITION]))

    @remembered
    def observable(self, name: str, state: Any) -> Observable:
        index = 0 if state is None or name not in (DISTANCE, INDICATOR) else self.index(state)
        if name in self._observables:
            values = self._observables[name]
        elif name == DISTANCE:
            name, values = (
                f"distance from {self.labels[index]}",
                self.metric.from_states(np.array([index]))[0],
            )
        elif name == INDICATOR:
            name, values = f"indicator of {self.labels[index]}", np.arange(self.size) == index
        elif name == EIGENFUNCTION:
            values = spectrum.slowest_eigenfunction(self.matrix, self.stationary(), self.decay_rate)
        else:
            values = np.arange(self.size)
        return self.tabulated(name, values)

    def tabulated(self, name: str, values: Array) -> Tabulated:
        statistic = Statistic(
            "state",
            self.stationary,
            lambda f: Value.exact(float(self.metric.lipschitz(f))),
            support=self._support,
        )
        return Tabulated(name, statistic, np.asarray(values, float))

    def start_names(self) -> tuple[str, ...]:
        return tuple(map(str, self.labels[:1000]))

    @remembered
    def start(self, name: Any) -> Start:
        return self.start_from(np.arange(self.size) == self.index(name), str(name))

    def start_from(self, law: Array, name: str = "the given law") -> Start:
        law, support = law / law.sum(), np.flatnonzero(law)
        if len(support) == 1:
            return Start.at_point(name, float(self.metric.from_states(support)[0] @ self.stationary()), law)
        table = self.metric.table()
        distance = optimal_plan(law - self.stationary(), table).cost
        spread = row_spreads(sparse.csr_array(law[None]), table)[2, 0]
        return Start(name, law[support], table[support] @ self.stationary(), distance, spread, law)

    @remembered
    def early_means(self, start: Start, field: Field) -> Array:
        """The field's mean at X_0, X_1, …, for as many steps as are cheap."""
        assert field.values is not None
        law, means = self._initial(start), np.empty(int(np.clip(1e6 // self.matrix.nnz, 1, 1000)))
        for step in range(len(means)):
            means[step], law = law @ field.values, push_law(self.powers.rows, law, 1)
        return means

    def _initial(self, start: Start) -> Array:
        return self.stationary() if start.law is None else start.law

    def walker(self, f: Observable, start: Start, rng: np.random.Generator) -> Walker:
        assert isinstance(f, Tabulated)
        return matrix_walker(self.powers, f.values, self._initial(start), rng)

    @remembered
    def lumping(self, f: Observable, start: Start) -> Lumping:
        assert isinstance(f, Tabulated)
        return Lumping(self.powers, f.values, self.stationary(), self._initial(start), self._weights)

    @remembered
    def coupling(self, k: int, steps: int, seed: int, pair: tuple[int, int] | None) -> Coupling:
        x, y = pair or self.pairs.worst(k)
        times, paths = matrix_coupling(self.powers, self.metric.table(), (x, y), steps, seed)
        distances = self.metric.table()[paths[..., 0], paths[..., 1]] / self.metric.table()[x, y]
        return Coupling(
            f"{self.labels[x]} and {self.labels[y]}", times, distances, paths[telling_copy(distances)]
        )
