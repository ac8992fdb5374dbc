"""A tab is declared once. The tab bar, the menus, the left panel, documents and exports follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import Settings
from ricci_gui.engine.chains.continuous import Skeleton
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.support.parameters import Choice, Parameter, Scope, Values
from ricci_gui.plots.description import Changes, Figure, Item
from ricci_gui.plots.in_time import figure_in_time

TAB_KEY = f"{Scope.OPTIONS}.tab"  # the change that turns to another tab


@dataclass(frozen=True)
class Subject:
    """What a tab is asked to show."""

    model: Model
    parameters: Values
    settings: Settings
    options: Values  # of every tab

    def value(self, parameter: Parameter) -> Any:
        if parameter.scope is Scope.SETTINGS:
            return getattr(self.settings, parameter.name)
        return (self.parameters if parameter.scope is Scope.MODEL else self.options)[parameter.name]


@dataclass(frozen=True)
class Hint:
    """What a control cannot know from its declaration."""

    stand_in: Any = None  # what its empty value comes to
    reach: tuple[float, float] | None = None  # the range that is worth dragging over
    names: Mapping[str, str] | None = None  # the values on offer, with their titles
    is_used: bool = True
    headings: Mapping[str, str] | None = None  # for each of the names, the group under which it stands
    step: float | None = None  # how long a step takes, if this count of steps is to be shown as a time


Hints = dict[Parameter, Hint]


@dataclass(frozen=True)
class Preset:
    title: str
    model: str
    changes: Changes


def _of_an_estimate(figure: Figure) -> Figure:
    def relabelled(item: Item) -> Item:
        return replace(item, label="exact for the estimate") if item.label == "exact" else item

    panels = (replace(panel, items=tuple(map(relabelled, panel.items))) for panel in figure.panels)
    return replace(figure, panels=tuple(panels))


@dataclass(frozen=True, eq=False)
class Tab:
    name: str  # in documents, and on the command line
    title: str
    build: Callable[[Subject, Analysis], Figure]
    controls: tuple[Parameter, ...]  # the settings and options in the left panel
    occasional: tuple[Parameter, ...] = ()  # those of them that show only where a hint says they are used
    view: Choice | None = None  # the option under the plots, which chooses among the tab's figures
    hints: Callable[[Subject, Analysis], Hints] = lambda subject, a: {}
    # Those that need no chain. They hold after an error too, when the control that mends it must show.
    early_hints: Callable[[Subject], Hints] = lambda subject: {}
    needs_curve: bool = True
    has_tail_bounds: bool = False  # which in continuous time need the curve of U too
    plays: bool = False  # whether a slide keeps the cursor k live
    place_in_report: int | None = None
    presets: tuple[Preset, ...] = ()
    # The options with which a pin's model is drawn. It raises `InputError` if that cannot be.
    options_for_pin: Callable[[Subject, Model], Values] = lambda subject, model: {}

    def figure(self, subject: Subject, a: Analysis) -> Figure:
        built = self.build(subject, a)
        if a.chain.provenance.estimate:
            built = _of_an_estimate(built)
        return figure_in_time(built, a.chain.step) if isinstance(a.chain, Skeleton) else built

    @property
    def options(self) -> tuple[Parameter, ...]:
        """Those that it declares for itself."""
        declared = (self.view, *self.controls)
        return tuple(parameter for parameter in declared if parameter and parameter.scope is Scope.OPTIONS)


def view_choice(name: str, help: str, *views: str) -> Choice:
    return Choice(name, "show", help, "auto", ("auto", *views), scope=Scope.OPTIONS, is_viewpoint=True)
