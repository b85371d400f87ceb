"""What the user has said about one image. Places are (x, y) in the file's own pixels."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from sofcview.core.errors import InputError
from sofcview.core.lengths import check_size_nm

Point = tuple[float, float]
Polygon = tuple[Point, ...]
# Left, top, width and height.
Box = tuple[int, int, int, int]
CALIBRATION_FIELDS = ("pixel_nm", "pixel_height_nm", "scale_bar", "tilt_degrees")
STROKE_PHASES = ("pore", "darker", "brighter", "nickel", "ceramic")
_FLATTEST_TILT_DEGREES = 10
_FARTHEST_PIXEL = 1e6
_WIDEST_BRUSH_PIXELS = 2000


class BrushStroke(NamedTuple):
    """`phase` is pore, nickel or ceramic, or else the darker or the brighter solid."""

    phase: str
    points: Polygon
    radius_pixels: float = 2.0


@dataclass(frozen=True)
class ImageSetup:
    """`None` leaves the matter to the file. Lists, as from JSON, become tuples.

    `frame` is a number from 1, or a detector's name. `scale_bar` is a length in pixels and the
    same in nm, in place of `pixel_nm`. `tilt_degrees` is the angle between the beam and a FIB
    section's face, such as 52; 0 or 90 says that nothing is foreshortened. Only what lies inside
    both `crop` and `polygon`, and outside all `masks`, is analysed. `keep_marks` keeps what was
    taken for a burnt-in scale bar or text. `strokes` correct the phase map.
    """

    frame: int | str | None = None
    pixel_nm: float | None = None
    pixel_height_nm: float | None = None
    scale_bar: tuple[float, float] | None = None
    tilt_degrees: float | None = None
    crop: Box | None = None
    polygon: Polygon | None = None
    masks: tuple[Polygon, ...] = ()
    keep_marks: bool = False
    profile_line: tuple[Point, Point] | None = None
    strokes: tuple[BrushStroke, ...] = ()

    def __post_init__(self) -> None:
        tidied = {
            "scale_bar": self.scale_bar and tuple(map(float, self.scale_bar)),
            "crop": None if self.crop is None else _box(self.crop),
            "polygon": None if self.polygon is None else _points(self.polygon, 3, "polygon"),
            "masks": tuple(_points(mask, 3, "mask") for mask in self.masks),
            "profile_line": None if self.profile_line is None else _line(self.profile_line),
            "strokes": tuple(_stroke(BrushStroke(*stroke)) for stroke in self.strokes),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        if self.scale_bar is not None and self.pixel_nm is not None:
            raise InputError("Give either the pixel size or a scale bar, not both.")
        if self.scale_bar is not None and not self.scale_bar[0] >= 1:
            raise InputError("A scale bar is at least one pixel long.")
        for size_nm in (self.stated_pixel_nm, self.pixel_height_nm):
            if size_nm is not None:
                check_size_nm(size_nm, "pixel size")
        if self.tilt_degrees and not _FLATTEST_TILT_DEGREES <= self.tilt_degrees <= 90:
            allowed = f"0, or from {_FLATTEST_TILT_DEGREES} to 90°"
            raise InputError(f"The tilt is {allowed}, not {self.tilt_degrees:g}.")

    @property
    def stated_pixel_nm(self) -> float | None:
        return self.pixel_nm if self.scale_bar is None else self.scale_bar[1] / self.scale_bar[0]

    @property
    def tilt_stretch(self) -> float:
        return 1 / math.sin(math.radians(self.tilt_degrees or 90))

    def with_pixel_size(self, pixel_nm: float | None) -> "ImageSetup":
        return self if pixel_nm is None else replace(self, pixel_nm=pixel_nm, scale_bar=None)

    def for_patterns(self) -> "ImageSetup":
        """Topology has a crop and a mask of its own, and no phase map to paint."""
        return replace(self, crop=None, polygon=None, masks=(), profile_line=None, strokes=())


def _points(points: Polygon, fewest: int, what: str) -> Polygon:
    try:
        tidied = tuple((float(x), float(y)) for x, y in points)
    except (TypeError, ValueError):
        raise InputError(f"A {what} is a list of points, each an x and a y.") from None
    if len(tidied) < fewest:
        raise InputError(f"A {what} needs at least {fewest} points, not {len(tidied)}.")
    if not all(abs(value) <= _FARTHEST_PIXEL for point in tidied for value in point):
        raise InputError(f"A point of the {what} lies nowhere near the image.")
    return tidied


def _line(ends: Polygon) -> Polygon:
    tidied = _points(ends, 2, "line")
    if len(tidied) > 2 or tidied[0] == tidied[1]:
        raise InputError("A line is given by two different points.")
    return tidied


def _stroke(stroke: BrushStroke) -> BrushStroke:
    phase = str(stroke.phase).strip().lower()
    if phase not in STROKE_PHASES:
        raise InputError(
            f"A stroke paints one of {', '.join(STROKE_PHASES)}, not '{stroke.phase}'."
        )
    if not 0 < stroke.radius_pixels <= _WIDEST_BRUSH_PIXELS:
        raise InputError(f"A stroke's radius is above 0 and up to {_WIDEST_BRUSH_PIXELS} pixels.")
    return BrushStroke(phase, _points(stroke.points, 1, "stroke"), float(stroke.radius_pixels))


def _box(values: Box) -> tuple[int, ...]:
    if len(values) != 4 or min(values[:2]) < 0 or min(values[2:]) < 1:
        raise InputError("A crop is left, top, width and height in pixels.")
    return tuple(map(int, values))
