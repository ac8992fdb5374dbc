"""What the program remembers from run to run, apart from documents."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings

_MOST_RECENT = 10


class Preferences:
    def __init__(self, home: Path) -> None:
        self._stored = QSettings(str(home / "preferences.ini"), QSettings.Format.IniFormat)

    def recent(self) -> list[Path]:
        return [Path(path) for path in cast(list[str], self._stored.value("recent", [], list)) or ()]

    def note_recent(self, path: Path) -> None:
        paths = dict.fromkeys(map(str, (path.absolute(), *self.recent())))
        self._stored.setValue("recent", list(paths)[:_MOST_RECENT])

    def clear_recent(self) -> None:
        self._stored.remove("recent")

    def folder(self) -> Path:
        """Where a file dialog starts."""
        recent = self.recent()
        return recent[0].parent if recent else Path()

    def is_dark(self, default: bool) -> bool:
        return bool(self._stored.value("dark", default, bool))

    def set_dark(self, dark: bool) -> None:
        self._stored.setValue("dark", dark)

    def layout(self) -> tuple[QByteArray, QByteArray]:
        """The window's geometry, and the state of its docks."""
        geometry, docks = (
            cast(QByteArray, self._stored.value(key, QByteArray())) for key in ("geometry", "layout")
        )
        return geometry, docks

    def set_layout(self, geometry: QByteArray, docks: QByteArray) -> None:
        self._stored.setValue("geometry", geometry)
        self._stored.setValue("layout", docks)
        self._stored.sync()
