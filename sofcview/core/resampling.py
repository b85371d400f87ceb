"""Putting labels on other voxels without making staircases of their surfaces."""

from collections.abc import Sequence

import numpy as np

from sofcview.core.distances import signed_distances
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map

# Sides that differ by less are taken as equal.
SAME_SIDE = 0.002


def resampled(
    labels: np.ndarray, sides_nm: Sequence[float], voxel_nm: float, progress: Progress = SILENT
) -> np.ndarray:
    """From voxels with these (z, y, x) sides to cubic ones."""
    # The axes that shrink go first, which leaves less to do.
    for done, axis in enumerate(np.argsort(sides_nm).tolist()):
        step = voxel_nm / sides_nm[axis]
        planes = np.moveaxis(labels, axis, 0)
        if abs(step - round(step)) < SAME_SIDE and step > 0.5:
            planes = planes[min((round(step) - 1) // 2, len(planes) - 1) :: round(step)]
        else:
            planes = _interpolated(planes, step, progress.part(done / 3, (done + 1) / 3))
        labels = np.moveaxis(planes, 0, axis)
    return np.ascontiguousarray(labels)


def _interpolated(planes: np.ndarray, step: float, progress: Progress) -> np.ndarray:
    """A boundary slides from where it is in one plane to where it is in the next."""
    count = max(round(len(planes) / step), 1)
    places = np.clip((np.arange(count) + 0.5) * step - 0.5, 0, len(planes) - 1)
    result = np.empty((count, *planes.shape[1:]), np.uint8)
    reach = 2 + 3 / min(step, 1)

    def fill(wanted: slice) -> None:
        ends = np.floor(places[wanted]), np.ceil(places[wanted])
        used, rows = np.unique(np.array(ends, int), return_inverse=True)
        share = (places[wanted] % 1).astype(np.float32)[:, None, None]
        near, depths = planes[used], []
        for phase in Phase:
            depth = signed_distances(near == phase.value, reach, within_planes=True)
            depths.append((1 - share) * depth[rows[0]] + share * depth[rows[1]])
        result[wanted] = strongest(*depths)

    parallel_map(fill, blocks(count, result[0].size, max(1 << 20, 8 * result[0].size)), progress)
    return result


def strongest(pore: np.ndarray | float, nickel: np.ndarray, ceramic: np.ndarray) -> np.ndarray:
    """The label of the phase with the highest score. It is several times faster than argmax."""
    is_solid = np.maximum(nickel, ceramic) > pore
    return is_solid.view(np.uint8) + (is_solid & (ceramic > nickel))
