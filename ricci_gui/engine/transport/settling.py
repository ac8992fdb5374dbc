"""Hands what doubles leave open to exact arithmetic, wherever that is affordable."""

import contextlib
import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from ricci_gui.engine.curves.curve import Curve
from ricci_gui.engine.curves.stepping import trace
from ricci_gui.engine.markov.metric import Metric
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.markov.whole_powers import FULL_BITS
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, rows_of
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable
from ricci_gui.engine.support.values import EXACT_TO, Value
from ricci_gui.engine.symmetry.orbits import Symmetry, find_symmetry
from ricci_gui.engine.symmetry.quotients import graph_of_cells
from ricci_gui.engine.symmetry.refinement import Partition
from ricci_gui.engine.transport.line import MonotoneLine
from ricci_gui.engine.transport.rational import Problem, RationalSearch

_WORK = "exact arithmetic"
_CURVE_BITS = 256  # beside those that the metric's stretch takes; a whole curve ends near 1e-13
_CURVE_SAMPLES = 200  # about as many as a whole curve has
_SIGN_BITS = 8_192  # keeps some 150 steps exact, with entries of a double's full length
_USUAL_BITS = 150  # enough for a κ_k of 1e-20
_WIDEST_FROM_BITS = 1e-25  # with those, a wider bracket comes from the rounding of the input
_BITS_A_STEP = 64
_MOST_QUOTIENTS = 50  # more pairs share the laws of their states at less cost
_FEW_STATES = 32  # on so few, the pairs share one chain at less cost than quotients have
_PAIRS_EFFORT = 0.02  # seconds


