"""A seeded random user. Set RICCI_STRESS_ACTIONS for a long run."""

import os
import random

from driver import pause
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from ricci_gui import storage
from ricci_gui.document import TABS
from ricci_gui.engine.models import MODELS
from ricci_gui.plots.export.style import Style
from ricci_gui.views.controls import ChoiceControl, FlagControl, NumberControl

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
)


def act(user, rng, folder):
    window = user.window
    controls = [
        control
        for form in (window.side.parameters, window.side.settings, window.views)
        for control in form.controls.values()
        if control.widgets[0].isVisible()
    ]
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
        window.side.gallery.chosen.emit(rng.choice(list(MODELS)))
    elif roll < 0.70:
        user.tab(rng.choice(TABS))
    elif roll < 0.87:
        user.command(rng.choice(COMMANDS))
        if len(user.document.pins) > 2:
            window.side.unpin.click()
    elif roll < 0.91 and window.figure.legend.entries:
        window.figure.legend.linkActivated.emit(str(rng.randrange(len(window.figure.legend.entries))))
    elif roll < 0.95 and window.figure.figure.panels:
        x, y = (rng.uniform(*limits) for limits in window.figure.views[0].view.viewRange())
        user.click_plot(x, y)
    elif roll < 0.98:
        user.drop(
            rng.choice(
                [*storage.resource("examples").iterdir(), *folder.glob("out.*"), storage.resource("icon.svg")]
            )
        )
    elif roll < 0.99:
        window.files.export(folder / f"out.{rng.choice(['png', 'pdf', 'csv', 'tex'])}", Style(with_data=True))
    else:
        window.files.save_to(folder / "out.ricci")


def test_a_random_user_meets_no_error_and_no_stale_plot(open_window, tmp_path):
    rng = random.Random(int(os.environ.get("RICCI_STRESS_SEED", "1")))
    actions, faults = int(os.environ.get("RICCI_STRESS_ACTIONS", "300")), []

    def watched(user):
        window = user.window
        for source in (window.live, *window.lanes):
            source.failed.connect(
                lambda error: hasattr(error, "details") and faults.append((user.document, error.details))
            )
        show = window.side.show_scene

        def checked(scene):
            if scene.document.state() != window.session.document.state():
                faults.append("a late result landed")
            show(scene)

        window.side.show_scene = checked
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
