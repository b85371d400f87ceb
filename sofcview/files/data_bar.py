"""Finding the strip of text that a microscope draws along the bottom of its picture."""

import numpy as np

_LOWEST_PICTURE_SHARE = 0.7
# Of the grey range; it lets JPEG ringing through.
_FLAT_TOLERANCE = 0.025


def data_bar_rows(pixels: np.ndarray) -> int:
    """A bar begins with a ruled or blank row, and most of its rows are mostly background."""
    sample = pixels[:, :: max(1, pixels.shape[1] // 256)].astype(np.float32)
    tolerance = _FLAT_TOLERANCE * np.ptp(sample)
    flat_share = (np.abs(sample - np.median(sample, axis=1, keepdims=True)) <= tolerance).mean(1)
    first_possible = int(len(pixels) * _LOWEST_PICTURE_SHARE)
    is_ruled = flat_share > 0.93
    if is_ruled[:first_possible].any():
        # The picture has even rows of its own, so only a perfectly even one stands out.
        is_ruled = np.ptp(sample, axis=1) == 0
    if first_possible == 0 or is_ruled[:first_possible].any():
        return 0
    for row in np.flatnonzero(is_ruled):
        if np.median(flat_share[row:]) > 0.5:
            return len(pixels) - int(row)
    return 0
