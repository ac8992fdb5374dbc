"""What users bring, and the right outcome for each."""

from dataclasses import astuple

import brute
import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import ricci_gui as ricci


@pytest.fixture
def load(tmp_path):
    def load(text, name="chain.csv", **choices):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return ricci.load(tmp_path / name, **choices)

    return load


def kappa(chain, *k):
    return ricci.curvature(chain, k or [1]).kappa.tolist()


def notices(chain):
    return " ".join(ricci.report(chain)["notices"])


def test_a_long_edge_is_as_short_as_the_way_round():
    triangle = nx.Graph([("a", "b", {"weight": 7}), ("a", "c", {"weight": 2}), ("b", "c", {"weight": 3})])
    chain = ricci.from_graph(triangle, weights="length")
    assert chain.metric.table()[0, 1] == 5
    assert ricci.edge_curvature(chain)["a", "b"] == pytest.approx(0.75)


@pytest.mark.parametrize("unit", [1, 1e-16, 1e32])
def test_the_unit_of_length_does_not_matter(unit):
    path = nx.Graph([(0, 1, {"weight": 40 * unit}), (1, 2, {"weight": 50 * unit})])
    chain = ricci.from_graph(path, weights="length")
    assert ricci.edge_curvature(chain) == pytest.approx({(0, 1): 0.4375, (1, 2): 0.55})
    assert not brute.violations(ricci.report(chain, start=[0.5, 0, 0.5]))


def test_the_user_says_what_edge_numbers_mean(load):
    with pytest.raises(ricci.InputError, match=r"weights=affinity.*weights=length.*weights=ignore"):
        load("a b 9\nb c 1")
    assert list(ricci.edge_curvature(load("a b 9\nb c 1", weights="affinity")).values()) == pytest.approx(
        [0.9, 0.1]
    )
    ignored = load("a b 9\nb c 1", weights="ignore")
    assert kappa(ignored) == pytest.approx([0.5]) and "ignored" in notices(ignored)


def test_a_directed_cycle():
    chain = ricci.from_graph(nx.cycle_graph(3, nx.DiGraph))
    assert kappa(chain, 1, 2, 3) == pytest.approx([0.5, 0.75, 0.875])
    assert "not reversible" in brute.row(ricci.report(chain), "3.15", "tail")["reason"]


def test_components_are_named_and_offered(load):
    with pytest.raises(ricci.InputError, match=r"components, of 3 and 2 states.*component=1"):
        load("a b\nb c\nx y")
    assert kappa(load("a b\nb c\nx y", component=1)) == pytest.approx([0.5])


def test_names_stay_intact(load):
    chain = load("n10 n2\nn2 007")
    assert ricci.report(chain, start="007")["labels"] == ["n10", "n2", "007"]
    assert list(ricci.edge_curvature(chain)) == [("n10", "n2"), ("n2", "007")]


def test_weights_are_normalised_with_a_notice():
    chain = ricci.from_matrix([[0, 2, 1], [2, 0, 1], [1, 1, 0]])
    assert chain.stationary() == pytest.approx([3 / 8, 3 / 8, 1 / 4]) and "counts" in notices(chain)


def test_a_self_loop_is_kept(load):
    chain = load("1 1\n1 0")
    assert chain.stationary() == pytest.approx([2 / 3, 1 / 3]) and kappa(chain) == pytest.approx([0.5])


@pytest.mark.parametrize("cell", ["0.333", "1/3", "33.3%", "33.3"])
def test_rounded_entries(load, cell):
    chain = load(f"{cell},{cell},{cell}\n" * 3)
    assert kappa(chain) == [1] and ("correction is 0.001" in notices(chain)) == (cell != "1/3")


def test_columns_that_sum_to_one():
    chain = ricci.from_matrix([[0.9, 0.4], [0.1, 0.6]])
    assert chain.stationary() == pytest.approx([0.8, 0.2]) and kappa(chain) == pytest.approx([0.5])
    assert "transposed" in notices(chain)


