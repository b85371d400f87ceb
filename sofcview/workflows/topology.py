"""Diagrams and features of STEM images, for the window, the command and the API."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import overload

import numpy as np

from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import parallel_map
from sofcview.files.access import StrPath
from sofcview.files.folders import mask_beside
from sofcview.files.images import read_image
from sofcview.topology.analysis import TopologyAnalysis, analyse
from sofcview.topology.pattern import Pattern, prepare
from sofcview.topology.settings import Region, Scales, TopologySettings, shared_feature_size
from sofcview.topology.survey import Survey

Source = StrPath | Micrograph | np.ndarray


def pattern_of(
    source: Source, settings: TopologySettings, setup: ImageSetup, region: Region | None
) -> Pattern:
    """A file's mask is read from beside it, unless `region` has one."""
    region = region or Region()
    if isinstance(source, np.ndarray):
        source = Micrograph(source.view(np.uint8) if source.dtype == bool else source)
    if isinstance(source, Micrograph):
        return prepare(source.with_pixel_size(setup.pixel_nm), settings.preparation, region)
    micrograph = read_image(source, setup=setup)
    if region.mask is None:
        region = replace(region, mask=mask_beside(Path(source)))
    return prepare(micrograph, settings.preparation, region)


def shared_scales(surveys: Sequence[Survey], settings: TopologySettings) -> dict[str, Scales]:
    """By unit, since images without a pixel size can share scales only with each other."""
    scales = {}
    for unit in {survey.unit for survey in surveys}:
        alike = [survey for survey in surveys if survey.unit == unit]
        size = shared_feature_size([survey.feature_size for survey in alike])
        scales[unit] = settings.scales(size, max(survey.pixel for survey in alike), unit)
    return scales


@overload
def analyse_topology(
    images: Source,
    pixel_nm: float | None = ...,
    phase: str = ...,
    settings: TopologySettings | None = ...,
    region: Region | None = ...,
    progress: Progress = ...,
) -> TopologyAnalysis: ...
@overload
def analyse_topology(
    images: list[Source] | tuple[Source, ...],
    pixel_nm: float | None = ...,
    phase: str = ...,
    settings: TopologySettings | None = ...,
    region: Region | None = ...,
    progress: Progress = ...,
) -> list[TopologyAnalysis]: ...
def analyse_topology(
    images: Source | list[Source] | tuple[Source, ...],
    pixel_nm: float | None = None,
    phase: str = "dark",
    settings: TopologySettings | None = None,
    region: Region | None = None,
    progress: Progress = SILENT,
) -> TopologyAnalysis | list[TopologyAnalysis]:
    """One image, or a list of them, which then share their scales.

    For another frame or a calibration by hand, give an image as `read_image(path, setup=...)`.
    """
    chosen, setup = settings or TopologySettings(), ImageSetup(pixel_nm=pixel_nm)

    def analyse_one(source: Source) -> TopologyAnalysis:
        return analyse(pattern_of(source, chosen, setup, region), phase, chosen, progress.muted())

    if not isinstance(images, list | tuple):
        return analyse_one(images)
    analyses = parallel_map(analyse_one, images, progress.part(0, 1, "Computing diagrams"))
    scales = shared_scales([analysis.survey for analysis in analyses], chosen)
    return [analysis.with_scales(scales[analysis.survey.unit]) for analysis in analyses]


def compile_topology(progress: Progress) -> None:
    """Ahead of the first image. After the first run the kernels load from a cache."""
    progress.part(0.2, 1, "Compiling (first run only)")
    rows, columns = np.ogrid[:48, :48]
    analysis = analyse_topology(np.cos(rows / 2) + np.cos(columns / 2))
    progress.update(0.7)
    analysis.paint(0, analysis.pairs_of("domains"))
    analysis.pairs_at(1, 24, 24)
