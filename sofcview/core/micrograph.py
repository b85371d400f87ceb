"""A grey image with what is known about it."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from sofcview.core.errors import InputError
from sofcview.core.estimate import Notice
from sofcview.core.image_setup import Box, ImageSetup, Point, Polygon
from sofcview.core.lengths import check_size_nm
from sofcview.core.phases import Phase

# 16,384² and its data bar.
MAX_PIXELS = 16_384 * 17_408
# Sides closer than this count as equal.
_SAME_SIDE = 0.01
_LARGEST_STRETCH = 20
_NOTABLE_TILT_DEGREES = 10


@dataclass(frozen=True, eq=False)
class Micrograph:
    """`pixels` is the file's whole picture, indexed (row, column), and larger is brighter.

    The science uses `analysed`, `excluded` and `pixel_nm`. `None` means not known.
    """

    pixels: np.ndarray
    pixel_nm: float | None = None
    name: str = "image"
    pixel_size_source: str = "given by the user"
    brighter: Phase | None = None
    simulated: bool = False
    data_bar_rows: int = 0
    # How a simulated image was made.
    origin: str = ""
    # On the pixels of `analysed`: True where the image is left out.
    excluded: np.ndarray | None = None
    detector: str | None = None
    # None also for a detector of unknown kind.
    is_backscatter: bool | None = None
    kv: float | None = None
    # A pixel's height over its width, by the file.
    pixel_aspect: float = 1.0
    stage_tilt_degrees: float | None = None
    is_tilt_corrected: bool = False
    # On `pixels`: True over burnt-in scale bars and text.
    marks: np.ndarray | None = None
    # The names of the file's pictures, and this one's number from 1.
    frames: tuple[str, ...] = ()
    frame: int = 1
    file_notices: tuple[Notice, ...] = ()
    setup: ImageSetup = field(default_factory=ImageSetup)
    # Where it was read from, and that file's `st_mtime_ns` at the time.
    file: tuple[Path, int] | None = None

    def __post_init__(self) -> None:
        if self.pixels.ndim != 2 or self.pixels.size == 0:
            raise InputError(
                f"{self.name}: an image has rows and columns, not {self.pixels.shape}."
            )
        if self.pixel_nm is not None:
            check_size_nm(self.pixel_nm, "pixel size")
        if self.pixels.dtype.kind == "f" and not np.isfinite(self.pixels).all():
            raise InputError(f"{self.name}: some pixels are not numbers (NaN or infinity).")

    @cached_property
    def box(self) -> Box:
        """The part of `pixels` that `analysed` covers."""
        rows, columns = self.pixels.shape
        left, top, width, height = self.setup.crop or (0, 0, columns, rows - self.data_bar_rows)
        if left + width > columns or top + height > rows:
            raise InputError(
                f"{self.name}: the crop {left},{top},{width},{height} reaches outside its "
                f"{columns} × {rows} pixels."
            )
        if self.setup.polygon is None:
            return left, top, width, height
        xs, ys = zip(*self.setup.polygon, strict=True)
        right, bottom = min(left + width, math.ceil(max(xs))), min(top + height, math.ceil(max(ys)))
        left, top = max(left, math.floor(min(xs))), max(top, math.floor(min(ys)))
        if right <= left or bottom <= top:
            raise InputError(f"{self.name}: the polygon lies outside the analysed picture.")
        return left, top, right - left, bottom - top

    @property
    def stretch(self) -> float:
        """How many rows of `analysed` one row of `pixels` becomes."""
        height_nm = self.setup.pixel_height_nm
        aspect = height_nm / self.pixel_nm if height_nm and self.pixel_nm else self.pixel_aspect
        stretch = aspect * self.setup.tilt_stretch
        return 1.0 if abs(stretch - 1) <= _SAME_SIDE else stretch

    @property
    def analysed_shape(self) -> tuple[int, int]:
        return max(1, round(self.box[3] * self.stretch)), self.box[2]

    @cached_property
    def analysed(self) -> np.ndarray:
        """The picture without its data bar, cropped, and with square pixels."""
        return self._on_analysed_grid(self.pixels)

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256(np.ascontiguousarray(self.analysed).data)
        if self.excluded is not None:
            digest.update(np.packbits(self.excluded).data)
        return digest.hexdigest()

    def to_analysed(self, point: Point) -> Point:
        """From a place in the file's pixels."""
        left, top, _, height = self.box
        return point[0] - left, (point[1] - top) * self.analysed_shape[0] / height

    def with_pixel_size(self, pixel_nm: float | None) -> "Micrograph":
        """The user's pixel size, if there is one, in place of the file's."""
        if pixel_nm is None:
            return self
        return self.with_setup(self.setup.with_pixel_size(pixel_nm))

    def with_setup(self, setup: ImageSetup) -> "Micrograph":
        """Calibrated, cropped and masked as the user said. The frame is chosen on reading."""
        pixel_nm, source = self.pixel_nm, self.pixel_size_source
        if setup.stated_pixel_nm is not None:
            pixel_nm = setup.stated_pixel_nm
            source = "given by the user" if setup.scale_bar is None else "measured on a scale bar"
        result = replace(self, setup=setup, pixel_nm=pixel_nm, pixel_size_source=source)
        result._require_sensible_stretch()
        if self.excluded is not None and result.layout == self.layout:
            return result
        if self.excluded is not None and not self._has_own_exclusions:
            raise InputError(f"{self.name}: it came with its own mask, so it cannot be set up.")
        return replace(result, excluded=result._exclusions())

    @property
    def layout(self) -> tuple:
        """Of one file, images with the same layout have the same `analysed` and `excluded`."""
        setup = self.setup
        regions = setup.polygon, setup.masks, setup.keep_marks
        return self.frame, self.box, self.analysed_shape, regions

    @property
    def left_out_marks(self) -> np.ndarray | None:
        return None if self.setup.keep_marks else self.marks

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What the user should know about how the image was read."""
        found = {notice.name: notice.message for notice in self.file_notices}
        if self.setup.stated_pixel_nm is not None:
            found.pop("unusable_calibration", None)
            found.pop("resolution_tag_ignored", None)
        if len(self.frames) > 1 and self.setup.frame is None:
            name = self.frames[self.frame - 1]
            found["default_frame"] = f"it holds {len(self.frames)} pictures, and “{name}” is used."
        if self.left_out_marks is not None:
            found["marks_left_out"] = "a scale bar, text or mask drawn on the picture is left out."
        if (bar_rows := sum(self.box[1::2]) - (len(self.pixels) - self.data_bar_rows)) > 0:
            found["data_bar_in_crop"] = f"the crop takes in {bar_rows} rows of the data bar."
        if self.is_tilt_corrected and self.setup.tilt_stretch > 1:
            found["tilt_corrected_twice"] = "the microscope has already corrected it for tilt."
        return tuple(Notice(name, f"{self.name}: {text}") for name, text in found.items())

    @property
    def objections(self) -> tuple[Notice, ...]:
        """The file cannot say whether a tilted stage shows a FIB section or a tilted holder."""
        tilt = abs(self.stage_tilt_degrees or 0)
        is_settled = self.setup.tilt_degrees is not None or self.is_tilt_corrected
        if is_settled or tilt < _NOTABLE_TILT_DEGREES or self.stretch != 1:
            return ()
        message = (
            f"{self.name}: the stage was tilted by {tilt:.0f}°, which foreshortens the picture. "
            f"Set the tilt (--tilt) to {tilt:.0f} for a FIB section, or to 0 if the surface faced "
            "the beam."
        )
        return (Notice("tilt_not_stated", message),)

    def require_content(self) -> None:
        if self.analysed.min() == self.analysed.max():
            raise InputError(f"{self.name}: the image is blank; every pixel has the same value.")

    def _require_sensible_stretch(self) -> None:
        if self.setup.pixel_height_nm is not None and self.pixel_nm is None:
            raise InputError(f"{self.name}: a pixel's height is of no use without its width.")
        is_too_large = math.prod(self.analysed_shape) > max(MAX_PIXELS, self.pixels.size)
        if is_too_large or not 1 / _LARGEST_STRETCH <= self.stretch <= _LARGEST_STRETCH:
            raise InputError(
                f"{self.name}: its pixels are {self.stretch:.3g} times as high as wide, which "
                f"is past the limit of {_LARGEST_STRETCH} times, or of 16,384² square pixels."
            )

    @property
    def _has_own_exclusions(self) -> bool:
        return self.left_out_marks is not None or bool(self.setup.polygon or self.setup.masks)

    def _exclusions(self) -> np.ndarray | None:
        if not self._has_own_exclusions:
            return None
        setup = self.setup
        drawing = Image.new("L", self.analysed_shape[::-1], setup.polygon is not None)

        def fill(polygon: Polygon, value: int) -> None:
            # Pillow puts whole numbers at the pixels' centres.
            corners = [(round(x - 0.5), round(y - 0.5)) for x, y in map(self.to_analysed, polygon)]
            ImageDraw.Draw(drawing).polygon(corners, value)

        if setup.polygon is not None:
            fill(setup.polygon, 0)
        for mask in setup.masks:
            fill(mask, 1)
        excluded = np.array(drawing).view(bool)
        if self.left_out_marks is not None:
            excluded |= self._on_analysed_grid(self.left_out_marks)
        if excluded.all():
            raise InputError(f"{self.name}: the masks leave nothing to analyse.")
        return excluded if excluded.any() else None

    def _on_analysed_grid(self, values: np.ndarray) -> np.ndarray:
        left, top, width, height = self.box
        cropped = values[top : top + height, left : left + width]
        if cropped.shape == self.analysed_shape:
            return cropped
        rows = self.analysed_shape[0]
        if cropped.dtype in (bool, np.uint8) and cropped.max() < len(Phase):
            # A mask or phase labels, which cannot be averaged.
            return cropped[((np.arange(rows) + 0.5) * height / rows).astype(int)]
        image = Image.fromarray(cropped.astype(np.float32))
        resized = np.asarray(image.resize((width, rows), Image.Resampling.BICUBIC))
        return resized.clip(float(cropped.min()), float(cropped.max()))
