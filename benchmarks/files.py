"""Speed of opening microscopes' files, beside RosettaSciIO. It needs a display."""

import os
import subprocess
import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import tifffile
from rsciio.tiff import file_reader
from science import picture
from scipy import ndimage
from timing import command_seconds, in_scratch, median_seconds, report, size
from window import Stopwatch

import sofcview
from sofcview.gui.application import make_application
from sofcview.gui.main_window import MainWindow

FOLDER_IMAGES = size(200, 3)
BAR_ROWS = 280


def write_vendor_tiff(path, side, **options):
    """16 bits, with an FEI tag and a data bar."""
    generator = np.random.default_rng(side)
    field = ndimage.gaussian_filter(generator.normal(size=(1024, 1024)), 8, mode="wrap")
    greys = np.array([8000, 36_000, 50_000], np.uint16)[
        np.digitize(field / field.std(), (-0.5, 0.3))
    ]
    pixels = np.tile(greys, (side // 1024 + 1,) * 2)[: side + BAR_ROWS, :side]
    pixels += generator.integers(0, 4000, pixels.shape, np.uint16)
    pixels[side:] = 0
    text = "[Scan]\nPixelWidth=1e-8\nPixelHeight=1e-8\n"
    text += f"[Image]\nResolutionX={side}\nResolutionY={side}\n"
    tifffile.imwrite(path, pixels, extratags=[(34682, "s", 0, text, True)], **options)
    return path


def reading(folder):
    for side in size((1024, 4096, 12_954), (1024,)):
        path = write_vendor_tiff(folder / "read.tif", side)
        ours = median_seconds(lambda path=path: sofcview.read_image(path))
        peer = median_seconds(lambda path=path: file_reader(str(path)))
        tracemalloc.start()
        sofcview.read_image(path)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        report(f"read_image, {side}² (RosettaSciIO)", f"{ours:.3f} s ({peer:.3f} s)")
        report("  peak memory", f"{peak_mb:.0f} MB")


def commands(folder):
    path = write_vendor_tiff(folder / "info.tif", 4096)
    ours = command_seconds("info", path, repeats=5)
    script = [
        sys.executable,
        "-c",
        "import sys, rsciio.tiff as t; t.file_reader(sys.argv[1])",
        path,
    ]
    peer = median_seconds(lambda: subprocess.run(script, check=True))
    report("sofcview info, 4096² (a RosettaSciIO script)", f"{ours:.2f} s ({peer:.2f} s)", "0.4 s")
    tifffile.imwrite(path, shape=(40_000, 40_000), dtype="u1")
    report("refusing 40,000²", f"{command_seconds('info', path, status=2):.2f} s", "1 s")


def opening(folder, kind, **options):
    (folder := folder / kind).mkdir()
    first = write_vendor_tiff(folder / "0.tif", 4096, **options)
    for number in range(1, FOLDER_IMAGES):
        os.link(first, folder / f"{number}.tif")
    watch, window = Stopwatch(), MainWindow()
    window.show()
    watch.until(lambda: not window.pool.jobs)
    started, picture = time.perf_counter(), window.reconstruct.image_pane.canvas.picture
    window.open_paths([first])
    watch.until(lambda: picture.qimage is not None)
    report(f"4096² {kind} TIFF to its picture", f"{time.perf_counter() - started:.2f} s", "0.5 s")
    window.images.remove_current()

    started = time.perf_counter()
    window.open_paths([folder])
    report(f"  list of {FOLDER_IMAGES}", f"{time.perf_counter() - started:.2f} s", "at once")
    watch.until(lambda: "thumbnails" not in window.pool.jobs)
    report("  their thumbnails", f"{time.perf_counter() - started:.1f} s", "10 s")
    window.close()


def lists(folder):
    opening(folder, "uncompressed")
    opening(folder, "LZW", compression="lzw")


def painting(_folder):
    watch, window = Stopwatch(), MainWindow()
    window.show()
    model = window.reconstruct.model
    window.images.add_image(picture(size(1536, 300), size(2048, 300), 30), "painted")
    watch.until(lambda: model.findings.result or model.findings.failure)
    window.pool.cancel("reconstruct")
    row, column = np.argwhere(
        ndimage.minimum_filter(model.findings.section.segmentation.classes, 7) == 2
    )[0]
    stroke = sofcview.BrushStroke("brighter", ((column, row),), 3)
    window.reconstruct.image_pane.sketcher.edited.emit(
        replace(model.entry.setup, strokes=(stroke,))
    )
    report(
        "a stroke to the new phase map, 2048 x 1536",
        f"{watch.until(lambda: model.findings.section):.2f} s",
        "5 s",
    )
    window.close()


if __name__ == "__main__":
    application = make_application()
    in_scratch(reading, commands, lists, painting)
