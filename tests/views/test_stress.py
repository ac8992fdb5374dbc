"""A seeded random user. Set RICCI_STRESS_ACTIONS for a long run."""

import os
import random
import re

import pytest
from driver import pause, recoverable
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from ricci_gui import storage
from ricci_gui.document import Document
from ricci_gui.engine.models import MODELS
from ricci_gui.export import files
from ricci_gui.export.style import Style
from ricci_gui.plots.tabs import TABS
from ricci_gui.storage import disk
from ricci_gui.views.canvas.graph_canvas import Tool
from ricci_gui.views.widgets.controls import ChoiceControl, FlagControl, NumberControl

COMMANDS = (
    "Undo",
    "Undo",
    "Redo",
    "Cancel",
    "Zoom in",
    "Zoom out",
    "Reset the zoom",
    "Logarithmic x axis",
    "Logarithmic y axis",
    "Inspector",
    "Play k",
    "Next plot",
    "Table",
    "Pin this result",
    "Add a slide",
    "Add a slide of text",
    "Add to the figure",
)
RULE_EDITS = ("0", "1", "x", " ", "\n", "(", "#", "")


def edit_a_rule(user, rng):
    """Most of these edits break it."""
    user.command("Write a rule")
    box = user.window.docks.rule.box
    cursor = box.textCursor()
    cursor.setPosition(rng.randrange(len(box.toPlainText()) + 1))
    cursor.deleteChar()
    cursor.insertText(rng.choice(RULE_EDITS))


def draw_a_graph(user, rng):
    page = user.command("Draw a graph").drawing
    for _ in range(4):
        page.tools[rng.choice([Tool.JOIN, *Tool])].click()
        places = [*page.canvas.drawing.places[:8], (rng.random(), rng.uniform(0.3, 0.7))]
        user.stroke(rng.choice(places), rng.choice(places))
        pause(0.01)


def compose_a_figure(user, rng):
    composer = user.command("Add to the figure").tab("figure").window.docks.composer
    composer.list.setCurrentRow(rng.randrange(composer.list.count() + 1) - 1)
    composer.columns.setValue(rng.randint(1, 3))
    rng.choice([composer.earlier, composer.later, composer.go, *composer.shared.values()]).click()
    if composer.list.count() > 3:
        composer.remove.click()


def reword_a_plot(user, rng):
    user.command(rng.choice(["Title", "Label of x", "Limits of x", "Limits of y"]))
    user.fill(user.figure.editing.box, rng.choice(["", "0, 5", "1e-9 to 1", "$x^2$", "$\\bad{", "<b>"]))


def act(user, rng, folder):
    window = user.window
    controls = [
        control
        for form in (user.side.parameters, user.side.settings, user.views)
        for control in form.controls.values()
        if control.widgets[0].isVisible()
    ]
    if not controls or rng.random() < 0.2:
        rng.choice([edit_a_rule, draw_a_graph, compose_a_figure, reword_a_plot])(user, rng)
        if rng.random() < 0.5:
            user.tab(rng.choice(list(TABS)))
        return
    control, roll = rng.choice(controls), rng.random()
    if roll < 0.40:
        if isinstance(control, NumberControl):
            slider = control.slider
            slider.setSliderDown(True)
            for _ in range(3):
                slider.setValue(slider.value() + round(rng.gauss(0, 0.12) * slider.maximum()))
                pause(0.004)
                if not isValid(slider):  # a file finished opening in the middle of the drag
                    return
            slider.setSliderDown(False)
        elif isinstance(control, ChoiceControl):
            control.box.setCurrentIndex(rng.randrange(control.box.count()))
        elif isinstance(control, FlagControl):
            control.box.click()
    elif roll < 0.44 and hasattr(control.box, "selectAll"):
        user.type(control.parameter.name, rng.choice(["", "0", "3", "-1", "1e9", "x^2", "2,5", "2:9:3", "?"]))
    elif roll < 0.53:
        user.side.gallery.chosen.emit(rng.choice(list(MODELS.values())))
    elif roll < 0.70:
        user.tab(rng.choice(list(TABS)))
    elif roll < 0.87:
        user.command(rng.choice(COMMANDS))
        if len(user.document.pins) > 2:
            user.side.unpin.click()
        if len(user.document.slides) > 20:
            user.slides.remove.click()
    elif roll < 0.91 and user.figure.legend.entries:
        rng.choice(user.figure.legend.entries).click()
    elif roll < 0.95 and user.figure.figure.panels:
        x, y = (rng.uniform(*limits) for limits in user.figure.views[0].view.viewRange())
        user.click_plot(x, y)
    elif roll < 0.98:
        user.drop(
            rng.choice(
                [*storage.resource("examples").iterdir(), *folder.glob("out.*"), storage.resource("icon.svg")]
            )
        )
    elif roll < 0.99:
        window.exporting.export(
            folder / f"out.{rng.choice(['png', 'pdf', 'csv', 'tex'])}", Style(with_data=True)
        )
    else:
        window.keeping.save_to(folder / "out.ricci")


