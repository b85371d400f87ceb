"""Which of the two 3D models a sample's phase maps favour."""

from dataclasses import dataclass, replace

import numpy as np

from sofcview.inference.phase_maps import PhaseMap, phase_maps
from sofcview.inference.prediction import Prediction
from sofcview.inference.shape_fit import Emulator, smoothing_setting
from sofcview.inference.shape_statistics import ShapeStatistics
from sofcview.microstructure.choices import Structure
from sofcview.microstructure.grain_model import VORONOI_SETTINGS

# Of the fields' misfit less the grains'. Between these the maps do not decide. The grains have more
# settings, and so fit a little better by chance.
_SURELY_FIELDS, _SURELY_GRAINS = 3.0, 8.0
OWN_MISFIT, _POOR_MISFIT = 15.0, 40.0
# At most: by the networks, and by whoever segmented a section.
_MAP_BLUR_PIXELS = (1.4, 0.5)


@dataclass(frozen=True)
class ShapeVerdict:
    # With wider intervals, unless the maps are just like the random fields.
    prediction: Prediction
    maps: list[PhaseMap]
    seen: ShapeStatistics
    # Empty, and `grain_settings` None, where the solids cannot be told apart.
    misfits: dict[Structure, float]
    grain_settings: np.ndarray | None

    @staticmethod
    def of(prediction: Prediction) -> "ShapeVerdict":
        maps = phase_maps(prediction, prediction.seen_nm)
        seen = ShapeStatistics.of_maps(maps)
        blur_pixels = _MAP_BLUR_PIXELS[prediction.sections[0].came_segmented]
        smoothing = smoothing_setting(blur_pixels * prediction.seen_nm / seen.half_length_nm)
        starts = {
            Structure.FIELDS: (np.array([0, 0, 0, (smoothing - 1) / 2]), smoothing),
            Structure.GRAINS: (VORONOI_SETTINGS, 1.0),
        }
        fits = {
            structure: Emulator.load(structure.value).fit(seen, *start)
            for structure, start in starts.items()
            if not prediction.pores_only
        }
        misfits = {structure: fit.misfit for structure, fit in fits.items()}
        verdict = ShapeVerdict(
            prediction, maps, seen, misfits, fits[Structure.GRAINS].settings if fits else None
        )
        if verdict.fields_match:
            return verdict
        return replace(
            verdict,
            prediction=replace(prediction, posterior=prediction.posterior.allowing_for_places()),
        )

    @property
    def favoured(self) -> Structure | None:
        """`None` if the maps do not decide."""
        if not self.misfits or _SURELY_FIELDS <= self._grains_lead <= _SURELY_GRAINS:
            return None
        return self.nearer

    @property
    def nearer(self) -> Structure:
        is_grains = self.misfits and self._grains_lead > (_SURELY_FIELDS + _SURELY_GRAINS) / 2
        return Structure.GRAINS if is_grains else Structure.FIELDS

    @property
    def fields_match(self) -> bool:
        """Whether the maps could be of the random fields themselves."""
        is_close = self.misfits.get(Structure.FIELDS, _POOR_MISFIT) < _POOR_MISFIT
        return is_close and self.favoured is not Structure.GRAINS

    @property
    def _grains_lead(self) -> float:
        return self.misfits[Structure.FIELDS] - self.misfits[Structure.GRAINS]
