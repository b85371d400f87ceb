"""How close a model's answers are to known ones, in the measures of the paper's section 5."""

from dataclasses import dataclass
from typing import Any

import numpy as np

# Mean absolute errors, with p per µm. The paper prints those of λY and λZ exchanged: its 5.8 %
# for the nickel fraction implies about 0.13 for λZ.
PUBLISHED_PARAMETER_ERRORS = {
    "lambda_y": 0.0804, "lambda_z": 0.1345, "p1": 0.1032, "p2": 0.0394, "p3": 0.1096, "p4": 0.0346,
}  # fmt: skip
# Median relative errors, from its Table 3.
PUBLISHED_DESCRIPTOR_ERRORS = {
    "volume_fraction.pore": 0.061,
    "volume_fraction.nickel": 0.058,
    "volume_fraction.ceramic": 0.070,
    "surface_area_per_um.pore": 0.044,
    "surface_area_per_um.nickel": 0.059,
    "surface_area_per_um.ceramic": 0.044,
    "mean_chord_um.pore": 0.047,
    "mean_chord_um.nickel": 0.051,
    "mean_chord_um.ceramic": 0.050,
    "geodesic_tortuosity.pore": 0.009,
    "geodesic_tortuosity.nickel": 0.013,
    "geodesic_tortuosity.ceramic": 0.010,
    "tpb_per_um2": 0.085,
}


@dataclass(frozen=True)
class Score:
    """One quantity, over the cases in which both it and its estimate exist."""

    # Their numbers in the data set.
    cases: np.ndarray
    truth: np.ndarray
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    # What a model that ignores the image would answer.
    mean_prediction: float | None
    # A parameter is judged by its mean absolute error, a descriptor by its median relative one.
    is_parameter: bool
    published_error: float | None

    @property
    def error(self) -> float:
        return self._error_of(self.value)

    @property
    def mean_prediction_error(self) -> float | None:
        return None if self.mean_prediction is None else self._error_of(self.mean_prediction)

    @property
    def over_published(self) -> float | None:
        return self.published_error and self.error / self.published_error

    @property
    def inside(self) -> np.ndarray:
        return (self.low <= self.truth) & (self.truth <= self.high)

    def as_dict(self) -> dict[str, Any]:
        errors = self.value - self.truth
        if self.is_parameter:
            name, other = "mean_absolute_error", {"mean_squared_error": float(np.mean(errors**2))}
        else:
            name, other = (
                "median_relative_error",
                {"median_absolute_error": float(np.median(abs(errors)))},
            )
        return {
            "cases": len(errors),
            name: self.error,
            **other,
            "bias": float(errors.mean()),
            "mean_prediction": self.mean_prediction_error,
            "published": self.published_error,
            "over_published": self.over_published,
            "coverage": float(self.inside.mean()),
        }

    def _error_of(self, values: np.ndarray | float) -> float:
        errors = np.abs(values - self.truth)
        return float(errors.mean() if self.is_parameter else np.median(errors / self.truth))


@dataclass(frozen=True)
class Evaluation:
    model: str
    model_checksum: str
    # The data set's plan, and the same in words.
    plan: dict[str, Any]
    setting: str
    cases: int
    # Cases that a user would have had to insist on. They are scored like the rest.
    turned_away: int
    # For each case; empty if the model draws no phase map.
    pixels_right: list[float]
    # By `Parameters` field, and by descriptor key and phase, as in "mean_chord_um.pore".
    parameters: dict[str, Score]
    descriptors: dict[str, Score]

    @property
    def coverage(self) -> float:
        scores = (self.parameters | self.descriptors).values()
        return float(np.concatenate([score.inside for score in scores]).mean())

    def as_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "model_sha256": self.model_checksum,
            "simulated": True,
            "dataset": self.plan,
            "setting": self.setting,
            "cases": self.cases,
            "turned_away": self.turned_away,
            "pixels_right": float(np.mean(self.pixels_right)) if self.pixels_right else None,
            "coverage": self.coverage,
            "parameters_over_published": over_published(self.parameters),
            "descriptors_over_published": over_published(self.descriptors),
            "parameters": {key: score.as_dict() for key, score in self.parameters.items()},
            "descriptors": {key: score.as_dict() for key, score in self.descriptors.items()},
        }


def over_published(scores: dict[str, Score]) -> float | None:
    """The geometric mean of the errors over the paper's, if the conditions are the paper's."""
    ratios = [score.over_published for score in scores.values() if score.over_published]
    return float(np.exp(np.log(ratios).mean())) if ratios else None
