"""All that is measured on one phase of one pattern before any scale is chosen."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.topology import edges, stripes
from sofcview.topology.diagrams import Diagram, diagrams_of
from sofcview.topology.distance import distance_between_pixels, distance_to_boundary
from sofcview.topology.pattern import Pattern
from sofcview.topology.regions import Landscape
from sofcview.topology.settings import TopologySettings
from sofcview.topology.stripes import WidthFit


@dataclass(frozen=True, eq=False)
class Survey:
    """It holds no picture, so a study can keep hundreds."""

    diagrams: tuple[Diagram, Diagram]
    pixel: float
    unit: str
    feature_size: float
    width: WidthFit | None
    length: float
    area_share: float
    domains_per_px: float
    rings_per_px: float
    # How far each diagram's pairs are from the image's edge and from the mask.
    clearances_px: tuple[np.ndarray, np.ndarray]
    # At n, the number of pixels with a clearance over n.
    clear_area_px: np.ndarray
    # As `edges.arc_weights` gives them. The paper's preset has none.
    arc_weights: np.ndarray | None = None

    @property
    def area(self) -> float:
        return float(self.clear_area_px[0]) * self.pixel**2


def counts_whole_pixels(pattern: Pattern, settings: TopologySettings) -> bool:
    """A grey image tells where between two pixels the boundary lies; the paper ignores that."""
    return pattern.binarisation is None or settings.literal


def signed_distance_px(pattern: Pattern, phase: str, settings: TopologySettings) -> np.ndarray:
    if settings.literal and pattern.unit != "nm":
        raise InputError(
            f"{pattern.micrograph.name}: the paper's values are in nm, so its preset needs the "
            "pixel size."
        )
    whole_pixels = counts_whole_pixels(pattern, settings)
    measure = distance_between_pixels if whole_pixels else distance_to_boundary
    return measure(pattern.field(phase), pattern.valid)


def survey(
    pattern: Pattern,
    phase: str,
    settings: TopologySettings,
    progress: Progress = SILENT,
    distance_px: np.ndarray | None = None,
) -> Survey:
    """`distance_px` saves computing the signed distance, where the caller has it."""
    valid, pixel = pattern.valid, pattern.pixel
    if distance_px is None:
        distance_px = signed_distance_px(pattern, phase, settings)
    zeroth, first = diagrams_of(distance_px, valid, pixel, settings.engine, progress)
    inside = distance_px < 0 if valid is None else (distance_px < 0) & valid
    labels, _ = ndimage.label(inside)
    clearance_px = edges.clearance_px(inside.shape, valid)
    clearances_px = (
        clearance_px[zeroth.rows, zeroth.columns],
        clearance_px[first.rows, first.columns],
    )
    points = stripes.births_near_the_diagonal(zeroth, pixel)
    size, arc_weights = stripes.feature_size_px(pattern.field(phase), valid) * pixel, None
    if not settings.literal:
        # By the image's own scales, so that those chosen later need no picture.
        floor = TopologySettings().scales(size, pixel, pattern.unit).lifetime_floor
        arc_weights = edges.arc_weights(first, Landscape(distance_px, valid, pixel), size, floor)
        if pattern.binarisation is None:
            # Between pixel centres, twice the birth overstates a width by up to a pixel.
            distance_px = distance_to_boundary(pattern.field(phase), valid)
        more = stripes.middle_line_points(distance_px)
        points = np.concatenate([points[0], more[0]]), np.concatenate([points[1], more[1]])
    return Survey(
        (zeroth, first),
        pixel,
        pattern.unit,
        size,
        *stripes.measure_stripes(points, distance_px, clearance_px, labels, pixel),
        int(inside.sum()) / pattern.area_px,
        *edges.domains_and_rings_per_px(inside, labels, valid),
        clearances_px,
        inside.size - np.bincount(clearance_px.ravel()).cumsum()[:-1],
        arc_weights,
    )
