"""Chooses how pairs are followed exactly: by one from each orbit, and on the chain or on its quotients."""

from collections.abc import Callable

import numpy as np

from ricci_gui.engine.markov.metric import MOST_TABLE_STATES, Metric
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.support import costs
from ricci_gui.engine.support.arrays import Array, Rows
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.symmetry.orbits import Symmetry
from ricci_gui.engine.symmetry.quotients import MOST_QUOTIENT_ENTRIES, fits_the_limits
from ricci_gui.engine.symmetry.refinement import Partition, apart
from ricci_gui.engine.transport.reduced_search import Quotient, ReducedSearch, Reduction
from ricci_gui.engine.transport.search import Search

MOST_PAIRS = 60_000
MOST_CELLS = 50_000  # in one quotient
MOST_DISCRETE_STATES = 1_200
_FEW_STATES = 32  # on so few, a table of flows costs less than setting up quotients
_ENTRIES_TO_A_CELL = 10  # a cell's step costs as much as so many entries of that table
_SMALL_LOSS = 3
SELDOM_SQUARED = 1_500  # states


class Routes:
    def __init__(self, powers: Powers, metric: Metric, symmetry: Callable[[], Symmetry | None]) -> None:
        self._powers = powers
        self._metric = metric
        self.symmetry = symmetry

    def fits_a_table(self) -> bool:
        """Whether `Search` can hold the rows of P^k."""
        metric = self._metric
        if metric.is_discrete:
            return metric.size <= MOST_DISCRETE_STATES
        return metric.has_table and metric.pair_count() <= MOST_PAIRS

    def orbits_of(self, pairs: Array) -> Partition:
        """Of moves, or of edges of the metric."""
        symmetry = self.symmetry()
        if symmetry is None:
            return apart(len(pairs))
        edges = self._metric.graph().ends
        return self._edge_orbits(symmetry) if np.array_equal(pairs, edges) else symmetry.of_pairs(pairs)

    @remembered
    def _edge_orbits(self, symmetry: Symmetry) -> Partition:
        return symmetry.of_pairs(self._metric.graph().ends)

    def _pays_to_reduce(self, cells: Array) -> bool:
        """Quotients gain on each step. They lose on squaring if there are many large ones."""
        size = self._metric.size
        gain = size**2 / (_ENTRIES_TO_A_CELL * cells.sum())
        loss = sum(map(costs.dense_product, cells.tolist())) / costs.dense_product(size)
        return bool(
            size > _FEW_STATES and gain > 1 and (size > SELDOM_SQUARED or loss < max(gain, _SMALL_LOSS))
        )

    @remembered
    def _reduction(self, chosen: bytes, members: bytes) -> Reduction | None:
        """Of pairs whose orbits have so many members. They come as bytes, so as to be remembered."""
        symmetry = self.symmetry()
        pairs = np.frombuffer(chosen, np.uint32).reshape(-1, 2)
        sizes = np.frombuffer(members, np.int32)
        if symmetry is None or self._metric.is_discrete or not fits_the_limits(symmetry, len(pairs)):
            return None
        # A pair's cells are about as many as its orbit is large, so one quotient tells of them all.
        largest = int(sizes.argmax())
        known = symmetry.fixing(pairs[largest].tolist())
        cells = len(known.first) * (sizes / sizes.max())
        entries = cells.sum() * len(symmetry.arcs.target) / self._metric.size
        if entries > MOST_QUOTIENT_ENTRIES or cells.max() > MOST_CELLS:
            return None
        if self.fits_a_table() and not self._pays_to_reduce(cells):
            return None
        others = symmetry.fixing_each(np.delete(pairs, largest, axis=0), "A quotient for each orbit")
        graph = self._metric.graph()
        quotients = [
            Quotient.of(self._powers.rows, graph, pair, known if index == largest else next(others))
            for index, pair in enumerate(pairs)
        ]
        return Reduction(quotients, symmetry.spread)

    def reduction(self, pairs: Array, orbits: Partition) -> Reduction | None:
        """The quotients of one pair from each orbit, if they are the better route."""
        if self.symmetry() is None or not len(pairs):
            return None
        return self._reduction(pairs[orbits.first].astype(np.uint32).tobytes(), orbits.sizes.tobytes())

    def table_search(
        self, pairs: Array, first_step: Callable[[], tuple[Array, Rows]] | None = None
    ) -> Search:
        if not self.fits_a_table():
            raise Unavailable(
                f"past k = 1, pairs are exact up to {MOST_TABLE_STATES:,} states and "
                f"{MOST_PAIRS:,} neighbouring pairs, or with enough symmetry"
            )
        return Search(self._powers, self._metric, pairs, first_step, self.spread())

    def spread(self) -> float:
        """How nearly the symmetry holds."""
        symmetry = self.symmetry()
        return symmetry.spread if symmetry else 0.0

    def search(self, pairs: Array, orbits: Partition) -> Search | ReducedSearch:
        """It follows the first pair of each orbit."""
        reduction = self.reduction(pairs, orbits)
        return ReducedSearch(reduction) if reduction else self.table_search(pairs[orbits.first])
