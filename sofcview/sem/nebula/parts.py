"""Cutting an image into runs of Nebula that each fit in memory."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from sofcview.core.phases import Phase
from sofcview.core.threads import blocks
from sofcview.core.volume import Volume
from sofcview.sem.microscope import Microscope, Specimen

# Nebula holds 40 bytes for each, and 250 for each triangle.
PRIMARIES_PER_PART = 16_000_000
TILE_PIXELS = 134
# How far an electron that is still counted can stray through open pores, beyond its range.
_FLIGHT_NM = 2500.0


@dataclass(frozen=True)
class Part:
    """Some pixels, and the box of the volume that their electrons can reach."""

    # A row (y, x) for each, on the whole face.
    pixels: np.ndarray
    box: tuple[slice, slice, slice]


def split(
    volume: Volume, specimen: Specimen, microscope: Microscope, exposed: np.ndarray
) -> list[Part]:
    lightest = min(material.density_g_cm3 for material in specimen.materials if material)
    # The range by Kanaya and Okayama's power law, generous for any element.
    range_nm = 100 * microscope.kv**1.67 / lightest
    is_open = specimen.pore_filling is None
    reach = math.ceil(
        (range_nm + is_open * _FLIGHT_NM + 4 * microscope.spot_sigma_nm) / volume.voxel_nm
    )
    parts = []
    for tile in itertools.product(*map(_tile_ranges, exposed.shape)):
        pixels = np.argwhere(exposed[tile]) + np.array([side.start for side in tile])
        if not len(pixels):
            continue
        is_solid = volume.labels[:, *tile] != Phase.PORE.value
        landing = np.where(is_solid.any(axis=0), is_solid.argmax(axis=0), len(is_solid))
        rows, columns = (slice(max(side.start - reach, 0), side.stop + reach) for side in tile)
        box = (slice(0, is_open * int(landing.max()) + reach), rows, columns)
        runs = blocks(len(pixels), microscope.electrons, PRIMARIES_PER_PART)
        parts += [Part(pixels[run], box) for run in runs]
    return parts


def _tile_ranges(side: int) -> list[slice]:
    return blocks(side, 1, math.ceil(side / math.ceil(side / TILE_PIXELS)))
