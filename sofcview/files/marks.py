"""Finding the scale bars and text that are burnt into a picture.

A specimen has noise and curved edges. A drawn bar is a long, thin run of one grey with square ends.
The boxes round marks are generous: leaving out a little more of a random structure biases nothing.
"""

from collections.abc import Iterator

import numpy as np

from sofcview.files.captions import MARGIN_SHARE, Span, text_spans

_SMALLEST_SIDE = 96
# With fewer greys it is a drawing or a label map, whose straight edges are its own.
_FEWEST_GREYS = 12
_SHORTEST_BAR_PIXELS = 20
_SHORTEST_BAR_SHARE, _LONGEST_BAR_SHARE = 0.025, 0.7
# These three are shares of the grey range.
JPEG_RINGING = 0.12
BAR_CONTRAST = 0.15
_STROKE_CONTRAST = 0.3
# More are the straight edges of the structure itself.
_MOST_BARS = 4


def find_marks(pixels: np.ndarray, rows: int, coloured: np.ndarray | None) -> np.ndarray | None:
    """True over the marks in the first `rows` rows. `coloured` is where colour was drawn."""
    picture = pixels[:rows]
    step = max(1, round((picture.size / 50_000) ** 0.5))
    if (
        min(picture.shape) < _SMALLEST_SIDE
        or len(np.unique(picture[::step, ::step])) < _FEWEST_GREYS
    ):
        return None
    levels = float(picture.min()), float(picture.max())
    spans = list(text_spans(picture, levels))
    spans += [_with_label(picture, bar, levels[1] - levels[0]) for bar in _bars(picture, levels)]
    if coloured is not None:
        spans += _coloured_cells(coloured[:rows])
    if not spans:
        return None
    marks = np.zeros(pixels.shape, bool)
    for top, bottom, left, right in spans:
        marks[max(top, 0) : min(bottom, rows), max(left, 0) : right] = True
    return marks


def run_about(is_inside: np.ndarray, place: int) -> tuple[int, int]:
    outside = np.flatnonzero(~is_inside)
    before, after = outside[outside <= place], outside[outside >= place]
    return int(before.max(initial=-1)) + 1, int(after.min(initial=len(is_inside)))


