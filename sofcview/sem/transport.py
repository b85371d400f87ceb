"""Replaying stored trajectories through voxels, on the CPU or, from the same source, on CUDA.

In vacuum an electron flies straight and its trajectory waits. In another material it finishes its
chord, then continues on one of that material's trajectories with a like heading. Lengths are in
voxels. A tally packs the counts by the material last left, `TALLY_BITS` bits each.
"""

import math
from typing import NamedTuple

import numpy as np

from sofcview.sem.first_visits import FirstVisits
from sofcview.sem.random_stream import stream, uniform
from sofcview.sem.trajectories import (
    CHORDS,
    EXAMPLES_PER_HEADING,
    LOWEST_ENERGY_EV,
    Trajectories,
    heading_bin,
)
from sofcview.sem.voxel_walk import (
    DETECTOR,
    INSET,
    MARGIN,
    TERMINATOR,
    VACUUM,
    Grid,
    Vector,
    along,
    beside_face,
    inlined,
    kernel,
    length,
    medium_at,
    point_on,
    ray_from,
    walk,
)

TALLY_BITS = 20
_LAST_LEVEL = np.uint64(CHORDS)
# A chord this short that starts and ends in one material is taken to stay in it.
_SHORT_CHORD = 1.5
# Between parallel mirrors a level flight would never end.
_LONGEST_FLIGHT = 20_000.0
# The share of slow electrons that a wall sends back.
_SECONDARY_ALBEDO = 0.5
_SPECTRUM_POWER = 0.3


class Scene(NamedTuple):
    grid: Grid
    # (y, x): the z of the first voxel that the beam hits.
    landing: np.ndarray
    # Each array of `Trajectories` has the material as a new first axis, and points in voxels.
    library: Trajectories
    chord_ev: np.ndarray
    # (trajectory, yx): where in the beam's spot it starts, in whole pixels and within the pixel.
    spot_pixels: np.ndarray
    spot_within: np.ndarray
    visits: FirstVisits


class Detector(NamedTuple):
    lowest_cosine: float
    highest_cosine: float
    threshold_ev: float


@inlined
def count_in(tally: int, material: int) -> int:
    return (tally >> (TALLY_BITS * material)) & ((1 << TALLY_BITS) - 1)


@kernel
def fire(
    scene: Scene,
    detector: Detector,
    state: np.uint64,
    row: int,
    column: int,
    trajectory: np.uint64,
    flip_y: int,
    flip_x: int,
) -> tuple[np.uint64, int]:
    """The next random state, and the tally of one electron aimed at a pixel."""
    grid, visits, secondary_yield = scene.grid, scene.visits, scene.library.secondary_yield
    rows, columns = scene.landing.shape
    y, sign_y = _mirrored(row + flip_y * scene.spot_pixels[trajectory, 0], rows, flip_y)
    x, sign_x = _mirrored(column + flip_x * scene.spot_pixels[trajectory, 1], columns, flip_x)
    z, y, x = scene.landing[np.uint64(y), np.uint64(x)], y + MARGIN, x + MARGIN
    medium = medium_at(grid, z, y, x)
    if medium == TERMINATOR:
        return state, 0

    visit, found, tally = 0, medium, 0
    while visit < visits.counts[medium, trajectory]:
        entry = np.uint64(visit)
        found = medium_at(
            grid,
            z + visits.voxels[medium, trajectory, entry, 0],
            y + sign_y * visits.voxels[medium, trajectory, entry, 1],
            x + sign_x * visits.voxels[medium, trajectory, entry, 2],
        )
        if found != medium:
            break
        visit += 1
    chord = visits.voxels[medium, trajectory, np.uint64(visit), 3]

    origin = (
        z + INSET,
        y + 0.5 + sign_y * (scene.spot_within[trajectory, 0] - 0.5),
        x + 0.5 + sign_x * (scene.spot_within[trajectory, 1] - 0.5),
    )
    state, counted = _secondaries(
        scene, detector, state, secondary_yield[medium, 0], 1.0, origin, 0, -1.0, 0
    )
    if found == DETECTOR:
        cosine = visits.cosines[medium, trajectory, np.uint64(visit)]
        state, more = _secondaries(
            scene, detector, state, secondary_yield[medium, chord], cosine,
            (MARGIN - 0.5, origin[1], origin[2]), 0, -1.0, chord,
        )  # fmt: skip
        counted += more + _detects(detector, cosine, scene.chord_ev[chord])
    elif chord < CHORDS:
        state, _ = uniform(state)
        tally = _follow(
            scene, detector, stream(state, 0), origin, sign_y, sign_x, medium, trajectory, chord
        )
    return state, tally + (counted << (TALLY_BITS * medium))


