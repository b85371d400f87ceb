"""Starting the window."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication

from sofcview.gui.main_window import MainWindow
from sofcview.gui.style import apply_style

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def make_application() -> QApplication:
    # Each call into Qt gives up the GIL. By default a busy job would then keep it for 5 ms.
    sys.setswitchinterval(0.0002)
    application = QApplication.instance() or QApplication(["sofcview"])
    assert isinstance(application, QApplication)
    apply_style(application)
    return application


def run(paths: Sequence[Path], sample: bool) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        print("sofcview: there is no display for the window; see sofcview --help.", file=sys.stderr)
        return 2
    application = make_application()
    window = MainWindow()
    window.show()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sample:
        window.open_sample()
    if paths:
        window.open_paths(paths)
    return application.exec()
