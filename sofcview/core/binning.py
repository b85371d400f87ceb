"""Shrinking a picture by a whole factor."""

import numpy as np


def binned(image: np.ndarray, factor: int) -> np.ndarray:
    """Means of blocks, without the rows and columns that do not fill one."""
    if factor == 1:
        return image
    rows, columns = (side // factor for side in image.shape)
    whole = image[: rows * factor, : columns * factor]
    bands = whole.reshape(rows, factor, -1).sum(axis=1, dtype=float)
    # NumPy is slow to sum along a short last axis.
    return np.sum([bands[:, start::factor] for start in range(factor)], axis=0) / factor**2


def binned_mask(excluded: np.ndarray | None, factor: int) -> np.ndarray | None:
    """A block is left out if any of its pixels is."""
    return None if excluded is None else binned(excluded, factor) > 0
