"""Geodesic tortuosity, by Dijkstra's method over 26 neighbours.

No step is shorter than 1, so voxels whose distances share their integer part cannot improve each
other. They are settled together, in any order, which needs no heap.
"""

import itertools

import numpy as np
from numba import njit

from sofcview.core.progress import SILENT, Progress

_STEPS = np.array([step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)])
_STEP_LENGTHS = np.linalg.norm(_STEPS, axis=1).astype(np.float32)
_UNREACHED = np.float32(1e9)


def geodesic_tortuosity(
    labels: np.ndarray, phase: int, progress: Progress = SILENT
) -> float | None:
    """The mean shortest path within the phase from z = 0 to the far face, over the straight one.

    Only voxels that have such a path count. `None` means that the phase does not percolate.
    """
    depth = len(labels)
    # Distance 0 makes other phases, and a margin all round, into walls that nothing improves.
    distances = np.zeros([side + 2 for side in labels.shape], np.float32)
    np.multiply(labels == phase, _UNREACHED, out=distances[1:-1, 1:-1, 1:-1])
    flat = distances.ravel()
    offsets = _STEPS @ (np.array(distances.strides) // distances.itemsize)

    outlet = np.flatnonzero(distances[depth]) + depth * distances[0].size
    flat[outlet] = 0
    # The voxels at the distance being settled, and at the next two.
    queues = [outlet.astype(np.uint32), np.empty(0, np.uint32), np.empty(0, np.uint32)]
    lengths = [len(outlet), 0, 0]
    distance = 0
    while any(lengths):
        for later in (1, 2):
            room = lengths[later] + min(len(_STEPS) * lengths[0], flat.size)
            if len(queues[later]) < room:
                grown = np.empty(room * 3 // 2, np.uint32)
                grown[: lengths[later]] = queues[later][: lengths[later]]
                queues[later] = grown
        settling = queues[0][: lengths[0]]
        filled = _settle(flat, offsets, settling, distance, *queues[1:], *lengths[1:])
        queues, lengths = [*queues[1:], queues[0]], [*filled, 0]
        distance += 1
        progress.update(min(distance / (1.3 * depth), 1))

    paths = distances[1][(distances[1] > 0) & (distances[1] < _UNREACHED)]
    return float(paths.mean(dtype=np.float64)) / (depth - 1) if paths.size else None


@njit(cache=True, nogil=True)
def _settle(
    distances: np.ndarray,
    offsets: np.ndarray,
    voxels: np.ndarray,
    distance: int,
    next_queue: np.ndarray,
    later_queue: np.ndarray,
    next_length: int,
    later_length: int,
) -> tuple[int, int]:
    later = np.float32(distance + 2)
    for voxel in voxels:
        here = distances[voxel]
        if here < distance:
            continue
        for step in range(26):
            neighbour = np.uint64(voxel + offsets[step])
            old, new = distances[neighbour], here + _STEP_LENGTHS[step]
            if new < old:
                distances[neighbour] = new
                if new < later <= old:
                    next_queue[next_length] = neighbour
                    next_length += 1
                elif old == _UNREACHED:
                    later_queue[later_length] = neighbour
                    later_length += 1
    return next_length, later_length
