"""The two 3D models as fitted to a sample, and which of them its phase maps favour."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Kind, Volume
from sofcview.inference.anisotropy import Anisotropy, anisotropy
from sofcview.inference.phase_maps import PhaseMap, phase_maps
from sofcview.inference.prediction import Prediction
from sofcview.inference.shape_fit import Emulator, grains_of
from sofcview.inference.shape_statistics import ShapeStatistics
from sofcview.microstructure.choices import Structure
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.microstructure.grain_model import Grains, generate_grains

# Of the fields' misfit less the grains'. Between these the maps do not decide.
_SURELY_FIELDS, _SURELY_GRAINS = -1.0, 6.0
_OWN_MISFIT, _POOR_MISFIT = 15.0, 35.0
# In the posterior's vector: how a real anode's fractions vary from place to place, beyond chance.
_BETWEEN_FIELDS = np.array([0.08, 0.07, 0, 0, 0, 0])


@dataclass(frozen=True)
class FittedStructures:
    prediction: Prediction
    maps: list[PhaseMap]
    seen: ShapeStatistics
    # Empty, and `grains` None, where the solids cannot be told apart.
    misfits: dict[Structure, float]
    grains: Grains | None
    # The user's word.
    chosen: Structure | None

    @classmethod
    def of(cls, prediction: Prediction, chosen: Structure | None = None) -> "FittedStructures":
        maps = phase_maps(prediction, prediction.seen_nm)
        seen = ShapeStatistics.of_maps(maps)
        if prediction.pores_only:
            return cls(prediction, maps, seen, {}, None, None)
        fits = {each: Emulator.load(each.value).fit(seen) for each in Structure}
        settings = fits[Structure.GRAINS].settings
        radius_nm = Emulator.load(Structure.GRAINS.value).scale_nm(
            seen.fractions, settings, seen.half_length_nm
        )
        grains = grains_of(settings, prediction.posterior.parameters.fractions, radius_nm)
        misfits = {key: fit.misfit for key, fit in fits.items()}
        fitted = cls(prediction, maps, seen, misfits, grains, chosen)
        if fitted.fields_match:
            return fitted
        posterior = prediction.posterior
        view = posterior.field_of_view_covariance + np.diag(_BETWEEN_FIELDS**2) / fitted.places
        return replace(
            fitted,
            prediction=replace(
                prediction, posterior=replace(posterior, field_of_view_covariance=view)
            ),
        )

    @property
    def places(self) -> float:
        """How many separate places in the sample were seen."""
        return max(self.prediction.posterior.images, 1.0)

    @property
    def strain(self) -> float:
        """How many times further the maps are from the model in use than its own sections are."""
        return math.sqrt(max(self.misfits.get(self.used, 0) / _OWN_MISFIT, 1))

    @property
    def favoured(self) -> Structure | None:
        """`None` if the maps do not decide."""
        if not self.misfits:
            return None
        if self._grains_lead > _SURELY_GRAINS:
            return Structure.GRAINS
        return Structure.FIELDS if self._grains_lead < _SURELY_FIELDS else None

    @property
    def used(self) -> Structure:
        if self.chosen is not None:
            return self.chosen
        if self.grains is None or self.follows_the_paper:
            return Structure.FIELDS
        is_nearer_grains = self._grains_lead > (_SURELY_FIELDS + _SURELY_GRAINS) / 2
        return Structure.GRAINS if is_nearer_grains else Structure.FIELDS

    @property
    def rival(self) -> Structure | None:
        """The other model, where the intervals must span both."""
        if self.favoured or self.grains is None or self.follows_the_paper:
            return None
        return next(each for each in Structure if each is not self.used)

    @property
    def fields_match(self) -> bool:
        """Whether the maps could be of the random fields themselves."""
        is_close = self.misfits.get(Structure.FIELDS, _POOR_MISFIT) < _POOR_MISFIT
        return is_close and self.favoured is not Structure.GRAINS

    @property
    def follows_the_paper(self) -> bool:
        """The paper's own networks stand for the paper's whole method."""
        return self.prediction.model.mapper is not self.prediction.model and self.chosen is None

    @property
    def _grains_lead(self) -> float:
        return self.misfits[Structure.FIELDS] - self.misfits[Structure.GRAINS]

    @cached_property
    def anisotropy(self) -> Anisotropy:
        return anisotropy(self.maps, self.seen.half_length_nm)

    def mean_chords_um(self, voxel_nm: float) -> list[float]:
        """Of the phases that are there. Near enough for either model to size a volume by."""
        chords_um = self.prediction.posterior.parameters.mean_chords_um(voxel_nm)
        return chords_um[::2] if self.prediction.pores_only else chords_um

    def realise(
        self,
        size: int | tuple[int, int, int],
        voxel_nm: float,
        seed: int,
        progress: Progress = SILENT,
        structure: Structure | None = None,
        drawn: Parameters | None = None,
    ) -> Volume:
        """`drawn` gives it other fractions, and leaves the rest of the realisation as it is."""
        mean = self.prediction.posterior.parameters
        drawn = drawn or mean
        if self.grains is not None and (structure or self.used) is Structure.GRAINS:
            grains = replace(
                self.grains, fractions=drawn.fractions, packed_fractions=mean.fractions
            )
            labels = generate_grains(grains, size, voxel_nm, seed, progress).labels
        else:
            parameters = replace(mean, lambda_y=drawn.lambda_y, lambda_z=drawn.lambda_z)
            labels = generate(
                parameters, size, voxel_nm, seed, exact_fractions=True, progress=progress
            ).labels
        if self.prediction.pores_only:
            labels[labels == Phase.NICKEL] = Phase.CERAMIC
        return Volume(labels, voxel_nm, Kind.PREDICTED)
