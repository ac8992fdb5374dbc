"""Exports of many frames or pages: an animation, a talk, and the report on a chain."""

import io
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ricci_gui import storage
from ricci_gui.document import Document, Slide, SlideKind
from ricci_gui.engine.analysis.settings import CURSOR
from ricci_gui.engine.studies.sweep import spaced, varied
from ricci_gui.engine.studies.table import all_rows
from ricci_gui.engine.support import jobs
from ricci_gui.engine.support.errors import InputError
from ricci_gui.export.figure import all_text, draw, draw_table, picture
from ricci_gui.export.style import Style, preset
from ricci_gui.plots.description import Figure
from ricci_gui.plots.layout import Layout
from ricci_gui.plots.palette import colour
from ricci_gui.plots.tabs import TABS
from ricci_gui.plots.typeset import caption_mathtext, fonts_for, matplotlib_style, set_label
from ricci_gui.scenes.compose import compose
from ricci_gui.scenes.forgiving import forgiving_analysis
from ricci_gui.scenes.slides import rows_on_stage, rule_on, subject_of
from ricci_gui.scenes.words import definition_of, facts, filled, heading

FRAMES = 30
_MOST_FRAMES = 300
_A4 = (8.27, 11.69)
_ROWS_A_PAGE = 64
_RULE_SHARE = 0.36  # of a slide's width
_TEXT_COLUMNS, _TEXT_SIZE, _TEXT_POINTS = 72, 26, 220  # of a slide of text; the last for all its lines


def animation(document: Document, style: Style, through: str = "k") -> bytes:
    """A GIF through k or a parameter; `through` may give values, as in beta=0:2:40."""
    from PIL import Image

    name, _, text = through.partition("=")
    run = varied(document.model, document.parameters, name, text, FRAMES)
    parameter = run.parameter
    values = run.values
    if parameter is CURSOR and not text:
        values = spaced(replace(CURSOR, log=False), 1, forgiving_analysis(document)[0].last_k, FRAMES)
    if len(values) > _MOST_FRAMES:
        raise InputError(f"An animation has at most {_MOST_FRAMES} frames")
    frames = []
    for index, value in enumerate(values):
        jobs.checkpoint("Animation", index / len(values))
        state = document.with_value(parameter, value)
        try:
            figure = compose(state)
        except InputError:
            if text:
                raise
            continue  # the default range may pass a limit that another parameter sets
        title = f"{style.title}   {parameter.symbol} = {value}".lstrip()
        frames.append(
            Image.open(
                io.BytesIO(picture(figure, replace(style, title=title), "png", dpi=960 / style.width))
            ).convert("RGB")
        )
    if not frames:
        raise InputError(
            f"No value of {name} in its default range is valid: give the values, as in {name}=1:10"
        )
    out = io.BytesIO()
    frames[0].save(
        out,
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=[150] * (len(frames) - 1) + [1200],
        loop=0,
    )
    return out.getvalue()


def _bands(page: Any, *heights: float) -> Any:
    """The page in bands from top to bottom, with a margin at the sides."""
    page.get_layout_engine().set(w_pad=0.3, h_pad=0.08)
    return page.subfigures(len(heights), 1, height_ratios=heights)


def _bound(pages: Iterable[Any], stamp: str) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages

    out = io.BytesIO()
    with PdfPages(out, metadata={"Keywords": stamp}) as book:
        for page in pages:
            book.savefig(page)
    return out.getvalue()


def _text_slide(page: Any, title: str, text: str) -> None:
    lines = caption_mathtext(text, _TEXT_COLUMNS)
    size = min(_TEXT_SIZE, _TEXT_POINTS / (lines.count("\n") + 1))
    page.text(0.08, 0.72, caption_mathtext(title, 50), fontsize=38, va="bottom", in_layout=False)
    page.text(0.08, 0.65, lines, fontsize=size, va="top", linespacing=1.5, in_layout=False)


