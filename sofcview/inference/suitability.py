"""When an image's numbers would mislead."""

import numpy as np
from scipy import ndimage

from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.micrograph import Micrograph
from sofcview.inference.binning import SMALLEST_SIDE, binned, half_length_pixels
from sofcview.inference.segmentation import Segmentation

_SMALLEST_FRACTION = 0.015
# Of the grey range. Ni and CGO at 5 kV differ by 0.08.
_FAINTEST_CONTRAST = 0.025
# A p of 6 per µm, at the paper's 50 nm, gives 1.7.
_FINEST_HALF_LENGTH_PIXELS = 1.65
_FEW_CHORDS = 10
_HIGH_DOUBT = 0.1
_SAMPLED_SIDE = 400
# Of the step from the darkest pores to the solids. Open pores typically give 0.9 and 0.3.
_FLOOR_SPREAD = 0.56
_RIM_GLOW = 0.25


def require_analysable(micrograph: Micrograph) -> None:
    micrograph.require_content()
    rows, columns = micrograph.analysed.shape
    if min(rows, columns) < SMALLEST_SIDE:
        raise InputError(
            f"{micrograph.name}: {columns} × {rows} pixels is too small; "
            f"each side needs at least {SMALLEST_SIDE}."
        )


def objections(micrograph: Micrograph, segmentation: Segmentation) -> list[Notice]:
    """Reasons to give no numbers unless the user insists."""
    if (
        segmentation.binning == 1
        and half_length_pixels(micrograph.analysed, micrograph.excluded)
        < _FINEST_HALF_LENGTH_PIXELS
    ):
        reason = "no grains stand out from the noise. Use a higher magnification or a slower scan."
        return [Notice("no_grains", f"{micrograph.name}: {reason}")]
    if segmentation.statistics.fractions.min() < _SMALLEST_FRACTION or hides_the_solids(
        segmentation
    ):
        reason = "pores and two solids cannot be told apart. Use a clearer backscatter image."
        return [Notice("missing_phase", f"{micrograph.name}: {reason}")]
    return []


def hides_the_solids(segmentation: Segmentation) -> bool:
    return segmentation.solid_contrast < _FAINTEST_CONTRAST


def pores_look_filled(micrograph: Micrograph, segmentation: Segmentation) -> bool:
    """Open pores show their floors at many depths, and their rims glow. Resin does neither."""
    step = segmentation.binning
    top, left = np.maximum(np.subtract(segmentation.classes.shape, step * _SAMPLED_SIDE) // 2, 0)
    window = slice(top, top + step * _SAMPLED_SIDE), slice(left, left + step * _SAMPLED_SIDE)
    greys = binned(micrograph.analysed[window].astype(float), step)
    classes = segmentation.classes[window][step // 2 :: step, step // 2 :: step]
    is_pore = classes[: len(greys), : greys.shape[1]] == 0
    from_solid, from_pore = map(ndimage.distance_transform_edt, (is_pore, ~is_pore))
    floors, rims, solids = from_solid > 2, from_pore == 1, from_pore > 2
    if not (floors.any() and solids.any()):
        return False
    deep, shallow = np.percentile(ndimage.uniform_filter(greys, 3)[floors], (10, 90))
    solid = np.median(greys[solids])
    is_even = shallow - deep < _FLOOR_SPREAD * (solid - deep)
    return bool(is_even and np.median(greys[rims]) - solid < _RIM_GLOW * (solid - deep))


def cautions(micrograph: Micrograph, segmentation: Segmentation) -> list[Notice]:
    statistics = segmentation.statistics
    notices = []
    chords_across = np.sqrt(statistics.pixel_count) * statistics.pair_chances[0].sum()
    if chords_across < _FEW_CHORDS:
        message = (
            f"{micrograph.name} is only about {chords_across:.0f} grains wide. "
            "A wider field, or more images of the sample, would give narrower intervals."
        )
        notices.append(Notice("few_grains", message))
    if statistics.doubts is not None and statistics.doubts.wrong_shares.sum() > _HIGH_DOUBT:
        message = (
            f"{micrograph.name}: the networks are unsure of much of the phase map. "
            "Compare it with the image before using the numbers."
        )
        notices.append(Notice("unsure_phase_map", message))
    if hides_the_solids(segmentation):
        message = (
            f"{micrograph.name}: nickel and ceramic cannot be told apart, so only the pores are "
            "reported. A backscatter image at another voltage may part them, or paint a few grains."
        )
        notices.append(Notice("pores_only", message))
    if micrograph.is_backscatter is False:
        message = (
            f"{micrograph.name} comes from the detector {micrograph.detector}, not from a "
            "backscatter one. Unconnected nickel may look dark, and count as another phase."
        )
        notices.append(Notice("not_backscatter", message))
    if micrograph.simulated:
        notices.append(Notice("simulated_image", f"{micrograph.name} is simulated, not measured."))
    return notices
