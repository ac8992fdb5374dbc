"""Writes a document's figure in the format that a file's name asks for."""

from dataclasses import replace
from pathlib import Path

from ricci_gui import storage
from ricci_gui.document import Document
from ricci_gui.engine.support.errors import InputError, quoted
from ricci_gui.export import booklets, tables
from ricci_gui.export.figure import all_text, picture
from ricci_gui.export.pgfplots import pgfplots
from ricci_gui.export.script import script
from ricci_gui.export.style import Style
from ricci_gui.plots.description import Figure
from ricci_gui.plots.markup import beyond_pdflatex
from ricci_gui.plots.typeset import fonts_for
from ricci_gui.scenes.compose import compose
from ricci_gui.scenes.forgiving import forgiving_analysis

FORMATS = {
    ".pdf": "PDF",
    ".svg": "SVG",
    ".png": "PNG",
    ".csv": "Data as CSV",
    ".py": "matplotlib script",
    ".tex": "pgfplots or LaTeX",
    ".gif": "Animated GIF",
}


def check_format(path: str | Path) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS and suffix != ".graphml":
        raise InputError(
            f"Cannot tell the format of {quoted(Path(path).name)}: end its name with "
            f"{', '.join(FORMATS)} or .graphml"
        )
    return suffix


def _unset_letters(figure: Figure, style: Style, suffix: str) -> str:
    """A warning, or nothing."""
    text = all_text(figure, style)
    if suffix == ".tex":
        letters, cause = beyond_pdflatex(text), "pdflatex cannot set {}, so each stands as a question mark"
    else:
        letters, cause = fonts_for(text)[1], "No installed font has {}, so each is drawn as a box"
    return cause.format(quoted("".join(sorted(letters)), 12)) if letters and suffix != ".csv" else ""


def export(
    document: Document, path: str | Path, style: Style, through: str = "k", figure: Figure | None = None
) -> str:
    """Gives a warning if some letter cannot be set."""
    suffix = check_format(path)
    if suffix == ".graphml":
        export_graph(document, path)
        return ""
    figure = figure or compose(document)
    if suffix == ".gif":
        content = booklets.animation(document, style, through)
    elif suffix in storage.FIGURE_SUFFIXES:
        stamp = storage.stamp(replace(document, paper=style.remembered()), style.with_data)
        content = picture(figure, style, suffix[1:], stamp)
    elif suffix == ".csv":
        content = tables.csv_bytes(tables.figure_csv(replace(style, cites=False).select(figure)))
    else:
        content = _source(style.select(figure), style, suffix).encode(errors="replace")
    storage.write_atomically(path, content)
    return _unset_letters(style.select(figure), style, suffix)


def _source(figure: Figure, style: Style, suffix: str) -> str:
    if suffix == ".tex":
        return tables.bounds_latex(figure.rows, style.cites) if figure.rows else pgfplots(figure, style)
    if figure.rows:
        raise InputError("The table of bounds has no script: export it as CSV or LaTeX")
    return script(figure, style)


def export_graph(document: Document, path: str | Path) -> None:
    """The state graph with each edge's curvature at the cursor, as GraphML or CSV."""
    a = forgiving_analysis(document)[0]
    is_csv = Path(path).suffix.lower() == ".csv"
    content = (
        tables.csv_bytes(tables.graph_csv(a)) if is_csv else tables.graph_graphml(a).encode(errors="replace")
    )
    storage.write_atomically(path, content)
