"""Which voxels are connected, through faces, to both the plane z = 0 and the far one."""

import numpy as np
from numba import njit

from sofcview.core.phases import Interface, Phase
from sofcview.core.threads import blocks, parallel_map

# Added to the label of a voxel whose cluster does not span the volume.
ISOLATED = 4


def mark_isolated(labels: np.ndarray) -> np.ndarray:
    """The labels, plus `ISOLATED` where they are. Whole runs along x are joined at a time."""
    lines = labels.reshape(-1, labels.shape[2])
    first_runs = _first_runs(lines)
    ends, parents = np.empty((2, first_runs[-1]), np.uint32)
    _join_runs(lines, labels.shape[1], first_runs, ends, parents)
    return _marked(lines, labels.shape[1], first_runs, ends, parents).reshape(labels.shape)


def connected_contact_shares(marked: np.ndarray) -> list[float]:
    """By interface, the share of its voxel faces that have a spanning cluster on both sides."""
    found = parallel_map(
        lambda planes: _count_contacts(marked, planes.start, planes.stop),
        blocks(len(marked), marked[0].size, 1 << 21),
    )
    contacts = np.sum(found, axis=0)
    contacts += contacts.T
    shares = []
    for first, second in (interface.phases for interface in Interface):
        every = contacts[first::ISOLATED, second::ISOLATED].sum()
        shares.append(float(contacts[first, second] / every) if every else 0.0)
    return shares


def label_counts(labels: np.ndarray) -> list[int]:
    """By phase. Of marked labels, the spanning voxels alone."""
    parts = parallel_map(
        lambda planes: [np.count_nonzero(labels[planes] == phase.value) for phase in Phase],
        blocks(len(labels), labels[0].size, 1 << 21),
    )
    return np.sum(parts, axis=0).tolist()


@njit(cache=True, nogil=True, inline="always")
def find_root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@njit(cache=True, nogil=True, inline="always")
def join(parents: np.ndarray, first: int, second: int) -> None:
    """The root is always a cluster's lowest node."""
    first, second = find_root(parents, first), find_root(parents, second)
    parents[max(first, second)] = min(first, second)


@njit(cache=True, nogil=True)
def _first_runs(lines: np.ndarray) -> np.ndarray:
    firsts = np.zeros(len(lines) + 1, np.int64)
    for index in range(len(lines)):
        here, ahead, runs = lines[index, :-1], lines[index, 1:], np.int32(1)
        for x in range(len(here)):
            runs = np.int32(runs + (here[x] != ahead[x]))
        firsts[index + 1] = firsts[index] + runs
    return firsts


@njit(cache=True, nogil=True)
def _join_runs(
    lines: np.ndarray, rows: int, firsts: np.ndarray, ends: np.ndarray, parents: np.ndarray
) -> None:
    """`ends` gets each run's last column."""
    last = lines.shape[1] - 1
    for index in range(len(lines)):
        line, run = lines[index], np.uint64(firsts[index])
        for x in range(last):
            ends[run] = x
            run += np.uint64(line[x] != line[x + 1])
        ends[run] = last
        for own in range(firsts[index], firsts[index + 1]):
            parents[own] = own
        for earlier in (index - 1 if index % rows else -1, index - rows):
            if earlier >= 0:
                own, other, beside = firsts[index], firsts[earlier], lines[earlier]
                while own < firsts[index + 1]:
                    end = min(ends[own], ends[other])
                    if line[end] == beside[end] and parents[own] != parents[other]:
                        join(parents, own, other)
                    own, other = own + (ends[own] == end), other + (ends[other] == end)


@njit(cache=True, nogil=True)
def _marked(
    lines: np.ndarray, rows: int, firsts: np.ndarray, ends: np.ndarray, parents: np.ndarray
) -> np.ndarray:
    for run in range(len(parents)):
        parents[run] = parents[parents[run]]
    # A root in the first plane is one whose cluster touches it.
    spans = np.zeros(len(parents), np.bool_)
    for run in range(firsts[len(lines) - rows], len(parents)):
        spans[parents[run]] = parents[run] < firsts[rows]
    marked = lines.copy()
    for index in range(len(lines)):
        start = 0
        for run in range(firsts[index], firsts[index + 1]):
            if not spans[parents[run]]:
                for x in range(start, ends[run] + 1):
                    marked[index, x] += ISOLATED
            start = ends[run] + 1
    return marked


@njit(cache=True, nogil=True)
def _count_contacts(marked: np.ndarray, first: int, last: int) -> np.ndarray:
    depth, rows, _ = marked.shape
    contacts = np.zeros((2 * ISOLATED, 2 * ISOLATED), np.int64)
    for z in range(first, last):
        for y in range(rows):
            here = marked[z, y]
            for ahead in (
                here[1:],
                marked[z, min(y + 1, rows - 1)],
                marked[min(z + 1, depth - 1), y],
            ):
                for x in range(len(ahead)):
                    if here[x] != ahead[x]:
                        contacts[here[x], ahead[x]] += 1
    return contacts
