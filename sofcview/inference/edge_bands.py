"""Finding electrolyte or resin along an edge: a strip too pure to be anode by chance."""

from dataclasses import dataclass
from itertools import product

import numpy as np

# The edge that each number of quarter turns brings to the top.
_EDGES = ("top", "right", "bottom", "left")
_DEPTH_SHARES = (0.04, 0.06, 0.09, 0.13, 0.2, 0.3, 0.45)
# A slanting layer covers only part of an edge.
_SPAN_SHARES = ((0, 1), (0, 0.5), (0.5, 1))
_SMALLEST_AREA_SHARE = 0.015
# An electrolyte has a few closed pores. At this share of the anode's, a strip counts for nothing.
_MOST_IMPURITY = 0.2
_FEWEST_MISSING_GRAINS = 11
_LONGEST_SIDE = 800
# Nearer pairs would count rough edges as grains.
_LAG_PIXELS = 4


@dataclass(frozen=True)
class EdgeBand:
    edge: str
    # Otherwise it is solid.
    is_pore: bool
    # How many grains of the other kind an anode would have had there.
    missing_grains: float


def find_edge_band(classes: np.ndarray, excluded: np.ndarray | None) -> EdgeBand | None:
    grid = (slice(None, None, -(-max(classes.shape) // _LONGEST_SIDE)),) * 2
    seen = np.ones_like(classes[grid], bool) if excluded is None else ~excluded[grid]
    pores, crossings = seen & (classes[grid] == 0), np.zeros_like(seen)
    above, below = slice(None, -_LAG_PIXELS), slice(_LAG_PIXELS, None)
    crossings[below] = seen[above] & seen[below] & (pores[above] != pores[below])
    layers = np.array([seen, pores, crossings])
    totals, bands = _counts(layers), []
    for turns, depth, (start, stop) in product(range(4), _DEPTH_SHARES, _SPAN_SHARES):
        turned = np.rot90(layers, turns, (1, 2))
        rows, columns = turned.shape[1:]
        strip = _counts(turned[:, : int(depth * rows), int(start * columns) : int(stop * columns)])
        rest = totals - strip
        if strip[0] >= _SMALLEST_AREA_SHARE * totals[0] and 0 < rest[1] < rest[0]:
            is_pore, grains = _missing_grains(strip, rest, (stop - start) * columns)
            # One large grain can fill half an edge.
            bands.append(EdgeBand(_EDGES[turns], is_pore, grains * (stop - start) ** 0.5))
    clear = [band for band in bands if band.missing_grains >= _FEWEST_MISSING_GRAINS]
    return max(clear, key=lambda band: band.missing_grains, default=None)


def _counts(layers: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(layer) for layer in layers])


def _missing_grains(strip: np.ndarray, rest: np.ndarray, length: float) -> tuple[bool, float]:
    """From the pixels, pores and crossings in and outside a strip. First, whether it is pore."""
    porosities = np.array([strip[1] / strip[0], rest[1] / rest[0]])
    is_pore = bool(porosities[0] > porosities[1])
    other_in_strip, other = 1 - porosities if is_pore else porosities
    entries_per_pixel = rest[2] / rest[0] / (2 * _LAG_PIXELS)
    # Those that a line along the edge would meet, and those that lie deeper.
    grains = length * entries_per_pixel / (1 - other)
    grains *= 1 + strip[0] / length * entries_per_pixel / other
    return is_pore, float(grains * (1 - other_in_strip / other / _MOST_IMPURITY))
