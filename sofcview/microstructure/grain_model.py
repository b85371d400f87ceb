"""Sintered grains: balls of the three phases are packed, grown until they meet, and rounded.

The rounding is threshold dynamics (blur each phase, give each point to the strongest), which moves
a boundary by its curvature as sintering does. All of that happens on a periodic grid of a few cells
a grain, of which a part is then drawn at any voxel size.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit

from sofcview.core.lengths import check_size_nm
from sofcview.core.progress import SILENT, Progress
from sofcview.core.resampling import strongest
from sofcview.core.threads import blocks, parallel_map, serial_blas
from sofcview.core.volume import Kind, Volume, check_volume_shape

Triple = tuple[float, float, float]

GRAIN_SETTINGS = 17
# Balls of like size, placed anywhere and lightly rounded: Voronoi cells, with faces of every size.
# A section hardly shows these three traits, so a fit starts from them.
VORONOI_SETTINGS = np.array([0] * 3 + [-0.7] * 3 + [0] * 9 + [-0.6, -0.8])
RADIUS_CELLS = 3.0
_RADIUS_RANGE_CELLS = (1.0, 14.0)
# Before they grow, the balls' volumes add up to this share of the box.
_FILL = 0.75
_GROWTH_CELLS = 4.0
_PLACES_TRIED = 24
# From the surface of another of its phase to a ball's centre, over its radius.
_CLUMPED_GAP, _SHUNNED_GAP = 0.6, 1.3
_ROUNDING_STEPS = 3
# Left out of the periodic grid, so that opposite faces are unrelated.
_MARGIN_CELLS = 14
_SMALLEST_PERIOD = 30
_SAMPLED_SIDE = 56


@dataclass(frozen=True)
class Grains:
    """Triples are in `Phase` order."""

    fractions: Triple
    # The typical radius, and each phase's own over it.
    radius_nm: float
    radius_ratios: Triple = (1.0, 1.0, 1.0)
    # The standard deviation of log radius.
    radius_spreads: Triple = (0.2, 0.2, 0.2)
    # A stiff phase keeps its balls' shapes; a soft one fills the gaps between the others.
    stiffnesses: Triple = (1.0, 1.0, 1.0)
    # An interface's tension is the sum of its two phases', which sets the angles at the TPB.
    tensions: Triple = (0.5, 0.5, 0.5)
    # The blur of each rounding step, over the typical radius.
    rounding: float = 0.4
    # How far outside the others a ball's centre is put, over its radius. -1 is anywhere.
    spacing: float = 0.0
    # The chance that a ball is put against another of its phase; below 0, away from them.
    clumpings: Triple = (0.0, 0.0, 0.0)
    # Of the balls, if not `fractions`. The same seed then gives the same balls for any fractions.
    packed_fractions: Triple | None = None


def grains_of(settings: np.ndarray, fractions: np.ndarray | Triple, radius_nm: float) -> Grains:
    """From `GRAIN_SETTINGS` numbers between -1 and 1, which span the model's usual shapes."""
    sizes, spreads, stiffnesses, tensions, clumpings = settings[:15].reshape(5, 3)
    rounding, spacing = settings[15:]

    def ratios(values: np.ndarray, reach: float) -> np.ndarray:
        return np.exp(reach * (values - values.mean()))

    return Grains(
        tuple(np.asarray(fractions).tolist()),
        radius_nm,
        tuple(ratios(sizes, 0.6).tolist()),
        tuple((0.38 * (1 + spreads)).tolist()),
        tuple(ratios(stiffnesses, 1.0).tolist()),
        tuple((1.5 * ratios(tensions, 1.0) / ratios(tensions, 1.0).sum()).tolist()),
        0.36 * 2 ** float(rounding),
        0.8 * float(spacing),
        tuple((0.97 * np.tanh(1.8 * clumpings)).tolist()),
    )


