"""The real window: start-up, slider to redrawn plot, stalls, presets, slides and memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import show, timed
from driver import Driver, pause, wait_until
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from ricci_gui.document import Document
from ricci_gui.engine.models import MODELS
from ricci_gui.engine.models.declaration import recent_chains
from ricci_gui.engine.support.parameters import Number
from ricci_gui.plots.tabs import CHAIN_TABS

PAPER = {"forbidden_cube": "R", "curie_weiss": "beta", "ising_1d": "beta", "split_merge": "N"}
LARGEST = (
    "forbidden_cube N=10000 R=2000",
    "curie_weiss N=10000 beta=1",
    "curie_weiss N=20 scan=systematic",
    "curie_weiss N=5000 scan=systematic",
    "ising_1d N=5000",
    "ising_1d N=5000 scan=systematic",
    "ising_1d N=20 h=0.1",
    "split_merge N=25",
    "split_merge N=30",
    "split_merge N=100",
    "hypercube N=10000",
    "ehrenfest N=2000",
    "queue N=2000",
    "cycle N=500",
    "torus N=100",
    "tree depth=9",
    "barbell N=40 bridge=20",
    "random_graph N=2000",
    "ising_graph rows=70 columns=70",
    "hard_core rows=4 columns=4",
    "colourings N=10",
    "shuffle N=7",
    "shuffle N=9",
    "potts N=10",
    "double_well N=200 lifted=yes",
)
LAUNCH = """
import os, time, psutil
from PySide6.QtCore import QTimer
from ricci_gui import app
from ricci_gui.views.shell.window import Window
show, started = Window._show_scene, float(os.environ["STARTED"])
def rest(window):
    print(psutil.Process().memory_info().rss >> 20) or os._exit(0)
def shown(window, scene):
    show(window, scene); window.repaint(); print(time.time() - started, flush=True)
    QTimer.singleShot(2000, lambda: rest(window))
