"""Saving, opening, recovering and presenting."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from driver import pause, wait_until, without_style
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import ricci_gui as ricci
from ricci_gui import storage
from ricci_gui.export.style import Style
from ricci_gui.views.widgets.theme import is_dark

HERE = Path(__file__).parent
TESTS = HERE.parents[1]
VERSION_1 = TESTS / "storage" / "documents" / "format-1" / "talk.ricci"


def make_work(user):
    user.command("weather.csv").settle().type("idleness", 0.25).command("Pin this result").command(
        "Add a slide"
    )
    user.slides.caption.setPlainText(r"$\kappa_1$ is [kappa_1]")
    return (
        user.choose_model("torus")
        .tab("mixing")
        .type("epsilon", 0.1)
        .settle()
        .command("Zoom in")
        .settle()
        .document
    )


def test_save_and_open(open_window, tmp_path):
    first = open_window()
    work = make_work(first)
    first.window.keeping.save_to(tmp_path / "talk.ricci")
    assert not first.settle().window.isWindowModified()
    first.window.close()
    second = open_window()
    assert not second.message.isVisible()
    assert second.drop(tmp_path / "talk.ricci").settle().document == work
    assert second.document.slides[0].state.chain().labels == ["sun", "cloud", "rain", "storm"]


def test_a_failed_save_leaves_the_old_file_whole_and_says_why(user, tmp_path, monkeypatch):
    path = tmp_path / "out" / "talk.ricci"
    user.type("N", 300).window.keeping.save_to(path)
    assert "Cannot write" in user.settle().message.text.text() and user.window.isWindowModified()
    path.parent.mkdir()
    path.write_text("old")

    def disk_is_full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_is_full)
        user.window.keeping.save_to(path)
        assert "No space left" in user.settle().message.text.text()
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


def test_an_unwritable_folder(user, tmp_path, monkeypatch):
    def denied(*arguments, **keywords):  # permissions do not bind root, which CI may be
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", denied)
        user.window.keeping.save_to(tmp_path / "talk.ricci")
        assert "Permission denied" in user.settle().message.text.text()


def test_work_survives_a_kill(open_window, tmp_path):
    program = (
        "import os, pathlib, sys, test_documents as t; from PySide6.QtWidgets import QApplication\n"
        "from driver import Driver; app = QApplication([]); user = "
        "Driver(pathlib.Path(sys.argv[1])).settle()\n"
        "work = t.make_work(user); t.pause(1); user.settle(); print(t.storage.encode(work).decode(), "
        "flush=True); os._exit(9)"
    )
    killed = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "home"],
        cwd=HERE,
        env=os.environ | {"PYTHONPATH": str(TESTS)},
        capture_output=True,
        check=False,
    )
    assert killed.returncode == 9, killed.stderr
    user = open_window()
    assert user.press(user.message, "Restore").settle().document == storage.decode(killed.stdout)
    assert not open_window().message.isVisible()  # the restored work is now this window's


def test_unsaved_slides_outlive_a_new_document_and_a_quit(open_window):
    first = open_window()
    work = make_work(first)
    first.command("New").settle().window.close()
    second = open_window()
    assert second.press(second.message, "Restore").settle().document == work


def test_the_layout_and_the_theme_are_remembered(open_window):
    first = open_window().command("Inspector")
    dark = not is_dark()
    first.command("Dark theme").settle().window.close()
    assert open_window().window.docks.of_inspector.isVisible() and is_dark() == dark


@pytest.mark.parametrize("suffix", storage.FIGURE_SUFFIXES)
def test_an_exported_figure_brings_its_state_back(user, tmp_path, suffix):
    state, path = make_work(user).state(), tmp_path / f"figure{suffix}"
    dialog = user.command("Export the figure").window.exporting.dialog
    wait_until(lambda: not dialog.preview.pixmap().isNull())
    assert dialog.with_data.isVisible() and not dialog.with_data.isChecked()
    user.window.exporting.export(path, dialog.chosen_style())
    assert (
        without_style(user.settle().command("New").drop(path).settle().document) == state
    )  # the examples are at hand
    user.window.exporting.export(path, Style(with_data=True))
    assert without_style(user.settle().command("New").drop(path).settle().document) == state


def test_a_document_from_a_newer_version_or_a_damaged_one():
    content = VERSION_1.read_bytes()
    for changed, message in (
        (content.replace(b'"version": 1', b'"version": 99'), "newer"),
        (content[:-50], "damaged"),
        (b"[]", "not a ricci-gui document"),
    ):
        with pytest.raises(ricci.InputError, match=message):
            storage.decode(changed)


def test_a_document_cannot_name_a_file_to_read():
    saved = json.loads(VERSION_1.read_text())
    saved["pins"][0]["state"]["parameters"]["file"] = str(storage.resource("examples/weather.csv"))
    with pytest.raises(ricci.InputError, match="damaged"):
        storage.decode(json.dumps(saved).encode())


@settings(max_examples=300)
@given(
    st.randoms(use_true_random=False),
    st.sampled_from([None, -1, 0, 1e308, 10**400, "", "x", [], [1], {}, {"a": 1}, True]),
)
def test_any_change_to_a_document_opens_or_is_refused(random, value):
    node = saved = json.loads(VERSION_1.read_text())
    while True:
        key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not node[key] or not isinstance(node[key], dict | list) or random.random() < 0.2:
            break
        node = node[key]
    node[key] = value
    try:
        document = storage.decode(json.dumps(saved).encode())
    except ricci.InputError as error:
        assert error.cause
    else:
        assert storage.decode(storage.encode(document)) == document


def test_slides_are_edited_reordered_and_exported(user, tmp_path):
    panel = user.slides
    for search in ("cycle", "queue", "barbell"):
        user.choose_model(search).settle().command("Add a slide")
    QTest.keyClicks(panel.title, "Last <i>")
    panel.up.click()
    assert [slide.title for slide in user.document.slides] == ["Cycle", "Last <i>", "Queue"]
    panel.list.setCurrentRow(0)
    panel.go.click()
    panel.remove.click()
    assert user.document.model.name == "cycle" and len(user.document.slides) == 2
    user.settle().window.exporting.export_slides(tmp_path / "talk.pdf")
    user.settle()
    assert b"/Count 2" in (tmp_path / "talk.pdf").read_bytes()


def test_the_tour_from_the_first_screen_to_the_end(user):
    before = user.document
    user.push("Tour of the paper")
    stage = user.settle().stage
    wait_until(stage.isActiveWindow)
    captions = []
    for index, slide in enumerate(stage.slides):
        assert (stage.index, stage.scene.document) == (index, slide.state) and not stage.banner.isVisible()
        assert list(stage.form.controls) == list(slide.sliders)
        assert not any(panel.message for panel in stage.scene.figure.panels), slide.title
        captions.append(stage.caption.text())
        plotted = " ".join(
            item.label for panel in stage.scene.figure.panels for item in panel.items if item.shown
        )
        for result in re.findall(r"(?:Theorem|Proposition|Remark) [\d.]+\d", slide.caption):
            assert result in plotted, slide.title
        assert "N = " in re.sub("<.*?>", "", stage.subject.text()).replace("&nbsp;", " ")
        QTest.keyClick(stage, (Qt.Key.Key_PageDown, Qt.Key.Key_Right)[index % 2])
        user.settle()
    assert len(captions) == 14 and "step 113." in captions[3]
    assert not any(mark in caption for caption in captions for mark in ("[", "$", "…", "not known"))
    QTest.keyClick(stage, Qt.Key.Key_Escape)
    assert user.stage is None and user.document == before


def test_a_slider_on_stage_is_live_and_leaves_the_slide_alone(user):
    slide = user.command("Add a slide").document.slides[0]
    user.window.session.edit(lambda document: replace(document, slides=(replace(slide, caption="[N] bits"),)))
    stage = user.command("From the start").settle().stage
    next(control for parameter, control in stage.form.controls.items() if parameter.name == "N").step(1)
    pause(0.01)
    assert (
        user.settle().stage.caption.text() == "510 bits"
        and user.document.slides[0].state.parameters["N"] == 500
    )
