"""Writes a document's figure in the format that a file's name asks for."""

from pathlib import Path

from ricci_gui import storage
from ricci_gui.document import Document
from ricci_gui.engine.support.errors import InputError, quoted
from ricci_gui.export import booklets, tables
from ricci_gui.export.figure import picture
from ricci_gui.export.pgfplots import pgfplots
from ricci_gui.export.script import script
from ricci_gui.export.style import Style
from ricci_gui.plots.description import Figure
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


def export(
    document: Document, path: str | Path, style: Style, through: str = "k", figure: Figure | None = None
) -> None:
    suffix = check_format(path)
    if suffix == ".graphml":
        export_graph(document, path)
    elif suffix == ".gif":
        storage.write_atomically(path, booklets.animation(document, style, through))
    elif suffix in storage.FIGURE_SUFFIXES:
        storage.write_atomically(
            path,
            picture(figure or compose(document), style, suffix[1:], storage.stamp(document, style.with_data)),
        )
    else:
        storage.write_atomically(
            path, _text(style.select(figure or compose(document)), style, suffix).encode(errors="replace")
        )


def _text(figure: Figure, style: Style, suffix: str) -> str:
    if suffix == ".csv":
        return tables.figure_csv(figure)
    if suffix == ".tex":
        return tables.bounds_latex(figure.rows) if figure.rows else pgfplots(figure, style)
    if figure.rows:
        raise InputError("The table of bounds has no script: export it as CSV or LaTeX")
    return script(figure, style)


def export_graph(document: Document, path: str | Path) -> None:
    """The state graph with each edge's curvature at the cursor, as GraphML or CSV."""
    write = tables.graph_csv if Path(path).suffix.lower() == ".csv" else tables.graph_graphml
    storage.write_atomically(path, write(forgiving_analysis(document)[0]).encode(errors="replace"))
