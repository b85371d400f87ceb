"""Where the networks look at an image."""

import math
from dataclasses import dataclass

import numpy as np

from sofcview.inference.network_io import STRIDE

_LARGEST_CUTOUT = 256
_FEWEST_CUTOUTS = 8
_OVERLAP = 24
_JITTER = 16


@dataclass(frozen=True)
class Cutout:
    """A square of the binned image, the network that sees it, and the way up that it sees it."""

    top: int
    left: int
    side: int
    member: int
    turns: int
    mirrored: bool

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.side), slice(self.left, self.left + self.side)


def draw_cutouts(shape: tuple[int, ...], members: int, seed: int) -> list[Cutout]:
    """Random, but each within its own cell of a grid, so that together they cover every pixel."""
    rng = np.random.default_rng(seed)
    side = min(_LARGEST_CUTOUT, int(0.9 * min(shape)) // STRIDE * STRIDE)

    def starts(length: int) -> np.ndarray:
        steps = math.ceil((length - side) / (side - _OVERLAP))
        # They shift only as far as their overlap has to spare, since more of them would cost time.
        reach = min(side - _OVERLAP - math.ceil((length - side) / steps), _JITTER) // 2
        jitter = np.pad(rng.integers(-reach, reach + 1, steps - 1), 1)
        return np.linspace(0, length - side, steps + 1).round().astype(int) + jitter

    corners = [(top, left) for top in starts(shape[0]) for left in starts(shape[1])]
    while len(corners) < _FEWEST_CUTOUTS:
        corners.append(tuple(rng.integers(0, np.subtract(shape, side) + 1)))
    return [
        Cutout(int(top), int(left), side, index % members, int(turns), bool(mirrored))
        for index, (top, left) in enumerate(corners)
        for turns, mirrored in [rng.integers((4, 2))]
    ]
