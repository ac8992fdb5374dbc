"""What the user chooses about a chain, as opposed to the chain itself."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from ricci_gui.engine.curves.curve import MOST_K
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.parameters import (
    Group,
    Named,
    Number,
    Parameter,
    Scope,
    Values,
    declared,
)

_named = partial(Named, default=None, scope=Scope.SETTINGS)
_text = partial(Parameter, default=None, scope=Scope.SETTINGS)
_number = partial(Number, scope=Scope.SETTINGS)
_steps = partial(_number, default=None, low=1, high=MOST_K, whole=True, log=True, blank="auto")

OBSERVABLE = _named("f", "f", "The observable whose concentration is shown.", blank="auto")
STATE = _named("state", "state", "The state that an indicator or a distance refers to.", blank="first")
FORMULA = _text(
    "formula", "formula", "A function of the observable, which is written x: abs(x), x^2, x > 0.", blank="x"
)
CURSOR = _steps("k", "k", "The cursor: the number of steps for profiles, edge colours and the table.")
LAST_K = _steps("k_max", "last k", "Where the plots against k end.", low=2, is_rare=True)
THEOREM_K = _steps("K", "K", "The theorems' K, which must have κ_K > 0.", blank="best", is_rare=True)
EPSILON = _number(
    "epsilon",
    "ε",
    "The distance from π that defines the mixing time.",
    0.25,
    1e-6,
    0.49,
    log=True,
    is_lasting=True,
)
DEVIATION = _number(
    "t", "deviation t", "The deviation at which the table gives tails.", None, 0, 1e100, blank="auto"
)
START = _named("start", "start", "The state X_0.", blank="stationary")
BURN_IN = _steps("burn_in", "burn-in", "Steps left out of the average.", default=0, low=0, blank="")
LENGTH = _steps("length", "length", "The last step of the run; the average is over those after the burn-in.")
REPLICAS = _steps("replicas", "replicas", "How many runs to simulate.", low=2, high=10**5, is_lasting=True)
SEED = _number(
    "seed", "seed", "The seed of the simulation.", 0, 0, 10**9, whole=True, slider=(0, 100), is_lasting=True
)
ACCURACY = _number(
    "accuracy",
    "tolerance",
    "The planner's tolerance for the average.",
    None,
    1e-100,
    1e100,
    log=True,
    blank="auto",
)
RISK = _number(
    "risk",
    "risk δ",
    "The planner's chance of missing that tolerance.",
    0.05,
    1e-12,
    0.5,
    log=True,
    slider=(1e-6, 0.5),
    is_lasting=True,
)
PAIR = _text("pair", "pair", "The pair to follow, by the labels of its states: a; b.", blank="worst")
TIME_STEP = _number(
    "time_step",
    "time step h",
    "In continuous time, the step of the skeleton P_h. Every time is taken to the nearest multiple of it.",
    None,
    1e-100,
    1e100,
    log=True,
    blank="auto",
)

_time = partial(_number, default=None, low=0, high=1e100, blank="auto")
TIME = _time("time", "time t", "In continuous time, the cursor for profiles, edge colours and the table.")
LAST_TIME = _time("last_time", "last t", "In continuous time, where the plots against t end.")
THEOREM_TIME = _time(
    "theorem_time", "time Kh", "In continuous time, the theorems' K steps, as a time.", blank="best"
)
BURN_IN_TIME = _time(
    "burn_in_time", "burn-in time", "In continuous time, how long is left out of the average."
)
RUN_TIME = _time("run_time", "run time", "In continuous time, when the run ends.")
# A slider that changes the rates may change the step h. A time then stays what it is, and a count does not.
AS_TIME: dict[Any, Number] = {
    CURSOR: TIME,
    LAST_K: LAST_TIME,
    THEOREM_K: THEOREM_TIME,
    BURN_IN: BURN_IN_TIME,
    LENGTH: RUN_TIME,
}


def set_steps(count: Number, steps: int, step: float | None) -> dict[str, Any]:
    """The change to so many steps. If each takes the time `step`, it sets their time."""
    if step is None:
        return count.set_to(steps)
    time = float(f"{steps * step:.15g}")  # 0.3, and not 0.30000000000000004
    return AS_TIME[count].set_to(time)


@dataclass(frozen=True)
class Settings(Group):
    """None leaves the choice to the program."""

    f: str | None = declared(OBSERVABLE)
    state: str | None = declared(STATE)
    formula: str | None = declared(FORMULA)
    k: int | None = declared(CURSOR)
    k_max: int | None = declared(LAST_K)
    K: int | None = declared(THEOREM_K)
    epsilon: float = declared(EPSILON)
    t: float | None = declared(DEVIATION)
    start: str | None = declared(START)
    burn_in: int = declared(BURN_IN)
    length: int | None = declared(LENGTH)
    replicas: int | None = declared(REPLICAS)
    seed: int = declared(SEED)
    accuracy: float | None = declared(ACCURACY)
    risk: float = declared(RISK)
    pair: str | None = declared(PAIR)
    time_step: float | None = declared(TIME_STEP)
    time: float | None = declared(TIME)
    last_time: float | None = declared(LAST_TIME)
    theorem_time: float | None = declared(THEOREM_TIME)
    burn_in_time: float | None = declared(BURN_IN_TIME)
    run_time: float | None = declared(RUN_TIME)
    patient: bool = declared(jobs.SLOW_TRUTHS)

    def with_values(self, values: Values) -> Self:
        """A count of steps and its time replace each other."""
        changes = dict(values)
        for count, time in AS_TIME.items():
            if changes.get(time.name) is not None:
                changes[count.name] = count.default
            elif count.name in changes:
                changes[time.name] = None
        return replace(self, **changes)

    def in_steps(self, step: float) -> Self:
        """With each time as the nearest count of steps that take so long."""
        counts: dict[str, Any] = {}
        for count, time in AS_TIME.items():
            if (given := getattr(self, time.name)) is not None:
                counts[count.name] = round(min(max(given / step, count.low), count.high))
                counts[time.name] = None
        return replace(self, **counts) if counts else self

    @property
    def effort(self) -> float:
        return jobs.PATIENT if self.patient else jobs.USUAL
