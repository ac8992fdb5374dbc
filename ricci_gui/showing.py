"""Opens the window on a chain from a script, or from IPython."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ricci_gui import api, app
from ricci_gui.document import Document
from ricci_gui.engine.chains.chain import Chain
from ricci_gui.engine.models.from_script import script_model
from ricci_gui.engine.support.errors import InputError, Unavailable

if TYPE_CHECKING:
    from ricci_gui.views.shell.window import Window

_open_windows: set[Window] = set()  # or Python would drop one that nothing waits for
_undo: list[Callable[[], None]] = []  # of what they changed in the interpreter


def _as_chain(found: Any) -> Chain:
    if isinstance(found, Chain):
        return found
    return api.from_graph(found) if hasattr(found, "edges") else api.from_matrix(found)


def document_for(subject: Any, sliders: dict[str, Any]) -> Document:
    if callable(subject):
        return Document.of(script_model(lambda **values: _as_chain(subject(**values)), subject, sliders))
    if sliders:
        raise InputError("Sliders need a function that makes the chain from their values")
    chain = _as_chain(subject)
    return Document.of(script_model(lambda: chain, lambda: chain, {}))


def _host_runs_qt() -> bool:
    """Whether IPython keeps windows alive between its prompts, as after `%gui qt`."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return str(getattr(shell, "active_eventloop", "")).startswith("qt")


def show(subject: Any, /, **sliders: Any) -> None:
    """Open the window on a chain, a matrix or a graph, or on a function that returns one.

    Each of a function's arguments is given as (low, high), (default, low, high) or a list of words. The
    function is called on other threads. This returns when the window closes, or at once after `%gui qt`.

    >>> def explore():
    ...     ricci.show(lambda N: ricci.model("cycle", N=N), N=(3, 20))
    """
    document = document_for(subject, sliders)
    if obstacle := app.display_obstacle():
        raise Unavailable(obstacle)

    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    from ricci_gui.views.shell.window import Window

    application = QApplication.instance()
    if not isinstance(application, QApplication):
        application = QApplication(["ricci-gui"])
        application.setStyle("Fusion")
    window = Window(app.home_folder(), document)
    if not _open_windows:
        _undo.append(app.share_the_interpreter(application))
    _open_windows.add(window)
    loop = QEventLoop()

    def finish() -> None:
        _open_windows.discard(window)
        window.deleteLater()
        if not _open_windows and _undo:
            _undo.pop()()
        loop.quit()

    window.closed.connect(finish)
    window.show()
    if not _host_runs_qt():
        loop.exec()
