"""Whether this installation works: each check does a real job, and looks at the result."""

import logging
import os
import subprocess
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile

import sofcview
from sofcview.core.children import NO_WINDOW, child_command
from sofcview.core.errors import Cancelled
from sofcview.core.progress import SILENT, Progress
from sofcview.core.settings import HOME_VARIABLE
from sofcview.workflows.setup import Finding

_SAMPLE_POROSITY = 0.33
_WINDOW_TIMEOUT_S = 600


def self_test(progress: Progress = SILENT) -> list[Finding]:
    findings = []
    with TemporaryDirectory(prefix="sofcview-") as folder:
        for done, (subject, check) in enumerate(CHECKS.items()):
            progress.part(done / len(CHECKS), 1, subject)
            try:
                findings.append(Finding(subject, *check(Path(folder))))
            except Cancelled:
                raise
            # A broken installation fails in any way, and the other checks still say something.
            except Exception as error:
                logging.getLogger(__name__).exception(subject)
                findings.append(Finding(subject, False, f"{type(error).__name__}: {error}"))
    return findings


def _open_tiff(folder: Path) -> tuple[bool, str]:
    sample = sofcview.read_image(sofcview.SAMPLE_IMAGE)
    tifffile.imwrite(packed := folder / "packed.tif", sample.pixels, compression="lzw")
    is_whole = np.array_equal(sofcview.read_image(packed).pixels, sample.pixels)
    return is_whole and sample.pixel_nm == 50, f"pixels of {sample.pixel_nm} nm"


def _open_vendor_file(folder: Path) -> tuple[bool, str]:
    import mrcfile

    for reader in ("digitalmicrograph", "emd"):
        # Nothing here can write their files.
        _ = import_module(f"rsciio.{reader}").file_reader
    pixels = sofcview.read_image(sofcview.SAMPLE_IMAGE).pixels.astype(np.float32)
    mrcfile.write(path := folder / "sample.mrc", pixels, voxel_size=500)
    image = sofcview.read_image(path)
    is_right = image.pixels.shape == pixels.shape and round(image.pixel_nm or 0) == 50
    return is_right, f"MRC, pixels of {image.pixel_nm:.4g} nm"


def _predict(_folder: Path) -> tuple[bool, str]:
    porosity = sofcview.predict(sofcview.SAMPLE_IMAGE).volume_fraction["pore"].value
    return abs(porosity - _SAMPLE_POROSITY) < 0.05, f"porosity {porosity:.3f}"


def _write_report(folder: Path) -> tuple[bool, str]:
    result = sofcview.reconstruct(sofcview.SAMPLE_IMAGE, size=32, quick=True)
    starts = {"pdf": b"%PDF", "html": b"<!", "xlsx": b"PK"}
    for suffix in starts:
        sofcview.save_report(result, folder / f"report.{suffix}")
    are_right = (Path(folder, f"report.{s}").read_bytes().startswith(b) for s, b in starts.items())
    return all(are_right), "PDF, HTML and XLSX"


def _measure_and_export(folder: Path) -> tuple[bool, str]:
    """Straight channels, whose tortuosity is 1."""
    channels = sofcview.Volume(np.indices((12, 12, 12))[2] // 4, 50.0)
    surfaces = sofcview.export_volume(channels, folder / "channels.stl")
    (path,) = sofcview.export_volume(channels, folder / "channels.vti")
    tortuosity = sofcview.measure(sofcview.read_volume(path))["tortuosity_factor", "nickel"]
    return len(surfaces) == 3 and abs(tortuosity - 1) < 0.01, f"tortuosity {tortuosity:.3f}"


def _simulate(_folder: Path) -> tuple[bool, str]:
    nickel, microscope = sofcview.Volume(np.ones((16, 16, 16), int), 50.0), sofcview.Microscope()
    counts = sofcview.simulate(nickel, microscope, engine="cpu").pixels
    share = counts.mean() / microscope.electrons
    return bool(0.25 < share < 0.45), f"nickel sends back {share:.2f} of the electrons"


def _compute_diagram(_folder: Path) -> tuple[bool, str]:
    radii = np.hypot(*(np.indices((128, 128)) - 64))
    ring = np.where(abs(radii - 30) < 6, 0, 255).astype(np.uint8)
    analysis = sofcview.analyse_topology(ring)
    rings = analysis.features.values["rings"]
    return rings == 1, f"{rings:g} ring in the picture of one"


def _render(folder: Path) -> tuple[bool, str]:
    child = subprocess.run(
        child_command("sofcview.gui.self_test"),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_WINDOW_TIMEOUT_S,
        env=os.environ | {HOME_VARIABLE: str(folder)},
        creationflags=NO_WINDOW,
    )
    said = (child.stderr if child.returncode else child.stdout).strip().rpartition("\n")[2]
    return child.returncode == 0, said or f"status {child.returncode}"


CHECKS: dict[str, Callable[[Path], tuple[bool, str]]] = {
    "Open a TIFF": _open_tiff,
    "Open a vendor's file": _open_vendor_file,
    "Predict": _predict,
    "Write a report": _write_report,
    "Measure and export": _measure_and_export,
    "Simulate": _simulate,
    "Compute a diagram": _compute_diagram,
    "Render in the window": _render,
}