@kernel
def _follow(
    scene: Scene,
    detector: Detector,
    state: np.uint64,
    origin: Vector,
    flip_y: int,
    flip_x: int,
    first_medium: int,
    trajectory: np.uint64,
    first_chord: int,
) -> int:
    """The tally of one electron from the given chord on. Its points count from `origin`."""
    grid, library, points = scene.grid, scene.library, scene.library.points
    unit = library.unit[first_medium]
    scale = (unit, flip_y * unit, flip_x * unit)
    medium, chord, tally = np.uint64(first_medium), np.uint64(first_chord), 0
    one = np.uint64(1)
    while True:
        # Run along the chords that stay in this material.
        at = _placed(points, medium, trajectory, chord, origin, scale)
        while True:
            end = _placed(points, medium, trajectory, chord + one, origin, scale)
            step = (end[0] - at[0], end[1] - at[1], end[2] - at[2])
            if abs(step[0]) + abs(step[1]) + abs(step[2]) > _SHORT_CHORD:
                break
            if medium_at(grid, int(end[0]), int(end[1]), int(end[2])) != medium:
                break
            at, chord = end, chord + one
            if chord == _LAST_LEVEL:
                return tally

        # This one may meet a boundary: follow it face by face.
        own_medium, ray, chord_end = medium, ray_from(grid, at, step), 1.0
        per_length = 1 / length(step)
        while True:
            ray, t, found, axis = walk(grid, ray, chord_end, np.int64(medium))
            if found == np.int64(medium):
                break
            left = chord_end - t
            if (found == VACUUM) | (found == DETECTOR):
                normal = along(ray.step, axis)
                state, counted = _secondaries(
                    scene, detector, state, library.secondary_yield[medium, chord],
                    abs(normal) * per_length, point_on(ray, t), axis, normal, chord,
                )  # fmt: skip
                if found == VACUUM:
                    ray, t, found, axis = walk(grid, ray, t + _LONGEST_FLIGHT * per_length, VACUUM)
                if found == DETECTOR:
                    counted += _detects(detector, -step[0] * per_length, scene.chord_ev[chord])
                tally += counted << (TALLY_BITS * np.int64(medium))
                if found < VACUUM:
                    normal = along(ray.step, axis)
                    state, counted = _secondaries(
                        scene, detector, state, library.secondary_yield[found, chord],
                        abs(normal) * per_length, point_on(ray, t), axis, -normal, chord,
                    )  # fmt: skip
                    tally += counted << (TALLY_BITS * found)
            if found >= VACUUM:
                return tally
            chord_end = t + left * library.path_nm[found, chord] / library.path_nm[medium, chord]
            medium = np.uint64(found)
        at, step = point_on(ray, t), ray.step

        if chord + one == _LAST_LEVEL:
            return tally
        if medium != own_medium:
            state, draw = uniform(state)
            heading, example = heading_bin(step, per_length), int(draw * EXAMPLES_PER_HEADING)
            trajectory = np.uint64(library.by_heading[medium, chord, heading, example])
        # Mirror and move the trajectory so that it carries on from here, with this heading.
        own_y = points[medium, trajectory, chord + one, 1] - points[medium, trajectory, chord, 1]
        own_x = points[medium, trajectory, chord + one, 2] - points[medium, trajectory, chord, 2]
        unit = library.unit[medium]
        scale = (unit, math.copysign(unit, own_y * step[1]), math.copysign(unit, own_x * step[2]))
        chord += one
        end = _placed(points, medium, trajectory, chord, (0.0, 0.0, 0.0), scale)
        origin = (at[0] - end[0], at[1] - end[1], at[2] - end[2])


