"""All that the user chose, as one immutable value: saved, undone, sent to a worker, shown as a slide."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import count
from types import MappingProxyType
from typing import Any, Literal

from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import AS_TIME, Settings
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.metrics.choices import METRIC, OF_THE_METRIC, Kind
from ricci_gui.engine.models import find_model, from_rule, imported
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.support.parameters import (
    Data,
    Named,
    Number,
    Parameter,
    Scope,
    Values,
    named,
    pick,
    read_changes,
    read_values,
)
from ricci_gui.plots.tabs import TABS, composed
from ricci_gui.plots.tabs.declaration import TAB_KEY, Subject, Tab

PLOTS = Named(
    "plots",
    "plots",
    "Which of the tab's plots to show, by their numbers: 2, or 1,3.",
    None,
    blank="all",
    scope=Scope.OPTIONS,
    is_viewpoint=True,
)
SELECTED = Parameter(
    "selected",
    "selected",
    "The result that the inspector explains.",
    None,
    blank="none",
    scope=Scope.OPTIONS,
    is_viewpoint=True,
    is_lasting=True,
)
OPTIONS = (*(option for tab in TABS.values() for option in tab.options), PLOTS, SELECTED)
SHARED = (*Settings.parameters(), *OPTIONS)  # what every model has
MOST_COLUMNS = 6  # of the composed figure
FIRST_TAB = next(iter(TABS.values()))
_VIEWS = {tab.view.name for tab in TABS.values() if tab.view}


@dataclass(frozen=True)
class Pin:
    """A result that stays on the plots as a ghost."""

    name: str
    state: Document


class SlideKind(StrEnum):
    PLOTS = "plots"
    RULE = "rule"  # the plots, beside the text of the rule
    TEXT = "text"  # the title and the caption alone


@dataclass(frozen=True)
class Slide:
    title: str
    caption: str
    sliders: tuple[Parameter, ...]  # those that stay live on stage
    state: Document
    kind: SlideKind = SlideKind.PLOTS


@dataclass(frozen=True, kw_only=True)
class View:
    """How the user has changed some plots."""

    shown: Mapping[str, bool] = field(default_factory=dict)  # legend entries that the user toggled
    logs: Mapping[str, bool] = field(default_factory=dict)  # by `Panel.key`
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # likewise
    looks: Mapping[str, str] = field(default_factory=dict)  # typed labels, colours and dashes, by `look_key`


def look_key(name: str, aspect: Literal["title", "x", "y", "label", "colour", "dash"]) -> str:
    """Of a panel by its name, or of an item by its key."""
    return f"{name}:{aspect}"


@dataclass(frozen=True)
class Part:
    """One plot of some state, as a panel of the composed figure."""

    name: str  # under which the figure keeps its view of it
    state: Document
    plot: str  # the panel's name on that state's tab
    width: int = 1  # in columns


@dataclass(frozen=True)
class Composition(View):
    """A figure whose panels come from different chains and settings."""

    parts: tuple[Part, ...] = ()
    columns: int = 2
    shares_x: bool = False
    shares_y: bool = False
    shares_legend: bool = True

    def with_part(self, state: Document, plot: str) -> Composition:
        used = {part.name for part in self.parts} | {
            key.partition(":")[0] for key in (*self.looks, *self.ranges, *self.logs)
        }
        name = next(name for name in (f"part {number}" for number in count(1)) if name not in used)
        return replace(self, parts=(*self.parts, Part(name, state, plot)))


@dataclass(frozen=True)
class Document(Subject, View):
    settings: Settings = field(default_factory=Settings)
    options: Values = field(default_factory=lambda: MappingProxyType(read_values(OPTIONS, {})))
    tab: Tab = FIRST_TAB
    pins: tuple[Pin, ...] = ()
    slides: tuple[Slide, ...] = ()
    composition: Composition = field(default_factory=Composition)
    paper: Values = field(default_factory=dict)  # the style in which it was last exported

    @staticmethod
    def of(model: Model | str, /, **parameters: Any) -> Document:
        """A name is looked up in the gallery."""
        found = find_model(model) if isinstance(model, str) else model
        return Document(found, MappingProxyType(read_values(found.parameters, parameters)))

    def chain(self) -> Chain:
        return self.model.chain(self.parameters)

    def analysis(self) -> Analysis:
        return Analysis(self.chain(), self.settings)

    def with_model(self, model: Model | str, /, **parameters: Any) -> Document:
        lasting = {parameter.full_name: self.value(parameter) for parameter in SHARED if parameter.is_lasting}
        fresh = Document.of(model, **parameters).assign(lasting)
        tab = FIRST_TAB if self.is_composing else self.tab
        return self.showing(replace(fresh, tab=tab, shown=self.shown, pins=self.pins))

    def with_rule(self, model: Model) -> Document:
        """The same study of a rewritten rule. A slider stays where it was, unless its default is another."""
        defaults = {parameter.name: parameter.default for parameter in self.model.parameters}
        same = [p.name for p in model.parameters if defaults.get(p.name) == p.default]
        values = model.nearest({name: self.parameters[name] for name in same})
        settings = replace(self.settings, pair=None, patient=False)
        return replace(self, model=model, parameters=MappingProxyType(values), settings=settings)

    def with_parameters(self, changes: Values) -> Document:
        given = read_changes(self.model.parameters, changes)
        changed = {name: value for name, value in given.items() if value != self.parameters[name]}
        if not changed:
            return self
        settings = replace(self.settings, patient=False)
        of_the_states = (p.name for p in self.model.parameters if p not in OF_THE_METRIC)
        if any(
            isinstance(changed.get(name), int | Data) for name in of_the_states
        ):  # the states may be others now
            settings = replace(settings, pair=None)
        return replace(self, parameters=MappingProxyType({**self.parameters, **changed}), settings=settings)

    def with_settings(self, changes: Values) -> Document:
        return replace(self, settings=self.settings.changed(changes))

    def with_options(self, changes: Values) -> Document:
        given = read_changes(OPTIONS, changes)
        stale = {} if _VIEWS.isdisjoint(given) else {PLOTS.name: None}
        return replace(self, options=MappingProxyType({**self.options, **stale, **given}))

    def with_tab(self, tab: Tab | str) -> Document:
        found = TABS[pick(tab, TABS, "view")] if isinstance(tab, str) else tab
        return self if found is self.tab else replace(self, tab=found).with_value(PLOTS, None)

    def declaration(self, name: str) -> Parameter:
        """The model's own name wins. A prefix, as in "settings.K", reaches any other."""
        return named(name, (*self.model.parameters, *SHARED))

    def has_set(self, parameter: Parameter) -> bool:
        """Whether it is away from its default. A count of steps may be set as a time."""
        time = AS_TIME.get(parameter)
        return self.value(parameter) != parameter.default or (time is not None and self.has_set(time))

    def with_value(self, parameter: Parameter, value: Any) -> Document:
        change = {
            Scope.MODEL: self.with_parameters,
            Scope.SETTINGS: self.with_settings,
            Scope.OPTIONS: self.with_options,
        }
        return change[parameter.scope]({parameter.name: value})

    def assign(self, changes: Values) -> Document:
        """Apply NAME=VALUE pairs, from a shell or from a remedy."""
        document = self
        values = {}
        for name, value in changes.items():
            if name == TAB_KEY or (name == "tab" and name not in self.parameters):
                document = document.with_tab(value)
            else:
                values[self.declaration(name)] = value
        # In the order of their declarations, since a change may reset some later ones.
        for parameter in sorted(values, key=(*self.model.parameters, *SHARED).index):
            document = document.with_value(parameter, values[parameter])
        return document

    def state(self) -> Document:
        """What a slide or a figure holds: all that is on its tab."""
        return replace(self, slides=(), composition=self.composition if self.is_composing else Composition())

    def showing(self, state: Document) -> Document:
        """With another state in the window. The slides stay, as does the figure unless that is the state."""
        composition = state.composition if state.is_composing else self.composition
        return replace(state, slides=self.slides, composition=composition)

    @property
    def is_composing(self) -> bool:
        return self.tab is composed.TAB

    @property
    def view(self) -> View:
        """Of the plots that are on its tab."""
        return self.composition if self.is_composing else self

    def with_view(self, **changes: Any) -> Document:
        return self.with_composition(**changes) if self.is_composing else replace(self, **changes)

    def with_composition(self, **changes: Any) -> Document:
        return replace(self, composition=replace(self.composition, **changes))

    def with_look(self, key: str, value: str) -> Document:
        """An empty value brings back the program's own."""
        looks = {**self.view.looks, key: value}
        return self.with_view(looks={key: value for key, value in looks.items() if value})

    def as_part(self) -> Document:
        return replace(self.state(), paper={}).with_value(PLOTS, None)

    def inner_states(self) -> Iterator[Document]:
        parts: tuple[Pin | Slide | Part, ...] = (*self.pins, *self.slides, *self.composition.parts)
        return (part.state for part in parts)

    def pinned(self, name: str) -> Document:
        pin = Pin(name, Document(self.model, self.parameters, self.settings))
        return replace(self, pins=(*self.pins, pin))

    def data(self) -> Iterator[Data]:
        """Every imported file that the document refers to, and every rule of the user's."""
        if self.model.is_own and self.model.rule:
            yield self.model.rule
        yield from (value for value in self.parameters.values() if isinstance(value, Data))
        for state in self.inner_states():
            yield from state.data()

    @property
    def is_own(self) -> bool:
        """Whether it holds a chain of the user's."""
        return self.model.is_own or any(self.data()) or any(state.is_own for state in self.inner_states())

    def parameters_in_words(self) -> str:
        told = []
        for parameter in self.model.parameters:
            value = self.parameters[parameter.name]
            is_relevant = parameter.relevant(self.parameters)
            if isinstance(value, Data) and (is_relevant or parameter not in OF_THE_METRIC):
                told.append(value.name)
            elif value is None or not is_relevant or (parameter is METRIC and value == Kind.OWN):
                continue
            elif isinstance(parameter, Number):
                told.append(f"{parameter.symbol} = {value:.10g}")
            elif value != parameter.default and parameter.in_summary:
                told.append(parameter.symbol if value is True else f"{parameter.symbol} = {value}")
        return ", ".join(told)

    def summary(self) -> str:
        """The model and its parameters, in a few plain words."""
        title = "" if self.model.is_from_file else self.model.title
        return ", ".join(filter(None, (title, self.parameters_in_words())))


def first_document() -> Document:
    """The paper's first example, on the Overview."""
    return Document.of("forbidden_cube")


def from_file(data: Data) -> Document:
    if data.name.lower().endswith(from_rule.SUFFIX):
        return Document.of(from_rule.rule_model(data))
    return Document.of(imported.MODEL, file=data)
