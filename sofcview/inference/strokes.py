"""A brush stroke on the phase map, and the pixels that it covers."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from sofcview.core.errors import InputError
from sofcview.inference.network_io import CLASSES


@dataclass(frozen=True)
class Stroke:
    # Pore 0, darker solid 1, brighter solid 2.
    painted_class: int
    # (x, y) in pixels of the analysed image, whose first pixel spans 0 to 1.
    points: tuple[tuple[float, float], ...]
    radius_pixels: float = 2.0

    def __post_init__(self) -> None:
        if self.painted_class not in range(CLASSES):
            raise InputError("A stroke paints 0 (pore), 1 (darker solid) or 2 (brighter solid).")
        if not (self.points and all(len(point) == 2 for point in self.points)):
            raise InputError("A stroke needs at least one point, and each point an x and a y.")
        if not (np.isfinite(self.points).all() and 0 < self.radius_pixels < np.inf):
            raise InputError("A stroke's points must be numbers, and its radius above zero.")

    def footprint(
        self, shape: tuple[int, ...], binning: int, margin: int = 0
    ) -> tuple[tuple[slice, slice], np.ndarray]:
        """A window of an image of this shape and binning, and what is painted in that window."""
        points, radius = np.divide(self.points, binning), self.radius_pixels / binning
        reach, limits = radius + margin + 1, shape[::-1]
        left, top = np.clip(points.min(axis=0) - reach, 0, limits).astype(int).tolist()
        right, bottom = np.clip(points.max(axis=0) + reach, 0, limits).astype(int).tolist()
        canvas = Image.new("1", (right - left, bottom - top))
        brush, path = ImageDraw.Draw(canvas), (points - (left, top)).tolist()
        brush.line([*map(tuple, path)], 1, max(round(2 * radius), 1))
        for x, y in path:
            brush.circle((x, y), max(radius - 0.5, 0), 1)
            brush.point((x, y), 1)
        return (slice(top, bottom), slice(left, right)), np.array(canvas).reshape(canvas.size[::-1])
