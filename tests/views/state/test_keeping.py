"""Whatever the user typed is in the saved file or can be recovered, until they discard it."""

import base64
import os
import re
import zlib

import pytest
from driver import recoverable, without_style
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import ricci_gui as ricci
from ricci_gui import storage, work
from ricci_gui.document import Document
from ricci_gui.engine.support.parameters import Data
from ricci_gui.export import files
from ricci_gui.export.style import Style
from ricci_gui.plots.tabs import TABS


def save(user, path=None):
    user.window.keeping.save_to(path) if path else user.command("Save")
    return user.settle()


def saved_size(path):
    return storage.open_file(path).parameters["N"]


def type_a_matrix(user):
    editor = user.command("Edit as a table").settle().editor
    editor.start_afresh()
    editor.table.item(0, 1).setText("7/9")
    return user.settle().document


def fill_the_disk(patch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    patch.setattr(os, "fsync", fail)


def test_undo_leaves_a_document_where_it_was_last_saved(user, tmp_path):
    original, copy = tmp_path / "original.ricci", tmp_path / "copy.ricci"
    storage.save(Document.of("cycle", N=5), original)
    save(user.drop(original).settle().type("N", 6).type("N", 7), copy)
    save(user.command("Undo"))
    assert (saved_size(original), saved_size(copy)) == (5, 6)


def test_undoing_an_open_does_not_save_one_document_over_the_other(user, tmp_path):
    paths = [tmp_path / f"{size}.ricci" for size in (5, 9)]
    for path in paths:
        storage.save(Document.of("cycle", N=int(path.stem)), path)
        user.drop(path).settle()
    assert not user.command("Undo").window.isWindowModified()
    save(user.type("N", 6))
    assert [saved_size(path) for path in paths] == [6, 9]


TURNS = {
    "gallery": lambda user, folder: user.choose_model("torus"),
    "file": lambda user, folder: user.drop(storage.resource("examples/weather.csv")),
    "figure": lambda user, folder: user.drop(folder / "figure.svg"),
    "preset": lambda user, folder: user.command(TABS["sweep"].presets[0].title),
    "new": lambda user, folder: user.command("New"),
    "afresh": lambda user, folder: user.editor.start_afresh(),
    "slide": lambda user, folder: user.slides.go.click(),
}


@pytest.mark.parametrize("turn", TURNS)
def test_a_typed_matrix_and_its_pin_outlive_a_turn_and_a_quit(open_window, tmp_path, turn):
    files.export(Document.of("cycle"), tmp_path / "figure.svg", Style(2, 2))
    first = open_window().command("Add a slide")
    type_a_matrix(first)
    typed = first.command("Pin this result").settle().document
    TURNS[turn](first, tmp_path)
    assert first.settle().document != typed
    first.window.close()
    second = open_window()
    for _ in range(recoverable(tmp_path / "home").index(typed)):
        second.press(second.message, "Next").settle()
    assert second.press(second.message, "Restore").settle().document == typed


def test_work_set_aside_is_recovered_in_the_same_window_or_by_undo(user, tmp_path):
    typed = type_a_matrix(user)
    user.choose_model("cycle").command("Recover unsaved work").settle().press(user.message, "Restore")
    assert user.settle().document == typed
    save(user.choose_model("cycle").command("Undo"), tmp_path / "a.ricci").window.close()
    assert recoverable(tmp_path / "home") == []


def test_saving_over_a_matrix_after_a_turn_keeps_it(user, tmp_path):
    typed = type_a_matrix(user)
    save(save(user, tmp_path / "a.ricci").choose_model("cycle")).window.close()
    assert recoverable(tmp_path / "home") == [typed]


def test_looking_round_the_gallery_leaves_nothing_to_recover(user, tmp_path):
    user.choose_model("cycle").tab("mixing").choose_model("torus").tab("geometry").settle().window.close()
    assert recoverable(tmp_path / "home") == []


def test_a_bad_cell_and_a_half_typed_box_are_kept(user, tmp_path):
    type_a_matrix(user)
    user.editor.table.item(0, 2).setText("oops")
    user.editor.table.item(1, 1).setText("3/11")
    box = user.tab("mixing").settle().control("epsilon").box
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "0.125")
    user.window.close()
    (kept,) = recoverable(tmp_path / "home")
    assert (
        re.search(b"oops.*3/11", kept.parameters["file"].content, re.DOTALL)
        and kept.settings.epsilon == 0.125
    )


