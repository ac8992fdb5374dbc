"""The best metric that can be found: its lengths, and what it does to the bounds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.quantities import value_of
from ricci_gui.engine.analysis.settings import EPSILON, FORMULA, OBSERVABLE, STATE
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.chains.chain import Chain, Time
from ricci_gui.engine.chains.continuous import ContinuousChain
from ricci_gui.engine.chains.listed import ListedChain
from ricci_gui.engine.metrics.best import Found, Profile, best_metric_at_rest
from ricci_gui.engine.metrics.choices import METRIC, SEARCHED_STEPS, Kind, own_name, split
from ricci_gui.engine.metrics.choosing import offered
from ricci_gui.engine.studies.comparison import compared, in_own_metric, scores
from ricci_gui.engine.support.errors import InputError, Pending, Remedy, Unavailable, attempt
from ricci_gui.engine.support.values import Value, number_text
from ricci_gui.plots.description import Alternative, Axis, Comparison, Dots, Figure, Line, Note, Panel
from ricci_gui.plots.markup import literal
from ricci_gui.plots.palette import SERIES
from ricci_gui.plots.series import absent, told
from ricci_gui.plots.tabs import state_graph
from ricci_gui.plots.tabs.declaration import Subject, Tab

_TITLE = "The best metric"
_WIDE = 30  # lengths that span more get a logarithmic axis
_MOST_DOTS = 3_000
_MOST_MARKED = 40
_UNSEEN, _LEAST_PLACES = 1e-3, 15
_MORE_STEPS = 4


def _length_axis(lengths: np.ndarray, label: str = "length") -> Axis:
    is_wide = lengths.max() > _WIDE * lengths.min()
    return Axis(label, log=is_wide, limits=None if is_wide else (0, 1.1 * lengths.max()))


def _place_axis(profile: Profile) -> Axis:
    """If the lengths settle after the first few places, it ends soon after those."""
    lengths = np.array(list(profile.lengths.values()))
    differing = np.flatnonzero((np.abs(lengths / lengths[:, -1:] - 1) > _UNSEEN).any(axis=0))
    count = max(2 * int(differing.max(initial=0)), _LEAST_PLACES)
    limits = (profile.places[0], profile.places[count]) if count < len(profile.places) else None
    return Axis(profile.title, limits=limits, whole=True)


def _profile_panel(profile: Profile) -> Panel:
    lines = [
        Line(
            key=name,
            label=name,
            x=profile.places,
            y=lengths,
            colour=colour,
            marked=len(lengths) <= _MOST_MARKED,
        )
        for (name, lengths), colour in zip(profile.lengths.items(), SERIES, strict=False)
    ]
    y = _length_axis(np.concatenate(list(profile.lengths.values())))
    return Panel("lengths", "The lengths that were found", _place_axis(profile), y, tuple(lines))


def _dots(x: np.ndarray, y: np.ndarray) -> tuple[Dots]:
    x, y = np.unique(np.c_[x, y.astype(np.float32)], axis=0).T
    kept = slice(None, None, 1 + len(x) // _MOST_DOTS)
    sizes = np.full(len(x[kept]), 7.0 if len(x) < 100 else 3.0)
    return (Dots(key="lengths", x=x[kept], y=y[kept], sizes=sizes, colour="blue"),)


def _listed_panels(own: ListedChain, chain: ListedChain) -> Iterator[Panel]:
    moves = chain.kernel.powers.moves
    pairs = chain.metric.graph().ends
    lengths = chain.metric.between(moves)
    if own.levels:
        x = Axis(own.levels.title, whole=True)
        dots = _dots(own.levels.values[moves].min(axis=1), lengths)
        yield Panel("lengths", "The length of each move", x, _length_axis(lengths), dots)
    has_shortcuts = len(pairs) > len(moves)
    is_telling = own.metric.line_order() is None and not (has_shortcuts and np.ptp(lengths) < _UNSEEN)
    if is_telling and len(moves) <= state_graph.MOST_DRAWN_EDGES:
        yield state_graph.length_map(chain, moves, lengths)
    if has_shortcuts:
        found = chain.metric.graph().length
        dots = _dots(own.metric.between(pairs), found)
        x = Axis("distance in the model's own metric")
        yield Panel("shortcuts", "Pairs with a length of their own", x, _length_axis(found), dots)


def _listing(chain: Chain) -> ListedChain:
    return chain.uniformised if isinstance(chain, ContinuousChain) else listing_of(chain)


def _panels(own: Chain, found: Found) -> tuple[Panel, ...]:
    if found.profile:
        return (_profile_panel(found.profile),)
    listing = attempt(_listing, found.chain)
    panels = (
        ()
        if isinstance(listing, Unavailable) or listing.size == 1
        else tuple(_listed_panels(_listing(own), listing))
    )
    return panels or (Panel("lengths", _TITLE, message="The model's own metric is the best that was found."),)


def _lengths(found: Found) -> Iterable[Sequence[Any]]:
    """Of a listed chain, as a file that can be chosen as the metric."""
    if profile := found.profile:
        yield profile.title, *profile.lengths
        yield from zip(
            profile.places.tolist(), *(row.tolist() for row in profile.lengths.values()), strict=True
        )
    elif isinstance(listing := attempt(_listing, found.chain), ListedChain):
        graph = listing.metric.graph()
        yield "source", "target", "length"
        for (x, y), length in zip(graph.ends.tolist(), graph.length.tolist(), strict=True):
            yield listing.labels[x], listing.labels[y], length


def _cells(chain: Chain, own: Chain, a: Analysis) -> tuple[str, ...]:
    found = attempt(scores, chain, own, a.settings)
    return tuple(
        told(found if isinstance(found, Unavailable) else found[name], "none") for name in compared(own)
    )


def _comparison(subject: Subject, own: Chain, a: Analysis, found: Found | Unavailable) -> Comparison:
    model = subject.model
    assert model.metric
    present = subject.value(model.metric)
    is_own = model.chain(subject.parameters) is own and present != Kind.BEST
    lines = []

    def add(title: str, name: str, cells: tuple[str, ...], is_taken: bool) -> None:
        changes = None if is_taken else METRIC.set_to(name)
        lines.append(Alternative(f"{title} (in use)" if is_taken else title, cells, changes))

    add("The model's own", own_name(model.metric), _cells(own, own, a), is_own)
    if Kind.DISCRETE in offered(own):
        try:
            discrete = model.chain({**subject.parameters, METRIC.name: Kind.DISCRETE.value})
            add("Discrete", Kind.DISCRETE.value, _cells(discrete, own, a), present == Kind.DISCRETE)
        except InputError:
            pass  # too many states for a table of distances
    if isinstance(found, Found):
        add("Found", Kind.BEST.value, _cells(found.chain, own, a), present == Kind.BEST)
    if all(line.changes for line in lines):
        add("Chosen", present, _cells(model.chain(subject.parameters), own, a), True)
    judge = in_own_metric(own, a.settings)
    truths = (told(value_of(judge, name), "not known") for name in compared(own)[1:])
    f = attempt(lambda: literal(judge.f.name))
    curvature = "curvature rate" if own.time is Time.CONTINUOUS else "κ_1"
    header = curvature, "gap", "mixing time", "variance" if isinstance(f, Unavailable) else f"variance of {f}"
    return Comparison(header, (*lines, Alternative("The truth", ("", *truths))))


def _shortfall(own: Chain, found: Found, name: str) -> tuple[Note, ...]:
    if found.is_near_the_ceiling:
        return ()
    low = number_text(found.kappa, toward=-1)
    high = number_text(found.ceiling, toward=1)
    text = f"The search stopped short: the largest {name} of any metric lies between {low} and {high}."
    can_step = own.time is not Time.CONTINUOUS and not own.is_reversible()
    more = Remedy(f"Try {_MORE_STEPS * found.K} steps", SEARCHED_STEPS.set_to(_MORE_STEPS * found.K))
    return (Note(text, (more,) if can_step else ()),)


def figure(subject: Subject, a: Analysis) -> Figure:
    model = subject.model
    if model.metric is None:
        return Figure((absent("lengths", _TITLE, Unavailable("this model has no choice of metric")),))
    own = model.in_own_metric(subject.parameters)
    steps = split(model.own_parameters, subject.parameters)[1].metric_steps
    found = attempt(best_metric_at_rest, own, steps)
    comparison = _comparison(subject, own, a, found)
    if isinstance(found, Unavailable):
        reason = Unavailable("the search is under way") if isinstance(found, Pending) else found
        return Figure((absent("lengths", _TITLE, reason),), comparison=comparison)
    name = "curvature rate" if own.time is Time.CONTINUOUS else f"κ_{{{steps}}}"
    stretch = found.chain.diameter().times(1 / found.chain.least_distance().low)
    numbers = (
        (f"{name} that was found", told(found.curvature, "")),
        ("ceiling for any metric", str(Value.at_most(found.ceiling))),
        ("longest over shortest distance", str(stretch)),
    )
    return Figure(
        _panels(own, found),
        numbers,
        remarks=_shortfall(own, found, name),
        comparison=comparison,
        data=lambda: _lengths(found),
    )


TAB = Tab(
    "metric",
    "Metric",
    figure,
    controls=(SEARCHED_STEPS, OBSERVABLE, STATE, FORMULA, EPSILON),
    occasional=(STATE,),
    needs_curve=False,
)
