"""The manual's tutorial, followed in the window."""

import re
from dataclasses import replace
from pathlib import Path

from ricci_gui import storage

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")


def test_from_a_typed_rule_to_an_exported_figure(user, tmp_path):
    (rule,) = re.findall(r"```rule\n(.*?)```", TUTORIAL, re.DOTALL)
    user.command("Write a rule").window.docks.rule.box.setPlainText(rule)
    for noise in (0.5, 0.2):
        numbers = dict(user.settle().type("noise", noise).settle().window.scene.figure.headline)
        assert f"κ_1 is {numbers['κ_1']}" in TUTORIAL
        user.command("Add to the figure")
    assert f"κ_k > 0 is {numbers['first k with κ_k > 0']}." in TUTORIAL

    user.tab("figure").settle().window.docks.composer.shared["shares_y"].click()
    canvas = user.settle().figure.canvas
    assert all(view.sceneBoundingRect().right() <= canvas.width() + 1 for view in user.figure.views[:2])
    dialog = user.settle().push("Export…").window.exporting.dialog
    user.window.exporting.export(tmp_path / "opinions.pdf", replace(dialog.chosen_style(), with_data=True))
    figure = user.settle().document.composition
    assert len(figure.parts) == 2 and storage.open_file(tmp_path / "opinions.pdf").composition == figure
