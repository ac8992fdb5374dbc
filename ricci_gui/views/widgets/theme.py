"""Light and dark. Qt's own colour schemes are not followed on every platform, so palettes are set."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from ricci_gui.plots.palette import colour

Role = QPalette.ColorRole


def is_dark() -> bool:
    return QApplication.palette().color(Role.Base).lightness() < 128


def ink(name: str) -> str:
    """A colour of the plots' palette, in the present theme."""
    return colour(name, is_dark())


def apply_theme(dark: bool) -> None:
    window, button = ("#32373f", "#424954") if dark else ("#f3f4f6", "#f6f7f9")
    palette = QPalette(QColor(button), QColor(window))
    for roles, name in (
        ((Role.Base, Role.ToolTipBase, Role.HighlightedText), "ground"),
        ((Role.Text, Role.WindowText, Role.ButtonText, Role.ToolTipText), "text"),
        ((Role.Highlight, Role.Link, Role.Accent), "blue"),
        ((Role.PlaceholderText,), "muted"),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour(name, dark)))
    palette.setColor(Role.AlternateBase, QColor(window))
    for role in (Role.Text, Role.WindowText, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colour("muted", dark)))
    QApplication.setPalette(palette)
