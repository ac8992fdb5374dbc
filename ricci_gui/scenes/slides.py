"""What a slide shows beside its plots, on stage and in the exported PDF alike."""

from ricci_gui.document import Document, Slide, SlideKind
from ricci_gui.engine.models.from_rule import text_of
from ricci_gui.engine.rules.syntax import without_docstring
from ricci_gui.engine.studies.table import Row
from ricci_gui.plots.description import Figure
from ricci_gui.plots.tabs import bounds
from ricci_gui.scenes.words import heading

_MOST_UNCHOSEN_ROWS = 9


def subject_of(state: Document) -> str:
    """The chain that a slide is about. A composed figure names its own."""
    return "" if state.is_composing else heading(state)


def rule_on(slide: Slide) -> str:
    rule = slide.state.model.rule
    return without_docstring(text_of(rule)) if rule and slide.kind is SlideKind.RULE else ""


def rows_on_stage(state: Document, figure: Figure) -> tuple[Row, ...]:
    """Those that the user chose, or else a few of the main results that apply."""
    if state.value(bounds.ROWS):
        return figure.rows
    main = {row.result.key: row for row in figure.rows if row.result.is_main and row.reason is None}
    return tuple(main.values() or figure.rows)[:_MOST_UNCHOSEN_ROWS]
