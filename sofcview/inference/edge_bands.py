"""Finding electrolyte or resin along an edge: a strip too even to be anode by chance."""

from dataclasses import dataclass
from itertools import product

import numpy as np

# The edge that each number of quarter turns brings to the top.
_EDGES = ("top", "right", "bottom", "left")
_DEPTH_SHARES = (0.04, 0.08, 0.16, 0.32)
# A slanting layer covers only part of an edge.
_SPAN_SHARES = ((0, 1), (0, 0.5), (0.5, 1))
_SMALLEST_AREA_SHARE = 0.015
# Of the other kind's share elsewhere. An electrolyte has a few closed pores.
_IMPURITY = 0.12
_FEWEST_MISSING_GRAINS = 25
_LONGEST_SIDE = 1200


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
    pores = seen & (classes[grid] == 0)
    crossings = np.zeros_like(seen)
    crossings[1:] = seen[1:] & seen[:-1] & (pores[1:] != pores[:-1])
    layers = np.array([seen, pores, crossings])
    totals, bands = _counts(layers), []
    for turns, depth, (start, stop) in product(range(4), _DEPTH_SHARES, _SPAN_SHARES):
        turned = np.rot90(layers, turns, (1, 2))
        rows, columns = turned.shape[1:]
        strip = _counts(turned[:, : int(depth * rows), int(start * columns) : int(stop * columns)])
        rest = totals - strip
        if strip[0] < _SMALLEST_AREA_SHARE * totals[0] or not 0 < rest[1] < rest[0]:
            continue
        porosity, strip_porosity, crossing_rate = (
            rest[1] / rest[0],
            strip[1] / strip[0],
            rest[2] / rest[0],
        )
        for is_pore, own, other, other_in_strip in (
            (False, 1 - porosity, porosity, strip_porosity),
            (True, porosity, 1 - porosity, 1 - strip_porosity),
        ):
            if other_in_strip < _IMPURITY * other:
                # Grains that reach into the strip, by the mean chords of both kinds.
                length = (stop - start) * columns
                per_pixel = crossing_rate / (2 * own)
                reach = 1 + strip[0] / length * crossing_rate / (2 * other)
                bands.append(EdgeBand(_EDGES[turns], is_pore, length * per_pixel * reach))
    clear = [band for band in bands if band.missing_grains >= _FEWEST_MISSING_GRAINS]
    return max(clear, key=lambda band: band.missing_grains, default=None)


def _counts(layers: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(layer) for layer in layers])
