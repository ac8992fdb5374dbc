"""The Python interface: thin wrappers that check their arguments and call the engine.

The examples follow `import ricci_gui as ricci`. Paulin 2016 is D. Paulin, Mixing and concentration by
Ricci curvature, J. Funct. Anal. 270.
"""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.curvature import with_tiny_kappas
from ricci_gui.engine.analysis.settings import AS_TIME, TIME, TIME_STEP, Settings
from ricci_gui.engine.chains.asking import listing_of, reversal_of
from ricci_gui.engine.chains.chain import STATIONARY, Chain, Time
from ricci_gui.engine.chains.continuous import ContinuousChain, in_steps
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.curves.curve import MOST_K, Curve
from ricci_gui.engine.importing.assembly import assemble
from ricci_gui.engine.importing.choices import ImportChoices
from ricci_gui.engine.importing.generators import chain_from, continuous_chain
from ricci_gui.engine.importing.readers.contents import Table, table_of
from ricci_gui.engine.importing.readers.graphs import from_networkx
from ricci_gui.engine.importing.readers.observed import from_lists
from ricci_gui.engine.metrics import best
from ricci_gui.engine.metrics.best import Found
from ricci_gui.engine.metrics.choices import SEARCHED_STEPS, MetricChoices, added_to, split
from ricci_gui.engine.metrics.choosing import measured, remeasured
from ricci_gui.engine.metrics.given import from_python
from ricci_gui.engine.models import find_model
from ricci_gui.engine.models.from_rule import raise_fault, rule_model, typed_rule
from ricci_gui.engine.studies.report import build_report
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.arrays import Array
from ricci_gui.engine.support.errors import InputError, Unavailable, quoted
from ricci_gui.engine.support.parameters import read_values
from ricci_gui.storage import open_file


def model(name: str, /, **parameters: Any) -> Chain:
    """A chain from the gallery. `ricci models` lists the names and their parameters.

    >>> ricci.model("cycle", N=5).count()
    5
    """
    return find_model(name).chain(parameters)


def _labelled(matrix: Any, labels: Sequence[Any] | None) -> Table:
    if labels is None and hasattr(matrix, "columns") and set(matrix.index) == set(matrix.columns):
        return table_of(matrix[list(matrix.index)], list(matrix.index))
    return table_of(matrix, labels)


def _imported(make: Callable[[ImportChoices], Chain], given: Mapping[str, Any]) -> Chain:
    own = ImportChoices.parameters()
    made_from, metric = split(own, read_values((*own, *added_to(own)), given))
    return measured(make(ImportChoices(**made_from)), metric)


def from_matrix(
    P: Any, distance: Any = None, labels: Sequence[Any] | None = None, **choices: Any
) -> ListedChain:
    """A chain from an n × n array, sparse matrix or data frame, whose row x holds the moves out of x.

    `distance` is an n × n array; by default the metric counts hops. `labels` are n distinct names.
    `choices` are the import choices of docs/files.md.

    >>> ricci.from_matrix([[0.7, 0.3], [0.1, 0.9]], labels=["wet", "dry"]).stationary().round(9).tolist()
    [0.25, 0.75]
    """
    table = None if distance is None else table_of(distance)
    return listing_of(_imported(lambda chosen: assemble(_labelled(P, labels), chosen, table), choices))


def from_generator(
    Q: Any, distance: Any = None, labels: Sequence[Any] | None = None, **choices: Any
) -> ContinuousChain:
    """A chain in continuous time, which jumps from x to y at rate Q(x, y). The diagonal may be left 0.

    The other arguments are those of `from_matrix`.

    >>> ricci.from_generator([[-3, 3], [1, -1]]).stationary().round(9).tolist()
    [0.25, 0.75]
    """
    table = None if distance is None else table_of(distance)
    chain = _imported(lambda chosen: continuous_chain(_labelled(Q, labels), chosen, table), choices)
    return cast(ContinuousChain, chain)


def from_sequences(sequences: Any, lag: int = 1, **choices: Any) -> ListedChain:
    """The chain that is estimated by counting moves: P(x, y) is the share of those from x that go to y.

    `sequences` is a list of sequences of states, or just one. A move spans `lag` observations of one
    sequence. None and NaN are missing observations. `choices` are the import choices of docs/files.md.

    >>> ricci.from_sequences([["a", "b", "a"], ["b", "b"]]).matrix.toarray().tolist()
    [[0.0, 1.0], [0.5, 0.5]]
    """
    try:
        listed = _as_list(sequences)
        is_one = isinstance(sequences, str) or not any(
            isinstance(item, Iterable) and not isinstance(item, str) for item in listed[:1]
        )
        found = from_lists([listed] if is_one else [*map(_as_list, listed)])
    except TypeError as error:
        raise InputError("sequences must be a list of lists of states, such as numbers or words") from error
    return listing_of(_imported(lambda chosen: assemble(found, chosen), choices | {"lag": lag}))


