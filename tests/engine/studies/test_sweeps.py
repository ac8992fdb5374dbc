"""Fits on the Sweep tab, and where a pin may be drawn."""

import numpy as np
import pytest

from ricci_gui.document import Document
from ricci_gui.engine.studies.fitting import power_law
from ricci_gui.scenes.compose import compose


def keys(figure, panel=0):
    return {item.key for item in figure.panels[panel].items}


@pytest.mark.parametrize("values", [None, "10:40:8", "50:200:12", "100:1000:10", "100,110,120"])
def test_exponential_growth_gets_no_power_law(values):
    figure = compose(Document.of("curie_weiss", beta=1.2).assign({"tab": "sweep", "values": values}))
    assert "fit kappa_sum" not in keys(figure) and "No power law fits" in figure.notes()[-1].text


def test_a_power_law_is_found_and_drawn_only_where_it_holds():
    x = np.geomspace(1, 1e4, 13)
    fit = power_law(x, 3 * x**2 + 200)
    assert (fit.factor, fit.exponent) == pytest.approx((3, 2), rel=0.02) and 30 < fit.start <= 100
    assert power_law(x, np.full(13, 7.0)).exponent == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "y",
    [lambda x: np.exp(x / 1e4), lambda x: x * (1.5 + np.sin(x)), lambda x: x / (x + 150)],
    ids=["slow", "rough", "level"],
)
def test_other_shapes_get_no_power_law(y):
    x = np.linspace(50, 400, 12)
    assert power_law(x, y(x)) is None


def test_two_points_are_no_fit():
    assert power_law(np.array([1.0, 2.0]), np.array([1.0, 4.0])) is None


def test_a_pin_is_swept_over_the_same_parameter_or_not_at_all():
    own = Document.of("imported").pinned("own").with_model("cycle").with_tab("sweep")
    figure = compose(own)
    assert not any(key.startswith("pin") for key in keys(figure)) and "has no" in figure.notes()[0].text
    cycle = Document.of("cycle").pinned("cycle").with_model("imported").with_tab("sweep")
    ghost = next(item for item in compose(cycle).panels[0].items if item.key.startswith("pin"))
    assert ghost.x.max() < 1  # its idleness, and not its N


def test_a_profile_by_site_is_not_drawn_over_levels():
    figure = compose(
        Document.of("ising_1d", N=20).pinned("sites").with_model("curie_weiss", N=20).with_tab("curvature")
    )
    assert "pin 0" in keys(figure, 0) and "pin 0" not in keys(figure, 1)
