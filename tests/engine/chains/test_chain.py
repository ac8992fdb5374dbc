"""The core of a chain, its capabilities, and the kernel that chains share."""

import numpy as np
import pytest

import ricci_gui as ricci
from ricci_gui.engine.chains.asking import ask, listing_of
from ricci_gui.engine.chains.capabilities import HasDobrushin, HasMixingTime, HasRecursion
from ricci_gui.engine.chains.chain import SteppedChain
from ricci_gui.engine.markov import spectrum


def test_a_new_chain_must_say_what_it_is():
    class Silent(SteppedChain):
        def stepper(self):
            return ricci.model("cycle").stepper()

    with pytest.raises(TypeError, match=r"is_reversible.*least_distance.*structure.*time"):
        Silent()


def test_a_capability_comes_from_the_chain_its_listing_or_its_kernel():
    chain = ricci.model("ising_graph", rows=2, columns=2)
    assert ask(chain, HasDobrushin) is chain
    assert ask(chain, HasRecursion) is listing_of(chain)
    assert ask(chain, HasMixingTime) is listing_of(chain).kernel
    for name, capability, reason in (
        ("cycle", HasDobrushin, "only spin models"),
        ("autoregression", HasMixingTime, "continuous"),
        ("ising_1d", HasMixingTime, "too many states"),
    ):
        with pytest.raises(ricci.Unavailable, match=reason):
            ask(ricci.model(name), capability)


def test_another_metric_recomputes_nothing_of_the_kernel(monkeypatch):
    P = np.random.default_rng(0).dirichlet(np.ones(5), 5)
    hops = ricci.from_matrix(P)
    first = ricci.report(hops)
    monkeypatch.setattr(spectrum, "all_eigenvalues", None)
    line = ricci.from_matrix(P, metric="position")
    second = ricci.report(line)
    assert line.kernel is hops.kernel and second["absolute_spectral_gap"] == first["absolute_spectral_gap"]
    assert second["kappa"][1] != first["kappa"][1]


def test_kernels_with_the_same_entries_in_other_places_are_not_shared():
    forward = ricci.from_matrix([[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])
    backward = ricci.from_matrix([[0.5, 0, 0.5], [0.5, 0.5, 0], [0, 0.5, 0.5]])
    assert backward.matrix[0, 2] == 0.5 and forward.matrix[0, 2] == 0
