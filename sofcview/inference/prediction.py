"""From images of one sample to the model's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sofcview.core.errors import InputError, UnsuitableImageError
from sofcview.core.estimate import Estimate, Notice
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import Phase, class_of_phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import serial_blas
from sofcview.inference import suitability
from sofcview.inference.ensemble import Ensemble
from sofcview.inference.posterior import Posterior
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.inference.segmentation import Segmentation, known_segmentation, segment
from sofcview.microstructure.excursion_model import Parameters


@dataclass(frozen=True)
class Section:
    """An image and what was seen in it."""

    micrograph: Micrograph
    segmentation: Segmentation

    @property
    def came_segmented(self) -> bool:
        return not self.segmentation.cutouts

    @property
    def pixel_nm(self) -> float:
        if self.micrograph.pixel_nm is None:
            raise missing_pixel_size(self.micrograph)
        return self.micrograph.pixel_nm

    @property
    def binned_pixel_nm(self) -> float:
        return self.pixel_nm * self.segmentation.binning

    @cached_property
    def objections(self) -> list[Notice]:
        return suitability.objections(self.micrograph, self.segmentation)


def missing_pixel_size(micrograph: Micrograph) -> InputError:
    return InputError(
        f"{micrograph.name}: the pixel size is not in the file; give it with --pixel-nm."
    )


@serial_blas()
def look_at(
    micrograph: Micrograph, ensemble: Ensemble, seed: int = 0, progress: Progress = SILENT
) -> Section:
    suitability.require_analysable(micrograph)
    return Section(micrograph, segment(micrograph.analysed, ensemble.networks, seed, progress))


def segmented_section(phases: Micrograph) -> Section:
    """The pixels are `Phase` labels, which are the classes of an image with brighter ceramic."""
    suitability.require_analysable(phases)
    return Section(phases, known_segmentation(phases.analysed))


@dataclass(frozen=True)
class Prediction:
    sections: tuple[Section, ...]
    brighter: Phase
    ensemble: Ensemble
    posterior: Posterior
    warnings: tuple[Notice, ...]

    @cached_property
    def parameters(self) -> dict[str, Estimate]:
        """`lambda_y`, `lambda_z`, `p1` to `p4`; `p1` and `p3` are per µm."""
        return self.posterior.parameter_estimates()

    @cached_property
    def volume_fraction(self) -> dict[str, Estimate]:
        return {phase.key: value for phase, value in self.posterior.fraction_estimates().items()}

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
        section = self.sections[image]
        return [
            _posterior(section, statistics, self.brighter, self.ensemble).parameters
            for statistics in section.segmentation.cutout_statistics
        ]


def predict_sample(
    sections: Sequence[Section], brighter: Phase, ensemble: Ensemble, anyway: bool = False
) -> Prediction:
    """Pool the sections as fields of one sample. `anyway` turns objections into warnings."""
    warnings = []
    distinct: dict[str, Section] = {}
    for section in sections:
        first = distinct.setdefault(section.micrograph.checksum, section)
        if first is not section:
            message = f"{section.micrograph.name} repeats {first.micrograph.name}; it counts once."
            warnings.append(Notice("repeated_image", message))
            continue
        if section.objections and not anyway:
            raise UnsuitableImageError(section.objections[0].message)
        warnings += section.objections
        warnings += suitability.cautions(section.micrograph, section.segmentation)
        if section.micrograph.simulated:
            message = f"{section.micrograph.name} is simulated, not measured."
            warnings.append(Notice("simulated_image", message))
    posterior = Posterior.pooled([
        _posterior(section, section.segmentation.statistics, brighter, ensemble)
        for section in distinct.values()
    ])  # fmt: skip
    return Prediction(tuple(sections), brighter, ensemble, posterior, tuple(warnings))


def _posterior(
    section: Section, statistics: SectionStatistics, brighter: Phase, ensemble: Ensemble
) -> Posterior:
    return Posterior.of_section(statistics, section.binned_pixel_nm, brighter, ensemble.calibration)
