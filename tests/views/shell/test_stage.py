"""Answering a question in the middle of a talk."""

from driver import LEFT, wait_until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from ricci_gui.document import SlideKind
from ricci_gui.export import booklets
from ricci_gui.plots.tabs import TABS


def a_talk(user):
    user.command("Add a slide of text").slides.title.setText("Curvature")
    user.slides.caption.setPlainText(r"Let $\kappa_k = 1 - \sup W_1(P^k_x, P^k_y)/d(x,y)$.")
    user.choose_model("cycle").tab("mixing").settle().command("Add a slide")
    user.tab("bounds").type("rows", "3.3, 3.13").settle().command("Add a slide")
    return user.settle()


def on_stage(user, command):
    stage = user.command(command).settle().stage
    wait_until(stage.isActiveWindow)
    return stage


def press(user, key):
    QTest.keyClick(user.stage, key)
    return user.settle()


def control(stage, name):
    return next(c for parameter, c in stage.side.parameters.controls.items() if parameter.name == name)


def test_one_key_opens_every_control_and_another_returns(user):
    stage = on_stage(a_talk(user), "From the start")
    assert stage.slide.kind is SlideKind.TEXT and "<img" in stage.caption.text()
    assert not stage.pages.isVisible()
    press(press(user, Qt.Key.Key_Right), Qt.Key.Key_O)
    assert stage.side.isVisible() and stage.tabs.isVisible()
    stage.side.pin.click()
    control(stage, "N").step(1)
    QTest.mouseClick(stage.tabs, LEFT, pos=stage.tabs.tabRect(list(TABS).index("curvature")).center())
    shown = user.settle().stage.scene.document
    assert (shown.tab.name, len(shown.pins)) == ("curvature", 1)
    assert shown.parameters["N"] > stage.slide.state.parameters["N"]
    press(user, Qt.Key.Key_B)
    assert stage.scene.document == stage.slide.state and not stage.side.isVisible()


def test_escape_keeps_the_state_and_the_place(user):
    stage = on_stage(a_talk(user), "From the start")
    slides = user.document.slides
    press(press(user, Qt.Key.Key_Right), Qt.Key.Key_O)
    control(stage, "N").step(3)
    size = user.settle().stage.scene.document.parameters["N"]
    press(user, Qt.Key.Key_Escape)
    assert (user.document.parameters["N"], user.document.slides) == (size, slides)
    stage = on_stage(user, "From this slide")
    assert (stage.index, stage.scene.document.parameters["N"]) == (1, size)


def test_a_bounds_slide_shows_the_chosen_rows_and_their_statements(user):
    stage = on_stage(a_talk(user), "From this slide")
    rows = stage.scene.figure.rows
    assert rows and all("3.3" in row.label or "3.13" in row.label for row in rows)
    assert all(row.one_step is None for row in rows) and stage.pages.table.table.isColumnHidden(7)
    stage.pages.explained.emit(rows[0].result.key)
    assert user.settle().stage.inspector.isVisible() and stage.scene.explanation
    assert b"/Count 3" in booklets.talk(user.document)


def test_the_caption_editor_marks_an_unknown_name(user):
    user.command("Add a slide").slides.caption.setPlainText("The gap is [gap], and [kappa_1].")
    assert "[gap] is no live number" in user.settle().slides.warning.text()
    assert [mark.cursor.selectedText() for mark in user.slides.caption.extraSelections()] == ["[gap]"]


def test_the_keys_work_again_after_a_value_is_typed(user):
    stage = on_stage(a_talk(user), "From the start")
    box = control(press(user, Qt.Key.Key_O).stage, "N").box
    assert stage.scene.document.model.name == "cycle"
    box.setFocus()
    user.fill(box, 11).settle()
    assert stage.scene.document.parameters["N"] == 11
    QTest.keyClick(stage.focusWidget(), Qt.Key.Key_B)
    assert not stage.is_open
