"""Hints for the settings that several tabs share."""

from collections.abc import Iterable
from dataclasses import replace

from ricci_gui.engine.analysis.analysis import Analysis, round_up
from ricci_gui.engine.analysis.settings import (
    ACCURACY,
    AS_TIME,
    BURN_IN,
    CURSOR,
    DEVIATION,
    LAST_K,
    LENGTH,
    OBSERVABLE,
    START,
    STATE,
    THEOREM_K,
    TIME_STEP,
    Settings,
)
from ricci_gui.engine.chains.continuous import Skeleton
from ricci_gui.engine.chains.listed import ABOUT_A_STATE, ListedChain
from ricci_gui.engine.curves.curve import MOST_K
from ricci_gui.engine.metrics.choices import FILE_METRIC, METRIC, TITLES, Kind, split
from ricci_gui.engine.metrics.choosing import offered
from ricci_gui.engine.studies.planner import accuracy_of
from ricci_gui.plots.tabs.declaration import Hint, Hints, Subject

_FURTHER = 10  # how far a slider goes past the automatic value
_LONGER = 100
_STEPS_IN_A_TIME = 100  # any whole number will do, for a step that stands in for the real one


def _as_titles(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


def chain_hints(a: Analysis) -> Hints:
    """The chain's own names, and what became of its model's parameters."""
    chain = a.chain
    provenance = chain.provenance
    observables = chain.observable_names()
    is_listed = isinstance(chain, ListedChain)
    is_about_a_state = is_listed and (a.settings.f or observables[0]) in ABOUT_A_STATE
    in_time = Hint(is_used=False)
    if isinstance(chain, Skeleton):
        usual = chain.continuous.usual_step
        in_time = Hint(usual, (usual / _FURTHER, usual * _LONGER))
    return {
        TIME_STEP: in_time,
        OBSERVABLE: Hint(observables[0], names=_as_titles(observables)),
        STATE: Hint(
            names=_as_titles(chain.start_names() if is_about_a_state else ()), is_used=is_about_a_state
        ),
        **{parameter: Hint(reach=reach) for parameter, reach in provenance.reaches.items()},
        **{
            parameter: Hint(value, names=_as_titles(provenance.names.get(parameter, ())))
            for parameter, value in provenance.settled.items()
        },
        **{parameter: Hint(is_used=False) for parameter in provenance.unused},
    }


def metric_hints(subject: Subject) -> Hints:
    """The metrics that the model can take at its present size."""
    model = subject.model
    if model.metric is None:
        return {}
    kinds = offered(model.in_own_metric(subject.parameters))
    if model.metric is FILE_METRIC:
        names = [name for name in FILE_METRIC.options if name != Kind.HAMMING or Kind.HAMMING in kinds]
        return {FILE_METRIC: Hint(names={name: TITLES.get(name, name) for name in names})}
    implied = split(model.own_parameters, {**subject.parameters, METRIC.name: None})[1].kind
    return {METRIC: Hint(implied.value, names={kind.value: TITLES.get(kind, kind.value) for kind in kinds})}


def _usual(a: Analysis) -> Analysis:
    """A slider's range must not move with the slider."""
    return a.with_settings(replace(a.settings, k_max=None, length=None, burn_in=0))


def step_hints(a: Analysis, last: int) -> Hints:
    """`last` is where the figure's k ends."""
    return {
        CURSOR: Hint(a.cursor, (1, last)),
        LAST_K: Hint(last, (2, _FURTHER * _usual(a).last_k)),
        THEOREM_K: Hint(reach=(1, a.last_k)),
    }


def with_times(a: Analysis, hints: Hints) -> Hints:
    """In continuous time, every count of steps is shown as a time."""
    if not isinstance(a.chain, Skeleton):
        return hints
    return hints | {count: replace(hints.get(count, Hint()), step=a.chain.step) for count in AS_TIME}


def early_times(settings: Settings, hints: Hints) -> Hints:
    """Until a picture gives the time step, a time that is set must still show, since it may be at fault."""
    times = {count: getattr(settings, time.name) for count, time in AS_TIME.items()}
    longest = max(filter(None, times.values()), default=None)
    is_step_known = hints.get(CURSOR, Hint()).step is not None
    if longest is None or is_step_known:
        return {}
    return {
        count: Hint(step=(time or longest) / _STEPS_IN_A_TIME)
        for count, time in times.items()
        if getattr(settings, count.name) == count.default
    }


def run_hints(subject: Subject, a: Analysis) -> Hints:
    scale = round_up(a.deviation_scale)
    length = _usual(a).length
    return {
        START: Hint(names=_as_titles(a.chain.start_names())),
        LENGTH: Hint(a.length, (1, min(_LONGER * length, MOST_K))),
        BURN_IN: Hint(reach=(0, length)),
        ACCURACY: Hint(accuracy_of(a), (scale / _LONGER, _FURTHER * scale)),
        DEVIATION: Hint(reach=(0, _FURTHER * scale)),
    }