def _as_list(sequence: Any) -> list[Any]:
    """Of Python's own values."""
    return list(sequence.tolist() if hasattr(sequence, "tolist") else sequence)


def from_rule(text: str, /, **parameters: Any) -> Chain:
    """The chain of a rule, as in docs/rules.md, at the given values of its sliders.

    >>> rule = "N = slider(3, 1, 9)\\nstart = 0\\ndef step(x): return (x + bernoulli(0.5)) % N"
    >>> ricci.from_rule(rule, N=5).count()
    5
    """
    found = rule_model(typed_rule(textwrap.dedent(text)))
    raise_fault(found)
    return found.chain(parameters)


def from_graph(
    G: Any, idleness: float = 0.5, weights: str = "ignore", **choices: Any
) -> ListedChain | ContinuousChain:
    """The lazy walk on a networkx graph: P(x, x) = idleness, and the rest is shared among the neighbours.

    `weights` says what the edges' numbers are: "ignore", "affinity" (the shares) or "length" (the metric).
    With walk="continuous" it is the simple walk in continuous time, at rate 1.

    >>> import networkx as nx
    >>> ricci.from_graph(nx.path_graph(3)).matrix.toarray()[1].tolist()
    [0.25, 0.5, 0.25]
    """
    choices |= {"idleness": idleness, "weights": weights}
    chain = _imported(lambda chosen: chain_from(from_networkx(G), chosen), choices)
    return cast(ListedChain | ContinuousChain, chain)


def load(path: str | Path, /, **choices: Any) -> Chain:
    """The chain in a matrix, graph or rule file, a saved document, or an exported figure.

    >>> _ = Path("coin.csv").write_text(",heads,tails\\nheads,1,1\\ntails,1,3")
    >>> ricci.load("coin.csv", idleness=0.5).labels
    ['heads', 'tails']
    """
    document = open_file(path)
    raise_fault(document.model)
    return document.with_parameters(choices).chain()


def with_metric(chain: Chain, metric: Any, **choices: Any) -> Chain:
    """The same chain in another metric. Nothing that depends on the kernel alone is computed again.

    `metric` is a name of docs/metrics.md, such as "hops", "discrete", "hamming" or "best"; an n × n array; or
    {(x, y): length} for some pairs of labels, which gives their shortest-path metric.

    >>> cycle = ricci.model("cycle", N=4)
    >>> ricci.curvature(ricci.with_metric(cycle, "discrete"), [1]).kappa.tolist()
    [0.5]
    """
    if isinstance(metric, str):
        return measured(chain, MetricChoices().changed({**choices, "metric": metric}))
    return remeasured(chain, lambda listing, _: from_python(listing, metric))


def best_metric(chain: Chain, K: int = 1) -> Found:
    """The metric with the largest κ_K that a search or a closed form gives.

    The result has the `chain` in that metric, its κ_K as `kappa`, the `ceiling` that no metric can pass,
    and all its distances as the n × n array `distance`, which is None if the states cannot be listed.

    >>> found = ricci.best_metric(ricci.model("forbidden_cube", N=500, R=100))
    >>> round(found.kappa, 9), round(found.ceiling, 9)
    (0.002, 0.002)
    """
    return best.best_metric(chain, replace(SEARCHED_STEPS, name="K").read(K))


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


def _curve_in_time(chain: ContinuousChain, time: Any) -> Curve:
    if time is None:
        curve = Analysis(chain).shown_curve()
        return replace(curve, time=curve.k * chain.usual_step)
    times = _numbers(time, "time")
    if times[0] < 0 or (np.diff(times) <= 0).any():
        raise InputError("time must be increasing numbers, from 0")
    return chain.contraction_at(times)


