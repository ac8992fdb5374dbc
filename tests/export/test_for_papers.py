"""What an author puts into a paper untouched."""

import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise

import pytest

from ricci_gui import storage
from ricci_gui.cli import main
from ricci_gui.document import Document
from ricci_gui.export import figure, files
from ricci_gui.export.style import Style, preset
from ricci_gui.plots.markup import plain
from ricci_gui.plots.typeset import matplotlib_style
from ricci_gui.scenes.compose import compose

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX with pgfplots")


def pdflatex(path):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-800:]
    return done.stdout.decode("latin-1")


@pytest.mark.parametrize("name", ["column", "full", "slide"])
@pytest.mark.parametrize("tab", ["overview", "mixing", "mcmc"])
def test_ticks_do_not_collide_on_the_page(name, tab):
    drawn = compose(Document.of("curie_weiss").with_tab(tab))
    style = preset(name, drawn.layout)
    with matplotlib_style(style.font_size):
        page = figure.page_of(drawn, style)
        page.draw_without_rendering()
        for axes in page.axes:
            for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
                boxes = [label.get_window_extent() for label in labels if label.get_text()]
                assert not any(first.overlaps(second) for first, second in pairwise(boxes))


def test_on_paper_results_are_cited_and_the_headline_is_left_out():
    drawn = compose(Document.of("cycle").with_tab("overview"))
    on_paper, on_a_slide = (preset(name, drawn.layout).select(drawn) for name in ("full", "slide"))
    assert on_a_slide.headline and not on_paper.headline
    text = figure.all_text(on_paper, Style())
    assert "Paulin's Theorem" in text and not re.search(r"(?<!Paulin's )(Theorem|Proposition) \d", text)


def test_a_figure_remembers_how_it_was_exported(tmp_path):
    style = Style(3.4, 2.9, 8, preset="column", legend="right")
    files.export(Document.of("cycle"), tmp_path / "out.svg", style)
    assert Style.of(storage.open_file(tmp_path / "out.svg")) == style


@needs_tex
def test_the_table_of_bounds_fits_an_article(tmp_path):
    files.export(Document.of("curie_weiss").with_tab("bounds"), tmp_path / "table.tex", Style())
    paper = tmp_path / "paper.tex"
    paper.write_text(r"\documentclass{article}\begin{document}\input{table}\end{document}", "ascii")
    assert "Theorem 3.15" in (tmp_path / "table.tex").read_text("utf-8")
    assert "Overfull" not in pdflatex(paper)


@needs_tex
def test_accents_and_formulas_in_a_title_compile(tmp_path):
    path = tmp_path / "out.tex"
    assert files.export(Document.of("cycle"), path, Style(title=r"«Título» Wałęsa $\beta^2$")) == ""
    assert r"$\beta^2$" in path.read_text("utf-8")
    pdflatex(path)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_letters_that_cannot_be_set_are_named(tmp_path):
    assert "晴" in files.export(Document.of("cycle"), tmp_path / "out.tex", Style(title="晴"))
    unassigned_in_fonts = "\U00030000"
    warning = files.export(Document.of("cycle"), tmp_path / "out.png", Style(title=unassigned_in_fonts))
    assert unassigned_in_fonts in warning


def test_a_spreadsheet_is_told_that_csv_is_utf_8(tmp_path):
    assert main(["figure", "cycle", "--view", "mixing", "-o", str(tmp_path / "out.csv")]) == 0
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf") and "π" in content.decode("utf-8-sig")


def four_chains(shares_legend):
    document = Document.of("cycle").with_tab("figure").with_composition(shares_legend=shares_legend)
    for model, tab, plot in (
        ("curie_weiss", "curvature", "curvature"),
        ("forbidden_cube", "concentration", "tail"),
        ("moran", "overview", "curvature"),
        ("forbidden_cube", "mixing", "distance"),
    ):
        part = Document.of(model).with_tab(tab).as_part()
        document = replace(document, composition=document.composition.with_part(part, plot))
    return compose(document)


@pytest.mark.parametrize(("name", "own_legends"), [("column", 0), ("full", 4)])
def test_legends_and_titles_stay_in_their_places(name, own_legends):
    drawn = four_chains(shares_legend=False)
    style = preset(name, drawn.layout)
    with matplotlib_style(style.font_size):
        page = figure.page_of(drawn, style)
        page.draw_without_rendering()
        inside = [(axes.get_legend(), axes) for axes in page.axes if axes.get_legend()]
        assert len(inside) == own_legends and len(page.legends) == (not own_legends)
        for part, whole in (*inside, *((axes.title, page) for axes in page.axes)):
            box, room = part.get_window_extent(), whole.get_window_extent()
            assert room.x0 <= box.x0 and box.x1 <= room.x1


def test_entries_that_are_drawn_alike_name_their_panels():
    labels = [plain(item.label) for item in Style().select(four_chains(shares_legend=True)).legend()]
    assert {"(b): Paulin's Theorem 3.15 (bound)", "(d): Paulin's Proposition 3.3 (bound)", "exact"} <= set(
        labels
    )
