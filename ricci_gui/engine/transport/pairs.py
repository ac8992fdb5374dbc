"""Curvature pair by pair on a listed chain, and the choice of route by its size."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ricci_gui.engine.curves.curve import Curve, geometric
from ricci_gui.engine.curves.recursion import SparseRecursion
from ricci_gui.engine.curves.stepping import ClosedForm, Sample, Stepper, sample, trace
from ricci_gui.engine.markov.metric import Metric, TableMetric
from ricci_gui.engine.markov.powers import Powers
from ricci_gui.engine.markov.readings import Weights
from ricci_gui.engine.support import costs, jobs
from ricci_gui.engine.support.arrays import Array, Rows, matrix_of, point_mass
from ricci_gui.engine.support.cache import remembered
from ricci_gui.engine.support.errors import Unavailable, counted
from ricci_gui.engine.symmetry.orbits import Symmetry
from ricci_gui.engine.symmetry.refinement import Partition, apart
from ricci_gui.engine.transport import bracket, one_step
from ricci_gui.engine.transport.birth_death import BirthDeath, birth_death
from ricci_gui.engine.transport.first_step import first_contractions
from ricci_gui.engine.transport.plan import Plan, optimal_plan
from ricci_gui.engine.transport.reduced_search import ReducedSearch
from ricci_gui.engine.transport.routes import SELDOM_SQUARED, Routes
from ricci_gui.engine.transport.search import Search
from ricci_gui.engine.transport.settling import Settling
from ricci_gui.engine.transport.simplex import solver_error

_MOST_UNASKED_WORK = 3e8  # in the sizes of the one-step problems
_MOST_FIRST_PAIRS = 3_000_000
_WORTH_A_SYMMETRY = 2e8
_WORTH_ORBITS = 5e4  # where the curve has found them already
_MOST_BEFORE_A_BRACKET = 10.0  # seconds
_MOST_FOLLOWING = 0.05  # seconds, for the sums of all pairs, or for what is done once more at rest
_TINY_KAPPA = 1e-6
_NOISE = 1e-14
_MOST_RECURSION_ERROR = 1e-6  # relative, in one step


@dataclass(frozen=True)
class Transport:
    """P^k_x, P^k_y, and the optimal way from one to the other."""

    first: Array
    second: Array
    plan: Plan


class Pairs:
    """1 − κ_k(x, y) = W1(P^k_x, P^k_y) / d(x, y) (Definition 2.1)."""

    def __init__(
        self,
        powers: Powers,
        metric: Metric,
        weights: Weights,
        edges: Array | None,
        symmetry: Callable[[], Symmetry | None],
    ) -> None:
        """`edges` are a graph's own. `symmetry` gives that of the matrix and the metric together."""
        self._powers = powers
        self._metric = metric
        self.own_edges = edges
        self._routes = Routes(powers, metric, symmetry)
        self.settling = Settling(weights, metric, symmetry)

    def edges(self) -> Array:
        """A graph's own edges, or else the pairs with no third state between them."""
        return self._metric.graph().ends if self.own_edges is None else self.own_edges

    @cached_property
    def _birth_death(self) -> BirthDeath | None:
        return birth_death(self._powers.matrix, self._metric)

    def is_birth_death(self) -> bool:
        return self._birth_death is not None

    def is_searchable(self) -> bool:
        """Whether the whole curve is within exact reach."""
        if self._routes.fits_a_table() or self._birth_death:
            return True
        if self._routes.symmetry() is None:
            return False
        edges = self._metric.graph().ends
        return self._routes.reduction(edges, self._routes.orbits_of(edges)) is not None

    def _search(self, pairs: Array) -> Search | ReducedSearch:
        """It follows every one of the pairs."""
        return self._routes.search(pairs, apart(len(pairs)))

    def _has_plans(self) -> bool:
        """Whether the rows are short enough for one-step plans to pay for themselves."""
        if not self._routes.fits_a_table() or self._metric.is_discrete or self._metric.size == 1:
            return False
        graph = self._metric.graph()
        return float(one_step.pair_work(self._powers.rows, graph.ends).mean()) <= 8 * len(graph.ends) + 100

    @remembered
    def _plans(self) -> tuple[Array, Rows]:
        graph = self._metric.graph()
        return one_step.one_step_costs(self._powers.rows, graph, self._metric.tables(), graph.ends)

    def stepper(self) -> Stepper:
        if self._powers.has_equal_rows():
            return ClosedForm(lambda k: geometric(0.0, k), "exact: every state moves alike", True)
        if self._birth_death:
            return self._birth_death.stepper()
        edges = self._metric.graph().ends
        reduction = self._routes.reduction(edges, self._routes.orbits_of(edges))
        return self._with_orbits(ReducedSearch(reduction)) if reduction else self._table_stepper()

    def _table_stepper(self) -> Stepper:
        edges = self._metric.graph().ends
        orbits = self._routes.orbits_of(edges)
        plans_help = self._has_plans() and len(edges) >= self._metric.size
        first_step = partial(self._plans_of, orbits) if plans_help else None
        return self._with_orbits(self._routes.table_search(edges[orbits.first], first_step))

    def _with_orbits(self, stepper: Stepper) -> Stepper:
        pairs, orbits, _ = self._routes.orbits_of(self._metric.graph().ends)
        if len(orbits) < len(pairs):
            stepper.method += f"; {len(pairs):,} pairs in {counted(len(orbits), 'orbit')}"
        return stepper

    def _table_may_be_closer(self, stepper: Stepper, rough: Curve) -> bool:
        """The general search keeps digits that a shortcut may lose, under a drift or at a huge k."""
        return (
            not (rough.exact.all() or isinstance(stepper, Search | ClosedForm))
            and self._routes.fits_a_table()
        )

    def _plans_of(self, orbits: Partition) -> tuple[Array, Rows]:
        """As `_plans`, from orbit to orbit."""
        if len(orbits.first) == len(orbits.cell):
            return self._plans()
        graph = self._metric.graph()
        pairs = graph.ends[orbits.first]
        cost, plans = one_step.one_step_costs(self._powers.rows, graph, self._metric.tables(), pairs)
        return cost, plans._replace(column=orbits.cell[plans.column].view(np.uint32))

    @remembered
    def couplings(self) -> sparse.csr_array | None:
        """Φ of Proposition 3.2, among the pairs that the curve's search follows."""
        if not self._has_plans():
            return None
        return matrix_of(self._plans_of(self._routes.orbits_of(self._metric.graph().ends))[1])

    def _finished(self, curve: Curve) -> Curve:
        curve = curve.without_noise_above_one()
        if curve.is_skimmed:  # between its samples, little else holds the sums down
            curve = replace(curve, ceiling=self._metric.stretch())
        if curve.exact.all():
            return curve
        return replace(curve, high=np.minimum(curve.high, np.maximum(self._metric.stretch(), curve.low)))

    def curve(self, stepper: Stepper, until: int) -> Curve:
        rough = trace(stepper, until)
        if self._table_may_be_closer(stepper, rough) and self._metric.size <= SELDOM_SQUARED:
            general = self._table_stepper()
            general.horizon = stepper.horizon
            rough = trace(general, until)
        return self._finished(self.settling.whole_curve(rough, until, stepper.horizon))

    def contraction(self, stepper: Stepper, k: Array) -> Curve:
        if not self._routes.fits_a_table() and stepper.jump_cost(int(k[-1])) > _MOST_BEFORE_A_BRACKET:
            return self.bracket_at(k)
        rough = sample(stepper, k)
        if self._table_may_be_closer(stepper, rough):
            loose = np.flatnonzero(~rough.exact)
            rough = rough.narrowed(loose, sample(self._table_stepper(), k[loose]))
        return self._finished(self.settling.samples(rough, ~rough.exact))

    @remembered
    def recursion(self, k: tuple[int, ...]) -> Array:
        """Proposition 3.2's bound on 1 − κ_k, from optimal one-step couplings."""
        if self._metric.size == 1:
            raise Unavailable("there is only one state")
        if not self._routes.fits_a_table():
            raise Unavailable("the one-step couplings are not kept at this size")
        graph = self._metric.graph()
        is_small = self._work_of_edges() < _WORTH_ORBITS
        orbits = apart(len(graph.ends)) if is_small else self._routes.orbits_of(graph.ends)
        work = float(one_step.pair_work(self._powers.rows, graph.ends[orbits.first]).sum())
        if work > _MOST_UNASKED_WORK:
            raise Unavailable("the rows are too dense to keep the one-step couplings")
        jobs.afford(costs.one_step_plans(work, self._metric.size), "this bound")
        spread = 0.0 if is_small else self._routes.spread()
        drift = (solver_error(graph) + spread) * self._metric.stretch()
        if drift > _MOST_RECURSION_ERROR:
            raise Unavailable("the metric spans so widely that rounding would decide the one-step couplings")
        stepper = SparseRecursion(self._plans_of(orbits)[1], graph.length[orbits.first])
        jobs.afford(stepper.jump_cost(k[-1]), "this bound")
        stepper.drift += drift
        return sample(stepper, np.array(k)).high

    def bracket(self, until: int) -> Curve:
        is_sparse = self._metric.pair_count() <= _MOST_FIRST_PAIRS and not isinstance(
            self._metric, TableMetric
        )
        first = (
            self._largest_first_step() if is_sparse and self._work_of_edges() < _MOST_UNASKED_WORK else None
        )
        return bracket.bracket(self._powers, self._metric, first, until)

    def bracket_at(self, k: Array) -> Curve:
        return bracket.at(self.bracket(0), k)

    def _one_step(self, pairs: Array) -> tuple[Array, Array]:
        return first_contractions(self._powers, self._metric, pairs)

    def _counts_hops(self) -> bool:
        return not self._metric.is_discrete and self._metric.counts_hops(self._powers.moves)

    @remembered
    def first_sample(self) -> Curve | None:
        """1 − κ_1 alone, if there is a quicker way to it than the search."""
        if not self._counts_hops() or self._work_of_edges() > _WORTH_A_SYMMETRY or self._metric.size == 1:
            return None
        found = self._largest_first_step()
        curve = Curve.around(
            np.ones(1, np.int64), np.array([found.value]), np.array([found.error]), Search.method
        )
        return self._finished(curve) if curve.exact.all() else None

    def _work_of_edges(self) -> float:
        return float(one_step.pair_work(self._powers.rows, self._metric.graph().ends).sum())

    def _largest_first_step(self) -> Sample:
        ratios, errors = self._one_step(self._metric.graph().ends)
        return Sample(float(ratios.max()), float((ratios + errors).max() - ratios.max()))

    @remembered
    def contractions(self, k: int) -> Array:
        """1 − κ_k(x, y) for each of `edges`. A provisional answer has NaN for those to come."""
        edges = self.edges()
        if k == 0 or not len(edges):
            return np.ones(len(edges))
        routes = self._routes
        is_direct = self._counts_hops() or self._has_plans() or not routes.fits_a_table()
        if k == 1 and is_direct and not self._metric.is_discrete:
            return self._first_contractions(edges)
        orbits = routes.orbits_of(edges)
        search = routes.search(edges, orbits)
        cost = costs.following_pairs(len(orbits.first), self._metric.size)
        if isinstance(search, Search) and cost < _MOST_FOLLOWING and not jobs.can_afford(cost):
            search.use_earlier_trees()  # and the picture at rest solves them all afresh
        rough = search.all_pairs(k, lambda ratios: jobs.offer(lambda: ratios[orbits.cell]))
        return self._settled(orbits, k, rough, search.pair_errors())

    def _first_contractions(self, edges: Array) -> Array:
        if one_step.pair_work(self._powers.rows, edges).sum() < _WORTH_A_SYMMETRY:
            return self.settling.ratios(edges, 1, *self._one_step(edges))
        orbits = self._routes.orbits_of(edges)
        return self._settled(orbits, 1, *self._one_step(edges[orbits.first]))

    def _settled(self, orbits: Partition, k: int, rough: Array, errors: Array) -> Array:
        """For each of `edges`, from its orbit's. Exact arithmetic does not lean on a rounded symmetry."""
        return self.settling.ratios(self.edges(), k, rough[orbits.cell], errors[orbits.cell])

    def contractions_over(self, k: tuple[int, ...]) -> Iterator[Array]:
        """The same at each of the increasing k, with one search that runs through them."""
        if len(k) == 1:
            yield self.contractions(k[0])
            return
        orbits = self._routes.orbits_of(self.edges())
        search = self._routes.search(self.edges(), orbits)
        for steps in k:
            yield self._settled(orbits, steps, search.all_pairs(steps), search.pair_errors())

    def kappas(self, k: int) -> Array:
        """κ_k(x, y) for each of `edges`. One near 0 comes from exact arithmetic, where that is affordable."""
        kappa = 1 - self.contractions(k)
        is_tiny = np.abs(kappa) < _TINY_KAPPA
        if k * math.log(self._powers.matrix.data.min()) > math.log(_TINY_KAPPA):
            # Every way of k steps is likely, so what is within rounding of 0 is below the input's own.
            is_tiny &= np.abs(kappa) > _NOISE
        if k and is_tiny.any():
            with contextlib.suppress(Unavailable):
                kappa[is_tiny] = self.settling.pair_kappas(self.edges()[is_tiny], k)
        return kappa

    def kappas_of(self, pairs: Array, k: int) -> Array:
        """κ_k(x, y) of any few pairs, to an absolute accuracy."""
        if np.array_equal(pairs, self.edges()) or not len(pairs):
            return (1 - self.contractions(k)[: len(pairs)]).round(13) + 0.0
        search = self._search(pairs)
        return (1 - self.settling.ratios(pairs, k, search.all_pairs(k), search.pair_errors())).round(13) + 0.0

    def worst(self, k: int) -> tuple[int, int]:
        ratios = np.nan_to_num(self.contractions(max(k, 1)))
        if not len(ratios):
            raise Unavailable("there is only one state")
        x, y = self.edges()[np.argmax(ratios >= ratios.max() * (1 - 1e-9))]
        return int(x), int(y)

    @remembered
    def own_curve(self, pair: tuple[int, int], k: tuple[int, ...]) -> Curve:
        """1 − κ_k(x, y) of one pair."""
        rough = sample(self._search(np.array([pair])), np.array(k))
        return self.settling.samples(rough, ~rough.is_sharp, np.array([pair]))

    def sums(self, pairs: Array, curve: Curve) -> Array:
        """κ_Σ^c(x, y) from above: the terms to T, and the last T of them repeated times a_T."""
        last = int(curve.k[-1])
        rho = float(curve.safe_high[-1])
        if not len(pairs) or rho >= 1 or len(curve.k) <= last:
            raise Unavailable("the curve is too long to follow every pair")
        cost = last * costs.following_pairs(len(pairs), self._metric.size)
        if cost > _MOST_FOLLOWING:
            raise Unavailable("there are too many pairs to follow each one")
        jobs.afford(cost, "each pair's sum")
        orbits = self._routes.orbits_of(pairs)
        search = self._routes.search(pairs, orbits)
        terms = [search.all_pairs(k) + search.pair_errors() for k in range(1, last + 1)]
        return 1 + np.sum(terms, axis=0)[orbits.cell] / (1 - rho)

    @remembered
    def own_sum(self, pair: tuple[int, int], curve: Curve) -> float:
        """κ_Σ^c(x, y) of one pair, from above."""
        last = int(curve.k[-1])
        rho = float(curve.safe_high[-1])
        if rho >= 1 or len(curve.k) <= last:
            raise Unavailable("the curve is too long to follow this pair")
        jobs.afford(last * (self._powers.product_cost(1) + costs.ONE_PAIR_STEP), "this pair's sum")
        terms = self.own_curve(pair, tuple(curve.k.tolist())).high
        return 1 + float(terms[1:].sum()) / (1 - rho)

    @remembered
    def transport(self, pair: tuple[int, int], k: int) -> Transport:
        search = self._routes.table_search(np.array([pair]))
        ends = np.array([pair])
        ratio = self.settling.ratios(ends, k, search.all_pairs(k), search.pair_errors())
        difference, shift = search.difference(0)
        plan = optimal_plan(difference, self._metric.table())
        mass = np.ldexp(plan.mass, -shift)
        cost = float(ratio[0] * self._metric.between(ends)[0])
        laws = (self._powers.law_after(point_mass(len(difference), x), k) for x in pair)
        return Transport(next(laws), next(laws), Plan(plan.source, plan.sink, mass, cost, plan.potential))
