"""The split-merge walk on partitions: the cycle type under random transpositions (Section 4.1)."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.bounds.declaration import HasResults, result
from ricci_gui.engine.chains.capabilities import CanWalk, HasGaps, HasRarestState, Walker
from ricci_gui.engine.chains.chain import IRREDUCIBLE_AND_APERIODIC, Chain, Start, Structure, Time
from ricci_gui.engine.chains.enumeration import explore
from ricci_gui.engine.chains.kernel import Kernel
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import Curve, geometric, sample_points
from ricci_gui.engine.markov.layout import by_level
from ricci_gui.engine.markov.local import Field, Local
from ricci_gui.engine.markov.observables import Observable, Tabulated, count_statistic
from ricci_gui.engine.models.declaration import PAPER, Model, size
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.jit import compiled
from ricci_gui.engine.support.parameters import pick
from ricci_gui.engine.support.values import Value

Partition = tuple[int, ...]
MOST_LISTED = 30
_PARTS = "number of parts"


@result(
    "4.1",
    "Proposition 4.1",
    "contraction",
    r"\kappa_1 \geq 2/N^2",
    is_main=True,
    uses_curve=False,
    note="Extended to every k by powers. The paper's constants α and β for k of order N are not given, so "
    "the exact curve is shown in their place. The exact κ_1 is 4/N² wherever it has been computed.",
)
def one_step(a: Analysis, k: Array) -> Array:
    parts = a.chain.observable(_PARTS, None)
    assert isinstance(parts, Tabulated)
    return geometric(1 - 2 / float(parts.values.max()) ** 2, k)


def _moves(parts: Partition) -> Iterator[tuple[Partition, float]]:
    """A part a splits at each of a − 1 places with chance a/N²; a and b merge with chance 2ab/N²."""
    square = sum(parts) ** 2
    counts = Counter(parts)
    yield parts, 1 / sum(parts)
    for a, many in counts.items():
        rest = list(parts)
        rest.remove(a)
        for cut in range(1, a // 2 + 1):
            places = 1 if 2 * cut == a else 2
            yield tuple(sorted([*rest, cut, a - cut], reverse=True)), many * a * places / square
        for b in counts:
            pairs = many * (many - 1) // 2 if b == a else many * counts[b]
            if pairs and b <= a:
                merged = [*rest, a + b]
                merged.remove(b)
                yield tuple(sorted(merged, reverse=True)), 2 * pairs * a * b / square


class ListedSplitMerge(ListedChain, HasResults):
    results = (one_step,)


def listed(N: int) -> ListedChain:
    """On all the partitions of N. Random transpositions lump to this chain."""
    states, matrix = explore((1,) * N, _moves)
    parts = np.array([len(state) for state in states])
    largest = np.array([state[0] for state in states])
    return ListedSplitMerge(
        Kernel(matrix),
        labels=["+".join(map(str, state)) for state in states],
        observables={
            _PARTS: parts,
            "number of ones": np.array([s.count(1) for s in states]),
            "largest part": largest,
        },
        coordinates=by_level(-parts, np.array([sum(a * a for a in state) for state in states])),
        picture=lambda index: "\n".join("■" * part for part in states[index]),
    )


def _character_terms(N: int) -> Counter[int]:
    """The integer weight of each eigenvalue N²λ in the expansion of the mean number of parts.

    Random transpositions act on the character of a shape μ by λ = 1/N + (2/N²) Σ (column − row), summed
    over its cells (Diaconis and Shahshahani, Z. Wahrsch. Verw. Gebiete 57, 1981). The number of cycles is
    a sum of the characters of the shapes (a, b, 1^c) alone (Alon and Kozma, Duke Math. J. 162, 2013).
    `dimension` is the hook length formula for such a shape.
    """
    factorial = math.factorial
    terms = Counter[int]()
    for b in range(1, N // 2 + 1):
        for a in range(b, N - b + 1):
            c = N - a - b
            hooks = factorial(a) * factorial(b - 1) * factorial(c)
            dimension = factorial(N) * (a - b + 1) // ((a + c + 1) * (b + c) * hooks)
            eigenvalue = N + a * (a - 1) + b * (b - 3) - c * (c + 3)
            terms[eigenvalue] += (-1) ** c * dimension**2 * hooks * (N * N - eigenvalue)
    return terms


def character_bound(N: int, k: Array) -> Array:
    """L_k ≤ 1 − κ_k: how far the mean number of parts differs from 1^N and from 2 1^(N−2).

    The terms are huge and alternate, so they are summed as integers, up to k = 40 N.
    """
    terms = _character_terms(N)
    bound = np.zeros(len(k))
    done = 0
    for index, steps in enumerate(k[k <= 40 * N].tolist()):
        jobs.checkpoint("Character formula", index / len(k))
        for eigenvalue in terms:
            terms[eigenvalue] *= eigenvalue ** (steps - done)
        bound[index] = terms.total() / ((N - 1) * math.factorial(N) * N ** (2 * steps + 1))
        done = steps
    return bound


@compiled
def _walk(parts: Array, count: int, uniforms: Array, out: Array) -> int:
    """Two uniform points of the N merge their parts, or split their common one between them."""
    N = len(parts)
    for step in range(len(out)):
        i, j = divmod(int(uniforms[step] * N * N), N)
        first = 0
        second = 0
        while i >= parts[first]:
            i = i - parts[first]
            first = first + 1
        while j >= parts[second]:
            j = j - parts[second]
            second = second + 1
        if first != second:
            count -= 1
            parts[min(first, second)] = parts[first] + parts[second]
            parts[max(first, second)] = parts[count]
        elif i != j:
            parts[count] = (j - i) % parts[first]
            parts[first] -= parts[count]
            count += 1
        out[step] = count
    return count


class LargeSplitMerge(Chain, HasResults, HasGaps, HasRarestState, CanWalk):
    """Too many partitions to list. Only Proposition 4.1, the bracket's safe end, feeds the theorems."""

    time = Time.STEP
    results = (one_step,)

    def __init__(self, N: int) -> None:
        self.size = N

    def count(self) -> int:
        ways = [1] + [0] * self.size
        for part in range(1, self.size + 1):
            for total in range(part, self.size + 1):
                ways[total] += ways[total - part]
        return ways[-1]

    def structure(self) -> Structure:
        return IRREDUCIBLE_AND_APERIODIC

    def is_reversible(self) -> bool:
        return True

    def contraction(self, k: Array) -> Curve:
        method = "a bracket: Proposition 4.1 below κ_k, and the character formula above it"
        high = geometric(1 - 2 / self.size**2, k)
        return Curve(k, character_bound(self.size, k), high, method, low_source="character formula")

    @remembered
    def curve(self, until: int) -> Curve:
        return self.contraction(sample_points(max(until, 3 * self.size), 4 * self.size))

    def diameter(self) -> Value:
        return Value.exact(self.size - 1)

    def least_distance(self) -> Value:
        return Value.exact(1)

    def local(self) -> Local:
        moving = 1 - 1 / self.size
        exact = Field.constant(moving, True)
        bound = Field.constant(moving)
        return Local(exact, exact, Field.constant(moving + moving**2), bound, Value.exact(1))

    def log_rarest(self) -> float:
        return math.lgamma(self.size + 1)

    def spectral_gap(self) -> Value:
        """The eigenvalues of random transpositions next to ±1 are ±(1 − 2/N)."""
        return Value.exact(2 / self.size)

    def absolute_gap(self) -> Value:
        return self.spectral_gap()

    def observable_names(self) -> tuple[str, ...]:
        return (_PARTS,)

    @remembered
    def _parts_law(self) -> Array:
        """The sum of independent Bernoulli(1/i) for i = 1, …, N."""
        law = np.ones(1)
        for i in range(2, self.size + 1):
            law = np.convolve(law, [1 - 1 / i, 1 / i])
        return law

    @remembered
    def observable(self, name: str, state: Any) -> Observable:
        return Tabulated(name, count_statistic(name, self._parts_law, first=1), np.arange(1.0, self.size + 1))

    def start_names(self) -> tuple[str, ...]:
        return ("all ones", "one part")

    @remembered
    def start(self, name: Any) -> Start:
        """From either end, the distance is the difference in the number of parts."""
        name = pick(str(name), self.start_names(), "start")
        mean = self.observable(_PARTS, None).law().mean
        return Start.at_point(name, self.size - mean if name == "all ones" else mean - 1)

    def walker(self, f: Observable, start: Start, rng: np.random.Generator) -> Walker:
        assert isinstance(f, Tabulated)
        parts = np.zeros(self.size, np.int64)
        count = 0
        while left := self.size - int(parts.sum()):
            # Under π, the cycle through a given point has a uniform length.
            parts[count] = {"all ones": 1, "one part": left}.get(start.name) or rng.integers(1, left + 1)
            count += 1

        def walk(steps: int) -> Array:
            nonlocal count
            out = np.empty(steps, np.int64)
            count = _walk(parts, count, rng.random(steps), out)
            return f.at(out)

        return walk


MODEL = Model(
    "split_merge",
    "Split-merge on partitions",
    PAPER,
    "States are the partitions of N. Two uniform points merge their parts, or split the part that they "
    "share. The distance counts such moves.",
    "κ_1 is only 4/N², yet after N steps the curvature is of order 1.",
    (size(12, 2, 100, f"The number that is partitioned. The curve is exact up to {MOST_LISTED}."),),
    lambda N: listed(N) if N <= MOST_LISTED else LargeSplitMerge(N),
    rank=3,
)
