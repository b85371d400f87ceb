"""Seeded random actions in the real window, while its jobs run: `stress.py [ACTIONS [SEED]]`.

It needs a display. The seed fixes the choices, but not how far each job has got when they are made.
"""

import faulthandler
import gc
import logging
import os
import random
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import tifffile
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QInputDialog,
    QMessageBox,
    QPushButton,
    QSlider,
    QTabBar,
    QTableView,
)
from scipy import ndimage
from stress_checks import check_window

import sofcview
from sofcview.gui import copying, saving
from sofcview.gui.application import make_application
from sofcview.gui.calibration_bar import PixelSizeField
from sofcview.gui.drawing_canvas import DrawingCanvas
from sofcview.gui.main_window import MainWindow
from sofcview.gui.style import Picture
from sofcview.topology.sample_patterns import pattern_image

# How often each is done. `quit` is added for the last quarter of a run.
WEIGHTS = {
    "open": 7, "step": 12, "switch": 10, "cancel": 5, "undo": 6, "redo": 3, "remove": 3,
    "regroup": 2, "close": 1, "save": 1, "reopen": 1, "move_file": 0.5, "type_size": 5,
    "click": 18, "choose": 9, "slide": 3, "drag": 6, "turn_page": 3, "export": 3, "wait": 4,
    "compare": 1, "press": 3, "study": 0.5,
}  # fmt: skip
# These take minutes, or need other programs.
_AVOIDED = ("Try ", "Train", "Set up Nebula", "Nebula", "HomCloud", "paper")
_HANG_S = 300
_FINE = sofcview.Parameters.from_fractions(0.3, 0.3, 5, 2, 5, 2)


