"""Which images show a field that another has shown already, however they were saved or turned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import fft, ndimage

from sofcview.core.threads import parallel_map
from sofcview.inference.section import Section

_CELLS_ACROSS = 96
_PADDED = (2 * _CELLS_ACROSS,) * 2
# The narrow blur forgives a shift of half a cell. Taking out the wide one removes the gradients
# that different fields of one electrode have in common.
_BLURS_CELLS = (0.8, 2.5)
_SMALLEST_SHARE = 0.15
_LOWEST_CORRELATION = 0.55
# In standard deviations of the correlation between unrelated fields.
_LOWEST_SIGNIFICANCE = 7.0


@dataclass(frozen=True)
class Overlap:
    other: int
    # Of the field that has this overlap.
    share: float


def find_overlaps(sections: Sequence[Section]) -> list[Overlap | None]:
    """For each section, its largest overlap with one that is larger, or as large and earlier."""
    if len(sections) == 1:
        return [None]
    sizes_nm = [np.multiply(s.segmentation.classes.shape, s.pixel_nm) for s in sections]
    cell_nm = float(np.max(sizes_nm)) / _CELLS_ACROSS
    cells = [_cells(section, cell_nm) for section in sections]
    sketches = list(map(_Sketch, cells))
    order = sorted(range(len(sections)), key=lambda index: -sizes_nm[index].prod())

    def largest(index: int) -> Overlap | None:
        views = [_Sketch(np.rot90(cells[index][::way], k)) for way in (1, -1) for k in range(4)]
        found = [
            Overlap(other, 1.0)
            if sections[other].micrograph.checksum == sections[index].micrograph.checksum
            else Overlap(other, max(view.share_within(sketches[other]) for view in views))
            for other in order[: order.index(index)]
        ]
        return max((each for each in found if each.share), key=lambda o: o.share, default=None)

    return parallel_map(largest, range(len(sections)))


def _cells(section: Section, cell_nm: float) -> np.ndarray:
    classes = section.segmentation.classes
    rows, columns = (max(round(side * section.pixel_nm / cell_nm), 1) for side in classes.shape)
    shrunk = Image.fromarray(classes * np.uint8(127)).resize((columns, rows), Image.Resampling.BOX)
    narrow, wide = (
        ndimage.gaussian_filter(np.asarray(shrunk, np.float32), blur) for blur in _BLURS_CELLS
    )
    return narrow - wide


class _Sketch:
    def __init__(self, cells: np.ndarray) -> None:
        self.shape = cells.shape
        self.spectrum, self.squares, self.extent = (
            fft.rfft2(each, _PADDED) for each in (cells, cells**2, np.ones_like(cells))
        )
        own = fft.irfft2(np.abs(self.spectrum) ** 2, _PADDED)
        # Half of the sum is the noise of the estimate, since it runs over every shift.
        self.cells_per_feature = max(np.sum((own / max(own[0, 0], 1e-9)) ** 2) / 2, 1.0)

    def share_within(self, other: "_Sketch") -> float:
        """At the shift where they agree best, or 0 if they agree nowhere."""

        def by_shift(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return fft.irfft2(first * second.conj(), _PADDED)

        common = by_shift(self.extent, other.extent).round().clip(0)
        powers = by_shift(self.squares, other.extent) * by_shift(self.extent, other.squares)
        correlation = by_shift(self.spectrum, other.spectrum) / np.sqrt(np.maximum(powers, 1))
        share = common / np.prod(self.shape)
        correlation[(share < _SMALLEST_SHARE) | (correlation < _LOWEST_CORRELATION)] = 0
        features = common / np.sqrt(self.cells_per_feature * other.cells_per_feature)
        significance = correlation * np.sqrt(features)
        if significance.max() < _LOWEST_SIGNIFICANCE:
            return 0.0
        return float(share.flat[significance.argmax()])