def curvature(chain: Chain, k: Any = None, *, time: Any = None) -> Curve:
    """κ_k = 1 − sup W1(P^k_x, P^k_y) / d(x, y), at each of the increasing k (Paulin 2016, Definition 2.1).

    By default k runs until κ_k is near 1. The result has the arrays `k`, `kappa`, `contraction`
    (1 − κ_k, to relative accuracy) and `exact`, each with an entry for each k. Where `exact` is false
    they are the safe end of the bracket [`low`, `high`]. In continuous time give `time` in place of k; the
    result then has `time` too.

    >>> ricci.curvature(ricci.model("hypercube", N=2), [1, 2]).kappa.tolist()
    [0.5, 0.75]
    """
    if isinstance(chain, ContinuousChain):
        if k is not None:
            raise InputError("This chain runs in continuous time: give time=[…] in place of k")
        return _curve_in_time(chain, time)
    if time is not None:
        raise InputError("This chain runs in steps: give k in place of time")
    return with_tiny_kappas(
        chain, Analysis(chain).shown_curve() if k is None else chain.contraction(_steps(k))
    )


def edge_curvature(chain: Chain, k: int = 1) -> dict[tuple[Any, Any], float]:
    """κ_k(x, y) = 1 − W1(P^k_x, P^k_y) / d(x, y), by the labels of x and y (Paulin 2016, Definition 2.1).

    The pairs are a graph's own edges, or else those with no third state between them. In continuous time
    the value is the rate lim κ_t(x, y) / t, which on a graph is the Lin-Lu-Yau curvature.

    >>> ricci.edge_curvature(ricci.from_matrix([[0.75, 0.25], [0.5, 0.5]]))
    {(0, 1): 0.75}
    """
    if isinstance(chain, ContinuousChain):
        if k != 1:
            raise InputError("This chain runs in continuous time, so it has rates and no k")
        listing = chain.uniformised
        kappa = chain.edge_rates()
    else:
        listing = listing_of(chain)
        kappa = listing.pairs.kappas(int(_steps([k])[0]))
    labels = np.fromiter(listing.labels, object, listing.size)
    pairs = zip(*labels[listing.pairs.edges().T].tolist(), strict=True)
    return dict(zip(pairs, kappa.tolist(), strict=True))


def pair_sum(chain: Chain, x: Any, y: Any) -> float:
    """κ_Σ^c(x, y) = Σ_{k ≥ 0} (1 − κ_k(x, y)), from above, as in Paulin 2016, Theorem 3.15.

    x and y are two states, by their labels.

    >>> round(ricci.pair_sum(ricci.from_matrix([[0.75, 0.25], [0.25, 0.75]]), 0, 1), 9)
    2.0
    """
    listing = listing_of(chain)
    if listing.index(x) == listing.index(y):
        raise InputError("The two states must differ")
    return listing.pairs.own_sum((listing.index(x), listing.index(y)), chain.curve(0))


def reversal(chain: Chain) -> Chain:
    """The time reversal P*(x, y) = π(y) P(y, x) / π(x), on the support of π.

    For a sweep with a mirror symmetry it is a chain isometric to that.

    >>> turning = ricci.from_matrix([[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])
    >>> ricci.reversal(turning).matrix.toarray()[0].round(9).tolist()
    [0.5, 0.0, 0.5]
    """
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
    """Every quantity, and every bound of Paulin 2016 beside its truth, as data that is valid JSON.

    `f` is an observable's name or n values, `t` a list of deviations, and `start` the label of X_0 or
    its law (none: stationary). The average is over X_{burn_in+1}, …, X_length. `K` is the theorems' K
    (none: the best). Other settings include `formula` and `epsilon`. docs/scripting.md lists the keys.

    >>> found = ricci.report(ricci.from_matrix([[0.7, 0.3], [0.1, 0.9]]), f=[0, 1])
    >>> round(found["spectral_gap"], 9), found["mixing_time"]
    (0.4, 3)
    """
    settings |= {"burn_in": burn_in, "length": length, "K": K}
    chain = in_steps(chain, TIME_STEP.read(settings.get(TIME_STEP.name)))
    times = [time.name for time in AS_TIME.values() if settings.get(time.name) is not None]
    if times and chain.time is not Time.CONTINUOUS:
        raise InputError(f"{times[0]} needs a chain in continuous time")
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
    steps = None if k is None else _steps(k)
    deviations = None if t is None else _numbers(t, "t")
    a = Analysis(chain, Settings().changed(settings), observable, initial)
    if steps is None and TIME.name in times:
        steps = _steps([a.settings.k])
    with jobs.with_effort(a.settings.effort):
        return build_report(a, steps, deviations)
