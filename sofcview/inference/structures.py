"""The two 3D models as fitted to a sample, and the one that is used."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from sofcview.core.estimate import Notice
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Kind, Volume
from sofcview.inference.anisotropy import Anisotropy, anisotropy
from sofcview.inference.prediction import Prediction
from sofcview.inference.shape_fit import Emulator
from sofcview.inference.shape_verdict import OWN_MISFIT, ShapeVerdict
from sofcview.microstructure.choices import Structure
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.microstructure.grain_model import Grains, generate_grains, grains_of


@dataclass(frozen=True)
class FittedStructures(ShapeVerdict):
    # The user's word.
    chosen: Structure | None

    @staticmethod
    def of(prediction: Prediction, chosen: Structure | None = None) -> "FittedStructures":
        return FittedStructures(
            **vars(ShapeVerdict.of(prediction)), chosen=None if prediction.pores_only else chosen
        )

    @cached_property
    def grains(self) -> Grains | None:
        if self.grain_settings is None:
            return None
        emulator, seen = Emulator.load(Structure.GRAINS.value), self.seen
        radius_nm = emulator.scale_nm(seen.fractions, self.grain_settings, seen.half_length_nm)
        return grains_of(
            self.grain_settings, self.prediction.posterior.parameters.fractions, radius_nm
        )

    @property
    def used(self) -> Structure:
        return self.chosen or (Structure.FIELDS if self.follows_the_paper else self.nearer)

    @property
    def rival(self) -> Structure | None:
        """The other model, where the intervals must span both."""
        if self.favoured or self.grains is None or self.follows_the_paper:
            return None
        return next(each for each in Structure if each is not self.used)

    @property
    def follows_the_paper(self) -> bool:
        """The paper's own networks stand for the paper's whole method."""
        return self.prediction.model.mapper is not self.prediction.model and self.chosen is None

    @property
    def strain(self) -> float:
        """How many times further the maps are from the model in use than its own sections are."""
        return math.sqrt(max(self.misfits.get(self.used, 0) / OWN_MISFIT, 1))

    @cached_property
    def anisotropy(self) -> Anisotropy:
        return anisotropy(self.maps, self.seen.half_length_nm)

    def notices(self) -> list[Notice]:
        notices = [*self.prediction.warnings]
        if (stretch := self.anisotropy).is_notable:
            message = (
                f"{stretch.image}: its grains are {stretch.ratio:.2f} times as long as wide, at "
                f"{stretch.degrees:.0f}° to the rows. The method takes the sample to be the same "
                "in every direction, so all but the fractions are less sure. If the section "
                "was tilted, correct for that."
            )
            notices.append(Notice("anisotropic", message))
        if (favoured := self.favoured) not in (None, self.used):
            assert favoured is not None
            message = f"The image favours {favoured.title}, but the volume is of {self.used.title}."
            notices.append(Notice("unfavoured_structure", message))
        return notices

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
