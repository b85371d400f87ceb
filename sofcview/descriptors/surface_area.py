"""Surface area by Crofton's formula, from how often lines in 13 directions cross a boundary."""

import itertools
from functools import cache

import numpy as np
from numba import njit

from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map

DIRECTIONS = np.array(
    [step for step in itertools.product((-1, 0, 1), repeat=3) if step > (0, 0, 0)]
)
# Enough for a flat wall. Many more would fit the voxel grid's own irregularities.
_ROSE_ITERATIONS = 130


def surface_areas_per_voxel(labels: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """Each phase's boundary area over the volume, in 1/voxel. The box's faces do not count."""
    crossings = parallel_map(
        lambda planes: _count_crossings(labels, DIRECTIONS, planes.start, planes.stop),
        blocks(len(labels), labels[0].size, 1 << 21),
        progress,
    )
    line_length = labels.size * np.linalg.norm(DIRECTIONS, axis=1)
    return _area_from_crossing_rates(np.sum(crossings, axis=0) / line_length[:, None])


@cache
def _projections() -> tuple[np.ndarray, np.ndarray]:
    """For normals over a hemisphere: |cosine| to each direction, and an even prior."""
    count = 500
    heights = (np.arange(count) + 0.5) / count
    turns = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    units = DIRECTIONS / np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)
    spiral = np.column_stack([heights, radii * np.cos(turns), radii * np.sin(turns)])
    prior = np.append(np.ones(count), np.full(len(units), 0.02))
    return np.abs(units @ np.vstack([spiral, units]).T), prior / prior.sum()


def _area_from_crossing_rates(rates: np.ndarray) -> np.ndarray:
    """The total of the most even spread of normals that explains the rates, for each column.

    Fixed weights assume every normal equally likely, and so miss a flat wall by 7 %.
    """
    cosines, prior = _projections()
    rose = np.outer(prior, 2 * rates.mean(axis=0))
    responses = cosines.sum(axis=0)[:, None]
    for _ in range(_ROSE_ITERATIONS):
        # Richardson-Lucy, with its step squared for speed.
        gain = cosines.T @ (rates / (cosines @ rose + 1e-30)) / responses
        rose = np.maximum(rose * gain * gain, 1e-60)
        rose *= rates.sum(axis=0) / (responses * rose).sum(axis=0)
    return rose.sum(axis=0)


@njit(cache=True)
def edge_weight(start: int, side: int) -> float:
    """The outermost pair of voxels on an axis also stands for the half voxel beyond its centre."""
    return 1 + 0.5 * (start == 0) + 0.5 * (start == side - 2)


@njit(cache=True, nogil=True)
def _count_crossings(labels: np.ndarray, steps: np.ndarray, first: int, last: int) -> np.ndarray:
    """Indexed (direction, phase), for the pairs that start in planes `first` to `last`."""
    depth, rows, columns = labels.shape
    crossings = np.zeros((len(steps), 3))
    for z in range(first, last):
        for y in range(rows):
            for direction in range(len(steps)):
                dz, dy, dx = steps[direction]
                if z + dz >= depth or not 0 <= y + dy < rows:
                    continue
                weight = edge_weight(z, depth) if dz else 1.0
                weight *= edge_weight(min(y, y + dy), rows) if dy else 1.0
                here = labels[z, y, max(-dx, 0) : columns - max(dx, 0)]
                ahead = labels[z + dz, y + dy, max(dx, 0) : columns - max(-dx, 0)]
                _add_pairs(here, ahead, weight, crossings[direction])
                if dx:
                    _add_pairs(here[:1], ahead[:1], weight / 2, crossings[direction])
                    _add_pairs(here[-1:], ahead[-1:], weight / 2, crossings[direction])
                if z - dz >= 0 and 0 <= y - dy < rows:
                    inset = abs(dx)
                    _add_wedges(
                        labels[z - dz, y - dy, inset - dx : columns - inset - dx],
                        labels[z, y, inset : columns - inset],
                        labels[z + dz, y + dy, inset + dx : columns - inset + dx],
                        crossings[direction],
                    )
    return crossings


@njit(inline="always")
def _add_pairs(here: np.ndarray, ahead: np.ndarray, weight: float, crossings: np.ndarray) -> None:
    # The nickel and ceramic labels are one bit each.
    differ = nickel = ceramic = np.int32(0)
    for x in range(len(here)):
        changed = here[x] ^ ahead[x]
        differ = np.int32(differ + (changed != 0))
        nickel = np.int32(nickel + (changed & 1))
        ceramic = np.int32(ceramic + (changed >> 1))
    crossings[0] += weight * (2 * differ - nickel - ceramic)
    crossings[1] += weight * nickel
    crossings[2] += weight * ceramic


@njit(inline="always")
def _add_wedges(
    behind: np.ndarray, here: np.ndarray, ahead: np.ndarray, crossings: np.ndarray
) -> None:
    """Make up for the thin wedges, next to triple lines, that a line steps over.

    Half as many are missed as are hit exactly once, and each missed one costs two crossings.
    """
    wedges = nickel = ceramic = np.int32(0)
    for x in range(len(here)):
        all_differ = np.uint8((behind[x] ^ here[x] ^ ahead[x]) == 3)
        wedges = np.int32(wedges + all_differ)
        nickel = np.int32(nickel + (all_differ & here[x]))
        ceramic = np.int32(ceramic + (all_differ & (here[x] >> 1)))
    crossings[0] += wedges - nickel - ceramic
    crossings[1] += nickel
    crossings[2] += ceramic
