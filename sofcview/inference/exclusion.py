"""Working around the pixels that the user has left out. A mask of `None` leaves out none."""

import numpy as np
from scipy import ndimage

_MOST_REFLECTIONS = 8


def included_count(shape: tuple[int, ...], excluded: np.ndarray | None) -> int:
    return int(np.prod(shape)) - (0 if excluded is None else int(np.count_nonzero(excluded)))


def included_values(array: np.ndarray, excluded: np.ndarray | None, most: int) -> np.ndarray:
    """About `most` of them, from an even grid, or all if there are fewer."""
    step = max(1, round(np.sqrt(included_count(array.shape, excluded) / most)))
    grid = array[::step, ::step]
    if excluded is None:
        return grid.ravel()
    # A mask as regular as the grid could hide all of it.
    return array[~excluded] if excluded[::step, ::step].all() else grid[~excluded[::step, ::step]]


def mask_part(excluded: np.ndarray | None, window: tuple[slice, ...]) -> np.ndarray | None:
    return None if excluded is None or not excluded[window].any() else excluded[window]


def blanked(image: np.ndarray, excluded: np.ndarray | None) -> np.ndarray:
    """With one typical grey in place of the excluded pixels, so that no filter can read them."""
    if excluded is None:
        return image
    typical = np.quantile(included_values(image, excluded, 10_000), 0.5, method="lower")
    return np.where(excluded, typical, image)


def mirrored_in(channels: np.ndarray, excluded: np.ndarray) -> np.ndarray:
    """Excluded pixels show a reflection of their surroundings: a network knows no blank areas."""
    channels, missing = channels.copy(), excluded.copy()
    last = np.subtract(missing.shape, 1)[:, None]
    for _ in range(_MOST_REFLECTIONS):
        if not missing.any():
            break
        places = np.array(np.nonzero(missing))
        nearest = ndimage.distance_transform_edt(missing, None, False, True)[:, missing]
        sources = np.clip(2 * nearest - places, 0, last)
        sources = np.where(missing[*sources], nearest, sources)
        channels[:, *places] = channels[:, *sources]
        # Those that found no reflection wait for the known part to grow.
        missing[*places] = (sources != 2 * nearest - places).any(axis=0)
    return channels