def test_an_empty_row():
    counts = [[3, 1, 0], [2, 2, 1], [0, 0, 0]]
    with pytest.raises(ricci.InputError, match=r"no move out of “2”.*empty_rows=absorbing.*empty_rows=drop"):
        ricci.from_matrix(counts)
    assert ricci.from_matrix(counts, empty_rows="absorbing").stationary().tolist() == [0, 0, 1]
    assert ricci.from_matrix(counts, empty_rows="drop").stationary() == pytest.approx([2 / 3, 1 / 3])


def test_a_directed_network_is_offered_its_strong_component():
    leaking = nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 3)])
    with pytest.raises(ricci.InputError, match="3 that reach each other: strong_component=1"):
        ricci.from_graph(leaking)
    assert kappa(ricci.from_graph(leaking, strong_component=1)) == pytest.approx([0.5])


def test_a_periodic_chain_with_a_transient_state():
    P = [[0, 0.5, 0.5], [0, 0, 1], [0, 1, 0]]
    report = ricci.report(ricci.from_matrix(P))
    assert astuple(ricci.from_matrix(P).structure())[:3] == (1, 1, 2) and report[
        "stationary"
    ] == pytest.approx([0, 0.5, 0.5])
    assert report["mixing_time"] is None and "idleness=0.5" in report["notices"][-1]
    assert ricci.report(ricci.from_matrix(P, idleness=0.5))["mixing_time"] == 2


def test_two_closed_classes():
    blocks = np.kron(np.eye(2), np.full((2, 2), 0.5))
    with pytest.raises(ricci.InputError, match="π is not unique"):
        ricci.from_matrix(blocks)
    report = ricci.report(ricci.from_matrix(blocks, 1 - np.eye(4)), start=0)
    assert report["stationary"] is None and "closed_class=1" in report["notices"][-1]
    assert all(row["bound"] is None for row in report["bounds"])
    assert ricci.from_matrix(blocks, closed_class=2).labels == [2, 3]


def test_a_tiny_probability_is_not_zero():
    chain = ricci.from_matrix([[1, 1e-20], [0.5, 0.5]])
    assert astuple(chain.structure())[:3] == (1, 0, 1) and chain.stationary()[1] == pytest.approx(
        2e-20, rel=1e-12, abs=0
    )


def test_single_precision_and_tiny_masses():
    P, d, _ = brute.random_chain(4)
    single = ricci.from_matrix(P.astype(np.float32), d.astype(np.float32))
    assert kappa(single, 1, 3) == pytest.approx(kappa(ricci.from_matrix(P, d), 1, 3), abs=1e-5)
    tiny = ricci.from_matrix([[1, 0, 0], [1, 1e-200, 0], [1, 0, 3e-200]], [[0, 1, 3], [1, 0, 2], [3, 2, 0]])
    assert ricci.curvature(tiny, [1]).contraction[0] == pytest.approx(4e-200, rel=1e-12, abs=0)
    assert tiny.pairs.transport((1, 2), 1).plan.cost == pytest.approx(8e-200, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("distance", "message"),
    [
        ([[0, 1, 2], [1, 0, 1], [3, 1, 0]], r"d\(“0”, “2”\).*not symmetric"),
        ([[0, 0, 1], [0, 0, 1], [1, 1, 0]], r"d\(“0”, “1”\) = 0 is zero"),
        ([[0, 1, 5], [1, 0, 1], [5, 1, 0]], r"d\(“0”, “2”\) = 5, but the way through “1”.*closure=yes"),
        ([[0, 1], [1, 0]], "2 rows, for 3 states"),
    ],
)
def test_a_bad_distance_is_named(distance, message):
    with pytest.raises(ricci.InputError, match=message):
        ricci.from_matrix(np.ones((3, 3)), distance)


def test_the_closure_mends_a_triangle():
    chain = ricci.from_matrix(np.ones((3, 3)), [[0, 1, 5], [1, 0, 1], [5, 1, 0]], closure=True)
    assert chain.diameter().known == 2


