"""Speed of the real window. It needs a display."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from timing import TINY, median_seconds, report, size

import sofcview
from sofcview.gui import saving
from sofcview.gui.application import make_application
from sofcview.gui.main_window import MainWindow

LAUNCH = """
import os
from PySide6.QtTest import QTest
from sofcview.cli.main import main
from sofcview.gui.application import make_application, MainWindow
application, window = make_application(), MainWindow()
window.show()
QTest.qWaitForWindowExposed(window)
application.processEvents()
os._exit(0)
"""
# In a child, so that the window starts with nothing loaded.
INPUTS = """
import pathlib, sys, window
window.write_inputs(pathlib.Path(sys.argv[1]))
"""


def write_inputs(folder):
    from science import picture

    sofcview.write_image(picture(*size((1536, 2048, 30), (128, 128, 150))), folder / "large.tif")
    anode = sofcview.Parameters.from_fractions(0.3, 0.3, 2, 1.9, 2, 1.9)
    for seed in range(2):
        volume = sofcview.generate(anode, size(200, 32), 50.0, seed)
        sofcview.write_volume(volume, folder / f"volume {seed}.tif")
    sofcview.sample_study(folder / "study", size(512, 96))


class Stopwatch:
    """Waits in the event loop, and notes the longest time for which that did not turn."""

    def __init__(self):
        self.longest_stall_s = 0.0

    def until(self, condition, act=lambda: None):
        """The seconds from the start of `act`, which counts as a stall too."""
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        started = last = time.perf_counter()

        def tick():
            nonlocal last
            now = time.perf_counter()
            self.longest_stall_s, last = max(self.longest_stall_s, now - last), now
            if condition():
                loop.quit()

        timer.timeout.connect(tick)
        act()
        timer.start()
        loop.exec()
        timer.stop()
        return time.perf_counter() - started

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def report_stall(self):
        report("  longest stall", f"{1000 * self.longest_stall_s:.0f} ms", "100 ms")
        self.longest_stall_s = 0.0


def frames_per_second(view, watch):
    frames = []
    view.frame_shown.connect(note := lambda: frames.append(time.perf_counter()))
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(20, 20))

    def drag():
        view.turn(replace(view.camera, azimuth_degrees=view.camera.azimuth_degrees + 0.3))
        return len(frames) >= size(50, 3)

    watch.until(drag)
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(20, 20))
    view.frame_shown.disconnect(note)
    return (len(frames) - 1) / (frames[-1] - frames[0])


def reconstruct(window, watch, folder):
    pane, model = window.reconstruct.volume_pane, window.reconstruct.model
    images = {"400 x 400": sofcview.SAMPLE_IMAGE, "2048 x 1536": folder / "large.tif"}
    for name, path in size(images, {"128 x 128": folder / "large.tif"}).items():
        first = watch.until(lambda: pane.view.frame is not None, partial(window.open_paths, [path]))
        report(f"opening {name} to the first 3D view", f"{first:.2f} s", "2 s")
        report(
            "  to the quick descriptors",
            f"{(first := first + watch.until(lambda: model.findings.result.level > 1)):.2f} s",
        )
        report("  to all", f"{first + watch.until(lambda: model.findings.finished):.2f} s")
        watch.report_stall()
    for name, change in (
        ("solids", lambda: None),
        ("translucent, with the TPB", pane.tpb_box.click),
    ):
        change()
        watch.until(lambda: pane.view.is_settled)
        report(
            f"turning the 3D view: {name}",
            f"{frames_per_second(pane.view, watch):.0f} frames/s",
            "10",
        )
    for action, name in ((window.exports.report, "r.pdf"), (window.exports.volume, "v.vti")):
        saving.ask_path = lambda *_, name=name: folder / name
        report(
            f"exporting {name}",
            f"{watch.until(lambda: not window.pool.jobs, action.trigger):.2f} s",
        )
        watch.report_stall()


def simulate(window, watch):
    window.show_workspace("Simulate")
    report(
        "opening Simulate",
        f"{watch.until(lambda: window.simulate and window.simulate.isVisible()):.2f} s",
    )
    watch.report_stall()
    controls, shown = window.simulate.controls, []
    window.simulate.previewed.connect(lambda: shown.append(1))
    for name, field, value in (
        ("a model slider", controls.model_fields["Pore fraction"], 0.4),
        ("the spot", controls.spot, 30),
        ("the voltage, to 7 kV", controls.kv, 7),
        ("the voltage, to 20 kV", controls.kv, 20),
    ):
        watch.until(lambda: shown and not window.pool.jobs)
        shown.clear()
        field.box.setValue(value)
        report(f"preview after moving {name}", f"{watch.until(lambda: shown):.2f} s", "0.5 s")
    controls.kv.box.setValue(5)
    controls.spot.box.setValue(0)
    controls.model_fields["Pore fraction"].box.setValue(0.33)
    controls.side.setValue(size(400, 16))
    window.simulate.run_list.run_button.click()
    report(
        "the paper's job",
        f"{watch.until(lambda: window.simulate.queue.runs[0].image):.1f} s",
        "15 s",
    )
    watch.report_stall()


def compare(window, watch, folder):
    watch.until(
        lambda: window.compare and window.compare.pane.view.frame,
        partial(window.open_volume, folder / "volume 0.tif"),
    )
    model = window.compare.model
    quick = watch.until(
        lambda: model.found.comparison, partial(window.open_volume, folder / "volume 1.tif")
    )
    report("comparing two volumes of 200³: the quick numbers", f"{quick:.2f} s")
    report("  all", f"{quick + watch.until(lambda: model.found.finished):.2f} s")
    watch.report_stall()


def study(window, watch, folder):
    seconds = watch.until(
        lambda: window.study and window.study.tabs.currentWidget().figure.is_drawn,
        partial(window.open_study, folder / "study"),
    )
    report("the simulated study, 84 images of 512², to its plot", f"{seconds:.1f} s")
    watch.report_stall()


def main(folder):
    os.environ["SOFCVIEW_HOME"] = str(folder)
    launch = median_seconds(lambda: subprocess.run([sys.executable, "-c", LAUNCH], check=True))
    report("launch to a usable window", f"{launch:.2f} s", "1.5 s")
    subprocess.run(
        [sys.executable, "-c", INPUTS, folder, *["--tiny"] * TINY],
        cwd=Path(__file__).parent,
        check=True,
    )
    make_application()
    window, watch = MainWindow(), Stopwatch()
    window.show()
    QTest.qWaitForWindowExposed(window)
    ready = []
    window.reconstruct.volume_pane.view.renderer.drawn.connect(lambda *_: ready.append(1))
    report(
        "getting ready in the background",
        f"{watch.until(lambda: ready and not window.pool.jobs):.2f} s",
    )
    watch.report_stall()
    reconstruct(window, watch, folder)
    simulate(window, watch)
    compare(window, watch, folder)
    study(window, watch, folder)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
