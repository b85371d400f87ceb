"""From images of one sample to the model's parameters."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from sofcview.core.errors import UnsuitableImageError
from sofcview.core.estimate import Estimate, Notice
from sofcview.core.phases import Phase, class_of_phase
from sofcview.inference import suitability
from sofcview.inference.model import Model, Reading
from sofcview.inference.overlaps import find_overlaps
from sofcview.inference.posterior import Posterior, images_to_halve
from sofcview.inference.section import Section
from sofcview.microstructure.excursion_model import Parameters
from sofcview.projects.recipe import Recipe

# An image with less than this share of new field is a repeat.
_SMALLEST_NEW_SHARE = 0.2


@dataclass(frozen=True)
class Prediction:
    sections: tuple[Section, ...]
    brighter: Phase
    model: Model
    # One for each section.
    readings: tuple[Reading, ...]
    posterior: Posterior
    warnings: tuple[Notice, ...]
    # The warnings for which it would have been turned away, had the user not insisted.
    objections: tuple[Notice, ...]
    # For each section, the share of its field that no other has shown; 0 for a repeat.
    new_shares: tuple[float, ...]
    # Nickel and ceramic cannot be told apart. The posterior then holds the pores' shapes alone.
    pores_only: bool = False
    # What repeats it.
    recipe: Recipe | None = None

    @cached_property
    def parameters(self) -> dict[str, Estimate | None]:
        """`lambda_y`, `lambda_z`, `p1` to `p4`; `p1` and `p3` are per µm. All need both solids."""
        estimates = self.posterior.parameter_estimates()
        return {key: None if self.pores_only else value for key, value in estimates.items()}

    @cached_property
    def volume_fraction(self) -> dict[str, Estimate | None]:
        return {
            phase.key: None if self.pores_only and phase is not Phase.PORE else value
            for phase, value in self.posterior.fraction_estimates.items()
        }

    @cached_property
    def more_images(self) -> dict[str, int | None]:
        """By parameter, how many more images would halve its interval. `None` if none would."""
        if self.pores_only:
            return dict.fromkeys(self.parameters)
        counts = images_to_halve(*self.posterior.variances(astuple), self.posterior.images)
        return dict(zip(self.parameters, counts, strict=True))

    @property
    def seen_nm(self) -> float:
        """The finest pixel size at which the model looked."""
        return min(reading.seen_nm for reading in self.readings)

    @property
    def simulated(self) -> bool:
        return any(section.micrograph.simulated for section in self.sections)

    @property
    def stated_brighter(self) -> str | None:
        """As exports give it. Sections that came segmented have no brighter solid."""
        return None if self.sections[0].came_segmented else self.brighter.key

    @property
    def anyway_reasons(self) -> list[str]:
        return [notice.message for notice in self.objections]

    def phase_map(self, image: int = 0) -> np.ndarray:
        """`Phase` labels on that image's analysed pixels. With `pores_only`, solid is ceramic."""
        phases = (
            [0, Phase.CERAMIC, Phase.CERAMIC] if self.pores_only else class_of_phase(self.brighter)
        )
        return np.array(phases, np.uint8)[self.sections[image].segmentation.classes]

    def cutout_answers(self, image: int = 0) -> list[Parameters]:
        """What each cutout of that image says on its own."""
        return self.readings[image].answers()


def predict_sample(
    sections: Sequence[Section], brighter: Phase, model: Model, anyway: bool = False
) -> Prediction:
    """Pool the sections as fields of one sample. `anyway` turns objections into warnings."""
    if sections[0].came_segmented:
        model = model.mapper
    warnings, objections, readings, new_shares, new_fields = [], [], [], [], []
    pores_only = any(section.pores_only for section in sections)
    for section, overlap in zip(sections, find_overlaps(sections), strict=True):
        reading = model.read_pores(section) if pores_only else model.read(section, brighter)
        readings.append(reading)
        new_share = 1.0 if overlap is None else 1 - overlap.share
        if overlap is not None:
            warnings.append(_overlap_notice(section, sections[overlap.other], new_share))
        new_shares.append(new_share if new_share >= _SMALLEST_NEW_SHARE else 0.0)
        if new_shares[-1]:
            objections += (own := _objections_to(section, brighter, model))
            if own and not anyway:
                raise UnsuitableImageError(own[0].message)
            cautions = suitability.cautions(section.micrograph, section.segmentation)
            warnings += [*own, *section.micrograph.notices, *cautions]
            new_fields.append(reading.posterior.of_share(new_share))
    if strokes := max(section.strokes for section in sections):
        count = f"{strokes} painted stroke{'s' * (strokes > 1)}"
        warnings.append(Notice("painted", f"The phase maps were corrected with {count}."))
    posterior = Posterior.pooled(new_fields)
    return Prediction(
        (*sections,),
        brighter,
        model,
        (*readings,),
        posterior,
        (*warnings,),
        (*objections,),
        (*new_shares,),
        pores_only,
    )


def _objections_to(section: Section, brighter: Phase, model: Model) -> list[Notice]:
    """Every reason to give no numbers for it unless the user insists."""
    return [
        *section.micrograph.objections,
        *section.objections,
        *model.objections(section, brighter),
    ]


def _overlap_notice(section: Section, other: Section, new_share: float) -> Notice:
    name, other_name = section.micrograph.name, other.micrograph.name
    if new_share < _SMALLEST_NEW_SHARE:
        return Notice("repeated_image", f"{name} repeats {other_name}; that field counts once.")
    message = f"{name} overlaps {other_name}; it counts for its new {new_share:.0%} alone."
    return Notice("overlapping_image", message)
