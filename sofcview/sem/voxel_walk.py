"""Straight flights through a grid of voxels, face by face. Lengths are in voxels.

The grid has a margin of marker voxels, so no step needs a bounds check.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

# Grid values 0 to 2 are materials, by the label of the phase that they fill.
VACUUM, MIRROR, DETECTOR, TERMINATOR = 3, 4, 5, 6
MARGIN = 2
# How far inside its voxel a point on a face is kept.
INSET = 1e-7

Vector = tuple[float, float, float]
# These functions allocate nothing, so they need not count references to their arrays.
kernel = njit(
    cache=True, nogil=True, fastmath=True, error_model="numpy", _nrt=False, forceinline=True
)
inlined = njit(fastmath=True, error_model="numpy", _nrt=False, forceinline=True)


class Grid(NamedTuple):
    # Flattened from (z, y, x), with the strides of z and y.
    media: np.ndarray
    plane: int
    row: int


@inlined
def medium_at(grid: Grid, z: int, y: int, x: int) -> int:
    # An unsigned index spares the test for a negative one.
    return grid.media[np.uint64(z * grid.plane + y * grid.row + x)]


@inlined
def to_face(position: float, index: int, step: float) -> tuple[float, float]:
    """The multiple of `step` that reaches the voxel's face, and the one that spans a voxel."""
    spacing = 1 / max(abs(step), 1e-12)
    return (0.5 + math.copysign(1.0, step) * (index + 0.5 - position)) * spacing, spacing


class Ray(NamedTuple):
    """The points `start + t step`, and how far the walk along them has come."""

    start: Vector
    step: Vector
    voxel: int
    # For each axis: the t of the next face, and the t between faces.
    faces: Vector
    spacings: Vector


@inlined
def ray_from(grid: Grid, start: Vector, step: Vector) -> Ray:
    iz, iy, ix = int(start[0]), int(start[1]), int(start[2])
    tz, per_z = to_face(start[0], iz, step[0])
    ty, per_y = to_face(start[1], iy, step[1])
    tx, per_x = to_face(start[2], ix, step[2])
    return Ray(
        start, step, iz * grid.plane + iy * grid.row + ix, (tz, ty, tx), (per_z, per_y, per_x)
    )


@inlined
def walk(grid: Grid, ray: Ray, limit: float, medium: int) -> tuple[Ray, float, int, int]:
    """On to the first voxel of another medium, or to t = `limit`. Mirrors bend the ray.

    Gives the ray, its t, the medium there, and the axis of the last face crossed.
    """
    (z, y, x), (dz, dy, dx), voxel, (tz, ty, tx), (per_z, per_y, per_x) = ray
    stride_z, stride_y = math.copysign(grid.plane, dz), math.copysign(grid.row, dy)
    stride_x = math.copysign(1.0, dx)
    found, on_y, on_x = medium, 0.0, 0.0
    while True:
        t = min(tz, ty, tx)
        if t >= limit:
            t = limit
            break
        # Which face comes next is unpredictable. These stay floats, and each comparison is used
        # once: otherwise the compiler makes branches of them where there is no AVX-512.
        on_z, on_y, on_x = 1.0 if tz <= t else 0.0, 1.0 if ty <= t else 0.0, 1.0 if tx <= t else 0.0
        stride = int(stride_z * on_z + stride_y * on_y + stride_x * on_x)
        tz, ty, tx = tz + per_z * on_z, ty + per_y * on_y, tx + per_x * on_x
        voxel += stride
        found = grid.media[np.uint64(voxel)]
        if found != medium:
            if found != MIRROR:
                break
            voxel, found = voxel - stride, medium
            # Through an edge, several faces come at once: one reflects, and the others are still
            # to cross. Rounding can start a ray inside a mirror, where z alone meets one.
            if on_y and (not on_x or grid.media[np.uint64(voxel + int(stride_y))] == MIRROR):
                y, dy, stride_y = y + 2 * t * dy, -dy, -stride_y
                tz, tx = t if on_z else tz, t if on_x else tx
            elif on_x:
                x, dx, stride_x = x + 2 * t * dx, -dx, -stride_x
                tz, ty = t if on_z else tz, t if on_y else ty
    axis = int(max(on_y, 2 * on_x))
    return Ray((z, y, x), (dz, dy, dx), voxel, (tz, ty, tx), ray.spacings), t, found, axis


@inlined
def point_on(ray: Ray, t: float) -> Vector:
    start, step = ray.start, ray.step
    return start[0] + t * step[0], start[1] + t * step[1], start[2] + t * step[2]


@inlined
def length(step: Vector) -> float:
    return math.sqrt(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]) + 1e-20


@inlined
def along(vector: Vector, axis: int) -> float:
    return vector[0] if axis == 0 else (vector[1] if axis == 1 else vector[2])


@inlined
def beside_face(at: Vector, axis: int, outward: float) -> Vector:
    """The point next to a face, on the side that `outward` points to."""
    shift = math.copysign(3 * INSET, outward)
    return at[0] + shift * (axis == 0), at[1] + shift * (axis == 1), at[2] + shift * (axis == 2)
