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

    from ricci_gui.views.widgets.theme import apply_theme, is_dark

    drivers = []

    def open_window():
        drivers.append(Driver(tmp_path / "home"))
        return drivers[-1].settle()

    yield open_window
    for driver in drivers:
        driver.window.close()
        driver.window.deleteLater()
    if is_dark():
        apply_theme(False)  # or the next test would start in the dark
    qtbot.wait(1)
    gc.collect()


@pytest.fixture
def user(open_window):
    return open_window()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"It was skipped: {report.longrepr}"
    return report
