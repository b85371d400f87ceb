"""Each descriptor of a sample from its best source, with an interval."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np
from scipy import special

from sofcview.core.estimate import Z_90, Estimate
from sofcview.core.phases import Interface, Phase
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.core.volume import Volume
from sofcview.descriptors import catalogue as c
from sofcview.descriptors.catalogue import DESCRIPTORS, Descriptor, Descriptors, Key
from sofcview.descriptors.measure import Measurement
from sofcview.inference.phase_maps import phase_maps
from sofcview.inference.posterior import images_to_halve
from sofcview.inference.stereology import Count, count_sections
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.choices import Structure
from sofcview.microstructure.excursion_model import Parameters

# One standard deviation, relative: the scatter between realisations, with the estimator's error.
_OWN_ERRORS = {c.SURFACE_AREA: 0.008, c.MEAN_CHORD: 0.008, c.INTERFACE_AREA: 0.012, c.TPB: 0.015}
# A section cannot see how a real sample differs across it. A map finds the TPB less surely than edges.
_SECTION_ERRORS = {c.SURFACE_AREA: 0.02, c.MEAN_CHORD: 0.02, c.INTERFACE_AREA: 0.025, c.TPB: 0.04}
# Relative: how they vary from place to place in a real anode, beyond chance.
_BETWEEN_FIELDS = 0.045
# One standard deviation on the scale of `_unbounded`: how far the grain model is out when it is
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
    c.CONSTRICTIVITY: 0.25,
    c.M_FACTOR: 0.25,
}
# For a model that the maps speak against, or could not check.
_UNFIT_SHAPE_ERROR_FACTOR = 2.5
# The model gives these as shares of a whole that may have a better source.
_WHOLES = {c.ACTIVE_TPB: c.TPB, c.CONNECTED_INTERFACE_AREA: c.INTERFACE_AREA}
# What has no closed form is measured on small volumes of drawn fractions.
_DRAWN_PAIRS = 6
_DRAW_SIDE_VOXELS = 80
_DRAW_SIDE_CHORDS = 11
# The spread when too few draws percolate to measure it.
_NEAR_THRESHOLD_SPREAD = 0.7


class Source(Enum):
    STEREOLOGY = "stereology"
    MODEL = "model"
    # The model's share of stereology's whole.
    BOTH = "stereology and model"


@dataclass(frozen=True)
class Intervals:
    estimates: Descriptors[Estimate]
    # How many more images would halve each interval. `None` if no number would.
    more_images: Descriptors[int]
    sources: dict[str, Source]
    # Those that percolate for only some of the likely fractions.
    marginal_phases: tuple[Phase, ...]

    def spanning(self, other: "Intervals") -> "Intervals":
        """These values, with intervals that hold the other's too."""
        estimates, marginal = (
            dict(self.estimates.values),
            {*self.marginal_phases, *other.marginal_phases},
        )
        for (key, part), own in estimates.items():
            theirs = other.estimates[key, part]
            if own is not None and theirs is not None:
                estimates[key, part] = Estimate(
                    own.value, min(own.low, theirs.low), max(own.high, theirs.high)
                )
            elif key == c.GEODESIC_TORTUOSITY.key and own != theirs and isinstance(part, Phase):
                marginal.add(part)
        return Intervals(
            Descriptors(estimates), self.more_images, self.sources, (*sorted(marginal),)
        )


@dataclass(frozen=True)
class _Spread:
    """A value with its variance on the scale of `_unbounded`."""

    value: float
    # The part that more images shrink, and the rest.
    shrinking: float
    fixed: float


