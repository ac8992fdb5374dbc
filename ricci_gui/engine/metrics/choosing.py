"""A chain in the metric that the user has chosen."""

from collections.abc import Callable

import numpy as np

from ricci_gui.engine.chains.asking import is_listable, listing_of, original_of
from ricci_gui.engine.chains.chain import Chain, Notice, Time
from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.chains.derived import Remeasured
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.importing import distances, readers
from ricci_gui.engine.markov.metric import Metric, line_metric
from ricci_gui.engine.metrics import given
from ricci_gui.engine.metrics.best import HasLengths, best_metric
from ricci_gui.engine.metrics.choices import METRIC, Kind, MetricChoices
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import InputError, Remedy, Unavailable

Measure = Callable[[ListedChain, list[Notice]], Metric]  # it may add notices
_KEEP_ITS_OWN = Remedy("Use the model's own metric", {METRIC.name: "auto"})
_LABELS_TRIED = 20  # for whether to offer Hamming's distance


def _names_of_its_own(chain: Chain) -> tuple[Kind, ...]:
    """A spin model is in Hamming's metric, which counts hops if a step updates one site."""
    if not isinstance(chain, HasLengths):
        return (Kind.OWN,)
    counts_hops = chain.time is Time.STEP and chain.count() is not None
    return (Kind.OWN, Kind.HOPS, Kind.HAMMING) if counts_hops else (Kind.OWN, Kind.HAMMING)


def offered(chain: Chain) -> tuple[Kind, ...]:
    """The metrics that a chain can take."""
    if isinstance(chain, ContinuousChain):
        return offered(chain.uniformised)
    if not is_listable(chain):
        return *_names_of_its_own(chain), *([Kind.BEST] if isinstance(chain, HasLengths) else [])
    has_words = not isinstance(chain, ListedChain) or given.are_words(chain.labels[:_LABELS_TRIED])
    return tuple(kind for kind in Kind if has_words or kind is not Kind.HAMMING)


def remeasured(chain: Chain, measure: Measure) -> Chain:
    if isinstance(chain, ContinuousChain):
        return ContinuousChain(listing_of(remeasured(chain.uniformised, measure)), chain.rate)
    original = original_of(chain)
    try:
        with jobs.with_effort(jobs.USUAL):
            listing = listing_of(original)
    except Unavailable as reason:
        raise InputError(f"This metric needs every state, and {reason.cause}", [_KEEP_ITS_OWN]) from None
    notices: list[Notice] = []
    metric = measure(listing, notices)
    if metric is listing.metric:
        return original
    return Remeasured(original, listing, metric, notices)


def _metric(choices: MetricChoices, chain: ListedChain, notices: list[Notice]) -> Metric:
    states = np.arange(chain.size)
    if choices.kind is Kind.TYPED:
        notices.append(Notice(f"In the length, x ≤ y give each end's {given.levels(chain)[0]}."))
        return given.typed(chain, choices.move_length, choices.metric_c)
    if choices.kind is Kind.POSITION:
        return line_metric(states)
    if choices.kind is not Kind.FILE:
        return {Kind.HOPS: given.hops, Kind.DISCRETE: given.discrete, Kind.HAMMING: given.hamming}[
            choices.kind
        ](chain)
    if choices.distance is None:
        raise InputError("This metric needs distances or edge lengths (distance=FILE)", [_KEEP_ITS_OWN])
    found = readers.read_distances(choices.distance)
    return distances.from_file(found, chain.labels, states, choices.closure, notices)


def measured(chain: Chain, choices: MetricChoices) -> Chain:
    if choices.kind is Kind.OWN and isinstance(chain, ContinuousChain):
        own = listing_of(original_of(chain.uniformised))
        return chain if own is chain.uniformised else ContinuousChain(own, chain.rate)
    if choices.kind in _names_of_its_own(original_of(chain)):
        return original_of(chain)
    if choices.kind is not Kind.BEST:
        return remeasured(chain, lambda listing, notices: _metric(choices, listing, notices))
    try:
        return best_metric(chain, choices.metric_steps).chain
    except Unavailable as reason:
        raise InputError(
            f"No best metric can be found: {reason.cause}", [*reason.remedies, _KEEP_ITS_OWN]
        ) from None
