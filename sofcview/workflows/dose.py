"""Matching the simulated dose to a measured image."""

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase, solid_named
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.sem.dose import Dose, dose_from_patch, dose_from_volume
from sofcview.sem.microscope import Microscope, Specimen


def match_dose(
    image: Micrograph,
    *,
    patch: tuple[int, int, int, int] | None = None,
    phase: str | Phase = Phase.CERAMIC,
    volume: Volume | None = None,
    microscope: Microscope | None = None,
    specimen: Specimen | None = None,
    black_level: float | None = None,
    progress: Progress = SILENT,
) -> Dose:
    """The electrons per pixel that give the image's noise.

    Give a `patch` (left, top, width, height in pixels) inside one grain of `phase`, or the
    segmented `volume` whose top face the image shows. The black level is read from the pores
    unless it is given.
    """
    microscope, specimen = microscope or Microscope(), specimen or Specimen()
    image.require_content()
    try:
        if patch is None and volume is not None:
            part = progress.part(0, 1, "Searching for the dose")
            return dose_from_volume(image.analysed, volume, specimen, microscope, black_level, part)
        if patch is None or volume is not None:
            raise InputError("Give either a patch or a volume.")
        left, top, width, height = patch
        rows, columns = image.analysed.shape
        if min(patch) < 0 or left + width > columns or top + height > rows:
            raise InputError(f"The patch reaches outside the image of {columns} × {rows} pixels.")
        window = (slice(top, top + height), slice(left, left + width))
        return dose_from_patch(
            image.analysed, window, solid_named(phase), specimen, microscope, black_level
        )
    except InputError as error:
        raise InputError(f"{image.name}: {error}") from None
