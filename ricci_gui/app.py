"""The `ricci-gui` command: checks that a window can be shown, and shows it."""

import argparse
import ctypes
import importlib.util
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ricci_gui import __version__
from ricci_gui.process import Collector, quieten_libraries, share_one_heap

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_SWITCH_SECONDS = 0.001  # so that a busy worker hands the interpreter back soon
_COLLECT_MS = 500
DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libfreetype6 libx11-6 libxkbcommon0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-image0 libxcb-randr0 libxcb-render0 "
    "libxcb-render-util0 libxcb-shape0 libxcb-shm0 libxcb-sync1 libxcb-util1 libxcb-xfixes0 libxcb-xkb1 "
    "libx11-xcb1 libxkbcommon-x11-0 fonts-dejavu-core"
)
_NO_DISPLAY = "Use a desktop session or `ssh -X`; `ricci report` and `ricci figure` need no display."


def missing_library(plugin: str = "xcb") -> str | None:
    """Loading Qt's plugin by hand names what is really missing, which Qt's own message does not."""
    found = importlib.util.find_spec("PySide6")
    path = (
        Path(found.origin).parent / f"Qt/plugins/platforms/libq{plugin}.so"
        if found and found.origin
        else None
    )
    try:
        if path and path.exists():
            ctypes.CDLL(str(path))
    except OSError as error:
        return str(error).partition(":")[0]
    return None


def display_obstacle() -> str | None:
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return f"There is no display. {_NO_DISPLAY}"
    if platform == "xcb":
        os.environ["QT_QPA_PLATFORM"] = platform  # or Qt tries others, each with its own complaint
    if library := missing_library("xcb" if platform == "xcb" else "offscreen"):
        return (
            f"Qt needs the system library {library}. On Debian or Ubuntu: sudo apt-get install "
            f"{DEBIAN_PACKAGES}"
        )
    return None


def _leave_if_fatal(kind: object, context: object, message: str) -> None:
    """Qt aborts if it cannot reach the display; say so plainly first."""
    if getattr(kind, "name", "") == "QtFatalMsg":
        print(f"ricci-gui: The display cannot be opened. {_NO_DISPLAY}", file=sys.stderr, flush=True)
        os._exit(2)


def take_over_the_process(application: QApplication) -> None:
    """All that the program changes for the whole process. A window alone changes none of it."""
    application.setStyle("Fusion")
    quieten_libraries()
    share_one_heap()
    share_the_interpreter(application)


def share_the_interpreter(application: QApplication) -> Callable[[], None]:
    """What a window and its workers need of Python. Gives the function that undoes it."""
    from PySide6.QtCore import QTimer

    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    collector = Collector()
    timer = QTimer(application, interval=_COLLECT_MS)
    timer.timeout.connect(lambda: collector.collect())  # Qt would not keep a bound method's object alive
    timer.start()

    def undo() -> None:
        timer.stop()
        collector.retire()
        sys.setswitchinterval(interval)

    return undo


def home_folder() -> Path:
    """For preferences and unsaved work. It is the same whichever program shows the window."""
    from PySide6.QtCore import QCoreApplication, QStandardPaths

    host = QCoreApplication.organizationName(), QCoreApplication.applicationName()
    QCoreApplication.setOrganizationName("")
    QCoreApplication.setApplicationName("ricci-gui")
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppDataLocation)
    QCoreApplication.setOrganizationName(host[0])
    QCoreApplication.setApplicationName(host[1])
    return Path(os.environ.get("RICCI_GUI_HOME") or usual)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ricci-gui", description="Explore multi-step coarse Ricci curvature."
    )
    parser.add_argument("file", nargs="?", help="a matrix, a graph, a document, or an exported figure")
    parser.add_argument("--version", action="version", version=__version__)
    options = parser.parse_args(arguments)
    if obstacle := display_obstacle():
        print(f"ricci-gui: {obstacle}", file=sys.stderr)
        return 2

    from PySide6.QtCore import qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    qInstallMessageHandler(_leave_if_fatal)
    application = QApplication(sys.argv[:1])
    application.setApplicationName("ricci-gui")
    qInstallMessageHandler(None)

    from ricci_gui import ahead
    from ricci_gui.views.shell.window import Window

    take_over_the_process(application)
    window = Window(home_folder())
    sys.excepthook = window.report_uncaught
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: (window.close(), application.quit()))
    window.show()
    if options.file:
        window.opening.open(Path(options.file))
    ahead.start()
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
