"""All that the user chose, as one immutable value: saved, undone, sent to a worker, shown as a slide."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

from ricci_gui.engine import models
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.analysis.settings import SETTINGS
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.importing.choices import HOW_TO_READ
from ricci_gui.engine.models.declaration import Model
from ricci_gui.engine.support.parameters import Choice, Data, Number, Parameter, Values, pick, read_values

TABS = ("overview", "curvature", "geometry", "mixing", "concentration", "mcmc", "sweep", "bounds")
OPTIONS = (
    Choice(
        "curvature_view",
        "show",
        "The curve, its distance from 1 on a log axis, or profiles over the levels.",
        "auto",
        ("auto", "curve", "contraction", "profiles"),
    ),
    Choice(
        "geometry_view",
        "show",
        "The state graph, one pair, a coupling, a map over levels, or Dobrushin's matrices.",
        "auto",
        ("auto", "graph", "pair", "coupling", "levels", "matrices"),
    ),
    Parameter("show", "quantity", "The quantity to plot.", "kappa_sum"),
    Parameter("also", "also", "A second quantity on the same axes.", None, blank="none"),
    Parameter("vary", "against", "The parameter along the horizontal axis.", None, blank="auto"),
    Parameter("values", "values", "A list such as 10,20,50, or low:high:count.", None, blank="auto"),
    Parameter("vary_too", "and against", "A second parameter, for a phase diagram.", None, blank="none"),
    Parameter("values_too", "values", "A list such as 10,20,50, or low:high:count.", None, blank="auto"),
    Parameter(
        "plots", "plots", "Which of the tab's plots to show, by their numbers: 2, or 1,3.", None, blank="all"
    ),
    Parameter("selected", "selected", "The result that the inspector explains.", None, blank="none"),
)
# These mean the same for every model, so they outlive a change of model.
_LASTING = ("epsilon", "risk", "seed", "replicas", "selected", "show", "also")


def _frozen(parameters: Sequence[Parameter], present: Values, changes: Values) -> Values:
    changed = read_values(parameters, changes)
    names = {pick(name, changed, "parameter") for name in changes}
    return MappingProxyType(
        {name: value if name in names else present.get(name, value) for name, value in changed.items()}
    )


@dataclass(frozen=True)
class Pin:
    """A result that stays on the plots as a ghost."""

    name: str
    state: Document


@dataclass(frozen=True)
class Slide:
    title: str
    caption: str
    sliders: tuple[str, ...]  # the parameters and settings that stay live on stage
    state: Document


@dataclass(frozen=True)
class Document:
    model_name: str
    parameters: Values
    settings: Values = field(default_factory=lambda: _frozen(SETTINGS, {}, {}))
    options: Values = field(default_factory=lambda: _frozen(OPTIONS, {}, {}))
    tab: str = "overview"
    shown: Mapping[str, bool] = field(default_factory=dict)  # legend entries that the user toggled
    logs: Mapping[str, bool] = field(default_factory=dict)  # by "panel:x" or "panel:y"
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # likewise
    pins: tuple[Pin, ...] = ()
    slides: tuple[Slide, ...] = ()

    @staticmethod
    def of(model: str, /, **parameters: Any) -> Document:
        found = models.find_model(model)
        return Document(found.name, _frozen(found.parameters, {}, parameters))

    @property
    def model(self) -> Model:
        return models.MODELS[self.model_name]

    def chain(self) -> Chain:
        return models.build(self.model_name, self.parameters)

    def analysis(self) -> Analysis:
        return Analysis(self.chain(), self.settings)

    def with_model(self, model: str, /, **parameters: Any) -> Document:
        lasting = {
            name: value for name, value in {**self.settings, **self.options}.items() if name in _LASTING
        }
        fresh = Document.of(model, **parameters).assign(lasting)
        return replace(fresh, tab=self.tab, shown=self.shown, pins=self.pins, slides=self.slides)

    def with_parameters(self, changes: Values) -> Document:
        parameters = _frozen(self.model.parameters, self.parameters, changes)
        if parameters == self.parameters:
            return self
        resized = any(
            isinstance(value, int | Data)
            for name, value in parameters.items()
            if value != self.parameters[name]
        )
        stale = {"patient": False} | ({"pair": None} if resized else {})
        return replace(self, parameters=parameters).with_settings(stale)

    def with_settings(self, changes: Values) -> Document:
        return replace(self, settings=_frozen(SETTINGS, self.settings, changes))

    def with_options(self, changes: Values) -> Document:
        stale = {"plots": None} if any(name.endswith("_view") for name in changes) else {}
        return replace(self, options=_frozen(OPTIONS, self.options, {**stale, **changes}))

    def with_tab(self, tab: str) -> Document:
        tab = pick(tab, TABS, "view")
        return self if tab == self.tab else replace(self, tab=tab).with_options({"plots": None})

    def declaration(self, name: str) -> Parameter:
        """Of a parameter, a setting or an option; the model's own comes first."""
        declared = {parameter.name: parameter for parameter in (*OPTIONS, *SETTINGS, *self.model.parameters)}
        return declared[pick(name, reversed(declared), "parameter")]

    def value(self, parameter: Parameter) -> Any:
        return (
            self.settings
            if parameter in SETTINGS
            else self.options
            if parameter in OPTIONS
            else self.parameters
        )[parameter.name]

    def with_value(self, parameter: Parameter, value: Any) -> Document:
        change = (
            self.with_settings
            if parameter in SETTINGS
            else self.with_options
            if parameter in OPTIONS
            else self.with_parameters
        )
        return change({parameter.name: value})

    def assign(self, changes: Values) -> Document:
        """Apply NAME=VALUE pairs, from a shell or from a remedy."""
        changes = dict(changes)
        document = self.with_tab(changes.pop("tab", self.tab))
        # In the order of their declarations, since a change may reset some later ones.
        order = (*self.model.parameters, *SETTINGS, *OPTIONS)
        for name in sorted(changes, key=lambda name: order.index(self.declaration(name))):
            document = document.with_value(self.declaration(name), changes[name])
        return document

    def state(self) -> Document:
        """What a slide or a figure holds."""
        return replace(self, slides=())

    def pinned(self, name: str) -> Document:
        return replace(
            self, pins=(*self.pins, Pin(name, Document(self.model_name, self.parameters, self.settings)))
        )

    def data(self) -> Iterator[Data]:
        """Every imported file that the document refers to."""
        yield from (value for value in self.parameters.values() if isinstance(value, Data))
        parts: tuple[Pin | Slide, ...] = (*self.pins, *self.slides)
        for part in parts:
            yield from part.state.data()

    def summary(self) -> str:
        """The model and its parameters, in a few plain words."""
        is_file = self.model_name == "imported"
        told = [] if is_file else [self.model.title]
        for parameter in self.model.parameters:
            value = self.parameters[parameter.name]
            if isinstance(value, Data):
                told.append(value.name)
            elif value is None or not parameter.relevant(self.parameters):
                continue
            elif isinstance(parameter, Number):
                told.append(f"{parameter.symbol} = {value:.10g}")
            elif value != parameter.default and parameter.name not in HOW_TO_READ:
                told.append(parameter.symbol if value is True else f"{parameter.symbol} = {value}")
        return ", ".join(told)


def first_document() -> Document:
    """The paper's Figure 1."""
    return replace(Document.of("forbidden_cube"), tab="curvature")
