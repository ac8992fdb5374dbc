"""What each piece of work is estimated to take, in seconds.

The estimates choose between routes, and decide what `jobs.afford` allows. They count operations and
never read a clock, so a question gets the same answer on every machine and under any load.

Each has the form "a fixed overhead, plus a time for each operation". The coefficients are rounded
timings of the named routine, at small and large sizes, on two cores of an AMD EPYC. They
need only be right to a factor of about three. `size` counts states, and `entries` non-zero entries.
"""

import math

import numpy as np

from ricci_gui.engine.support.arrays import Array

PLOTTED_BOUND_DISCOUNT = 0.25  # a bound that is drawn may cost four times a job's effort
_ARPACK_PRODUCTS = 1_500  # a usual number, before convergence
_PRODUCTS_A_TICK = 14  # in a Poisson mixture, before its weights are negligible
_COUPLING_SET_UP = 0.3  # loading POT, or compiling

# Products with a transition matrix


def sparse_product(size: int, entries: int) -> float:
    """A sparse P times a square array."""
    return 1e-6 + 1.3e-10 * size * entries


def dense_product(size: int) -> float:
    return 8e-6 + 3e-11 * size**3 + 2e-9 * size**2


def vector_product(entries: int) -> float:
    """A sparse P times one vector."""
    return 2e-9 * entries


def probe_step(size: int, entries: int) -> float:
    """Following the rounding of a product with a square array, by sparse rows or full ones."""
    return min(1e-8 * entries, 2e-9 * size**2)


def mixture(entries: int, ticks: float) -> float:
    """A Poisson mixture of powers, with this mean, times one vector."""
    return _PRODUCTS_A_TICK * (1 + ticks) * (8e-6 + vector_product(entries))


def comparisons(count: int) -> float:
    """NumPy over so many pairs of numbers, as for a Lipschitz constant."""
    return 1e-8 * count


def listing(states: int, is_dense: bool) -> float:
    """Writing out a spin model's matrix."""
    return 1e-8 * states**2 if is_dense else 1e-6 * states


# One step of a curve, by each route

FORMULA_STEP = 2e-8  # in an array of k
FORMULA_JUMP = 5e-6  # to one k


def tridiagonal_step(size: int) -> float:
    return 3e-8 + 3e-10 * size


def sparse_step(size: int, entries: int) -> float:
    return 1e-7 + 1e-9 * entries + 3e-9 * size


def sweep_step(sites: int, entries: int) -> float:
    """Through Dobrushin's matrix."""
    return 1e-7 + 5e-9 * sites + 1e-9 * entries


def monotone_step(sites: int) -> float:
    return 4e-6 + 1e-9 * sites * 2**sites


def contour_power(size: int) -> float:
    return 3e-5 + 8e-8 * size


def line_step(entries: int) -> float:
    return 1e-7 + 2e-9 * entries


def lower_bound_step(columns: int, entries: int, lipschitz: float) -> float:
    """Moving some functions on, and finding their Lipschitz constants at the cost `lipschitz` each."""
    return 3e-5 + columns * (vector_product(entries) + lipschitz)


def upper_bound_step(size: int) -> float:
    """Routing every pair through one state."""
    return 8e-9 * size**2


# Whole curves, before their routes are known


def another_curve(states: int) -> float:
    """Past 10,000 states only a bracket is found, so the cost stops growing."""
    return 3e-7 * min(states, 10**4) ** 2


def random_scan_curve(sites: int) -> float:
    return 2e-8 * sites**2


# Optimal transport

ONE_PAIR_STEP = 1e-5  # beside the product with P


def ruling_out_pairs(pairs: int, size: int, is_tree: bool) -> float:
    """At one k, when few need solving."""
    return 3e-6 + pairs * size * (1.5e-10 if is_tree else 1.2e-9)


def reduced_step(cells: int, entries: int) -> float:
    """Moving each pair's vector on its quotient."""
    return 1e-7 + 8e-9 * cells + 8e-10 * entries


def reduced_proof(cells: int, most_cells: int, most_edges: int) -> float:
    """Each pair's flow on its tree, and a few solves. A graph as thin as a grid needs few pivots."""
    pivoting = 4e-11 * most_cells * max(most_edges - 2 * most_cells, 0)
    return 1e-6 + 5e-9 * cells + 1e-7 * most_cells + 1e-8 * most_edges + pivoting


def finding_symmetry(entries: int) -> float:
    return 1e-4 + 2e-7 * entries


def refining(entries: int) -> float:
    """One quotient."""
    return 3e-4 + 2e-8 * entries


def distances_from(sources: int, edges: int) -> float:
    return 6e-9 * sources * edges


def nearby_distances(support: Array) -> float:
    """Between the states that one step reaches, for rows with these numbers of entries."""
    return float(np.sum(1e-3 + 3e-9 * support**3.0))


def solving_pairs(pairs: float, size: int) -> float:
    """By the simplex, from a remembered tree."""
    return 1e-7 * pairs * size


def following_pairs(pairs: int, size: int) -> float:
    """Every pair's own value, at one k."""
    return 4e-5 + 5e-8 * pairs * size


def one_step_plans(arcs: float, size: int) -> float:
    """`arcs` is the total size of the pairs' problems."""
    return 1e-8 * (arcs + size**2)


