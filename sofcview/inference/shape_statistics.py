"""Statistics of phase maps that tell the 3D models apart, and do not depend on the scale.

Pair statistics alone hardly do. These add the curvature of the boundaries, the islands' shapes, the
necks and gaps that a little blur closes, and the angles at the triple points. Lengths count in
half-lengths: the lag at which two points' chance of differing is half of its final value.
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image
from scipy import ndimage

from sofcview.core.phases import Phase
from sofcview.core.threads import parallel_map
from sofcview.descriptors import sections
from sofcview.descriptors.lines import lines_along, pair_counts
from sofcview.descriptors.sections import EXCLUDED
from sofcview.inference.phase_maps import PhaseMap

_CELLS_PER_HALF_LENGTH = 4.5
# This hides what a network's map gets wrong about rough edges.
_CLEANING_CELLS = 1.0
_BLURS_HALF_LENGTHS = (0.4, 0.9, 1.8)
_BESIDE = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.uint8)
_LEVELS = (0.3, 0.7)
# More would be more certain than the models are true.
_MOST_CELLS = 250_000
_LAGS = np.unique(np.geomspace(1, 200, 16).round().astype(int))


@dataclass(frozen=True)
class ShapeStatistics:
    values: np.ndarray
    fractions: np.ndarray
    half_length_nm: float
    area_half_lengths2: float

    @classmethod
    def of_maps(cls, maps: Sequence[PhaseMap]) -> "ShapeStatistics":
        half_length_nm = half_length_of(maps)
        cell_nm = half_length_nm / _CELLS_PER_HALF_LENGTH
        most = max(_MOST_CELLS // len(maps), 100**2)
        cleaned = [_cleaned(each, cell_nm, most) for each in maps]
        counts = np.sum(
            [np.bincount(each.ravel(), minlength=4)[:3] + 1 for each in cleaned], axis=0
        )
        fractions = counts / counts.sum()
        cells, *sums = np.sum([_local_sums(each, fractions) for each in cleaned], axis=0)
        means = np.array(sums) / max(cells, 1)
        return cls(
            _scale_free(means, fractions),
            fractions,
            half_length_nm,
            (cells + 1) / _CELLS_PER_HALF_LENGTH**2,
        )


def half_length_of(maps: Sequence[PhaseMap]) -> float:
    """In nm."""
    lags_nm = np.geomspace(0.5, 200, 200) * min(each.pixel_nm for each in maps)
    curves, areas = [], []
    for each in maps:
        lags = np.append(0, _LAGS[min(each.labels.shape) > _LAGS])
        counts = np.add(*(pair_counts(lines_along(each.labels, axis), lags) for axis in (0, 1)))
        same = counts[:, :-1] / np.maximum(counts[:, -1:], 1)
        differing = (1 - same.sum(axis=1)) / max(1 - same[0] @ same[0], 1e-6)
        curves.append(np.interp(lags_nm, lags * each.pixel_nm, np.maximum.accumulate(differing)))
        areas.append(each.labels.size * each.pixel_nm**2)
    return float(np.interp(0.5, np.average(curves, axis=0, weights=areas), lags_nm))


def _cleaned(phase_map: PhaseMap, cell_nm: float, most_cells: int) -> np.ndarray:
    """The map on cells, from its least masked part if it is large."""
    labels, pixels_per_cell = phase_map.labels, cell_nm / phase_map.pixel_nm
    share = min(math.sqrt(most_cells / labels.size) * pixels_per_cell, 1)
    rows, columns = (max(int(share * side), 1) for side in labels.shape)
    places = [(0.5, 0.5), *((y, x) for y in (0, 0.5, 1) for x in (0, 0.5, 1))]
    corners = [
        np.multiply(p, np.subtract(labels.shape, (rows, columns))).astype(int) for p in places
    ]
    windows = (labels[top : top + rows, left : left + columns] for top, left in corners)
    window = min(windows, key=lambda each: np.count_nonzero(each[::4, ::4] == EXCLUDED))
    size = (max(round(columns / pixels_per_cell), 2), max(round(rows / pixels_per_cell), 2))
    shares = [
        Image.fromarray((window == label).astype(np.float32)).resize(
            size, Image.Resampling.BILINEAR
        )
        for label in (*Phase, EXCLUDED)
    ]
    smooth = ndimage.gaussian_filter(np.array(shares), _CLEANING_CELLS, axes=(1, 2))
    return sections.with_exclusions(smooth[:-1].argmax(axis=0).astype(np.uint8), smooth[-1] > 0.2)


def _local_sums(labels: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """The number of cells counted, then the sum over them of each local quantity."""
    is_phase = np.equal.outer(np.arange(len(Phase)), labels)
    blurred = parallel_map(partial(_blurred, is_phase), _BLURS_HALF_LENGTHS)
    counted = (blurred[1].sum(axis=0) > 0.85) & sections.counted_pixels(labels)
    for shares in blurred:
        shares /= np.maximum(shares.sum(axis=0), 1e-6)
    weights, means = counted.ravel().astype(np.float32), fractions.astype(np.float32)[:, None, None]

    def summed(quantities: np.ndarray) -> np.ndarray:
        return quantities.reshape(-1, labels.size) @ weights

    def of_boundaries() -> list[np.ndarray]:
        return [
            summed(np.asarray(sections.interface_areas_per_pixel(labels))),
            summed(sections.tpb_per_pixel2(labels)),
            summed(blurred[0].prod(axis=0) * blurred[0]),
            *(summed(np.square(shares - means)) for shares in blurred),
            *(summed(np.square(shares - means) * (shares - means)) for shares in blurred[:2]),
        ]

    def of_regions() -> list[np.ndarray]:
        return [
            *(summed(_islands(inside)) for inside in is_phase),
            summed(_turning(is_phase)),
            *(summed(_turning(blurred[0] > level)) for level in _LEVELS),
        ]

    boundaries, regions = parallel_map(operator.call, (of_boundaries, of_regions))
    return np.concatenate([[weights.sum()], *boundaries, *regions], dtype=float)


def _blurred(is_phase: np.ndarray, half_lengths: float) -> np.ndarray:
    sigma = half_lengths * _CELLS_PER_HALF_LENGTH
    return ndimage.gaussian_filter(
        is_phase.astype(np.float32), sigma, mode="constant", truncate=3, axes=(1, 2)
    )


def _islands(inside: np.ndarray) -> np.ndarray:
    """At each cell of an island: how round it is, and how small. Both fade to 0 in a network."""
    islands, count = ndimage.label(inside)
    areas = np.bincount(islands.ravel(), minlength=count + 1) + 1e-9
    open_sides = 4 - ndimage.correlate(inside.view(np.uint8), _BESIDE, mode="nearest")
    perimeters = np.pi / 4 * np.bincount(islands.ravel(), open_sides.ravel(), count + 1) + 1
    roundness = np.minimum(4 * np.pi * areas / perimeters**2, 1) ** 2
    smallness = np.exp(-areas / (3 * _CELLS_PER_HALF_LENGTH) ** 2)
    # An island that the edge cuts may be part of anything.
    cut = np.unique(np.concatenate([islands[0], islands[-1], islands[:, 0], islands[:, -1], [0]]))
    values = np.array([roundness, smallness], np.float32)
    values[:, cut[areas[cut] > (4 * _CELLS_PER_HALF_LENGTH) ** 2]] = values[:, 0] = 0
    return values.take(islands, axis=1)


def _turning(inside: np.ndarray) -> np.ndarray:
    """Convex corners less concave ones. Four of them make an island."""
    padded = np.pad(inside, ((0, 0), (0, 1), (0, 1))).view(np.uint8)
    corner = padded[:, :-1, :-1] + padded[:, 1:, :-1] + padded[:, :-1, 1:] + padded[:, 1:, 1:]
    return (corner == 1).astype(np.float32) - (corner == 3)


def _scale_free(means: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    areas, tpb, triple, variances, third_moments, islands, turning = np.split(
        means, [3, 4, 7, 16, 22, 28]
    )
    variances, triple = variances + 1e-6, triple + 1e-7
    return np.concatenate([
        np.sqrt(np.maximum(areas, 0)),
        np.sqrt([*tpb, triple.sum()]),
        triple[:2] / triple.sum(),
        np.log(variances / np.tile(fractions * (1 - fractions), 3)),
        third_moments / variances[:6] ** 1.5,
        np.sqrt(islands / np.repeat(fractions, 2)),
        turning,
    ])  # fmt: skip
