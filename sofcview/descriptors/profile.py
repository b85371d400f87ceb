"""Fractions, sizes and TPB in bands that run parallel to a line across a section."""

from collections.abc import Sequence

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.estimate import Estimate
from sofcview.core.image_setup import Point
from sofcview.core.phases import Interface, Phase
from sofcview.core.threads import parallel_map
from sofcview.descriptors import sections
from sofcview.descriptors.curves import Band

# Each band is cut into this many pieces, whose scatter gives its intervals.
_PIECES = 8
# Student's t for 90 %, by the degrees of freedom from 1.
_T_90 = (6.314, 2.920, 2.353, 2.132, 2.015, 1.943, 1.895)
_CHORDS_PER_BAND = 2
_FEWEST_BANDS, _MOST_BANDS = 4, 40
_NARROWEST_BAND_PIXELS = 2
# A band with less than this share of the largest one's area says too little.
_SMALLEST_BAND_SHARE = 0.15
_PIXELS_AT_ONCE = 1 << 20
_OVERLAP_ROWS = 4
# The columns of a table of sums.
_PIXELS, _AREAS, _TPB = slice(0, 3), slice(3, 6), 6


def measure_bands(
    labels: np.ndarray,
    pixel_um: float,
    line: tuple[Point, Point],
    band_um: float | None = None,
    area_corrections: Sequence[float] | np.ndarray = (1, 1, 1),
) -> list[Band]:
    """`labels` are those of `sections`, and `line` is in their pixels and has no ends.

    Distances are positive on the side that has more of the section. `area_corrections` multiply
    the three interfaces.
    """
    sums, first_step = _sums_by_pixel_of_distance(labels, line, np.asarray(area_corrections))
    totals = sums.sum(axis=(0, 1))
    if not totals[_PIXELS].any():
        raise InputError("nothing is left to analyse.")
    steps = np.arange(len(sums)) + first_step
    counts = sums[..., _PIXELS].sum(axis=(1, 2))
    if counts[steps < 0].sum() > counts[steps >= 0].sum():
        steps = -1 - steps
    if band_um is None:
        extent = np.count_nonzero(counts)
        chord = 4 * totals[_PIXELS].sum() / max(totals[_AREAS].sum(), 1)
        band_pixels = np.clip(
            _CHORDS_PER_BAND * chord, extent / _MOST_BANDS, extent / _FEWEST_BANDS
        )
        band_um = float(f"{max(band_pixels, 2 * _NARROWEST_BAND_PIXELS) * pixel_um:.1g}")
    if not _NARROWEST_BAND_PIXELS * pixel_um <= band_um < np.inf:
        raise InputError(f"a band is at least {_NARROWEST_BAND_PIXELS * pixel_um:.3g} µm wide.")

    places = np.floor((steps + 0.5) * pixel_um / band_um).astype(int)
    by_band = {int(place): sums[places == place].sum(axis=0) for place in np.unique(places)}
    least = _SMALLEST_BAND_SHARE * max(pieces[:, _PIXELS].sum() for pieces in by_band.values())
    return [
        _band(pieces, place * band_um, band_um, pixel_um)
        for place, pieces in by_band.items()
        if pieces[:, _PIXELS].sum() >= least
    ]


def _sums_by_pixel_of_distance(
    labels: np.ndarray, line: tuple[Point, Point], area_corrections: np.ndarray
) -> tuple[np.ndarray, int]:
    """Indexed (distance, piece, column), and the distance in pixels at which the first begins."""
    rows, columns = labels.shape
    start, end = (complex(*point) for point in line)
    # Turned by this, the line is the real axis.
    turn = abs(end - start) / (end - start)
    corners = (np.array([0, columns, 1j * rows, columns + 1j * rows]) - start) * turn
    first_step = int(np.floor(corners.imag.min()))
    shape = (int(corners.imag.max()) - first_step + 2, _PIECES)
    height = max(16 * _OVERLAP_ROWS, _PIXELS_AT_ONCE // columns)

    def sums_from(top: int) -> np.ndarray:
        above = min(top, _OVERLAP_ROWS)
        part = labels[top - above : top + height + _OVERLAP_ROWS]
        counted = sections.counted_pixels(part)
        counted[:above] = counted[above + height :] = False
        ys, xs = np.nonzero(counted)
        places = (xs + 0.5 + 1j * (ys + top - above + 0.5) - start) * turn
        pieces = (places.real - corners.real.min()) * _PIECES / np.ptp(corners.real)
        cells = (places.imag - first_step).astype(int) * _PIECES + pieces.astype(int)
        between = sections.interface_areas_per_pixel(part)[:, counted] * area_corrections[:, None]
        weights = [
            *(part[counted] == phase for phase in Phase),
            *(sum(between[each] for each in Interface if phase in each.phases) for phase in Phase),
            sections.tpb_per_pixel2(part)[counted],
        ]
        return np.column_stack([np.bincount(cells, each, np.prod(shape)) for each in weights])

    total = np.sum(parallel_map(sums_from, range(0, rows, height)), axis=0)
    return total.reshape(*shape, -1), first_step


def _band(pieces: np.ndarray, from_um: float, width_um: float, pixel_um: float) -> Band:
    pieces = pieces[pieces[:, _PIXELS].any(axis=1)]
    pixels = pieces[:, _PIXELS].sum(axis=1)
    phases, areas = pieces[:, _PIXELS].T, pieces[:, _AREAS].T
    return Band(
        round(from_um, 9),
        round(from_um + width_um, 9),
        float(pixels.sum()) * pixel_um**2,
        [_ratio(own, pixels, highest=1) for own in phases],
        [_ratio(4 * pixel_um * own, area) for own, area in zip(phases, areas, strict=True)],
        _ratio(pieces[:, _TPB] / pixel_um**2, pixels),
    )


def _ratio(above: np.ndarray, below: np.ndarray, highest: float = np.inf) -> Estimate | None:
    """Of the sums over the pieces, with the usual standard error of a ratio."""
    count = len(below)
    if count < 2 or below.sum() <= 0:
        return None
    value = above.sum() / below.sum()
    error = np.sqrt(np.square(above - value * below).sum() * count / (count - 1)) / below.sum()
    reach = _T_90[count - 2] * error
    return Estimate(float(value), float(max(value - reach, 0)), float(min(value + reach, highest)))
