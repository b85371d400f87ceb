"""Carrying the parameters' uncertainty through to the descriptors of a realisation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sofcview.core.estimate import Z_90, Estimate
from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.core.volume import Volume
from sofcview.descriptors import catalogue
from sofcview.descriptors.catalogue import Descriptors
from sofcview.descriptors.geodesic import geodesic_tortuosity
from sofcview.inference.posterior import Posterior, images_to_halve
from sofcview.microstructure.excursion_model import Parameters, generate

# One standard deviation, relative: the scatter between realisations, with the estimator's error.
_AREA_ERROR = 0.008
_TPB_ERROR = 0.015
# Tortuosity has no closed form, so it is measured on small volumes of drawn parameters.
_DRAWN_PAIRS = 6
_DRAW_SIDE_VOXELS = 80
_DRAW_SIDE_CHORDS = 11
# The spread of log(tortuosity - 1) when too few draws percolate to measure it.
_NEAR_THRESHOLD_SPREAD = 0.7


@dataclass(frozen=True)
class Intervals:
    estimates: Descriptors[Estimate]
    more_images: Descriptors[int]
    # Those that percolate for only some of the likely parameters.
    marginal_phases: tuple[Phase, ...]


def with_intervals(
    measured: Descriptors[float], posterior: Posterior, volume: Volume, progress: Progress
) -> Intervals:
    """`volume` is the realisation that was measured."""
    voxel_nm = volume.voxel_nm

    def log_variances(
        closed_form: Callable[[Parameters], Sequence[float]], own_error: float
    ) -> tuple[np.ndarray, np.ndarray]:
        shrinking, fixed = posterior.variances(lambda draw: np.log(closed_form(draw)))
        return shrinking, fixed + own_error**2

    # Each descriptor's variance by phase: the part that more images shrink, and the rest.
    variances = {
        catalogue.VOLUME_FRACTION.key: log_variances(lambda d: d.fractions, 0),
        catalogue.SURFACE_AREA.key: log_variances(lambda d: d.areas_per_um(voxel_nm), _AREA_ERROR),
        catalogue.MEAN_CHORD.key: log_variances(lambda d: d.mean_chords_um(voxel_nm), _AREA_ERROR),
        catalogue.TPB.key: log_variances(lambda d: [d.tpb_per_um2(voxel_nm)], _TPB_ERROR),
    }
    detours, draw_side_nm = _drawn_log_detours(posterior, voxel_nm, progress)
    size_ratio = draw_side_nm / (len(volume.labels) * voxel_nm)
    by_parameters, by_chance = np.transpose([_detour_variances(d, size_ratio) for d in detours])
    # A phase's tortuosity hangs on its fraction above all.
    shrinking, fixed = variances[catalogue.VOLUME_FRACTION.key]
    share = shrinking / (shrinking + fixed)
    variances[catalogue.GEODESIC_TORTUOSITY.key] = (
        share * by_parameters,
        (1 - share) * by_parameters + by_chance,
    )

    estimates: dict[tuple[str, Phase | None], Estimate | None] = dict.fromkeys(measured.values)
    more_images: dict[tuple[str, Phase | None], int | None] = dict.fromkeys(measured.values)
    for (key, phase), value in measured.values.items():
        if value is None:
            continue
        more_images[key, phase] = images_to_halve(*variances[key], posterior.images)[phase or 0]
        if key == catalogue.VOLUME_FRACTION.key and phase is not None:
            estimates[key, phase] = posterior.fraction_estimates[phase]
            continue
        floor = 1.0 if key == catalogue.GEODESIC_TORTUOSITY.key else 0.0
        factor = math.exp(Z_90 * math.sqrt(np.add(*variances[key])[phase or 0]))
        excess = value - floor
        estimates[key, phase] = Estimate(value, floor + excess / factor, floor + excess * factor)

    def is_marginal(phase: Phase) -> bool:
        percolating = np.isfinite(detours[phase]).mean()
        if measured[catalogue.GEODESIC_TORTUOSITY.key, phase] is None:
            return percolating > 0.1
        return percolating < 0.9

    return Intervals(
        Descriptors(estimates), Descriptors(more_images), (*filter(is_marginal, Phase),)
    )


def _drawn_log_detours(
    posterior: Posterior, voxel_nm: float, progress: Progress
) -> tuple[np.ndarray, float]:
    """log(tortuosity - 1) by (phase, side, pair), NaN without a path; and the volumes' side in nm.

    A pair's two volumes are cut from the same fields, at thresholds either side of the mean.
    """
    mean = posterior.parameters
    longest_chord_nm = 1000 * max(mean.mean_chords_um(voxel_nm))
    draw_voxel_nm = max(voxel_nm, _DRAW_SIDE_CHORDS * longest_chord_nm / _DRAW_SIDE_VOXELS)
    draws = [
        replace(mean, lambda_y=draw.lambda_y, lambda_z=draw.lambda_z)
        for draw in posterior.draws(2 * _DRAWN_PAIRS)
    ]

    def tortuosities(index: int) -> list[float | None]:
        seed = index % _DRAWN_PAIRS
        small = generate(draws[index], _DRAW_SIDE_VOXELS, draw_voxel_nm, seed, exact_fractions=True)
        return [geodesic_tortuosity(small.labels, phase.value) for phase in Phase]

    found = np.array(parallel_map(tortuosities, range(len(draws)), progress), float)
    detours = np.log(np.maximum(found - 1, 1e-4)).T.reshape(len(Phase), 2, _DRAWN_PAIRS)
    return detours, _DRAW_SIDE_VOXELS * draw_voxel_nm


def _detour_variances(log_detours: np.ndarray, size_ratio: float) -> tuple[float, float]:
    """From the parameters, and from chance in both our realisation and the sample's own."""
    first, second = log_detours[:, np.isfinite(log_detours).all(axis=0)]
    if len(first) < _DRAWN_PAIRS / 2:
        return _NEAR_THRESHOLD_SPREAD**2, 0.0
    by_chance = np.var((first + second) / 2, ddof=1) * min(size_ratio, 1) ** 2
    return float(np.mean(((first - second) / 2) ** 2)), float(2 * by_chance)
