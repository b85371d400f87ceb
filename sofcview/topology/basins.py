"""The built-in engine: an image's pairs from the order in which its basins run together.

Each pixel drains to a minimum, so only the passes between basins need sorting, and those are few.
Time and memory grow as the pixels do.
"""

import numpy as np
from numba import njit

from sofcview.core.threads import blocks

# Passes between the same two basins lie near each other, so a small table finds most repeats.
_RECENT_PASSES = 1 << 14


def pair_table(filtration: np.ndarray, degree: int) -> np.ndarray:
    """Rows of birth, death, pixel row and pixel column. Holes are the negated image's basins."""
    sign, width = 1 - 2 * degree, filtration.shape[1] + 2
    # No domain reaches the frame, and every hole that does is open.
    heights = np.pad(filtration, 1, constant_values=np.inf).ravel()
    heights *= sign
    # The steps to the neighbours that come later. A hole's pixels also join by their corners.
    steps = (1, width, width - 1, width + 1) if degree else (1, width)
    drains = _drains(heights, width, steps)
    bands = blocks(len(heights) - width - 1, 1)
    found = [_passes(heights, drains, band.start, band.stop, steps) for band in bands]
    ends, levels = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(levels, kind="stable")
    floors, spills = _merge(heights, drains, ends[order], levels[order])
    if degree == 0:
        floors, spills = np.append(floors, heights.argmin()), np.append(spills, np.inf)
    pairs = (-spills, -heights[floors]) if degree else (heights[floors], spills)
    return np.column_stack([*pairs, floors // width - 1, floors % width - 1])


@njit(cache=True, nogil=True)
def _drains(heights: np.ndarray, width: int, steps: tuple[int, ...]) -> np.ndarray:
    """The minimum that each pixel drains to. The whole frame counts as pixel 0."""
    drains = np.zeros(len(heights), np.int32)
    for start in range(width + 1, len(heights) - width, width):
        for place in range(start, start + width - 2):
            lowest, least = place, heights[place]
            for step in steps:
                # Of equal heights the earlier is the lower, which leaves no cycles.
                if heights[place - step] <= least:
                    lowest, least = place - step, heights[place - step]
            for step in steps:
                if heights[place + step] < least:
                    lowest, least = place + step, heights[place + step]
            drains[place] = lowest
    for place in range(len(drains)):
        _root(drains, place)
    return drains


@njit(cache=True, nogil=True)
def _passes(
    heights: np.ndarray, drains: np.ndarray, start: int, stop: int, steps: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of neighbouring basins, and the lowest level at which each pair meets."""
    ends = np.empty((len(steps) * (stop - start), 2), np.int32)
    levels, recent, count = np.empty(len(ends)), np.full(_RECENT_PASSES, -1), 0
    for place in range(start, stop):
        for step in steps:
            if drains[place] == drains[place + step]:
                continue
            first = min(drains[place], drains[place + step])
            second = max(drains[place], drains[place + step])
            level = max(heights[place], heights[place + step])
            slot = (first * 31 + second) % _RECENT_PASSES
            known = recent[slot]
            if known >= 0 and ends[known, 0] == first and ends[known, 1] == second:
                levels[known] = min(levels[known], level)
            elif level < np.inf:
                ends[count, 0], ends[count, 1], levels[count] = first, second, level
                recent[slot], count = count, count + 1
    return ends[:count].copy(), levels[:count].copy()


@njit(cache=True, nogil=True)
def _merge(
    heights: np.ndarray, drains: np.ndarray, ends: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """At each pass the shallower basin ends. Gives its lowest pixel, and the level."""
    floors, spills, count = np.empty(len(ends), np.int64), np.empty(len(ends)), 0
    for index, level in enumerate(levels):
        elder, younger = _root(drains, ends[index, 0]), _root(drains, ends[index, 1])
        if (heights[younger], younger) < (heights[elder], elder):
            elder, younger = younger, elder
        if elder != younger:
            drains[younger] = elder
            if level > heights[younger]:
                floors[count], spills[count], count = younger, level, count + 1
    return floors[:count], spills[:count]


@njit(inline="always")
def _root(drains: np.ndarray, place: int) -> int:
    root = place
    while drains[root] != root:
        root = drains[root]
    while drains[place] != root:
        drains[place], place = root, drains[place]
    return root
