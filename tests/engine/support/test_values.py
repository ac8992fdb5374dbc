"""A number's text never claims more than is known."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ricci_gui.engine.support.values import Value


def read(text):
    return float(text.replace("−", "-").replace(",", ""))


@given(st.floats(1e-200, 1e200), st.sampled_from([1, -1]))
def test_a_bound_is_shown_on_its_safe_side(size, sign):
    number = sign * size
    upper = read(str(Value.at_most(number)).removeprefix("≤ "))
    lower = read(str(Value.at_least(number)).removeprefix("≥ "))
    assert lower - 1e-11 * size <= number <= upper + 1e-11 * size and upper - lower < 2e-3 * size


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Value.at_most(0.12341), "≤ 0.1235"),
        (Value.at_least(0.12349), "≥ 0.1234"),
        (Value.at_least(-0.12341), "≥ −0.1235"),
        (Value.between(0.12349, 0.56781), "0.1234 to 0.5679"),
        (Value.exact(0.12349), "0.1235"),
    ],
)
def test_texts(value, text):
    assert str(value) == text
