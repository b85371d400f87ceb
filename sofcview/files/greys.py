"""From decoded values to greys."""

import numpy as np

from sofcview.core.errors import InputError
from sofcview.files.frames import Samples

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# Of the brightest value. JPEG tints the greys beside a coloured line by less.
_FAINTEST_COLOUR = 0.2
# With more, the picture itself is in colour.
_LARGEST_DRAWN_SHARE = 0.1


def greys_of(samples: Samples) -> tuple[np.ndarray, np.ndarray | None]:
    """The greys, and where something is drawn in colour on a grey picture."""
    values, palette = samples.values, samples.palette
    if values.dtype.kind not in "iuf" or values.ndim not in (2, 3):
        raise InputError(f"pixels of type {values.dtype} do not make a micrograph.")
    if palette is None:
        greys, coloured = (values, None) if values.ndim == 2 else _split(values)
    else:
        table, coloured = _split(palette)
        is_plain = np.array_equal(table, np.arange(len(table)))
        greys = values if is_plain else table[values]
        coloured = None if coloured is None else coloured[values]
    if coloured is not None:
        drawn = np.count_nonzero(coloured)
        is_tinted = values.ndim == 3 and np.median(np.ptp(values[::8, ::8, :3], axis=-1)) > 2
        if is_tinted or not 0 < drawn < _LARGEST_DRAWN_SHARE * coloured.size:
            coloured = None
    return greys, coloured


def _split(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    red, green, blue = (colours[..., channel] for channel in range(3))
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return np.ascontiguousarray(red), None
    luma = red * _LUMA[0] + green * _LUMA[1] + blue * _LUMA[2]
    highest = np.maximum(np.maximum(red, green), blue)
    spread = highest - np.minimum(np.minimum(red, green), blue)
    greys = luma if colours.dtype.kind == "f" else np.round(luma).astype(colours.dtype)
    return greys, spread > _FAINTEST_COLOUR * highest.max()
