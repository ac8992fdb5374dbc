"""Axis ticks."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ricci_gui.plots.description import Axis
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.plots.ticks import fitting_ticks, ticks

DIGIT_WIDTH = 0.55  # in units of the font size


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis(limits=(-0.11, 0.21)), ["−0.1", "0", "0.1", "0.2"]),
        (Axis(limits=(0, 2), whole=True), ["0", "1", "2"]),
        (Axis(log=True, limits=(1e-9, 2)), ["10^{−8}", "10^{−6}", "10^{−4}", "10^{−2}", "1"]),
        (Axis(log=True, limits=(1, 30)), ["1", "2", "5", "10", "20"]),
    ],
)
def test_labels(axis, labels):
    assert [label for _, label in ticks(axis, 5)] == labels


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e9), st.floats(3, 9))
def test_every_axis_gets_a_few_ticks_inside_it(low, width, most):
    places = [at for at, _ in ticks(Axis(limits=(low, low + width)), most)]
    assert 2 <= len(places) <= 11 and low - 1e-6 * width <= places[0] < places[-1] <= low + 1.000001 * width


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e9), st.floats(4, 60))
def test_labels_never_collide(low, width, length):
    marks = fitting_ticks(Axis(limits=(low, low + width)), length, is_upright=False)
    for (left, first), (right, second) in pairwise(marks):
        digits = len(unicode_scripts(first + second))
        assert (right - left) / width * length >= DIGIT_WIDTH * digits / 2
