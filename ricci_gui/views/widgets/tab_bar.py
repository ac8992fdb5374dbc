"""The tabs. That of the composed figure shows once there is one."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabBar

from ricci_gui.plots.tabs import TABS, composed
from ricci_gui.views.state.session import Session
from ricci_gui.views.widgets.basics import configured


class TabBar(QTabBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        configured(self, drawBase=False, expanding=False, accessibleName="Tabs")
        self._session = session
        self._tabs = list(TABS.values())
        for tab in self._tabs:
            self.addTab(tab.title)
        self.currentChanged.connect(self.turn)

    def turn(self, index: int) -> None:
        self._session.edit(lambda document: document.with_tab(self._tabs[index]), undoable=False)

    def refresh(self) -> None:
        document = self._session.document
        has_figure = document.is_composing or bool(document.composition.parts)
        index = self._tabs.index(composed.TAB)
        with QSignalBlocker(self):
            if self.isTabVisible(index) != has_figure:
                self.setTabVisible(index, has_figure)
            self.setCurrentIndex(self._tabs.index(document.tab))
