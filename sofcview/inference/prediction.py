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

    @cached_property
    def parameters(self) -> dict[str, Estimate]:
        """`lambda_y`, `lambda_z`, `p1` to `p4`; `p1` and `p3` are per µm."""
        return self.posterior.parameter_estimates()

    @cached_property
    def volume_fraction(self) -> dict[str, Estimate]:
        return {phase.key: value for phase, value in self.posterior.fraction_estimates.items()}

    @cached_property
    def more_images(self) -> dict[str, int | None]:
        """By parameter, how many more images would halve its interval. `None` if none would."""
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

    def phase_map(self, image: int = 0) -> np.ndarray:
        """`Phase` labels on the pixels of that image, without its data bar."""
        return np.array(class_of_phase(self.brighter), np.uint8)[
            self.sections[image].segmentation.classes
        ]

    def cutout_answers(self, image: int = 0) -> list[Parameters]:
        """What each cutout of that image says on its own."""
        return self.readings[image].answers()


def predict_sample(
    sections: Sequence[Section], brighter: Phase, model: Model, anyway: bool = False
) -> Prediction:
    """Pool the sections as fields of one sample. `anyway` turns objections into warnings."""
    if sections[0].came_segmented:
        model = model.mapper
    warnings, readings, new_fields = [], [], []
    for section, overlap in zip(sections, find_overlaps(sections), strict=True):
        readings.append(reading := model.read(section, brighter))
        new_share = 1.0 if overlap is None else 1 - overlap.share
        if overlap is not None:
            warnings.append(_overlap_notice(section, sections[overlap.other], new_share))
        if new_share >= _SMALLEST_NEW_SHARE:
            warnings += _caveats(section, brighter, model, anyway)
            new_fields.append(reading.posterior.of_share(new_share))
    posterior = Posterior.pooled(new_fields)
    return Prediction((*sections,), brighter, model, (*readings,), posterior, (*warnings,))


def _caveats(section: Section, brighter: Phase, model: Model, anyway: bool) -> list[Notice]:
    objections = [*section.objections, *model.objections(section, brighter)]
    if objections and not anyway:
        raise UnsuitableImageError(objections[0].message)
    notices = objections + suitability.cautions(section.micrograph, section.segmentation)
    if section.micrograph.simulated:
        message = f"{section.micrograph.name} is simulated, not measured."
        notices.append(Notice("simulated_image", message))
    return notices


def _overlap_notice(section: Section, other: Section, new_share: float) -> Notice:
    name, other_name = section.micrograph.name, other.micrograph.name
    if new_share < _SMALLEST_NEW_SHARE:
        return Notice("repeated_image", f"{name} repeats {other_name}; that field counts once.")
    message = f"{name} overlaps {other_name}; it counts for its new {new_share:.0%} alone."
    return Notice("overlapping_image", message)
