"""How far a fitted parameter vector is from the truth, as learned from simulated cases.

There are two errors. A finite field of view gives one, which shrinks as the area grows. The phase
map's mistakes give the other, which does not. Each has a bias that is linear in some features, a
log variance that is linear in others, and a fixed correlation between the parameters.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sofcview.inference.parameter_fit import EXPONENTS, LOG_P
from sofcview.inference.section_statistics import SectionStatistics


@dataclass(frozen=True)
class Features:
    bias: np.ndarray
    log_variance: np.ndarray
    # Added to the log variance as it is.
    offset: float = 0.0


@dataclass(frozen=True)
class ErrorModel:
    # Both (feature, parameter).
    bias: np.ndarray
    log_variance: np.ndarray
    correlation: np.ndarray

    def mean(self, features: Features) -> np.ndarray:
        return features.bias @ self.bias

    def covariance(self, features: Features) -> np.ndarray:
        deviations = np.exp((features.log_variance @ self.log_variance + features.offset) / 2)
        return self.correlation * np.outer(deviations, deviations)


@dataclass(frozen=True)
class Calibration:
    field_of_view: ErrorModel
    phase_map: ErrorModel

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        stored = json.loads(path.read_bytes())
        return cls(**{
            source: ErrorModel(**{name: np.array(values) for name, values in model.items()})
            for source, model in stored.items()
        })  # fmt: skip

    def save(self, path: Path) -> None:
        stored = {
            source: {name: values.round(5).tolist() for name, values in vars(model).items()}
            for source, model in vars(self).items()
        }
        path.write_text(json.dumps(stored) + "\n", encoding="utf-8")


def _structure_features(vector: np.ndarray) -> list[float]:
    """Held to the span that was calibrated, beyond which a fit would run away."""
    lambda_y, log_lambda_z = np.clip(vector[:2], (-2, -1), (2, 2))
    log_p = np.clip(vector[LOG_P], -5, -1) + 2.3
    exponents = np.clip(vector[EXPONENTS], 1, 2) - 2
    return [1, lambda_y**2, log_lambda_z, log_lambda_z**2, *log_p, *exponents]


def field_of_view_features(vector: np.ndarray, statistics: SectionStatistics) -> Features:
    log_area = float(np.log(statistics.pixel_count / 256**2))
    # A field with few grains lacks the longest correlations, and so seems finer than it is.
    per_grain = np.minimum(np.exp(-2 * vector[LOG_P]) / statistics.pixel_count, 0.05) * 100
    return Features(per_grain, np.array(_structure_features(vector)), -log_area)


def phase_map_features(vector: np.ndarray, statistics: SectionStatistics) -> Features:
    doubts = np.clip(statistics.doubts, 1e-3, 0.2)
    structure = _structure_features(vector)
    return Features(
        np.outer(doubts * 10, [1, *structure[4:]]).ravel(),
        np.array([*structure, *np.log(doubts / 0.02)]),
    )
