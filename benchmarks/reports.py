"""Reports of a pooled sample of 12 images, and of a project that repeats them to 204."""

from dataclasses import replace
from functools import partial

from projects import write_images
from timing import command_seconds, in_scratch, report, size, timed

import sofcview

KINDS = ("pdf", "html", "xlsx", "csv")


def make_project(folder):
    write_images(folder, size(12, 2))
    (sample := folder / "aged").mkdir()
    for image in list(folder.glob("sample */*.tif")):
        image.rename(sample / image.name)
    setup = sofcview.ImageSetup(pixel_nm=30)
    batch = partial(sofcview.batch, folder / "p.sofc", [sample], setup=setup, brighter="ceramic")
    report("12 images of 1536 x 1024 to their sections: API", f"{timed(batch)[1]:.1f} s")
    overview, seconds = timed(partial(batch, pool=size(True, False)))
    report("  pooled, with every descriptor", f"{seconds:.1f} s")
    return overview


def time_formats(what, subject, folder, target=""):
    for kind in KINDS:
        path = folder / f"report.{kind}"
        seconds = timed(partial(sofcview.save_report, subject, path, True))[1]
        report(f"{what}, {kind}", f"{seconds:.2f} s, {path.stat().st_size / 1e6:.1f} MB", target)


def reports(folder):
    overview = make_project(folder)
    (sample,) = overview.samples
    sofcview.save_report(sample, folder / "loads.pdf")
    time_formats("a sample", sample, folder, "3 s")
    output = ("-o", folder / "report.pdf", "--overwrite")
    seconds = command_seconds("report", folder / "p.sofc", "--sample", "aged", *output, repeats=3)
    report("a sample, pdf, by the command from its start", f"{seconds:.2f} s", "3 s")
    # A PDF stores a picture that it repeats only once, so its size here is too small.
    copies = [replace(sample, name=f"sample {number}") for number in range(size(17, 2))]
    time_formats("a project of 204 images", replace(overview, samples=copies), folder)


if __name__ == "__main__":
    in_scratch(reports)