def _bars(picture: np.ndarray, levels: tuple[float, float]) -> list[Span]:
    rows, columns = picture.shape
    (black, white), margin = levels, round(rows * MARGIN_SHARE)
    shortest = max(_SHORTEST_BAR_PIXELS, round(columns * _SHORTEST_BAR_SHARE))
    bars = []
    for first in (0, rows - margin):
        part = picture[first : first + margin]
        repeats = part[:, 1:] == part[:, :-1]
        extremes = _near_ends(part, levels, JPEG_RINGING)
        found = [
            slab
            for ink in (repeats, *extremes)
            for slab in _square_ended(_runs(ink, shortest), shortest)
            if _stands_out(part, slab, white - black)
        ]
        found += [slab for ink in extremes for slab in _straight_edged(part, ink, shortest, levels)]
        bars += [(first + top, first + bottom, left, right) for top, bottom, left, right in found]
    # Several kinds of ink find the same bar.
    return bars if len({bar[0] // 16 for bar in bars}) <= _MOST_BARS else []


def _near_ends(
    greys: np.ndarray, levels: tuple[float, float], share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Within this share of the range from white, and from black."""
    black, white = levels
    # In the pixels' own type, which spares converting them all.
    high, low = np.array([white, black]) + share * (white - black) * np.array([-1, 1])
    return greys >= high.astype(greys.dtype), greys <= low.astype(greys.dtype)


def _runs(ink: np.ndarray, shortest: int) -> np.ndarray:
    """The row, first column and end of each run that is as long as a bar."""
    # A long run fills whole bytes, and a few bits of those on either side.
    packed = np.pad(np.packbits(ink, axis=1), ((0, 0), (1, 1)))
    flat, width = packed.ravel(), packed.shape[1]
    firsts, stops = (np.flatnonzero(np.diff(flat == 255)) + 1).reshape(-1, 2).T
    before, after = (np.unpackbits(flat[places, None], axis=1) for places in (firsts - 1, stops))
    lefts = 8 * (firsts % width - 1) - before[:, ::-1].argmin(axis=1)
    rights = 8 * (stops % width - 1) + after.argmin(axis=1)
    runs = np.column_stack([firsts // width, lefts, rights])
    return runs[(rights - lefts >= shortest) & (rights - lefts < _LONGEST_BAR_SHARE * ink.shape[1])]


def _square_ended(runs: np.ndarray, shortest: int) -> Iterator[Span]:
    """Thin stacks of runs that begin and end in the same columns, give or take one."""
    growing: dict[tuple[int, int, int], int] = {}
    for row, left, right in runs.tolist():
        near = ((row, left + a, right + b) for a in (0, -1, 1) for b in (0, -1, 1))
        key = next((key for key in near if key in growing), (row, left, right))
        growing[row + 1, *key[1:]] = growing.pop(key, row)
    for (bottom, left, right), top in growing.items():
        # A line one pixel thick has no square ends to show, so it must be longer.
        if right - left >= (4 * (bottom - top) if bottom - top > 1 else 3 * shortest):
            yield top, bottom, left, right


def _straight_edged(
    part: np.ndarray, ink: np.ndarray, shortest: int, levels: tuple[float, float]
) -> Iterator[Span]:
    """Bars that merge with a clipped phase of their grey, and show only parts of their edges."""
    least, step = 1.3 * shortest, _STROKE_CONTRAST * (levels[1] - levels[0])
    for top, left, right in _runs(ink, 2 * shortest).tolist():
        if top == 0 or np.count_nonzero(~ink[top - 1, left:right]) < least:
            continue
        rows = slice(top - 1, top + (right - left) // 6 + 1)
        is_sharp = np.abs(np.diff(part[rows, left:right].astype(np.float32), axis=0)) > step
        is_solid = np.logical_and.accumulate(ink[rows, left:right][1:], axis=0)
        lower_edges = np.count_nonzero(is_sharp[1:] & is_solid[:-1], axis=1)
        if is_sharp[0].sum() >= least and lower_edges.max(initial=0) >= least:
            yield top, top + 1 + int(lower_edges.argmax()), left, right


def _stands_out(picture: np.ndarray, bar: Span, grey_range: float) -> bool:
    """Along most of both long edges, the grey jumps at once."""
    top, bottom, left, right = bar
    if top < 2 or bottom + 2 > len(picture):
        return False
    rows = picture[[top - 2, top - 1, (top + bottom) // 2, bottom, bottom + 1], left:right]
    differs = np.abs(rows - rows[2].astype(float)) > BAR_CONTRAST * grey_range
    shares = differs.mean(axis=1)
    return bool(min(shares[0], shares[4]) > 0.55 and min(shares[1], shares[3]) > 0.45)


def _with_label(picture: np.ndarray, bar: Span, grey_range: float) -> Span:
    """The bar, the room for its label, and the plate that both may lie on."""
    top, bottom, left, right = bar
    text_rows = max(24, round(0.05 * max(picture.shape)))
    sideways = max(text_rows // 2, (3 * text_rows - (right - left)) // 2)
    spans = [(top - text_rows, bottom + text_rows, left - sideways, right + sideways)]
    row = max(top - 2, 0)
    ground, tolerance = float(np.median(picture[row, left:right])), JPEG_RINGING * grey_range

    def ground_about(line: np.ndarray, place: int) -> tuple[int, int]:
        first, stop = run_about(np.abs(line.astype(float) - ground) <= tolerance, place)
        return first - 3, stop + 3

    plate_left, plate_right = ground_about(picture[row], (left + right) // 2)
    if plate_right - plate_left >= right - left:
        for column in (max(left - 3, 0), min(right + 3, picture.shape[1] - 1)):
            plate_top, plate_bottom = ground_about(picture[:, column], row)
            is_low = plate_bottom - plate_top < MARGIN_SHARE * len(picture)
            if is_low and plate_right - plate_left < _LONGEST_BAR_SHARE * picture.shape[1]:
                spans.append((plate_top, plate_bottom, plate_left, plate_right))
    tops, bottoms, lefts, rights = zip(*spans, strict=True)
    return min(tops), max(bottoms), min(lefts), max(rights)


def _coloured_cells(coloured: np.ndarray) -> list[Span]:
    side = max(4, max(coloured.shape) // 256)
    cells = coloured
    for axis, length in enumerate(coloured.shape):
        cells = np.logical_or.reduceat(cells, np.arange(0, length, side), axis)
    return [
        ((row - 1) * side, (row + 2) * side, (column - 1) * side, (column + 2) * side)
        for row, column in np.argwhere(cells).tolist()
    ]
