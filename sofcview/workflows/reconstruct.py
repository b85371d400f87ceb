"""From image files to a reconstruction, and the files that record it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath, require_writable
from sofcview.files.volumes import write_volume
from sofcview.inference.reconstruction import Reconstruction, reconstruct_sample
from sofcview.workflows.predict import ImageSource, predict, provenance

VOLUME_FILE = "volume.tif"
REPORT_FILE = "report.pdf"


def reconstruct(
    images: ImageSource | Sequence[ImageSource],
    *,
    size: int | None = None,
    voxel_nm: float | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
    **predict_options: Any,
) -> Reconstruction:
    """A volume like the sample, and its descriptors with intervals. See `predict` for options.

    `size` is the volume's side in voxels. The descriptors always come from a volume at least 20
    mean chords wide, so a smaller size does not change them. `seed` chooses the realisation.
    """
    prediction = predict(images, progress=progress.part(0, 0.1), **predict_options)
    return reconstruct_sample(prediction, size, voxel_nm, seed, progress.part(0.1, 1))


def save_reconstruction(
    reconstruction: Reconstruction,
    folder: StrPath,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Write `volume.tif` and `report.pdf` into the folder."""
    # Only a report needs matplotlib and ReportLab, which take a second to load.
    from sofcview.report.pdf import write_report

    for name in (VOLUME_FILE, REPORT_FILE):
        require_writable(Path(folder, name), overwrite)
    part = progress.part(0, 0.8, "Writing the report")
    write_report(reconstruction, Path(folder, REPORT_FILE), overwrite, progress=part)
    save_volume(reconstruction, Path(folder, VOLUME_FILE), overwrite)


def save_volume(reconstruction: Reconstruction, path: StrPath, overwrite: bool = False) -> None:
    """As TIFF or VTK, with a record of what it was predicted from."""
    facts = provenance(reconstruction.prediction) | {"seed": reconstruction.seed}
    write_volume(reconstruction.volume, path, overwrite, facts)
