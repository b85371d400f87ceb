"""A batch, and its project in the window: `projects.py [IMAGES]`. It needs a display."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import tifffile
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import ndimage
from timing import report, size, timed
from window import Stopwatch

import sofcview
from sofcview.gui.application import make_application
from sofcview.gui.main_window import MainWindow


def write_images(folder, count):
    for index in range(count):
        rng = np.random.default_rng(index)
        anode = sofcview.Parameters.from_fractions(0.3, 0.3, 1.5 + index % 12 / 8, 1.9, 2, 1.9)
        greys = np.float32([30, 140, 200])[
            sofcview.generate(anode, size((1, 1024, 1536), (1, 200, 200)), 30.0, index).labels[0]
        ]
        greys = ndimage.gaussian_filter(greys, 0.8) + 8 * rng.standard_normal(
            greys.shape, np.float32
        )
        (sample := folder / f"sample {index % 12 + 1}").mkdir(exist_ok=True)
        tifffile.imwrite(sample / f"{index}.tif", greys.clip(0, 255).astype(np.uint8))


def batch(folder, count):
    options = ["--pixel-nm", "30", "--brighter", "ceramic", "-o", folder / "table.xlsx"]
    command = [sys.executable, "-m", "sofcview", "batch", folder / "p.sofc", folder, *options]
    started, used_gb = time.perf_counter(), []
    child = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while child.poll() is None:
        used_gb.append(child.memory_info().rss / 1e9)
        time.sleep(0.1)
    report(
        f"{count} images of 1536 x 1024 to a table (status {child.returncode})",
        f"{time.perf_counter() - started:.0f} s",
        "300 s for 200",
    )
    quarters = " ".join(f"{part.max():.2f}" for part in np.array_split(np.array(used_gb), 4))
    report("  peak memory in each quarter", f"{quarters} GB", "3 GB, flat")
    report("  the project file", f"{(folder / 'p.sofc').stat().st_size / 1e6:.0f} MB")


def in_the_window(folder):
    make_application()
    window, watch = MainWindow(), Stopwatch()
    window.show()
    QTest.qWaitForWindowExposed(window)
    model = window.reconstruct.model
    watch.until(lambda: window.pool.jobs)
    watch.until(lambda: not window.pool.jobs)

    opening = watch.until(
        lambda: model.findings.result, lambda: window.open_paths([folder / "p.sofc"])
    )
    report("reopening the project, to its first result", f"{opening:.2f} s", "2 s")
    watch.until(lambda: "thumbnails" not in window.pool.jobs)
    steps = []
    for _ in range(min(20, len(window.images.entries) - 1)):
        watch.pause(0.7)
        shown = watch.until(lambda: model.findings.result, lambda: window.images.step(1))
        steps.append(shown + timed(QApplication.processEvents)[1])
    report(
        "stepping to an analysed image, painted: median, slowest",
        f"{np.median(steps):.3f}, {max(steps):.3f} s",
        "0.1 s",
    )
    window.pool.cancel("reconstruct")
    listing = watch.until(
        lambda: window.results and window.results.rows.rows,
        lambda: window.show_workspace("Results"),
    )
    report("the table of results", f"{listing:.2f} s")

    window.session.new()
    window.open_paths(sorted(folder.glob("sample */*.tif"))[:12])
    for entry in window.images.entries:
        entry.setup, entry.sample.brighter = (
            sofcview.ImageSetup(pixel_nm=30),
            sofcview.Phase.CERAMIC,
        )
    watch.until(window.results.run_button.isEnabled)
    analysing = watch.until(
        lambda: all(row.result for row in window.results.rows.rows), window.results.run_button.click
    )
    report(f"Analyse all, on {len(window.images.entries)} images", f"{analysing:.1f} s")

    grains = sofcview.Grains((0.32, 0.29, 0.39), 260)
    sofcview.write_volume(
        sofcview.generate_grains(grains, size(500, 48), 25.0), folder / "volume.tif"
    )
    first = watch.until(
        lambda: window.compare and window.compare.pane.view.frame,
        lambda: window.open_paths([folder / "volume.tif"]),
    )
    report("a 500³ file to its first 3D view", f"{first:.2f} s", "4 s")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["SOFCVIEW_HOME"] = str(Path(name, ".home"))
        write_images(Path(name), images := int(sys.argv[1]) if len(sys.argv) > 1 else size(200, 3))
        batch(Path(name), images)
        in_the_window(Path(name))
