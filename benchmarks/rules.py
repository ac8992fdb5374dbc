"""Rules: listing the states, the sliders of the templates, and typing."""

import tempfile
from pathlib import Path

from common import best_of, show, timed
from driver import Driver, wait_until
from PySide6.QtWidgets import QApplication
from window import drag_times, go, percentiles, redraw

from ricci_gui.engine.models import MODELS
from ricci_gui.engine.models.from_rule import text_of
from ricci_gui.engine.models.rules import TEMPLATES
from ricci_gui.engine.rules.rule import Rule
from ricci_gui.engine.support.parameters import Number
from ricci_gui.plots.tabs import CHAIN_TABS

OTHER_TABS = [tab for tab in CHAIN_TABS if tab not in ("overview", "sweep")]
SIZES = (("potts", 5), ("moran", 500), ("east", 16), ("potts", 10), ("star_shuffle", 9), ("potts", 12))
LARGE_GENERATORS = ("contact N=8", "tandem room=20", "tandem room=30", "contact N=10", "contact N=11")


def listing():
    for name, size in SIZES:
        model = MODELS[name]
        values = model.values({"N": size})
        seconds, (found, _) = best_of(
            lambda model=model, values=values: Rule(text_of(model.rule)).listing(values)
        )
        yield f"`{name}`, N = {size}", f"{len(found.rows):,}", f"{found.moves.nnz:,}", f"{seconds:.2g} s"


def typing_times(user):
    """Each key makes another rule, for which nothing is cached."""
    editor = user.window.docks.rule

    def press():
        editor.box.insertPlainText("#")
        wait_until(lambda: user.window.session.draft is None)

    editor.box.moveCursor(editor.box.textCursor().MoveOperation.End)
    return [(redraw(user, press), user.settle())[0] for _ in range(8)]


def real_sliders(model):
    return [p.name for p in model.own_parameters if isinstance(p, Number) and not p.whole]


def other_tabs(user):
    for model in filter(real_sliders, TEMPLATES):
        cells = []
        for tab in OTHER_TABS:
            go(user, f"{model.name} tab={tab}")
            cells.append(percentiles(drag_times(user.settle(), real_sliders(model)[0])))
        yield f"`{model.name}`", *cells


def templates(user):
    for model in TEMPLATES:
        real = real_sliders(model)
        go(user, model.name)
        dragged = f"{real[0]}: {percentiles(drag_times(user.settle(), real[0], 60))}" if real else "none"
        go(user, model.name)
        user.settle().command("Write a rule")
        yield f"`{model.name}`", dragged, percentiles(typing_times(user))
        user.window.docks.of_rule.hide()


def in_continuous_time(user):
    for line in LARGE_GENERATORS:
        first = redraw(user, lambda line=line: go(user, line)) / 1000
        whole = first + timed(user.settle)[0]
        yield f"`{line}`", f"{user.window.scene.states:,}", f"{first:.2g} s", f"{whole:.2g} s"


def run(seed):
    show("Listing a rule, from its text", ("rule", "states", "entries", "time"), listing())
    application = QApplication([])
    with tempfile.TemporaryDirectory() as home:
        user = Driver(Path(home)).settle()
        header = "template", "real-valued slider to plot", "last key to plot"
        show("Templates on the Overview, in ms: median / 95th percentile", header, templates(user))
        show("The same sliders on the other tabs", ("template", *OTHER_TABS), other_tabs(user))
        header = "rule", "states", "first picture", "whole picture"
        show("Continuous time on the Overview", header, in_continuous_time(user))
        user.window.close()
    application.quit()
