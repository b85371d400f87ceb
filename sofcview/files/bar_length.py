"""The length of the scale bar along which the user has drawn a line."""

import math
import statistics

import numpy as np

from sofcview.core.image_setup import Point
from sofcview.files.marks import BAR_CONTRAST, JPEG_RINGING, run_about

_WIDEST_TICK_PIXELS = 8


def bar_length_pixels(pixels: np.ndarray, start: Point, end: Point, reach: float) -> float:
    """The length of the drawn bar whose ends lie within `reach` of these, or else of the line."""
    (left, top), (right, bottom) = sorted((start, end))
    middle_row, middle = (top + bottom) / 2, round((left + right) / 2)
    reach = min(reach, (right - left) / 5)
    # The second is high enough that a thick bar is not taken for its own ground.
    rows, around = (
        pixels[max(round(middle_row - half), 0) : max(round(middle_row + half) + 1, 0)]
        for half in (reach, 3 * reach)
    )
    if abs(bottom - top) > 2 * reach or not 0 <= middle < pixels.shape[1] or not len(rows):
        return math.dist(start, end)
    greys = rows.astype(np.float32)
    beside = around[:, max(int(left), 0) : math.ceil(right) + 1].astype(np.float32)
    ground, contrast = np.median(beside), BAR_CONTRAST * np.ptp(beside)
    # A looser match lets JPEG through, but also a bright grain at the bar's end.
    for tolerance in np.ptp(greys) * np.array([0.01, JPEG_RINGING, 2 * JPEG_RINGING]):
        inked: list[tuple[int, int]] = []
        gaps: list[tuple[int, int]] = []
        for row in greys:
            run = run_about(np.abs(row - row[middle]) <= tolerance, middle)
            if max(abs(run[0] - left), abs(run[1] - right)) <= reach:
                (inked if abs(row[middle] - ground) > contrast else gaps).append(run)
        if inked:
            nearest = min(inked, key=lambda run: math.dist(run, (left, right)))
            first, stop = statistics.mode(run for run in inked if math.dist(run, nearest) <= 2)
            # A bar with end ticks is measured between their middles.
            ticks = [a - first for a, b in gaps if 0 < a - first == stop - b <= _WIDEST_TICK_PIXELS]
            return float(stop - first - (statistics.mode(ticks) if ticks else 0))
    return math.dist(start, end)
