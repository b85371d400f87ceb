"""Which images show a field that another has shown already, however they were saved or turned."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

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
_ROUGH_MARGIN = 0.7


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
    sketches = [_Sketch(*pair) for pair in cells]
    order = sorted(range(len(sections)), key=lambda index: -cells[index][1].sum())

    def largest(index: int) -> Overlap | None:
        views = [
            _Sketch(*(np.rot90(layer[::way], turns) for layer in cells[index]))
            for way in (1, -1)
            for turns in range(4)
        ]
        found = [
            Overlap(other, 1.0)
            if sections[other].micrograph.checksum == sections[index].micrograph.checksum
            else Overlap(other, max(view.share_within(sketches[other]) for view in views))
            for other in order[: order.index(index)]
        ]
        return max((each for each in found if each.share), key=lambda o: o.share, default=None)

    return parallel_map(largest, range(len(sections)))


def _cells(section: Section, cell_nm: float) -> tuple[np.ndarray, np.ndarray]:
    """The phase map's detail in each cell, and which cells are not excluded."""
    classes, excluded = section.segmentation.classes, section.micrograph.excluded
    rows, columns = (max(round(side * section.pixel_nm / cell_nm), 1) for side in classes.shape)

    def shrunk(levels: np.ndarray) -> np.ndarray:
        return np.array(Image.fromarray(levels).resize((columns, rows), Image.Resampling.BOX), "f4")

    cells, seen = shrunk(classes * np.uint8(127)), np.ones((rows, columns), bool)
    if excluded is not None:
        hidden = shrunk(excluded * np.uint8(255))
        seen = hidden <= max(hidden.min(), 64)
        cells[~seen] = cells[seen].mean()
    narrow, wide = (ndimage.gaussian_filter(cells, blur) for blur in _BLURS_CELLS)
    return (narrow - wide) * seen, seen


def _by_shift(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return fft.irfft2(first * second.conj(), _PADDED)


@dataclass(frozen=True)
class _Extent:
    """Which cells a field covers. Most fields of a sample cover the same ones."""

    key: tuple[tuple[int, ...], bytes]
    cell_count: int = field(compare=False)
    spectrum: np.ndarray = field(compare=False)


@lru_cache(maxsize=16)
def _common_cells(own: _Extent, other: _Extent) -> tuple[np.ndarray, np.ndarray]:
    """By shift: their number, and one over its root, or 0 where they are too few to count."""
    common = _by_shift(own.spectrum, other.spectrum).round().clip(0)
    return common, (common >= _SMALLEST_SHARE * own.cell_count) / np.sqrt(np.maximum(common, 1))


class _Sketch:
    def __init__(self, cells: np.ndarray, seen: np.ndarray) -> None:
        self.spectrum, self.squares, extent = (
            fft.rfft2(each, _PADDED) for each in (cells, cells**2, seen.astype(np.float32))
        )
        self.extent = _Extent((seen.shape, seen.tobytes()), int(seen.sum()), extent)
        self.spread = max(float(cells[seen].std()), 1e-9)
        own = _by_shift(self.spectrum, self.spectrum)
        # Half of the sum is the noise of the estimate, since it runs over every shift.
        self.cells_per_feature = max(np.sum((own / max(own[0, 0], 1e-9)) ** 2) / 2, 1.0)

    def share_within(self, other: "_Sketch") -> float:
        """At the shift where they agree best, or 0 if they agree nowhere."""
        common, weights = _common_cells(self.extent, other.extent)
        products = _by_shift(self.spectrum, other.spectrum)
        cells_per_feature = np.sqrt(self.cells_per_feature * other.cells_per_feature)
        # Taking the contrast to be the same everywhere rules out most pairs at little cost.
        rough = (products * weights).max() / (self.spread * other.spread * cells_per_feature**0.5)
        if rough < _ROUGH_MARGIN * _LOWEST_SIGNIFICANCE:
            return 0.0
        powers = _by_shift(self.squares, other.extent.spectrum) * _by_shift(
            self.extent.spectrum, other.squares
        )
        correlation = products / np.sqrt(np.maximum(powers, 1))
        correlation[(weights == 0) | (correlation < _LOWEST_CORRELATION)] = 0
        significance = correlation * np.sqrt(common / cells_per_feature)
        if significance.max() < _LOWEST_SIGNIFICANCE:
            return 0.0
        return float(common.flat[significance.argmax()] / self.extent.cell_count)
