"""An optimal plan in fractions, for a chain that is small and whose numbers are plain."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.transport.plan import Plan

_MOST_STATES, _MOST_STEPS = 100, 12
_LARGEST_DENOMINATOR = 10**6
_NEAR = 4e-15  # relative; a double so near to a small fraction is taken to be it
_NOISE = 1e-13  # of a plan's mass


@dataclass(frozen=True)
class ExactPlan:
    moves: list[tuple[int, int, Fraction, Fraction]]  # from, to, mass and distance
    distance: Fraction  # between the pair

    @property
    def cost(self) -> Fraction:
        return sum((mass * length for _, _, mass, length in self.moves), Fraction(0))


def _plain(number: float) -> Fraction:
    fraction = Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)
    if abs(fraction - Fraction(number)) > _NEAR * abs(number):
        raise ValueError("not a small fraction")
    return fraction


def _masses(pairs: list[tuple[int, int]], difference: Array) -> dict[tuple[int, int], Fraction]:
    """The support of an optimal plan is a forest, so its leaves settle the masses one by one."""
    left = np.abs(difference)
    masses = {}
    while pairs:
        degree = Counter(end for pair in pairs for end in pair)
        pair = min(pairs, key=lambda pair: min(degree[pair[0]], degree[pair[1]]))
        masses[pair] = left[min(pair, key=degree.__getitem__)]
        left[list(pair)] -= masses[pair]
        pairs = [other for other in pairs if other != pair]
    if left.any() or min(masses.values(), default=0) < 0:
        raise ValueError("rounding has changed the support")
    return masses


def exact_plan(
    weights: Weights, table: Array, pair: tuple[int, int], k: int, rough: Plan
) -> ExactPlan | None:
    """None unless the support of `rough` carries P^k_x − P^k_y exactly, as its potential proves best."""
    if len(table) > _MOST_STATES or k > _MOST_STEPS:
        return None
    try:
        matrix = weights.exactly(_plain).fractions()
        difference = np.full(len(table), Fraction(0))
        difference[list(pair)] = Fraction(1), Fraction(-1)
        for _ in range(k):
            support = np.flatnonzero(difference)
            difference = difference[support] @ matrix[support] if len(support) else difference
        is_carried = rough.mass > _NOISE * rough.mass.sum()
        masses = _masses(
            [*zip(rough.source[is_carried].tolist(), rough.sink[is_carried].tolist(), strict=True)],
            difference,
        )
        support = np.flatnonzero(difference)
        distances = np.vectorize(_plain, [object])(table[np.ix_(support, support)])
        moves = [(x, y, mass, _plain(table[x, y])) for (x, y), mass in sorted(masses.items()) if mass]
        plan = ExactPlan(moves, _plain(table[pair]))
    except ValueError:
        return None
    unit = math.lcm(*(length.denominator for length in distances.flat))
    heights = rough.potential[support] - rough.potential[support[:1]]
    potential = np.array(
        [Fraction(round(Fraction(height) * unit), unit) for height in heights.tolist()], object
    )
    is_optimal = (potential[:, None] - potential <= distances).all() and potential @ difference[
        support
    ] == plan.cost
    is_legible = all(mass.denominator <= _LARGEST_DENOMINATOR for _, _, mass, _ in moves)
    return plan if is_optimal and is_legible else None
