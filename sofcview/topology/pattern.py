"""A micrograph cropped, masked and split into its two phases."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from sofcview.core.errors import InputError
from sofcview.core.image_setup import Box
from sofcview.core.micrograph import Micrograph
from sofcview.topology.binarise import Binarisation, binarise, field_of_two_levels
from sofcview.topology.settings import Preparation, Region

SMALLEST_SIDE_PX = 8
LARGEST_SIDE_PX = 6144
_SAME_PIXEL_SIZE = 0.005
_NARROWEST_RELIABLE_PX = 3
_WIDEST_FRAME_PX = 4


@dataclass(frozen=True, eq=False)
class Pattern:
    micrograph: Micrograph
    # Left, top, width and height of the part of the micrograph that the arrays cover.
    crop: tuple[int, ...]
    grey: np.ndarray
    # Negative in the dark phase, positive in the bright, and never zero.
    level: np.ndarray
    # False under the mask.
    valid: np.ndarray | None
    # The side of the arrays' pixels.
    pixel: float
    unit: str
    # `None` for a two-level image taken as it is.
    binarisation: Binarisation | None

    def field(self, phase: str) -> np.ndarray:
        """Negative inside `phase`."""
        return self.level if phase == "dark" else -self.level

    @property
    def area_px(self) -> int:
        return self.level.size if self.valid is None else int(self.valid.sum())

    def pieces(self, per_side: int) -> list["Pattern"]:
        """Equal pieces, row by row. They keep the whole pattern's `crop`."""
        rows, columns = (side // per_side for side in self.level.shape)
        pieces = []
        for row, column in np.ndindex(per_side, per_side):
            cut = np.s_[row * rows : (row + 1) * rows, column * columns : (column + 1) * columns]
            valid = None if self.valid is None or self.valid[cut].all() else self.valid[cut]
            pieces.append(replace(self, grey=self.grey[cut], level=self.level[cut], valid=valid))
        return pieces

    def coarsened(self, zoom: float) -> "Pattern":
        """The same boundary, placed between fewer pixels."""
        shape = (round(len(self.level) * zoom), round(self.level.shape[1] * zoom))
        level = _resampled(self.level, shape)
        return replace(
            self,
            grey=_resampled(self.grey, shape),
            level=np.where(level == 0, np.float32(1e-6), level),
            valid=None if self.valid is None else _resampled(self.valid, shape) > 0.99,
            pixel=self.pixel / zoom,
        )

    def has_both_phases(self) -> bool:
        seen = self.level if self.valid is None else self.level[self.valid]
        return bool(seen.size and seen.min() < 0 < seen.max())

    def notices(self, width: float | None) -> dict[str, str]:
        """By name. `width` is the stripe width that was measured on it."""
        micrograph = self.micrograph
        name = micrograph.name
        found = {each.name: each.message for each in micrograph.notices + micrograph.objections}
        if self.unit == "px":
            found["no_pixel_size"] = f"{name}: the pixel size is unknown, so lengths are in pixels."
        if self.binarisation is not None and _has_two_levels(self.grey):
            found["two_levels"] = (
                f"{name} has two grey levels and was smoothed like any image; the binary option "
                "takes it as it is."
            )
        if self.binarisation is not None and not self.binarisation.has_pattern:
            found["no_pattern"] = f"{name} shows little but noise; check its binarisation."
        elif width is not None and width < _NARROWEST_RELIABLE_PX * self.pixel:
            found["coarse_pixels"] = (
                f"{name}: the stripes are under {_NARROWEST_RELIABLE_PX} pixels wide, too few for "
                "reliable counts."
            )
        return found


def for_pattern(micrograph: Micrograph) -> Micrograph:
    """A drawing's blank rows are no data bar."""
    is_drawing = micrograph.data_bar_rows and _has_two_levels(micrograph.pixels)
    return replace(micrograph, data_bar_rows=0) if is_drawing else micrograph


def prepare(
    micrograph: Micrograph,
    preparation: Preparation,
    region: Region | None = None,
    pixel_nm: float | None = None,
) -> Pattern:
    """With `pixel_nm`, the image is first resampled to that pixel size."""
    name, region = micrograph.name, region or Region()
    micrograph = for_pattern(micrograph)
    if region.crop is not None:
        micrograph = micrograph.with_setup(replace(micrograph.setup, crop=region.crop))
    crop = _inside_frame(micrograph)
    cut = _cut(crop)
    grey, valid = micrograph.pixels[cut], _unmasked(micrograph, region.mask, cut)
    zoom = (micrograph.pixel_nm or 1) / (pixel_nm or micrograph.pixel_nm or 1)
    zoom = 1.0 if abs(zoom - 1) < _SAME_PIXEL_SIZE else zoom
    shape = (round(crop[3] * zoom * micrograph.stretch), round(crop[2] * zoom))
    _check_size(name, shape)
    seen = grey if valid is None else grey[valid]
    if seen.min() == seen.max():
        raise InputError(f"{name}: only one phase; every pixel has the same value.")
    if preparation.binary and not _has_two_levels(seen):
        raise InputError(
            f"{name}: a binary image has two grey levels, but this has {len(np.unique(seen))}."
        )

    binarisation = None
    if preparation.binary:
        level = _resampled(field_of_two_levels(grey > seen.min(), valid), shape)
        level[level == 0] = 1e-6
    grey = _resampled(grey, shape)
    valid = None if valid is None else _resampled(valid, shape) > 0.99
    if not preparation.binary:
        level, binarisation = binarise(grey, valid, preparation)
    pixel, unit = (micrograph.pixel_nm or 1) / zoom, "px" if micrograph.pixel_nm is None else "nm"
    pattern = Pattern(micrograph, crop, grey, level, valid, pixel, unit, binarisation)
    if not pattern.has_both_phases():
        is_noise = binarisation is not None and not binarisation.has_pattern
        cause = (
            "it shows little but noise" if is_noise else "use less denoising or another threshold"
        )
        raise InputError(f"{name}: only one phase is left; {cause}.")
    return pattern


def _cut(box: Box) -> tuple[slice, slice]:
    left, top, width, height = box
    return slice(top, top + height), slice(left, left + width)


def _inside_frame(micrograph: Micrograph) -> Box:
    """A line round an exported picture would close every stripe that ends there into a ring."""
    left, top, width, height = micrograph.box
    grey, reach = micrograph.pixels[_cut(micrograph.box)], _WIDEST_FRAME_PX + 1
    # The number of lines of the corner's grey; or 0, if there are more than a frame has.
    above, below, before, after = [
        int((side[:reach] == grey[0, 0]).all(axis=1).argmin())
        for side in (grey, grey[::-1], grey.T, grey.T[::-1])
    ]
    # The lowest line may have gone with the data bar.
    if not (above and before and after) or _has_two_levels(grey):
        return micrograph.box
    return left + before, top + above, width - before - after, height - above - below


def _has_two_levels(pixels: np.ndarray) -> bool:
    return bool(((pixels == pixels.min()) | (pixels == pixels.max())).all())


def _unmasked(
    micrograph: Micrograph, mask: np.ndarray | None, cut: tuple[slice, ...]
) -> np.ndarray | None:
    rows, columns = micrograph.pixels.shape
    valid = np.ones((rows, columns), bool)
    if (excluded := micrograph.excluded) is not None:
        height = micrograph.box[3]
        valid[_cut(micrograph.box)] = ~excluded[np.arange(height) * len(excluded) // height]
    valid = valid[cut]
    if mask is not None:
        if mask.shape == (rows - micrograph.data_bar_rows, columns):
            mask = np.pad(mask, ((0, micrograph.data_bar_rows), (0, 0)))
        if mask.shape != (rows, columns):
            sides = " × ".join(map(str, mask.shape[::-1]))
            raise InputError(
                f"{micrograph.name}: it has {columns} × {rows} pixels, its mask {sides}."
            )
        valid &= mask[cut] == 0
    if valid.all():
        return None
    if valid.sum() < SMALLEST_SIDE_PX**2:
        raise InputError(f"{micrograph.name}: the mask leaves next to nothing to analyse.")
    return valid


def _check_size(name: str, shape: tuple[int, int]) -> None:
    size = f"{name}: {shape[1]} × {shape[0]} pixels"
    if min(shape) < SMALLEST_SIDE_PX:
        raise InputError(f"{size} is too small; each side needs {SMALLEST_SIDE_PX}.")
    if shape[0] * shape[1] > LARGEST_SIDE_PX**2 or max(shape) > 16_384:
        raise InputError(f"{size} is over the limit of {LARGEST_SIDE_PX:,}² for diagrams; crop it.")


def _resampled(pixels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if pixels.shape == shape:
        return pixels
    image = Image.fromarray(pixels.astype(np.float32))
    return np.array(image.resize(shape[::-1], Image.Resampling.BICUBIC))
