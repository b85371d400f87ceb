"""Speed of Topology and Study. Usage: topology_speed.py [image] [large] [window] [study]"""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import median_seconds, report

import sofcview
from sofcview.topology.diagrams import diagrams_of
from sofcview.topology.distance import distance_between_pixels
from sofcview.topology.sample_patterns import pattern_field, pattern_image

PIXEL_NM = 406 / 1024
COMMAND = [sys.executable, "-m", "sofcview"]


def image(folder):
    for side, width_px, target in (
        (256, 15, ""),
        (1024, 15, "0.6 s"),
        (1024, 5, "0.6 s"),
    ):
        pixels = pattern_image(side, width_px, 0.4, seed=900)
        seconds = median_seconds(
            lambda pixels=pixels: sofcview.analyse_topology(pixels, PIXEL_NM).features,
            5 if target else 1,
        )
        report(
            f"{side}² grey, stripes of {width_px} px, to diagrams and features",
            f"{seconds:.2f} s",
            target,
        )

    sofcview.write_image(
        sofcview.Micrograph(pattern_image(1024, 15, 0.4, 901), PIXEL_NM), path := folder / "a.tif"
    )
    seconds = median_seconds(lambda: subprocess.check_output([*COMMAND, "topology", path]), 1)
    report("`sofcview topology` on 1024², start-up included", f"{seconds:.2f} s")

    from homcloud.interface import PDList, distance_transform

    drawn = pattern_field(1024, 15, 0.4, seed=902) < 0
    ours = median_seconds(
        lambda: diagrams_of(distance_between_pixels(0.5 - drawn, None), None, 1), 5
    )
    theirs = median_seconds(
        lambda: PDList.from_bitmap_levelset(distance_transform(drawn, True, "euclidean")), 2
    )
    report("1024² binary to both diagrams: sofcview, HomCloud", f"{ours:.3f} s, {theirs:.2f} s")
    report("  times faster", f"{theirs / ours:.1f}", "10")


def large(_folder):
    pixels = pattern_image(4096, 30, 0.4, seed=904)
    started = time.perf_counter()
    sofcview.analyse_topology(pixels, PIXEL_NM)
    report("4096² grey to diagrams and features", f"{time.perf_counter() - started:.1f} s")
    report("  peak memory", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


def window(folder):
    from PySide6.QtCore import QPointF, Qt
    from PySide6.QtTest import QTest

    from sofcview.gui.application import MainWindow, make_application

    def seconds_until(condition):
        started = time.perf_counter()
        while not condition():
            assert time.perf_counter() - started < 30
            application.processEvents()
            time.sleep(0.001)
        application.processEvents()
        return time.perf_counter() - started

    application, shown = make_application(), MainWindow()
    shown.show()
    seconds_until(lambda: shown.pool.jobs)
    seconds_until(lambda: not shown.pool.jobs)
    shown.show_workspace("Topology")
    report("opening the Topology tab", f"{seconds_until(lambda: shown.topology):.2f} s")
    workspace = shown.topology
    sofcview.write_image(
        sofcview.Micrograph(pattern_image(1024, 15, 0.4, 903), PIXEL_NM), path := folder / "b.tif"
    )
    shown.open_paths([path])
    report(
        "window: 1024² file to diagrams on screen",
        f"{seconds_until(lambda: workspace.model.analysis):.2f} s",
    )
    seconds_until(lambda: workspace.widths.is_drawn and not shown.pool.jobs)
    times = []
    for view in workspace.diagram_views:
        for place in np.random.default_rng(0).permutation(view.places)[:15]:
            point = view.mapFromScene(view.box.mapViewToScene(QPointF(*place)))
            before, started = workspace.selection, time.perf_counter()
            QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
            seconds_until(lambda before=before: workspace.selection is not before)
            shown.repaint()
            times.append(time.perf_counter() - started)
    report(
        "a click in a diagram to its region: median, slowest",
        f"{statistics.median(times):.3f}, {max(times):.3f} s",
        "0.1 s",
    )
    before = workspace.model.pattern
    workspace.preparation.threshold.setValue(5)
    report(
        "a slider to the new binarisation",
        f"{seconds_until(lambda: workspace.model.pattern is not before):.2f} s",
    )
    shown.close()


def study(folder):
    images = sofcview.sample_study(folder / "study", side=1024)
    started = time.time()
    child = subprocess.Popen(
        [*COMMAND, "study", images, "-o", folder / "out"], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    analysed = (folder / "out" / "study.json").stat().st_mtime - started
    report("84 images of 1024²: start-up, analysis and forest", f"{analysed:.1f} s", "60 s")
    report("  with every export", f"{time.time() - started:.1f} s")
    report("  peak memory", f"{usage.ru_maxrss / 1e6:.2f} GB", "2 GB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ["SOFCVIEW_HOME"] = scratch
        # The study first: a child's peak memory starts at its parent's.
        for part in (study, window, image, large):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(scratch))