class Settling:
    def __init__(self, weights: Weights, metric: Metric, symmetry: Callable[[], Symmetry | None]) -> None:
        """`symmetry` holds to rounding. It only tells whether an exact one is worth looking for."""
        self._weights = weights
        self._metric = metric
        self._symmetry = symmetry

    def _quotient(self, pair: Array, partition: Partition) -> Problem:
        rows = self._weights.matrix[partition.first]
        size = len(partition.first)
        lumped = sparse.csr_array((rows.data, partition.cell[rows.indices], rows.indptr), (size, size))
        cells = graph_of_cells(self._metric.graph(), partition)
        metric = Metric(size, cells.ends, cells.length)
        return Problem(Weights(lumped, self._weights.idleness), metric, partition.cell[pair][None])

    @remembered
    def _reduced(self, rough: Symmetry) -> list[Problem]:
        graph = self._metric.graph()
        matrix = self._weights.matrix
        jobs.afford(costs.finding_symmetry(matrix.nnz), _WORK)
        symmetry = find_symmetry(rows_of(matrix), graph, 0.0, rough) if matrix.has_canonical_format else None
        if symmetry is None:
            return [Problem(self._weights, self._metric, graph.ends)]
        pairs = graph.ends[symmetry.of_pairs(graph.ends).first]
        if self._metric.is_discrete or len(pairs) > _MOST_QUOTIENTS or self._metric.size <= _FEW_STATES:
            return [Problem(self._weights, self._metric, pairs)]
        jobs.afford(len(pairs) * costs.refining(matrix.nnz), _WORK)
        return list(map(self._quotient, pairs, symmetry.fixing_each(pairs, _WORK.capitalize()), strict=True))

    def _search(self, pairs: Array | None, bits: int = FULL_BITS) -> RationalSearch:
        """With no pairs, it follows some among which the worst is, at every k."""
        if pairs is None and (rough := self._symmetry()):
            return RationalSearch(self._reduced(rough), bits)
        pairs = self._metric.graph().ends if pairs is None else pairs
        return RationalSearch([Problem(self._weights, self._metric, pairs)], bits)

    def whole_curve(self, rough: Curve, until: int, horizon: int) -> Curve:
        """The curve again, if rounding would show on a plot of the `rough` one."""
        if rough.is_sharp.all():
            return rough
        try:
            search = self._search(None, _CURVE_BITS + math.ceil(math.log2(self._metric.stretch())))
            jobs.afford(_CURVE_SAMPLES * search.step_cost, _WORK)
        except Unavailable:
            return rough
        search.horizon = horizon
        return trace(search, until)

    def samples(self, rough: Curve, is_loose: Array, pairs: Array | None = None) -> Curve:
        """With the loose samples settled."""
        loose = np.flatnonzero(is_loose)
        if not len(loose):
            return rough
        try:
            search = self._search(pairs)
            jobs.afford(search.cost_of(rough.k[loose]), _WORK)
        except Unavailable:
            return rough
        values, errors, _ = np.transpose([search.jump(k - search.k) for k in rough.k[loose].tolist()])
        return rough.narrowed(loose, Curve.around(rough.k[loose], values, errors, search.method))

    def ratios(self, pairs: Array, k: int, rough: Array, errors: Array) -> Array:
        """1 − κ_k(x, y) for each pair, such that κ_k(x, y) is exact to rounding."""
        loose = np.flatnonzero(errors > EXACT_TO * np.maximum(rough, 1.0))
        if not len(loose):
            return rough
        search = self._search(pairs[loose])
        jobs.afford(
            search.cost_of(np.array([k])), "in a metric that spans so widely, the curvature of each pair"
        )
        search.advance(k)
        settled = rough.copy()
        for index, pair in enumerate(loose):
            found = search.ratio(index)
            if found.radius > EXACT_TO * max(float(found.centre), 1.0):
                raise Unavailable(
                    "the metric spans so widely that the last digits of P decide a pair's curvature"
                )
            settled[pair] = float(found.centre)
        return settled

    def pair_kappas(self, pairs: Array, k: int) -> list[float]:
        """κ_k(x, y) for each pair, to relative accuracy. One whose sign the input's rounding decides is 0."""
        search = self._search(pairs)
        with jobs.with_effort(_PAIRS_EFFORT):
            jobs.afford(search.cost_of(np.array([k])), _WORK)
        search.advance(k)
        found = (search.ratio(pair).from_one() for pair in range(len(pairs)))
        return [0.0 if kappa.low <= 0 <= kappa.high else float(kappa.centre) for kappa in found]

    @remembered
    def _line(self) -> MonotoneLine:
        return MonotoneLine(self._weights, self._metric)

    @remembered
    def kappa(self, k: int) -> Value:
        """κ_k to relative accuracy, however near 0 it is."""
        with contextlib.suppress(Unavailable):
            return self._line().kappa(k)
        bits = _BITS_A_STEP * (k + 8)
        if bits <= _SIGN_BITS:
            return self._kappa_with(bits, k)
        found = self._kappa_with(_USUAL_BITS + math.ceil(math.log2(self._metric.stretch())), k)
        is_final = found.kind == "exact" or found.high - found.low > _WIDEST_FROM_BITS
        return found if is_final else self._kappa_with(FULL_BITS, k)

    def _kappa_with(self, bits: int, k: int) -> Value:
        search = self._search(None, bits)
        jobs.afford(search.cost_of(np.array([k])), _WORK)
        search.advance(k)
        return search.contraction().from_one().value()

    @remembered
    def first_positive(self, least: int, most: float) -> tuple[float, float]:
        """Narrow a bracket on the first k with κ_k > 0, by finding the sign at each k in turn."""
        with contextlib.suppress(Unavailable):
            first = self._line().first_positive()
            return first, first
        search = self._search(None, int(min(_BITS_A_STEP * (most + 8), _SIGN_BITS)))
        suspects = list(range(search.pair_count))
        spent = search.cost_of(np.array([least]))
        with contextlib.suppress(Unavailable):
            while least < most:
                jobs.afford(spent, _WORK)
                search.advance(least - search.k)
                is_positive = search.is_positive(suspects)
                if is_positive is not False:
                    return least, least if is_positive else most
                least += 1
                spent += search.costs.step + search.pair_cost
        return least, most
