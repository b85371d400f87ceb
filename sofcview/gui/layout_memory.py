"""The window's size, dividers, workspace and theme, kept from one launch to the next."""

from functools import partial

from PySide6.QtCore import QByteArray, QObject, QSettings
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QTabWidget, QWidget

from sofcview.core.settings import settings_file
from sofcview.gui import theme


def _store() -> QSettings:
    return QSettings(str(settings_file().with_name("window.ini")), QSettings.Format.IniFormat)


def remembered_theme() -> str:
    choice = str(_store().value("theme"))
    return choice if choice in theme.SCHEMES else "system"


def remember_theme(choice: str) -> None:
    _store().setValue("theme", choice)


def remembered_workspace(tabs: QTabWidget) -> str | None:
    name = str(_store().value("workspace"))
    return name if name in map(tabs.tabText, range(tabs.count())) else None


class LayoutMemory(QObject):
    def __init__(self, window: QMainWindow, tabs: QTabWidget) -> None:
        super().__init__(window)
        self._window, self._tabs = window, tabs
        self._first_size = window.size()
        # What `reset` goes back to.
        self._first_states: dict[QSplitter, QByteArray] = {}
        if isinstance(geometry := _store().value("geometry"), QByteArray):
            window.restoreGeometry(geometry)
        self._adopt_splitters()
        for page in map(tabs.widget, range(tabs.count())):
            # Most workspaces are built on first use.
            if isinstance(page, QStackedWidget):
                page.currentChanged.connect(self._adopt_splitters)

    def save(self) -> None:
        store = _store()
        store.setValue("geometry", self._window.saveGeometry())
        store.setValue("workspace", self._tabs.tabText(self._tabs.currentIndex()))

    def reset(self) -> None:
        _store().remove("splitters")
        self._window.showNormal()
        self._window.resize(self._first_size)
        for splitter, state in self._first_states.items():
            splitter.restoreState(state)

    def _adopt_splitters(self) -> None:
        for splitter in self._window.findChildren(QSplitter):
            if splitter not in self._first_states and splitter.window() is self._window:
                self._first_states[splitter] = splitter.saveState()
                key = f"splitters/{_lineage(splitter)}"
                if isinstance(state := _store().value(key), QByteArray):
                    splitter.restoreState(state)
                splitter.splitterMoved.connect(partial(_remember, key, splitter))


def _remember(key: str, splitter: QSplitter, *_: int) -> None:
    _store().setValue(key, splitter.saveState())


def _lineage(splitter: QSplitter) -> str:
    """A name that stays the same from launch to launch: the kinds of widget round and in it."""
    names = [type(splitter.widget(place)).__name__ for place in range(splitter.count())]
    parent: QWidget | None = splitter
    while parent is not None:
        names.append(type(parent).__name__)
        parent = parent.parentWidget()
    return "-".join(reversed(names))
