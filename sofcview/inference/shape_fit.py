"""Fitting a 3D model to the shape statistics of phase maps.

Simulating a model at each step of a fit would take minutes. An emulator, trained on simulated
sections alone, gives its statistics for any fractions and settings. Settings run from -1 to 1.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from sofcview.core.resources import EMULATORS
from sofcview.inference.shape_statistics import ShapeStatistics

SETTING_SPREAD = 0.55
# No map counts for more than this, since its networks and the emulator have errors of their own.
_SUREST_AREA_HALF_LENGTHS2 = 50.0**2
_STEPS = 25


def smoothing_setting(blur_half_lengths: float) -> float:
    """The fields' last setting is no part of the model: it is how much the map was smoothed."""
    return min(5 * blur_half_lengths - 1, 1)


def emulator_input(fractions: np.ndarray, settings: np.ndarray) -> np.ndarray:
    return np.concatenate([6 * (np.cbrt(fractions) - 0.69), settings])


def fractions_in(inputs: np.ndarray) -> np.ndarray:
    return (inputs[..., :3] / 6 + 0.69) ** 3


@dataclass(frozen=True)
class ShapeFit:
    settings: np.ndarray
    # The statistics' χ², with the settings' own from their prior.
    misfit: float


@dataclass(frozen=True)
class Emulator:
    # Each layer's last row is its offsets. The last output is log(half-length / the model's scale).
    first: np.ndarray
    second: np.ndarray
    last: np.ndarray
    # Of the statistics of a map of one half-length squared, with a third of each phase.
    noise_covariance: np.ndarray
    # (phase, statistic): the noise goes as the fractions to these powers.
    noise_powers: np.ndarray

    @staticmethod
    @cache
    def load(name: str, folder: Path = EMULATORS) -> "Emulator":
        with np.load(folder / f"{name}.npz") as stored:
            return Emulator(**{key: stored[key].astype(float) for key in stored})

    def __call__(
        self, fractions: np.ndarray, settings: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The outputs, and their slopes against the settings."""
        values = emulator_input(fractions, settings)
        slopes = np.eye(len(values))[len(fractions) :]
        for layer in (self.first, self.second):
            values = np.tanh(np.append(values, 1) @ layer)
            slopes = slopes @ layer[:-1] * (1 - values**2)
        return np.append(values, 1) @ self.last, slopes @ self.last[:-1]

    def fit(self, seen: ShapeStatistics, usual: np.ndarray, last_at_most: float = 1.0) -> ShapeFit:
        """By damped Gauss-Newton steps from the `usual` settings, which are also their prior."""
        certainty = 1 / (1 / seen.area_half_lengths2 + 1 / _SUREST_AREA_HALF_LENGTHS2)
        scales = np.exp(np.log(3 * seen.fractions) @ self.noise_powers)
        precision = np.linalg.inv(self.noise_covariance * np.outer(scales, scales)) * certainty
        highest, settings = np.append(np.ones(len(usual) - 1), last_at_most), usual.copy()
        for _ in range(_STEPS):
            outputs, slopes = self(seen.fractions, settings)
            errors, slopes = seen.values - outputs[:-1], slopes[:, :-1]
            offsets = (settings - usual) / SETTING_SPREAD
            misfit = errors @ precision @ errors + offsets @ offsets
            # A map that the model cannot match pins the settings down less than its size says.
            weights = precision / max(errors @ precision @ errors / len(errors), 1)
            curvature = slopes @ weights @ slopes.T + np.eye(len(settings)) / SETTING_SPREAD**2
            pull = slopes @ weights @ errors - offsets / SETTING_SPREAD
            free = np.where(pull > 0, settings < highest, settings > -1)
            settings[free] += 0.5 * np.linalg.solve(curvature[np.ix_(free, free)], pull[free])
            settings = settings.clip(-1, highest)
        return ShapeFit(settings, float(misfit))

    def scale_nm(self, fractions: np.ndarray, settings: np.ndarray, half_length_nm: float) -> float:
        return half_length_nm / math.exp(self(fractions, settings)[0][-1])