class Estimator:
    """Turns the descriptors of one model's realisation into estimates for the sample."""

    def __init__(
        self, fitted: FittedStructures, structure: Structure, volume: Volume, section_nm: float
    ) -> None:
        """`section_nm` is the pixel size at which stereology counts."""
        self.measurement = Measurement(volume)
        self._fitted, self._structure, self._section_nm = fitted, structure, section_nm
        self._posterior = fitted.prediction.posterior
        # On their own images, the fields' closed forms beat counting on a smoothed map.
        self._trusts_fields = structure is Structure.FIELDS and (
            fitted.follows_the_paper or fitted.fields_match
        )
        longest_chord_nm = 1000 * max(fitted.mean_chords_um(volume.voxel_nm))
        self._draw_voxel_nm = max(
            volume.voxel_nm, _DRAW_SIDE_CHORDS * longest_chord_nm / _DRAW_SIDE_VOXELS
        )
        self._draws: list[Measurement] = []

    def intervals(self, keys: Collection[str], progress: Progress) -> Intervals:
        """`keys` holds at least the paper's five."""
        measured = self.measurement.descriptors(keys, progress.part(0, 0.75))
        drawn = self._measure_draws(keys, progress.part(0.75, 1, "Finding the intervals"))
        pores_only = self._fitted.prediction.pores_only
        spreads: dict[Key, _Spread] = {}
        estimates: dict[Key, Estimate | None] = dict.fromkeys(measured.values)
        more_images: dict[Key, int | None] = dict.fromkeys(measured.values)
        for key, value in measured.values.items():
            descriptor, part = DESCRIPTORS[key[0]], key[1]
            if value is None or (pores_only and part is not Phase.PORE):
                continue
            if descriptor is c.VOLUME_FRACTION and isinstance(part, Phase):
                spread = _Spread(value, *self._closed_form_variances[descriptor][:, part])
                estimate = self._posterior.fraction_estimates[part]
            elif descriptor in _OWN_ERRORS:
                spread = self._seen_in_a_section(key, value)
                estimate = _estimate(spread, descriptor)
            else:
                others = [_modelled(each, key) for each in drawn]
                spread = self._from_the_model(key, _modelled(measured, key) or 0.0, others, spreads)
                estimate = _estimate(spread, descriptor)
                if not value:
                    estimate = Estimate(0.0, 0.0, max(filter(None, others), default=0.0))
            if whole := _WHOLES.get(descriptor):
                estimate = _share_of(estimate, estimates[whole.key, part])
            spreads[key], estimates[key] = spread, estimate
            variances = np.array([spread.shrinking]), np.array([spread.fixed])
            more_images[key] = images_to_halve(*variances, self._posterior.images)[0]

        def is_marginal(phase: Phase) -> bool:
            key = c.GEODESIC_TORTUOSITY.key, phase
            percolating = sum(each[key] is not None for each in drawn) / len(drawn)
            return percolating > 0.1 if measured[key] is None else percolating < 0.9

        return Intervals(
            Descriptors(estimates, pores_only),
            Descriptors(more_images),
            {descriptor.key: self._source(descriptor) for descriptor in measured},
            (*filter(is_marginal, [Phase.PORE] if pores_only else Phase),),
        )

    def _source(self, descriptor: Descriptor) -> Source:
        if descriptor is c.VOLUME_FRACTION:
            model = self._fitted.prediction.model
            return Source.STEREOLOGY if model.mapper is model else Source.MODEL
        if self._trusts_fields or descriptor not in (*_OWN_ERRORS, *_WHOLES):
            return Source.MODEL
        return Source.BOTH if descriptor in _WHOLES else Source.STEREOLOGY

    @cached_property
    def _closed_form_variances(self) -> dict[Descriptor, np.ndarray]:
        """Of their logarithms, indexed (shrinking or fixed, part)."""
        voxel_nm = self.measurement.volume.voxel_nm

        def between(draw: Parameters) -> list[float]:
            areas = np.array(draw.areas_per_um(voxel_nm))
            return [areas[[*each.phases]].sum() - areas.sum() / 2 + 1e-12 for each in Interface]

        forms: dict[Descriptor, Callable[[Parameters], Sequence[float]]] = {
            c.VOLUME_FRACTION: lambda draw: draw.fractions,
            c.SURFACE_AREA: lambda draw: draw.areas_per_um(voxel_nm),
            c.MEAN_CHORD: lambda draw: draw.mean_chords_um(voxel_nm),
            c.INTERFACE_AREA: between,
            c.TPB: lambda draw: [draw.tpb_per_um2(voxel_nm)],
        }
        both = np.array(
            self._posterior.variances(
                lambda d: np.log(np.concatenate([f(d) for f in forms.values()]))
            )
        )
        return dict(zip(forms, np.split(both, [3, 6, 9, 12], axis=1), strict=True))

    @cached_property
    def _counts(self) -> dict[Key, Count]:
        maps = phase_maps(self._fitted.prediction, self._section_nm)
        return count_sections(
            maps, self._posterior.parameters.fractions, self._fitted.seen.half_length_nm
        )

    def _seen_in_a_section(self, key: Key, modelled: float) -> _Spread:
        descriptor = DESCRIPTORS[key[0]]
        shrinking, fixed = self._closed_form_variances[descriptor][:, key[1] or 0]
        if self._trusts_fields or key not in self._counts:
            return _Spread(modelled, shrinking, fixed + _OWN_ERRORS[descriptor] ** 2)
        stretch = self._fitted.anisotropy
        error = _SECTION_ERRORS[descriptor] + stretch.is_notable * math.log(stretch.ratio) / 3
        count, between = self._counts[key], _BETWEEN_FIELDS**2 / self._fitted.places
        return _Spread(count.value, count.variance + between, fixed + error**2)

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
        wanted |= {whole.key for share, whole in _WHOLES.items() if share.key in keys}
        return parallel_map(
            lambda each: each.descriptors(wanted), self._draws, progress.part(0.3, 1)
        )

    def _from_the_model(
        self, key: Key, value: float, drawn: list[float | None], earlier: dict[Key, _Spread]
    ) -> _Spread:
        descriptor, part = DESCRIPTORS[key[0]], key[1]
        pairs = _unbounded(np.array(drawn, float), descriptor).reshape(2, _DRAWN_PAIRS)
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
        variances = self._closed_form_variances[c.VOLUME_FRACTION]
        own = variances[:, part] if isinstance(part, Phase) else variances.sum(axis=1)
        shrinking, fixed = by_fractions * own / own.sum() + (0, by_chance)
        if descriptor.unit == "µm":
            chord = earlier[c.MEAN_CHORD.key, part]
            shrinking, fixed = shrinking + chord.shrinking, fixed + chord.fixed
        if not self._trusts_fields:
            is_fit = bool(self._fitted.misfits) and self._fitted.favoured in (None, self._structure)
            factor = max(self._fitted.strain, 1 if is_fit else _UNFIT_SHAPE_ERROR_FACTOR)
            fixed += (_SHAPE_ERRORS[descriptor] * factor) ** 2
        return _Spread(value, shrinking, fixed)


