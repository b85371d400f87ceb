"""Areas and the TPB from sections alone, which needs no model but an isotropic sample."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from sofcview.core.estimate import Z_90
from sofcview.core.phases import Interface, Phase
from sofcview.core.threads import parallel_map
from sofcview.descriptors import catalogue as c
from sofcview.descriptors import sections
from sofcview.descriptors.catalogue import Key
from sofcview.inference.phase_maps import PhaseMap

# Narrower tiles would share their grains, and so hide how much the counts scatter.
_TILE_HALF_LENGTHS = 8
_MOST_TILES_ACROSS = 8
# Parts of large sections of real electrodes scatter this much more than their tiles say.
_TILE_UNDERSTATEMENT = 1.2
_TOUCHES = np.array([[phase in each.phases for phase in Phase] for each in Interface])


@dataclass(frozen=True)
class Count:
    value: float
    # Of its logarithm, from the limited field of view.
    variance: float


def count_sections(
    maps: Sequence[PhaseMap], fractions: Sequence[float], half_length_nm: float
) -> dict[Key, Count]:
    """Surface and interface areas, mean chords and the TPB."""
    tiles = [
        (index, tile) for index, each in enumerate(maps) for tile in _tiles(each, half_length_nm)
    ]
    sums = np.array(parallel_map(lambda item: _tile_sums(maps[item[0]], item[1]), tiles))
    field_um2, phase_um2, between, tpb = np.split(sums, [1, 4, 7], axis=1)
    images = np.array([index for index, _ in tiles])
    shares = np.array([each.new_share for each in maps])[images]

    def ratio(top: np.ndarray, bottom: np.ndarray) -> Count:
        value = shares @ top / max(shares @ bottom, 1e-30)
        if not value:
            return Count(0.0, 0.0)
        errors = np.sqrt(shares) * (top - value * bottom) / (shares @ top)
        variance = _TILE_UNDERSTATEMENT**2 * _sum_variance(errors[field_um2[:, 0] > 0])
        # Fields far apart can differ by more than one field's tiles do.
        if len(maps) > 2:
            variance = max(variance, _sum_variance(np.bincount(images, errors)))
        return Count(float(value), variance)

    around = between @ _TOUCHES
    counts: dict[Key, Count] = {(c.TPB.key, None): ratio(tpb[:, 0], field_um2[:, 0])}
    for phase in Phase:
        counts[c.SURFACE_AREA.key, phase] = area = ratio(around[:, phase], field_um2[:, 0])
        if area.value:
            variance = ratio(phase_um2[:, phase], around[:, phase]).variance
            counts[c.MEAN_CHORD.key, phase] = Count(4 * fractions[phase] / area.value, variance)
    for interface in Interface:
        counts[c.INTERFACE_AREA.key, interface] = ratio(between[:, interface], field_um2[:, 0])
    return counts


def _tiles(phase_map: PhaseMap, half_length_nm: float) -> list[np.ndarray]:
    """Each with the rim of pixels that it does not count itself."""
    tile_pixels = _TILE_HALF_LENGTHS * half_length_nm / phase_map.pixel_nm
    cuts = [
        np.linspace(
            0, side - 2, int(np.clip(side / tile_pixels, 3, _MOST_TILES_ACROSS)) + 1, dtype=int
        )
        for side in phase_map.labels.shape
    ]
    return [
        phase_map.labels[top : bottom + 2, left : right + 2]
        for top, bottom in itertools.pairwise(cuts[0])
        for left, right in itertools.pairwise(cuts[1])
    ]


def _tile_sums(phase_map: PhaseMap, tile: np.ndarray) -> list[float]:
    pixel_um, counted = phase_map.pixel_nm / 1000, sections.counted_pixels(tile)
    phase_um2 = np.bincount(tile[counted], minlength=len(Phase)) * pixel_um**2
    between = sections.interface_areas_per_pixel(tile).sum(axis=(1, 2), dtype=float)
    between = between * pixel_um * phase_map.area_corrections
    return [phase_um2.sum(), *phase_um2, *between, sections.tpb_per_pixel2(tile).sum(dtype=float)]


def _sum_variance(errors: np.ndarray) -> float:
    """Widened as Student's t is, for being estimated from so few."""
    freedom = max(len(errors) - 1, 1)
    return float(errors @ errors * (1 + 1 / freedom) * (special.stdtrit(freedom, 0.95) / Z_90) ** 2)
