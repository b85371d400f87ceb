"""Where a section's boundaries and triple points lie, pixel by pixel.

In an isotropic sample, their means are areas and lengths per volume (Saltykov's formulas). Maps
are `Phase` labels, or `EXCLUDED` where the user masked the image.
"""

import math

import numpy as np
from scipy import spatial

from sofcview.core.phases import Interface

EXCLUDED = 3
_STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))
# A staircase of voxels can cross a plane back and forth within this many pixels.
_STAIR_PIXELS = 1.5


def with_exclusions(labels: np.ndarray, excluded: np.ndarray | None) -> np.ndarray:
    return labels if excluded is None else np.where(excluded, np.uint8(EXCLUDED), labels)


def counted_pixels(labels: np.ndarray) -> np.ndarray:
    """Those whose eight neighbours are all known. The other functions give 0 elsewhere."""
    known = np.pad(labels != EXCLUDED, 1)
    known = known[:-2] & known[1:-1] & known[2:]
    return known[:, :-2] & known[:, 1:-1] & known[:, 2:]


def interface_areas_per_pixel(labels: np.ndarray) -> np.ndarray:
    """Indexed (interface, row, column). The mean over the counted pixels is in 1/pixel."""
    bits = np.pad(np.uint8(1) << labels, 1)
    here = bits[1:-1, 1:-1]
    areas = np.zeros((len(Interface), *labels.shape), np.float32)
    for down, right in _STEPS:
        behind, ahead = (
            np.roll(bits, (way * down, way * right), (0, 1))[1:-1, 1:-1] for way in (1, -1)
        )
        # Half as many thin wedges are stepped over as are hit once, as in `surface_area`.
        is_wedge = behind | here | ahead == 0b111
        weight = np.float32(1 / (len(_STEPS) * math.hypot(down, right)))
        for interface in Interface:
            both = np.uint8(sum(1 << phase for phase in interface.phases))
            halves = 2 * (here | ahead == both).view(np.int8)
            halves += is_wedge * (2 * (here & both > 0).view(np.int8) - 1)
            areas[interface] += weight * halves
    return areas * counted_pixels(labels)


def tpb_per_pixel2(labels: np.ndarray) -> np.ndarray:
    """2 at each triple point. The mean over the counted pixels is in 1/pixel²."""
    corners = [labels[:-1, :-1], labels[:-1, 1:], labels[1:, 1:], labels[1:, :-1]]
    turns = sum(
        (after + 4 - before).view(np.int8) % 3 - 1
        for before, after in zip(corners, corners[1:] + corners[:1], strict=True)
    )
    senses = np.pad(turns, (0, 1)) * counted_pixels(labels)
    rising, falling = np.argwhere(senses > 0), np.argwhere(senses < 0)
    lengths = 2 * (senses != 0).astype(np.float32)
    for points, opposite in ((rising, falling), (falling, rising)):
        gaps, _ = spatial.KDTree(opposite).query(points, distance_upper_bound=_STAIR_PIXELS)
        # On random fields, a third of such pairs are true bends of the line.
        lengths[*points[np.isfinite(gaps)].T] /= 3
    return lengths
