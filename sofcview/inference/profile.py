"""How a section changes with the distance from a line, such as the electrolyte's edge."""

from dataclasses import dataclass, replace

from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.image_setup import Point
from sofcview.core.micrograph import Micrograph
from sofcview.descriptors.profile import Band, measure_bands
from sofcview.inference.phase_maps import phase_map_at
from sofcview.inference.prediction import Prediction


@dataclass(frozen=True)
class Profile:
    micrograph: Micrograph
    # In the file's pixels.
    line: tuple[Point, Point]
    bands: list[Band]
    warnings: tuple[Notice, ...]


def profile_of(
    prediction: Prediction, line: tuple[Point, Point], band_um: float | None = None
) -> Profile:
    """Of its first image."""
    section = prediction.sections[0]
    micrograph, step = section.micrograph, section.segmentation.binning
    seen = phase_map_at(prediction, 0, section.binned_pixel_nm)
    (x1, y1), (x2, y2) = map(micrograph.to_analysed, line)
    ends = (x1 / step, y1 / step), (x2 / step, y2 / step)
    try:
        pixel_um = seen.pixel_nm / 1000
        bands = measure_bands(seen.labels, pixel_um, ends, band_um, seen.area_corrections)
    except InputError as error:
        raise InputError(f"{micrograph.name}: {error}") from None
    if prediction.pores_only:
        bands = [
            replace(
                band,
                volume_fraction=[band.volume_fraction[0], None, None],
                mean_chord_um=[band.mean_chord_um[0], None, None],
                tpb_per_um2=None,
            )
            for band in bands
        ]
    return Profile(micrograph, line, bands, prediction.warnings)
