"""The one plot widget: a strip of numbers, a grid of panels, the legend and the notes."""

from typing import Any, Literal

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ricci_gui.document import Document
from ricci_gui.plots.description import Figure, Item, Panel, Side
from ricci_gui.plots.markup import unicode_scripts
from ricci_gui.views.canvas.comparison import ComparisonView
from ricci_gui.views.canvas.editing import PlotEditing
from ricci_gui.views.canvas.headline import Headline
from ricci_gui.views.canvas.legend import Entry, Legend
from ricci_gui.views.canvas.panel_legends import PanelLegends
from ricci_gui.views.canvas.panel_view import PanelView
from ricci_gui.views.canvas.picking import pick, read_out
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import Notes, configured, label, row, stack
from ricci_gui.views.widgets.theme import ink

_LABEL_DEPTH = 1.3  # of the outer part of an axis, in heights of the font
_EQUAL_SHARE = 1e4  # a height that no row gets, so all get the same, whatever axes their panels have


def _keep_room_for(widget: QWidget) -> None:
    """Even while it is hidden, so that the plots do not jump when a note comes or goes."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


class FigureView(QWidget):
    explained = Signal(str)  # a result's key

    def __init__(self, session: Session, on_stage: bool = False) -> None:
        super().__init__()
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._session = session
        self._on_stage = on_stage
        self.figure = Figure()
        self.zoom = 1.0
        self.active = 0
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setBackground(ink("ground"))
        self.canvas.setAccessibleName("Plots")
        self.canvas.setAcceptDrops(False)  # a dropped file is the window's
        self.canvas.viewport().setAcceptDrops(False)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.canvas.ci.setContentsMargins(4, 0, 20, 0)
        self.canvas.setViewportUpdateMode(self.canvas.ViewportUpdateMode.FullViewportUpdate)
        self.canvas.ci.setSpacing(10)
        self.views: list[PanelView] = []
        self.headline = Headline()
        self.legend = PanelLegends(self.canvas, self._new_legend)
        self.notes = Notes("Notes")
        self.comparison = ComparisonView()
        self.more_notes = configured(QToolButton(), autoRaise=True, checkable=True)
        self.more_notes.toggled.connect(self._show_notes)
        if not on_stage:
            _keep_room_for(self.more_notes)
        below = self.legend.shared, self.comparison
        for text in (self.headline, *below, self.notes):
            text.setMinimumWidth(50)
        notes = row(self.notes, self.more_notes)
        notes.setStretch(0, 1)
        stack(QVBoxLayout(self), self.headline, self.canvas, *below, notes, margin=8).setStretch(1, 1)
        self.read_out = label(wrap=False)
        self.read_out.setParent(self)
        self.read_out.setFrameShape(QFrame.Shape.StyledPanel)
        self.read_out.setMargin(4)
        self.read_out.setAutoFillBackground(True)
        self.read_out.setBackgroundRole(QPalette.ColorRole.Window)
        self.read_out.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.read_out.hide()
        self._zooming = QTimer(self, singleShot=True, interval=200)
        self._zooming.timeout.connect(self._keep_zoom)
        self._zoomed: dict[str, tuple[float, float]] = {}
        self.editing = PlotEditing(self, session)
        self.notes.chosen.connect(session.assign)
        self.comparison.chosen.connect(session.assign)
        self.canvas.scene().sigMouseMoved.connect(self._hover)
        self.canvas.scene().sigMouseClicked.connect(self._click)
        self.canvas.viewport().installEventFilter(self)

    def _new_legend(self) -> Legend:
        legend = Legend()
        legend.toggled.connect(self._toggle)
        legend.menu_wanted.connect(self._show_curve_menu)
        legend.renaming.connect(lambda entry: self.editing.edit_label(entry.item, self._centre_of(entry)))
        return legend

    def show_figure(self, figure: Figure) -> None:
        if figure.layout != self.figure.layout:
            self._arrange(figure)
        self.figure = figure
        if self.canvas.backgroundBrush().color() != QColor(ink("ground")):
            self.canvas.setBackground(ink("ground"))
        for view, panel in zip(self.views, figure.panels, strict=False):
            if panel.key("x") not in self._zoomed:  # or the user is moving it now
                view.show_panel(panel, self.font(), self.zoom, self.devicePixelRatioF())
        self.headline.show_numbers(figure.headline)
        self.legend.show_figure(figure, self.views, with_hidden=not self._on_stage)
        self.comparison.show_comparison(figure.comparison)
        self._show_notes()
        self.read_out.hide()
        self._lay_out_at_once()

    def _lay_out_at_once(self) -> None:
        """An axis may have changed its width. Qt would paint first, then lay out, and paint again."""
        for item in (*self.views, self.canvas.ci):
            QApplication.sendPostedEvents(item, QEvent.Type.LayoutRequest)
        self.canvas.scene().prepareForPaint()  # or the items would move while they are painted

    def _show_notes(self) -> None:
        """The remarks on the whole figure, or else the first reason, and the rest on a click."""
        notes = [] if self._on_stage else self.figure.notes()
        notes.sort(key=lambda note: (note not in self.figure.remarks, not note.remedies))
        usual = notes[: max(len(self.figure.remarks), 1)]
        self.notes.show_notes(notes if self.more_notes.isChecked() else usual, " &nbsp; ")
        self.more_notes.setText(f"All {len(notes)} notes")
        self.more_notes.setVisible(len(usual) < len(notes))

    def _arrange(self, figure: Figure) -> None:
        grid = self.canvas.ci
        self.active = 0
        for view in self.views[: len(self.figure.panels)]:
            grid.layout.removeItem(view)
            view.hide()
        while len(self.views) < len(figure.panels):
            self.views.append(PanelView())
            self.views[-1].view.sigRangeChangedManually.connect(self._note_zoom)
        for view, cell in zip(self.views, figure.layout.cells, strict=False):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            grid.layout.addItem(view, cell.row, cell.column, cell.rows, cell.columns)
            view.show()
        rows = figure.layout.rows
        for line in range(max(rows, self.figure.layout.rows)):
            grid.layout.setRowPreferredHeight(line, _EQUAL_SHARE if line < rows else 0)

    def _note_zoom(self) -> None:
        self._zoomed |= next(view for view in self.views if view.view is self.sender()).limits()
        self._zooming.start()

    def _keep_zoom(self) -> None:
        zoomed = {key: ends for key, ends in self._zoomed.items() if ends[0] < ends[1]}
        self._zoomed = {}
        self._session.edit(lambda document: document.with_view(ranges={**document.view.ranges, **zoomed}))

    def reset_zoom(self) -> None:
        self._zoomed = {}
        self._session.edit(lambda document: document.with_view(ranges={}))

    def next_panel(self) -> None:
        self.active = (self.active + 1) % max(len(self.figure.panels), 1)
        if panel := self.active_panel():
            self.read_out.setText(f"The axis commands now act on: {unicode_scripts(panel.title)}")
            self.read_out.adjustSize()
            self.read_out.move(
                self.canvas.mapTo(self, self.canvas.mapFromScene(self.views[self.active].scenePos()))
            )
            self.read_out.show()

    def zoom_by(self, factor: float) -> None:
        if self.figure.panels:
            self.views[self.active].view.scaleBy((factor, factor))
            self._zoomed |= self.views[self.active].limits()
            self._keep_zoom()

    def active_panel(self) -> Panel | None:
        """The one that was last under the pointer."""
        return self.figure.panels[self.active] if self.figure.panels else None

    def toggle_log(self, side: Side) -> None:
        if panel := self.active_panel():
            key = panel.key(side)
            log = not panel.axis(side).log

            def edit(document: Document) -> Document:
                ranges = {other: ends for other, ends in document.view.ranges.items() if other != key}
                return document.with_view(logs={**document.view.logs, key: log}, ranges=ranges)

            self._session.edit(edit)

    def _toggle(self, item: Item) -> None:
        self._session.edit(
            lambda document: document.with_view(shown={**document.view.shown, item.key: not item.shown})
        )

    def _centre_of(self, entry: Entry) -> QPoint:
        return entry.mapTo(self, entry.rect().center())

    def _show_curve_menu(self, entry: Entry) -> None:
        self.editing.curve_menu(entry.item, self._centre_of(entry)).popup(
            entry.mapToGlobal(entry.rect().bottomLeft())
        )

    def _place_of(self, part: Literal["title", "x", "y"]) -> QPoint:
        view = self.views[self.active]
        item = {"title": view.titleLabel, "x": view.x_axis, "y": view.y_axis}[part]
        return self.canvas.mapTo(self, self.canvas.mapFromScene(item.mapRectToScene(item.rect()).center()))

    def edit_text(self, part: Literal["title", "x", "y"]) -> None:
        if (panel := self.active_panel()) and (part == "title" or panel.has_axes):
            self.editing.edit_text(panel, part, self._place_of(part))

    def edit_limits(self, side: Side) -> None:
        if (panel := self.active_panel()) and panel.has_axes:
            self.editing.edit_limits(panel, side, self._place_of(side))

    def _double_click(self, position: QPointF) -> None:
        """On a title or a label it edits that, on the numbers of an axis its limits."""
        panel = self.active_panel()
        if panel is None:
            return
        area = self.views[self.active].view.sceneBoundingRect()
        whole = self.views[self.active].sceneBoundingRect()
        label_depth = _LABEL_DEPTH * self.fontMetrics().height()
        if position.y() < area.top():
            self.edit_text("title")
        elif position.y() > area.bottom():
            axis_end = self.views[self.active].x_axis.geometry().bottom() + whole.top()
            (self.edit_text if position.y() > axis_end - label_depth else self.edit_limits)("x")
        elif position.x() < area.left():
            (self.edit_text if position.x() < whole.left() + label_depth else self.edit_limits)("y")
        else:
            self.reset_zoom()

    def _under(self, position: QPointF) -> tuple[Item, int] | None:
        for index, view in enumerate(self.views[: len(self.figure.panels)]):
            if view.sceneBoundingRect().contains(position):
                self.active = index
            if view.view.sceneBoundingRect().contains(position):
                point = view.view.mapSceneToView(position)
                across, up = view.view.viewPixelSize()
                return pick(view.panel, point.x(), point.y(), (across, up)) if across and up else None
        return None

    def _hover(self, position: QPointF) -> None:
        found = self._under(position)
        self.read_out.setVisible(bool(found))
        is_link = found and (found[0].choose or found[0].result)
        self.canvas.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.ArrowCursor
        )
        if found:
            self.read_out.setText(read_out(self.views[self.active].panel, *found)[:600])
            self.read_out.adjustSize()
            at = self.canvas.mapTo(self, self.canvas.mapFromScene(position))
            size = self.read_out.size()
            x = at.x() + 16 if at.x() + 16 + size.width() < self.width() else at.x() - 16 - size.width()
            self.read_out.move(max(x, 0), max(min(at.y() + 16, self.height() - size.height()), 0))
            self.read_out.raise_()

    def _click(self, event: Any) -> None:
        found = self._under(event.scenePos())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if event.double():
            self._double_click(event.scenePos())
        elif found and found[0].choose:
            self._session.assign(found[0].choose(found[1]))
        elif found and found[0].result:
            self.explained.emit(found[0].result)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.read_out.hide()
        return False
