import gc
import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def open_window(qtbot, tmp_path):
    """Opens real windows that share one folder of preferences, as runs of the program do."""
    from driver import Driver

    drivers = []

    def open_window():
        drivers.append(Driver(tmp_path / "home"))
        return drivers[-1].settle()

    yield open_window
    for driver in drivers:
        driver.window.close()
        driver.window.deleteLater()
    qtbot.wait(1)
    gc.collect()


@pytest.fixture
def user(open_window):
    return open_window()
