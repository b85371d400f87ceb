"""Continuous size distributions (Münch and Holzer, 2008): the widest ball that covers each point.

Intruded from z = 0, as mercury would be, a ball must also get there through every neck on its way.
Radii are found for an even lattice of points, which stand for the rest.
"""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from sofcview.core.distances import FARTHEST_VOXELS, squared_distances
from sofcview.core.progress import SILENT, Progress
from sofcview.descriptors.connection import ISOLATED

_POINTS = 150_000
# Wide balls cover many points each, so they get fewer points.
_COVERINGS_PER_VOXEL = 8
# A bit that no squared distance uses.
_FLOODED = 1 << 15


@dataclass(frozen=True)
class Radii:
    """In voxels, for each point in the phase. Infinite if the phase has no boundary."""

    covering: np.ndarray
    spans: np.ndarray
    # Of the points in spanning clusters.
    intruded: np.ndarray


def ball_radii(
    marked: np.ndarray, phase: int, intrude: bool = True, progress: Progress = SILENT
) -> Radii:
    squares = squared_distances(marked % ISOLATED == phase)
    if squares.min():
        unbounded = np.full(1, np.inf)
        return Radii(unbounded, np.ones(1, bool), unbounded)
    progress.update(0.2)
    cubes = np.mean(squares.ravel()[:: squares.size // _POINTS | 1] ** 1.5)
    stride = math.ceil(max(squares.size / _POINTS, 8 * cubes / _COVERINGS_PER_VOXEL) ** (1 / 3))
    strides = tuple(min(stride, side) for side in marked.shape)
    points = marked[tuple(slice(each // 2, None, each) for each in strides)]
    inside, spans = points % ISOLATED == phase, points == phase
    covering = _cover(squares, strides, points.shape)[inside]
    intruded = np.empty(0)
    if intrude:
        progress.update(0.45)
        _flood(squares := np.pad(squares, 1))
        progress.update(0.8)
        intruded = _cover(squares[1:-1, 1:-1, 1:-1].copy(), strides, points.shape)[spans]
    return Radii(np.sqrt(covering, dtype=float), spans[inside], np.sqrt(intruded, dtype=float))


def median_radius(radii: np.ndarray) -> float | None:
    """Between the few values that voxels allow."""
    if not radii.size:
        return None
    values, counts = np.unique(radii, return_counts=True)
    return float(np.interp(0.5, (np.cumsum(counts) - counts / 2) / radii.size, values))


@njit(cache=True, nogil=True)
def _cover(
    squares: np.ndarray, strides: tuple[int, int, int], shape: tuple[int, ...]
) -> np.ndarray:
    """At each lattice point, the largest squared radius among the balls that hold it."""
    widest = np.zeros(shape, np.uint16)
    sz, sy, sx = strides
    depth, rows, columns = squares.shape
    # By place along a row, the first lattice point at or beyond it.
    places = np.arange(-FARTHEST_VOXELS, columns + FARTHEST_VOXELS + 1)
    following = ((places - sx // 2 + sx - 1) // sx).clip(0, shape[2]).astype(np.uint32)
    halves = np.sqrt(np.arange(FARTHEST_VOXELS**2)).astype(np.uint8)
    centres = np.empty(columns, np.uint32)
    for z in range(depth):
        for y in range(rows):
            row, count = squares[z, y], 0
            for x in range(columns):
                centres[count] = x
                count += row[x] > 0
            reach = int(math.sqrt(row.max()))
            for pz in range(max((z - reach) // sz, 0), min((z + reach) // sz + 1, shape[0])):
                off_plane = (pz * sz + sz // 2 - z) ** 2
                # Lines are taken outwards on either side, so that ever fewer balls reach them.
                for first, last, way in (
                    (min(y // sy, shape[1] - 1), -1, -1),
                    (y // sy + 1, shape[1], 1),
                ):
                    reaching, left = centres[:count].copy(), count
                    for py in range(first, last, way):
                        off_line = off_plane + (py * sy + sy // 2 - y) ** 2
                        kept = 0
                        for index in range(left):
                            reaching[kept] = reaching[index]
                            kept += row[reaching[index]] > off_line
                        if not (left := kept):
                            break
                        line = widest[pz, py]
                        for index in range(left):
                            x = reaching[index]
                            half, square = halves[row[x] - off_line - 1], row[x]
                            centre = x + FARTHEST_VOXELS
                            for px in range(following[centre - half], following[centre + half + 1]):
                                line[px] = max(line[px], square)
    return widest


@njit(cache=True, nogil=True)
def _flood(padded: np.ndarray) -> None:
    """In place: each squared radius becomes the largest that gets there from the first plane.

    Voxels open from the widest down. One that opens beside the flood lets it into all that is open.
    """
    squares, plane, row = padded.reshape(padded.size), padded[0].size, padded.shape[2]
    ends = np.zeros(FARTHEST_VOXELS**2 + 2, np.int64)
    for square in squares:
        if square:
            ends[square + 1] += 1
    ends = np.cumsum(ends)
    by_square, waiting = np.empty(ends[-1], np.uint32), np.empty(ends[-1], np.uint32)
    for place in range(len(squares)):
        if squares[place]:
            by_square[ends[squares[place]]] = place
            ends[squares[place]] += 1
    padded[0] = _FLOODED
    offsets = (-plane, plane, -row, row, -1, 1)
    for level in range(FARTHEST_VOXELS**2, 0, -1):
        for opening in by_square[ends[level - 1] : ends[level]]:
            around = np.uint16(0)
            for offset in offsets:
                around |= squares[np.uint64(opening + offset)]
            if around < _FLOODED or squares[opening] >= _FLOODED:
                continue
            squares[opening], waiting[0], count = level | _FLOODED, opening, 1
            while count:
                count -= 1
                voxel = waiting[count]
                for offset in offsets:
                    beside = np.uint64(voxel + offset)
                    # Those of this very level have their own turn, unless it has passed.
                    if level + (beside > opening) <= squares[beside] < _FLOODED:
                        squares[beside], waiting[count], count = level | _FLOODED, beside, count + 1
    for place in range(len(squares)):
        squares[place] = squares[place] - _FLOODED if squares[place] >= _FLOODED else 0
