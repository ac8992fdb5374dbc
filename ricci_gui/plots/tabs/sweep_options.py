"""What the Sweep tab is asked to vary, and to show."""

from dataclasses import dataclass
from functools import partial

from ricci_gui.engine.metrics.choices import OF_THE_METRIC
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.studies.sweep import variables
from ricci_gui.engine.support.parameters import Group, Named, Number, Parameter, Scope, declared
from ricci_gui.plots.tabs.declaration import view_choice

_named = partial(Named, default=None, scope=Scope.OPTIONS)
_values = partial(
    Parameter,
    symbol="values",
    help="A list such as 10,20,50, or low:high:count.",
    default=None,
    blank="auto",
    scope=Scope.OPTIONS,
)
SHOW = _named("show", "quantity", "The quantity to plot.", default="kappa_sum", is_lasting=True)
ALSO = _named("also", "also", "A second quantity on the same axes.", blank="none", is_lasting=True)
VARY = _named("vary", "against", "The parameter along the horizontal axis.", blank="auto")
VALUES = _values("values")
VARY_TOO = _named("vary_too", "and against", "A second parameter, for a phase diagram.", blank="none")
VALUES_TOO = _values("values_too")
RESCALE = Parameter(
    "rescale",
    "axis",
    "The horizontal axis, as a formula in k (or t) and the parameters: k/(N*log(N)).",
    None,
    blank="as it is",
    scope=Scope.OPTIONS,
)
VIEW = view_choice(
    "sweep_view",
    "One quantity, or for each value a whole curve: κ_k, the distance from π, or the tail of f.",
    "quantity",
    "curvature",
    "distance",
    "tail",
)


@dataclass(frozen=True)
class SweepOptions(Group):
    show: str = declared(SHOW)
    also: str | None = declared(ALSO)
    vary: str | None = declared(VARY)
    values: str | None = declared(VALUES)
    vary_too: str | None = declared(VARY_TOO)
    values_too: str | None = declared(VALUES_TOO)
    rescale: str | None = declared(RESCALE)


def first_number(model: Model) -> str:
    numbers = (item for item in variables(model).items() if isinstance(item[1], Number))
    return next(name for name, parameter in numbers if parameter not in OF_THE_METRIC)
