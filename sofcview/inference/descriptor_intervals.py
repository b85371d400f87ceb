"""The descriptors that need a 3D model, measured on a realisation and given intervals."""

import math
from collections.abc import Collection

import numpy as np

from sofcview.core.estimate import Estimate
from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.core.volume import Volume
from sofcview.descriptors import catalogue as c
from sofcview.descriptors.catalogue import DESCRIPTORS, Descriptors, Key
from sofcview.descriptors.measure import Measurement
from sofcview.inference.intervals import (
    WHOLES,
    Intervals,
    Source,
    Spread,
    estimate_of,
    share_of,
    unbounded,
)
from sofcview.inference.section_estimates import SectionEstimator
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.choices import Structure

# One standard deviation on the scale of `unbounded`: how far the grain model is out when it is
# fitted to sections of simulated structures of its own and other kinds.
_SHAPE_ERRORS = {
    c.GEODESIC_TORTUOSITY: 0.2,
    c.PERCOLATING_SHARE: 0.8,
    c.ACTIVE_TPB: 0.7,
    c.CONNECTED_INTERFACE_AREA: 0.7,
    c.TORTUOSITY_FACTOR: 0.25,
    c.EFFECTIVE_CONDUCTIVITY: 0.22,
    c.MEDIAN_RADIUS: 0.04,
    c.BOTTLENECK_RADIUS: 0.1,
    c.CONSTRICTIVITY: 0.3,
    c.M_FACTOR: 0.25,
}
# Grains that touch in a section may be barely joined, so the errors towards poorer transport are
# this many times larger. It is set on other electrodes than those whose accuracy we report.
_POOR_SIDE_FACTOR = 2.0
_HINDRANCES = (c.GEODESIC_TORTUOSITY, c.TORTUOSITY_FACTOR)
# For a model that the maps speak against, or could not check.
_UNFIT_SHAPE_ERROR_FACTOR = 2.5
# What has no closed form is measured on small volumes of drawn fractions.
_DRAWN_PAIRS = 6
_DRAW_SIDE_VOXELS = 80
_DRAW_SIDE_CHORDS = 11
# The spread when too few draws percolate to measure it.
_NEAR_THRESHOLD_SPREAD = 0.7


