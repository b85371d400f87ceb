"""The window's end of the line to `render_process`. Only the newest request is drawn."""

import contextlib
import logging
import os
import pickle
import subprocess
from tempfile import TemporaryFile
from threading import Condition, Thread, Timer

import numpy as np
from PySide6.QtCore import QObject, Signal

from sofcview.core.children import NO_WINDOW, child_command
from sofcview.gui.view3d.view_request import Appearance, Camera, ViewRequest

COMMAND = child_command("sofcview.gui.view3d.render_process")
ANSWER_TIMEOUT_S = 60.0
_LOGGED_BYTES = 3000
_log = logging.getLogger(__name__)


class Renderer(QObject):
    # The labels and request that were drawn, and the picture.
    drawn = Signal(object, object, object)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._process: subprocess.Popen[bytes] | None = None
        self._thread = Thread(target=self._converse, name="renderer", daemon=True)
        self._wanted = Condition()
        self._closed = False
        # A first small picture tests OpenGL and compiles the shaders before they are needed.
        test_volume = (np.arange(64).reshape(4, 4, 4) % 3).astype(np.uint8)
        self._next: tuple[np.ndarray, ViewRequest] | None = (
            test_volume,
            ViewRequest(Appearance(), Camera(), (64, 64)),
        )

    def start(self) -> None:
        if self._process is None and not self._closed:
            self._complaints = TemporaryFile()  # noqa: SIM115
            self._process = subprocess.Popen(
                COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._complaints,
                creationflags=NO_WINDOW,
            )
            self._thread.start()

    def request(self, labels: np.ndarray, request: ViewRequest) -> None:
        self.start()
        with self._wanted:
            self._next = (labels, request)
            self._wanted.notify()

    def close(self) -> None:
        with self._wanted:
            self._closed = True
            self._wanted.notify()
        if self._process is not None:
            self._process.kill()
            self._thread.join()

    def _converse(self) -> None:
        process = self._process
        assert process is not None and process.stdin is not None and process.stdout is not None
        sent_labels = None
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError), process:
            while True:
                with self._wanted:
                    self._wanted.wait_for(lambda: self._closed or self._next is not None)
                    if self._closed or self._next is None:
                        break
                    (labels, request), self._next = self._next, None
                watchdog = Timer(ANSWER_TIMEOUT_S, process.kill)
                watchdog.start()
                try:
                    message = (None if labels is sent_labels else labels, request)
                    pickle.dump(message, process.stdin, pickle.HIGHEST_PROTOCOL)
                    process.stdin.flush()
                    picture = pickle.load(process.stdout)
                finally:
                    watchdog.cancel()
                sent_labels = labels
                self.drawn.emit(labels, request, picture)
        with self._complaints as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _LOGGED_BYTES, 0))
            complaints = file.read().decode(errors="replace")
        if not self._closed:
            _log.warning("The 3D view ended with status %s\n%s", process.poll(), complaints)
            self.failed.emit(
                "OpenGL 3.2 could not be started on this computer. That is usual over remote "
                "desktop, or without a graphics driver"
                if sent_labels is None
                else "the graphics driver stopped answering"
            )