@serial_blas()
def generate_grains(
    grains: Grains,
    size: int | tuple[int, int, int],
    voxel_nm: float,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Volume:
    """One realisation with the given fractions: a cube of side `size`, or a (z, y, x) box."""
    shape = np.broadcast_to(size, 3).tolist()
    check_volume_shape(shape)
    # Voxels wider than a grain show unrelated points, and so do these.
    cells_per_voxel = min(
        check_size_nm(voxel_nm, "voxel size") * RADIUS_CELLS / grains.radius_nm, 2
    )
    periods = [
        max(math.ceil(side * cells_per_voxel) + _MARGIN_CELLS, _SMALLEST_PERIOD) for side in shape
    ]
    rng = np.random.default_rng(seed)
    scores = _packed_scores(grains, periods, rng)
    leads, softness = scores[1:] - scores[0], 1.4
    del scores
    blur_cells = grains.rounding * RADIUS_CELLS
    for step in range(1, _ROUNDING_STEPS + 1):
        progress.update(0.6 * step / _ROUNDING_STEPS)
        sample = leads.reshape(2, -1)[:, rng.integers(0, leads[0].size, 30_000)]
        _to_pulls(
            leads.reshape(2, -1), handicaps(sample, grains.fractions), softness, grains.tensions
        )
        if step < _ROUNDING_STEPS:
            blurs = [_blur_matrix(np.arange(period), period, blur_cells) for period in periods]
            leads = np.stack(parallel_map(partial(_blurred, blurs), list(leads)))
            softness = 0.55 / blur_cells
    blurs = [
        _blur_matrix(np.arange(side) * cells_per_voxel, period, blur_cells)
        for side, period in zip(shape, periods, strict=True)
    ]
    return Volume(_drawn(leads, blurs, grains, progress.part(0.6, 1)), voxel_nm, Kind.SIMULATED)


def _packed_scores(grains: Grains, periods: list[int], rng: np.random.Generator) -> np.ndarray:
    """By phase, how deep each cell lies in its balls, times its stiffness."""
    radii, phases = [], []
    for phase, fraction in enumerate(grains.packed_fractions or grains.fractions):
        # Size classes of equal volume, so that a few huge balls do not decide the fraction.
        spread = grains.radius_spreads[phase] * math.sqrt(3) * np.linspace(-1, 1, 15)
        classes = RADIUS_CELLS * grains.radius_ratios[phase] * np.exp(spread)
        classes = classes.clip(*_RADIUS_RANGE_CELLS)
        counts = _FILL * fraction * math.prod(periods) / len(classes) / (4.19 * classes**3)
        radii.append(np.repeat(classes, (counts + rng.random(len(classes))).astype(int)))
        phases.append(np.full(len(radii[-1]), phase))
    radius = np.concatenate(radii) * rng.uniform(0.9, 1.1, sum(map(len, radii)))
    largest_first = np.argsort(-radius)
    depths = np.full((3, *periods), -_GROWTH_CELLS, np.float32)
    phase_of = np.concatenate(phases)[largest_first]
    _pack(depths, radius[largest_first], phase_of, grains.spacing, np.array(grains.clumpings), rng)
    depths *= np.array(grains.stiffnesses, np.float32)[:, None, None, None]
    return depths


@njit(cache=True, nogil=True, fastmath=True)
def _pack(
    depths: np.ndarray,
    radii: np.ndarray,
    phases: np.ndarray,
    spacing: float,
    clumpings: np.ndarray,
    rng: np.random.Generator,
) -> None:
    _, planes, rows, columns = depths.shape
    # By phase, each ball so far as (z, y, x, radius).
    placed, counts = np.empty((3, len(radii), 4)), np.zeros(3, np.int64)
    for ball in range(len(radii)):
        radius, phase = radii[ball], phases[ball]
        own, best, shallowest = depths[phase], placed[phase, counts[phase]], np.inf
        is_moved = counts[phase] > 0 and rng.random() < abs(clumpings[phase])
        for _ in range(_PLACES_TRIED):
            z, y, x = rng.random() * planes, rng.random() * rows, rng.random() * columns
            if is_moved and clumpings[phase] > 0:
                other = placed[phase, int(rng.random() * counts[phase])]
                dz, dy, dx = rng.standard_normal(), rng.standard_normal(), rng.standard_normal()
                scale = (other[3] + _CLUMPED_GAP * radius) / math.sqrt(dz * dz + dy * dy + dx * dx)
                z, y, x = other[0] + scale * dz, other[1] + scale * dy, other[2] + scale * dx
            cell = round(z) % planes, round(y) % rows, round(x) % columns
            depth = max(depths[0][cell], depths[1][cell], depths[2][cell])
            if is_moved and clumpings[phase] < 0:
                depth = max(depth, own[cell] + _SHUNNED_GAP * radius)
            if depth < shallowest:
                best[0], best[1], best[2], best[3], shallowest = z, y, x, radius, depth
            if depth <= max(-spacing * radius, -_GROWTH_CELLS):
                break
        _add_ball(own, best[0], best[1], best[2], np.float32(radius))
        counts[phase] += 1


@njit(inline="always")
def _add_ball(depths: np.ndarray, cz: float, cy: float, cx: float, radius: np.float32) -> None:
    planes, rows, columns = depths.shape
    reach = radius + _GROWTH_CELLS
    for z in range(math.ceil(cz - reach), math.floor(cz + reach) + 1):
        plane = depths[z % planes]
        for y in range(math.ceil(cy - reach), math.floor(cy + reach) + 1):
            off_line = np.float32((z - cz) ** 2 + (y - cy) ** 2)
            if off_line < reach**2:
                half, line = math.sqrt(reach**2 - off_line), plane[y % rows]
                first = math.ceil(cx - half)
                along, x = np.float32(first - cx), first % columns
                for _ in range(math.floor(cx + half) + 1 - first):
                    line[x] = max(line[x], radius - np.sqrt(off_line + along * along))
                    along, x = along + np.float32(1), x + 1 if x + 1 < columns else 0


def handicaps(leads: np.ndarray, fractions: Triple | np.ndarray) -> tuple[float, float]:
    """What to take from each solid's lead over the pore, so that the fractions come out right."""
    taken = [0.0, 0.0]
    for solid in (0, 1) * 6:
        margins = leads[solid] - np.maximum(leads[1 - solid] - taken[1 - solid], 0)
        rank = int((1 - fractions[solid + 1]) * (len(margins) - 1))
        taken[solid] = float(np.partition(margins, rank)[rank])
    return taken[0], taken[1]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _to_pulls(
    leads: np.ndarray, taken: tuple[float, float], softness: float, tensions: Triple
) -> None:
    """In place: from the solids' leads to what they become once blurred.

    Cells on a boundary are shared, or boundaries would stick to the grid.
    """
    zero, soft, nickel_row, ceramic_row = np.float32(0), np.float32(softness), leads[0], leads[1]
    for cell in range(leads.shape[1]):
        nickel = nickel_row[cell] - np.float32(taken[0])
        ceramic = ceramic_row[cell] - np.float32(taken[1])
        floor = max(nickel, ceramic, zero) - soft
        pore, nickel, ceramic = (
            max(-floor, zero),
            max(nickel - floor, zero),
            max(ceramic - floor, zero),
        )
        scale, pore_pull = np.float32(2) / (pore + nickel + ceramic), np.float32(tensions[0]) * pore
        nickel_row[cell] = (np.float32(tensions[1]) * nickel - pore_pull) * scale
        ceramic_row[cell] = (np.float32(tensions[2]) * ceramic - pore_pull) * scale


def _blur_matrix(positions: np.ndarray, period: int, blur_cells: float) -> np.ndarray:
    offsets = (positions[:, None] - np.arange(period) + period / 2) % period - period / 2
    weights = np.exp(-0.5 * (offsets / blur_cells) ** 2) * (np.abs(offsets) < 5 * blur_cells)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _blurred(blurs: list[np.ndarray], field: np.ndarray) -> np.ndarray:
    z, y, x = blurs
    near = np.flatnonzero(z.any(axis=0))
    planes = field if len(near) == len(field) else field[near]
    across = y @ np.tensordot(z[:, near], planes, 1)
    return (across.reshape(-1, x.shape[1]) @ x.T).reshape(len(z), len(y), len(x))


def _drawn(
    pulls: np.ndarray, blurs: list[np.ndarray], grains: Grains, progress: Progress
) -> np.ndarray:
    shape = [len(blur) for blur in blurs]
    step = max(math.ceil((math.prod(shape) / _SAMPLED_SIDE**3) ** (1 / 3)), 1)
    sparse = [blur[(len(blur) - 1) % step // 2 :: step] for blur in blurs]
    taken = handicaps(
        np.array([_blurred(sparse, pull).ravel() for pull in pulls]), grains.fractions
    )
    labels = np.empty(shape, np.uint8)

    def draw(planes: slice) -> None:
        nickel, ceramic = (
            _blurred([blurs[0][planes], *blurs[1:]], pull) - np.float32(handicap)
            for pull, handicap in zip(pulls, taken, strict=True)
        )
        labels[planes] = strongest(0, nickel, ceramic)

    parallel_map(draw, blocks(shape[0], shape[1] * shape[2], 1 << 20), progress)
    return labels