class Estimator:
    def __init__(
        self, fitted: FittedStructures, structure: Structure, volume: Volume, section_nm: float
    ) -> None:
        """`volume` is a realisation of `structure`. Stereology counts at `section_nm`."""
        self.measurement = Measurement(volume)
        self._fitted, self._structure = fitted, structure
        self._posterior = fitted.prediction.posterior
        self._section = SectionEstimator(fitted, structure, section_nm, volume.voxel_nm)
        longest_chord_nm = 1000 * max(fitted.mean_chords_um(volume.voxel_nm))
        self._draw_voxel_nm = max(
            volume.voxel_nm, _DRAW_SIDE_CHORDS * longest_chord_nm / _DRAW_SIDE_VOXELS
        )
        self._draws: list[Measurement] = []

    def intervals(self, keys: Collection[str], progress: Progress) -> Intervals:
        """`keys` holds at least the paper's five."""
        measured = self.measurement.descriptors(keys, progress.part(0, 0.75))
        drawn = self._measure_draws(keys, progress.part(0.75, 1, "Finding the intervals"))
        pores_only, seen = self._fitted.prediction.pores_only, self._section.intervals(measured)
        estimates = {key: seen.estimates.values.get(key) for key in measured.values}
        more_images = {key: seen.more_images.values.get(key) for key in measured.values}
        for key, value in measured.values.items():
            descriptor, part = DESCRIPTORS[key[0]], key[1]
            if key[0] in seen.sources or value is None or (pores_only and part is not Phase.PORE):
                continue
            others = [_modelled(each, key) for each in drawn]
            spread = self._from_the_model(key, _modelled(measured, key) or 0.0, others)
            estimate = estimate_of(spread, descriptor)
            if not value:
                estimate = Estimate(0.0, 0.0, max(filter(None, others), default=0.0))
            if whole := WHOLES.get(descriptor):
                estimate = share_of(estimate, estimates[whole.key, part])
            estimates[key], more_images[key] = estimate, spread.more_images(self._posterior.images)

        def is_marginal(phase: Phase) -> bool:
            key = c.GEODESIC_TORTUOSITY.key, phase
            percolating = sum(each[key] is not None for each in drawn) / len(drawn)
            return percolating > 0.1 if measured[key] is None else percolating < 0.9

        shared = {} if self._section.trusts_fields else {share.key: Source.BOTH for share in WHOLES}
        return Intervals(
            Descriptors(estimates, pores_only),
            Descriptors(more_images),
            {each.key: (seen.sources | shared).get(each.key, Source.MODEL) for each in measured},
            (*filter(is_marginal, [Phase.PORE] if pores_only else Phase),),
        )

    def _measure_draws(self, keys: Collection[str], progress: Progress) -> list[Descriptors[float]]:
        """A pair's two volumes are one realisation, with fractions either side of the mean."""
        fractions = self._posterior.draws(2 * _DRAWN_PAIRS)

        def draw(index: int) -> Measurement:
            return Measurement(
                self._fitted.realise(
                    _DRAW_SIDE_VOXELS,
                    self._draw_voxel_nm,
                    index % _DRAWN_PAIRS,
                    structure=self._structure,
                    drawn=fractions[index],
                )
            )

        self._draws = self._draws or parallel_map(
            draw, range(len(fractions)), progress.part(0, 0.3)
        )
        wanted = {d.key for d in _SHAPE_ERRORS if d.key in keys}
        wanted |= {whole.key for share, whole in WHOLES.items() if share.key in keys}
        return parallel_map(
            lambda each: each.descriptors(wanted), self._draws, progress.part(0.3, 1)
        )

    def _from_the_model(self, key: Key, value: float, drawn: list[float | None]) -> Spread:
        descriptor, part = DESCRIPTORS[key[0]], key[1]
        pairs = unbounded(np.array(drawn, float), descriptor).reshape(2, _DRAWN_PAIRS)
        first, second = pairs[:, np.isfinite(pairs).all(axis=0)]
        by_fractions, by_chance = _NEAR_THRESHOLD_SPREAD**2, 0.0
        if len(first) >= _DRAWN_PAIRS / 2:
            volume = self.measurement.volume
            size_ratio = (
                _DRAW_SIDE_VOXELS * self._draw_voxel_nm / (len(volume.labels) * volume.voxel_nm)
            )
            by_fractions = float(np.mean(((first - second) / 2) ** 2))
            # Chance is in both our realisation and the sample's own.
            by_chance = float(2 * np.var((first + second) / 2, ddof=1) * min(size_ratio, 1) ** 2)
        # It hangs on the phase's fraction above all, and more images help it as they help that.
        phases = [part] if isinstance(part, Phase) else Phase
        fractions = [self._section.spread((c.VOLUME_FRACTION.key, phase)) for phase in phases]
        own = np.sum([(each.shrinking, each.fixed) for each in fractions], axis=0)
        shrinking, fixed = by_fractions * own / own.sum() + (0, by_chance)
        if descriptor.unit == "µm":
            chord = self._section.spread((c.MEAN_CHORD.key, part))
            shrinking, fixed = shrinking + chord.shrinking, fixed + chord.fixed
        if (stretch := self._fitted.anisotropy).is_notable:
            # Both models are the same in every direction, and transport follows the stretch.
            fixed += (math.log(stretch.ratio) / (3 if descriptor.unit == "µm" else 1)) ** 2
        if self._section.trusts_fields:
            return Spread(value, shrinking, fixed)
        is_fit = bool(self._fitted.misfits) and self._fitted.favoured in (None, self._structure)
        factor = max(self._fitted.strain, 1 if is_fit else _UNFIT_SHAPE_ERROR_FACTOR)
        shape = (_SHAPE_ERRORS[descriptor] * factor) ** 2
        poor = shape * (_POOR_SIDE_FACTOR**2 - 1) * (descriptor is not c.MEDIAN_RADIUS)
        one_sided = (0.0, poor) if descriptor in _HINDRANCES else (poor, 0.0)
        return Spread(value, shrinking, fixed + shape, one_sided)


def _modelled(measured: Descriptors[float], key: Key) -> float | None:
    """The value, or its share of its whole."""
    value, whole = measured[key], WHOLES.get(DESCRIPTORS[key[0]])
    return value if whole is None or not value else value / (measured[whole.key, key[1]] or value)
