"""Symmetry that is found from a bare matrix, against brute force and against the engine without it."""

import gc
import weakref
from collections import Counter
from fractions import Fraction

import brute
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

import ricci_gui as ricci
from ricci_gui.engine.chains import kernel, symmetries
from ricci_gui.engine.markov import metric
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.symmetry import refinement
from ricci_gui.engine.symmetry.arcs import move_arcs
from ricci_gui.engine.symmetry.orbits import recent_groups
from ricci_gui.engine.transport import pairs, reduced_search, routes, settling
from ricci_gui.engine.transport.reduced_search import ReducedSearch


def symmetric_chain(seed):
    """Whole weights and lengths that two random permutations keep, on shuffled states."""
    rng = np.random.default_rng(seed)
    blocks, width = int(rng.integers(2, 5)), int(rng.integers(2, 5))
    size = blocks * width
    grid = np.arange(size).reshape(blocks, width)
    images = [np.roll(grid, 1, axis=0).ravel(), grid[:, rng.permutation(width)].ravel()]
    if seed % 3 == 0:
        images.append(grid[::-1].ravel())
    orbit = np.arange(size * size).reshape(size, size)
    for _ in range(size):
        for image in images:
            orbit = np.minimum(orbit, orbit[np.ix_(image, image)])
    weights = (rng.integers(1, 9, size * size) * (rng.random(size * size) < 0.3))[orbit]
    joins = np.eye(size, dtype=int)[images[0]] + (
        np.arange(size)[:, None] // width == np.arange(size) // width
    )
    weights = weights + joins * (rng.integers(1, 3, size * size)[orbit] if seed % 4 else 1)
    if seed % 2:
        weights = weights + weights.T
    lengths = rng.integers(2, 4 if seed % 5 < 2 else 3, size * size)[orbit] * (weights + weights.T > 0)
    d = shortest_path(np.maximum(lengths, lengths.T), directed=False)
    order = rng.permutation(size)
    return weights[np.ix_(order, order)], d[np.ix_(order, order)]


@pytest.fixture(scope="module")
def always_reduced():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(routes.Routes, "_pays_to_reduce", lambda self, cells: True)
        patch.setattr(kernel, "_FEW_STATES", 0)
        patch.setattr(settling, "_FEW_STATES", 0)
        yield


def without_symmetry(monkeypatch):
    kernel._living.clear()
    for module in (kernel, symmetries):
        monkeypatch.setattr(module, "find_symmetry", lambda *arguments: None)


@given(st.integers(0, 10**6))
def test_quotients_equal_brute_force(always_reduced, seed):
    weights, d = symmetric_chain(seed)
    chain = ricci.from_matrix(weights, d, normalise=True)
    P = chain.matrix.toarray()
    k = [1, 2, 3, 7]
    curve = ricci.curvature(chain, k)
    assert curve.contraction == pytest.approx([brute.contraction(P, d, i) for i in k], rel=1e-9, abs=1e-13)
    expected = [1 - brute.contraction(P, d, 3, [edge]) for edge in chain.pairs.edges().tolist()]
    assert list(ricci.edge_curvature(chain, 3).values()) == pytest.approx(expected, abs=1e-11)


def test_those_chains_do_take_the_quotients(always_reduced):
    steppers = [ricci.from_matrix(*symmetric_chain(seed)).stepper() for seed in range(20)]
    assert sum(isinstance(stepper, ReducedSearch) for stepper in steppers) >= 15


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("route", ["steps", "strides", "threads"])
def test_the_error_of_a_quotient_covers_the_truth(always_reduced, monkeypatch, seed, route):
    weights, d = symmetric_chain(seed)
    if route == "threads":
        monkeypatch.setattr(reduced_search, "THREADED_STEP", 0.0)
    monkeypatch.setattr(ReducedSearch, "_striding_cost", lambda *_: 0.0 if route == "strides" else np.inf)
    weights = weights + 3 * weights.sum(axis=1).max() * np.eye(len(d), dtype=int)
    chain = ricci.from_matrix(weights, d, normalise=True)
    found = chain.stepper().jump(400)
    power = brute.long_power(weights, 400)
    truth = max(
        brute.w1(np.array([float(Fraction(mass, 10**brute.DIGITS)) for mass in power[x] - power[y]]), d)
        / d[x, y]
        for x, y in chain.pairs.edges().tolist()
    )
    assert truth < 1e-4
    assert abs(found.value - truth) <= found.error < 5e-10 * truth


