"""Typing a rule in the window, and what becomes of it in documents and figures."""

import pytest
from driver import recoverable, wait_until, without_style
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.document import Document
from ricci_gui.engine.models.from_rule import rule_model, text_of, typed_rule
from ricci_gui.engine.studies.planner import plan_run
from ricci_gui.export import files
from ricci_gui.export.style import preset
from ricci_gui.scenes.compose import compose
from ricci_gui.storage.documents import MissingData, decode, encode

MORAN = """\"\"\"<b>Mine</b> & $x$\"\"\"
N = slider(20, 2, 500)
s = slider(0.3, 0.0, 2.0)
start = 0
def step(x):
    fit = (1 + s) * x / ((1 + s) * x + N - x)
    return x + bernoulli(fit * 0.9 + 0.05) - bernoulli(x / N)"""


def write(user, text):
    box = user.command("Write a rule").window.docks.rule.box
    box.selectAll()
    box.insertPlainText(text)
    return user.window.docks.rule


def test_from_an_empty_editor_to_a_figure_of_a_conjecture(user, tmp_path):
    editor = user.command("Write a rule").window.docks.rule
    assert editor.box.typed() == ""
    for line in MORAN.splitlines():
        QTest.keyClicks(editor.box, line.strip())
        QTest.keyClick(editor.box, Qt.Key.Key_Return)
    user.settle().tab("sweep").select("show", "first k with κₖ > 0").type("values", "50:150:6").settle()
    assert editor.box.typed().strip() == MORAN and editor.message.text() == "21 states"
    assert (
        user.drawn("first_positive").y[0]
        == ricci.report(ricci.model("moran", N=50))["quantities"]["first_positive"]["high"]
    )
    assert "N^{1.0" in user.drawn("fit first_positive").label
    assert user.side.model_button.text().startswith("<b>Mine</b> && $x$")


def test_an_error_marks_its_line_and_the_plot_and_the_sliders_stay(user):
    editor = write(user, MORAN)
    good = user.settle().type("N", "7").settle().figure.figure
    for broken, line, told in ((MORAN + " +", 7, "Line 7"), (MORAN.replace("0.9", "1.9"), 7, "at x = 4")):
        write(user, broken)
        assert user.settle().figure.figure is good and user.control("N").box.text() == "7"
        assert editor.box.marked_line == line and told in editor.message.text()
    write(user, MORAN.replace("0.3", "0.4"))
    assert user.settle().document.parameters_in_words() == "N = 7, s = 0.4" and editor.box.marked_line == 0


def test_a_template_is_edited_undone_and_its_moves_shown(user):
    user.choose_model("East").settle().side._rule.click()
    editor = user.window.docks.rule
    original = editor.box.typed()
    editor.pages.setCurrentIndex(1)
    write(user, original.replace("bernoulli(p)", "bernoulli(p / 2)"))
    user.settle()
    editor.state.setText("10000000")
    assert "0.09375     [0, 0, 0, 0, 0, 0, 0, 0]" in user.settle().window.docks.rule.moves.toPlainText()
    assert user.command("Undo").settle().document.model.name == "east" and editor.box.typed() == original
    assert user.command("Redo").settle().document.model.is_own and "p / 2" in editor.box.typed()


@pytest.mark.parametrize("text", [MORAN, MORAN + " + ("], ids=["whole", "half typed"])
def test_the_last_key_is_saved_and_reopens(user, tmp_path, text):
    editor = write(user, text)
    user.window.keeping.save_to(tmp_path / "mine.ricci")
    user.settle().command("New").settle().drop(tmp_path / "mine.ricci").settle()
    assert editor.box.typed() == text and (editor.box.marked_line == 0) == (text == MORAN)


def test_a_rule_that_a_template_displaces_can_be_recovered(open_window, tmp_path):
    user = open_window()
    write(user, MORAN + " + (").templates.actions()[0].trigger()
    assert user.settle().document.model.name == "birth_death"
    user.window.close()
    assert MORAN + " + (" in [text_of(kept.model.rule) for kept in recoverable(tmp_path / "home")]


def test_a_rule_is_private_in_a_figure_and_whole_in_a_document(tmp_path):
    document = Document.of(rule_model(typed_rule(MORAN)), N=5).pinned("five").assign({"N": 6, "start": "3"})
    assert decode(encode(document)) == document
    files.export(document, tmp_path / "figure.svg", preset("column", compose(document).layout))
    with pytest.raises(MissingData):
        storage.open_file(tmp_path / "figure.svg")
    (tmp_path / "chain.rule").write_text(MORAN)
    assert without_style(storage.open_file(tmp_path / "figure.svg")) == document


