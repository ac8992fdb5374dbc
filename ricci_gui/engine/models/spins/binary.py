"""A chain on {0, 1}^N with the Hamming distance, in which an update redraws one site."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from ricci_gui.engine.chains.asking import Listable
from ricci_gui.engine.chains.capabilities import (
    CanCouple,
    CanLump,
    CanWalk,
    Coupling,
    HasGaps,
    HasMeanDistances,
    HasProfiles,
    HasRarestState,
    Walker,
)
from ricci_gui.engine.chains.chain import (
    IRREDUCIBLE_AND_APERIODIC,
    Start,
    SteppedChain,
    Structure,
    Time,
)
from ricci_gui.engine.chains.graph_walk import adjacency
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.chains.walks import COUPLED_COPIES, copy_to_show
from ricci_gui.engine.markov.averages import Lumping
from ricci_gui.engine.markov.layout import by_level
from ricci_gui.engine.markov.metric import Metric, undirected_pairs
from ricci_gui.engine.markov.observables import Observable, Tabulated, count_statistic
from ricci_gui.engine.models.spins import updates
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.parameters import pick
from ricci_gui.engine.support.values import Value

ONES, UNEQUAL = "ones", "unequal bonds"
SHOWN_EIGENVALUES = 60  # of a model that is too large to list
_NO_BONDS = np.empty((0, 2), int)
_MOST_LISTED_SITES = {False: 12, True: 10}  # a sweep's matrix is dense


class BinaryChain(
    SteppedChain,
    Listable,
    HasProfiles,
    HasGaps,
    HasRarestState,
    HasMeanDistances,
    CanWalk,
    CanLump,
    CanCouple,
):
    letters = "01"
    # Each observable's statistic, and its value as a function of that count and of N.
    observables: dict[str, tuple[str, Callable[[Array, int], Array]]]
    extreme_names = ("all ones", "fewest ones")

    def __init__(
        self, size: int, bonds: Array | None, up: Array, down: Array, is_sweep: bool, lowest: int = 0
    ) -> None:
        """`bonds` is None for the complete graph. No state has fewer ones than `lowest`."""
        self.size = size
        self.bonds = bonds
        self.lowest = lowest
        self.is_sweep = is_sweep
        self.up, self.down = up, down
        self.updates_per_step = size if is_sweep else 1
        self.adjacency = adjacency(size, _NO_BONDS if bonds is None else bonds)
        start = self.adjacency.indptr.astype(np.int64)
        neighbour = self.adjacency.indices.astype(np.uint32)
        self._sites = updates.Sites(start, neighbour, bonds is None, up, is_sweep)

    @abstractmethod
    def count_law(self, statistic: str) -> Array:
        """The law under π of a count, from its least value."""

    @abstractmethod
    def site_laws(self) -> Array:
        """π(x_i = 0) and π(x_i = 1) for each site, as two rows; 1 less the one could round the other to 0."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Array:
        """A state with law π."""

    @abstractmethod
    def worst_pair(self, k: int) -> tuple[Array, int]:
        """A state, and a site at which it has a zero, where κ_k is least or nearly."""

    def is_even_handed(self) -> bool:
        """Whether swapping zeros and ones is a symmetry."""
        return self.lowest == 0 and np.array_equal(self.up[::-1], self.down)

    @property
    def time(self) -> Time:
        return Time.SWEEP if self.is_sweep else Time.STEP

    def structure(self) -> Structure:
        """Every update can give a one, and can leave its site alone."""
        return IRREDUCIBLE_AND_APERIODIC

    def least_distance(self) -> Value:
        return Value.exact(1)

    def count(self) -> int:
        return 1 << self.size

    def is_reversible(self) -> bool:
        return not self.is_sweep or bool(np.ptp(self.up) == 0)

    def diameter(self) -> Value:
        return Value.exact(min(self.size, 2 * (self.size - self.lowest)))

    def mean_distance(self) -> Value:
        return Value.exact(2 * self.site_laws().prod(axis=0).sum())

    def eccentricity(self) -> Value:
        zero, one = self.site_laws()
        zeros = np.argsort(-one)[: self.size - self.lowest]
        return Value.exact(zero.sum() + np.maximum(one - zero, 0)[zeros].sum())

    def counts(self, spins: Array) -> dict[str, Array]:
        """The statistics of a state, or of each row of states."""
        bonds = _NO_BONDS if self.bonds is None else self.bonds
        unequal = (spins[..., bonds[:, 0]] != spins[..., bonds[:, 1]]).sum(axis=-1)
        return {ONES: spins.sum(axis=-1), UNEQUAL: unequal}

    def is_small(self) -> bool:
        return self.size <= _MOST_LISTED_SITES[self.is_sweep]

    def all_states(self) -> Array:
        """A row of spins for each state of the listing."""
        if not self.is_small():
            raise Unavailable(self.why_unlisted)
        states = (np.arange(1 << self.size)[:, None] >> np.arange(self.size)) & 1
        return states[states.sum(axis=1) >= self.lowest]

    @remembered
    def listing(self) -> ListedChain:
        states = self.all_states()
        codes = states @ (1 << np.arange(self.size))
        here = np.arange(len(states))
        jobs.afford(costs.listing(len(states), is_dense=self.is_sweep), "listing the states")
        signs = 2 * states - 1
        fields = signs.sum(axis=1, keepdims=True) - signs if self.bonds is None else signs @ self.adjacency
        fields += len(self.up) // 2
        site_updates = []
        for site in range(self.size):
            # A move into the forbidden region has chance 0, so its index does not matter.
            flipped = np.minimum(np.searchsorted(codes, codes ^ (1 << site)), len(codes) - 1)
            up, down = self.up[fields[:, site]], self.down[fields[:, site]]
            chances = np.where(np.tile(states[:, site], 2), np.r_[up, down], np.r_[down, up])
            site_updates.append(sparse.csr_array((chances, (np.r_[here, here], np.r_[here, flipped]))))
        matrix = mean = sum(site_updates[1:], site_updates[0]) / self.size
        mean.eliminate_zeros()
        if self.is_sweep:
            matrix = np.eye(len(states))
            for update in reversed(site_updates):
                matrix = update @ matrix
        counts = self.counts(states)
        return ListedChain(
            Kernel(matrix),
            Metric(len(states), undirected_pairs(mean)),
            ["".join(self.letters[bit] for bit in state) for state in states.tolist()],
            observables={
                name: value(counts[of], self.size) for name, (of, value) in self.observables.items()
            },
            coordinates=by_level(counts[ONES], states @ np.arange(self.size) + codes / 2.0**self.size),
        )

    def observable_names(self) -> tuple[str, ...]:
        return tuple(self.observables)

    @remembered
    def observable(self, name: str, state: Any) -> Observable:
        of, value = self.observables[name]
        first = self.lowest
        last = self.size
        jump = 1
        if of == UNEQUAL:
            last = self.adjacency.nnz // 2
            jump = len(self.up) // 2
        statistic = count_statistic(
            of, lambda: self.count_law(of), jump, first, of == ONES and self.is_even_handed()
        )
        return Tabulated(name, statistic, np.asarray(value(np.arange(first, last + 1), self.size), float))

    def start_names(self) -> tuple[str, ...]:
        return self.extreme_names

    def _spins(self, name: str) -> Array:
        ones = self.size if name == self.extreme_names[0] else self.lowest
        return (np.arange(self.size) < ones).astype(np.int64)

    @remembered
    def start(self, name: Any) -> Start:
        name = pick(str(name), self.extreme_names, "start")
        try:
            return Start.at_point(name, float(np.choose(1 - self._spins(name), self.site_laws()).sum()))
        except Unavailable:
            return Start.at_point(name, self.diameter().high)

    @remembered
    def lumping(self, f: Observable, start: Start) -> Lumping:
        assert isinstance(f, Tabulated)
        listing = self.listing()
        states = self.all_states()
        law = initial = listing.stationary()
        if not start.is_stationary:
            initial = (states == self._spins(start.name)).all(axis=1).astype(float)
        return Lumping(listing.kernel.powers, f.at(self.counts(states)[f.statistic.name]), law, initial)

    def walker(self, f: Observable, start: Start, rng: np.random.Generator) -> Walker:
        assert isinstance(f, Tabulated)
        spins = (self.draw(rng) if start.is_stationary else self._spins(start.name)).astype(np.int64)
        counts = np.array(list(self.counts(spins).values()))
        followed = int(f.statistic.name == UNEQUAL)

        def walk(steps: int) -> Array:
            out = np.empty(steps, np.int64)
            updates.walk(self._sites, spins, counts, rng.random(steps * self.updates_per_step), followed, out)
            return f.at(out)

        return walk

    @remembered
    def coupling(self, k: int, steps: int, seed: int, pair: tuple[int, int] | None) -> Coupling:
        jobs.afford(costs.spin_coupling(COUPLED_COPIES * steps * self.updates_per_step), "the coupling")
        lower, site = self.worst_pair(k)
        times = np.arange(0, steps + 1, -(-steps // 200))

        def run(copy: int, path: Array | None = None) -> Array:
            """With a `path` to fill, the copies go on after they have met."""
            rng = np.random.default_rng([seed, copy])
            spins = np.array([lower, lower], np.int64)
            spins[1, site] = 1
            counts = np.r_[spins.sum(axis=1), 1]
            apart = np.zeros(len(times))
            for index, gap in enumerate(np.diff(times, prepend=0).tolist()):
                updates.couple(self._sites, spins, counts, rng.random(gap * self.updates_per_step))
                apart[index] = counts[2]
                if path is not None:
                    path[index] = spins
                elif counts[2] == 0:
                    break
            jobs.checkpoint("Coupling", copy / COUPLED_COPIES)
            return apart

        distances = np.array([run(copy) for copy in range(COUPLED_COPIES)])
        path = np.zeros((len(times), 2, self.size), np.int8)
        run(copy_to_show(distances), path)
        return Coupling(
            f"a pair with {lower.sum():,} ones that differs at site {site + 1}", times, distances, path
        )