Window._show_scene = shown
app.main([])
"""


def go(user, line):
    model, *assignments = line.split()
    user.window.session.edit(
        lambda _: Document.of(model).assign(dict(word.split("=") for word in assignments))
    )


def redraw(user, act):
    """Milliseconds from the act until its picture has been painted."""
    start = time.perf_counter()
    act()
    while user.window.live.is_stale:  # asleep, as the program is; polling would take time from the worker
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


def drag_times(user, name, count=30):
    """Each frame is a new value near the default, with nothing cached for it."""
    control, times = user.control(name), []
    slider, middle, is_parameter = control.slider, control.slider.value(), name in user.document.parameters
    offsets = (
        (-1, 0, 1, 0) if slider.maximum() < 120 and control.parameter.whole else (-4, -3, -2, -1, 0, 1, 2, 3)
    )
    for frame in range(count + 2):
        position = min(max(middle + offsets[frame % len(offsets)], 0), slider.maximum())
        if position != slider.value():
            if is_parameter:
                recent_chains.clear()
            times.append(redraw(user, lambda position=position: slider.setValue(position)))
    return times[2:]


def percentiles(times):
    return f"{np.median(times):.0f} / {np.percentile(times, 95):.0f}"


def launch():
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as home:
            environment = os.environ | {"STARTED": str(time.time()), "RICCI_GUI_HOME": home}
            words = subprocess.run(
                [sys.executable, "-u", "-c", LAUNCH], env=environment, capture_output=True, check=True
            ).stdout.split()
        runs.append((float(words[0]), int(words[-1])))
    return [
        ("launch to first curve, caches warm", f"{min(runs)[0]:.2f} s"),
        ("memory at rest", f"{min(runs)[1]} MB"),
    ]


def sliders(user):
    rows = []
    for model, name in PAPER.items():
        cells = []
        for tab in CHAIN_TABS:
            go(user, f"{model} tab={tab}")
            cells.append(percentiles(drag_times(user.settle(), name)))
        rows.append((f"`{model}`, {name}", *cells))
    show("Slider to redrawn plot, in ms: median / 95th percentile", ("model and slider", *CHAIN_TABS), rows)
    rows = []
    for model in (model for model in MODELS.values() if model.name not in PAPER and not model.rule):
        numbers = [p for p in model.parameters if isinstance(p, Number) and p.relevant(model.values({}))]
        name = next((p for p in numbers if not p.whole), numbers[0]).name
        go(user, model.name)
        rows.append((f"`{model.name}`, {name}", percentiles(drag_times(user.settle(), name))))
    for tab, name in (("bounds", "t"), ("bounds", "burn_in"), ("mixing", "epsilon"), ("curvature", "k")):
        go(user, f"forbidden_cube tab={tab}")
        rows.append((f"`forbidden_cube`, {name}, on {tab}", percentiles(drag_times(user.settle(), name))))
    lines = ("split_merge N=20", "curie_weiss N=10000 beta=1") * 8
    times = [(redraw(user, lambda line=line: go(user, line)), user.settle())[0] for line in lines]
    rows.append(("back to a recent, slow setting", percentiles(times[2:])))
    go(user, "curie_weiss tab=concentration")
    user.settle()
    times = [
        redraw(user, lambda power=power: user.type("formula", f"abs(x)^1.{power}")) for power in range(20)
    ]
    rows.append(("`curie_weiss`, a new f, on concentration", percentiles(times)))
    show(
        "Other sliders, on the Overview unless stated",
        ("model and slider", "ms: median / 95th percentile"),
        rows,
    )


class Stalls(QTimer):
    """The longest wait of a timer that should fire every 2 ms."""

    def __init__(self):
        super().__init__(interval=2)
        self.last, self.longest = time.perf_counter(), 0.0
        self.timeout.connect(self.tick)
        self.start()

    def tick(self):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)


def largest(user):
    rows = []
    for line in LARGEST:
        go(user, line.split()[0])
        user.settle()
        stalls = Stalls()
        first = redraw(user, lambda line=line: go(user, line))
        pause(2)
        user.window.cancel()
        go(user, "cycle")
        rows.append(
            (
                f"`{line}`",
                f"{first / 1000:.2f} s",
                f"{1000 * stalls.longest:.0f} ms",
                f"{timed(user.settle)[0]:.2f} s",
            )
        )
    show(
        "Each model at its largest",
        ("model", "first picture", "longest stall", "next picture after Cancel"),
        rows,
    )


def the_rest(user):
    rows = [
        (f"preset: {title}", f"{timed(lambda title=title: user.command(title).settle())[0]:.1f} s")
        for title in (preset.title for preset in CHAIN_TABS["sweep"].presets)
    ]
    go(user, "random_graph N=1400 degree=7 kind=erdos-renyi tab=geometry k=1")
    figure = user.settle().figure
    edges = len(user.drawn("edges").starts)
    for name, act in (
        ("pan", lambda: figure.views[0].view.translateBy(x=0.002)),
        ("recolour", lambda: figure.show_figure(figure.figure)),
    ):
        seconds = timed(lambda act=act: [(act(), figure.canvas.viewport().repaint()) for _ in range(30)])[0]
        rows.append((f"{name} {edges:,} edges", f"{30 / seconds:.0f} frames a second"))
    recent_chains.clear()
    stage, times = user.command("Tour of the paper").settle().stage, []
    for _ in stage.slides[1:]:
        wait_until(lambda: not stage.live.is_busy and not stage.ahead.is_busy)
        pause(0.1)
        times.append(
            timed(
                lambda: (
                    stage.turn(1),
                    wait_until(lambda: not stage.live.is_stale),
                    QApplication.processEvents(),
                )
            )[0]
        )
    stage.close()
    return [*rows, ("a change of slide in the tour, at worst", f"{1000 * max(times):.0f} ms")]


def run(seed):
    application = QApplication([])
    with tempfile.TemporaryDirectory() as home:
        user = Driver(Path(home)).settle()
        sliders(user)
        largest(user)
        rows = the_rest(user)
        user.window.close()
    show("Start-up, sweeps, graphs and slides", ("what", "measured"), launch() + rows)
    application.quit()
