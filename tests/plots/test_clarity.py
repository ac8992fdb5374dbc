"""Plots that explain themselves."""

from collections import defaultdict

import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.document import Document
from ricci_gui.engine.models import MODELS
from ricci_gui.plots.markup import plain
from ricci_gui.plots.typeset import as_typed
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


def test_a_log_axis_of_k_starts_at_one_step():
    assert compose(Document.of("east", N=3, p=0.1)).panels[0].x.limits[0] == 1


def test_a_tail_ends_soon_after_the_largest_deviation():
    tail = compose(Document.of("curie_weiss", N=200, beta=1.5)).panels[1]
    assert 200 < tail.x.limits[1] < 300


def test_the_envelope_names_the_bounds_that_it_follows():
    envelope = compose(Document.of("forbidden_cube").with_tab("concentration")).panels[0].items[0]
    assert envelope.label == "least bound: Chebyshev, then Theorem 3.15"


def test_from_the_stationary_law_there_is_no_bias():
    headline = compose(Document.of("ising_1d").with_tab("mcmc").assign({"replicas": 8})).headline
    assert headline[0] == ("bias of the average", "0")


@pytest.mark.parametrize(
    ("name", "change"), [("curie_weiss", {"beta": 1.05}), ("contact", {"infection": 1.2})]
)
def test_a_pinned_profile_is_taken_at_the_moment_in_the_title(name, change):
    before = Document.of(name).with_tab("curvature")
    after = before.pinned("before").assign(change)
    curve, profile = compose(after).panels
    cursor = next(item for item in curve.items if item.key == "cursor")
    pinned_curve, pinned_profile = curve.items[0], profile.items[0]
    assert plain(pinned_profile.label) == "before (pinned)"
    assert pinned_profile.y.min() == pytest.approx(
        np.interp(cursor.at, pinned_curve.x, pinned_curve.y), abs=0.01
    )


def test_a_pin_of_another_model_names_it():
    cube = Document.of("hypercube", N=6)
    document = cube.pinned(cube.parameters_in_words()).with_model("cycle")
    assert plain(compose(document).panels[0].items[0].label) == "Hypercube, N = 6 (pinned)"


def test_a_title_keeps_its_spaces_when_it_is_offered_for_editing():
    assert as_typed("Curie-Weiss, N = 200, β = 0.9").count(", ") == 2


@pytest.mark.parametrize("name", ["cycle", "moran", "torus", "hypercube"])
def test_the_table_gives_tails_where_f_can_go(name):
    tails = [row["truth"] for row in ricci.report(ricci.model(name))["bounds"] if row["quantity"] == "tail"]
    assert tails and min(tails) > 0
