"""A chain with every state written out: a kernel, a metric, and what follows from the two."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.capabilities import (
    CanCouple,
    CanLump,
    CanWalk,
    Coupling,
    HasExactKappa,
    HasJumps,
    HasMeanDistances,
    HasPairSums,
    HasProfiles,
    HasRecursion,
    HasReversal,
    Profiles,
    Walker,
)
from ricci_gui.engine.chains.chain import Chain, Start, Structure, Time
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.levels import Levels, levels_of
from ricci_gui.engine.chains.symmetries import Distances, Symmetries
from ricci_gui.engine.chains.walks import copy_to_show, matrix_coupling, matrix_walker
from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.stepping import Stepper
from ricci_gui.engine.markov.averages import Lumping
from ricci_gui.engine.markov.local import Field, Local, matrix_local, orbit_local, row_spreads
from ricci_gui.engine.markov.metric import Metric, TableMetric, hop_metric
from ricci_gui.engine.markov.observables import Observable, Statistic, Tabulated
from ricci_gui.engine.markov.powers import push_law
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import InputError, Unavailable, attempt, quoted
from ricci_gui.engine.support.values import Value
from ricci_gui.engine.symmetry.orbits import Symmetry
from ricci_gui.engine.transport import bracket
from ricci_gui.engine.transport.pairs import Pairs
from ricci_gui.engine.transport.plan import optimal_plan

DISTANCE, INDICATOR = "distance from a state", "indicator of a state"
EIGENFUNCTION, POSITION = "slowest eigenfunction", "position"
ABOUT_A_STATE = (DISTANCE, INDICATOR)
_SLOW_TO_START = 1_000  # states
_MOST_START_NAMES = 1_000
_LEAST_HORIZON, _MOST_HORIZON = 20, 100  # steps, for a curve that never contracts
_JUMP_PRODUCTS = 4  # J_k costs so many products with P, for each k
_EARLY_ENTRIES = 10**6
_MOST_EARLY_STEPS = 1_000


class ListedChain(
    Chain,
    HasExactKappa,
    HasPairSums,
    HasProfiles,
    HasRecursion,
    HasMeanDistances,
    HasJumps,
    HasReversal,
    CanWalk,
    CanLump,
    CanCouple,
):
    time = Time.STEP
    shows_profiles = False

    def __init__(
        self,
        kernel: Kernel,
        metric: Metric | None = None,
        labels: Sequence[Any] | None = None,
        *,
        observables: Mapping[str, Array] | None = None,
        edges: Array | None = None,
        coordinates: Array | None = None,
        picture: Callable[[int], str] | None = None,
        symmetries: Symmetries | None = None,
    ) -> None:
        """By default the metric counts hops, so the kernel's moves must connect its states.

        `edges` are a graph's own. `picture` draws a state in text. `symmetries` are another
        chain's, which this one is known to have.
        """
        self.kernel = kernel
        self.matrix = kernel.matrix
        self.size = kernel.size
        self.metric = metric or hop_metric(self.size, kernel.powers.moves)
        self.labels = list(range(self.size)) if labels is None else labels
        self.symmetries = symmetries or Symmetries(kernel, self.metric)
        self.pairs = Pairs(kernel.powers, self.metric, kernel.weights, edges, self.symmetries.find)
        self.coordinates = coordinates
        self.picture = picture
        self.drawn_as = self.metric  # what lays the states out, if they have no coordinates
        self.observables = dict(observables or {})

    def count(self) -> int:
        return self.size

    @cached_property
    def _indices(self) -> dict[Any, int]:
        by_text = {str(label): index for index, label in enumerate(self.labels)}
        return by_text | {label: index for index, label in enumerate(self.labels)}

    def index(self, label: Any) -> int:
        for key in (label, str(label)):
            if key in self._indices:
                return self._indices[key]
        examples = ", ".join(quoted(name) for name in self.labels[:4])
        raise InputError(f"No state is called {quoted(label)}; the first are {examples}")

    def pair_named(self, text: str) -> tuple[int, int]:
        """By their labels, as in "a; b", or by their numbers, as in "3,7"."""
        if ";" in text or not text.replace(",", " ").replace(" ", "").isdecimal():
            names = text.split(";") if ";" in text else text.split(",") if "," in text else text.split()
            ends = [self.index(name.strip()) for name in names]
        else:
            ends = [int(part) for part in text.split(",") if part.strip().isdecimal() and len(part) < 10]
        if len(ends) != 2 or ends[0] == ends[1] or max(ends) >= self.size:
            raise InputError(f"pair must be two different states, as in a; b, or numbers below {self.size}")
        return ends[0], ends[1]

    def name_of_pair(self, x: int, y: int) -> str:
        names = [str(self.labels[state]) for state in (x, y)]
        is_plain = all(name == name.strip() and ";" not in name for name in names)
        return "; ".join(names) if is_plain and names != [str(x), str(y)] else f"{x},{y}"

    def structure(self) -> Structure:
        return self.kernel.structure

    def symmetry(self) -> Symmetry | None:
        """Of the matrix and the metric together."""
        return self.symmetries.find()

    def is_reversible(self) -> bool:
        return self.kernel.is_reversible()

    def stationary(self) -> Array:
        return self.kernel.stationary()

    @remembered
    def reversal(self) -> ListedChain:
        support = self.kernel.support()
        metric = self.metric
        if len(support) < self.size:
            metric = TableMetric(metric.table()[np.ix_(support, support)])
        return ListedChain(self.kernel.reversal(), metric, [self.labels[state] for state in support])

    def stepper(self) -> Stepper:
        stepper = self.pairs.stepper()
        if self.obstacle():
            stepper.horizon = max(_LEAST_HORIZON, min(2 * self.size, _MOST_HORIZON))
        return stepper

    @remembered
    def curve(self, until: int) -> Curve:
        if self.size > _SLOW_TO_START:
            jobs.offer(lambda: bracket.first_glance(self.kernel.powers, self.metric), at_once=True)
        if not self.pairs.is_searchable():
            return self.pairs.bracket(until)
        return self.pairs.curve(self.stepper(), until)

    def contraction(self, k: Array) -> Curve:
        if k.tolist() == [1] and (first := self.pairs.first_sample()):
            return first
        if not self.pairs.is_searchable():
            return self.pairs.bracket_at(k)
        return self.pairs.contraction(self.stepper(), k)

    def exact_kappa(self, k: int) -> Value:
        return self.pairs.settling.kappa(k)

    def first_positive(self, least: int, most: float) -> tuple[float, float]:
        return self.pairs.settling.first_positive(least, most)

    @remembered
    def pair_sums(self, curve: Curve) -> tuple[Array, Array]:
        moves = self.kernel.powers.moves
        sums = self.pairs.sums(moves, curve)
        weights = sparse.coo_array((sums * self.metric.between(moves) ** 2, moves.T), self.matrix.shape)
        return self.matrix.multiply(weights + weights.T).sum(axis=1), sums

    def recursion(self, k: tuple[int, ...]) -> Array:
        return self.pairs.recursion(k)

    @cached_property
    def levels(self) -> Levels | None:
        return levels_of(self.metric, self.labels, self.observables)

    @remembered
    def profiles(self, k: tuple[int, ...]) -> Profiles:
        """κ_k(j) is the least κ_k(x, y) over the neighbours x, y of which the lower has level j."""
        if self.levels is None:
            raise Unavailable("levels need a chain on a line, or an observable with whole values")
        lower = self.levels.values[self.pairs.edges()].min(axis=1)
        j, group = np.unique(lower, return_inverse=True)
        worst = np.zeros((len(k), len(j)))
        for row, contractions in zip(worst, self.pairs.contractions_over(k), strict=True):
            with np.errstate(invalid="ignore"):  # a preview has NaN for the pairs to come
                np.maximum.at(row, group, contractions)
        return Profiles(self.levels.title, j, worst)

    def diameter(self) -> Value:
        found = None if self.metric.has_table else attempt(self.symmetries.distances)
        return Value.exact(found.furthest) if isinstance(found, Distances) else self.metric.diameter()

    @remembered
    def _mean_distances(self) -> Array:
        """E(x) = Σ_y π(y) d(x, y), for each x."""
        if self.metric.has_table:
            return self.metric.table() @ self.stationary()
        return self.symmetries.distances().means

    def least_distance(self) -> Value:
        return Value.exact(self.metric.least())

    def mean_distance(self) -> Value:
        return Value.exact(float(self.stationary() @ self._mean_distances()))

    def eccentricity(self) -> Value:
        return Value.exact(self._mean_distances().max())

    @remembered
    def local(self) -> Local:
        if not self.metric.has_table and (symmetry := self.symmetry()):
            orbit, states, _ = symmetry.states
            with contextlib.suppress(Unavailable):
                return orbit_local(self.matrix, self.metric, self.stationary(), states, orbit)
        return matrix_local(self.matrix, self.metric, self.stationary())

    @remembered
    def jumps(self, k: tuple[int, ...]) -> tuple[Array, Array]:
        gaps = np.diff(k, prepend=0).tolist()
        jobs.afford(_JUMP_PRODUCTS * sum(map(self.kernel.powers.product_cost, gaps)), "J_k")
        table = self.metric.table()
        rows = self.kernel.powers.identity()
        means = []
        for gap in gaps:
            rows = self.kernel.powers.advance(rows, gap)
            means.append(np.einsum("xy,xy->x", rows, table))
        return np.max(means, axis=1), np.min(means, axis=1)

    def observable_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.observables, DISTANCE, INDICATOR, EIGENFUNCTION, POSITION]))

    @remembered
    def observable(self, name: str, state: Any) -> Observable:
        if name in self.observables:
            return self.tabulated(name, self.observables[name])
        if name == EIGENFUNCTION:
            return self.tabulated(name, self.kernel.slowest_eigenfunction())
        if name == POSITION:
            return self.tabulated(name, np.arange(self.size))
        index = 0 if state is None else self.index(state)
        if name == DISTANCE:
            values = self.metric.from_states(np.array([index]))[0]
            return self.tabulated(f"distance from {self.labels[index]}", values)
        return self.tabulated(f"indicator of {self.labels[index]}", np.arange(self.size) == index)

    def tabulated(self, name: str, values: Array) -> Tabulated:
        metric = self.metric  # a reference to the chain would make a cycle, and keep its arrays for longer
        statistic = Statistic(
            "state",
            self.kernel.stationary,
            lambda f: Value.exact(float(metric.lipschitz(f))),
            support=self.kernel.support,
        )
        return Tabulated(name, statistic, np.asarray(values, float))

    @remembered
    def start_names(self) -> tuple[str, ...]:
        return tuple(map(str, self.labels[:_MOST_START_NAMES]))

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
        law = self._initial(start)
        means = np.empty(int(np.clip(_EARLY_ENTRIES // self.matrix.nnz, 1, _MOST_EARLY_STEPS)))
        for step in range(len(means)):
            means[step] = law @ field.values
            law = push_law(self.kernel.powers.rows, law, 1)
        return means

    def _initial(self, start: Start) -> Array:
        return self.stationary() if start.law is None else start.law

    def walker(self, f: Observable, start: Start, rng: np.random.Generator) -> Walker:
        assert isinstance(f, Tabulated)
        return matrix_walker(self.kernel.powers, f.values, self._initial(start), rng)

    @remembered
    def lumping(self, f: Observable, start: Start) -> Lumping:
        assert isinstance(f, Tabulated)
        return self.kernel.lumping(f.values.tobytes(), None if start.law is None else start.law.tobytes())

    @remembered
    def coupling(self, k: int, steps: int, seed: int, pair: tuple[int, int] | None) -> Coupling:
        x, y = pair or self.pairs.worst(k)
        times, paths = matrix_coupling(self.kernel.powers, self.metric.table(), (x, y), steps, seed)
        distances = self.metric.table()[paths[..., 0], paths[..., 1]] / self.metric.table()[x, y]
        return Coupling(
            f"{self.labels[x]} and {self.labels[y]}", times, distances, paths[copy_to_show(distances)]
        )