def test_show_gives_a_function_sliders(qapp, tmp_path, monkeypatch):
    from ricci_gui import showing

    monkeypatch.setenv("RICCI_GUI_HOME", str(tmp_path))
    seen = []

    def look():
        (window,) = showing._open_windows
        try:
            wait_until(lambda: window.is_idle)
            window.session.assign({"N": 9})
            wait_until(lambda: window.is_idle)
            seen.append((window.scene.states, len(window.docks.side.parameters.controls)))
        finally:
            window.close()

    QTimer.singleShot(0, look)
    ricci.show(lambda N, p=0.4: ricci.model("ehrenfest", N=N, p=p), N=(2, 20), p=(0.1, 0.9))
    QApplication.processEvents()
    assert seen == [(10, 2)] and not showing._open_windows


@pytest.mark.parametrize("name", ["tandem", "metropolis", "hypercube"])
def test_a_document_of_a_script_holds_the_chain_and_no_code(name):
    from ricci_gui.showing import document_for

    given = {"tandem": {}, "metropolis": {"alpha": 1}, "hypercube": {"N": 3}}[name]
    document = document_for(lambda size: ricci.model(name, **given), {"size": (1, 5)}).pinned("pin")
    reopened = decode(encode(document))
    assert reopened.model.name == reopened.pins[0].state.model.name == "snapshot"
    before, after = (ricci.report(found.chain(), k=[1, 4]) for found in (document, reopened))
    assert after["contraction"] == pytest.approx(before["contraction"]) and after["time"] == before["time"]
    assert after["labels"] == before["labels"] and decode(encode(reopened)) == reopened


def test_undo_takes_back_one_line_of_typing(user):
    editor = write(user, MORAN)
    for line in ("\n# one", "\n# two"):
        user.settle().window.docks.rule.box.insertPlainText(line)
    user.settle().command("Undo").settle()
    assert editor.box.typed() == MORAN + "\n# one"


def test_in_continuous_time_the_boxes_hold_times(user):
    user.choose_model("contact").tab("geometry").settle()
    cursor = user.control("k")
    assert (
        cursor.label.text() == "time <i>t</i>" and "in time" in user.window.centre.welcome.definition.text()
    )
    user.type("k", "1.5").settle().type("infection", "4").settle()
    assert cursor.box.text() == "1.5" and "at t = 1.5" in user.figure.figure.panels[0].title
    cursor.step(-1)
    assert user.settle().document.settings.time == float(cursor.box.text()) < 1.5
    assert decode(encode(user.document)).settings == user.document.settings
    user.window.session.edit(lambda document: document.assign({"k": 10}))  # as a click on a plot does
    assert float(user.settle().control("k").box.text()) == 10 * user.document.chain().usual_step
    user.type("k", "").settle().tab("mcmc").settle().type("burn_in", "2").type("length", "30").settle()
    assert (user.document.settings.time, user.document.settings.k) == (None, None)
    traces = next(panel for panel in user.figure.figure.panels if panel.name == "traces")
    assert traces.x.limits[1] == pytest.approx(30)
    assert user.type("burn_in", "").settle().control("burn_in").box.text() == "0"
    user.choose_model("cycle").tab("geometry").settle().type("k", "3").settle()
    assert "time" not in cursor.label.text() and user.document.settings.k == 3


def test_playing_and_trying_the_plan_set_times(user):
    user.choose_model("contact").tab("geometry").settle().side.play.click()
    wait_until(lambda: user.document.settings.time)
    user.side.player.halt()
    assert user.document.settings.k is None
    user.tab("mcmc").settle().push("Try the plan")
    tried = user.document
    assert tried.settings.run_time and tried.analysis().length == plan_run(tried.analysis()).shortest.length


def test_times_that_are_at_fault_show_with_no_picture(user):
    faulty = Document.of("tandem").assign({"tab": "mcmc", "burn_in_time": 5.5, "run_time": 2})
    user.window.session.edit(lambda _: faulty)
    user.settle()
    assert [user.control(name).box.text() for name in ("burn_in", "length")] == ["5.5", "2"]
    assert user.type("length", "20").settle().window.scene.document.settings.run_time == 20