def _modelled(measured: Descriptors[float], key: Key) -> float | None:
    """The value, or its share of its whole."""
    value, whole = measured[key], _WHOLES.get(DESCRIPTORS[key[0]])
    return value if whole is None or not value else value / (measured[whole.key, key[1]] or value)


def _is_share(descriptor: Descriptor) -> bool:
    return descriptor in _WHOLES or descriptor.bounds[1] == 1


def _unbounded(values: np.ndarray, descriptor: Descriptor) -> np.ndarray:
    """A scale on which errors are close to normal. 0, which means no path, has no place on it."""
    values = np.where(values > 0, values, np.nan)
    if _is_share(descriptor):
        return special.logit(values.clip(1e-6, 1 - 1e-4))
    return np.log(np.maximum(values - descriptor.bounds[0], 1e-4 * values))


def _estimate(spread: _Spread, descriptor: Descriptor) -> Estimate:
    if not spread.value:
        return Estimate(0.0, 0.0, 0.0)
    reach = Z_90 * math.sqrt(spread.shrinking + spread.fixed)
    ends = _unbounded(np.array(spread.value), descriptor) + np.array([-reach, reach])
    low, high = (
        special.expit(ends) if _is_share(descriptor) else descriptor.bounds[0] + np.exp(ends)
    )
    return Estimate(spread.value, min(float(low), spread.value), max(float(high), spread.value))


def _share_of(share: Estimate, whole: Estimate | None) -> Estimate:
    assert whole is not None
    if not (share.value and whole.value):
        return Estimate(0.0, 0.0, share.high * whole.high)
    down = math.hypot(math.log(share.low / share.value), math.log(whole.low / whole.value))
    up = math.hypot(math.log(share.high / share.value), math.log(whole.high / whole.value))
    value = share.value * whole.value
    return Estimate(value, value * math.exp(-down), min(value * math.exp(up), whole.high))
