"""Powers of a transition matrix, by sparse steps or by squaring, whichever is cheaper."""

from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ricci_gui.engine.markov.metric import undirected_pairs
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows, entries_of, rows_of
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.jit import compiled, inner_vectorised, vectorised
from ricci_gui.engine.support.values import UNDERFLOW

COLUMNS = 256  # that are multiplied together, so as to stay in the cache
THREADED_STEP = 1.5e-4  # seconds; below it, handing work over costs more than it saves
_NEGLIGIBLE = 1e-150  # products of smaller entries would be subnormal, and slow
_LEAST_SPREAD = 1e-4  # between the rows of a power that still keeps the digits of their differences
_SPARSE_CALL = 2e-5  # seconds, that Python spends on asking for one sparse product
_FULL_SHARE = 0.25  # of the entries
_MOST_FULL_STATES = 150  # past them, the threads of numba's BLAS and of NumPy's get in each other's way
_SQUARE_BYTES = 300 * 2**20
_MOST_STEPPED_POWER = 8  # so that its steps gather about as much rounding as its squarings would


@compiled
def push_law(rows: Rows, law: Array, steps: int) -> Array:
    """law · P^steps."""
    start, column, value = rows
    for _ in range(steps):
        following = np.zeros(len(law))
        for x in range(len(law)):
            if law[x] > UNDERFLOW:  # subnormal numbers are slow
                for entry in entries_of(start, x):
                    following[column[entry]] += law[x] * value[entry]
        law = following
    return law


@compiled
def pull_function(rows: Rows, function: Array, steps: int) -> Array:
    """P^steps · function."""
    start, column, value = rows
    for _ in range(steps):
        means = np.zeros(len(function))
        for x in range(len(function)):
            for entry in entries_of(start, x):
                means[x] += value[entry] * function[column[entry]]
        function = means
    return function


