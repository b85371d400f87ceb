import threading

import pytest

from sofcview.gui import saving
from sofcview.gui.application import make_application
from sofcview.gui.main_window import MainWindow


@pytest.fixture
def open_window(qtbot, small_volumes):
    """Opens windows, and fails the test if closing them leaves a thread behind."""
    make_application()
    before, windows = set(threading.enumerate()), []

    def open_one():
        windows.append(window := MainWindow())
        qtbot.addWidget(window)
        window.show()
        window.activateWindow()
        return window

    yield open_one
    for window in windows:
        window.close()
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= before)


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


@pytest.fixture
def save_as(monkeypatch):
    """Answers the next file dialog."""
    return lambda path: monkeypatch.setattr(saving, "ask_path", lambda *_: path)
