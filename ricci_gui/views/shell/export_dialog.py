"""The export dialog, with a live preview."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ricci_gui.engine.analysis.settings import CURSOR
from ricci_gui.engine.support.parameters import Number, name_for
from ricci_gui.export import files
from ricci_gui.export.citation import BIBTEX
from ricci_gui.export.figure import picture
from ricci_gui.export.style import FONT_SIZES, LEGENDS, PRESET_TITLES, SIDES, Style, preset
from ricci_gui.plots.layout import Layout
from ricci_gui.plots.markup import plain
from ricci_gui.scenes.scene import Scene
from ricci_gui.views.state.runner import Lane
from ricci_gui.views.widgets.basics import CheckBox, ask_where, button, configured, label, row, stack


def _spin(low: float, high: float, suffix: str, step: float) -> QDoubleSpinBox:
    return configured(
        QDoubleSpinBox(), minimum=low, maximum=high, suffix=suffix, singleStep=step, keyboardTracking=False
    )


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        lane: Lane,
        save: Callable[[Path, Style, str], None],
        copy: Callable[[Style], None],
    ) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Export the figure")
        self._lane = lane
        self._save = save
        self.scene: Scene | None = None
        self._folder = Path()
        self.what, self.kind, self.preset, self.legend, self.through = (QComboBox() for _ in range(5))
        self.width_box = _spin(*SIDES, " in", 0.1)
        self.height_box = _spin(*SIDES, " in", 0.1)
        self.font_box = _spin(*FONT_SIZES, " pt", 1)
        self.title = QLineEdit(placeholderText="none; $formulas$ are allowed")
        self.grey = CheckBox("Greyscale")
        self.numbers = CheckBox("Headline numbers")
        self.cites = CheckBox("Name results as Paulin's")
        self.bibtex = button("Copy BibTeX", lambda: QApplication.clipboard().setText(BIBTEX))
        self._paper: object = {}  # the document's own style, as it was last shown
        self.with_data = CheckBox("Include the chain's data and names")
        self.with_data.setToolTip(
            "Without this, only someone who has the data can read the figure's settings"
        )
        for box, entries in (
            (self.kind, files.FORMATS),
            (self.preset, PRESET_TITLES),
            (self.legend, {name: name for name in LEGENDS}),
        ):
            for value, title in entries.items():
                box.addItem(title, value)
        self.what.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.preset.setCurrentIndex(1)
        self._lay_out(copy)
        self._connect()

    def _lay_out(self, copy: Callable[[Style], None]) -> None:
        self._form = form = QFormLayout()
        for text, field in (
            ("&Plot", self.what),
            ("&Format", self.kind),
            ("T&hrough", self.through),
            ("P&reset", self.preset),
            ("&Width", self.width_box),
            ("H&eight", self.height_box),
            ("F&ont size", self.font_box),
            ("&Title", self.title),
            ("&Legend", self.legend),
        ):
            form.addRow(text, field)
            field.setAccessibleName(text.replace("&", ""))
        self._carried = label(
            "A PDF, SVG or PNG carries its settings: drop it on the window to get this state back.",
            muted=True,
        )
        self.preview = label()
        self.preview.setAccessibleName("Preview")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        save_button = button("&Save…", self._choose_path)
        side = QWidget()
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 40))
        buttons = row(
            button("&Copy", lambda: copy(self.chosen_style())), None, button("Close", self.close), save_button
        )
        stack(
            QVBoxLayout(side),
            form,  # type: ignore[arg-type]
            row(self.grey, self.numbers),
            row(self.cites, self.bibtex),
            self._carried,
            self.with_data,
            None,
            buttons,
        )
        stack(QHBoxLayout(self), side, self.preview, margin=12, spacing=12).setStretch(1, 1)
        self.resize(1000, 560)

    def _connect(self) -> None:
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._draw)
        for signal in (
            self.width_box.valueChanged,
            self.height_box.valueChanged,
            self.font_box.valueChanged,
            self.title.textChanged,
            self.legend.currentIndexChanged,
            self.grey.toggled,
            self.numbers.toggled,
            self.cites.toggled,
            self.kind.currentIndexChanged,
        ):
            signal.connect(self._schedule)
        self.preset.currentIndexChanged.connect(self._apply_preset)
        self.what.currentIndexChanged.connect(self._apply_preset)

    def show_scene(self, scene: Scene) -> None:
        """The dialog follows the window for as long as it is open."""
        self.scene = scene
        panels = scene.figure.panels
        wanted = [
            ("The whole tab", None),
            *((plain(panel.title), panel.name) for panel in panels if len(panels) > 1),
        ]
        is_new = [name for _, name in wanted] != [self.what.itemData(i) for i in range(self.what.count())]
        index = 0 if is_new else self.what.currentIndex()
        self.what.blockSignals(True)
        self.what.clear()
        for title, name in wanted:
            self.what.addItem(title, name)
        self.what.setCurrentIndex(index)
        self.what.blockSignals(False)
        names = [
            name_for(CURSOR, scene.document.model.parameters),
            *(
                p.name
                for p in scene.document.model.parameters
                if isinstance(p, Number) and p.relevant(scene.document.parameters)
            ),
        ]
        if names != [self.through.itemText(i) for i in range(self.through.count())]:
            self.through.clear()
            self.through.addItems(names)
        self.with_data.setVisible(scene.document.state().is_own)
        if is_new:
            self._apply_preset()
        if scene.document.paper != self._paper and (style := Style.of(scene.document)):
            self._show_style(style)
        self._paper = scene.document.paper
        self._schedule()

    def _show_style(self, style: Style) -> None:
        for box, value in (
            (self.what, style.panel),
            (self.preset, style.preset),
            (self.legend, style.legend),
        ):
            box.setCurrentIndex(max(box.findData(value), 0))
        self.title.setText(style.title)
        self.grey.setChecked(style.grey)
        self._show_sizes(style)

    def _apply_preset(self) -> None:
        assert self.scene
        layout = Layout.for_count(1) if self.what.currentData() else self.scene.figure.layout
        self._show_sizes(preset(self.preset.currentData(), layout))

    def _show_sizes(self, style: Style) -> None:
        self.numbers.setChecked(style.with_numbers)
        self.cites.setChecked(style.cites)
        for box, value in (
            (self.width_box, style.width),
            (self.height_box, style.height),
            (self.font_box, style.font_size),
        ):
            box.setValue(value)
        self._schedule()

    def chosen_style(self) -> Style:
        return Style(
            self.width_box.value(),
            self.height_box.value(),
            self.font_box.value(),
            self.title.text(),
            self.legend.currentData(),
            self.grey.isChecked(),
            self.what.currentData(),
            self.with_data.isChecked(),
            self.numbers.isChecked(),
            self.cites.isChecked(),
            self.preset.currentData(),
        )

    def _schedule(self) -> None:
        self._form.setRowVisible(self.through, self.kind.currentData() == ".gif")
        self._pause.start()

    def resizeEvent(self, event: object) -> None:
        self._schedule()

    def _draw(self) -> None:
        if self.scene and self.isVisible():
            figure = self.scene.figure
            style = self.chosen_style()
            ratio = self.devicePixelRatioF()
            dpi = max(
                ratio * min(self.preview.width() / style.width, self.preview.height() / style.height), 10
            )
            self._lane.cancel()
            self._lane.submit(lambda: picture(figure, style, "png", dpi=dpi), self._show)

    def _show(self, content: bytes) -> None:
        image = QPixmap()
        image.loadFromData(content)
        image.setDevicePixelRatio(
            max(self.devicePixelRatioF(), image.height() / max(self.preview.height(), 1))
        )
        self.preview.setPixmap(image)

    def _choose_path(self) -> None:
        assert self.scene
        suffix = self.kind.currentData()
        proposed = self._folder / f"{self.scene.document.model.name}-{self.scene.document.tab.name}{suffix}"
        path = ask_where(self, "Export the figure", proposed, {suffix: self.kind.currentText()})
        if path:
            self._folder = path.parent
            self._save(path, self.chosen_style(), self.through.currentText())
            self.close()
