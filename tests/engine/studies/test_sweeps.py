"""Fits on the Sweep tab, and where a pin may be drawn."""

import itertools

import numpy as np
import pytest

from ricci_gui.document import Document
from ricci_gui.engine.studies.fitting import Growth, fits
from ricci_gui.engine.studies.sweep import SWEPT
from ricci_gui.engine.support.errors import InputError
from ricci_gui.plots.markup import plain, unicode_scripts
from ricci_gui.scenes.compose import compose


def keys(figure, panel=0):
    return {item.key for item in figure.panels[panel].items}


@pytest.mark.parametrize("values", [None, "10:40:8", "50:200:12", "100:1000:10", "100,110,120"])
def test_exponential_growth_gets_no_power_law(values):
    figure = compose(Document.of("curie_weiss", beta=1.2).assign({"tab": "sweep", "values": values}))
    labels = [item.label for item in figure.panels[0].items if item.key == "fit kappa_sum"]
    assert all("e^{" in label for label in labels) and (labels or "None of" in figure.notes()[-1].text)


def test_a_power_law_is_found_and_drawn_only_where_it_holds():
    x = np.geomspace(1, 1e4, 13)
    fit = fits(x, 3 * x**2 + 200)[0]
    assert (fit.factor, fit.exponent) == pytest.approx((3, 2), rel=0.02) and 30 < fit.start <= 100
    assert fits(x, np.full(13, 7.0))[0].exponent == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "y",
    [lambda x: np.exp(x / 1e4), lambda x: x * (1.5 + np.sin(x)), lambda x: x / (x + 150)],
    ids=["slow", "rough", "level"],
)
def test_other_shapes_get_no_power_law(y):
    x = np.linspace(50, 400, 12)
    assert all(best.growth is Growth.EXPONENTIAL for best in fits(x, y(x))[:1])


def test_two_points_are_no_fit():
    assert not fits(np.array([1.0, 2.0]), np.array([1.0, 4.0]))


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


@pytest.mark.parametrize(
    ("growth", "y"),
    [
        (Growth.POWER, lambda x: 3 * x**0.3),
        (Growth.POWER_LOG, lambda x: 3 * x**0.3 * np.log(x)),
        (Growth.EXPONENTIAL, lambda x: 3 * np.exp(0.3 * x)),
    ],
)
def test_each_law_is_told_from_the_others(growth, y):
    x = np.arange(2.0, 40, 3)
    best = fits(x, y(x))[0]
    assert (best.growth, best.factor, best.exponent) == (growth, pytest.approx(3), pytest.approx(0.3))
    assert best.residual < 1e-12 and best.at(x[1:]) == pytest.approx(y(x[1:]))


def test_the_residual_is_the_largest_miss_and_rough_data_gets_no_fit():
    x = np.geomspace(10, 1e4, 12)
    wobble = (-1.0) ** np.arange(12)
    assert fits(x, x**2 * (1 + 0.005 * wobble))[0].residual == pytest.approx(0.005, rel=0.4)
    assert not fits(x, x**2 * (1 + 0.1 * wobble))


def family(model, **changes):
    return compose(Document.of(model).assign({"tab": "sweep", "sweep_view": "curvature", **changes}))


def test_a_family_of_curves_is_drawn_on_a_rescaled_axis():
    (panel,) = family("hypercube", values="10,40", rescale="k/(N*log(N))").panels
    for line, N in zip(panel.items[1:], (10, 40), strict=True):
        assert line.y == pytest.approx(1 - (1 - 1 / N) ** (line.x * N * np.log(N)))
        assert plain(line.label) == f"N = {N} (exact)"


def test_families_of_distances_and_tails():
    (line,) = family("hypercube", values="2", sweep_view="distance").panels[0].items
    assert line.y[:2] == pytest.approx([0.75, 0.25])
    (line,) = family("ehrenfest", values="4", sweep_view="tail", rescale="t/N").panels[0].items
    assert np.interp([0.1, 0.4], line.x, line.y) == pytest.approx([10 / 16, 2 / 16])


@pytest.mark.parametrize(
    ("formula", "cause"), [("k/M", "“M” is not"), ("N", "must depend"), ("k/0", "undefined")]
)
def test_a_bad_axis_names_its_cause(formula, cause):
    with pytest.raises(InputError, match=cause):
        family("hypercube", rescale=formula)


def test_the_quantities_are_grouped_and_no_two_are_alike():
    titles = [unicode_scripts(quantity.title) for quantity in SWEPT.values()]
    topics = [topic for topic, _ in itertools.groupby(quantity.topic for quantity in SWEPT.values())]
    assert len(set(titles)) == len(titles) and len(set(topics)) == len(topics) > 5


@pytest.mark.parametrize("shift", [-10, -6, -3, 5])
def test_a_lower_order_term_is_not_taken_for_a_logarithm(shift):
    x = np.linspace(50, 250, 9)
    assert fits(x, x + shift)[0].growth is Growth.POWER
    assert fits(x, x * np.log(x) + shift)[0].growth is Growth.POWER_LOG
