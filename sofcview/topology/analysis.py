"""One phase of one image: its diagrams and features, and where in the image they come from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from sofcview.core.progress import SILENT, Progress
from sofcview.topology.diagrams import Diagram
from sofcview.topology.features import AREA_OF_DENSITIES, Features, features_of, pairs_of_kinds
from sofcview.topology.pattern import Pattern
from sofcview.topology.persistence_image import persistence_image
from sofcview.topology.regions import Landscape
from sofcview.topology.settings import Scales, TopologySettings, check_phase, shared_feature_size
from sofcview.topology.survey import Survey, signed_distance_px, survey

_DISORDER_BLUR_FEATURE_SIZES = 4


@dataclass(frozen=True, eq=False)
class TopologyAnalysis:
    pattern: Pattern
    phase: str
    settings: TopologySettings
    survey: Survey
    scales: Scales

    @property
    def name(self) -> str:
        return self.pattern.micrograph.name

    @property
    def diagrams(self) -> tuple[Diagram, Diagram]:
        return self.survey.diagrams

    @cached_property
    def features(self) -> Features:
        return features_of(self.survey, self.scales)

    @cached_property
    def landscape(self) -> Landscape:
        """Made again when first needed, since a batch could not keep one for every image."""
        distance_px = signed_distance_px(self.pattern, self.phase, self.settings)
        return Landscape(distance_px, self.pattern.valid, self.pattern.pixel)

    def with_scales(self, scales: Scales) -> "TopologyAnalysis":
        other = replace(self, scales=scales)
        if "landscape" in vars(self):
            vars(other)["landscape"] = self.landscape
        return other

    def notices(self) -> dict[str, str]:
        return self.pattern.notices(self.features.values["width"])

    def pairs_of(self, kind: str) -> np.ndarray:
        """Which pairs of its diagram are behind a feature, such as "small_arcs"."""
        return pairs_of_kinds(self.survey, self.scales)[kind]

    def paint(self, degree: int, chosen: np.ndarray) -> np.ndarray:
        """On the pattern's grid: 1 on the chosen domains, rings or arcs, 2 on what they enclose."""
        return self.landscape.paint(self.diagrams[degree].only(chosen), self._wall_px)

    def pairs_at(self, degree: int, row: int, column: int) -> np.ndarray:
        """Which pairs of a diagram belong to this pixel of the pattern."""
        return self.landscape.pairs_at(self.diagrams[degree], row, column, self._wall_px)

    @property
    def _wall_px(self) -> float:
        width = self.survey.width.mean if self.survey.width else self.scales.feature_size
        return width / self.pattern.pixel

    def persistence_image(self, degree: int) -> np.ndarray:
        return persistence_image(self.diagrams[degree], self.scales, self.survey.area)

    def disorder_map(self) -> np.ndarray:
        """Small arcs per area, on a coarse grid over the pattern. It is NaN under the mask."""
        shape, pixel = self.pattern.level.shape, self.pattern.pixel
        sigma_px = _DISORDER_BLUR_FEATURE_SIZES * self.scales.feature_size / pixel
        sigma_px = min(sigma_px, max(shape))
        step = max(1, min(max(shape) // 200, min(shape)))
        seen = np.ones(shape, bool) if self.pattern.valid is None else self.pattern.valid
        seen = seen[::step, ::step]
        arcs = self.diagrams[1].only(self.pairs_of("small_arcs"))
        counts = np.zeros(seen.shape)
        np.add.at(counts, (arcs.rows // step, arcs.columns // step), 1)
        counts, share_seen = (
            ndimage.gaussian_filter(grid.astype(float), sigma_px / step, mode="constant")
            for grid in (counts, seen)
        )
        per_area = counts / np.where(seen, share_seen, np.nan) / (step * pixel) ** 2
        return per_area * AREA_OF_DENSITIES


def analyse(
    pattern: Pattern, phase: str, settings: TopologySettings, progress: Progress = SILENT
) -> TopologyAnalysis:
    """With the scales that follow this image alone."""
    found = survey(pattern, check_phase(phase), settings, progress)
    scales = settings.scales(shared_feature_size([found.feature_size]), pattern.pixel, pattern.unit)
    return TopologyAnalysis(pattern, phase, settings, found, scales)
