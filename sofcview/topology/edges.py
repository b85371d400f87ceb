"""Counting per area without the bias that the image's edge, or a mask's, would bring."""

import numpy as np
from scipy import ndimage

from sofcview.topology.diagrams import EIGHT_NEIGHBOURS, Diagram
from sofcview.topology.distance import distance_between_pixels
from sofcview.topology.regions import Landscape

# Pairs this many feature sizes from an edge are no longer changed by it.
GUARD_FEATURE_SIZES = 1.5
# One shape that only just fits would otherwise stand for hundreds.
_LARGEST_WEIGHT = 4
_TRIED_PLACES_PER_SIDE = 32


def clearance_px(shape: tuple[int, ...], valid: np.ndarray | None) -> np.ndarray:
    """Each pixel's distance from the nearest that is outside the image or under the mask."""
    down, across = (np.minimum(np.arange(side), np.arange(side)[::-1]) + 1 for side in shape)
    to_edge = np.minimum(down[:, None].astype(np.uint16), across.astype(np.uint16))
    if valid is None:
        return to_edge
    to_mask = distance_between_pixels(np.where(valid, np.float32(1), np.float32(-1)), None)
    return np.clip(to_mask, 0, to_edge).astype(np.uint16)


def arc_weights(
    first: Diagram, landscape: Landscape, feature_size: float, floor: float
) -> np.ndarray:
    """For each pair, how many it stands for, by the rule of Miles and Lantuéjoul.

    An arc outlives the floor only if all of it that lies within the floor of its widest point is in
    the image. Among long stripes that is a whole channel, which fits in fewer places than a point.
    """
    sides = np.array(landscape.distance_px.shape)
    guard_px = min(round(GUARD_FEATURE_SIZES * feature_size / landscape.pixel), sides.min() // 4)
    could_count = (first.births > 0) & (first.lifetimes > floor / 2)
    margins = np.maximum(landscape.reaches_px(first.only(could_count), floor) + 1, guard_px)
    shares = ((sides - margins[:, ::2] - margins[:, 1::2]) / (sides - 2 * guard_px)).clip(0)
    weights = np.ones(len(first), np.float32)
    weights[could_count] = 1 / np.maximum(shares.prod(axis=1), 1 / _LARGEST_WEIGHT)
    return weights


def domains_and_rings_per_px(
    inside: np.ndarray, labels: np.ndarray, valid: np.ndarray | None
) -> tuple[float, float]:
    """Their difference is the Euler number, which is a local sum and so needs no correction.

    Only the rarer of the two has to be counted, and those tend to be small enough to be seen whole.
    """
    euler = _euler_number_per_px(inside, valid)
    if euler < 0:
        domains = _whole_shapes_per_px(labels, valid)
        return domains, domains - euler
    holes, _ = ndimage.label(~inside if valid is None else ~inside & valid, EIGHT_NEIGHBOURS)
    rings = _whole_shapes_per_px(holes, valid)
    return rings + euler, rings


def _euler_number_per_px(inside: np.ndarray, valid: np.ndarray | None) -> float:
    """From the convex and concave corners in all squares of four pixels."""

    def corners(image: np.ndarray) -> list[np.ndarray]:
        return [image[:-1, :-1], image[:-1, 1:], image[1:, :-1], image[1:, 1:]]

    a, b, c, d = corners(inside.view(np.int8))
    filled = a + b + c + d
    quarters = (filled == 1).view(np.int8) - (filled == 3) + np.int8(2) * ((filled == 2) & (a == d))
    if valid is not None:
        quarters = quarters[np.logical_and.reduce(corners(valid))]
    return float(quarters.sum()) / 4 / max(quarters.size, 1)


def _whole_shapes_per_px(labels: np.ndarray, valid: np.ndarray | None) -> float:
    """Miles and Lantuéjoul's rule: each counts over the area in which it could be seen whole."""
    rows, columns = labels.shape
    masked = None if valid is None else np.pad((~valid).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    least_places = (labels.size if valid is None else valid.sum()) / _LARGEST_WEIGHT

    def is_clear(top: np.ndarray, left: np.ndarray, height: int, width: int) -> np.ndarray:
        assert masked is not None
        bottom, right = top + height, left + width
        return (
            masked[bottom, right] + masked[top, left] == masked[top, right] + masked[bottom, left]
        )

    density = 0.0
    for down, across in ndimage.find_objects(labels):
        top, left = down.start - 1, across.start - 1
        height, width = down.stop + 1 - top, across.stop + 1 - left
        if min(top, left) < 0 or top + height > rows or left + width > columns:
            continue
        places = (rows - height + 1) * (columns - width + 1)
        if masked is not None:
            if not is_clear(top, left, height, width):
                continue
            steps = (np.arange(_TRIED_PLACES_PER_SIDE) + 0.5) / _TRIED_PLACES_PER_SIDE
            tops, lefts = ((steps * room).astype(int) for room in (rows - height, columns - width))
            places *= is_clear(tops[:, None], lefts, height, width).mean()
        density += 1 / max(places, least_places)
    return float(density)
