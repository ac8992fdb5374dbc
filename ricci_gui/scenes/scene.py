"""All that the window shows of one document."""

from collections.abc import Mapping
from dataclasses import dataclass

from ricci_gui.document import PLOTS, SELECTED, Document
from ricci_gui.engine.analysis.analysis import Analysis
from ricci_gui.engine.chains.asking import listing_of
from ricci_gui.engine.chains.chain import Notice, Time
from ricci_gui.engine.chains.continuous import Skeleton
from ricci_gui.engine.support.errors import Unavailable, attempt
from ricci_gui.plots.description import Figure
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.plots.tabs import geometry
from ricci_gui.plots.tabs.declaration import Hint, Hints
from ricci_gui.plots.tabs.hints import chain_hints, metric_hints, step_hints, with_times
from ricci_gui.scenes.compose import compose
from ricci_gui.scenes.explaining import Explanation, explain
from ricci_gui.scenes.forgiving import forgiving_analysis
from ricci_gui.scenes.typed_table import MOST_STATES
from ricci_gui.scenes.words import facts


@dataclass(frozen=True)
class Scene:
    document: Document
    figure: Figure
    method: str
    facts: str
    states: int | None
    time: Time
    notices: tuple[Notice, ...]
    hints: Hints
    explanation: Explanation | None
    curvatures: Mapping[frozenset[str], float]  # of each edge, by its ends' names, while a graph is drawn


def _hints(document: Document, a: Analysis, figure: Figure) -> Hints:
    plots = {str(number): unicode_scripts(title) for number, title in enumerate(figure.titles, 1)}
    hints = chain_hints(a) | metric_hints(document) | {PLOTS: Hint(names=plots, is_used=len(plots) > 1)}
    if document.tab.needs_curve:
        hints |= step_hints(a, figure.last_k or a.last_k)
    return with_times(a, hints | document.tab.hints(document, a))


def is_drawing(document: Document) -> bool:
    return document.tab is geometry.TAB and document.value(geometry.VIEW) == "draw"


def _curvatures(a: Analysis) -> dict[frozenset[str], float]:
    """Of the moves, which under some metrics are not the pairs that `edges` lists."""
    chain = attempt(listing_of, a.chain)
    if isinstance(chain, Unavailable) or chain.size > MOST_STATES or isinstance(chain, Skeleton):
        return {}
    moves = chain.kernel.powers.moves
    names = [frozenset(str(chain.labels[end]) for end in move) for move in moves.tolist()]
    return dict(zip(names, chain.pairs.kappas_of(moves, a.cursor).tolist(), strict=True))


def trace_curve(document: Document) -> None:
    """The costly part of a scene, which the chain then remembers."""
    chain = document.analysis().chain
    if isinstance(chain, Skeleton) and document.tab.has_tail_bounds:
        chain.trace_beside_uniformised()
    chain.curve(0)


def scene_of(document: Document, explained: bool = False) -> Scene:
    a, remarks = forgiving_analysis(document)
    figure = compose(document, a, remarks)
    return Scene(
        document,
        figure,
        method=a.curve.method if document.tab.needs_curve else "",
        facts=facts(a.chain),
        states=a.chain.count(),
        time=a.chain.time,
        notices=a.chain.provenance.notices,
        hints=_hints(document, a, figure),
        explanation=explain(a, document.value(SELECTED)) if explained else None,
        curvatures=_curvatures(a) if is_drawing(document) else {},
    )
