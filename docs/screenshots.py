"""Remakes the manual's pictures from the real window. With no display, run it under xvfb-run."""

import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))

from driver import Driver, pause  # noqa: E402


def shoot(user, widget, name):
    user.settle()
    pause(0.4)
    widget.grab().save(str(HERE / "images" / f"{name}.png"))


application = QApplication([])
with tempfile.TemporaryDirectory() as home:
    user = Driver(Path(home)).settle()
    tutorial = (HERE / "tutorial.md").read_text(encoding="utf-8")
    user.command("Write a rule").window.docks.rule.box.setPlainText(
        tutorial.split("```")[1].removeprefix("rule\n")
    )
    shoot(user, user.settle().select("plots", "Multi-step curvature").window, "overview")
    stage = user.command("Tour of the paper").settle().stage
    stage.showNormal()
    stage.resize(1280, 720)
    stage.turn(4)
    shoot(user, stage, "slide")
    stage.close()
    user.choose_model("Moran").command("Write a rule").tab("sweep").select("sweep_view", "curvature")
    shoot(user, user.type("values", "20,40,80,160").type("rescale", "k/N").window, "rule")
    user.window.docks.of_rule.hide()
    user.command("Dark theme").choose_model("random graph").tab("geometry").settle()
    shoot(user, user.type("k", 3).select("geometry_view", "pair").command("Inspector").window, "geometry")
    user.window.close()