def write_inputs(folder):
    """Gives what can be opened, and each image's pixels. No two images have the same size."""
    pictures = {}
    for seed, name in enumerate(("new/1", "new/2", "new/3", "aged/1", "aged/2", "bare/1")):
        labels = sofcview.generate(_FINE, (1, 128 + seed, 144), 50.0, seed).labels[0]
        greys = ndimage.gaussian_filter(np.float32([30, 140, 200])[labels], 0.7)
        greys += np.random.default_rng(seed).normal(0, 6, greys.shape)
        pictures[folder / f"{name}.tif"] = greys.clip(0, 255).astype(np.uint8)
    for seed in range(4):
        pixels = pattern_image(96 + seed, 5 + seed // 2 * 3, 0.5, seed)
        pictures[folder / "runs" / "ab"[seed // 2] / f"{seed % 2}.tif"] = pixels
    for path, pixels in pictures.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.parent.name in ("new", "aged"):
            image = sofcview.Micrograph(pixels, 50.0, brighter=sofcview.Phase.CERAMIC)
            sofcview.write_image(image, path)
        else:
            tifffile.imwrite(path, pixels)
    pictures[folder / "away.tif"] = pictures[folder / "aged" / "1.tif"]
    pictures[broken := folder / "broken.tif"] = None
    broken.write_bytes(b"II*\0")
    for seed in range(2):
        sofcview.write_volume(sofcview.generate(_FINE, 32, 50.0, seed), folder / f"v{seed}.tif")
    np.save(folder / "foreign.npy", sofcview.generate(_FINE, 24, 50.0).labels)
    names = ("new", "new", "aged", "aged/2.tif", "bare", "runs", "broken.tif", "v0.tif", "v1.tif")
    return [folder / name for name in (*names, "foreign.npy")], pictures


class Stress:
    """A restless user. After each action, and while it waits, it checks the window."""

    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.inputs, self.pictures = write_inputs(folder / "inputs")
        self.steps, self.faults, self.results_seen = [], [], Counter()
        self.leaked = []

    @contextmanager
    def running(self):
        """At its end the window is closed, and `leaked` names the threads and children left."""
        make_application()
        threads, children = set(threading.enumerate()), set(psutil.Process().children())
        log, handler = logging.getLogger("sofcview"), logging.Handler(logging.ERROR)
        handler.emit = lambda record: self._note(record.exc_info[1])
        with ExitStack() as stack:
            for (owner, name), stand_in in self._stand_ins().items():
                stack.enter_context(patch.object(owner, name, stand_in))
            log.addHandler(handler)
            stack.callback(log.removeHandler, handler)
            self._launch()
            try:
                yield self
            finally:
                self.window.close()
        self._pause(200)
        self.leaked += set(threading.enumerate()) - threads
        self.leaked += set(psutil.Process().children()) - children

    def act(self, count, **other_weights):
        weights = WEIGHTS | other_weights
        for name in self.random.choices(list(weights), list(weights.values()), k=count):
            self.do(self.answer if QApplication.activeModalWidget() else getattr(self, name))

    def do(self, action, *arguments):
        self.steps.append(f"{action.__name__} in {self.window.workspace}")
        try:
            action(*arguments)
            self._pause(self.random.choice((0, 0, 5, 20, 60, 200)))
            self.results_seen[self.window.workspace] += check_window(self.window, self.pictures)
        except Exception as error:
            self._note(error)

    def open(self, path=None):
        self.window.open_paths([path or self._pick(self.inputs)])

    def step(self):
        self.window.images.step(self._pick((-3, -1, 1, 1, 2)))

    def switch(self, name=None):
        names = [self.window.tabs.tabText(place) for place in range(self.window.tabs.count())]
        self.window.show_workspace(name or self._pick(["Reconstruct", *names]))

    def cancel(self):
        if rows := [row for row in self.window.job_bar.rows if row.isVisible()]:
            self._pick(rows).cancel_button.click()

    def undo(self):
        self.window.project_actions.undo.trigger()

    def redo(self):
        self.window.project_actions.redo.trigger()

    def remove(self):
        self.window.images.remove_current()

    def regroup(self):
        self._pick(self.window.images.actions()).trigger()

    def close(self):
        self.window.project_actions.new.trigger()
        self.open(self.inputs[0])

    def save(self):
        self.window.project_actions.save.trigger()

    def reopen(self):
        if self.window.project_actions.revert.isEnabled() and self.random.random() < 0.3:
            self.window.project_actions.revert.trigger()
        elif projects := sorted(self.folder.glob("exports/*.sofc")):
            self.open(self._pick(projects))

    def quit(self):
        assert self.window.close()
        self.window.deleteLater()
        self._launch()
        self.reopen()

    def move_file(self):
        here, away = (self.folder / "inputs" / name for name in ("aged/1.tif", "away.tif"))
        here.rename(away) if here.exists() else away.rename(here)

    def compare(self):
        self.switch("Compare")
        for box in self.window.compare.lists if self.window.compare else ():
            if box.count():
                box.setCurrentIndex(index := self.random.randrange(box.count()))
                box.activated.emit(index)

    def study(self):
        self.window.open_study(self.folder / "inputs" / "runs")
        self.wait(10)

    def type_size(self):
        for field in self._one(PixelSizeField):
            field.selectAll()
            QTest.keyClicks(field, self._pick(("50", "50", "45 nm", "x")))
            QTest.keyClick(field, Qt.Key.Key_Return)

    def click(self):
        for button in self._one(QAbstractButton, lambda each: _is_offered(each.text())):
            self.steps[-1] += f": {button.text()}"
            if isinstance(button, QPushButton) and button.menu():
                self._trigger(button.menu().actions())
            else:
                button.click()

    def choose(self):
        for box in self._one(QComboBox, QComboBox.count):
            if _is_offered(box.itemText(index := self.random.randrange(box.count()))):
                self.steps[-1] += f": {(text := box.itemText(index))}"
                box.setCurrentIndex(index)
                box.activated.emit(index)
                box.textActivated.emit(text)

    def slide(self):
        for slider in self._one(QSlider):
            slider.setValue(slider.value() + self.random.randint(-8, 8))

    def drag(self):
        for widget in self._one(self._pick((DrawingCanvas, DrawingCanvas, QGraphicsView, Picture))):
            self._drag_over(widget.viewport() if isinstance(widget, QGraphicsView) else widget)

    def press(self):
        keys = Qt.Key.Key_Plus, Qt.Key.Key_Minus, Qt.Key.Key_Left, Qt.Key.Key_0, Qt.Key.Key_Return
        for widget in self._one(self._pick((QGraphicsView, Picture, QTableView))):
            QTest.keyClick(widget, self._pick(keys))
            copying.copy(widget)

    def turn_page(self):
        for bar in self._one(QTabBar):
            if bar.isTabVisible(index := self.random.randrange(bar.count())):
                bar.setCurrentIndex(index)
        for table in self._one(QTableView):
            QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(30, 30))

    def export(self):
        self._trigger(
            [each for each in self.window.file_menu.actions() if each.text()[:4] in "ExpoCopy"]
        )

    def wait(self, most_s=3):
        deadline = time.monotonic() + most_s
        while time.monotonic() < deadline:
            self._pause(100)
            check_window(self.window, self.pictures)
            if not self.window.pool.jobs:
                break

    def settle(self):
        for _ in range(2):
            self.wait(_HANG_S / 3)
            assert not self.window.pool.jobs, f"{list(self.window.pool.jobs)} never ended"
            self._pause(500)

    def answer(self):
        dialog = QApplication.activeModalWidget()
        for place, box in enumerate(dialog.findChildren(QComboBox)):
            box.setCurrentIndex(place)
        for field in getattr(dialog, "sizes", ()):
            field.setText("50")
        if isinstance(dialog, QMessageBox):
            self.steps[-1] += f": {dialog.text()}"
        if self.random.random() < 0.7:
            dialog.accept()
        QDialog.reject(dialog)

    def _launch(self):
        self.window = window = MainWindow()
        window.show()
        window.pool.changed.connect(self._keep_simulations_small)

    def _keep_simulations_small(self):
        if self.window.simulate is not None:
            self.window.simulate.controls.side.setValue(32)
            self.window.simulate.controls.electrons.setValue(50)

    def _stand_ins(self):
        """For the dialogs that block, and for what is told of an exception."""

        (exports := self.folder / "exports").mkdir()

        def folder(_parent, title):
            return exports if "goes" in title else self._pick((None, self.folder / "inputs"))

        def path(_parent, _title, _suggestion, kinds):
            return exports / f"{self.random.randrange(2)}.{self._pick(list(kinds.values()))}"

        def item(*given, **_):
            return self._pick(given[3] or [""]), True

        return {
            (saving, "ask_path"): path,
            (saving, "ask_folder"): folder,
            (saving, "ask_images"): lambda *_: [self.inputs[3]],
            (saving, "ask_volume"): lambda *_: self._pick(self.inputs[-3:]),
            (QFileDialog, "getOpenFileName"): lambda *_: ("", ""),
            (QInputDialog, "getText"): lambda *_, **__: (self._pick("xyz"), True),
            (QInputDialog, "getItem"): item,
            (QMessageBox, "question"): lambda *_: QMessageBox.StandardButton.Yes,
            (sys, "excepthook"): lambda _kind, error, _trace: self._note(error),
            (threading, "excepthook"): lambda fault: self._note(fault.exc_value),
        }

    def _note(self, error):
        trace = "".join(traceback.format_exception(error, limit=-6))
        if not any(fault.endswith(trace) for fault in self.faults):
            self.faults.append(f"Action {len(self.steps)}, after {self.steps[-6:]}:\n{trace}")

    def _pick(self, choices):
        return self.random.choice(choices)

    def _one(self, kind, is_wanted=lambda _: True):
        """A list of one that the user could reach in the workspace on show, or of none."""
        found = self.window.tabs.currentWidget().findChildren(kind)
        usable = [w for w in found if w.isVisible() and w.isEnabled() and is_wanted(w)]
        return usable and [self._pick(usable)]

    def _trigger(self, actions):
        if usable := [a for a in actions if a.isEnabled() and a.text() and _is_offered(a.text())]:
            self.steps[-1] += f": {(action := self._pick(usable)).text()}"
            action.trigger()

    def _drag_over(self, widget):
        def place():
            return QPoint(*(round(n * self.random.random()) for n in widget.size().toTuple()))

        QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=(point := place()))
        for _ in range(self._pick((0, 1, 3))):
            QTest.mouseMove(widget, point := place())
        QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=point)

    def _pause(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()


def _is_offered(text):
    return not any(words in text for words in _AVOIDED)


def resting_megabytes(stress):
    """With an empty project and no job."""
    stress.do(stress.window.project_actions.new.trigger)
    stress.do(stress.settle)
    gc.collect()
    return round(psutil.Process().memory_info().rss / 1e6)


def main(folder, actions, seed):
    from timing import report

    os.environ["SOFCVIEW_HOME"] = str(folder / "home")
    faulthandler.enable()
    started, megabytes, told = time.perf_counter(), [], 0
    with Stress(folder, seed).running() as stress:
        for eighth in range(8):
            for _ in range(actions // 8):
                faulthandler.dump_traceback_later(_HANG_S, exit=True)
                stress.act(1, quit=2 * (eighth >= 6))
                for fault in stress.faults[told:]:
                    print(fault, flush=True)
                told = len(stress.faults)
            if eighth < 6:
                megabytes.append(resting_megabytes(stress))
    print(*stress.faults[told:], *stress.leaked, sep="\n")
    report(f"{len(stress.steps)} actions, seed {seed}", f"{time.perf_counter() - started:.0f} s")
    report("  faults", len(stress.faults), "0")
    report("  threads and children left", len(stress.leaked), "0")
    report(f"  MB at rest, every {actions // 8} actions", " ".join(map(str, megabytes)), "flat")
    for workspace, count in stress.results_seen.items():
        report(f"  results checked in {workspace}", count)
    return bool(stress.faults or stress.leaked)


if __name__ == "__main__":
    from timing import size

    given = [int(word) for word in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as name:
        sys.exit(main(Path(name), *given, *(size(2000, 16), 0)[len(given) :]))
