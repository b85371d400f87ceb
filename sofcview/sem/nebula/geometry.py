"""A volume as Nebula's triangle file. Its z points up, with the imaged face at 0, in nm."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sofcview.core.progress import Progress
from sofcview.core.threads import blocks

MIRROR, VACUUM, DETECTOR, TERMINATOR = -122, -123, -124, -127
# Between mirrors any height sees the whole hemisphere, and a great one loses electrons.
DETECTOR_HEIGHT_NM = 100.0
_MEDIA = 4


def rectangles(labels: np.ndarray, ids: Sequence[int]) -> Iterator[np.ndarray]:
    """Merged interfaces, as rows (back id, front id, z0, y0, x0, z1, y1, x1) in voxels.

    `ids` is Nebula's id for each phase. The front is towards the higher index.
    """
    id_of = np.array([*ids, VACUUM])
    # Open pores and the space outside are one medium, with no face between them.
    outside = int(np.argmax(id_of == VACUUM))
    media = np.pad(labels, ((1, 1), (0, 0), (0, 0)), constant_values=outside)
    for axis in range(3):
        stack = np.moveaxis(labels if axis else media, axis, 0)
        for planes in blocks(len(stack) - 1, stack[0].size, 1 << 21):
            back, front = stack[planes], stack[planes.start + 1 : planes.stop + 1]
            plane, rows, columns, kind = _merge((back * _MEDIA + front) * (back != front))
            plane += planes.start + (axis != 0)
            low = np.insert([rows[0], columns[0]], axis, plane, axis=0)
            high = np.insert([rows[1], columns[1]], axis, plane, axis=0)
            yield np.vstack([id_of[kind // _MEDIA], id_of[kind % _MEDIA], low, high]).T


def _merge(kinds: np.ndarray) -> tuple[np.ndarray, tuple, tuple, np.ndarray]:
    """Runs of like faces along each row, joined with identical runs in the following rows."""
    padded = np.pad(kinds, ((0, 0), (0, 0), (1, 1)))
    changes = padded[..., 1:] != padded[..., :-1]
    plane, row, start = np.nonzero(changes & (padded[..., 1:] != 0))
    stop = np.nonzero(changes & (padded[..., :-1] != 0))[2]
    runs = np.stack([row, kinds[plane, row, start], stop, start, plane])
    runs = runs[:, np.lexsort(runs)]
    continues = (np.diff(runs, prepend=-2) == np.array([[1], [0], [0], [0], [0]])).all(axis=0)
    first = np.flatnonzero(~continues)
    row, kind, stop, start, plane = runs[:, first]
    return plane, (row, row + np.diff(first, append=len(continues))), (start, stop), kind


def write_geometry(
    path: Path, labels: np.ndarray, voxel_nm: float, ids: Sequence[int], progress: Progress
) -> int:
    """Gives the number of triangles."""
    depth, rows, columns = labels.shape
    # Two more z planes, for the terminator and the detector.
    bottom, top = depth + 1, depth + 2
    z_nm = np.append(-voxel_nm * np.arange(depth + 2), DETECTOR_HEIGHT_NM)
    y_nm, x_nm = (centred_nm(np.arange(side + 1), side, voxel_nm) for side in (rows, columns))
    texts = [_texts(nm) for nm in (z_nm, y_nm, x_nm)]
    id_texts = _texts(np.r_[0:128, -128:0])
    walls = np.array([
        (DETECTOR, DETECTOR, top, 0, 0, top, rows, columns),
        (TERMINATOR, TERMINATOR, bottom, 0, 0, bottom, rows, columns),
        *((MIRROR, MIRROR, top, y, 0, bottom, y, columns) for y in (0, rows)),
        *((MIRROR, MIRROR, top, 0, x, bottom, rows, x) for x in (0, columns)),
    ])  # fmt: skip
    count = 0
    with path.open("wb") as file:
        for batch in itertools.chain([walls], rectangles(labels, ids)):
            progress.update(0)
            sides, corners = _triangles(batch)
            # Looking the few distinct numbers up is far faster than formatting each.
            fields = [id_texts[sides[:, 0]], id_texts[sides[:, 1]]]
            fields += [texts[axis][corners[:, k, axis]] for k in range(3) for axis in (2, 1, 0)]
            file.write(np.hstack([*fields, np.full((len(sides), 1), ord("\n"), np.uint8)]).data)
            count += len(sides)
    return count


def centred_nm(position: np.ndarray, side: int, voxel_nm: float) -> np.ndarray:
    """Nebula computes in single precision, which is finest around 0."""
    return (position - side / 2) * voxel_nm


def _triangles(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two for each rectangle, wound so that their normals point to its front."""
    low, high = batch[:, 2:5], batch[:, 5:8]
    normal = (low == high).argmax(axis=1)
    # In cyclic order from the normal, these two axes wind towards a rising index.
    first, second = (np.arange(3) == (normal[:, None] + turn) % 3 for turn in (1, 2))
    corners = np.concatenate([
        np.stack([low, np.where(first, high, low), high], axis=1),
        np.stack([low, high, np.where(second, high, low)], axis=1),
    ])  # fmt: skip
    return np.tile(batch[:, :2], (2, 1)), corners


def _texts(numbers: np.ndarray) -> np.ndarray:
    """Each as a row of ASCII bytes, led by spaces."""
    texts = [f"{number + 0:.7g}" for number in numbers]
    width = max(map(len, texts)) + 1
    return np.array([list(text.rjust(width).encode()) for text in texts], np.uint8)
