"""Euclidean distances to a mask's boundary. SciPy's take 30 times the memory and the time."""

import numpy as np
from numba import njit

from sofcview.core.threads import blocks, parallel_map

# Twice its square still fits 16 bits.
FARTHEST_VOXELS = 181
_FARTHEST_SQUARED = FARTHEST_VOXELS**2
_BAND_VOXELS = 4096


def squared_distances(inside: np.ndarray, within_planes: bool = False) -> np.ndarray:
    """From each voxel's centre to the nearest one outside. The box's faces are no boundary."""
    squares = np.empty(inside.shape, np.uint16)

    def within(planes: slice) -> None:
        across = np.multiply(
            inside[planes].transpose(0, 2, 1), _FARTHEST_SQUARED, dtype=np.uint16, order="C"
        )
        _spread(across)
        squares[planes] = across.transpose(0, 2, 1)
        _spread(squares[planes])

    def between(rows: slice) -> None:
        slab = np.ascontiguousarray(squares[:, rows].transpose(1, 0, 2))
        _spread(slab)
        squares[:, rows] = slab.transpose(1, 0, 2)

    depth, rows, columns = inside.shape
    parallel_map(within, blocks(depth, rows * columns, 1 << 20))
    if not within_planes:
        parallel_map(between, blocks(rows, depth * columns, 1 << 20))
    return squares


def signed_distances(inside: np.ndarray, reach: float, within_planes: bool = False) -> np.ndarray:
    """To the boundary itself, positive inside, and held within `reach` voxels."""
    nearest = squared_distances(inside, within_planes) + squared_distances(~inside, within_planes)
    distances = np.minimum(np.sqrt(nearest, dtype=np.float32) - np.float32(0.5), np.float32(reach))
    return np.where(inside, distances, -distances)


@njit(cache=True, nogil=True)
def _spread(planes: np.ndarray) -> None:
    """In place along the middle axis. Bands of rows vectorise, which beats a lower envelope."""
    _, rows, columns = planes.shape
    size, band = rows * columns, max(_BAND_VOXELS // columns, 1) * columns
    for index in range(len(planes)):
        plane = planes[index].reshape(size)
        before = plane.copy()
        for start in range(0, size, band):
            end, step = min(start + band, size), 1
            while step < rows and step * step < _highest(plane[start:end]):
                shift, cost = step * columns, np.uint16(step * step)
                first, last = min(max(start, shift), end), max(min(end, size - shift), start)
                _lower(plane[first:end], before[max(first - shift, 0) :], cost)
                _lower(plane[start:last], before[start + shift :], cost)
                step += 1


@njit(inline="always")
def _lower(squares: np.ndarray, others: np.ndarray, cost: np.uint16) -> None:
    for place in range(len(squares)):
        squares[place] = min(squares[place], np.uint16(others[place] + cost))


@njit(inline="always")
def _highest(squares: np.ndarray) -> np.uint16:
    highest = np.uint16(0)
    for place in range(len(squares)):
        highest = max(highest, squares[place])
    return highest
