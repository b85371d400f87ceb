"""Inverse analysis: from pairs to their place in the image, and back.

A pair's core is a connected part of a level set, flooded on demand. The region that is shown is the
union of the circles that touch the boundary from the core's pixels.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from sofcview.topology.diagrams import Diagram
from sofcview.topology.distance import FAR, spread_along_rows

# In a painting: the phase itself, and the space that a ring or an arc closes round.
PHASE, ENCLOSED = 1, 2
_NEIGHBOURS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])


@dataclass(frozen=True, eq=False)
class Landscape:
    """The signed distance that the diagrams came from."""

    distance_px: np.ndarray
    valid: np.ndarray | None
    pixel: float

    def paint(self, pairs: Diagram, wall_px: float) -> np.ndarray:
        """The pairs' regions, as `PHASE` and `ENCLOSED`. Rings and arcs are `wall_px` thick."""
        painting = np.zeros(self.distance_px.shape, np.uint8)
        if not len(pairs):
            return painting
        cores = _flood_all(self.distance_px, self._masked(), *self._seeds(pairs), pairs.degree)
        rows, columns = (np.flatnonzero(cores.any(axis)) for axis in (1, 0))
        margin = int(np.abs(self._limits_px(pairs)).max() + wall_px) + 3
        box = tuple(slice(max(side[0] - margin, 0), side[-1] + margin) for side in (rows, columns))
        distance, cores, part = self.distance_px[box], cores[box], painting[box]
        if self.valid is not None:
            cores = cores & self.valid[box]
        if pairs.degree == 0:
            part[_within(cores, 1 - distance) & (distance < 0)] = PHASE
        else:
            part[_within(cores, distance + wall_px) & (distance < 0)] = PHASE
            part[_within(cores, distance + 1) & (distance > 0)] = ENCLOSED
        if self.valid is not None:
            part *= self.valid[box]
        return painting

    def pairs_at(self, diagram: Diagram, row: int, column: int, wall_px: float) -> np.ndarray:
        """Which pairs' regions hold this pixel; or, in the first diagram, have it in their wall."""
        found = np.zeros(len(diagram), bool)
        distance, masked, degree = self.distance_px, self._masked(), diagram.degree
        starts = np.array([[row, column]])
        if degree == 1 and distance[row, column] < 0:
            around = wall_px * _NEIGHBOURS / np.hypot(*_NEIGHBOURS.T)[:, None]
            starts = np.clip(np.rint(starts + around), 0, np.subtract(distance.shape, 1)).astype(
                int
            )
        sign, levels = 1 - 2 * degree, self._levels_px(diagram)
        starts = starts[(sign * distance[tuple(starts.T)] < 0) & ~masked[tuple(starts.T)]]
        if masked[row, column] or not len(starts):
            return found
        goals = np.array([_descend(distance, masked, start, degree) for start in starts], np.intp)
        depths = sign * distance[tuple(goals.T)][:, None]
        seeds = np.column_stack([diagram.rows, diagram.columns]).astype(np.intp)
        could = ((sign * distance[tuple(seeds.T)] <= depths) & (depths < levels)).any(axis=0)
        found[could] = _reach(distance, masked, seeds[could], levels[could], degree, goals)
        return found

    def reaches_px(self, holes: Diagram, depth: float) -> np.ndarray:
        """How far up, down, left and right each hole runs within `depth` of its widest point."""
        seeds = np.column_stack([holes.rows, holes.columns]).astype(np.intp)
        levels = (np.minimum(holes.lifetimes, depth) - holes.deaths) / self.pixel - 1e-9
        boxes = _boxes(self.distance_px, self._masked(), seeds, levels, holes.degree)
        return np.abs(boxes - seeds.repeat(2, axis=1))

    def _masked(self) -> np.ndarray:
        return np.zeros(self.distance_px.shape, bool) if self.valid is None else ~self.valid

    def _limits_px(self, pairs: Diagram) -> np.ndarray:
        """How far each core stays from the boundary."""
        limits = np.minimum(pairs.deaths, 0) if pairs.degree == 0 else np.maximum(pairs.births, 0)
        return limits / self.pixel

    def _levels_px(self, pairs: Diagram) -> np.ndarray:
        """A core lies below its level, in the distance or, for holes, in its negative."""
        return self._limits_px(pairs) * (1 - 2 * pairs.degree) - 1e-9

    def _seeds(self, pairs: Diagram) -> tuple[np.ndarray, np.ndarray]:
        levels = self._levels_px(pairs)
        # Cores are nested, so the outer ones first leave nothing to flood twice.
        order = np.argsort(-levels)
        return np.column_stack([pairs.rows, pairs.columns]).astype(np.intp)[order], levels[order]