@given(st.integers(0, 10**6))
def test_the_kernel_on_its_quotients_equals_the_whole(always_reduced, seed):
    weights, _ = symmetric_chain(seed)
    whole = ricci.from_matrix(weights, idleness=0.25).kernel
    P, law = whole.matrix.toarray(), whole.stationary()
    assert whole.absolute_gap().high == pytest.approx(1 - np.sort(np.abs(np.linalg.eigvals(P)))[-2], abs=1e-7)
    curve = whole.distance_curve(1e-3)
    distances = [np.abs(np.linalg.matrix_power(P, t) - law).sum(axis=1).max() / 2 for t in curve.t]
    assert curve.distance == pytest.approx(distances, abs=1e-12)
    if not whole.is_reversible():
        Q = np.sqrt(law)[:, None] * (P - law) / np.sqrt(law)
        terms = [(1 - np.linalg.norm(np.linalg.matrix_power(Q, k), 2) ** 2) / k for k in range(1, 30)]
        assert whole.pseudo_gap().high == pytest.approx(max(terms), rel=1e-9)


@given(st.integers(0, 10**6))
def test_orbits_and_cells_are_what_they_claim(seed):
    weights, d = symmetric_chain(seed)
    chain = ricci.from_matrix(weights, d, normalise=True)
    symmetry = chain.symmetry()
    if symmetry is None:
        return
    P = chain.matrix.toarray()
    profiles = [Counter(zip(P[x].round(12), P[:, x].round(12), d[x], strict=True)) for x in range(len(P))]
    assert all(
        profiles[x] == profiles[symmetry.states.first[orbit]] for x, orbit in enumerate(symmetry.states.cell)
    )
    cells = symmetry.fixing([0])
    for row in np.linalg.matrix_power(P, 5)[0], d[0]:
        assert row == pytest.approx(row[cells.first][cells.cell], rel=1e-12)


def test_hashes_alone_are_not_trusted():
    arcs = ricci.from_graph(nx.cycle_graph(6)).symmetry().arcs
    assert refinement._is_equitable(arcs, refinement.partition_by(np.array([0, 1, 2, 3, 2, 1])))
    for colours in ([0, 1, 2, 2, 2, 1], [0, 0, 0, 1, 1, 1], [0, 1, 0, 0, 1, 1]):
        assert not refinement._is_equitable(arcs, refinement.partition_by(np.array(colours)))
    moved = np.empty(len(arcs.target), np.int32)
    assert move_arcs(arcs, np.array([1, 0, 5, 4, 3, 2], np.int32), moved)
    assert not move_arcs(arcs, np.array([1, 0, 2, 3, 4, 5], np.int32), moved)
    uneven = ricci.from_graph(nx.path_graph(4)).symmetry().arcs
    assert not move_arcs(
        uneven._replace(label=np.arange(10, dtype=np.uint32)), np.array([3, 2, 1, 0], np.int32), moved
    )


@pytest.mark.parametrize(
    ("name", "parameters", "found"),
    [
        ("star_shuffle", {"N": 6}, "1,800 pairs in 1 orbit"),
        ("potts", {"N": 6}, "4,374 pairs in 12 orbits"),
        ("exclusion", {"N": 12}, "3,024 pairs in 71 orbits"),
        ("potts", {"N": 9}, "177,147 pairs in 25 orbits"),
        ("torus", {"N": 16}, "512 pairs in 1 orbit"),
        ("shuffle", {"N": 8}, "564,480 pairs in 1 orbit"),
    ],
)
def test_the_method_says_what_was_found(name, parameters, found):
    curve = ricci.curvature(ricci.model(name, **parameters), [1, 4])
    assert curve.exact.all() and curve.method.endswith(found)


