"""The kernel that replays stored trajectories through voxels.

In vacuum an electron flies straight and its trajectory waits. In another material it finishes its
chord, then continues on one of that material's trajectories with a like heading. Lengths are in
voxels. The grid has a margin of marker voxels, so no step needs a bounds check.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from sofcview.sem.random_stream import stream, uniform
from sofcview.sem.trajectories import CHORDS, LOWEST_ENERGY_EV, Trajectories, heading_bin

# Grid values 0 to 2 are materials, by the label of the phase that they fill.
VACUUM, MIRROR, DETECTOR, TERMINATOR = 3, 4, 5, 6
MARGIN = 2
# A chord this short that starts and ends in one material is taken to stay in it.
_SHORT_CHORD = 1.5
# Consecutive electrons take consecutive trajectories, which the CPU fetches ahead.
_RUN = 32
# Between parallel mirrors a level flight would never end.
_LONGEST_FLIGHT = 20_000.0
# The share of slow electrons that a wall sends back.
_SECONDARY_ALBEDO = 0.5

Vector = tuple[float, float, float]
kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy", _nrt=False)
inlined = njit(inline="always")


class Scene(NamedTuple):
    # Flattened from (z, y, x), with the strides of z and y.
    grid: np.ndarray
    plane: int
    row: int
    # (y, x) of the grid: the z of the first voxel that the beam hits, and for how many voxels
    # around and below the surface there is level and of one material.
    landing: np.ndarray
    clearance: np.ndarray
    # Each array of `Trajectories` has the material as a new first axis, and lengths in voxels.
    library: Trajectories
    chord_ev: np.ndarray


class Optics(NamedTuple):
    electrons: int
    spot_sigma: float
    lowest_cosine: float
    highest_cosine: float
    threshold_ev: float


@inlined
def _to_face(position: float, index: int, step: float) -> tuple[float, float]:
    """The multiple of `step` that reaches the voxel's face, and that spans a voxel."""
    spacing = 1 / max(abs(step), 1e-12)
    return (index + 1 - position if step > 0 else position - index) * spacing, spacing


@inlined
def _advance(
    grid: np.ndarray, plane: int, row: int, at: Vector, step: Vector, limit: float, medium: int
) -> tuple[Vector, Vector, float, int, int]:
    """Move by up to `limit` times `step`, stopping just inside the first voxel of another medium.

    Returns the position, the step after any mirroring, the multiple used, the medium there, and
    the axis of the last face crossed.
    """
    (z, y, x), (dz, dy, dx) = at, step
    used = 0.0
    while True:
        iz, iy, ix = int(z), int(y), int(x)
        (tz, per_z), (ty, per_y) = _to_face(z, iz, dz), _to_face(y, iy, dy)
        tx, per_x = _to_face(x, ix, dx)
        sz, sy, sx = 1 if dz > 0 else -1, 1 if dy > 0 else -1, 1 if dx > 0 else -1
        found, axis, t = medium, 0, 0.0
        while found == medium:
            t = min(tz, ty, tx)
            if used + t >= limit:
                t = limit - used
                break
            on_z = tz == t
            on_y = (ty == t) & ~on_z
            on_x = ~(on_z | on_y)
            iz, iy, ix = iz + sz * on_z, iy + sy * on_y, ix + sx * on_x
            tz, ty, tx = tz + per_z * on_z, ty + per_y * on_y, tx + per_x * on_x
            axis = on_y + 2 * on_x
            found = grid[np.uint64(iz * plane + iy * row + ix)]
        z, y, x, used = z + t * dz, y + t * dy, x + t * dx, used + t
        if found == MIRROR:
            if axis == 1:
                iy, dy = iy - sy, -dy
            else:
                ix, dx = ix - sx, -dx
        z = min(max(z, iz + 1e-7), iz + (1 - 1e-7))
        y = min(max(y, iy + 1e-7), iy + (1 - 1e-7))
        x = min(max(x, ix + 1e-7), ix + (1 - 1e-7))
        if found != MIRROR:
            return (z, y, x), (dz, dy, dx), used, found, axis


@inlined
def _length(step: Vector) -> float:
    return math.sqrt(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]) + 1e-20


@inlined
def _along(vector: Vector, axis: int) -> float:
    return vector[0] if axis == 0 else (vector[1] if axis == 1 else vector[2])


