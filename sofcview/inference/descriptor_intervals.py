"""Carrying the parameters' uncertainty through to the descriptors of a realisation."""

import math

import numpy as np

from sofcview.core.estimate import Z_90, Estimate
from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.descriptors import catalogue
from sofcview.descriptors.catalogue import Descriptors
from sofcview.descriptors.geodesic import geodesic_tortuosity
from sofcview.inference.posterior import Posterior
from sofcview.microstructure.excursion_model import Parameters, generate

# One standard deviation, relative: the scatter between realisations, with the estimator's error.
_AREA_ERROR = 0.01
_TPB_ERROR = 0.025
# Tortuosity has no closed form, so it is measured on small volumes of drawn parameters.
_TORTUOSITY_DRAWS = 12
_DRAW_SIDE_VOXELS = 80
_DRAW_SIDE_CHORDS = 11
# The spread of log(tortuosity - 1) when too few draws percolate to measure it.
_NEAR_THRESHOLD_SPREAD = 0.7


def with_intervals(
    measured: Descriptors[float], posterior: Posterior, voxel_nm: float, progress: Progress
) -> tuple[Descriptors[Estimate], list[Phase]]:
    """The estimates, and the phases that percolate for only some of the likely parameters."""
    draws = posterior.draws(200)

    def spread(values: list, own_error: float) -> np.ndarray:
        return np.atleast_1d(np.hypot(np.log(values).std(axis=0), own_error))

    tortuosities = _drawn_tortuosities(posterior, voxel_nm, progress)
    log_spreads = {
        catalogue.SURFACE_AREA.key: spread([d.areas_per_um(voxel_nm) for d in draws], _AREA_ERROR),
        catalogue.MEAN_CHORD.key: spread([d.mean_chords_um(voxel_nm) for d in draws], _AREA_ERROR),
        catalogue.TPB.key: spread([d.tpb_per_um2(voxel_nm) for d in draws], _TPB_ERROR),
        catalogue.GEODESIC_TORTUOSITY.key: np.array(list(map(_detour_spread, tortuosities))),
    }
    fractions = posterior.fraction_estimates()
    estimates: dict[tuple[str, Phase | None], Estimate | None] = {}
    for (key, phase), value in measured.values.items():
        if value is None:
            estimates[key, phase] = None
        elif key == catalogue.VOLUME_FRACTION.key and phase is not None:
            estimates[key, phase] = fractions[phase]
        else:
            floor = 1.0 if key == catalogue.GEODESIC_TORTUOSITY.key else 0.0
            factor = math.exp(Z_90 * log_spreads[key][phase or 0])
            excess = value - floor
            estimates[key, phase] = Estimate(
                value, floor + excess / factor, floor + excess * factor
            )

    def is_marginal(phase: Phase) -> bool:
        percolating = len(tortuosities[phase]) / _TORTUOSITY_DRAWS
        if measured[catalogue.GEODESIC_TORTUOSITY.key, phase] is None:
            return percolating > 0.1
        return percolating < 0.9

    return Descriptors(estimates), list(filter(is_marginal, Phase))


def _drawn_tortuosities(
    posterior: Posterior, voxel_nm: float, progress: Progress
) -> list[list[float]]:
    """For each phase, over the draws in which it percolates."""
    longest_chord_nm = 1000 * max(posterior.parameters.mean_chords_um(voxel_nm))
    draw_voxel_nm = max(voxel_nm, _DRAW_SIDE_CHORDS * longest_chord_nm / _DRAW_SIDE_VOXELS)

    def tortuosities(numbered: tuple[int, Parameters]) -> list[float | None]:
        seed, draw = numbered
        volume = generate(draw, _DRAW_SIDE_VOXELS, draw_voxel_nm, seed, exact_fractions=True)
        return [geodesic_tortuosity(volume.labels, phase.value) for phase in Phase]

    found = parallel_map(
        tortuosities, list(enumerate(posterior.draws(_TORTUOSITY_DRAWS))), progress
    )
    return [[value for value in column if value is not None] for column in zip(*found, strict=True)]


def _detour_spread(tortuosities: list[float]) -> float:
    if len(tortuosities) < _TORTUOSITY_DRAWS / 2:
        return _NEAR_THRESHOLD_SPREAD
    return float(np.log(np.maximum(np.array(tortuosities) - 1, 1e-4)).std(ddof=1))
