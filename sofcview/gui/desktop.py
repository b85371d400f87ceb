"""The habits of a desktop program, given to the main window and to everything in it."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QUrl
from PySide6.QtGui import QAction, QActionGroup, QContextMenuEvent, QHelpEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMenu,
    QMessageBox,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QToolTip,
    QWidget,
)

from sofcview.core.version import __version__
from sofcview.gui import copying, glossary, layout_memory, theme
from sofcview.gui.bug_report import ReportDialog
from sofcview.gui.manual import FIRST_PAGE, Manual

_THEME_NAMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}
# Any other workspace has a page of its own name.
_HELP_PAGES = {"Results": "projects.md"}
_MESSAGE_MS = 4000


class Desktop(QObject):
    """Make it once the window has its other menus, and put `copy_action` in the Edit menu."""

    def __init__(self, window: QMainWindow, tabs: QTabWidget) -> None:
        super().__init__(window)
        self._window, self._tabs = window, tabs
        _scroll_when_cramped(window)
        tabs.currentChanged.connect(self._ask_room_for_one_page)
        self.layout = layout_memory.LayoutMemory(window, tabs)
        self.manual: Manual | None = None
        self.copy_action = QAction("&Copy the table or picture", window)
        self.copy_action.setShortcut(QKeySequence.StandardKey.Copy)
        self.copy_action.triggered.connect(self._copy)
        window.addAction(self.copy_action)
        self.theme_actions: dict[str, QAction] = {}
        self._fill_view_menu(window.menuBar().addMenu("&View"))
        self._fill_help_menu(window.menuBar().addMenu("&Help"))
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        # Tooltips and right clicks that no widget wanted come up to the window.
        window.installEventFilter(self)

    def show_manual(self, page: str) -> None:
        self.manual = self.manual or Manual(self._window)
        self.manual.show()
        self.manual.follow(QUrl(page))
        self.manual.raise_()
        self.manual.activateWindow()

    def eventFilter(self, _window: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self.layout.save()
            if self.manual is not None:
                self.manual.close()
        elif isinstance(event, QContextMenuEvent):
            copying.offer(self._window.childAt(event.pos()), event.globalPos())
            return True
        elif event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            widget = self._window.childAt(event.pos())
            QToolTip.showText(event.globalPos(), glossary.tip_at(widget, event.globalPos()), widget)
            return True
        return False

    def _fill_view_menu(self, menu: QMenu) -> None:
        for place in range(self._tabs.count()):
            show = partial(self._tabs.setCurrentIndex, place)
            menu.addAction(self._tabs.tabText(place), QKeySequence(f"Ctrl+{place + 1}"), show)
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for choice, name in _THEME_NAMES.items():
            action = themes.addAction(name, partial(self._choose_theme, choice))
            action.setCheckable(True)
            self.theme_actions[choice] = group.addAction(action)
        self.theme_actions[layout_memory.remembered_theme()].setChecked(True)
        menu.addAction("&Reset the layout", self.layout.reset)

    def _fill_help_menu(self, menu: QMenu) -> None:
        menu.addAction("&Manual", QKeySequence("F1"), self._show_help)
        menu.addAction("&Tutorial", lambda: self.show_manual(FIRST_PAGE))
        menu.addAction("&Keyboard shortcuts", lambda: self.show_manual("window.md#keyboard"))
        menu.addSeparator()
        menu.addAction("&System report and log…", lambda: ReportDialog(self._window).show())
        menu.addAction("&About sofcview", self._show_about)

    def _ask_room_for_one_page(self, shown: int) -> None:
        for place in range(self._tabs.count()):
            policy = QSizePolicy.Policy.Preferred if place == shown else QSizePolicy.Policy.Ignored
            if page := self._tabs.widget(place):
                page.setSizePolicy(policy, policy)

    def _copy(self) -> None:
        self._window.statusBar().showMessage(copying.copy(self._window.focusWidget()), _MESSAGE_MS)

    def _choose_theme(self, choice: str) -> None:
        layout_memory.remember_theme(choice)
        theme.apply(choice)

    def _follow_system(self) -> None:
        if layout_memory.remembered_theme() == "system":
            theme.apply("system")

    def _show_help(self) -> None:
        workspace = self._tabs.tabText(self._tabs.currentIndex())
        self.show_manual(_HELP_PAGES.get(workspace, f"{workspace.lower()}.md"))

    def _show_about(self) -> None:
        QMessageBox.about(
            self._window,
            "sofcview",
            f"sofcview {__version__}\nAnodes in 3D from one SEM image, and the topology of STEM "
            "images.\nGPL-3.0-or-later",
        )


def _scroll_when_cramped(window: QMainWindow) -> None:
    """Else large fonts, or Full HD at 200 %, would push the window past the screen's edge."""
    scroller = QScrollArea(widgetResizable=True)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setFrameShape(QScrollArea.Shape.NoFrame)
    scroller.setWidget(window.takeCentralWidget() or QWidget())
    window.setCentralWidget(scroller)
    window.setMinimumSize(640, 400)
