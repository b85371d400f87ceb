"""The triple-phase boundary (TPB): the lines on which pore, nickel and ceramic meet.

A line pierces each square of four voxels around which the phases run through a full cycle, and
the cycle's sense gives the line a direction. Those steps link up into staircases, which are half
as long again as the true lines until they are smoothed along their length.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numba import njit

from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.descriptors.connection import ISOLATED

_SMOOTHING_PASSES = 12


@dataclass(frozen=True)
class TripleLines:
    """Unit steps, each with the row of its neighbours. A line's ends are their own neighbours."""

    # (step, zyx), in voxels from the centre of the first one.
    midpoints: np.ndarray
    directions: np.ndarray
    previous: np.ndarray
    following: np.ndarray

    def smoothed(self, values: np.ndarray, passes: int) -> np.ndarray:
        for _ in range(passes):
            neighbours = values.take(self.previous, axis=0) + values.take(self.following, axis=0)
            values = 0.5 * values + 0.25 * neighbours
        return values


def triple_lines(labels: np.ndarray, progress: Progress = SILENT) -> TripleLines:
    planes = blocks(len(labels), labels[0].size, 1 << 21)
    found = parallel_map(lambda z: _find_steps(labels, z.start, z.stop), planes, progress)
    steps = np.vstack(found)
    along = np.eye(3, dtype=np.int8)[steps[:, 3]]
    directions = along * steps[:, 4:].astype(np.int8)
    # Steps run between voxel corners, which are numbered through the volume.
    strides = np.cumprod([1, labels.shape[2] + 1, labels.shape[1] + 1])[::-1]
    starts = (steps[:, :3] + 1 - (directions > 0)) @ strides
    following = _link(starts, starts + directions @ strides)
    previous = np.arange(len(steps))
    continues = following != previous
    previous[following[continues]] = previous[continues]
    midpoints = steps[:, :3].astype(np.float32) + np.float32(0.5) * (1 - along)
    return TripleLines(midpoints, directions.astype(np.float32), previous, following)


def tpb_per_voxel2(
    labels: np.ndarray, marked: np.ndarray | None = None, progress: Progress = SILENT
) -> tuple[float, float]:
    """TPB length over the volume, in 1/voxel²: all of it, and where `marked` isolates nothing."""
    lines = triple_lines(labels, progress)
    # Smoothing also shortens true bends. Adding back the smoothed remainder restores them.
    tangents = lines.smoothed(lines.directions, _SMOOTHING_PASSES)
    tangents += lines.smoothed(lines.directions - tangents, _SMOOTHING_PASSES)
    # The outermost squares also stand for the half voxel beyond them.
    outermost = (lines.midpoints == 0.5) * 0.5 + (lines.midpoints + 1.5 == labels.shape) * 0.5
    lengths = np.linalg.norm(tangents, axis=1) * (1 + outermost).prod(axis=1) / labels.size
    active = np.ones(len(lengths), bool)
    if marked is not None:
        ends = np.floor(lines.midpoints).astype(int).T, np.ceil(lines.midpoints).astype(int).T
        for z, y, x in itertools.product((0, 1), repeat=3):
            active &= marked[ends[z][0], ends[y][1], ends[x][2]] < ISOLATED
    return float(lengths.sum()), float(lengths[active].sum())


def _link(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each step, one that starts where it ends. Two lines may share a corner."""
    by_start, by_end = np.argsort(starts, kind="stable"), np.argsort(ends, kind="stable")
    starts, ends = starts[by_start], ends[by_end]
    earlier_arrivals = np.arange(len(ends)) - np.searchsorted(ends, ends)
    match = np.searchsorted(starts, ends) + earlier_arrivals
    linked = np.append(starts, [-1] * 6)[match] == ends
    following = np.arange(len(starts))
    following[by_end[linked]] = by_start[match[linked]]
    return following


@njit(inline="always")
def _winding(a: int, b: int, c: int, d: int) -> int:
    """+1 or -1 if the phases cycle once around the square a, b, c, d; otherwise 0."""
    return (_turn(a, b) + _turn(b, c) + _turn(c, d) + _turn(d, a)) // 3


@njit(inline="always")
def _turn(a: int, b: int) -> int:
    return (b + 4 - a) % 3 - 1


@njit(cache=True, nogil=True)
def _find_steps(labels: np.ndarray, first: int, last: int) -> np.ndarray:
    """A row (z, y, x, axis, sense) for each pierced square, by its lowest voxel."""
    depth, rows, columns = labels.shape
    steps = [(0, 0, 0, 0, 0)][:0]
    mixed = np.empty(columns, np.bool_)
    for z in range(first, last):
        for y in range(rows):
            # At the far faces a square collapses onto itself, and so never winds.
            here, down = labels[z, y], labels[z, min(y + 1, rows - 1)]
            deep = labels[min(z + 1, depth - 1), y]
            both = labels[min(z + 1, depth - 1), min(y + 1, rows - 1)]
            # A quick vector pass finds the few cells that hold all three phases.
            mixed[-1] = True
            for x in range(columns - 1):
                n = x + 1
                bits = here[x] | here[n] | down[x] | down[n] | deep[x] | deep[n] | both[x]
                low = min(here[x], here[n], down[x], down[n], deep[x], deep[n], both[x])
                mixed[x] = (bits == 3) & (low == 0)
            for x in range(columns):
                if mixed[x]:
                    n = min(x + 1, columns - 1)
                    senses = (
                        _winding(here[x], down[x], down[n], here[n]),
                        _winding(here[x], here[n], deep[n], deep[x]),
                        _winding(here[x], deep[x], both[x], down[x]),
                    )
                    for axis in range(3):
                        if senses[axis]:
                            steps.append((z, y, x, axis, senses[axis]))
    table = np.empty((len(steps), 5), np.int32)
    for row in range(len(steps)):
        for column in range(5):
            table[row, column] = steps[row][column]
    return table