def _plot_slide(page: Any, slide: Slide, text: str, figure: Figure, style: Style) -> None:
    caption = caption_mathtext(text, 112)
    below = min(0.55 + 0.33 * (caption.count("\n") + 1), 3.5)
    style = replace(style, height=style.height - 0.75 - below)
    top, middle, bottom = _bands(page, 0.75, style.height, below)
    top.text(0.03, 0.4, caption_mathtext(slide.title), fontsize=28, va="center", in_layout=False)
    bottom.text(0.03, 0.92, caption, fontsize=18, va="top", in_layout=False)
    bottom.text(
        0.03, 0.04, set_label(subject_of(slide.state)), fontsize=13, color=colour("muted"), in_layout=False
    )
    if rule := rule_on(slide):
        left, middle = middle.subfigures(1, 2, width_ratios=(_RULE_SHARE, 1 - _RULE_SHARE))
        lines = rule.expandtabs(4).splitlines()
        size = min(16, 50 * style.height / len(lines), 108 * _RULE_SHARE * style.width / max(map(len, lines)))
        look = {"fontsize": size, "family": "DejaVu Sans Mono", "parse_math": False, "in_layout": False}
        left.text(0.08, 0.5, "\n".join(lines), va="center", **look)
        style = replace(style, width=(1 - _RULE_SHARE) * style.width)
    draw(middle, replace(figure, rows=rows_on_stage(slide.state, figure)), style)


def talk(document: Document) -> bytes:
    """The slides, as one PDF."""
    from matplotlib.figure import Figure as Page

    if not document.slides:
        raise InputError("There are no slides yet: add one first")
    style = replace(preset("slide", Layout.for_count(1)), font_size=16)
    prepared = []
    for index, slide in enumerate(document.slides):
        jobs.checkpoint("Slides", index / len(document.slides))
        figure = Figure() if slide.kind is SlideKind.TEXT else compose(slide.state)
        prepared.append((slide, filled(slide.caption, slide.state), figure))

    def pages() -> Iterator[Any]:
        for slide, text, figure in prepared:
            page = Page((style.width, style.height), layout="constrained")
            if slide.kind is SlideKind.TEXT:
                _text_slide(page, slide.title, text)
            else:
                _plot_slide(page, slide, text, figure, style)
            yield page

    texts = (slide.title + text + all_text(figure, style) for slide, text, figure in prepared)
    with matplotlib_style(style.font_size, fonts_for("".join(texts))[0]):
        return _bound(pages(), "")


def report(document: Document, with_data: bool = False) -> bytes:
    """The definition, the plots and the table of bounds."""
    from matplotlib.figure import Figure as Page

    reported = [tab for tab in TABS.values() if tab.place_in_report is not None]
    reported.sort(key=lambda tab: tab.place_in_report or 0)
    tabs = [compose(document.with_tab(tab)) for tab in reported]
    overview, *others = [figure for figure in tabs if any(not panel.message for panel in figure.panels)]
    rows = tuple(all_rows(forgiving_analysis(document)[0]))
    chain = document.chain()
    paragraphs = [] if document.model.is_from_file else [definition_of(document.model)]
    paragraphs += [
        f"{facts(chain)}.",
        *(notice.text for notice in chain.provenance.notices),
        f"Curvature: {forgiving_analysis(document)[0].curve.method}.",
        *(f"{title}: {text}" for title, text in overview.headline),
    ]
    style = Style(_A4[0], _A4[1] / 2, 9)

    def pages() -> Iterator[Any]:
        figures: list[Figure | None] = [None, overview, *others]
        for first in range(0, len(figures), 2):
            page = Page(_A4, layout="constrained")
            for half, figure in zip(
                _bands(page, 0.1, 1, 1, 0.1)[1:], figures[first : first + 2], strict=False
            ):
                if figure:
                    draw(half, figure, style)
                    continue
                lines = [set_label(line) for text in paragraphs for line in textwrap.wrap(text, 105)]
                half.text(0.07, 0.88, set_label(heading(document)), fontsize=15, in_layout=False)
                half.text(
                    0.07,
                    0.8,
                    "\n".join(lines[:22]),
                    fontsize=10.5,
                    va="top",
                    linespacing=1.5,
                    in_layout=False,
                )
            yield page
        for first in range(0, len(rows), _ROWS_A_PAGE):
            page = Page(_A4)
            draw_table(page, rows[first : first + _ROWS_A_PAGE], Style(*_A4, 7.5), _ROWS_A_PAGE + 1)
            yield page

    texts = [heading(document), *paragraphs, *(all_text(figure, style) for figure in tabs)]
    with matplotlib_style(style.font_size, fonts_for("".join(texts))[0]):
        return _bound(pages(), storage.stamp(document, with_data))
