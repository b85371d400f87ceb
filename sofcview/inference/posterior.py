"""What one or several sections say about the parameters: a normal law on their vector."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from sofcview.core.estimate import Z_90, Estimate
from sofcview.core.phases import Phase
from sofcview.inference.calibration import Calibration, field_of_view_features, phase_map_features
from sofcview.inference.parameter_fit import fit_parameters, rescaled, to_fractions, to_parameters
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.microstructure.excursion_model import Parameters

# Past this many times the images in hand, the answer hangs on the last digit of a small variance.
_MOST_TIMES_THE_IMAGES = 40
# In λY and log λZ, as sections across a real anode scatter: about 9 % of each fraction.
_BETWEEN_PLACES = np.array([0.08, 0.07, 0, 0, 0, 0])
# The phase map's error in λY, log p3 and p4, over the share of pixels expected to be wrong.
# These covered 90 % of simulated images with solids of one grey.
_PORE_SPREADS_PER_WRONG_SHARE = np.array([2.6, 0, 0, 0, 3.2, 4.3])


@dataclass(frozen=True)
class Posterior:
    """In the vector of `parameter_fit`, with p per µm."""

    mean: np.ndarray
    field_of_view_covariance: np.ndarray
    phase_map_covariance: np.ndarray
    area_um2: float
    # Of different fields. One that overlaps another counts for its new share.
    images: float = 1.0
    allows_for_places: bool = False

    @classmethod
    def of_section(
        cls,
        statistics: SectionStatistics,
        pixel_nm: float,
        brighter: Phase,
        calibration: Calibration,
    ) -> "Posterior":
        vector = fit_parameters(statistics, brighter)
        map_covariance = np.zeros((len(vector), len(vector)))
        if statistics.doubts is not None:
            features = phase_map_features(vector, statistics, brighter)
            bias, map_covariance = calibration.phase_map.bias_and_covariance(features)
            vector = vector - bias
        features = field_of_view_features(vector, statistics)
        bias, view_covariance = calibration.field_of_view.bias_and_covariance(features)
        pixel_um = pixel_nm / 1000
        return cls(
            rescaled(vector - bias, pixel_um),
            view_covariance,
            map_covariance,
            statistics.pixel_count * pixel_um**2,
        )

    @classmethod
    def of_pores(
        cls, statistics: SectionStatistics, pixel_nm: float, calibration: Calibration
    ) -> "Posterior":
        """For solids that cannot be told apart: a model with the pores' shapes and no nickel."""
        vector = fit_parameters(statistics.with_one_solid(), Phase.CERAMIC)
        # The trace of nickel that every model has takes the pores' length, so as to set no scale.
        vector[2:4] = vector[4:6]
        features = field_of_view_features(vector, statistics)
        view_covariance = calibration.field_of_view.bias_and_covariance(features)[1]
        wrong_share = 0.0 if statistics.doubts is None else statistics.doubts.wrong_shares[0]
        is_pores, pixel_um = _PORE_SPREADS_PER_WRONG_SHARE > 0, pixel_nm / 1000
        return cls(
            rescaled(vector, pixel_um),
            view_covariance * np.outer(is_pores, is_pores),
            np.diag((wrong_share * _PORE_SPREADS_PER_WRONG_SHARE) ** 2),
            statistics.pixel_count * pixel_um**2,
        )

    @classmethod
    def pooled(cls, sections: Sequence["Posterior"]) -> "Posterior":
        """Different fields of one sample, weighted by area.

        More fields shrink the field-of-view error, unless they scatter more than it allows. They
        do not shrink the phase map's, since one microscope misleads the networks in one way.
        """
        if len(sections) == 1:
            return sections[0]
        areas = np.array([section.area_um2 for section in sections])
        weights = areas / areas.sum()
        means = np.array([section.mean for section in sections])
        mean = weights @ means
        view = np.tensordot(weights**2, [s.field_of_view_covariance for s in sections], 1)
        phase_map = np.tensordot(weights, [s.phase_map_covariance for s in sections], 1)
        squares = weights @ weights
        offsets = means - mean
        spread = np.maximum(weights @ offsets**2, 1e-30)
        # The networks' errors scatter the fields too, and are already counted in full.
        excess = spread * squares / (1 - squares) - np.diag(view + squares * phase_map)
        # The excess keeps the correlations that the fields show.
        scores = offsets * np.sqrt(np.outer(weights, np.maximum(excess, 0) / spread))
        images = sum(section.images for section in sections)
        return cls(mean, view + scores.T @ scores, phase_map, float(areas.sum()), images)

    def allowing_for_places(self) -> "Posterior":
        """A real anode's fractions vary from place to place by more than chance."""
        if self.allows_for_places:
            return self
        view = self.field_of_view_covariance + np.diag(_BETWEEN_PLACES**2) / max(self.images, 1)
        return replace(self, field_of_view_covariance=view, allows_for_places=True)

    def of_share(self, share: float) -> "Posterior":
        """As if only this share of the field had been seen."""
        return replace(
            self,
            field_of_view_covariance=self.field_of_view_covariance / share,
            area_um2=self.area_um2 * share,
            images=self.images * share,
        )

    @property
    def covariance(self) -> np.ndarray:
        return self.field_of_view_covariance + self.phase_map_covariance

    @property
    def parameters(self) -> Parameters:
        return to_parameters(self.mean)

    def parameter_estimates(self) -> dict[str, Estimate]:
        reach = Z_90 * np.sqrt(np.diag(self.covariance))
        bounds = [to_parameters(self.mean + side * reach) for side in (0, -1, 1)]
        return {
            field.name: Estimate(*(getattr(bound, field.name) for bound in bounds))
            for field in fields(Parameters)
        }

    @cached_property
    def fraction_estimates(self) -> dict[Phase, Estimate]:
        drawn = to_fractions(self._drawn_vectors(2000, self.covariance))
        low, high = np.quantile(drawn, (0.05, 0.95), axis=1).tolist()
        values = self.parameters.fractions
        return {phase: Estimate(values[phase], low[phase], high[phase]) for phase in Phase}

    def variances(
        self, quantities: Callable[[Parameters], Sequence[float] | np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of these functions of the parameters: the part that more images shrink, and the rest."""
        shrinking, fixed = (
            np.array([quantities(draw) for draw in self.draws(48, covariance)]).var(axis=0)
            for covariance in (self.field_of_view_covariance, self.phase_map_covariance)
        )
        return shrinking, fixed

    def draws(self, count: int, covariance: np.ndarray | None = None) -> list[Parameters]:
        """Parameter sets whose vectors have exactly this mean and covariance. `count` is even."""
        covariance = self.covariance if covariance is None else covariance
        return list(map(to_parameters, self._drawn_vectors(count, covariance)))

    def _drawn_vectors(self, count: int, covariance: np.ndarray) -> np.ndarray:
        noise = np.random.default_rng(0).standard_normal((count // 2, len(self.mean)))
        whitened = np.linalg.qr(noise).Q * np.sqrt(count / 2)
        offsets = whitened @ np.linalg.cholesky(covariance + 1e-14 * np.eye(len(self.mean))).T
        return self.mean + np.vstack([offsets, -offsets])


def images_to_halve(shrinking: np.ndarray, fixed: np.ndarray, images: float) -> list[int | None]:
    """For each pair of variances: how many more such images halve the interval, if any do."""
    rooms = (shrinking + fixed) / 4 - fixed
    return [
        math.ceil(images * (part / room - 1) - 1e-3)
        if room * _MOST_TIMES_THE_IMAGES > part > 1e-12
        else None
        for part, room in zip(shrinking, rooms, strict=True)
    ]
