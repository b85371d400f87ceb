"""Steady diffusion along z through one phase, between fixed values on the box's two faces.

The voxels are a network of unit conductances. Its conductance is the least energy that any field
can have, which conjugate gradients approach twice as fast as they do the field itself; so the field
is never kept. The preconditioner is Notay's K-cycle on networks merged eight cells at a time.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse import linalg

from sofcview.core.progress import SILENT, Progress
from sofcview.descriptors.connection import join

# Of the conductance. What is left after such a step is about as much again.
_LAST_GAIN = 6e-4
_DIRECT_NODES = 1500
_AXIS_BITS = 21
# Keeps each packed coordinate clear of its neighbour's lowest bit when all are halved.
_HALVED_BITS = np.uint64(sum(((1 << _AXIS_BITS - 1) - 1) << _AXIS_BITS * axis for axis in range(3)))


@dataclass(frozen=True)
class _Network:
    """Each link is stored once, with its higher node: those of `i` start at `starts[i]`."""

    starts: np.ndarray
    lower: np.ndarray
    weights: np.ndarray
    # All of a node's conductances, with those to the faces.
    diagonal: np.ndarray

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        return self.starts, self.lower, self.weights, self.diagonal


def relative_conductivity(marked: np.ndarray, phase: int, progress: Progress = SILENT) -> float:
    """Over that of a full box. Every voxel that has the label `phase` must span the volume."""
    nodes = int(np.count_nonzero(marked == phase))
    starts, lower, diagonal, cells, residual, energy = _voxel_network(marked, phase, nodes)
    level = _Level(
        _Network(starts, lower, np.broadcast_to(np.float32(1), lower.shape), diagonal), cells
    )
    del cells
    direction, image, stiffness = np.zeros(nodes, np.float32), np.zeros(nodes, np.float32), 1.0
    gain, steps = np.inf if residual.any() else 0.0, 0
    while gain > _LAST_GAIN * energy:
        progress.update(1 - 0.8**steps)
        step, step_image = level.cycle(residual)
        stiffness, pull = _conjugate(direction, image, step, step_image, residual, stiffness)
        _subtract(residual, pull / stiffness, image)
        gain = pull**2 / stiffness
        energy, steps = energy - gain, steps + 1
    # The faces differ by the depth, in which units a full box has an energy of 1 a voxel.
    return energy / marked.size


class _Level:
    def __init__(self, network: _Network, cells: np.ndarray) -> None:
        self._network, nodes = network, len(cells)
        self._coarser = None
        if nodes > _DIRECT_NODES and cells.any():
            self._groups, cells = _group(network.starts, network.lower, cells)
            self._coarser = _Level(
                _Network(*_merge(*network.arrays, self._groups, len(cells))), cells
            )
            self._step, self._image = np.empty((2, nodes), np.float32)
            # Two visits to a level that is hardly smaller would cost more than all the rest.
            self._visits_twice = 3 * len(cells) < nodes
            self._coarse_nodes = len(cells)
        else:
            links = sparse.csr_array(
                (network.weights, network.lower, network.starts), (nodes, nodes)
            )
            matrix = sparse.diags_array(network.diagonal, dtype=float) - links - links.T
            self._factors = linalg.splu(matrix.tocsc())

    def cycle(self, residual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A step that nearly removes the residual, and the network's matrix times that step."""
        if self._coarser is None:
            return self._factors.solve(residual).astype(np.float32), residual.copy()
        arrays = (*self._network.arrays, self._groups, residual, self._step, self._image)
        coarse_residual = _sweep_down(*arrays, self._coarse_nodes)
        _sweep_up(*arrays, self._coarser._solve(coarse_residual, 1 + self._visits_twice))
        return self._step, self._image

    def _solve(self, residual: np.ndarray, visits: int) -> np.ndarray:
        solution, direction, image = np.zeros((3, len(residual)), np.float32)
        stiffness = 1.0
        for _ in range(1 if self._coarser is None else visits):
            step, step_image = self.cycle(residual)
            stiffness, pull = _conjugate(direction, image, step, step_image, residual, stiffness)
            _subtract(solution, -pull / stiffness, direction)
            _subtract(residual, pull / stiffness, image)
        return solution


