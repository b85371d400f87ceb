"""The voxels that each stored trajectory enters, counted from the one where the beam lands.

They are the same at every pixel. Looking up those few voxels finds an electron's first boundary
sooner than following its chords.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from sofcview.sem.trajectories import CHORDS
from sofcview.sem.voxel_walk import INSET, to_face

_MOST_VISITS = 32


class FirstVisits(NamedTuple):
    # (material, trajectory, visit): dz, dy, dx, and the chord that enters the voxel. After the
    # last visit comes one to the landing voxel, with the chord from which nothing is known.
    voxels: np.ndarray
    # The same index: that chord's cosine to the upward normal.
    cosines: np.ndarray
    # (material, trajectory)
    counts: np.ndarray


def first_visits(points: np.ndarray, starts: np.ndarray) -> FirstVisits:
    """`starts` is each trajectory's (y, x) within the landing voxel's top face."""
    shape = (*points.shape[:2], _MOST_VISITS)
    visits = FirstVisits(
        np.zeros((*shape, 4), np.int8), np.zeros(shape, np.float32), np.zeros(shape[:2], np.uint8)
    )
    for own_points, voxels, cosines, counts in zip(points, *visits, strict=True):
        _trace_all(own_points, starts, voxels, cosines, counts)
    return visits


@njit(cache=True, nogil=True)
def _trace_all(
    points: np.ndarray,
    starts: np.ndarray,
    voxels: np.ndarray,
    cosines: np.ndarray,
    counts: np.ndarray,
) -> None:
    for row in range(len(points)):
        count, unknown_from = _trace(points[row], starts[row], voxels[row], cosines[row])
        counts[row] = count
        voxels[row, count, 3] = unknown_from


@njit(cache=True, error_model="numpy")
def _trace(
    points: np.ndarray, start: np.ndarray, voxels: np.ndarray, cosines: np.ndarray
) -> tuple[int, int]:
    count = iz = iy = ix = 0
    for chord in range(CHORDS):
        z, y, x = points[chord, 0] + INSET, points[chord, 1] + start[0], points[chord, 2] + start[1]
        dz = points[chord + 1, 0] - points[chord, 0]
        dy = points[chord + 1, 1] - points[chord, 1]
        dx = points[chord + 1, 2] - points[chord, 2]
        tz, per_z = to_face(z, iz, dz)
        ty, per_y = to_face(y, iy, dy)
        tx, per_x = to_face(x, ix, dx)
        while min(tz, ty, tx) < 1:
            if tz <= min(ty, tx):
                iz, tz = iz + (1 if dz > 0 else -1), tz + per_z
            elif ty <= tx:
                iy, ty = iy + (1 if dy > 0 else -1), ty + per_y
            else:
                ix, tx = ix + (1 if dx > 0 else -1), tx + per_x
            seen = iz == iy == ix == 0
            for earlier in range(count):
                seen |= (
                    voxels[earlier, 0] == iz
                    and voxels[earlier, 1] == iy
                    and voxels[earlier, 2] == ix
                )
            if not seen:
                if count == _MOST_VISITS - 1:
                    return count, chord
                voxels[count] = iz, iy, ix, chord
                cosines[count] = -dz / math.sqrt(dz * dz + dy * dy + dx * dx)
                count += 1
    return count, CHORDS
