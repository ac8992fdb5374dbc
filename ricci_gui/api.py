"""The Python interface: thin wrappers that check their arguments and call the engine."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.curvature import with_tiny_kappas
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.chains.asking import listing_of, reversal_of
from ricci_gui.engine.chains.chain import STATIONARY, Chain
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import MOST_K, Curve
from ricci_gui.engine.importing.assembly import assemble
from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.importing.readers.contents import table_of
from ricci_gui.engine.importing.readers.graphs import from_networkx
from ricci_gui.engine.models import find_model
from ricci_gui.engine.studies.report import build_report
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Unavailable, quoted
from ricci_gui.storage import open_file


def model(name: str, /, **parameters: Any) -> Chain:
    """A chain from the gallery, such as `model("forbidden_cube", N=500, R=100)`."""
    return find_model(name).chain(parameters)


def from_matrix(
    P: Any, distance: Any = None, labels: Sequence[Any] | None = None, **choices: Any
) -> ListedChain:
    """A chain from an array, a sparse matrix or a data frame. `distance` is an n × n array."""
    if labels is None and hasattr(P, "columns") and set(P.index) == set(P.columns):
        labels, P = list(P.index), P[list(P.index)]
    table = None if distance is None else table_of(distance)
    return assemble(table_of(P, labels), ImportChoices().changed(choices), table)


def from_graph(G: Any, idleness: float = 0.5, weights: str = "ignore", **choices: Any) -> ListedChain:
    """The lazy walk on a networkx graph. `weights` is "ignore", "affinity" or "length"."""
    return assemble(
        from_networkx(G), ImportChoices().changed({"idleness": idleness, "weights": weights, **choices})
    )


def load(path: str | Path, /, **choices: Any) -> Chain:
    """The chain in a matrix or graph file, a saved document, or an exported figure."""
    return open_file(path).with_parameters(choices).chain()


def _numbers(given: Any, name: str) -> Array:
    try:
        numbers = np.atleast_1d(np.asarray(given, float))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a list of numbers, not {quoted(given)}") from error
    if numbers.ndim != 1 or not len(numbers) or not np.isfinite(numbers).all():
        raise InputError(f"{name} must be a list of finite numbers")
    return numbers


def _steps(k: Any) -> Array:
    steps = _numbers(k, "k")
    if (steps % 1).any() or steps[0] < 0 or steps[-1] > MOST_K or (np.diff(steps) <= 0).any():
        raise InputError("k must be increasing whole numbers, from 0 to 1e15")
    return steps.astype(np.int64)


def curvature(chain: Chain, k: Any = None) -> Curve:
    """κ_k = 1 − sup W1(P^k_x, P^k_y) / d(x, y) at each k; by default over a telling range.

    The result has the arrays `k`, `kappa`, `contraction` (1 − κ_k, to relative accuracy) and
    `exact`. Where `exact` is false they are the safe end of the bracket [`low`, `high`].
    """
    return with_tiny_kappas(
        chain, Analysis(chain).shown_curve() if k is None else chain.contraction(_steps(k))
    )


def edge_curvature(chain: Chain, k: int = 1) -> dict[tuple[Any, Any], float]:
    """κ_k(x, y) on a graph's own edges, or else on the pairs with no third state between them."""
    listing = listing_of(chain)
    kappa, labels = listing.pairs.kappas(int(_steps([k])[0])), listing.labels
    return {
        (labels[x], labels[y]): value
        for (x, y), value in zip(listing.pairs.edges().tolist(), kappa.tolist(), strict=True)
    }


def pair_sum(chain: Chain, x: Any, y: Any) -> float:
    """κ_Σ^c(x, y) = Σ_k (1 − κ_k(x, y)), from above, for two states by their labels."""
    listing = listing_of(chain)
    if listing.index(x) == listing.index(y):
        raise InputError("The two states must differ")
    return listing.pairs.own_sum((listing.index(x), listing.index(y)), chain.curve(0))


def reversal(chain: Chain) -> Chain:
    """The time reversal, on the support of π; for a symmetric sweep, a chain isometric to it."""
    return reversal_of(chain)


def _per_state(listing: ListedChain, given: Any, name: str) -> Array:
    if isinstance(given, Mapping):
        values = np.zeros(listing.size)
        values[[listing.index(label) for label in given]] = _numbers(list(given.values()), name)
        return values
    values = _numbers(given, name)
    if len(values) != listing.size:
        raise InputError(f"{name} has {len(values)} values, for {listing.size} states")
    return values


def _is_label(chain: Chain, start: Any) -> bool:
    return np.isscalar(start) or (isinstance(start, tuple) and start in listing_of(chain).labels)


def report(
    chain: Chain,
    k: Any = None,
    f: Any = None,
    t: Any = None,
    start: Any = None,
    burn_in: int = 0,
    length: int | None = None,
    K: int | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Every quantity and every bound, beside its truth, as data that is valid JSON.

    `f` is an observable's name or one value per state, `t` a list of deviations, and `start` the
    label of X_0 or its law (none: stationary). The average is over X_{burn_in+1}, …, X_length.
    `K` is the theorems' K (none: the best). Other settings include `formula` and `epsilon`.
    """
    settings |= {"burn_in": burn_in, "length": length, "K": K}
    has_values = f is not None and not isinstance(f, str)
    is_named = start is None or (isinstance(start, str) and start in (STATIONARY, *chain.start_names()))
    observable = initial = None
    try:
        if has_values or not is_named:
            chain = listing_of(chain)
    except Unavailable as reason:
        if has_values or not isinstance(start, str):
            raise InputError(f"f and start must be given by name: {reason}") from None
    if has_values:
        observable = listing_of(chain).tabulated("the given values", _per_state(listing_of(chain), f, "f"))
    else:
        settings["f"] = f
    if start is None or isinstance(start, str):
        settings["start"] = start
    elif _is_label(chain, start):
        settings["start"] = str(listing_of(chain).labels[listing_of(chain).index(start)])
    else:
        law = _per_state(listing_of(chain), start, "start")
        if law.min() < 0 or abs(law.sum() - 1) > 1e-6:
            raise InputError("start must be a state's label, or a law: numbers from 0 that sum to 1")
        initial = None if chain.has_several_classes() else listing_of(chain).start_from(law)
    steps, deviations = None if k is None else _steps(k), None if t is None else _numbers(t, "t")
    a = Analysis(chain, Settings().changed(settings), observable, initial)
    with jobs.with_effort(a.settings.effort):
        return build_report(a, steps, deviations)