@njit(cache=True, nogil=True)
def _voxel_network(marked: np.ndarray, phase: int, nodes: int) -> tuple:
    """With each node's packed place, and the residual and energy of a field that is linear in z."""
    depth, rows, columns = marked.shape
    starts, lower = np.zeros(nodes + 1, np.uint32), np.empty(3 * nodes + 1, np.uint32)
    diagonal, residual = np.zeros(nodes, np.float32), np.zeros(nodes, np.float32)
    cells, latest = np.empty(nodes, np.uint64), np.empty((rows, columns), np.uint32)
    node, link, energy = 0, 0, 0.0
    for z in range(depth):
        faces = (z == 0) + (z == depth - 1)
        for y in range(rows):
            here, above, behind = marked[z, y], marked[z - 1, y], marked[z, y - 1]
            for x in range(columns):
                if here[x] != phase:
                    continue
                if z > 0 and above[x] == phase:
                    lower[link] = other = latest[y, x]
                    residual[other] += 1
                    residual[node] -= 1
                    link, energy = link + 1, energy + 1
                if y > 0 and behind[x] == phase:
                    lower[link], link = latest[y - 1, x], link + 1
                if x > 0 and here[x - 1] == phase:
                    lower[link], link = node - 1, link + 1
                for own in range(starts[node], link):
                    diagonal[lower[own]] += 1
                # A face lies half a voxel away.
                diagonal[node] = link - starts[node] + 2 * faces
                residual[node] += (z == depth - 1) - (z == 0)
                energy += faces / 2
                cells[node] = (z << _AXIS_BITS | y) << _AXIS_BITS | x
                latest[y, x], starts[node + 1], node = node, link, node + 1
    return starts, lower[:link], diagonal, cells, residual, energy


