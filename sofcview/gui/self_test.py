"""The self-test's child process: it opens the real window, and draws the sample in 3D."""

import sys
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QDeadlineTimer, QEventLoop, QTimer

from sofcview.gui.application import has_display, make_application
from sofcview.gui.lazy_page import LazyPage
from sofcview.gui.main_window import MainWindow
from sofcview.gui.manual import FIRST_PAGE

_PATIENCE_MS = 180_000
# Of the 3D view. The volume covers more, and its bare outline less.
_LEAST_COLOURED_SHARE = 0.03


def wait_until(is_done: Callable[[], object], what: str) -> None:
    deadline, loop = QDeadlineTimer(_PATIENCE_MS), QEventLoop()
    while not is_done():
        if deadline.hasExpired():
            raise SystemExit(f"{what} did not appear.")
        QTimer.singleShot(50, loop.quit)
        loop.exec()


def open_workspace(window: MainWindow, name: str) -> None:
    window.show_workspace(name)
    if isinstance(page := window.tabs.currentWidget(), LazyPage):
        wait_until(lambda: page.is_ready or page.failure, name)
        if page.failure:
            raise SystemExit(f"{name}: {page.failure}")


def render_sample(window: MainWindow) -> float:
    """The share of the 3D view that is in a phase's colour."""
    window.open_sample()
    model, pane = window.reconstruct.model, window.reconstruct.volume_pane
    wait_until(
        lambda: pane.view.frame or model.findings.failure or pane.no_3d_reason.text(), "The 3D view"
    )
    if (picture := pane.snapshot()) is None:
        raise SystemExit(pane.no_3d_reason.text() or str(model.findings.failure))
    return float(np.mean(np.ptp(picture, axis=2) > 60))


def main() -> None:
    if not has_display():
        raise SystemExit("There is no display for the window.")
    faults: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: faults.append(error)
    application, window = make_application(), MainWindow()
    try:
        window.show()
        for place in reversed(range(window.tabs.count())):
            open_workspace(window, window.tabs.tabText(place))
        window.desktop.show_manual(FIRST_PAGE)
        share = render_sample(window)
    finally:
        sys.excepthook = sys.__excepthook__
        window.close()
    if faults:
        raise faults[0]
    if share < _LEAST_COLOURED_SHARE:
        raise SystemExit("The 3D view is blank.")
    print(f"on {application.platformName()}, the volume covers {share:.0%} of the view")


if __name__ == "__main__":
    main()
