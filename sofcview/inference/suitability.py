"""When an image's numbers would mislead. docs/phase-map.md says how the limits were set."""

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.micrograph import Micrograph
from sofcview.inference.edge_bands import find_edge_band
from sofcview.inference.exclusion import included_count
from sofcview.inference.network_io import CLASSES
from sofcview.inference.scale import SMALLEST_SIDE
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.inference.segmentation import Segmentation

_SMALLEST_FRACTION = 0.015
# A p of 6 per µm, at the paper's 50 nm, gives 1.7.
_FINEST_HALF_LENGTH_PIXELS = 1.65
_SHORTEST_CHORD_PIXELS = 3.5
# The networks take blurred grains this fine for noise.
_FINEST_STRANGE_HALF_LENGTH_PIXELS = 2.1
_STRANGEST = 0.25
# Of the grey range. Ni and CGO at 5 kV differ by 0.08.
_FAINTEST_CONTRAST = 0.025
# Solid pixels expected to be wrong: of the rarer solid, and of all solid, where a guess gets 0.5.
_WRONG_WITH_CLOSE_SOLIDS = 0.55
_WRONG_WITH_ONE_SOLID = 0.3
_FEWEST_GRAINS_ACROSS = 5
_FEW_GRAINS_ACROSS = 10
_HIGH_DOUBT = 0.1


def require_analysable(micrograph: Micrograph) -> None:
    micrograph.require_content()
    rows, columns = micrograph.analysed.shape
    if min(rows, columns) < SMALLEST_SIDE:
        raise InputError(
            f"{micrograph.name}: {columns} × {rows} pixels is too small; "
            f"each side needs at least {SMALLEST_SIDE}."
        )
    if (left := included_count((rows, columns), micrograph.excluded)) < SMALLEST_SIDE**2 / 2:
        raise InputError(
            f"{micrograph.name}: the masks and the region leave {left} pixels, and at least "
            f"{SMALLEST_SIDE**2 // 2} are needed."
        )


def objections(micrograph: Micrograph, segmentation: Segmentation) -> list[Notice]:
    """The first reason, if any, to give no numbers unless the user insists."""
    statistics = segmentation.statistics
    if segmentation.half_length_pixels == 0:
        name = "no_grains"
        reason = "no grains stand out from the noise. Use a slower scan or a higher magnification."
    elif _is_too_fine(segmentation):
        name = "grains_too_small"
        reason = (
            "its grains span too few pixels to be outlined, or are only noise. Use a higher "
            "magnification, at which a grain spans 10 pixels or more."
        )
    elif _is_strange(segmentation):
        name = "not_a_section"
        reason = (
            "this does not look like a flat section through an anode, but like a fracture, a top "
            "view, a pattern or noise. Image a polished or FIB-cut section; for a pattern, use "
            "Topology."
        )
    elif band := find_edge_band(segmentation.classes, micrograph.excluded):
        name = "edge_band"
        kind = "empty band, such as resin," if band.is_pore else "dense band, such as electrolyte,"
        reason = (
            f"{'an' if band.is_pore else 'a'} {kind} lies along the {band.edge} edge and would "
            "count as anode. Crop or mask it (--crop, --mask)."
        )
    elif (across := _grains_across(statistics)) < _FEWEST_GRAINS_ACROSS:
        name = "too_few_grains"
        reason = (
            f"the field is only about {max(across, 1):.0f} grains wide, too few to stand for the "
            f"anode. Use a lower magnification, with {_FEW_GRAINS_ACROSS} or more across."
        )
    elif statistics.fractions.min() < _SMALLEST_FRACTION or _shows_one_solid(segmentation):
        name = "missing_phase"
        reason = (
            "it shows two phases, and an anode has three: pores, nickel and ceramic. If it is an "
            "anode, use a backscatter image at a voltage that parts the solids, or paint a few "
            "grains of each. Otherwise only its pores can be measured."
        )
    else:
        return []
    return [Notice(name, f"{micrograph.name}: {reason}")]


def _is_too_fine(segmentation: Segmentation) -> bool:
    if segmentation.binning > 1:
        return False
    if _is_strange(segmentation):
        return segmentation.half_length_pixels < _FINEST_STRANGE_HALF_LENGTH_PIXELS
    boundaries_per_pixel = segmentation.statistics.pair_chances[0].sum()
    return bool(
        segmentation.half_length_pixels < _FINEST_HALF_LENGTH_PIXELS
        or boundaries_per_pixel > 1 / _SHORTEST_CHORD_PIXELS
    )


def hides_the_solids(segmentation: Segmentation) -> bool:
    """Whether the pores are known and the solids not. In what is no section, neither is."""
    is_hidden = _has_close_solids(segmentation) or _shows_one_solid(segmentation)
    return is_hidden and not _is_strange(segmentation)


def _is_strange(segmentation: Segmentation) -> bool:
    return segmentation.strangeness > _STRANGEST


def _has_close_solids(segmentation: Segmentation) -> bool:
    rarer = segmentation.statistics.fractions[1:].min()
    return bool(_confused_share(segmentation) > _WRONG_WITH_CLOSE_SOLIDS * rarer)


def _shows_one_solid(segmentation: Segmentation) -> bool:
    solids = segmentation.statistics.fractions[1:]
    return bool(
        solids.min() < _SMALLEST_FRACTION
        or segmentation.solid_contrast < _FAINTEST_CONTRAST
        or _confused_share(segmentation) > _WRONG_WITH_ONE_SOLID * solids.sum()
    )


def _confused_share(segmentation: Segmentation) -> float:
    """Of all pixels, those expected to be given the wrong solid, less the doubt of everything."""
    doubts = segmentation.statistics.doubts
    return 0.0 if doubts is None else doubts.wrong_shares[1] - segmentation.strangeness / CLASSES


def _grains_across(statistics: SectionStatistics) -> float:
    """The boundaries that a line across a square of the same area would cross."""
    return float(np.sqrt(statistics.pixel_count) * statistics.pair_chances[0].sum())


def cautions(micrograph: Micrograph, segmentation: Segmentation) -> list[Notice]:
    """What the user should know about numbers that are given."""
    statistics, messages = segmentation.statistics, {}
    if (across := _grains_across(statistics)) < _FEW_GRAINS_ACROSS:
        messages["few_grains"] = (
            f" is only about {max(across, 1):.0f} grains wide. A wider field, or more images of "
            "the sample, would give narrower intervals."
        )
    if hides_the_solids(segmentation):
        messages["pores_only"] = (
            ": nickel and ceramic cannot be told apart, so only the pores are reported. A slower "
            "backscatter scan or another voltage may part them; or paint a few grains of each."
        )
    elif statistics.doubts is not None and statistics.doubts.wrong_shares.sum() > _HIGH_DOUBT:
        messages["unsure_phase_map"] = (
            ": the networks are unsure of much of the phase map. Compare it with the image, and "
            "paint over what is wrong, before using the numbers."
        )
    if micrograph.is_backscatter is False:
        messages["not_backscatter"] = (
            f" comes from the detector {micrograph.detector}, not from a backscatter one. "
            "Unconnected nickel may look dark, and count as another phase."
        )
    if micrograph.simulated:
        messages["simulated_image"] = " is simulated, not measured."
    return [Notice(name, micrograph.name + message) for name, message in messages.items()]
