"""Whether an image's pores are open or filled with resin."""

import numpy as np
from scipy import ndimage

from sofcview.core.binning import binned, binned_mask
from sofcview.inference.exclusion import mask_part
from sofcview.inference.section import Section

_SAMPLED_SIDE = 400
# Of the step from the darkest pores to the solids. Open pores typically give 0.9 and 0.3.
_FLOOR_SPREAD = 0.56
_RIM_GLOW = 0.25


def pores_look_filled(section: Section) -> bool:
    """Open pores show their floors at many depths, and their rims glow. Resin does neither."""
    found, step = section.segmentation, section.segmentation.binning
    top, left = np.maximum(np.subtract(found.classes.shape, step * _SAMPLED_SIDE) // 2, 0)
    window = slice(top, top + step * _SAMPLED_SIDE), slice(left, left + step * _SAMPLED_SIDE)
    greys = binned(section.micrograph.analysed[window].astype(float), step)
    classes = found.classes[window][step // 2 :: step, step // 2 :: step]
    is_pore = classes[: len(greys), : greys.shape[1]] == 0
    from_solid, from_pore = map(ndimage.distance_transform_edt, (is_pore, ~is_pore))
    if (mask := binned_mask(mask_part(section.micrograph.excluded, window), step)) is not None:
        near_mask = ndimage.maximum_filter(mask, 3)
        greys[mask] = from_solid[near_mask] = from_pore[near_mask] = 0
    floors, rims, solids = from_solid > 2, from_pore == 1, from_pore > 2
    if not (floors.any() and rims.any() and solids.any()):
        return False
    deep, shallow = np.percentile(ndimage.uniform_filter(greys, 3)[floors], (10, 90))
    solid = np.median(greys[solids])
    is_even = shallow - deep < _FLOOR_SPREAD * (solid - deep)
    return bool(is_even and np.median(greys[rims]) - solid < _RIM_GLOW * (solid - deep))