def test_a_random_user_meets_no_error_and_no_stale_plot(open_window, tmp_path):
    rng = random.Random(int(os.environ.get("RICCI_STRESS_SEED", "1")))
    actions, faults = int(os.environ.get("RICCI_STRESS_ACTIONS", "300")), []

    def watched(user):
        window = user.window
        for source in (window.live, window.lanes):
            source.failed.connect(
                lambda error: hasattr(error, "details") and faults.append((user.document, error.details))
            )
        show = user.side.show_scene

        def checked(scene):
            if scene.document.state() != window.session.document.state():
                faults.append("a late result landed")
            show(scene)

        user.side.show_scene = checked
        return user

    user = watched(open_window())
    for count in range(1, actions + 1):
        act(user, rng, tmp_path)
        pause(rng.choice([0, 0.01, 0.03, 0.06]))
        live = user.window.live
        assert not faults, (count, faults[0])
        assert live.is_stale or user.window.scene.document.state() == user.document.state()
        if count % (actions // 3) == 0:
            user.command("Cancel").type("k", 2).window.close()  # perhaps in the middle of a job
            QApplication.processEvents()
            user = watched(open_window())
        if count % 500 == 0:
            print(count, "actions:", resident_megabytes(), "MB", flush=True)


def resident_megabytes():
    import psutil  # from the benchmark extra; only a long run gets here

    return psutil.Process().memory_info().rss >> 20


class Typist:
    """Types marks that occur nowhere else, and knows by its own count which of them are still owed."""

    def __init__(self, rng, folder):
        self.rng, self.folder, self.owed, self.count = rng, folder, set(), 0

    def marks_in(self, document):
        text = storage.encode(document, with_data=False) + b"".join(data.content for data in document.data())
        return set(re.findall(rb"\b7\d{4}7\b", text))

    def type_mark(self, user):
        self.count += 1
        mark = f"7{self.count:04d}7"
        place = self.rng.choice(
            ["cell", "pin", "slide", "sweep", "seed", "constant", "rule", "state", "title"]
        )
        if place == "cell" and not user.command("Edit as a table").settle().editor.table.rowCount():
            user.editor.start_afresh()
        elif place == "constant":
            user.choose_model("constants")
        elif place == "rule" and not user.document.model.is_own:
            user.choose_model("Moran").command("Write a rule")
        elif place == "state":
            user.choose_model("cycle").command("Draw a graph")
        elif place == "title":
            user.choose_model("cycle").tab("overview").settle()
            if self.rng.random() < 0.5:
                user.command("Add to the figure").tab("figure")
        before = self.marks_in(user.settle().window.session.work)
        if place == "cell":
            user.editor.table.item(0, 1).setText(mark + self.rng.choice(["", "", " oops"]))
        elif place == "rule":
            user.command("Write a rule").window.docks.rule.box.appendPlainText(f"# {mark}")
        elif place == "state":
            user.drawing.canvas.changed.emit(lambda drawing: drawing.renamed(0, mark))
        elif place == "title":
            user.command("Title").fill(user.figure.editing.box, mark)
        elif place == "pin":
            user.command("Pin this result").side.pins.item(0).setText(mark)
        elif place == "slide":
            user.command("Add a slide").slides.title.setText(mark)
        else:
            user.type({"sweep": "values_too", "seed": "seed", "constant": "M"}[place], mark)
        self.owed -= before - self.marks_in(user.settle().window.session.work)  # typed over
        self.owed.add(mark.encode())

    def undo(self, user):
        before = self.marks_in(user.window.session.work)
        self.owed -= before - self.marks_in(user.command("Undo").window.session.work)

    def act(self, user):
        roll, window = self.rng.random(), user.window
        saved = self.folder / f"{self.rng.choice('ab')}.ricci"
        if roll < 0.40:
            self.type_mark(user)
        elif roll < 0.50:
            user.choose_model(self.rng.choice(["cycle", "dobrushin matrix", "a matrix or", "constants"]))
        elif roll < 0.62:
            user.drop(self.rng.choice([storage.resource("examples/weather.csv"), *self.folder.glob("*.*")]))
        elif roll < 0.72:
            self.undo(user)
        elif roll < 0.84:
            window.keeping.save_to(window.session.origin.path or disk.free_name(saved, "new"))
        elif roll < 0.90:
            user.slides.go.click()
        elif roll < 0.95:
            user.command(self.rng.choice(["New", "Recover unsaved work"]))
        elif user.message.isVisible():
            user.message.buttons[0].click()  # Restore, or Save mine
        user.settle()

    def check(self, home):
        documents = [*recoverable(home), *map(storage.open_file, self.folder.glob("*.ricci"))]
        assert self.owed <= set().union(*map(self.marks_in, documents))


@pytest.mark.parametrize("seed", range(3))
def test_a_random_user_loses_nothing_that_they_typed(open_window, tmp_path, seed):
    rng = random.Random(seed + int(os.environ.get("RICCI_STRESS_SEED", "1")))
    typist, users = Typist(rng, tmp_path), [open_window(), open_window()]
    files.export(Document.of("cycle"), tmp_path / "figure.svg", Style(2, 2))
    for count in range(1, int(os.environ.get("RICCI_STRESS_ACTIONS", "300")) // 4):
        typist.act(rng.choice(users))
        if count % 18 == 0:
            for user in users:
                assert user.window.close()
            typist.check(tmp_path / "home")
            users = [open_window(), open_window()]
    assert len(typist.owed) > 8
