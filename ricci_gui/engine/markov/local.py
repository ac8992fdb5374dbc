"""The local quantities of Definition 3.11: how far, and how widely, one step goes."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows, entry_rows, rows_of
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.jit import compiled, inner
from ricci_gui.engine.support.values import Value

# What may be spent on finding s exactly.
_SMALL_CHAIN, _SMALL_CHAIN_SECONDS = 12, 1.0
_SECONDS_A_STATE = 2e-5
_MOST_SUPPORT_PAIRS = 1.5e9  # over all rows; past it σ² and s are only bounded
_MOST_BY_ORBIT = 3.0  # seconds
_WIDEST_ENUMERATED = 1e9  # in a wider support, rounding would merge the vertices of the polytope
_MOST_KNOWN_SUPPORTS = 64


@dataclass(frozen=True, eq=False)
class Field:
    """A function on the states, through its maximum, its mean under π and its Lipschitz constant.

    If it is not exact, the function lies above the true one, which is all that the theorems ask.
    """

    largest: float
    mean: float
    lipschitz: float
    is_exact: bool = False
    values: Array | None = None
    weights: Array | None = None

    @staticmethod
    def constant(value: float, is_exact: bool = False) -> Field:
        return Field(value, value, 0.0, is_exact)

    @staticmethod
    def of(values: Array, weights: Array, lipschitz: float, is_exact: bool = True) -> Field:
        mean = float(weights @ values)
        return Field(float(values.max()), mean, float(lipschitz), is_exact, values, weights)

    def moment(self, power: Array, factor: Array) -> Array:
        """An upper bound on the mean of (factor · field)^power, for powers from 1."""
        if self.values is None or self.weights is None:
            return (factor * self.largest) ** (power - 1) * (factor * self.mean)
        values, weights = self._law
        return weights @ (factor * values[:, None]) ** power

    @cached_property
    def _law(self) -> tuple[Array, Array]:
        """Its distinct values and their weights, which under a symmetry are few."""
        values, which = np.unique(np.asarray(self.values), return_inverse=True)
        return values, np.bincount(which, self.weights)


UNKNOWN = Field.constant(math.inf)


@dataclass(frozen=True)
class Local:
    """The local quantities of Definition 3.11, as functions of the state x."""

    jump: Field  # J_1(x) = E d(x, X_1)
    sigma_hat2: Field  # σ̂(x)² = E d(x, X_1)²
    sigma2: Field  # σ(x)² = ½ E d(X_1, X_1′)²
    spread: Field  # s(x) = σ(x)² / n(x), the largest variance of a 1-Lipschitz function
    sigma_inf: Value  # half the largest diameter of a row's support

    def dimension(self) -> Value:
        """The least local dimension n(x) over the states that can move in two ways."""
        sigma2 = self.sigma2.values
        spread = self.spread.values
        if sigma2 is None or spread is None or not self.sigma2.is_exact or not spread.any():
            return Value.at_least(1.0)
        least = float(np.min(sigma2[spread > 0] / spread[spread > 0]))
        return Value.exact(least) if self.spread.is_exact else Value.at_least(least)


@compiled
def lipschitz_vertices(distance: Array) -> Array:
    """The vertices of the polytope of 1-Lipschitz functions that are 0 at the first point, one a row.

    At a vertex the tight constraints connect all points, so a vertex is reached by giving points, one
    by one, the largest or least value that the others allow.
    """
    size = len(distance)
    grid = 2.0**44 / distance.max()
    pending = [np.concatenate((np.zeros(1), np.full(size - 1, np.nan)))]
    seen = {np.int64(0)}
    found = []
    while pending:
        g = pending.pop()
        complete = True
        for y in range(size):
            if not np.isnan(g[y]):
                continue
            complete = False
            low = -np.inf
            high = np.inf
            for z in range(size):
                if not np.isnan(g[z]):
                    low, high = max(low, g[z] - distance[y, z]), min(high, g[z] + distance[y, z])
            for value in (low, high):
                g[y] = value
                key = np.int64(1)
                for z in range(size):
                    digit = np.int64(2**50) if np.isnan(g[z]) else np.int64(np.rint(g[z] * grid))
                    key = ((key ^ (key >> 29)) + digit) * np.int64(6364136223846793005)
                if key not in seen:
                    seen.add(key)
                    pending.append(g.copy())
            g[y] = np.nan
        if complete:
            found.append(g)
    vertices = np.empty((len(found), size))
    for index in range(len(found)):
        for y in range(size):
            vertices[index, y] = found[index][y]
    return vertices


@compiled
def largest_variance(vertices: Array, mass: Array) -> float:
    """max Var g over 1-Lipschitz g. Variance is convex, so it is largest at a vertex."""
    best = 0.0
    for g in vertices:
        mean = 0.0
        for y in range(len(mass)):
            mean += mass[y] * g[y]
        variance = 0.0
        for y in range(len(mass)):
            variance += mass[y] * (g[y] - mean) ** 2
        best = max(best, variance)
    return best


@inner
def _are_equal(first: Array, second: Array) -> bool:
    if len(first) != len(second):
        return False
    for i in range(len(first)):
        for j in range(i):
            if first[i, j] != second[i, j]:
                return False
    return True


@compiled
def _vertices_of(block: Array, known: list[tuple[Array, Array]]) -> Array:
    """On a regular chain, the supports of most rows have one of a few tables of distances."""
    for other, vertices in known:
        if _are_equal(block, other):
            return vertices
    vertices = lipschitz_vertices(block)
    if len(known) < _MOST_KNOWN_SUPPORTS:
        known.append((block, vertices))
    return vertices


@compiled
def _row_spreads(rows: Rows, table: Array, first: int, last: int, enumerated: int, out: Array) -> None:
    """For each row: σ², the diameter of its support, s or a bound on it, and which of the two."""
    start, column, value = rows
    known = [(np.zeros((1, 1)), np.zeros((1, 1)))]  # a single point, from which numba learns the type
    for x in range(first, last):
        support = column[start[x] : start[x + 1]]
        mass = value[start[x] : start[x + 1]]
        size = len(support)
        sigma2 = 0.0
        width = 0.0
        end = 0
        centred = np.inf
        nearest = np.inf
        for i in range(size):
            row = table[support[i]]
            second = 0.0
            for j in range(size):
                second += mass[j] * row[support[j]] ** 2
                if j != i:
                    nearest = min(nearest, row[support[j]])
                if row[support[j]] > width:
                    width = row[support[j]]
                    end = i
            sigma2 += mass[i] * second / 2
            centred = min(centred, second)
        # On a line, the distance from one end is 1-Lipschitz and has variance σ².
        mean = 0.0
        variance = 0.0
        own = 0.0
        for j in range(size):
            mean += mass[j] * table[support[end], support[j]]
            own += mass[j] * table[x, support[j]] ** 2
        for j in range(size):
            variance += mass[j] * (table[support[end], support[j]] - mean) ** 2
        heaviest = np.argmax(mass)
        rest = min(mass[:heaviest].sum() + mass[heaviest + 1 :].sum(), 0.5)
        spread = min(sigma2, width**2 * rest * (1 - rest), centred, own)
        is_exact = variance >= spread * (1 - 1e-13)
        if not is_exact and size <= enumerated and width < _WIDEST_ENUMERATED * nearest:
            block = np.empty((size, size))
            for i in range(size):
                for j in range(size):
                    block[i, j] = table[support[i], support[j]]
            spread = largest_variance(_vertices_of(block, known), mass)
            is_exact = True
        out[0, x] = sigma2
        out[1, x] = width
        out[2, x] = spread
        out[3, x] = is_exact


def row_spreads(matrix: sparse.csr_array, table: Array, share: float = 1.0) -> Array:
    """The columns of `_row_spreads`, with s exact on supports as large as a `share` of the time affords."""
    size = matrix.shape[0]
    support = np.diff(matrix.indptr)
    largest = len(costs.LARGEST_VARIANCE) - 1
    counts = np.bincount(np.minimum(support, largest), minlength=largest + 1)
    by_size = counts[:largest] * costs.LARGEST_VARIANCE[:largest]
    budget = _SMALL_CHAIN_SECONDS if size <= _SMALL_CHAIN else jobs.QUICK + _SECONDS_A_STATE * size
    enumerated = int(np.searchsorted(np.cumsum(by_size), share * budget)) - 1
    rows = rows_of(matrix)
    out = np.empty((4, size))
    chunk = max(1, int(2e7 // max(support.max() ** 2, 1)))
    for first in range(0, size, chunk):
        jobs.checkpoint("Local quantities", first / size)
        _row_spreads(rows, table, first, min(first + chunk, size), enumerated, out)
    return out


def _field(metric: Metric, law: Array, values: Array, is_exact: bool = True) -> Field:
    return Field.of(values, law, float(metric.lipschitz(values)), is_exact)


def _exact_local(metric: Metric, law: Array, jump: Array, hat: Array, spreads: Array) -> Local:
    sigma2, width, spread, exact = spreads
    field = partial(_field, metric, law)
    return Local(
        field(jump), field(hat), field(sigma2), field(spread, bool(exact.all())), Value.exact(width.max() / 2)
    )


def matrix_local(matrix: sparse.csr_array, metric: Metric, law: Array) -> Local:
    """From an n × n matrix, its metric, and its stationary law."""
    rows = entry_rows(matrix)
    moves = metric.between(np.c_[rows, matrix.indices])
    jump, hat = (np.bincount(rows, matrix.data * moves**power) for power in (1, 2))
    if metric.has_table and np.sum(np.diff(matrix.indptr) ** 2.0) <= _MOST_SUPPORT_PAIRS:
        return _exact_local(metric, law, jump, hat, row_spreads(matrix, metric.table()))
    # Two outcomes are no further apart than their distances from x add up to.
    field = partial(_field, metric, law)
    sigma_inf = min(moves.max(), metric.diameter().high / 2)
    spread = field(np.minimum(hat, sigma_inf**2), False)
    return Local(field(jump), field(hat), field(hat + jump**2, False), spread, Value.at_most(sigma_inf))


def orbit_local(matrix: sparse.csr_array, metric: Metric, law: Array, states: Array, orbit: Array) -> Local:
    """The same from one state of each orbit, with no table of distances."""
    cost = costs.nearby_distances(np.diff(matrix.indptr)[states])
    if cost > _MOST_BY_ORBIT:
        raise Unavailable("there are too many orbits")
    found = []
    for x in states.tolist():
        row = slice(matrix.indptr[x], matrix.indptr[x + 1])
        near = np.r_[x, matrix.indices[row]]
        table = metric.between(np.c_[np.repeat(near, len(near)), np.tile(near, len(near))])
        table = table.reshape(len(near), -1)
        chances = matrix.data[row]
        spreads = row_spreads(sparse.csr_array(np.r_[0, chances][None]), table, 1 / len(states))
        found.append([chances @ table[0, 1:], chances @ table[0, 1:] ** 2, *spreads[:, 0]])
    jump, hat, *spreads_by_state = np.transpose(found)[:, orbit]
    return _exact_local(metric, law, jump, hat, np.array(spreads_by_state))
