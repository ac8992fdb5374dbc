"""From a document to its finished figure: the tab, the pins' ghosts, and the user's view of it."""

from collections import Counter
from dataclasses import replace
from typing import Any, Literal

from ricci_gui.document import PLOTS, Composition, Document, Part, View, look_key
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.support.errors import InputError
from ricci_gui.plots import palette
from ricci_gui.plots.description import DASHES, SIDES, Figure, Item, Line, Note, Panel, Rule
from ricci_gui.plots.layout import Layout
from ricci_gui.plots.markup import literal
from ricci_gui.plots.series import CURSOR_KEY
from ricci_gui.plots.typeset import typed
from ricci_gui.scenes.arranging import distinctly_keyed, lettered, sharing
from ricci_gui.scenes.forgiving import forgiving_analysis
from ricci_gui.scenes.ghosts import with_ghosts
from ricci_gui.scenes.limits import settled_axis
from ricci_gui.scenes.words import heading


def _named_apart(panels: tuple[Panel, ...]) -> tuple[Panel, ...]:
    """So that each has its own zoom and its own log axes."""
    seen = Counter[str]()
    renamed = []
    for panel in panels:
        seen[panel.name] += 1
        is_first = seen[panel.name] == 1
        renamed.append(panel if is_first else replace(panel, name=f"{panel.name} {seen[panel.name]}"))
    return tuple(renamed)


def _restyled(view: View, item: Item) -> Item:
    """What a document holds may be anything, so an unknown colour or dash is passed over."""
    changes: dict[str, Any] = {}
    if item.key in view.shown:
        changes["shown"] = view.shown[item.key]
    if item.label and (label := view.looks.get(look_key(item.key, "label"))):
        changes["label"] = typed(label)
    if (colour := view.looks.get(look_key(item.key, "colour"))) in palette.CHOICES:
        changes["colour"] = colour
    if isinstance(item, Line | Rule) and (dash := view.looks.get(look_key(item.key, "dash"))) in DASHES:
        changes["dash"] = dash
    return replace(item, **changes) if changes else item


def _as_viewed(view: View, panel: Panel) -> Panel:
    def label(aspect: Literal["title", "x", "y"], usual: str) -> str:
        text = view.looks.get(look_key(panel.name, aspect))
        return usual if text is None else typed(text.strip())

    panel = replace(panel, items=tuple(_restyled(view, item) for item in panel.items))
    x = settled_axis(view, panel, "x")
    y = settled_axis(view, panel, "y", None if panel.is_picture else x.limits)
    if view.looks:
        x = replace(x, label=label("x", x.label))
        y = replace(y, label=label("y", y.label))
    return replace(panel, title=label("title", panel.title), x=x, y=y)


def _panel_of(part: Part) -> Panel:
    """Its title says whose it is, since its neighbours are other chains'."""
    try:
        panels = compose(part.state).panels
    except InputError as error:
        return Panel(part.name, "", message=literal(error.cause))
    panel = next((panel for panel in panels if panel.name == part.plot), None)
    if panel is None:
        return Panel(part.name, "", message="Its state no longer has this plot.")
    is_retitled = look_key(part.plot, "title") in part.state.looks
    items = tuple(replace(item, choose=None) for item in panel.visible() if item.key != CURSOR_KEY)
    title = (
        panel.title
        if is_retitled
        else heading(part.state)
        if panel.has_axes
        else f"{heading(part.state)}: {panel.title}"
    )
    return replace(panel, name=part.name, title=title, items=items, notes=())


def _composed(composition: Composition) -> Figure:
    panels = distinctly_keyed([_panel_of(part) for part in composition.parts])
    layout = Layout.flowing([part.width for part in composition.parts], composition.columns)
    panels = [_as_viewed(composition, panel) for panel in panels]
    for side, is_shared in zip(SIDES, (composition.shares_x, composition.shares_y), strict=True):
        panels = sharing(panels, layout, side, composition) if is_shared else panels
    panels = [replace(panel, has_legend=not composition.shares_legend) for panel in lettered(panels)]
    return Figure(tuple(panels), arrangement=layout)


def compose(document: Document, a: Analysis | None = None, remarks: tuple[Note, ...] = ()) -> Figure:
    if document.is_composing and document.composition.parts:
        return _composed(document.composition)
    if a is None:
        a, remarks = forgiving_analysis(document)
    figure = with_ghosts(document, a, document.tab.figure(document, a))
    figure = replace(
        figure,
        panels=_named_apart(figure.panels),
        titles=tuple(panel.title for panel in figure.panels),
        remarks=(*remarks, *figure.remarks),
    )
    wanted = (document.value(PLOTS) or "").replace(" ", "").split(",")
    if chosen := [panel for number, panel in enumerate(figure.panels, 1) if str(number) in wanted]:
        figure = figure.only(chosen)
    return replace(figure, panels=tuple(_as_viewed(document, panel) for panel in figure.panels))
