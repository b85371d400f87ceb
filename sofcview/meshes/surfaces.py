"""Closed, smoothed surfaces of the phases, and the TPB as lines. Points are (x, y, z) in voxels."""

import numpy as np
import pyvista
from scipy import ndimage

from sofcview.core.phases import Phase

_SMOOTHING_SAMPLES = 0.8
# So far below zero that a surface closes flat, on the box's face.
_OUTSIDE = -1e4
_NEAREST_MARGIN = np.float32(0.01)


def phase_margins(labels: np.ndarray, detail: int) -> tuple[np.ndarray, np.ndarray]:
    """By how much each phase leads the other two, on at most `detail` samples a side.

    Also gives the samples' spacing in voxels. Zero levels of these margins meet without gaps.
    """
    counts = np.clip(np.round(np.array(labels.shape) * min(detail / max(labels.shape), 1)), 2, None)
    picks = [
        np.linspace(0, side - 1, int(count)).round().astype(int)
        for side, count in zip(labels.shape, counts, strict=True)
    ]
    is_phase = np.equal.outer(np.arange(len(Phase)), labels[np.ix_(*picks)]).astype(np.float32)
    shares = ndimage.gaussian_filter(is_phase, _SMOOTHING_SAMPLES, axes=(1, 2, 3), radius=2)
    margins = shares - np.maximum(np.roll(shares, 1, axis=0), np.roll(shares, 2, axis=0))
    return margins, labels.shape / (counts - 1)


def closed_surface(margin: np.ndarray, spacing: np.ndarray) -> pyvista.PolyData:
    return _zero_level(np.pad(margin, 1, constant_values=_OUTSIDE), spacing, -spacing, normals=True)


def watertight_surface(margin: np.ndarray, spacing: np.ndarray) -> pyvista.PolyData:
    """For other programs, which join triangles where corners meet: no two corners coincide."""
    inner = np.where(np.abs(margin) < _NEAREST_MARGIN, np.copysign(_NEAREST_MARGIN, margin), margin)
    padded = -np.abs(np.pad(inner, 1, "edge"))
    padded[1:-1, 1:-1, 1:-1] = inner
    # The surface closes halfway to the padding, which is on the box's faces.
    spacing = spacing * (np.array(margin.shape) - 1) / margin.shape
    return _zero_level(padded, spacing, -spacing / 2, normals=False)


def _zero_level(
    values: np.ndarray, spacing: np.ndarray, origin: np.ndarray, normals: bool
) -> pyvista.PolyData:
    grid = pyvista.ImageData(
        dimensions=values.shape[::-1], spacing=spacing[::-1], origin=origin[::-1]
    )
    grid.point_data["margin"] = values.ravel()
    return grid.contour([0.0], method="flying_edges", compute_normals=normals)


def tpb_polylines(labels: np.ndarray) -> pyvista.PolyData:
    # Numba is slow to load, and most views never need it.
    from sofcview.descriptors.triple_lines import triple_lines

    lines = triple_lines(labels)
    steps = np.flatnonzero(lines.following != np.arange(len(lines.following)))
    if not steps.size:
        return pyvista.PolyData()
    segments = np.column_stack([np.full(len(steps), 2), steps, lines.following[steps]])
    return pyvista.PolyData(lines.smoothed(lines.midpoints, 4)[:, ::-1] + 0.5, lines=segments)
