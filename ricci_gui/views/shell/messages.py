"""What the window tells the user, in two banners and the status bar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QStatusBar

from ricci_gui.engine.support.errors import Refusal, Unavailable
from ricci_gui.plots.description import Changes
from ricci_gui.plots.series import sentence
from ricci_gui.views.state.runner import Unexpected
from ricci_gui.views.widgets.basics import Actions, Banner

_NEWS_MS = 5_000
Cure = Callable[[Changes], object]  # applies a remedy


def _explain(banner: Banner, error: Exception, cure: Cure, more: Actions) -> None:
    if isinstance(error, Refusal):
        text = error.cause if error.cause.endswith("?") else f"{error.cause}."
        remedies = [(remedy.label, partial(cure, remedy.changes)) for remedy in error.remedies]
        banner.tell(text if error.file else sentence(text), [*remedies, *more])
        return
    details = error.details if isinstance(error, Unexpected) else str(error)
    copy = "Copy the details", lambda: QApplication.clipboard().setText(details)
    banner.tell(f"Something went wrong, and your work is safe. {error}", [copy, *more])


class Messages:
    def __init__(self, status_bar: QStatusBar, cure: Cure) -> None:
        self._status_bar = status_bar
        self._cure = cure
        self._of_the_chain: str | None = None  # the banner's text, if it is about the present chain
        self.error = Banner("Error")  # about the present document; it goes when a good picture comes
        self.banner = Banner("Message")  # about something that the user tried; it stays until dismissed

    def show_error(self, error: Exception, can_dismiss: bool) -> None:
        _explain(self.error, error, self._cure, [("Dismiss", self.error.hide)] if can_dismiss else [])

    def tell(self, error: Exception, cure: Cure | None = None) -> None:
        _explain(self.banner, error, cure or self._cure, [("Dismiss", self.banner.hide)])
        self._of_the_chain = self.banner.text.text() if isinstance(error, Unavailable) else None

    def forget_the_chain(self) -> None:
        """What could not be done with one chain says nothing of the next."""
        if self.banner.text.text() == self._of_the_chain:
            self.banner.hide()

    def mention(self, news: str) -> None:
        self._status_bar.showMessage(news, _NEWS_MS)
