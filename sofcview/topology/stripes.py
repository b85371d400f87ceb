"""The stripes' width, from the births of pairs near the diagonal, and their total length."""

from dataclasses import dataclass
from itertools import count
from math import gcd

import numpy as np
from numba import njit

from sofcview.topology.diagrams import Diagram

_MOST_TRIED_PIXELS = 100_000
_ENOUGH_PAIRS = 20
_LEVEL_PX = 0.1
_NARROWEST_FIT_PX = 0.5
_LARGEST_SIZE_PER_WIDTH = 1.25


@dataclass(frozen=True, eq=False)
class WidthFit:
    """The paper's Figure 3: a Gaussian through the widths at the pairs near the diagonal."""

    widths: np.ndarray
    mean: float
    deviation: float


def is_short_lived(zeroth: Diagram, pixel: float) -> np.ndarray:
    """The ripples along a stripe's middle line, which live for less than a pixel."""
    return (zeroth.deaths < 0) & (zeroth.lifetimes < pixel * (1 - 1e-9))


def feature_size_px(field: np.ndarray, valid: np.ndarray | None) -> float:
    """The two phases' mean width, which is the area over the length of their boundary.

    The scales follow this rather than the fitted width, since neither noise nor the threshold
    moves it. Shapes that lie far apart are not made larger by the space between them.
    """
    seen = field if valid is None else np.where(valid, field, np.float32(0))
    area_px = min(np.count_nonzero(seen), 2 * _LARGEST_SIZE_PER_WIDTH * np.count_nonzero(seen < 0))
    return area_px / max(_boundary_length_px(np.ascontiguousarray(seen)), 1.0)


@njit(cache=True, nogil=True)
def _boundary_length_px(field: np.ndarray) -> float:
    """By marching squares. Masked pixels are zero."""
    length = 0.0
    points = np.empty(4, np.complex128)
    corners = (0j, 1 + 0j, 1 + 1j, 1j)
    for row in range(len(field) - 1):
        upper, lower = field[row], field[row + 1]
        for column in range(field.shape[1] - 1):
            values = (upper[column], upper[column + 1], lower[column + 1], lower[column])
            if min(values) >= 0 or max(values) <= 0 or 0 in values:
                continue
            count = 0
            for side in range(4):
                start, end = values[side - 1], values[side]
                if (start < 0) != (end < 0):
                    step = corners[side] - corners[side - 1]
                    points[count] = corners[side - 1] + step * start / (start - end)
                    count += 1
            for first in range(0, count, 2):
                length += abs(points[first] - points[first + 1])
    return length


def births_near_the_diagonal(zeroth: Diagram, pixel: float) -> tuple[np.ndarray, np.ndarray]:
    """Their rows and columns. Dots have next to none, so their own births stand in."""
    chosen = is_short_lived(zeroth, pixel)
    if chosen.sum() < _ENOUGH_PAIRS:
        chosen |= zeroth.deaths > 0
    return zeroth.rows[chosen], zeroth.columns[chosen]


def middle_line_points(distance_px: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns at which a stripe's middle line is level: all but on the diagonal.

    The births alone lie where a stripe is widest, and an even stripe has none.
    """
    columns = distance_px.shape[1]
    step = next(
        n for n in count(1 + distance_px.size // _MOST_TRIED_PIXELS) if gcd(n, columns) == 1
    )
    flat = distance_px.ravel()
    places = np.arange(columns + 1, flat.size - columns - 1, step)
    places = places[flat[places] < 0]
    for offset in (1, columns - 1, columns, columns + 1):
        deepest = np.minimum(flat[places - offset], flat[places + offset])
        places = places[flat[places] <= deepest + _LEVEL_PX]
    return np.divmod(places, columns)


def measure_stripes(
    points: tuple[np.ndarray, np.ndarray],
    distance_px: np.ndarray,
    clearance_px: np.ndarray,
    labels: np.ndarray,
    pixel: float,
) -> tuple[WidthFit | None, float]:
    """The width at these points, and the length: each domain's area over its own width, summed."""
    widths_px, owners = -2 * distance_px[points], labels[points]
    # Nearer an edge than that, the stripe's far side is out of sight.
    is_whole = clearance_px[points] > widths_px / 2 + 1
    kept = is_whole if is_whole.any() else owners > 0
    if not kept.any():
        return None, 0.0
    widths_px, owners = widths_px[kept], owners[kept]
    mean_px, deviation_px = _fit_gaussian(widths_px)

    areas_px = np.bincount(labels.ravel())
    counts = np.bincount(owners, minlength=len(areas_px))
    sums_px = np.bincount(owners, widths_px, len(areas_px))
    own_widths_px = np.where(counts > 0, sums_px / np.maximum(counts, 1), mean_px)
    length = float((areas_px / own_widths_px)[1:].sum()) * pixel
    widths = (widths_px * pixel).astype(np.float32)
    return WidthFit(widths, mean_px * pixel, deviation_px * pixel), length


def _fit_gaussian(widths_px: np.ndarray) -> tuple[float, float]:
    """Without bins, and like a fit to the histogram, deaf to the tails."""
    mean, deviation = float(widths_px.mean()), float(widths_px.std())
    for _ in range(12):
        weights = np.exp(-0.25 * ((widths_px - mean) / max(deviation, _NARROWEST_FIT_PX)) ** 2)
        mean = float(np.average(widths_px, weights=weights))
        # These weights shrink a Gaussian's variance to two thirds.
        deviation = float(np.sqrt(1.5 * np.average((widths_px - mean) ** 2, weights=weights)))
    return mean, deviation
