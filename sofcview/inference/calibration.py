"""How far a fitted parameter vector is from the truth, as learned from simulated cases.

There are two errors. A finite field of view gives one, which shrinks as the area grows. The
networks' mistakes give the other, which may not. For each, a small dense network gives the bias and
the spread, and the correlation between the parameters is fixed.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sofcview.core.phases import Phase
from sofcview.files.access import reading
from sofcview.inference.parameter_fit import LOG_P, split_by_field
from sofcview.inference.section_statistics import SectionStatistics


@dataclass(frozen=True)
class Features:
    values: np.ndarray
    # The network's bias and spread are multiples of these, which carry the known trends.
    bias_scale: float
    spread_scale: float


@dataclass(frozen=True)
class ErrorModel:
    # Features are held to the span that was calibrated, and mapped from it onto -1 to 1.
    lowest: np.ndarray
    highest: np.ndarray
    # Each layer's last row is its offsets. The outputs are the biases, then the log spreads.
    hidden_layer: np.ndarray
    output_layer: np.ndarray
    correlation: np.ndarray

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return np.clip(2 * (values - self.lowest) / (self.highest - self.lowest + 1e-9) - 1, -1, 1)

    def bias_and_covariance(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.tanh(np.append(self.scaled(features.values), 1) @ self.hidden_layer)
        bias, log_spread = np.split(np.append(hidden, 1) @ self.output_layer, 2)
        spread = features.spread_scale * np.exp(log_spread)
        return features.bias_scale * bias, self.correlation * np.outer(spread, spread)


@dataclass(frozen=True)
class Calibration:
    field_of_view: ErrorModel
    phase_map: ErrorModel

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        with reading(path):
            return cls(**{
                source: ErrorModel(**{name: np.array(values) for name, values in model.items()})
                for source, model in json.loads(path.read_bytes()).items()
            })  # fmt: skip

    def save(self, path: Path) -> None:
        stored = {
            source: {name: values.round(5).tolist() for name, values in vars(model).items()}
            for source, model in vars(self).items()
        }
        path.write_text(json.dumps(stored) + "\n", encoding="utf-8")


def field_of_view_features(vector: np.ndarray, statistics: SectionStatistics) -> Features:
    # The error goes as one over the root of the number of grains in view, and its bias faster.
    spread = min(3 * np.exp(-vector[LOG_P].mean()) / np.sqrt(statistics.pixel_count), 1)
    return Features(vector, spread**2, spread)


def phase_map_features(
    vector: np.ndarray, statistics: SectionStatistics, brighter: Phase
) -> Features:
    doubts = statistics.doubts
    assert doubts is not None

    def by_field(pair_chances: np.ndarray) -> np.ndarray:
        return np.log(np.array(split_by_field(pair_chances, brighter)) + 1e-4)

    corrected = by_field(statistics.pair_chances)
    # The series that are nickel's boundary, and the one between pore and ceramic.
    log_spreads = doubts.log_spreads[[2, 1] if brighter is Phase.CERAMIC else [3, 0]]
    values = [
        vector,
        np.diff(corrected[:, :-1]).ravel(),
        (corrected - by_field(doubts.mapped.pair_chances))[:, :-1].ravel(),
        log_spreads,
        np.log(doubts.wrong_shares + 1e-3),
        doubts.mapped.fractions - statistics.fractions,
        [brighter is Phase.NICKEL, np.log(statistics.pixel_count)],
    ]
    scale = float(3 * np.exp(log_spreads.mean()))
    return Features(np.concatenate(values), scale, scale)
