"""Every model in a metric that is chosen."""

import brute
import networkx as nx
import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.document import Document
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.markov import mixing, spectrum
from ricci_gui.engine.markov.tilting import Tilts
from ricci_gui.engine.metrics.choosing import offered
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.models.from_rule import rule_model, typed_rule
from ricci_gui.export.tables import figure_csv
from ricci_gui.plots.tabs import CHAIN_TABS
from ricci_gui.scenes.compose import compose
from ricci_gui.scenes.scene import scene_of
from ricci_gui.storage import documents

PATH = [[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.5, 0.5]]


def distances(chain):
    return listing_of(chain).metric.table()


@pytest.mark.parametrize("name", ["ehrenfest", "hypercube", "shuffle", "potts", "split_merge"])
def test_each_metric_on_offer_gives_the_curvature_of_its_distances(name):
    own = ricci.model(name, N=3)
    assert ("hamming" in offered(own)) == (name not in ("ehrenfest", "split_merge"))
    for kind in set(offered(own)) - {"file"}:
        chain = ricci.model(name, N=3, metric=kind)
        truth = [brute.contraction(brute.dense(own)[0], distances(chain), k) for k in (1, 3)]
        assert ricci.curvature(chain, [1, 3]).contraction == pytest.approx(truth, abs=1e-9), kind


def test_the_named_metrics():
    shuffle = ricci.model("shuffle", N=3, metric="hamming")
    assert distances(shuffle)[shuffle.index("123")].tolist() == [
        sum(a != b for a, b in zip("123", label, strict=True)) for label in shuffle.labels
    ]
    assert (distances(ricci.model("cycle", metric="Discrete")) == 1 - np.eye(8)).all()
    assert distances(ricci.model("metropolis", metric="hops"))[0, 1] == 1
    typed = ricci.from_matrix(PATH, metric="typed", move_length="c^x + y + p", metric_c=10)
    assert distances(typed)[0].tolist() == [0, 2.5, 15]


def test_an_array_or_lengths_from_python():
    chain = ricci.from_matrix(PATH, labels="abc")
    table = [[0, 1, 4], [1, 0, 3], [4, 3, 0]]
    for given in (table, {("a", "b"): 1, ("c", "b"): 3, ("b", "c"): 3, ("a", "c"): 9}):
        assert distances(ricci.with_metric(chain, given)).tolist() == table
    assert ricci.with_metric(ricci.with_metric(chain, table), "own") is chain
    in_time = ricci.model("contact", N=3)
    assert ricci.with_metric(ricci.with_metric(in_time, "discrete"), "own").uniformised is in_time.uniformised


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({("a", "b"): 1}, "No path of lengths joins"),
        ({("a", "b"): 1, ("b", "c"): 0}, "must be positive"),
        ({("a", "b"): 1, ("b", "a"): 2, ("b", "c"): 1}, "given twice"),
        ({("a", "z"): 1}, "No state is called"),
        ({"a": 1}, "pairs of states"),
        ([[0, 1, 9], [1, 0, 1], [9, 1, 0]], "triangle"),
        (np.ones((2, 2)), "2 rows, for 3 states"),
        ("hamming", "words or lists"),
        ("file", "distance=FILE"),
        ("hop", "Did you mean hops"),
    ],
)
def test_a_bad_metric_is_refused(given, cause):
    with pytest.raises(ricci.InputError, match=cause):
        ricci.with_metric(ricci.from_matrix(PATH, labels="abc"), given)


def test_a_large_model_offers_its_closed_forms():
    cube = ricci.model("forbidden_cube")
    assert offered(cube) == ("own", "hops", "hamming", "best")
    assert ricci.model("forbidden_cube", metric="hamming") is cube
    with pytest.raises(ricci.InputError, match="too many states"):
        ricci.model("forbidden_cube", metric="discrete")
    assert "hops" not in offered(ricci.model("curie_weiss", scan="systematic"))
    assert [name for name, model in MODELS.items() if not model.metric] == ["autoregression", "constants"]


