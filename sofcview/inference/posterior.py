"""What one or several sections say about the parameters: a normal law on their vector."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from sofcview.core.estimate import Z_90, Estimate
from sofcview.core.phases import Phase
from sofcview.inference.calibration import Calibration, field_of_view_features, phase_map_features
from sofcview.inference.parameter_fit import fit_parameters, rescaled, to_parameters
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.microstructure.excursion_model import Parameters


@dataclass(frozen=True)
class Posterior:
    """In the vector of `parameter_fit`, with p per µm."""

    mean: np.ndarray
    field_of_view_covariance: np.ndarray
    phase_map_covariance: np.ndarray
    area_um2: float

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
        scatter = weights @ (means - mean) ** 2 / (len(sections) - 1)
        widening = np.sqrt(np.maximum(scatter / np.diag(view), 1))
        return cls(
            mean,
            view * np.outer(widening, widening),
            np.tensordot(weights, [s.phase_map_covariance for s in sections], 1),
            float(areas.sum()),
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

    def fraction_estimates(self) -> dict[Phase, Estimate]:
        drawn = np.array([draw.fractions for draw in self.draws(2000)])
        low, high = np.quantile(drawn, (0.05, 0.95), axis=0).tolist()
        values = self.parameters.fractions
        return {phase: Estimate(values[phase], low[phase], high[phase]) for phase in Phase}

    def draws(self, count: int) -> list[Parameters]:
        """Parameter sets whose vectors have exactly this mean and covariance. `count` is even."""
        noise = np.random.default_rng(0).standard_normal((count // 2, len(self.mean)))
        whitened = np.linalg.qr(noise).Q * np.sqrt(count / 2)
        offsets = whitened @ np.linalg.cholesky(self.covariance).T
        return [to_parameters(self.mean + offset) for offset in (*offsets, *-offsets)]