@inlined
def _detects(optics: Optics, cosine: float, energy_ev: float) -> bool:
    in_view = (optics.lowest_cosine <= cosine) & (cosine <= optics.highest_cosine)
    return in_view & (energy_ev >= optics.threshold_ev)


@inlined
def _secondaries(mean_yield: float, cosine: float, draw: float) -> int:
    """How many leave a surface crossed at this angle. They come in cascades: a geometric law."""
    mean = mean_yield / max(cosine, 0.1)
    ratio = mean / (1 + mean)
    count, chance = 0, ratio
    while draw < chance:
        count, chance = count + 1, chance * ratio
    return count


@kernel
def _secondary_escapes(
    grid: np.ndarray,
    plane: int,
    row: int,
    optics: Optics,
    state: np.uint64,
    at: Vector,
    axis: int,
    outward: float,
    parent_ev: float,
) -> bool:
    """Whether one secondary, emitted by the cosine law from just outside a face, is counted."""
    state, draw = uniform(state)
    if 1 / (draw / LOWEST_ENERGY_EV + (1 - draw) * 2 / parent_ev) < optics.threshold_ev:
        return False
    while True:
        a = b = 1.0
        while a * a + b * b >= 1:
            state, a = uniform(state)
            state, b = uniform(state)
            a, b = 2 * a - 1, 2 * b - 1
        normal = math.copysign(math.sqrt(1 - a * a - b * b), outward)
        step = (normal, a, b) if axis == 0 else ((a, normal, b) if axis == 1 else (a, b, normal))
        found = DETECTOR
        if at[0] >= MARGIN:
            at, step, _, found, axis = _advance(grid, plane, row, at, step, _LONGEST_FLIGHT, VACUUM)
        if found >= VACUUM:
            return found == DETECTOR and _detects(optics, -step[0], parent_ev)
        state, draw = uniform(state)
        if draw > _SECONDARY_ALBEDO:
            return False
        outward = -_along(step, axis)
        at = _nudged(at, axis, outward)