@inlined
def _placed(
    points: np.ndarray,
    medium: np.uint64,
    trajectory: np.uint64,
    level: np.uint64,
    origin: Vector,
    scale: Vector,
) -> Vector:
    return (
        origin[0] + scale[0] * points[medium, trajectory, level, 0],
        origin[1] + scale[1] * points[medium, trajectory, level, 1],
        origin[2] + scale[2] * points[medium, trajectory, level, 2],
    )


@inlined
def _mirrored(index: int, side: int, sign: int) -> tuple[int, int]:
    """The pixel that the walls fold this one onto, and the sign of motion there."""
    while not 0 <= index < side:
        index, sign = (-1 if index < 0 else 2 * side - 1) - index, -sign
    return index, sign


@inlined
def _detects(detector: Detector, cosine: float, energy_ev: float) -> bool:
    in_view = (detector.lowest_cosine <= cosine) & (cosine <= detector.highest_cosine)
    return in_view & (energy_ev >= detector.threshold_ev)


@inlined
def _secondaries(
    scene: Scene,
    detector: Detector,
    state: np.uint64,
    normal_yield: float,
    cosine: float,
    at: Vector,
    axis: int,
    outward: float,
    chord: int | np.uint64,
) -> tuple[np.uint64, int]:
    """The next state, and how many are counted of those that a crossing of this face sets free."""
    counted = 0
    while True:
        # They come in cascades: a geometric law, with the yield over the cosine as its mean.
        state, draw = uniform(state)
        if draw * (normal_yield + max(cosine, 0.1)) >= normal_yield:
            return state, counted
        counted += _secondary_is_counted(
            scene.grid, detector, stream(state, 0), at, axis, outward, scene.chord_ev[chord]
        )


@kernel
def _secondary_is_counted(
    grid: Grid,
    detector: Detector,
    state: np.uint64,
    at: Vector,
    axis: int,
    outward: float,
    parent_ev: float,
) -> bool:
    state, draw = uniform(state)
    if detector.threshold_ev > LOWEST_ENERGY_EV:
        # Their spectrum reaches half the parent's energy, and falls as on Nebula's flat samples.
        beyond = (2 * LOWEST_ENERGY_EV / parent_ev) ** _SPECTRUM_POWER
        above = (LOWEST_ENERGY_EV / detector.threshold_ev) ** _SPECTRUM_POWER
        if draw * (1 - beyond) > above - beyond:
            return False
    while True:
        # The cosine law: a uniform point of the unit disc, lifted onto the hemisphere.
        a = b = 1.0
        while a * a + b * b >= 1:
            state, a = uniform(state)
            state, b = uniform(state)
            a, b = 2 * a - 1, 2 * b - 1
        normal = math.copysign(math.sqrt(1 - a * a - b * b), outward)
        step = (normal, a, b) if axis == 0 else ((a, normal, b) if axis == 1 else (a, b, normal))
        at, found = beside_face(at, axis, outward), DETECTOR
        if at[0] >= MARGIN:
            ray, t, found, axis = walk(grid, ray_from(grid, at, step), _LONGEST_FLIGHT, VACUUM)
            at, step = point_on(ray, t), ray.step
        if found >= VACUUM:
            return found == DETECTOR and _detects(detector, -step[0], parent_ev)
        state, draw = uniform(state)
        if draw > _SECONDARY_ALBEDO:
            return False
        outward = -along(step, axis)
