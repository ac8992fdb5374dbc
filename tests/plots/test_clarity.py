"""Plots that explain themselves."""

from collections import defaultdict

import pytest

from ricci_gui.document import Document
from ricci_gui.engine.models import MODELS
from ricci_gui.scenes.compose import compose


@pytest.mark.parametrize("name", MODELS)
def test_on_one_tab_a_colour_means_one_result(name):
    for tab in ("overview", "mixing", "concentration"):
        results = defaultdict(set)
        for panel in compose(Document.of(name).with_tab(tab)).panels:
            for item in panel.items:
                if item.shown and getattr(item, "result", None):
                    results[item.colour].add(item.result.split("|")[1])
        assert all(len(numbers) == 1 for numbers in results.values()), (tab, dict(results))


@pytest.mark.parametrize(("beta", "is_log"), [(0.5, False), (1, False), (1.5, True)])
def test_k_is_on_a_log_axis_when_the_curve_spans_decades(beta, is_log):
    assert compose(Document.of("curie_weiss", beta=beta)).panels[0].x.log is is_log


def test_a_tail_ends_soon_after_the_largest_deviation():
    tail = compose(Document.of("curie_weiss", N=200, beta=1.5)).panels[1]
    assert 200 < tail.x.limits[1] < 300


def test_the_envelope_names_the_bounds_that_it_follows():
    envelope = compose(Document.of("forbidden_cube").with_tab("concentration")).panels[0].items[0]
    assert envelope.label == "least bound: Chebyshev, then Theorem 3.15"


def test_from_the_stationary_law_there_is_no_bias():
    headline = compose(Document.of("ising_1d").with_tab("mcmc").assign({"replicas": 8})).headline
    assert headline[0] == ("bias of the average", "0")