def torus_with(change):
    chain = ricci.from_graph(nx.grid_2d_graph(6, 6, periodic=True))
    P, d = (part.copy() for part in brute.dense(chain))
    if change == "an entry":
        P[7, 8] += 1e-10
        P[7, 7] -= 1e-10
    else:
        lengths = np.where(d == 1, 1.0, 0.0)
        lengths[7, 8] = lengths[8, 7] = 1 - 1e-10 if change == "a length" else 0.5
        d = shortest_path(lengths)
    return P, d


@pytest.mark.parametrize("change", ["an entry", "a length", "the metric"])
def test_a_near_miss_is_no_symmetry(change):
    P, d = torus_with(change)
    chain = ricci.from_matrix(P, d)
    edges = chain.pairs.edges().tolist()
    for k in (1, 3):
        expected = [1 - brute.contraction(P, d, k, [edge]) for edge in edges]
        assert np.ptp(expected) > 1e-12
        assert list(ricci.edge_curvature(chain, k).values()) == pytest.approx(expected, abs=2e-14)
        assert ricci.curvature(chain, [k]).contraction[0] == pytest.approx(1 - min(expected), abs=1e-11)
    assert "in 1 orbit" not in ricci.curvature(chain, [3]).method


def test_exact_arithmetic_leans_only_on_an_exact_symmetry():
    weights = nx.to_numpy_array(nx.cycle_graph(40)) + 2 * np.eye(40)
    assert ricci.from_matrix(weights).exact_kappa(2).known == 0
    weights[20, 19] = weights[21, 22] = 1 + 2.0**-49
    nearly = ricci.from_matrix(weights)
    assert len(nearly.symmetry().states.first) == 1
    assert nearly.exact_kappa(1).low < 0


def numbers_of(report):
    rows = {(row["title"], row["quantity"], row["at"]): row["truth"] for row in report["bounds"]}
    names = "spectral_gap", "absolute_spectral_gap", "pseudo_spectral_gap", "mixing_time"
    return rows | {name: report[name] for name in names} | dict(enumerate(report["contraction"]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: ricci.model("potts", N=5),
        lambda: ricci.model("shuffle", N=5),
        lambda: ricci.model("shuffle", N=5, shuffle="top to random"),
        lambda: ricci.model("exclusion", N=8),
    ],
    ids=["potts", "transpositions", "top to random", "exclusion"],
)
def test_past_the_table_a_symmetric_chain_gets_the_same_report(make, monkeypatch):
    known = make()
    asked = {"k": [1, 2, 9], "t": [1.0], "length": 60, "f": list(np.arange(known.size) % 3)}
    with monkeypatch.context() as patch:
        for module in (metric, kernel):
            patch.setattr(module, "MOST_TABLE_STATES", 50)
        patch.setattr(kernel, "_FEW_STATES", 0)
        large = ricci.from_matrix(known.matrix)
        report = ricci.report(large, **asked)
        local = large.local()
        distances = large.diameter().known, large.mean_distance().known, large.eccentricity().known
    without_symmetry(monkeypatch)
    plain = ricci.from_matrix(known.matrix)
    expected = numbers_of(ricci.report(plain, **asked))
    assert "orbit" in report["method"] and all(report["exact"]) and not brute.violations(report)
    found = {key: value for key, value in numbers_of(report).items() if expected[key] is not None}
    assert found == pytest.approx({key: expected[key] for key in found}, rel=1e-8, abs=1e-12)
    assert distances == pytest.approx(
        (plain.diameter().known, plain.mean_distance().known, plain.eccentricity().known)
    )
    for name in ("jump", "sigma_hat2", "sigma2"):
        assert getattr(local, name).values == pytest.approx(getattr(plain.local(), name).values)
    assert local.sigma_inf == plain.local().sigma_inf


def test_the_stationary_law_of_a_large_chain_comes_from_its_orbits(monkeypatch):
    weights, _ = symmetric_chain(10)
    expected = ricci.from_matrix(weights).stationary()
    kernel._living.clear()
    monkeypatch.setattr(kernel, "MOST_TABLE_STATES", 4)
    chain = ricci.from_matrix(weights)
    assert not chain.is_reversible() and np.ptp(expected) > 0.01
    assert chain.stationary() == pytest.approx(expected, rel=1e-12)


