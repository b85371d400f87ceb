"""Reports of a pooled sample of 12 images, and of a project that repeats them to 204."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from projects import write_images
from timing import median_seconds, report

import sofcview

KINDS = ("pdf", "html", "xlsx", "csv")


def make_project(folder):
    write_images(folder, 12)
    (sample := folder / "aged").mkdir()
    for image in list(folder.glob("sample */*.tif")):
        image.rename(sample / image.name)
    setup = sofcview.ImageSetup(pixel_nm=30)
    return sofcview.batch(folder / "p.sofc", [sample], setup=setup, brighter="ceramic", pool=True)


def time_formats(what, subject, folder, repeats, target=""):
    for kind in KINDS:
        path = folder / f"report.{kind}"
        seconds = median_seconds(partial(sofcview.save_report, subject, path, True), repeats)
        report(f"{what}, {kind}", f"{seconds:.2f} s, {path.stat().st_size / 1e6:.1f} MB", target)


def main(folder):
    overview = make_project(folder)
    (sample,) = overview.samples
    time_formats("a sample", sample, folder, 3, "3 s")
    command = [sys.executable, "-m", "sofcview", "report", folder / "p.sofc", "--sample", "aged"]
    command += ["-o", folder / "report.pdf", "--overwrite"]
    seconds = median_seconds(partial(subprocess.run, command, check=True, capture_output=True))
    report("a sample, pdf, by the command from its start", f"{seconds:.2f} s", "3 s")
    # A PDF stores a picture that it repeats only once, so its size here is too small.
    copies = [replace(sample, name=f"sample {number}") for number in range(17)]
    time_formats("a project of 204 images", replace(overview, samples=copies), folder, 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
