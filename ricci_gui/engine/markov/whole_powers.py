"""Laws after k steps, in whole numbers.

They are exact until their denominator has too many bits, and are then rounded down, with a proved
bound on the mass that is lost.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ricci_gui.engine.markov.readings import Weights, WholeRows
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array

FULL_BITS = 1_700  # enough for the least double, the widest metric and the largest k together
_SHORT_BITS = 64  # a product with so short a number costs little more than a sum


@dataclass(frozen=True, eq=False)
class _Rows:
    """Laws, one a row, as counts / total. Each has lost at most loss / 2^bits of its mass."""

    counts: Array
    total: int
    loss: int = 0

    def rounded(self, bits: int) -> _Rows:
        excess = self.total.bit_length() - 1 - bits
        if excess <= 0:
            return self
        # A common power of two is cancelled first, so that the division is by a short number.
        twos = min((self.total & -self.total).bit_length() - 1, bits)
        is_dyadic = self.total.bit_count() == 1
        counts = self.counts >> excess if is_dyadic else (self.counts << bits - twos) // (self.total >> twos)
        return _Rows(counts, 1 << bits, self.loss + self.counts.shape[1])

    def times(self, other: _Rows) -> _Rows:
        return _Rows(self.counts @ other.counts, self.total * other.total, self.loss + other.loss)


def _common_total(totals: Array, bits: int) -> int:
    """A multiple of all the rows' totals if a short one exists, and otherwise 2^bits."""
    common = 1
    for total in set(totals.tolist()):
        common = math.lcm(common, total)
        if common.bit_length() > bits:
            return 1 << bits
    return common


@dataclass(frozen=True)
class WholeCosts:
    """Estimated seconds, for both readings of a chain."""

    setting_up: float
    step: float
    stride: float  # one product with a power of P
    squaring: float

    @staticmethod
    def of(weights: Weights, laws: int, bits: int) -> WholeCosts:
        size = weights.matrix.shape[0]
        entries = weights.matrix.nnz + size
        return WholeCosts(
            setting_up=costs.whole_set_up(entries),
            step=costs.whole_step(laws, entries, bits),
            stride=costs.whole_product(laws, size, bits),
            squaring=costs.whole_product(size, size, bits),
        )

    def by_strides(self, steps: int, squares: int) -> float:
        """To advance by powers of two, of which the first `squares` are at hand."""
        return max(steps.bit_length() - squares, 0) * self.squaring + steps.bit_count() * self.stride

    def advancing(self, steps: int, squares: int = 0) -> float:
        return min(steps * self.step, self.by_strides(steps, squares))


class WholeLaws:
    """Some laws, as they move with the chain. Row i is counts[i] / total."""

    def __init__(self, chain: WholeRows, counts: Array, bits: int, estimates: WholeCosts) -> None:
        """Every row of `counts` must have the same sum."""
        self._bits = bits
        self._costs = estimates
        self._size = len(chain.totals)
        self._total = _common_total(chain.totals, bits)
        self._loss = 2 * self._size if (self._total % chain.totals).any() else 0
        by_target = np.argsort(chain.targets, kind="stable")
        self._sources = chain.sources[by_target]
        self._targets = chain.targets[by_target]
        self._row_totals = chain.totals
        self._counts = chain.counts[by_target]
        self._entries = self._counts * self._total // chain.totals[self._sources]
        self._starts = np.searchsorted(self._targets, np.arange(self._size))
        self._laws = _Rows(counts, counts[0].sum())
        self._squares: list[_Rows] = []

    @property
    def counts(self) -> Array:
        return self._laws.counts

    @property
    def total(self) -> int:
        return self._laws.total

    @property
    def lost_mass(self) -> Fraction:
        """At most, from each law."""
        return Fraction(self._laws.loss, 1 << self._bits)

    def advance(self, steps: int) -> None:
        if steps * self._costs.step <= self._costs.by_strides(steps, len(self._squares)):
            for _ in range(steps):
                self._step()
            return
        for doublings in range(steps.bit_length()):
            if steps >> doublings & 1:
                self._laws = self._laws.times(self._square(doublings)).rounded(self._bits)

    def _step(self) -> None:
        jobs.checkpoint()
        laws = self._laws
        entry_bits = self._total.bit_length()
        is_rounded = self._loss or laws.total.bit_length() + entry_bits > self._bits + 2
        if is_rounded and entry_bits > _SHORT_BITS:
            # Dividing each mass by its row's total keeps one factor of every product short.
            room = max(self._bits + 1 - laws.total.bit_length(), 0) + max(self._row_totals).bit_length()
            shares = (laws.counts << room) // self._row_totals
            moved = _Rows(self._spread(shares, self._counts), laws.total << room, laws.loss + self._size)
        else:
            moved = _Rows(
                self._spread(laws.counts, self._entries), laws.total * self._total, laws.loss + self._loss
            )
        self._laws = moved.rounded(self._bits)

    def _spread(self, masses: Array, entries: Array) -> Array:
        return np.add.reduceat(masses[:, self._sources] * entries, self._starts, axis=1)

    def _square(self, doublings: int) -> _Rows:
        """P^(2^doublings)."""
        if not self._squares:
            counts = np.zeros((self._size, self._size), object)
            np.add.at(counts, (self._sources, self._targets), self._entries)
            self._squares.append(_Rows(counts, self._total, self._loss))
        while len(self._squares) <= doublings:
            jobs.checkpoint()
            self._squares.append(self._squares[-1].times(self._squares[-1]).rounded(self._bits))
        return self._squares[doublings]
