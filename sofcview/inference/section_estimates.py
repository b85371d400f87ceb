"""The descriptors that a section shows, each from its better source."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sofcview.core.estimate import Estimate
from sofcview.core.phases import Interface, Phase
from sofcview.descriptors import catalogue as c
from sofcview.descriptors.catalogue import DESCRIPTORS, Descriptor, Descriptors, Key
from sofcview.inference.intervals import Intervals, Source, Spread, estimate_of
from sofcview.inference.phase_maps import phase_maps
from sofcview.inference.stereology import Count, count_sections
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.choices import Structure
from sofcview.microstructure.excursion_model import Parameters

# One standard deviation, relative: the scatter between realisations, with the estimator's error.
_OWN_ERRORS = {c.SURFACE_AREA: 0.008, c.MEAN_CHORD: 0.008, c.INTERFACE_AREA: 0.012, c.TPB: 0.015}
# A section cannot see how a sample differs across it. A map finds points less surely than edges.
_SECTION_ERRORS = {c.SURFACE_AREA: 0.02, c.MEAN_CHORD: 0.02, c.INTERFACE_AREA: 0.025, c.TPB: 0.04}
# Relative: how they vary from place to place in a real anode, beyond chance.
_BETWEEN_FIELDS = 0.045


class SectionEstimator:
    def __init__(
        self, fitted: FittedStructures, structure: Structure, section_nm: float, voxel_nm: float
    ) -> None:
        """Stereology counts at `section_nm`, and the model's closed forms hold at `voxel_nm`."""
        self._fitted, self._section_nm, self._voxel_nm = fitted, section_nm, voxel_nm
        self._posterior = fitted.prediction.posterior
        # On their own images, the fields' closed forms beat counting on a smoothed map.
        self.trusts_fields = structure is Structure.FIELDS and (
            fitted.follows_the_paper or fitted.fields_match
        )

    def intervals(self, measured: Descriptors[float] | None = None) -> Intervals:
        """`measured` holds a realisation's values, which are better than the closed forms."""
        pores_only = self._fitted.prediction.pores_only
        estimates: dict[Key, Estimate | None] = {}
        more_images: dict[Key, int | None] = {}
        for descriptor, forms in self._closed_forms(self._posterior.parameters).items():
            for part, form in zip(descriptor.parts, forms, strict=True):
                key = descriptor.key, part
                value = measured.values.get(key, form) if measured else form
                estimates[key] = more_images[key] = None
                if value is None or (pores_only and part is not Phase.PORE):
                    continue
                spread = self.spread(key, value)
                estimates[key], more_images[key] = (
                    estimate_of(spread, descriptor),
                    spread.more_images(self._posterior.images),
                )
                if descriptor is c.VOLUME_FRACTION and isinstance(part, Phase):
                    estimates[key] = self._posterior.fraction_estimates[part]
        sources = dict.fromkeys(
            c.SECTION_KEYS, Source.MODEL if self.trusts_fields else Source.STEREOLOGY
        )
        model = self._fitted.prediction.model
        sources[c.VOLUME_FRACTION.key] = (
            Source.STEREOLOGY if model.mapper is model else Source.MODEL
        )
        return Intervals(Descriptors(estimates, pores_only), Descriptors(more_images), sources, ())

    def spread(self, key: Key, modelled: float = 1.0) -> Spread:
        """The variances are those of its logarithm."""
        descriptor = DESCRIPTORS[key[0]]
        shrinking, fixed = self._variances[descriptor][:, key[1] or 0]
        if self.trusts_fields or descriptor is c.VOLUME_FRACTION or key not in self._counts:
            return Spread(modelled, shrinking, fixed + _OWN_ERRORS.get(descriptor, 0) ** 2)
        stretch = self._fitted.anisotropy
        error = _SECTION_ERRORS[descriptor] + stretch.is_notable * math.log(stretch.ratio) / 3
        count, between = self._counts[key], _BETWEEN_FIELDS**2 / max(self._posterior.images, 1)
        return Spread(count.value, count.variance + between, fixed + error**2)

    def _closed_forms(self, fields: Parameters) -> dict[Descriptor, Sequence[float]]:
        areas = fields.areas_per_um(self._voxel_nm)
        return {
            c.VOLUME_FRACTION: fields.fractions,
            c.SURFACE_AREA: areas,
            c.MEAN_CHORD: fields.mean_chords_um(self._voxel_nm),
            c.TPB: [fields.tpb_per_um2(self._voxel_nm)],
            c.INTERFACE_AREA: [
                sum(areas[p] for p in each.phases) - sum(areas) / 2 + 1e-12 for each in Interface
            ],
        }

    @cached_property
    def _variances(self) -> dict[Descriptor, np.ndarray]:
        """Of the closed forms' logarithms, indexed (shrinking or fixed, part)."""
        both = self._posterior.variances(
            lambda draw: np.log(np.concatenate([*self._closed_forms(draw).values()]))
        )
        return dict(
            zip(
                map(DESCRIPTORS.__getitem__, c.SECTION_KEYS),
                np.split(np.array(both), [3, 6, 9, 10], axis=1),
                strict=True,
            )
        )

    @cached_property
    def _counts(self) -> dict[Key, Count]:
        maps = phase_maps(self._fitted.prediction, self._section_nm)
        return count_sections(
            maps, self._posterior.parameters.fractions, self._fitted.seen.half_length_nm
        )
