"""The default kind of model: networks map the phases, and the parameters are fitted to the map."""

from pathlib import Path
from typing import Any

from sofcview.core.phases import Phase
from sofcview.files.model_folders import CALIBRATION_FILE
from sofcview.inference.calibration import Calibration
from sofcview.inference.model import Model, Reading, Square
from sofcview.inference.posterior import Posterior
from sofcview.inference.section import Section
from sofcview.inference.section_statistics import SectionStatistics


class Ensemble(Model):
    def __init__(self, folder: Path, record: dict[str, Any]) -> None:
        super().__init__(folder, record)
        self.calibration = Calibration.load(folder / CALIBRATION_FILE)

    def read_pores(self, section: Section) -> Reading:
        statistics, seen_nm = section.segmentation.statistics, section.binned_pixel_nm
        return Reading(Posterior.of_pores(statistics, seen_nm, self.calibration), seen_nm, [], list)

    def read(self, section: Section, brighter: Phase) -> Reading:
        found, seen_nm = section.segmentation, section.binned_pixel_nm

        def posterior(statistics: SectionStatistics) -> Posterior:
            return Posterior.of_section(statistics, seen_nm, brighter, self.calibration)

        scale = found.binning
        return Reading(
            posterior(found.statistics),
            seen_nm,
            [
                Square(scale * c.left, scale * c.top, scale * c.side, c.member)
                for c in found.cutouts
            ],
            lambda: [posterior(own).parameters for own in found.cutout_statistics],
        )
