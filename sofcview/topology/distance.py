"""Signed Euclidean distances in pixels, negative inside the phase. A mask's edge is no boundary."""

import numpy as np
from numba import njit

from sofcview.topology.halves import both

# A squared distance beyond any image's.
FAR = 1e12
_STEPS_PER_PIXEL = 64
_NO_SITE = np.float32(-1)


def distance_between_pixels(field: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    """To the nearest pixel of the other phase, as in HomCloud: ±1 along the boundary."""
    inside = field < 0

    def distance_to(phase: np.ndarray) -> np.ndarray:
        sites = phase if valid is None else phase & valid
        return _squared_distance(sites.astype(np.float32) + _NO_SITE)

    squared = np.maximum(*both(distance_to, (inside, ~inside), field.size))
    return np.copysign(np.sqrt(squared, out=squared), field, out=squared)


def distance_to_boundary(field: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    """To the nearest point between two pixels at which `field` crosses zero.

    The pixels on either side of a ridge take the ridge's own distance. Otherwise a straight ridge
    would rise and fall by half a pixel as it crosses the grid, and lifetimes with it.
    """
    seen = field if valid is None else np.where(valid, field, np.float32(0))

    def distance_to_crossings(turned: np.ndarray) -> np.ndarray:
        return _squared_distance(_crossings_down_columns(np.ascontiguousarray(turned)))

    squared, turned = both(distance_to_crossings, (seen, seen.T), field.size)
    np.minimum(squared, turned.T, out=squared)
    return _with_whole_ridges(np.copysign(np.sqrt(squared, out=squared), field, out=squared))


@njit(cache=True, nogil=True)
def _with_whole_ridges(distance: np.ndarray) -> np.ndarray:
    rows, columns = distance.shape
    raised = np.empty_like(distance)
    for row in range(rows):
        for column in range(columns):
            raised[row, column] = _rounded(distance[row, column])
    for down, across in ((1, 0), (0, 1)):
        for row in range(down, rows - 2 * down):
            for column in range(across, columns - 2 * across):
                here, there = distance[row, column], distance[row + down, column + across]
                rise = here - distance[row - down, column - across]
                fall = there - distance[row + 2 * down, column + 2 * across]
                if min(rise * here, fall * here, there * here) <= 0:
                    continue
                slope = min(abs(rise), abs(fall))
                if slope >= abs(here - there) - 1e-9:
                    # Where the two flanks meet.
                    top = _rounded((abs(here + there) + slope) / 2)
                    for pixel in ((row, column), (row + down, column + across)):
                        raised[pixel] = np.copysign(max(top, abs(raised[pixel])), here)
    return raised


@njit(cache=True, nogil=True)
def _rounded(distance: float) -> float:
    """Finer steps are rounding errors, each of which would make a pair."""
    return np.rint(distance * _STEPS_PER_PIXEL) / _STEPS_PER_PIXEL


@njit(cache=True, nogil=True)
def _crossings_down_columns(field: np.ndarray) -> np.ndarray:
    offsets = np.full(field.shape, _NO_SITE, np.float32)
    for row in range(len(field) - 1):
        for column in range(field.shape[1]):
            here, below = field[row, column], field[row + 1, column]
            if here < 0 < below or below < 0 < here:
                # A pixel on the boundary itself would belong to neither phase.
                offsets[row, column] = min(max(here / (here - below), 0.02), 0.98)
    return offsets


@njit(cache=True, nogil=True)
def _squared_distance(offsets: np.ndarray) -> np.ndarray:
    """To the nearest site; each lies its offset below its pixel."""
    rows, columns = offsets.shape
    squared = np.empty((rows, columns))
    site = np.full(columns, -FAR)
    for row in range(rows):
        for column in range(columns):
            squared[row, column] = row - site[column]
            if offsets[row, column] >= 0:
                site[column] = row + offsets[row, column]
    site[:] = FAR
    for row in range(rows - 1, -1, -1):
        for column in range(columns):
            if offsets[row, column] >= 0:
                site[column] = row + offsets[row, column]
            squared[row, column] = min(min(squared[row, column], site[column] - row) ** 2, FAR)
    spread_along_rows(squared)
    return squared


@njit(cache=True, nogil=True)
def spread_along_rows(cost: np.ndarray) -> None:
    """In place, the least of cost[q] + (p - q)² over each row: the parabolas' lower envelope."""
    columns = cost.shape[1]
    apex, height, start = np.empty(columns), np.empty(columns), np.empty(columns + 1)
    for line in cost:
        count = 0
        for column in range(columns):
            if line[column] >= FAR:
                continue
            overtakes = -FAR
            while count:
                gap = column - apex[count - 1]
                overtakes = column + ((line[column] - height[count - 1]) / gap - gap) / 2
                if overtakes > start[count - 1]:
                    break
                count, overtakes = count - 1, -FAR
            apex[count], height[count], start[count] = column, line[column], overtakes
            count += 1
        start[count], lowest = FAR, 0
        for column in range(columns if count else 0):
            while start[lowest + 1] < column:
                lowest += 1
            line[column] = height[lowest] + (column - apex[lowest]) ** 2
