"""From image files to a reconstruction, and the files that record it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sofcview.core.progress import SILENT, Progress
from sofcview.files.access import StrPath, require_writable
from sofcview.inference.reconstruction import Reconstruction, reconstruct_in_stages
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.choices import Structure, VolumeChoices, structure_named
from sofcview.workflows.export import export_volume, volume_facts
from sofcview.workflows.predict import ImageSource, predict

VOLUME_FILE = "volume.tif"
REPORT_FILE = "report.pdf"


def reconstruct(
    images: ImageSource | Sequence[ImageSource],
    *,
    size: int | None = None,
    voxel_nm: float | None = None,
    seed: int = 0,
    structure: str | Structure | None = None,
    continue_image: bool = False,
    quick: bool = False,
    progress: Progress = SILENT,
    **predict_options: Any,
) -> Reconstruction:
    """A volume like the sample, and its descriptors with intervals. See `predict` for options.

    `size` is the volume's side in voxels. The descriptors always come from a volume at least 20
    mean chords wide, so a smaller size does not change them. `seed` chooses the realisation.
    `structure` is "fields" or "grains", to overrule the image's choice of 3D model. With
    `continue_image`, the volume's top face is the first image's phase map and `size` its depth.
    `quick` leaves out the slow descriptors, the distributions and the check of fit.
    """
    choices = VolumeChoices(seed, structure_named(structure), continue_image, size, voxel_nm)
    prediction = predict(images, progress=progress.part(0, 0.05), **predict_options)
    assert prediction.recipe is not None
    prediction = replace(prediction, recipe=replace(prediction.recipe, choices=choices))
    fitted, middle = FittedStructures.of(prediction, choices.structure), 1 if quick else 0.3
    stages = reconstruct_in_stages(
        fitted, choices, progress.later(0.05, middle), progress.later(middle, 1)
    )
    return next(stages) if quick else list(stages)[-1]


def save_reconstruction(
    reconstruction: Reconstruction,
    folder: StrPath,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Write `volume.tif` and `report.pdf` into the folder."""
    # Only a report needs matplotlib and fpdf2, which take a second to load.
    from sofcview.workflows.reports import write_report

    for name in (VOLUME_FILE, REPORT_FILE):
        require_writable(Path(folder, name), overwrite)
    part = progress.part(0, 0.8, "Writing the report")
    write_report(reconstruction, Path(folder, REPORT_FILE), overwrite, progress=part)
    save_volume(reconstruction, Path(folder, VOLUME_FILE), overwrite)


def save_volume(
    reconstruction: Reconstruction,
    path: StrPath,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> list[Path]:
    """As `export_volume`, with a record of what it was predicted from."""
    facts = volume_facts(reconstruction.prediction, reconstruction.structures.used.value)
    return export_volume(reconstruction.volume, path, overwrite, facts, progress)
