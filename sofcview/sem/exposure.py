"""The counts in one pixel, with the right mean and shot noise from fewer electrons than the dose.

Much of the shot noise comes from how many electrons happen to turn back, and in which direction.
Taking two trajectories from each stratum of like ones removes that part, and the difference within
each pair measures what is left. Electrons are followed until the remainder is below the true shot
noise; normal noise then makes up the difference. A low dose is followed electron by electron.
"""

import math

import numpy as np

from sofcview.sem.random_stream import stream, uniform
from sofcview.sem.trajectories import STRATA
from sofcview.sem.transport import Detector, Scene, count_in, fire
from sofcview.sem.voxel_walk import inlined, kernel

_LOWEST_STRATIFIED_DOSE = 3 * STRATA
# With fewer counts than this, their variance is too uncertain to stop on.
_FEWEST_COUNTS = 30
# Stopping just when the pairs happen to agree adds noise. A level pixel never needs this share of
# the dose, so there the choice is never close.
_SMALLEST_SHARE = 0.3


@kernel
def expose(
    scene: Scene,
    detector: Detector,
    electrons: int,
    seed: int,
    pixels: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill these pixels of `counts`, which is indexed (material last left, flat pixel)."""
    for pixel in pixels:
        counts[0, pixel], counts[1, pixel], counts[2, pixel] = expose_pixel(
            scene, detector, electrons, seed, pixel
        )


@kernel
def expose_pixel(
    scene: Scene, detector: Detector, electrons: int, seed: int, pixel: int
) -> tuple[int, int, int]:
    row, column = pixel // scene.landing.shape[1], pixel % scene.landing.shape[1]
    state, library_size = stream(seed, pixel), len(scene.spot_pixels)
    stratified = electrons >= _LOWEST_STRATIFIED_DOSE
    followed = first = second = third = squares = pair_squares = 0
    shot_variance = sampling_variance = 0.0
    while followed < electrons:
        # The library holds one trajectory of each stratum in turn, many times over.
        state, draw = uniform(state)
        bits = int(draw * 2**40)
        tally = earlier = 0
        for index in range(2 * STRATA if stratified else electrons):
            choice = bits >> (20 * (index & 1))
            trajectory = ((choice >> 2) * STRATA + (index >> 1)) & (library_size - 1)
            if not stratified:
                state, draw = uniform(state)
                choice = int(draw * 4 * library_size)
                trajectory = choice >> 2
            state, own = fire(
                scene, detector, state, row, column, np.uint64(trajectory),
                1 - 2 * (choice & 1), 1 - (choice & 2),
            )  # fmt: skip
            count = count_in(own, 0) + count_in(own, 1) + count_in(own, 2)
            tally, squares, followed = tally + own, squares + count * count, followed + 1
            pair_squares += (index & 1) * (count - earlier) * (count - earlier)
            earlier = count
        first, second = first + count_in(tally, 0), second + count_in(tally, 1)
        third += count_in(tally, 2)
        total = first + second + third
        shot_variance = electrons * (squares / followed - (total / followed) ** 2)
        sampling_variance = pair_squares * (electrons / followed) ** 2
        may_stop = total >= _FEWEST_COUNTS and followed >= _SMALLEST_SHARE * electrons
        if may_stop and sampling_variance <= shot_variance:
            break
    if not stratified or first + second + third == 0:
        return first, second, third

    state, normal = _normal(state)
    noise = normal * math.sqrt(max(shot_variance - sampling_variance, 0.0))
    scale = max(electrons / followed + noise / (first + second + third), 0.0)
    # Rounded at random, so that the mean is kept.
    state, draw = uniform(state)
    up_to_first, up_to_second = int(first * scale + draw), int((first + second) * scale + draw)
    whole = int((first + second + third) * scale + draw)
    return up_to_first, up_to_second - up_to_first, whole - up_to_second


@inlined
def _normal(state: np.uint64) -> tuple[np.uint64, float]:
    state, radius = uniform(state)
    state, turn = uniform(state)
    return state, math.sqrt(-2 * math.log(radius)) * math.cos(2 * math.pi * turn)