def test_quotients_give_each_eigenvalue_once(monkeypatch):
    monkeypatch.setattr(kernel, "_MOST_IN_SPECTRUM", 100)
    cube = ricci.from_graph(nx.hypercube_graph(8)).kernel.spectrum()
    assert cube.part and cube.values == pytest.approx(1 - np.arange(9) / 8, abs=1e-12)


def test_a_far_k_of_a_large_chain_is_answered():
    curve = ricci.curvature(ricci.model("bernoulli_laplace", N=16), [10**12])
    assert curve.contraction.tolist() == [0]


def test_a_chain_in_continuous_time_has_the_symmetry_of_its_rates():
    chain = ricci.from_graph(nx.hypercube_graph(6), walk="continuous")
    curve = ricci.curvature(chain, time=[0.5, 7])
    assert curve.method.endswith("192 pairs in 1 orbit")
    assert curve.contraction == pytest.approx(np.exp(-np.array([0.5, 7]) / 3), rel=1e-11)


def test_a_chain_is_freed_without_the_collector():
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        chain = ricci.from_matrix(ricci.model("potts", N=5).matrix)
        ricci.curvature(chain, [3])
        kernel_alive = weakref.ref(chain.kernel)
        del chain
        assert kernel_alive() is None
    finally:
        if was_enabled:
            gc.enable()


def ring(size, chance):
    turn = np.roll(np.eye(size), 1, axis=1)
    return chance * (turn + turn.T) + (1 - 2 * chance) * np.eye(size)


def test_a_pair_that_has_met_leaves_no_error_behind():
    chain = ricci.from_matrix((np.kron(ring(12, 1e-4), np.eye(15)) + np.kron(np.eye(12), ring(15, 0.3))) / 2)
    stepper = chain.stepper()
    found = stepper.jump(3_000_000)
    assert isinstance(stepper, ReducedSearch) and found.error < 1e-6 * found.value
    assert found.value == pytest.approx(4.35894117e-18, rel=1e-8)


def test_a_slow_symmetric_chain_stays_exact():
    assert ricci.curvature(ricci.from_matrix(ring(100, 1e-5)), [10**4, 10**5, 10**6, 10**8]).exact.all()


def test_many_large_quotients_are_not_used_for_the_gap():
    cylinder = ricci.from_graph(nx.grid_2d_graph(100, 80, periodic=(True, False))).kernel
    assert cylinder._quotients() and cylinder._recurrent_parts() == [cylinder]


@pytest.mark.parametrize("seed", range(8))
def test_the_recursion_from_orbit_to_orbit_bounds_the_curve(seed, monkeypatch):
    monkeypatch.setattr(pairs, "_WORTH_ORBITS", 0)
    weights, d = symmetric_chain(seed)
    P = weights / weights.sum(axis=1, keepdims=True)
    chain = ricci.from_matrix(P, d)
    assert chain.symmetry()
    k = (1, 2, 3, 6)
    truth = np.array([brute.contraction(P, d, steps) for steps in k])
    bound = chain.recursion(k)
    assert bound[0] == pytest.approx(truth[0], rel=1e-10)
    assert (bound >= truth * (1 - 1e-10)).all() and (bound <= truth[0] ** np.array(k) * (1 + 1e-10)).all()


def test_a_group_serves_the_next_frame_only_if_the_same_entries_are_equal():
    def edge_orbits(chain):
        symmetry = chain.symmetry()
        return symmetry and symmetry.of_pairs(chain.pairs.edges()).cell.tolist()

    settings = [("potts", "beta", (1.31, 1.32, 0.0, 1.33)), ("east", "p", (0.5, 0.49, 0.5))]
    for name, parameter, values in settings:
        chains = [MODELS[name].passing_chain({parameter: value}) for value in values]
        in_a_drag = [edge_orbits(chain) for chain in chains]
        afresh = []
        for value in values:
            recent_groups.clear()
            afresh.append(edge_orbits(MODELS[name].passing_chain({parameter: value})))
        assert in_a_drag == afresh and in_a_drag[1] != in_a_drag[2]
        assert chains[0].symmetry().states is chains[-1].symmetry().states
