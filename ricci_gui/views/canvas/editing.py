"""Changing a plot where it stands: its title, labels and limits, and the look of a curve."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QMenu, QWidget

from ricci_gui.document import Document, look_key
from ricci_gui.engine.support.errors import InputError, quoted
from ricci_gui.plots import palette
from ricci_gui.plots.description import DASHES, Item, Line, Panel, Rule, Side
from ricci_gui.plots.typeset import as_typed
from ricci_gui.scenes.arranging import without_letter
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.inline import InlineEditor
from ricci_gui.views.widgets.theme import ink

_COLOUR_NAMES = {"text": "black", "muted": "grey"}
_SWATCH = 14  # pixels


def _with_limits(document: Document, panel: Panel, side: Side, text: str) -> Document:
    """No text brings back the program's own."""
    ranges = {key: ends for key, ends in document.view.ranges.items() if key != panel.key(side)}
    if not text.strip():
        return document.with_view(ranges=ranges)
    try:
        low, high = map(float, re.split(r"\s*(?:[,;:]|to|\s)\s*", text.strip().replace("−", "-")))
    except ValueError:
        raise InputError(f"Write the limits as two numbers, such as 0, 500; not {quoted(text)}") from None
    if not (low < high and math.isfinite(high - low)) or (panel.axis(side).log and low <= 0):
        raise InputError("The lower limit must be below the upper, and on a logarithmic axis above 0")
    return document.with_view(ranges={**ranges, panel.key(side): (low, high)})


class PlotEditing:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent = parent
        self._session = session
        self.box = InlineEditor(parent)

    def _set(self, key: str, value: str) -> None:
        self._session.edit(lambda document: document.with_look(key, value))

    def _type(self, centre: QPoint, key: str, usual: str, name: str) -> None:
        text = self._session.document.view.looks.get(key) or as_typed(usual)
        self.box.begin(centre, text, name, partial(self._set, key))

    def edit_text(self, panel: Panel, aspect: Literal["title", "x", "y"], centre: QPoint) -> None:
        usual = without_letter(panel.title) if aspect == "title" else panel.axis(aspect).label
        self._type(centre, look_key(panel.name, aspect), usual, "Text, with $formulas$")

    def edit_limits(self, panel: Panel, side: Side, centre: QPoint) -> None:
        text = ", ".join(f"{end:.4g}" for end in panel.axis(side).limits or ())
        self.box.begin(
            centre,
            text,
            "low, high",
            lambda text: self._session.edit(lambda d: _with_limits(d, panel, side, text)),
        )

    def edit_label(self, item: Item, centre: QPoint) -> None:
        self._type(centre, look_key(item.key, "label"), item.label, "Text, with $formulas$")

    def curve_menu(self, item: Item, centre: QPoint) -> QMenu:
        menu = QMenu(self._parent)
        menu.aboutToHide.connect(menu.deleteLater)

        def add(to: QMenu, title: str, act: Callable[[], object], icon: QIcon | None = None) -> None:
            to.addAction(icon or QIcon(), title).triggered.connect(lambda: act())

        add(menu, "&Rename", partial(self.edit_label, item, centre))
        colours = menu.addMenu("&Colour")
        for name in palette.CHOICES:
            swatch = QPixmap(_SWATCH, _SWATCH)
            swatch.fill(QColor(ink(name)))
            add(
                colours,
                _COLOUR_NAMES.get(name, name),
                partial(self._set, look_key(item.key, "colour"), name),
                QIcon(swatch),
            )
        dashes = menu.addMenu("&Dash")
        dashes.setEnabled(isinstance(item, Line | Rule))
        for dash in DASHES:
            add(dashes, dash, partial(self._set, look_key(item.key, "dash"), dash))
        add(menu, "&As it was", partial(self._restore, item))
        return menu

    def _restore(self, item: Item) -> None:
        keys = {look_key(item.key, "label"), look_key(item.key, "colour"), look_key(item.key, "dash")}
        self._session.edit(
            lambda d: d.with_view(looks={k: v for k, v in d.view.looks.items() if k not in keys})
        )
