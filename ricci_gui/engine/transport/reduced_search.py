"""1 − κ_k of a symmetric chain, by a pruned search in which each pair has a quotient of its own."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ricci_gui.engine.curves.stepping import Sample, Stepper
from ricci_gui.engine.markov.paths import Frame, Graph, shortest_paths
from ricci_gui.engine.markov.powers import THREADED_STEP, Powers
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows, matrix_of, transposed
from ricci_gui.engine.support.values import ROUNDING
from ricci_gui.engine.symmetry.quotients import graph_of_cells, lumped
from ricci_gui.engine.symmetry.refinement import Partition
from ricci_gui.engine.transport import probe, pruning, reduced
from ricci_gui.engine.transport.search import Search
from ricci_gui.engine.transport.simplex import check, new_basis, solver_error

_MOST_SQUARE_ENTRIES = 25_000_000  # over all quotients; past it no power is made
_LEAST_SPREAD = 1e-2  # between the rows of a power, whose product cancels about as much
_USES_OF_A_POWER = 8  # about as many jumps follow with the same stride
_SINGLE_STEPS_IF_EXACT = 5_000  # past a cutoff, a power cancels digits that single steps keep


@dataclass(frozen=True)
class Quotient:
    """The chain and the metric as one pair sees them."""

    rows: Rows
    graph: Graph
    x: int
    y: int
    tree: Frame  # of shortest paths from x
    distance: float  # from x to y
    depth: Array  # the distance of each cell from x, in units of that

    @staticmethod
    def of(rows: Rows, graph: Graph, pair: Array, partition: Partition) -> Quotient:
        cells = graph_of_cells(graph, partition)
        x, y = partition.cell[pair].tolist()
        tree, distances = shortest_paths(cells, x)
        return Quotient(lumped(rows, partition), cells, x, y, tree, distances[y], distances / distances[y])

    @property
    def size(self) -> int:
        return len(self.rows.start) - 1


def _offsets(counts: Iterable[int]) -> Array:
    return np.cumsum([0, *counts])


def _end_to_end(blocks: Sequence[Rows]) -> Rows:
    """The matrix with these square blocks on its diagonal."""
    cells = _offsets(len(block.start) - 1 for block in blocks).tolist()
    entries = _offsets(len(block.value) for block in blocks)
    starts = [block.start[:-1] + entry for block, entry in zip(blocks, entries, strict=False)]
    columns = [block.column + np.uint32(cell) for block, cell in zip(blocks, cells, strict=False)]
    values = [block.value for block in blocks]
    return Rows(np.concatenate([*starts, entries[-1:]]), np.concatenate(columns), np.concatenate(values))


def _transposed_rows(square: Array) -> Rows:
    size = len(square)
    return Rows(size * np.arange(size + 1), np.tile(np.arange(size, dtype=np.uint32), size), square.T.ravel())


class Reduction:
    """The quotients of some pairs, in the form that the compiled loops take. Many searches may share it."""

    def __init__(self, quotients: Sequence[Quotient], spread: float) -> None:
        """`spread` is the relative difference between numbers that the symmetry takes to be equal."""
        self.quotients = quotients
        self.spread = spread
        self.sizes = [quotient.size for quotient in quotients]
        self.back = transposed(_end_to_end([quotient.rows for quotient in quotients]))
        # A measure of mass zero costs no more than carrying it all to x.
        self.reach = np.array([quotient.depth.max() for quotient in quotients])
        solving = np.array([solver_error(quotient.graph) for quotient in quotients])
        self.cells = reduced.Cells(
            _offsets(self.sizes),
            _offsets(len(quotient.graph.ends) for quotient in quotients),
            np.concatenate([quotient.graph.ends for quotient in quotients]),
            np.concatenate([quotient.graph.length / quotient.distance for quotient in quotients]),
            probe.noise(max(self.sizes))[0],
            np.concatenate([quotient.depth for quotient in quotients]),
            probe.error_of_a_rounding(spread),
            solving * self.reach,
        )
        self.step_cost = costs.reduced_step(sum(self.sizes), len(self.back.value))
        self.square_entries = sum(size**2 for size in self.sizes)

    @cached_property
    def powers(self) -> list[Powers]:
        share = 1 / len(self.quotients)
        return [Powers(matrix_of(quotient.rows), share) for quotient in self.quotients]

    def start(self) -> reduced.Vectors:
        """The vectors at k = 0."""
        count = len(self.quotients)
        columns = np.zeros((sum(self.sizes), 1 + reduced.TRIALS))
        for first, quotient in zip(self.cells.cell_start.tolist(), self.quotients, strict=False):
            columns[first + quotient.x, 0] = reduced.HEADROOM
            columns[first + quotient.y, 0] = -reduced.HEADROOM
        trees = [
            (quotient.tree.order, quotient.tree.parent, quotient.tree.edge) for quotient in self.quotients
        ]
        order, parent, edge = (np.concatenate(parts).astype(np.int32) for parts in zip(*trees, strict=True))
        mass = np.full(count, 2 * reduced.HEADROOM)
        return reduced.Vectors(columns, mass, np.zeros(count), np.ones(count), order, parent, edge)


class ReducedSearch(Stepper):
    """As `Search`. Each worker has some of the pairs, and a leader of its own."""

    method = Search.method

    def __init__(self, reduction: Reduction) -> None:
        self._reduction = reduction
        self._vectors = reduction.start()
        sizes = reduction.sizes
        most_edges = int(np.diff(reduction.cells.edge_start).max())
        self._proof_cost = costs.reduced_proof(sum(sizes), max(sizes), most_edges)
        self._squaring_cost = sum(map(costs.dense_product, sizes))
        self.step_cost = reduction.step_cost + self._proof_cost
        self.consecutive = int(np.clip(1.0 / self.step_cost, 128, 2**17))
        workers = min(jobs.WORKERS, len(sizes)) if self.step_cost > THREADED_STEP else 1
        by_size = np.argsort(sizes, kind="stable")[::-1]
        self._shares = [by_size[worker::workers].copy() for worker in range(workers)]
        self._bases = [new_basis(max(sizes), jobs.current()) for _ in self._shares]
        self._stride = 1
        self._strided = reduction.back  # the transpose of the power in use

    def _run(self, power: int, steps: int, count: int, is_pruned: bool = True) -> tuple[Array, Array]:
        """`count` samples, each after `steps` products with P^power. With none, the steps are still taken."""
        reduction = self._reduction
        if power > 1 and power != self._stride:
            self._strided = _end_to_end([_transposed_rows(part.dense(power)) for part in reduction.powers])
            self._stride = power
        back = self._strided if power > 1 else reduction.back
        levels, errors = np.zeros((2, len(self._shares), count))

        def share(worker: int) -> None:
            reduced.run(
                reduction.cells,
                self._vectors,
                self._bases[worker],
                back,
                math.sqrt(power.bit_length()),
                steps,
                self._shares[worker],
                is_pruned,
                levels[worker],
                errors[worker],
            )

        jobs.side_by_side(share, range(len(self._shares)))
        check(levels)
        self.k += power * steps * max(count, 1)
        values = levels.max(axis=0)
        return values, errors.max(axis=0) + self._own_errors(values)

    def _own_errors(self, values: Array) -> Array:
        """From ties, from adding up a flow's cost, and from lengths that are only nearly equal."""
        relative = ROUNDING * math.sqrt(max(self._reduction.sizes)) + self._reduction.spread
        return pruning.tie_errors(values) + relative * values

    def run(self, count: int) -> Array:
        return self.measure(count)[0]

    def measure(self, count: int) -> tuple[Array, Array]:
        return self._run(1, 1, count)

    def _striding_cost(self, steps: int) -> float:
        reduction = self._reduction
        if reduction.square_entries > _MOST_SQUARE_ENTRIES:
            return math.inf
        squarings = max(steps.bit_length() - self._stride.bit_length(), 0)
        product = costs.reduced_step(sum(reduction.sizes), reduction.square_entries)
        return squarings * self._squaring_cost / _USES_OF_A_POWER + 2 * steps.bit_count() * product

    def jump_cost(self, steps: int) -> float:
        return min(steps * self._reduction.step_cost, self._striding_cost(steps)) + self._proof_cost

    def _power_towards(self, steps: int) -> int:
        singly = steps * self._reduction.step_cost
        if singly < self._striding_cost(steps) or (
            self.must_be_exact and self.k + steps <= _SINGLE_STEPS_IF_EXACT
        ):
            return 1
        # Quotients that mix sooner than the slowest lose digits only far below the level.
        return max(part.accurate_stride(steps, _LEAST_SPREAD) for part in self._reduction.powers)

    def _advance(self, steps: int) -> None:
        end = self.k + steps
        while self.k < end and self._vectors.mass.any():
            jobs.checkpoint()
            power = self._power_towards(end - self.k)
            batch = 1 + int(jobs.BATCH_SECONDS / self._reduction.step_cost)
            self._run(power, min(batch, end - self.k) if power == 1 else 1, 0)
        self.k = end

    def jump(self, steps: int) -> Sample:
        self._advance(steps)
        values, errors = self._run(1, 0, 1)
        return Sample(float(values[0]), float(errors[0]))

    def cap(self) -> float:
        """W1 ≤ radius · ‖μ‖₁, and that norm never rises."""
        return float(np.max(self._vectors.mass / reduced.HEADROOM * self._reduction.reach)) * (1 + 1e-9)

    def pair_errors(self) -> Array:
        """The absolute error of each pair's W1 / d at the present k."""
        cells = self._reduction.cells
        scaled = cells.stepping_error * self._vectors.error + cells.solving_error * self._vectors.mass
        return scaled / reduced.HEADROOM

    def all_pairs(self, k: int, partly: Callable[[Array], None] | None = None) -> Array:
        """Advance to k, and give W1 / d for every pair."""
        self._advance(k - self.k)
        self._run(1, 0, 1, is_pruned=False)
        return self._vectors.ratio.copy()
