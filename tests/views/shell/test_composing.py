"""A figure for a paper, made of plots of different chains."""

import re

import pytest
from driver import LEFT
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.cli import main
from ricci_gui.export.style import Style
from ricci_gui.plots.markup import plain


def two_cycles(user):
    user.choose_model("cycle").tab("overview").settle()
    for size in (8, 12):
        user.type("N", size).settle().command("Add to the figure")
    return user.tab("figure").settle()


def titles(user):
    return [plain(panel.title) for panel in user.figure.figure.panels]


def test_two_chains_stand_side_by_side_and_are_saved(user, tmp_path):
    first, second = titles(two_cycles(user))
    assert first.startswith("(a)") and "N = 8" in first and second.startswith("(b)") and "N = 12" in second
    for panel, size in enumerate((8, 12)):
        expected = ricci.curvature(ricci.model("cycle", N=size), k=range(7)).kappa
        assert user.drawn("exact", panel).y[:7] == pytest.approx(expected)

    user.window.keeping.save_to(tmp_path / "paper.ricci")
    assert user.settle().document.composition == storage.open_file(tmp_path / "paper.ricci").composition
    for kind in ("pdf", "svg", "png", "csv", "tex", "py"):
        path = tmp_path / f"figure.{kind}"
        assert main(["figure", str(tmp_path / "paper.ricci"), "--view", "figure", "-o", str(path)]) == 0
    for kind in ("csv", "py", "tex"):
        assert re.search(r"\(b\).* Cycle, \W*N\W*= 12", (tmp_path / f"figure.{kind}").read_text("utf-8")), (
            kind
        )
    assert storage.open_file(tmp_path / "figure.pdf").composition == user.document.composition


def test_panels_are_arranged_and_share_their_axes(user):
    composer = two_cycles(user).window.docks.composer
    composer.later.click()
    assert "N = 12" in titles(user.settle())[0]
    composer.shared["shares_y"].click()
    left, right = user.settle().figure.figure.panels
    assert left.y.limits == right.y.limits and left.y.has_numbers and not right.y.has_numbers
    composer.columns.setValue(1)
    assert user.settle().figure.figure.layout.rows == 2
    composer.remove.click()
    assert len(titles(user.settle())) == 1
    assert len(titles(user.command("Undo").settle())) == 2


def test_a_panel_leads_back_to_its_state_and_takes_a_new_one(user):
    two_cycles(user).window.docks.composer.go.click()
    assert (user.settle().document.tab.name, user.document.parameters["N"]) == ("overview", 8)
    user.type("N", 20).settle().push("Update its panel").settle()
    assert user.document.is_composing and "N = 20" in titles(user)[0] and "N = 12" in titles(user)[1]


def test_words_limits_and_looks_are_edited_in_place(user, tmp_path):
    figure = two_cycles(user).figure
    box = figure.editing.box
    title = figure.views[0].titleLabel
    on_title = figure.canvas.mapFromScene(title.mapRectToScene(title.rect()).center())
    QTest.mouseMove(figure.canvas.viewport(), on_title)
    QTest.mouseDClick(figure.canvas.viewport(), LEFT, pos=on_title)
    QTest.mouseRelease(figure.canvas.viewport(), LEFT, pos=on_title)
    user.fill(box, r"Walk on $C_8$, 5% & more").settle()
    user.command("Limits of x").fill(box, "0 to 30").settle()
    entry = figure.legend.entries[0]
    key = entry.item.key
    for choice in ("green", "dotted", "Rename"):
        user.command(choice, figure.editing.curve_menu(entry.item, on_title))
    user.fill(box, r"$\kappa_k$ itself").settle()

    curve = user.drawn(key)
    assert (curve.colour, curve.dash, figure.figure.panels[0].x.limits) == ("green", "dotted", (0, 30))
    user.window.exporting.export(tmp_path / "out.tex", Style())
    user.settle()
    text = (tmp_path / "out.tex").read_text("utf-8")
    assert r"Walk on $C_8$, 5\% \& more" in text and r"$\kappa_k$ itself" in text


def test_bad_limits_and_escape_change_nothing(user):
    before, box = user.document, user.figure.editing.box
    user.command("Limits of x").fill(box, "5, 2").settle()
    assert user.document == before and user.error.isVisible()
    user.command("Title").fill(box, "Dropped", Qt.Key.Key_Escape).settle()
    assert user.document == before and not box.isVisible()
