"""Monte Carlo trajectories in an endless block of one material, kept for replay through voxels.

Each is simulated collision by collision, then stored as the points at which its energy passes
fixed levels. All materials share the levels, so an electron can change material mid-way.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from sofcview.core.threads import blocks, parallel_map
from sofcview.sem import cross_sections
from sofcview.sem.materials import Material
from sofcview.sem.random_stream import stream, uniform
from sofcview.sem.voxel_walk import Vector, inlined

CHORDS = 48
_HEADING_BINS = 96
EXAMPLES_PER_HEADING = 8
# An electron that changes material continues on one of this many, which stay in the CPU's cache.
_CONTINUATIONS = 1024
STRATA = 128
LOWEST_ENERGY_EV = 50.0
_THINNING = 8
# Powers of two, so that a mask wraps an index.
_KEPT, _KEPT_IN_DRAFT = 1 << 13, 1 << 11
# Smaller losses are continuous. Larger ones are single collisions, which spread the ranges.
_HARD_LOSS_EV = 60.0
_MOST_HARD_SHARE = 0.85
_TABLE_STEPS = 2048
# Range grows as this power of energy, so levels even in it give chords of one length.
_RANGE_POWER = 1.7
# Chords cut the corners of the true path and so miss some surface crossings. Pushing each point
# outwards by this share of its kink gives the yields that four times as many chords give.
_CORNER_PUSH = 0.06
# Secondaries above 50 eV travel a few nm, so they are emitted where a fast electron crosses a
# surface: yield × (stopping power in eV/nm)^power. Both are fitted to Nebula's flat samples.
_SECONDARY_YIELD = 0.00245
_SECONDARY_POWER = 0.85


class Trajectories(NamedTuple):
    """Each starts at the origin heading down +z. Lengths are in nm."""

    # (trajectory, level, zyx), in multiples of `unit`. Sixteen bits halve the cache misses.
    points: np.ndarray
    unit: np.ndarray
    # (chord, heading bin, example): trajectories whose chord has that heading.
    by_heading: np.ndarray
    # (chord): the mean path length, and the secondaries per perpendicular surface crossing.
    path_nm: np.ndarray
    secondary_yield: np.ndarray


def energy_levels_ev(beam_ev: float) -> np.ndarray:
    ranges = np.linspace(beam_ev**_RANGE_POWER, LOWEST_ENERGY_EV**_RANGE_POWER, CHORDS + 1)
    return ranges ** (1 / _RANGE_POWER)


@inlined
def heading_bin(step: Vector, per_length: float) -> int:
    """24 bands of polar cosine by 4 sectors of one quadrant; mirroring gives the other three."""
    dy, dx = abs(step[1]), abs(step[2])
    band = min(int(12 * (1 + step[0] * per_length)), 23)
    return 4 * band + (2.4 * dy > dx) + (dy > dx) + (dy > 2.4 * dx)


@lru_cache(maxsize=32)
def trajectories(material: Material, beam_ev: float, draft: bool) -> Trajectories:
    levels_ev = energy_levels_ev(beam_ev)
    size, thinning = (_KEPT_IN_DRAFT, 1) if draft else (_KEPT, _THINNING)
    points = _simulate(material, levels_ev, size * thinning)
    points[:, 1:-1] -= _CORNER_PUSH * np.diff(points, 2, axis=1)
    # Thinning a sorted set keeps the larger set's precision in a library that fits the CPU's cache.
    exit_chord, reach = _exits(points)
    kept = np.lexsort((reach, exit_chord))[thinning // 2 :: thinning]
    points = _stratified(points[kept], exit_chord[kept])

    unit_nm = np.abs(points).max() / np.float64(32_000)
    middle_ev = (levels_ev[1:] + levels_ev[:-1]) / 2
    stopping = cross_sections.stopping_power_ev_per_nm(material, middle_ev)
    can_eject = 1 - np.minimum(2 * LOWEST_ENERGY_EV / middle_ev, 1)
    return Trajectories(
        np.round(points / unit_nm).astype(np.int16),
        unit_nm,
        _index_by_heading(points[:_CONTINUATIONS]),
        -np.diff(levels_ev) / stopping,
        _SECONDARY_YIELD * can_eject * stopping**_SECONDARY_POWER,
    )


def _simulate(material: Material, levels_ev: np.ndarray, count: int) -> np.ndarray:
    free_path_nm, cosines = cross_sections.elastic_tables(material)
    energies = (np.arange(_TABLE_STEPS + 1) + 0.5) * levels_ev[0] / _TABLE_STEPS
    log_grid = np.log(cross_sections.ENERGIES_EV)
    # Collisions with the material's electrons lose W with density 1/W², up to half the energy.
    strength = cross_sections.COLLISION_CONSTANT_EV2_NM2 * material.electrons_per_nm3 / energies
    largest_loss = np.maximum(energies / 2, _HARD_LOSS_EV)
    hard_per_nm = strength * (1 / _HARD_LOSS_EV - 1 / largest_loss)
    hard_ev_per_nm = strength * np.log(largest_loss / _HARD_LOSS_EV)
    stopping = cross_sections.stopping_power_ev_per_nm(material, np.maximum(energies, 50))
    # Most of a heavy atom's electrons are too tightly bound for a slow one to hit freely.
    free_share = np.minimum(_MOST_HARD_SHARE * stopping / (hard_ev_per_nm + 1e-9), 1)
    hard_per_nm, hard_ev_per_nm = free_share * hard_per_nm, free_share * hard_ev_per_nm
    total_per_nm = hard_per_nm + 1 / np.interp(np.log(energies), log_grid, free_path_nm)
    table = np.column_stack([
        1 / total_per_nm,
        hard_per_nm / total_per_nm,
        stopping - hard_ev_per_nm,
        np.interp(np.log(energies), log_grid, np.arange(len(log_grid))),
    ])  # fmt: skip
    points = np.zeros((count, CHORDS + 1, 3), np.float32)
    parallel_map(
        lambda rows: _follow(points[rows], rows.start, levels_ev, table, cosines),
        blocks(count, 1, 512),
    )
    return points


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _follow(
    points: np.ndarray, first: int, levels_ev: np.ndarray, table: np.ndarray, cosines: np.ndarray
) -> None:
    for row in range(len(points)):
        state = stream(1, first + row)
        z = y = x = dy = dx = 0.0
        dz, energy, level = 1.0, levels_ev[0], 1
        while level <= CHORDS:
            entry = max(int(energy * (_TABLE_STEPS / levels_ev[0])), 0)
            stopping = table[entry, 2]
            state, draw = uniform(state)
            flight = -math.log(draw) * table[entry, 0]
            while level <= CHORDS and energy - stopping * flight <= levels_ev[level]:
                # Levels skipped by a hard loss still get a sliver of chord, to hold the heading.
                along = max((energy - levels_ev[level]) / stopping, 1e-3 * level)
                points[row, level] = z + along * dz, y + along * dy, x + along * dx
                level += 1
            z, y, x = z + flight * dz, y + flight * dy, x + flight * dx
            energy -= stopping * flight

            state, kind = uniform(state)
            state, draw = uniform(state)
            if kind < table[entry, 1] and energy > 2 * _HARD_LOSS_EV:
                loss = 1 / (draw / _HARD_LOSS_EV + (1 - draw) * 2 / energy)
                cosine = math.sqrt(1 - loss / energy)
                energy -= loss
            else:
                grid_energy = min(int(table[entry, 3] + kind), len(cosines) - 1)
                cosine = cosines[grid_energy, int(draw * cosines.shape[1])]
            state, dz, dy, dx = deflect(state, dz, dy, dx, cosine)


@njit(cache=True, fastmath=True, error_model="numpy")
def deflect(
    state: np.uint64, dz: float, dy: float, dx: float, cosine: float
) -> tuple[np.uint64, float, float, float]:
    """Turn a unit vector by the given angle towards a random side."""
    state, draw = uniform(state)
    sine = math.sqrt(1 - cosine * cosine)
    first, second = sine * math.cos(2 * math.pi * draw), sine * math.sin(2 * math.pi * draw)
    # Two perpendiculars that stay finite at both poles.
    pole = math.copysign(1.0, dz)
    shared = (first * dx + second * dy) / (pole + dz)
    return (
        state,
        cosine * dz - (first * dx + second * dy),
        cosine * dy + pole * second - shared * dy,
        cosine * dx + pole * first - shared * dx,
    )


@njit(cache=True, nogil=True)
def _exits(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chord in which each first rises above z = 0, and how far it had strayed by then."""
    exit_chord = np.full(len(points), CHORDS, np.uint8)
    reach = np.zeros(len(points), np.float32)
    for row in range(len(points)):
        for chord in range(CHORDS):
            z, y, x = (
                points[row, chord + 1, 0],
                points[row, chord + 1, 1],
                points[row, chord + 1, 2],
            )
            reach[row] = max(reach[row], z, abs(y), abs(x))
            if z < 0:
                exit_chord[row] = chord
                break
    return exit_chord, reach


