"""An image of one section through a sample, and what was seen in it."""

from dataclasses import dataclass
from functools import cached_property

from sofcview.core.errors import NoPixelSizeError
from sofcview.core.estimate import Notice
from sofcview.core.micrograph import Micrograph
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import serial_blas
from sofcview.inference import suitability
from sofcview.inference.networks import Networks
from sofcview.inference.segmentation import Segmentation, known_segmentation, segment


@dataclass(frozen=True)
class Section:
    micrograph: Micrograph
    segmentation: Segmentation
    # Of the random cutouts.
    seed: int = 0
    # How many have corrected its phase map, on this image or on others of its sample.
    strokes: int = 0

    @property
    def came_segmented(self) -> bool:
        return not self.segmentation.cutouts

    @property
    def pixel_nm(self) -> float:
        if self.micrograph.pixel_nm is None:
            raise NoPixelSizeError(f"{self.micrograph.name}: the pixel size is not in the file.")
        return self.micrograph.pixel_nm

    @property
    def binned_pixel_nm(self) -> float:
        return self.pixel_nm * self.segmentation.binning

    @cached_property
    def objections(self) -> list[Notice]:
        return suitability.objections(self.micrograph, self.segmentation)

    @property
    def pores_only(self) -> bool:
        return suitability.hides_the_solids(self.segmentation)


@serial_blas()
def look_at(
    micrograph: Micrograph, networks: Networks, seed: int = 0, progress: Progress = SILENT
) -> Section:
    suitability.require_analysable(micrograph)
    found = segment(micrograph.analysed, networks, seed, progress, micrograph.excluded)
    return Section(micrograph, found, seed)


def segmented_section(phases: Micrograph) -> Section:
    """The pixels are `Phase` labels, which are the classes of an image with brighter ceramic."""
    suitability.require_analysable(phases)
    return Section(phases, known_segmentation(phases.analysed, phases.excluded))
