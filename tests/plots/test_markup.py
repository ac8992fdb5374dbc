"""What is mathematics in a label, and what is a word."""

import pytest

from ricci_gui.plots import markup


@pytest.mark.parametrize("word", ["rate_in", "k_max", "burn_in", "in_x"])
def test_a_name_with_an_underscore_is_a_word(word):
    assert markup.to_mathtext(word) == markup.to_html(word) == markup.unicode_scripts(word) == word


@pytest.mark.parametrize(
    ("label", "formula"),
    [
        ("κ_Σ^c", r"$\kappa _{\Sigma }^{c}$"),
        ("μ_1", r"$\mu _{1}$"),
        ("t_{mix}", r"$t_{\mathrm{mix}}$"),
        ("σ̂", r"$\hat{\sigma}$"),
    ],
)
def test_symbols_and_their_scripts(label, formula):
    assert markup.to_mathtext(label) == markup.to_latex(label) == formula