# Whole numbers of so many bits, for both readings of a chain

WHOLE_MEAN = 1e-4


def whole_set_up(entries: int) -> float:
    return 3e-4 + 1e-5 * min(entries, 100) + 2e-6 * entries


def whole_step(laws: int, entries: int, bits: int) -> float:
    return 2e-5 + laws * entries * (1.5e-7 + 2e-10 * bits)


def whole_product(rows: int, size: int, bits: int) -> float:
    """So many rows times a square matrix."""
    return 2e-5 + 2 * rows * size**2 * (1e-7 + 8e-13 * bits**2)


def whole_transport(size: int, edges: int, bits: int) -> float:
    return 6e-5 + 4e-6 * (size + edges) + 1e-11 * bits**2


def whole_stationary_law(size: int, entries: int) -> float:
    return 1e-6 * size**2 + 1e-5 * size * entries


def line_set_up(size: int, reach: int) -> float:
    """`reach` counts the gaps that two neighbours' moves span."""
    return size * (1e-5 + 1e-6 * reach)


# Spectra


def all_eigenvalues(size: int, is_symmetric: bool) -> float:
    return size**3 * (1e-10 if is_symmetric else 1.5e-9) + 1e-7 * size**2


def tridiagonal_eigenvalues(size: int) -> float:
    """The first 60."""
    return 3e-5 * size


def leading_eigenvalue(size: int, entries: int) -> float:
    return 0.2 + _ARPACK_PRODUCTS * (vector_product(entries) + 2e-8 * size)


def spin_gap(sites: int, is_sweep: bool) -> float:
    products = 40 if is_sweep else 150
    return 0.05 + products * vector_product(sites * 2**sites)


def band_elimination(size: int, width: int) -> float:
    return 3e-6 + size * (1e-8 + 4e-9 * width + 3e-10 * width**2)


def pseudo_gap_term(size: int, is_symmetric: bool) -> float:
    """A product, and its largest eigenvalue."""
    if is_symmetric:
        return 2e-5 + 1e-7 * size**2 + 2e-10 * size**3
    return 1e-4 + 3e-7 * size**2 + 4e-10 * size**3


def dobrushin_picture(sites: int, is_sweep: bool) -> float:
    solving = 1e-10 * sites**3 if is_sweep else 0.0
    return solving + 2e-8 * sites**2


# Exact laws and variances

# The largest variance of a 1-Lipschitz function, by the size of the support.
LARGEST_VARIANCE = (0, 0, 0, 3e-6, 1e-5, 6e-5, 3e-4, 2e-3, 1e-2, 6e-2, math.inf)


def moments_step(entries: int) -> float:
    return 2e-7 + 3e-9 * entries


def law_of_average(entries: int, divisions: int, steps: int) -> float:
    """f takes values on a lattice with so many divisions."""
    return 4e-9 * entries * divisions * float(steps) ** 2 + 8e-5 * steps


def lumped_mixing(starts: int, cells: float, steps: float) -> float:
    return 4e-10 * cells * steps + 2e-4 * starts


# Simulation

_UPDATE = 8e-9


def one_run(updates: int) -> float:
    return 5e-5 + updates * _UPDATE


def many_runs(runs: int, updates: int) -> float:
    """On two cores."""
    return 0.01 + runs * updates * _UPDATE / 2


def spin_coupling(updates: int) -> float:
    return _COUPLING_SET_UP + 1e-8 * updates


def listed_coupling(size: int, steps: int) -> float:
    """Each new pair of states that the copies visit needs a transport plan."""
    visited = min(size**2, 30 * steps)
    return _COUPLING_SET_UP + 4e-4 * steps + 3e-4 * visited


# Rules

RULE_PATH = 6e-6  # starting one statement on one path
RULE_ITEM = 5e-8  # making or copying one entry of a list


def rule_node(lanes: int) -> float:
    """One node of the syntax tree, for so many states at once."""
    return 2.5e-7 if lanes == 1 else 8e-7 + 3e-10 * lanes


def rule_moves(entries: int) -> float:
    """Finding the numbers of states with so many entries in all."""
    return 2e-5 + 1e-8 * entries


# Poisson's equation, and the tilted matrix


def eliminated_solve(size: int, entries: int, is_tree_like: bool) -> float:
    """The factors of a chain that mixes slowly are taken to fill in as a plane grid's do."""
    if is_tree_like:
        return 3e-5 + 2e-6 * size
    return min(3e-5 + 2e-11 * size**3, 5e-4 + 2e-8 * entries * math.sqrt(size))


def iterated_solve(size: int, entries: int) -> float:
    return 2e-3 + 1e-8 * entries + 1e-6 * size


def tilted_step(entries: int) -> float:
    return 7e-5 + 3e-8 * entries


def metric_round(size: int, pairs: int, work: Array) -> float:
    """All shortest paths along so many pairs, and a plan for each of the given sizes."""
    return 3e-9 * size * (pairs + 10 * size) + float(np.sum(3e-6 + 3e-8 * work))


def bootstrap_replica(size: int) -> float:
    """Drawing a chain, and setting up its search."""
    return 5e-3 + 3e-5 * size