def test_undo_takes_back_a_bad_cell_alone(user):
    typed, table = type_a_matrix(user), user.editor.table
    table.item(0, 2).setText("oops")
    assert user.command("Undo").settle().document == typed and table.item(0, 2).text() == "1/2"


@pytest.mark.parametrize(
    ("button", "sizes"), [("Save mine", {"a": 6, "a (mine)": 7}), ("Save here", {"a": 7, "a (theirs)": 6})]
)
def test_two_windows_on_one_file_lose_neither_version(open_window, tmp_path, button, sizes):
    path = tmp_path / "a.ricci"
    storage.save(Document.of("cycle", N=5), path)
    first, second = (open_window().drop(path).settle() for _ in range(2))
    save(first.type("N", 6))
    save(second.type("N", 7))
    assert saved_size(path) == 6 and "changed on disk" in second.message.text.text()
    assert not second.press(second.message, button).settle().window.isWindowModified()
    assert {file.stem: saved_size(file) for file in tmp_path.glob("*.ricci")} == sizes


def test_two_saves_in_a_row_are_no_conflict(user, tmp_path):
    save(user, tmp_path / "a.ricci").type("N", 300).command("Save").type("N", 310).command("Save").settle()
    assert saved_size(tmp_path / "a.ricci") == 310 and not user.message.isVisible()


def test_restoring_on_a_full_disk_keeps_the_copy_and_quitting_asks(open_window, tmp_path, monkeypatch):
    first = open_window()
    typed = type_a_matrix(first)
    first.window.close()
    second = open_window()
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        second.press(second.message, "Restore").settle()
        assert not second.type("idleness", 0.1).window.close()
        assert "No space left" in second.message.text.text()
        assert not second.press(second.message, "Quit").window.isVisible()
    assert recoverable(tmp_path / "home") == [typed]


def test_every_closed_windows_settings_and_sweep_are_offered(open_window):
    users = [open_window() for _ in range(3)]
    users[0].choose_model("constants").type("kappa_K", 0.25)
    users[1].choose_model("constants").type("kappa_K", 0.75)
    assert users[2].tab("sweep").type("values", "120,130").window.isWindowModified()
    for user in users:
        user.window.close()
    restored = []
    for _ in users:
        later = open_window()
        restored.append(work.typed(later.press(later.message, "Restore").settle().document))
    assert all(work.typed(user.document) in restored for user in users)


def test_discard_all(open_window, tmp_path):
    open_window().type("N", 300).choose_model("cycle").type("N", 9).window.close()
    later = open_window()
    assert not later.press(later.message, "Discard all").settle().message.isVisible()
    assert recoverable(tmp_path / "home") == []


CELLS = b",Zelda,Quentin\nZelda,.9,.1\nQuentin,.3,.7"


def private_figure(folder, name, **style):
    document = Document.of("imported", file=Data.of(name, CELLS)).assign(
        {"start": "Zelda", "state": "Quentin"}
    )
    document = document.pinned(document.summary()).with_tab("curvature")
    files.export(document, folder / "figure.png", Style(2, 2, legend="none", **style))
    return document, folder / "figure.png"


def metadata(path):
    with Image.open(path) as image:
        packed = image.text["Description"].removeprefix("ricci-gui-document:")
    return zlib.decompress(base64.b64decode(packed, validate=True))


def test_a_figure_shows_only_the_hash_unless_the_box_is_ticked(tmp_path):
    document, path = private_figure(tmp_path, "patients.csv")
    assert not re.search(b"patients|Zelda|Quentin|imported", metadata(path))
    assert document.parameters["file"].digest.encode() in metadata(path)
    with pytest.raises(ricci.InputError, match="leaves out"):
        storage.open_file(path)
    (tmp_path / "renamed.txt").write_bytes(CELLS)
    assert without_style(storage.open_file(path)) == document
    assert b"patients" in metadata(private_figure(tmp_path, "patients.csv", with_data=True)[1])


def test_a_figure_finds_its_data_inside_a_document_beside_it(tmp_path):
    document, path = private_figure(tmp_path, "pasted cells")
    storage.save(document.with_model("cycle"), tmp_path / "talk.ricci")
    assert without_style(storage.open_file(path)) == document


def test_a_figure_asks_for_data_that_was_pasted(user, tmp_path, monkeypatch):
    document, path = private_figure(tmp_path, "pasted cells")
    banner = user.drop(path).settle().message
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(storage.resource("icon.svg")), ""))
    assert "is not that data" in user.press(banner, "Choose").settle().message.text.text()
    QApplication.clipboard().setText(CELLS.decode() + "\n")
    assert without_style(user.press(banner, "Paste").settle().document) == document