@kernel
def expose(
    scene: Scene, optics: Optics, seed: int, first: int, last: int, counts: np.ndarray
) -> None:
    """Fill pixels `first` to `last` of `counts`, indexed (material last left, y, x)."""
    grid, plane, row, chord_ev = scene.grid, scene.plane, scene.row, scene.chord_ev
    points, exit_chord, reach, by_heading, heading_start, path, secondary_yield = scene.library
    landing, clearance = scene.landing, scene.clearance
    library_size = points.shape[1]
    _, rows, columns = counts.shape
    for pixel in range(first, last):
        pixel_y, pixel_x = divmod(pixel, columns)
        state = stream(seed, pixel)
        next_trajectory, flip_y, flip_x = 0, 1.0, 1.0
        for electron in range(optics.electrons):
            if electron % _RUN == 0:
                state, draw = uniform(state)
                bits = int(draw * 4 * library_size)
                next_trajectory = bits >> 2
                flip_y, flip_x = 1.0 - 2 * (bits & 1), 1.0 - (bits & 2)
            trajectory = np.uint64(next_trajectory & (library_size - 1))
            next_trajectory += 1

            y, x = pixel_y + 0.5, pixel_x + 0.5
            if optics.spot_sigma > 0:
                state, draw = uniform(state)
                radius = optics.spot_sigma * math.sqrt(-2 * math.log(draw))
                state, draw = uniform(state)
                y = _mirrored(y + radius * math.cos(2 * math.pi * draw), rows)
                x = _mirrored(x + radius * math.sin(2 * math.pi * draw), columns)
            y, x = y + MARGIN, x + MARGIN
            iy, ix = np.uint64(y), np.uint64(x)
            surface = landing[iy, ix]
            medium = np.int64(grid[np.uint64(surface * plane) + iy * np.uint64(row) + ix])
            if medium == TERMINATOR:
                continue
            m = np.uint64(medium)

            state, draw = uniform(state)
            for _ in range(_secondaries(secondary_yield[m, 0], 1.0, draw)):
                state, draw = uniform(state)
                counts[m, pixel_y, pixel_x] += _secondary_escapes(
                    grid, plane, row, optics, stream(state, 0),
                    (surface - 1e-7, y, x), 0, -1.0, chord_ev[0],
                )  # fmt: skip

            # The trajectory's points are placed relative to this origin.
            origin_z, origin_y, origin_x = surface + 1e-7, y, x
            sign_y, sign_x, chord = flip_y, flip_x, 0
            room = clearance[iy, ix] + min(y - iy, iy + 1 - y, x - ix, ix + 1 - x)
            if reach[m, trajectory] < room:
                chord = np.int64(exit_chord[m, trajectory])

            while chord < CHORDS:
                k = np.uint64(chord)
                z = origin_z + points[m, trajectory, k, 0]
                y = origin_y + sign_y * points[m, trajectory, k, 1]
                x = origin_x + sign_x * points[m, trajectory, k, 2]
                dz = dy = dx = 0.0
                while chord < CHORDS:
                    k = np.uint64(chord + 1)
                    next_z = origin_z + points[m, trajectory, k, 0]
                    next_y = origin_y + sign_y * points[m, trajectory, k, 1]
                    next_x = origin_x + sign_x * points[m, trajectory, k, 2]
                    dz, dy, dx = next_z - z, next_y - y, next_x - x
                    if abs(dz) + abs(dy) + abs(dx) > _SHORT_CHORD:
                        break
                    voxel = int(next_z) * plane + int(next_y) * row + int(next_x)
                    if grid[np.uint64(voxel)] != medium:
                        break
                    z, y, x, chord = next_z, next_y, next_x, chord + 1
                if chord == CHORDS:
                    break

                # This chord may meet a boundary: follow it face by face.
                k = np.uint64(chord)
                at, step, left = (z, y, x), (dz, dy, dx), 1.0
                own_medium, found = medium, medium
                while left > 1e-9:
                    limit = left if found != VACUUM else _LONGEST_FLIGHT / _length(step)
                    leaving = found
                    at, step, used, found, axis = _advance(
                        grid, plane, row, at, step, limit, leaving
                    )
                    if leaving != VACUUM:
                        left -= used
                    if found == leaving:
                        break
                    length = _length(step)
                    if found == DETECTOR:
                        counts[m, pixel_y, pixel_x] += _detects(
                            optics, -step[0] / length, chord_ev[k]
                        )
                    if found < VACUUM:
                        left *= path[np.uint64(found), k] / path[m, k]
                        medium, m = np.int64(found), np.uint64(found)
                    if (leaving < VACUUM) != (found < VACUUM) and found != TERMINATOR:
                        state, draw = uniform(state)
                        normal = _along(step, axis)
                        emitted = _secondaries(secondary_yield[m, k], abs(normal) / length, draw)
                        for _ in range(emitted):
                            outward = normal if leaving < VACUUM else -normal
                            state, draw = uniform(state)
                            counts[m, pixel_y, pixel_x] += _secondary_escapes(
                                grid, plane, row, optics, stream(state, 0),
                                _nudged(at, axis, outward), axis, outward, chord_ev[k],
                            )  # fmt: skip
                    if found > VACUUM:
                        break
                    if found == VACUUM:
                        left = max(left, 1e-6)
                if found >= VACUUM:
                    break

                chord += 1
                after = np.uint64(chord)
                if medium != own_medium:
                    heading = heading_bin(step[0], step[1], step[2])
                    low, high = heading_start[m, k, heading], heading_start[m, k, heading + 1]
                    state, draw = uniform(state)
                    rank = min(low + int(draw * (high - low)), library_size - 1)
                    trajectory = np.uint64(by_heading[m, k, rank])
                own_y = points[m, trajectory, after, 1] - points[m, trajectory, k, 1]
                own_x = points[m, trajectory, after, 2] - points[m, trajectory, k, 2]
                sign_y = math.copysign(1.0, own_y * step[1])
                sign_x = math.copysign(1.0, own_x * step[2])
                origin_z = at[0] - points[m, trajectory, after, 0]
                origin_y = at[1] - sign_y * points[m, trajectory, after, 1]
                origin_x = at[2] - sign_x * points[m, trajectory, after, 2]


@inlined
def _mirrored(position: float, side: int) -> float:
    return min(max(side - abs(side - abs(position) % (2 * side)), 1e-7), side - 1e-7)


@inlined
def _nudged(at: Vector, axis: int, outward: float) -> Vector:
    """The point beside a face, on the side that `outward` points to."""
    shift = math.copysign(3e-7, outward)
    return at[0] + shift * (axis == 0), at[1] + shift * (axis == 1), at[2] + shift * (axis == 2)
