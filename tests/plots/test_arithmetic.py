"""The plan of one pair, in fractions."""

import re
from fractions import Fraction

import numpy as np
import ot
import pytest
from scipy.sparse.csgraph import shortest_path

from ricci_gui.document import from_file
from ricci_gui.engine.support.parameters import Data
from ricci_gui.scenes.compose import compose

NAMES = "abcdef"


def plan_of(weights, k):
    lines = [f"{name},{','.join(map(repr, row))}" for name, row in zip(NAMES, weights.tolist(), strict=True)]
    data = Data.of("weights.csv", "\n".join([f",{','.join(NAMES)}", *lines]).encode())
    changes = {"read_as": "matrix", "tab": "geometry", "geometry_view": "plan", "k": k, "pair": "a; d"}
    return compose(from_file(data).assign(changes)).latex


def number(tex):
    return Fraction(re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", tex))


@pytest.mark.parametrize("seed", range(12))
def test_the_fractions_carry_one_law_onto_the_other_at_least_cost(seed):
    rng = np.random.default_rng(seed)
    weights = rng.integers(3, size=(6, 6)) * (rng.random((6, 6)) < 0.3) + np.eye(6, dtype=int)
    weights += np.roll(np.eye(6, dtype=int), 1, axis=1)
    k = 1 + seed % 2
    chain = np.array([[Fraction(int(weight), int(row.sum())) for weight in row] for row in weights])
    laws = np.linalg.matrix_power(chain, k)[[0, 3]]
    latex = plan_of(weights, k)

    moved = laws[0].copy()
    for source, target, mass in re.findall(r"^(\w) & (\w) & \$(.*?)\$", latex, re.MULTILINE):
        moved[NAMES.index(source)] -= number(mass)
        moved[NAMES.index(target)] += number(mass)
    assert (moved == laws[1]).all()
    distances = shortest_path(weights > 0, directed=False, unweighted=True)
    cost = number(re.search(r"\$W_1 = (.*?)\$", latex)[1])
    assert float(cost) == pytest.approx(ot.emd2(*laws.astype(float), distances))


def test_chances_that_are_no_fractions_are_marked_as_rounded():
    latex = plan_of(np.random.default_rng(0).random((6, 6)), 1)
    assert r"W_1 \approx" in latex and r"\frac" not in latex
