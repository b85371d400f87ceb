"""At what scale the networks look at an image."""

import numpy as np
from scipy import fft

from sofcview.core.binning import binned, binned_mask
from sofcview.inference.exclusion import included_count

SMALLEST_SIDE = 128
# The networks know half-lengths of 2 to 20 pixels; binning brings coarser images to about this.
_PREFERRED_HALF_LENGTH = 9.5
_TILE = 256
_TILES_ACROSS = 4
# Binning widens a mask, and must leave this share of what the mask leaves.
_SMALLEST_SHARE_LEFT = 0.5


def choose_binning(image: np.ndarray, excluded: np.ndarray | None = None) -> tuple[int, float]:
    """The factor, and the half-length in pixels of that size."""
    area = included_count(image.shape, excluded)
    largest = max(1, int(min(*image.shape, np.sqrt(area))) // SMALLEST_SIDE)
    factor, length = 1, half_length_pixels(image, excluded)
    # A tile understates grains nearly as large as itself, so look again after binning.
    while (wanted := min(round(factor * length / _PREFERRED_HALF_LENGTH), largest)) > factor:
        mask = binned_mask(excluded, wanted)
        if mask is not None and np.count_nonzero(~mask) * wanted**2 < _SMALLEST_SHARE_LEFT * area:
            break
        factor, length = wanted, half_length_pixels(binned(image, wanted), mask)
    return factor, length


def half_length_pixels(image: np.ndarray, excluded: np.ndarray | None = None) -> float:
    """The lag at which correlation has halved from lag 1, where white noise has dropped out."""
    side = min(_TILE, *image.shape)
    windows = _tile_windows(image.shape, side, excluded)
    tiles = np.array([image[window] for window in windows], float)
    if excluded is None:
        tiles -= tiles.mean(axis=(1, 2), keepdims=True)
        pairs = side - np.arange(side // 2)
    else:
        seen = ~np.array([excluded[window] for window in windows])
        tiles = seen * (tiles - tiles.mean(axis=(1, 2), keepdims=True, where=seen))
        pairs = np.maximum(_lagged_products(seen), 1)
    covariance = _lagged_products(tiles) / pairs
    # Mostly noise: there is nothing to measure.
    if covariance[1] <= 0.03 * covariance[0]:
        return 0.0
    falling = np.minimum.accumulate(covariance[1:] / covariance[1])
    return float(np.interp(-0.5, -falling, np.arange(1, side // 2)))


def _tile_windows(
    shape: tuple[int, ...], side: int, excluded: np.ndarray | None
) -> list[tuple[slice, slice]]:
    """Spread over the image or, with a mask, those that it leaves most of."""
    most = _TILES_ACROSS if excluded is None else max(shape)
    tops, lefts = (np.linspace(0, n - side, min(most, -(-n // side))).astype(int) for n in shape)
    windows = [(slice(y, y + side), slice(x, x + side)) for y in tops for x in lefts]
    if excluded is None:
        return windows
    left = np.array([side**2 - np.count_nonzero(excluded[window]) for window in windows])
    fullest = np.flatnonzero(left > left.max() / 2)
    return [windows[index] for index in fullest[:: -(-len(fullest) // _TILES_ACROSS**2)]]


def _lagged_products(tiles: np.ndarray) -> np.ndarray:
    """By lag up to half a side, summed along rows and columns."""
    side = tiles.shape[1]
    power = sum(
        (np.abs(fft.rfft(view, 2 * side)) ** 2).sum(axis=(0, 1))
        for view in (tiles, tiles.transpose(0, 2, 1))
    )
    return fft.irfft(power)[: side // 2]
