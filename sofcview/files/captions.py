"""Finding lines of text that are burnt into a picture without a background.

Letters are thin strokes in near white or near black. A line of them has more such strokes than any
like patch of the picture's middle, which shows how many the specimen has of its own.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# Top, bottom, left and right.
Span = tuple[int, int, int, int]
# Bars and text lie within this share of the height from the top or the bottom.
MARGIN_SHARE = 0.25
# Fonts grow with the picture, so it is searched at about these widths.
_SEARCHED_COLUMNS = (1024, 400)
_HALF_STROKE_PIXELS = 2
# Of 255: from where a stroke begins to count as ink, to where it does so in full.
_INK = (153, 242)
# A patch is one letter high. By its length in letters, how many times the specimen's strokes it
# must hold: a long one is less at the mercy of chance.
_PATCHES = {10: 4.0, 30: 2.5}
# What one chance sliver adds to a patch, though the middle may have none.
_SLIVER = 3e-4


def text_spans(picture: np.ndarray, levels: tuple[float, float]) -> Iterator[Span]:
    """`levels` are the picture's black and white."""
    for step in {max(1, round(picture.shape[1] / columns)) for columns in _SEARCHED_COLUMNS}:
        sample = picture[::step, ::step].astype(np.float32)
        letter = max(8, round(sample.shape[1] / 70))
        if min(sample.shape) <= (min(_PATCHES) + 1) * letter:
            continue
        greys = ((sample - levels[0]) * (255.5 / (levels[1] - levels[0]))).astype(np.uint8)
        for whites in (greys, ~greys):
            for span in _lines(_strokes(whites, letter), letter):
                top, bottom, left, right = (step * side for side in span)
                yield top, bottom, left, right


def _strokes(greys: np.ndarray, letter: int) -> np.ndarray:
    """For each row, and each letter's width of it, from 0 to 1."""
    reach, count = _HALF_STROKE_PIXELS, (greys.shape[1] - 2 * _HALF_STROKE_PIXELS) // letter
    left, middle, right = (greys[:, k * reach :][:, : count * letter] for k in range(3))
    beside, (faint, full) = np.maximum(left, right), _INK
    height, ink = np.maximum(middle, beside) - beside, middle.clip(faint, full) - faint
    cells = np.multiply(height, ink, dtype=np.float32).reshape(len(greys), count, letter)
    # The cube sets a few crisp strokes above much noise.
    return np.einsum("ijk,ijk,ijk->ij", cells, cells, cells) / (255 * (full - faint)) ** 3 / letter


def _lines(strokes: np.ndarray, letter: int) -> Iterator[Span]:
    letters = sliding_window_view(strokes, letter, axis=0).mean(axis=-1)
    margin = round(len(letters) * MARGIN_SHARE)
    is_found = np.zeros(len(letters), bool)
    for length in (length for length in _PATCHES if length <= letters.shape[1]):
        # Indexed by their top row and their first letter.
        patches = sliding_window_view(letters, length, axis=1).mean(axis=-1)
        usual = patches[margin:-margin].max() + _SLIVER
        is_text = patches.max(axis=1) > _PATCHES[length] * usual
        edges = np.flatnonzero(np.diff(is_text, prepend=False, append=False))
        for top, stop in edges.reshape(-1, 2).tolist():
            # Words fade over a phase of their own grey, so the line's weaker patches count too.
            places = np.flatnonzero(patches[top:stop].max(axis=0) > usual)
            left, right = int(places[0]) - 3, int(places[-1]) + length + 3
            # Where a short patch has found the line, it tells its ends better.
            if not is_found[top:stop].any():
                yield top - letter, stop + 2 * letter, left * letter, right * letter
        is_found |= is_text
