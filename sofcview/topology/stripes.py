"""The stripes' width, from the births of pairs near the diagonal, and their total length."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from sofcview.topology.diagrams import Diagram

# Stripes along the pixel grid, and dots, have next to no short-lived pairs.
_ENOUGH_PAIRS = 20
_NARROWEST_FIT_PX = 0.5
_LARGEST_SIZE_PER_WIDTH = 1.25


@dataclass(frozen=True, eq=False)
class WidthFit:
    """The paper's Figure 3: a Gaussian through the widths at the births of short-lived pairs."""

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


def measure_stripes(
    zeroth: Diagram,
    widths_px: np.ndarray,
    clearance_px: np.ndarray,
    labels: np.ndarray,
    pixel: float,
) -> tuple[WidthFit | None, float]:
    """The width, and the length: each domain's area over its own width, summed."""
    # Nearer an edge than that, the stripe's far side is out of sight.
    is_whole = clearance_px > widths_px / 2 + 1
    is_short = is_short_lived(zeroth, pixel)
    chosen = is_short & is_whole
    if chosen.sum() < _ENOUGH_PAIRS:
        chosen |= (zeroth.deaths > 0) & is_whole
    if not chosen.any():
        chosen = np.ones(len(zeroth), bool)
    if not chosen.any():
        return None, 0.0
    mean_px, deviation_px = _fit_gaussian(widths_px[chosen])

    areas_px = np.bincount(labels.ravel())
    telling = (is_short | (zeroth.deaths > 0)) & is_whole
    owners = labels[zeroth.rows[telling], zeroth.columns[telling]]
    counts = np.bincount(owners, minlength=len(areas_px))
    sums_px = np.bincount(owners, widths_px[telling], len(areas_px))
    own_widths_px = np.where(counts > 0, sums_px / np.maximum(counts, 1), mean_px)
    length = float((areas_px / own_widths_px)[1:].sum()) * pixel
    widths = (widths_px[chosen] * pixel).astype(np.float32)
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
