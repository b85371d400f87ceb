"""Finding the strip of text that a microscope draws along the bottom of its picture."""

import numpy as np

_LOWEST_PICTURE_SHARE = 0.7
# These four are shares of the grey range. `_FLAT` and `_RINGING` let JPEG's artefacts through.
_DRAWN_NOISE = 0.002
_FLAT = 0.025
_RINGING = 0.1
_TEXT_CONTRAST = 0.4
_RULED_SHARE = 0.93
# From one row of a specimen to the next but one, the flat share never rises by this much.
_JUMP = 0.3
_JPEG_BLOCK_ROWS = 8


def data_bar_rows(pixels: np.ndarray) -> int:
    """A bar begins abruptly, with or without a rule, and is mostly a background without noise."""
    first_possible = int(len(pixels) * _LOWEST_PICTURE_SHARE)
    if first_possible < _JPEG_BLOCK_ROWS or pixels.shape[1] < 2:
        return 0
    greys = pixels[:, :: max(1, pixels.shape[1] // 256)].astype(np.float32)
    greys /= np.ptp(greys) or 1
    grounds = np.median(greys, axis=1)
    offsets = np.abs(greys - grounds[:, None])
    flat_share = (offsets <= _FLAT).mean(axis=1)
    # A dense layer, such as the electrolyte, is flat too, but it has noise.
    is_quiet = (np.abs(np.diff(greys, axis=1)) <= _DRAWN_NOISE).mean(axis=1) > 0.9
    is_step = np.abs(grounds - np.roll(grounds, 1)) > _RINGING

    begins = flat_share > _RULED_SHARE
    if begins[:first_possible].any():
        # The picture has even rows of its own, so only a perfectly even one stands out.
        begins = np.ptp(greys, axis=1) == 0
        begins &= not begins[:first_possible].any()
    begins &= is_quiet | is_step
    # Text may touch the bar's upper edge, and JPEG blurs that edge.
    ground_lasts = np.abs(grounds - np.roll(grounds, -_JPEG_BLOCK_ROWS)) <= _RINGING
    for share, least in ((flat_share, 0.55), ((offsets <= _RINGING).mean(axis=1), 0.85)):
        above = np.roll(share, 2)
        jumps = (share > least) & np.where(
            is_step,
            (share - above > _JUMP) | (above > 0.85),
            (share - above > _JUMP) & ground_lasts,
        )
        if not jumps[first_possible // 2 : first_possible].any():
            begins |= jumps

    for row in np.flatnonzero(begins[first_possible:]) + first_possible:
        near_top = slice(row, row + 3 * _JPEG_BLOCK_ROWS)
        is_drawn = is_quiet[near_top].any() or _has_text(offsets[near_top])
        if is_drawn and np.median(flat_share[row:]) > 0.5:
            return len(pixels) - int(row)
    return 0


def _has_text(offsets: np.ndarray) -> bool:
    """Strong strokes on a ground that is all but even."""
    return len(offsets) >= _JPEG_BLOCK_ROWS and bool(
        (offsets > _TEXT_CONTRAST).mean() > 0.003 and np.median(offsets) < _FLAT / 3
    )