@inner_vectorised
def mix_rows(rows: Rows, x: int, flows: Array, first: int, scale: float, out: Array) -> None:
    """Add row x of scale · P · flows to `out`, for as many columns from `first` as it has."""
    start, column, value = rows
    last = first + len(out)
    entry = start[x]
    end = start[x + 1] - 1
    while entry < end:  # four rows at a time; past the end, the last is added again with weight 0
        a = flows[column[entry], first:last]
        b = flows[column[entry + 1], first:last]
        c = flows[column[min(entry + 2, end)], first:last]
        d = flows[column[min(entry + 3, end)], first:last]
        p = scale * value[entry]
        q = scale * value[entry + 1]
        r = scale * value[entry + 2] if entry + 2 <= end else 0.0
        s = scale * value[entry + 3] if entry + 3 <= end else 0.0
        for j in range(len(out)):
            out[j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
        entry += 4
    if entry == end:
        a = flows[column[entry], first:last]
        p = scale * value[entry]
        for j in range(len(out)):
            out[j] += p * a[j]


@compiled
def _multiply(rows: Rows, columns: Array, out: Array, first: int, last: int) -> None:
    """Columns first to last of out = P · columns."""
    for left in range(first, last, COLUMNS):
        for x in range(len(out)):
            row = out[x, left : min(left + COLUMNS, last)]
            for j in range(len(row)):
                row[j] = 0.0
            mix_rows(rows, x, columns, left, np.float64(1), row)


@compiled
def _running_sums(rows: Rows) -> Array:
    sums = rows.value.copy()
    for x in range(len(rows.start) - 1):
        for entry in range(rows.start[x] + 1, rows.start[x + 1]):
            sums[entry] += sums[entry - 1]
    return sums


@vectorised
def _make_stochastic(square: Array) -> None:
    """Drop what is negligible, and take out the rounding that the rows' sums have gathered."""
    for x in range(len(square)):
        total = 0.0
        for y in range(len(square)):
            total += square[x, y]
        for y in range(len(square)):
            square[x, y] = square[x, y] / total if square[x, y] >= _NEGLIGIBLE else 0.0


@vectorised
def furthest_row(rows: Array, law: Array) -> float:
    """max_x Σ_y |rows(x, y) − law(y)|."""
    furthest = 0.0
    for x in range(len(rows)):
        total = 0.0
        for y in range(len(law)):
            total += abs(rows[x, y] - law[y])
        furthest = max(furthest, total)
    return furthest


class Powers:
    def __init__(self, matrix: sparse.csr_array, share: float = 1.0) -> None:
        """It may use this `share` of the memory that is set aside for squares."""
        self.matrix = matrix
        self.rows = rows_of(matrix)
        self.size = matrix.shape[0]
        self._sparse_cost = costs.sparse_product(self.size, matrix.nnz)
        self._dense_cost = costs.dense_product(self.size)
        self.is_dense = self._dense_cost < self._sparse_cost
        self._most_squares = max(2, int(share * _SQUARE_BYTES) // (8 * self.size**2))
        self._squares: dict[int, Array] = {}
        self._spreads: dict[int, float] = {}

    @cached_property
    def moves(self) -> Array:
        """The pairs x < y that one step joins, either way."""
        return undirected_pairs(self.matrix)

    @cached_property
    def full_rows(self) -> Array:
        """P as an array if BLAS would beat a compiled loop over its rows, or else an empty array."""
        is_full = self.matrix.nnz >= _FULL_SHARE * self.size**2 and self.size <= _MOST_FULL_STATES
        return self.matrix.toarray() if is_full else np.empty((0, 0))

    def identity(self) -> Array:
        """P^0. np.eye would hold the GIL while the system clears its pages, and stall the window."""
        states = np.arange(self.size)
        return np.equal.outer(states, states).astype(float)

    def has_equal_rows(self) -> bool:
        """Whether one step forgets the start."""
        if np.ptp(np.diff(self.matrix.indptr)):
            return False
        parts = (part.reshape(self.size, -1) for part in (self.matrix.data, self.matrix.indices))
        return all((part[-1] == part[0]).all() and (part == part[0]).all() for part in parts)

    @remembered
    def home(self) -> int:
        """Where the chain gathers. Centring on it keeps the accuracy under a drift."""
        steps = int(np.clip(2e6 // self.matrix.nnz, 4, min(4 * self.size, 256)))
        return int(np.argmax(push_law(self.rows, np.full(self.size, 1 / self.size), steps)))

    @remembered
    def cumulative(self) -> Array:
        """The running sums along each row, for drawing a step."""
        return _running_sums(self.rows)

    def product_cost(self, steps: int) -> float:
        """Estimated seconds to multiply a square matrix by P^steps."""
        products = steps.bit_count() + 1 if steps > 1 else steps  # past one step, a square is made too
        return min(steps * self._sparse_cost, self._dense_cost * products)

    def dense(self, power: int) -> Array:
        """P^power, for a power of two."""
        square = self._squares.get(power)
        if square is None:
            square = self.matrix.toarray() if power == 1 else self._doubled(power // 2)
            self._squares = dict([*self._squares.items(), (power, square)][-self._most_squares :])
        return square

    def _doubled(self, power: int) -> Array:
        """P^(2 power)."""
        square = self.dense(power)
        jobs.checkpoint()
        if 2 * power <= _MOST_STEPPED_POWER and power * self._sparse_cost < self._dense_cost / 2:
            for _ in range(power):
                square = self._times(square)
        else:
            square = square @ square
        _make_stochastic(square)
        return square

    def stride(self, steps: int, keep_accuracy: bool = False) -> int:
        """The power of two to take first, on the way to P^steps.

        A power whose rows nearly agree would cancel the digits of a difference of rows, so with
        `keep_accuracy` the stride stops short of it.
        """
        if steps * self._sparse_cost < self._dense_cost * steps.bit_length():
            return 1
        return self.accurate_stride(steps) if keep_accuracy else 1 << (steps.bit_length() - 1)

    def accurate_stride(self, steps: int, least_spread: float = _LEAST_SPREAD) -> int:
        """The largest power of two, up to `steps`, whose rows still differ."""
        safe = 1
        while 2 * safe <= steps and self._spread(2 * safe) > least_spread:
            safe *= 2
        return safe

    def _spread(self, power: int) -> float:
        if power not in self._spreads:
            square = self.dense(power)
            self._spreads[power] = furthest_row(square, square[self.home()])
        return self._spreads[power]

    def column_cuts(self, count: int) -> list[int]:
        """How the columns of a sparse product are shared among the workers."""
        parts = jobs.WORKERS if self._sparse_cost > THREADED_STEP else 1
        return [count * part // parts for part in range(parts + 1)]

    def _times(self, columns: Array) -> Array:
        out = np.empty(columns.shape)
        cuts = self.column_cuts(columns.shape[1])
        jobs.side_by_side(
            partial(_multiply, self.rows, np.ascontiguousarray(columns), out), cuts[:-1], cuts[1:]
        )
        return out

    def advance(self, columns: Array, steps: int) -> Array:
        """P^steps · columns."""
        is_tiny = self._dense_cost < self._sparse_cost + _SPARSE_CALL
        while steps:
            jobs.checkpoint()
            stride = 1 << (steps.bit_length() - 1) if is_tiny else self.stride(steps)
            use_dense = stride > 1 or self.is_dense or is_tiny
            columns = self.dense(stride) @ columns if use_dense else self._times(columns)
            steps -= stride
        return columns

    def law_cost(self, steps: int) -> float:
        """Estimated seconds for `law_after`."""
        singly = steps * costs.vector_product(self.matrix.nnz)
        return costs.ONE_PAIR_STEP + min(singly, self._dense_cost * steps.bit_length())

    def law_after(self, law: Array, steps: int) -> Array:
        """law · P^steps."""
        step_cost = costs.vector_product(self.matrix.nnz)
        while steps:
            jobs.checkpoint()
            if steps * step_cost > self._dense_cost * steps.bit_length():
                stride = 1 << (steps.bit_length() - 1)
                law = law @ self.dense(stride)
            else:
                stride = min(steps, int(jobs.BATCH_SECONDS / step_cost) + 1)
                law = push_law(self.rows, law, stride)
            steps -= stride
        return law
