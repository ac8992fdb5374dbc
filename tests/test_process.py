"""Only the two commands change the process."""

import gc
import os
import subprocess
import sys
import weakref

from ricci_gui.process import Collector


def test_a_script_keeps_its_collector_its_environment_and_its_warnings(tmp_path):
    program = """
import gc, os, pathlib, sys, warnings, ot, openpyxl
from PySide6.QtWidgets import QApplication
from ricci_gui.views.shell.window import Window
import ricci_gui as ricci
application = QApplication([])
before = dict(os.environ), sys.getswitchinterval()
window = Window(pathlib.Path(sys.argv[1]))
ricci.model("cycle").pairs.transport((0, 1), 1)
window.close()
assert gc.isenabled() and before == (dict(os.environ), sys.getswitchinterval())
assert not any("Glyph" in str(rule) for rule in warnings.filters)
"""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("POT_")}
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path], env=plain, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_garbage_is_collected_before_the_rest_is_frozen():
    class Loop:
        pass

    was_enabled, collector, loop = gc.isenabled(), Collector(), Loop()
    loop.itself, reference = loop, weakref.ref(loop)
    del loop
    collector.collect()
    if was_enabled:
        gc.enable()
    assert reference() is None