def _within(cores: np.ndarray, radii_px: np.ndarray) -> np.ndarray:
    cost = np.where(cores, -np.square(radii_px), FAR)
    spread_along_rows(cost)
    spread_along_rows(cost := np.ascontiguousarray(cost.T))
    return (cost < 0).T


@njit(cache=True, nogil=True)
def _flood(
    distance: np.ndarray,
    masked: np.ndarray,
    seed: np.ndarray,
    level: float,
    degree: int,
    visits: np.ndarray,
    mark: int,
    stack: np.ndarray,
) -> tuple[int, int, int, int]:
    """Marks the pixels reached, and gives their first and last row, and first and last column."""
    rows, columns = distance.shape
    top, bottom, left, right = seed[0], seed[0], seed[1], seed[1]
    sign = 1 - 2 * degree
    # A whole domain carries on beneath the mask.
    crosses_mask = degree == 0 and level > -1e-6
    visits[seed[0], seed[1]] = mark
    stack[0, 0], stack[0, 1], size = seed[0], seed[1], 1
    while size:
        size -= 1
        here_row, here_column = stack[size, 0], stack[size, 1]
        for step in range(4 + 4 * degree):
            row, column = here_row + _NEIGHBOURS[step, 0], here_column + _NEIGHBOURS[step, 1]
            if not (0 <= row < rows and 0 <= column < columns) or visits[row, column] == mark:
                continue
            if crosses_mask if masked[row, column] else sign * distance[row, column] < level:
                visits[row, column] = mark
                stack[size, 0], stack[size, 1] = row, column
                size += 1
                top, bottom = min(top, row), max(bottom, row)
                left, right = min(left, column), max(right, column)
    return top, bottom, left, right


@njit(cache=True, nogil=True)
def _boxes(
    distance: np.ndarray, masked: np.ndarray, seeds: np.ndarray, levels: np.ndarray, degree: int
) -> np.ndarray:
    visits, stack = np.zeros(distance.shape, np.int32), np.empty((distance.size, 2), np.int32)
    boxes = np.empty((len(seeds), 4), np.intp)
    for index, seed in enumerate(seeds):
        boxes[index] = _flood(
            distance, masked, seed, levels[index], degree, visits, index + 1, stack
        )
    return boxes


@njit(cache=True, nogil=True)
def _flood_all(
    distance: np.ndarray, masked: np.ndarray, seeds: np.ndarray, levels: np.ndarray, degree: int
) -> np.ndarray:
    visits, stack = np.zeros(distance.shape, np.int32), np.empty((distance.size, 2), np.int32)
    for index, seed in enumerate(seeds):
        if not visits[seed[0], seed[1]]:
            _flood(distance, masked, seed, levels[index], degree, visits, np.intp(1), stack)
    return visits > 0


@njit(cache=True, nogil=True)
def _reach(
    distance: np.ndarray,
    masked: np.ndarray,
    seeds: np.ndarray,
    levels: np.ndarray,
    degree: int,
    goals: np.ndarray,
) -> np.ndarray:
    visits = np.zeros(distance.shape, np.int32)
    reached, stack = np.zeros(len(seeds), np.bool_), np.empty((distance.size, 2), np.int32)
    for index, seed in enumerate(seeds):
        _flood(distance, masked, seed, levels[index], degree, visits, index + 1, stack)
        for goal in goals:
            reached[index] |= visits[goal[0], goal[1]] == index + 1
    return reached


def _descend(
    distance: np.ndarray, masked: np.ndarray, start: np.ndarray, degree: int
) -> tuple[int, int]:
    """The steepest way to a stripe's middle line, or for holes to the middle of the gap."""
    steps, (row, column) = _NEIGHBOURS[: 4 + 4 * degree], start
    while True:
        around = np.clip(steps + np.array([row, column]), 0, np.subtract(distance.shape, 1)).T
        falls = (distance[row, column] - distance[tuple(around)]) * (1 - 2 * degree)
        slopes = np.where(masked[tuple(around)], 0, falls / np.hypot(*steps.T))
        if slopes.max() <= 0:
            return row, column
        row, column = map(int, around[:, slopes.argmax()])