@njit(cache=True, nogil=True)
def _group(
    starts: np.ndarray, lower: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Linked nodes in one block of eight cells become a group. Also gives the groups' cells.

    `cells` is overwritten.
    """
    groups = np.arange(len(cells), dtype=np.uint32)
    for node in range(len(cells)):
        cells[node] = cells[node] >> np.uint64(1) & _HALVED_BITS
        for link in range(starts[node], starts[node + 1]):
            if cells[lower[link]] == cells[node]:
                join(groups, node, lower[link])
    count = 0
    for node in range(len(cells)):
        if groups[node] == node:
            groups[node], cells[count], count = count, cells[node], count + 1
        else:
            groups[node] = groups[groups[node]]
    return groups, cells[:count].copy()


@njit(cache=True, nogil=True)
def _merge(
    starts: np.ndarray,
    lower: np.ndarray,
    weights: np.ndarray,
    diagonal: np.ndarray,
    groups: np.ndarray,
    count: int,
) -> tuple:
    """The network of the groups. Their links are gathered in chains, then laid out in order."""
    totals, heads = np.zeros(count, np.float32), np.zeros(count, np.uint32)
    # Pages that are never reached take no memory. Entry 0 ends a chain.
    others, nexts = np.empty(len(lower) + 1, np.uint32), np.empty(len(lower) + 1, np.uint32)
    sums, entries = np.empty(len(lower) + 1, np.float32), 0
    for node in range(len(groups)):
        own = groups[node]
        totals[own] += diagonal[node]
        for link in range(starts[node], starts[node + 1]):
            low, high = min(own, groups[lower[link]]), max(own, groups[lower[link]])
            if low == high:
                totals[own] -= 2 * weights[link]
                continue
            entry = heads[high]
            while entry and others[entry] != low:
                entry = nexts[entry]
            if entry:
                sums[entry] += weights[link]
            else:
                entries += 1
                others[entries], sums[entries], nexts[entries] = low, weights[link], heads[high]
                heads[high] = entries
    new_starts, link = np.zeros(count + 1, np.uint32), 0
    new_lower, new_weights = np.empty(entries, np.uint32), np.empty(entries, np.float32)
    for group in range(count):
        entry = heads[group]
        while entry:
            new_lower[link], new_weights[link] = others[entry], sums[entry]
            entry, link = nexts[entry], link + 1
        new_starts[group + 1] = link
    return new_starts, new_lower, new_weights, totals


@njit(cache=True, nogil=True, fastmath={"arcp", "contract"}, error_model="numpy")
def _sweep_down(
    starts: np.ndarray,
    lower: np.ndarray,
    weights: np.ndarray,
    diagonal: np.ndarray,
    groups: np.ndarray,
    residual: np.ndarray,
    step: np.ndarray,
    left: np.ndarray,
    count: int,
) -> np.ndarray:
    """Gauss-Seidel from zero. Gives what is left of the residual, summed over each group."""
    for node in range(len(groups)):
        inflow, inverse = residual[node], np.float32(1) / diagonal[node]
        for link in range(starts[node], starts[node + 1]):
            inflow += weights[link] * step[lower[link]]
        step[node] = value = inflow * inverse
        left[node] = 0
        for link in range(starts[node], starts[node + 1]):
            left[lower[link]] += weights[link] * value
    coarse = np.zeros(count, np.float32)
    for node in range(len(groups)):
        coarse[groups[node]] += left[node]
    return coarse


@njit(cache=True, nogil=True, fastmath={"arcp", "contract"}, error_model="numpy")
def _sweep_up(
    starts: np.ndarray,
    lower: np.ndarray,
    weights: np.ndarray,
    diagonal: np.ndarray,
    groups: np.ndarray,
    residual: np.ndarray,
    step: np.ndarray,
    image: np.ndarray,
    correction: np.ndarray,
) -> None:
    """Adds the groups' correction, sweeps backwards, and leaves matrix × step in `image`."""
    for node in range(len(groups)):
        step[node] += correction[groups[node]]
        image[node] = 0
    for node in range(len(groups) - 1, -1, -1):
        inflow, inverse = residual[node], np.float32(1) / diagonal[node]
        for link in range(starts[node], starts[node + 1]):
            inflow += weights[link] * step[lower[link]]
        step[node] = value = (inflow + image[node]) * inverse
        for link in range(starts[node], starts[node + 1]):
            image[lower[link]] += weights[link] * value
    for node in range(len(groups)):
        outflow = diagonal[node] * step[node] - image[node]
        for link in range(starts[node], starts[node + 1]):
            outflow -= weights[link] * step[lower[link]]
        image[node] = outflow


@njit(cache=True, nogil=True, fastmath=True)
def _conjugate(
    direction: np.ndarray,
    image: np.ndarray,
    step: np.ndarray,
    step_image: np.ndarray,
    residual: np.ndarray,
    stiffness: float,
) -> tuple[float, float]:
    """The step becomes the direction, less its part along the last one.

    Gives the direction's products with its image and with the residual.
    """
    overlap = 0.0
    for node in range(len(step)):
        overlap += step[node] * image[node]
    share, stiffness, pull = np.float32(overlap / stiffness), 1e-30, 0.0
    for node in range(len(step)):
        direction[node] = step[node] - share * direction[node]
        image[node] = step_image[node] - share * image[node]
        stiffness += direction[node] * image[node]
        pull += direction[node] * residual[node]
    return stiffness, pull


@njit(cache=True, nogil=True, fastmath=True)
def _subtract(values: np.ndarray, times: float, other: np.ndarray) -> None:
    for node in range(len(values)):
        values[node] -= np.float32(times) * other[node]
