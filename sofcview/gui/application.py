"""Starting the window."""

import ctypes
import logging
import os
import platform
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import pyqtgraph
from PySide6.QtWidgets import QApplication

from sofcview.core.log import logging_to_file
from sofcview.core.version import __version__
from sofcview.gui import theme
from sofcview.gui.bug_report import reporting_faults
from sofcview.gui.layout_memory import remembered_theme, remembered_workspace
from sofcview.gui.main_window import MainWindow

_M_ARENA_MAX = -8
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, _DISPLAY_VARIABLES))


def make_application() -> QApplication:
    # Each call into Qt gives up the GIL. By default a busy job would then keep it for 5 ms.
    sys.setswitchinterval(0.0002)
    if platform.libc_ver()[0] == "glibc":
        # Each job's thread would otherwise keep a heap of its own, with up to 64 MB of it unused.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
    application = QApplication.instance() or QApplication(["sofcview"])
    assert isinstance(application, QApplication)
    application.setDesktopFileName("sofcview")
    application.setStyle("Fusion")
    theme.apply(remembered_theme())
    # Without a background of its own, a plot has the theme's.
    pyqtgraph.setConfigOptions(
        imageAxisOrder="row-major", background=None, foreground=theme.INK, antialias=True
    )
    return application


def run(paths: Sequence[Path], sample: bool) -> int:
    if not has_display():
        print("sofcview: there is no display for the window; see sofcview --help.", file=sys.stderr)
        return 2
    with logging_to_file():
        logging.getLogger(__name__).info("sofcview %s starts", __version__)
        application = make_application()
        window = MainWindow()
        with reporting_faults(window):
            workspace = remembered_workspace(window.tabs)
            # An image opens in a workspace that shows images.
            if workspace and not sample and (not paths or workspace == "Topology"):
                window.show_workspace(workspace)
            window.show()
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if sample:
                window.open_sample()
            if paths:
                window.open_paths(paths)
            return application.exec()