def _stratified(points: np.ndarray, exit_chord: np.ndarray) -> np.ndarray:
    """Reordered so that trajectories `STRATA` apart leave alike, or end in like places."""
    rows, last = np.arange(len(points)), np.minimum(exit_chord, CHORDS - 1)
    heading = points[rows, last + 1] - points[rows, last]
    heading /= np.linalg.norm(heading, axis=1, keepdims=True) + 1e-12
    middle = points[:, CHORDS // 3 :].mean(axis=1)
    leaves = (exit_chord < CHORDS)[:, None]
    traits = np.where(leaves, heading, middle / middle.std())
    traits = np.column_stack(
        [100 * leaves, traits, 0.6 * leaves * points[rows, last, 1:] / middle.std()]
    )
    groups = [rows]
    while len(groups) < STRATA:
        # Halve each group across the trait in which it varies most.
        by_trait = (g[np.argsort(traits[g, traits[g].std(axis=0).argmax()])] for g in groups)
        groups = [half for group in by_trait for half in np.split(group, 2)]
    return points[np.random.default_rng(0).permuted(groups, axis=1).T.ravel()]


def _index_by_heading(points: np.ndarray) -> np.ndarray:
    chords = np.diff(points, axis=1).astype(np.float64)
    all_lengths = np.linalg.norm(chords, axis=2) + 1e-12
    shares = (np.arange(EXAMPLES_PER_HEADING) + 0.5) / EXAMPLES_PER_HEADING
    by_heading = []
    for bins, lengths in zip(_heading_bins(chords, all_lengths), all_lengths.T, strict=True):
        order = np.argsort(bins, kind="stable")
        # A chord meets a boundary in proportion to its length, so it is picked that often. A
        # heading that no trajectory has gets the next one's.
        totals = np.bincount(bins, lengths, _HEADING_BINS)[:, None]
        picks = np.cumsum(totals, axis=0) - totals * shares
        by_heading.append(
            order.take(np.searchsorted(np.cumsum(lengths[order]), picks), mode="clip")
        )
    return np.array(by_heading, np.uint16)


@njit(cache=True, nogil=True)
def _heading_bins(chords: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    bins = np.empty((CHORDS, len(chords)), np.uint8)
    for row in range(len(chords)):
        for k in range(CHORDS):
            step = (chords[row, k, 0], chords[row, k, 1], chords[row, k, 2])
            bins[k, row] = heading_bin(step, 1 / lengths[row, k])
    return bins