def test_an_isolated_state_is_dropped_and_a_repeated_pair_is_one_edge(load):
    chain = ricci.from_matrix([[1, 0, 1], [0, 0, 0], [1, 0, 3]])
    assert chain.labels == [0, 2] and "Dropped" in notices(chain)
    assert load("a b\nb a\na b\nb c").stationary() == pytest.approx([0.25, 0.5, 0.25])


def test_a_square_table_is_a_matrix_unless_told_otherwise(load):
    assert load("1 2\n2 3").size == 2
    assert load("1 2\n2 3", "chain.edgelist").size == load("1 2\n2 3", read_as="edges").size == 3


def test_side_files_are_matched_by_name(load, tmp_path):
    for name, text in {
        "d.csv": ",c,a,b\nb,2,1,0\nc,0,3,2\na,3,0,1",
        "f.csv": "state;cost;size\nc;3,5;1\na;1;0\nb;2;0",
        "xy.txt": "b 3 4\na 0 0\nc 3 0",
    }.items():
        (tmp_path / name).write_text(text)
    matrix = ",b,a,c\na,.5,.5,0\nb,.5,.25,.25\nc,.5,0,.5"
    chain = load(matrix, distance=tmp_path / "d.csv", observables=tmp_path / "f.csv")
    assert chain.matrix.toarray()[1].tolist() == [0.25, 0.5, 0.25] and chain.metric.table()[0].tolist() == [
        0,
        1,
        3,
    ]
    assert chain.observable("cost", None).values.tolist() == [1, 2, 3.5]
    assert load(matrix, coordinates=tmp_path / "xy.txt").metric.table()[0].tolist() == [0, 5, 3]
    assert load(matrix, metric="discrete").diameter().known == 1
    assert load(matrix, metric="position").diameter().known == 2
    with pytest.raises(ricci.InputError, match="no row for the state “z”"):
        load(matrix.replace("c", "z"), observables=tmp_path / "f.csv")


def test_the_general_observables():
    chain = ricci.from_graph(nx.path_graph(5))
    assert chain.observable("distance from a state", "3").values.tolist() == [3, 2, 1, 0, 1]
    assert chain.observable("indicator of a state", "3").values.tolist() == [0, 0, 0, 1, 0]
    assert chain.observable("slowest eigenfunction", None).values == pytest.approx(
        np.cos(np.arange(5) * np.pi / 4)
    )


def test_walks():
    star = nx.star_graph(3)
    assert ricci.from_graph(star, walk="metropolis").stationary() == pytest.approx([0.25] * 4)
    assert ricci.from_graph(star, idleness=0).structure().period == 2
    assert ricci.from_graph(nx.cycle_graph(3, nx.DiGraph), direction="drop").is_reversible()


def test_one_row_that_is_off_is_the_users_choice():
    with pytest.raises(ricci.InputError, match=r"Row 2 sums to 0.7.*normalise=yes"):
        ricci.from_matrix([[0.5, 0.5, 0], [0.2, 0.2, 0.3], [0, 0.1, 0.9]])


def test_one_state():
    report = ricci.report(ricci.from_matrix([[1]]), k=[0, 1], start=0)
    assert (report["kappa"], report["mixing_time"]) == ([0, 1], 0) and not brute.violations(report)


def test_a_large_sparse_chain_needs_no_square_array():
    import tracemalloc

    ricci.edge_curvature(ricci.from_graph(nx.path_graph(5)))
    size = 30_000
    ring = sparse.diags_array([1.0, 1, 2, 1, 1], offsets=[1 - size, -1, 0, 1, size - 1], shape=(size, size))
    tracemalloc.start()
    chain = ricci.from_matrix(ring)
    edges, curve = ricci.edge_curvature(chain), ricci.curvature(chain, [1, 50])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(edges.values()) == {0} and curve.kappa.tolist() == [0, 0] and peak < size**2 / 8
