"""From a document to its finished figure: the tab, the pins' ghosts, and the user's view of it."""

from collections import Counter
from dataclasses import replace

from ricci_gui.document import PLOTS, Document
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.plots.description import Figure, Note, Panel
from ricci_gui.scenes.forgiving import forgiving_analysis
from ricci_gui.scenes.ghosts import with_ghosts
from ricci_gui.scenes.limits import settled_axis


def _named_apart(panels: tuple[Panel, ...]) -> tuple[Panel, ...]:
    """So that each has its own zoom and its own log axes."""
    seen = Counter[str]()
    renamed = []
    for panel in panels:
        seen[panel.name] += 1
        is_first = seen[panel.name] == 1
        renamed.append(panel if is_first else replace(panel, name=f"{panel.name} {seen[panel.name]}"))
    return tuple(renamed)


def _as_viewed(document: Document, panel: Panel) -> Panel:
    toggled = document.shown
    items = (replace(item, shown=toggled[item.key]) if item.key in toggled else item for item in panel.items)
    panel = replace(panel, items=tuple(items))
    x = settled_axis(document, panel, "x")
    y = settled_axis(document, panel, "y", None if panel.is_picture else x.limits)
    return replace(panel, x=x, y=y)


def compose(document: Document, a: Analysis | None = None, remarks: tuple[Note, ...] = ()) -> Figure:
    if a is None:
        a, remarks = forgiving_analysis(document)
    figure = with_ghosts(document, document.tab.figure(document, a))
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
