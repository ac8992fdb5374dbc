"""The pages of the Help menu."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from ricci_gui import __version__, storage
from ricci_gui.plots.markup import to_html
from ricci_gui.views.widgets.basics import configured, stack, with_native_keys


def show_help(window: QWidget, title: str, name: str) -> None:
    """A page from the resources: paragraphs, each perhaps with a term before a tab."""
    paragraphs = (
        storage.resource(f"help/{name}.txt")
        .read_text(encoding="utf-8")
        .replace("VERSION", __version__)
        .splitlines()
    )
    entries = (with_native_keys(line).rpartition("\t") for line in paragraphs if line)
    dialog = configured(QDialog(window), windowTitle=title)
    text = configured(QTextBrowser(), accessibleName=title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text.setHtml(
        "".join(
            f"<p>{f'<b>{to_html(term)}</b><br>' if term else ''}{to_html(meaning)}</p>"
            for term, _, meaning in entries
        )
    )
    text.document().setDocumentMargin(14)
    stack(QVBoxLayout(dialog), text)
    dialog.resize(620, min(200 + 45 * len(paragraphs), 620))
    dialog.show()
