"""At what scale the networks look at an image, and where."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from sofcview.inference.network_io import STRIDE

SMALLEST_SIDE = 128
_LARGEST_CUTOUT = 256
_FEWEST_CUTOUTS = 8
_OVERLAP = 24
_JITTER = 16
# The networks know half-lengths of 2 to 20 pixels; binning brings coarser images to about this.
_PREFERRED_HALF_LENGTH = 9.5
_TILE = 256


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
        count = int(np.ceil((length - side) / (side - _OVERLAP - _JITTER))) + 1
        jitter = np.pad(rng.integers(-_JITTER // 2, _JITTER // 2, count - 2), 1)
        return np.linspace(0, length - side, count).round().astype(int) + jitter

    corners = [(top, left) for top in starts(shape[0]) for left in starts(shape[1])]
    while len(corners) < _FEWEST_CUTOUTS:
        corners.append(tuple(rng.integers(0, np.subtract(shape, side) + 1)))
    return [
        Cutout(int(top), int(left), side, index % members, int(turns), bool(mirrored))
        for index, (top, left) in enumerate(corners)
        for turns, mirrored in [rng.integers((4, 2))]
    ]


def binned(image: np.ndarray, factor: int) -> np.ndarray:
    """Means of blocks, without the rows and columns that do not fill one."""
    if factor == 1:
        return image
    rows, columns = (side // factor for side in image.shape)
    whole = image[: rows * factor, : columns * factor]
    return whole.reshape(rows, factor, -1).mean(axis=1).reshape(rows, columns, factor).mean(axis=2)


def choose_binning(image: np.ndarray) -> int:
    largest = max(1, min(image.shape) // SMALLEST_SIDE)
    factor = 1
    # A tile understates grains nearly as large as itself, so look again after binning.
    for _ in range(3):
        length = half_length_pixels(binned(image, factor))
        wanted = min(round(factor * length / _PREFERRED_HALF_LENGTH), largest)
        if wanted <= factor:
            break
        factor = wanted
    return factor


def half_length_pixels(image: np.ndarray) -> float:
    """The lag at which correlation has halved from lag 1, where white noise has dropped out."""
    side = min(_TILE, *image.shape)
    corners = [np.linspace(0, n - side, min(4, -(-n // side))).astype(int) for n in image.shape]
    tiles = np.array([image[y : y + side, x : x + side] for y in corners[0] for x in corners[1]])
    tiles = tiles - tiles.mean(axis=(1, 2), keepdims=True)
    power = sum(
        (np.abs(fft.rfft(view, 2 * side)) ** 2).sum(axis=(0, 1))
        for view in (tiles, tiles.transpose(0, 2, 1))
    )
    products = fft.irfft(power)
    covariance = products[1 : side // 2] / (side - np.arange(1, side // 2))
    # Mostly noise: there is nothing to measure.
    if covariance[0] <= 0.03 * products[0] / side:
        return 0.0
    falling = np.minimum.accumulate(covariance / covariance[0])
    return float(np.interp(-0.5, -falling, np.arange(1, side // 2)))