@pytest.mark.parametrize(
    "text",
    [
        "source,target,length\n0,1,2\n2,1,5\n",
        "0 1 2\n1 2 5\n",
        "0,2,7\n2,0,5\n7,5,0\n",
        "From;To;Length\n0;1;2\n1;2;5\n0;2;7",
    ],
)
def test_a_file_of_lengths_or_distances(tmp_path, text):
    path = tmp_path / "d.csv"
    path.write_text(text)
    for chain in (
        ricci.from_graph(nx.path_graph(3), distance=path),
        ricci.model("queue", N=2, distance=path),
    ):
        assert distances(chain)[0].tolist() == [0, 2, 7]


@pytest.mark.parametrize("name", ["cycle", "tandem", "imported"])
def test_another_metric_computes_nothing_of_the_kernel_again(name, monkeypatch):
    settings = {"f": "position", "accuracy": 0.1, "length": 50}
    before = ricci.report(ricci.model(name), t=[0.3], **settings)
    for owner, routine in ((spectrum, "all_eigenvalues"), (mixing, "distance_curve"), (Tilts, "_newton")):
        monkeypatch.setattr(owner, routine, None)
    after = ricci.report(ricci.model(name, metric="typed"), t=[0.3], **settings)
    assert after["kappa_sum"] != before["kappa_sum"] and after["mixing_time"] == before["mixing_time"]


def test_a_rule_keeps_its_names_and_its_file_of_lengths(tmp_path):
    (tmp_path / "d.csv").write_text("source,target,length\n0,1,2\n")
    rule = rule_model(typed_rule("start = 0\ndef step(x): return bernoulli(0.5)"))
    document = Document.of(rule, distance=tmp_path / "d.csv")
    assert documents.decode(documents.encode(document)) == document
    assert distances(document.chain())[0, 1] == 2
    with pytest.raises(ricci.InputError, match="damaged"):  # a document never names a path to read
        saved = documents.encode(Document.of(rule))
        documents.decode(saved.replace(b'"distance": null', b'"distance": "d.csv"'))
    clashing = (
        'metric = option("a", "b")\ndistance = slider(1, 1, 3)\nstart = 0\ndef step(x): return distance - x'
    )
    assert ricci.from_rule(clashing, metric="b", distance=2).labels == [0, 2]
    assert ricci.model("east", N=3, metric="discrete").index("start") == ricci.model("east", N=3).index(
        "start"
    )


def test_the_comparison_never_switches_and_its_lengths_can_be_loaded(tmp_path):
    document = Document.of("barbell").with_tab("metric")
    figure = compose(document)
    own, discrete, found, truth = figure.comparison.lines
    assert (own.changes, truth.changes) == (None, None)
    assert [own.cells[2], discrete.cells[2], truth.cells[2]] == ["≤ 341", "≤ 144", "74"]
    taken = document.assign(found.changes)
    assert [line.cells for line in compose(taken).comparison.lines] == [
        own.cells,
        discrete.cells,
        found.cells,
        truth.cells,
    ]
    (tmp_path / "lengths.csv").write_text(figure_csv(figure))
    loaded = ricci.model("barbell", distance=tmp_path / "lengths.csv")
    assert distances(loaded) == pytest.approx(distances(taken.chain()))


@pytest.mark.parametrize(
    "name", ["forbidden_cube", "curie_weiss", "ising_1d", "dobrushin", "moran", "tandem"]
)
def test_every_tab_draws_in_the_best_metric(name):
    document = Document.of(name, metric="best")
    assert not brute.violations(ricci.report(document.chain(), t=[1]))
    for tab in set(CHAIN_TABS) - {"sweep", "mcmc"}:
        figure = scene_of(document.with_tab(tab)).figure
        assert figure.rows or all(panel.items or panel.message for panel in figure.panels)
