"""Speed of Topology and Study. Usage: topology_speed.py [image] [peers] [large] [window] [study]"""

import statistics
import time
from functools import partial

import numpy as np
from timing import (
    both_ways,
    command_seconds_and_gb,
    in_scratch,
    median_seconds,
    report,
    size,
    timed,
)

import sofcview
from sofcview.topology.diagrams import diagrams_of
from sofcview.topology.distance import distance_between_pixels
from sofcview.topology.sample_patterns import pattern_field, pattern_image

PIXEL_NM = 406 / 1024


def write_pattern(path, side, width_px):
    pixels = pattern_image(size(side, 128), width_px, 0.4, seed=900)
    sofcview.write_image(sofcview.Micrograph(pixels, PIXEL_NM), path)
    return path


def features_of(path):
    return sofcview.analyse_topology(path).features


def image(folder):
    features_of(write_pattern(folder / "first.tif", 128, 15))
    for side, width_px, target in ((256, 15, ""), (1024, 15, "0.6 s"), (1024, 5, "0.6 s")):
        path = write_pattern(folder / f"{side} {width_px}.tif", side, width_px)
        what = f"{side}², stripes of {width_px} px, to features"
        both_ways(what, partial(features_of, path), ["topology", path], target, 3)


def peers(_folder):
    from homcloud.interface import PDList, distance_transform

    drawn = pattern_field(size(1024, 128), 15, 0.4, seed=902) < 0

    def by(engine):
        return diagrams_of(distance_between_pixels(0.5 - drawn, None), None, 1, engine)

    ours = median_seconds(partial(by, "builtin"))
    report("1024² binary to both diagrams", f"{ours:.3f} s")
    for name, target, work in (
        ("cripser, on our distances", "2", partial(by, "cripser")),
        (
            "HomCloud",
            "10",
            lambda: PDList.from_bitmap_levelset(distance_transform(drawn, True, "euclidean")),
        ),
    ):
        theirs = median_seconds(work, 1)
        report(f"  {name}; times slower", f"{theirs:.2f} s; {theirs / ours:.1f}", target)


def large(folder):
    path = write_pattern(folder / "large.tif", 4096, 30)
    seconds, gb = command_seconds_and_gb("topology", path)
    api_s = timed(partial(features_of, path))[1]
    report("4096² to features: API; command", f"{api_s:.1f} s; {seconds:.1f} s, {gb:.1f} GB")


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
        sofcview.Micrograph(pattern_image(size(1024, 256), 15, 0.4, 903), PIXEL_NM),
        path := folder / "b.tif",
    )
    shown.open_paths([path])
    report(
        "window: 1024² file to diagrams on screen",
        f"{seconds_until(lambda: workspace.model.analysis):.2f} s",
    )
    seconds_until(lambda: workspace.widths.is_drawn and not shown.pool.jobs)
    times = []
    for view in workspace.diagram_views:
        for place in np.random.default_rng(0).permutation(view.places)[: size(15, 1)]:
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
    images = sofcview.sample_study(folder / "study", side=size(1024, 192))
    for path in size([], sorted(images.glob("*/*"))[2:]):
        path.unlink()
    started = time.time()
    seconds, gb = command_seconds_and_gb("study", images, "-o", folder / "out")
    analysed = (folder / "out" / "study.json").stat().st_mtime - started
    report("84 images of 1024²: start-up, analysis and forest", f"{analysed:.1f} s", "60 s")
    report("  with every export; peak memory", f"{seconds:.1f} s; {gb:.2f} GB", "2 GB")


if __name__ == "__main__":
    in_scratch(image, peers, large, window, study)
