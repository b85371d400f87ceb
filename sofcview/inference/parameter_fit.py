"""The excursion model's parameters from a section's statistics.

A section of an isotropic field has the field's own covariance. The fractions give the thresholds;
each pair chance then inverts exactly to a covariance, and a straight line through those gives p
and the exponent. Nothing here is learned, so no training range limits the answer.

Parameters travel as the vector (λY, log λZ, log p1, p2, log p3, p4) with p per pixel, in which
their errors are close to normal.
"""

import math

import numpy as np
from scipy import special

from sofcview.core.phases import Phase, class_of_phase
from sofcview.inference.network_io import INTERFACES, LAGS
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.microstructure.excursion_model import (
    EXPONENT_RANGE,
    Parameters,
    fractions_at,
    thresholds,
)

LOG_P = [2, 4]
# Far in a very wide interval's tails a phase would vanish, and with it every closed form.
_LOWEST, _HIGHEST = np.transpose([(-4, 4), (-7, 3), *[(-20, 20), EXPONENT_RANGE] * 2])
_SMALLEST_FRACTION = 0.002
# A boundary that the section lacks would otherwise have a length that no volume can show.
_SMALLEST_P_PER_PIXEL = 3e-4
# Values of (p h)^exponent, at which pair chances are tabulated.
_DECAYS = np.geomspace(1e-4, 3, 64)
# Lags at which the covariance has decayed further than this are mostly sampling noise.
_TRUSTED_DECAY = 0.08


def fit_parameters(statistics: SectionStatistics, brighter: Phase) -> np.ndarray:
    fractions = np.maximum(statistics.fractions[class_of_phase(brighter)], _SMALLEST_FRACTION)
    pore, nickel, _ = fractions / fractions.sum()
    lambda_y, lambda_z = thresholds(pore, nickel)

    leaves_nickel, pore_to_ceramic = split_by_field(statistics.pair_chances, brighter)
    neither_nickel = np.maximum(1 - nickel - leaves_nickel / 2, 1e-6)
    crosses_y = pore_to_ceramic / neither_nickel
    return np.array([
        lambda_y,
        math.log(lambda_z),
        *_fit_covariance(leaves_nickel, _chi_square_crossings(lambda_z)),
        *_fit_covariance(crosses_y, _gaussian_crossings(lambda_y)),
    ])  # fmt: skip


def split_by_field(pair_chances: np.ndarray, brighter: Phase) -> tuple[np.ndarray, np.ndarray]:
    """By lag: the chances of crossing nickel's boundary, and the one between pore and ceramic."""
    nickel = class_of_phase(brighter)[Phase.NICKEL]
    borders_nickel = np.array([nickel in pair for pair in INTERFACES])
    return pair_chances[:, borders_nickel].sum(axis=1), pair_chances[:, ~borders_nickel][:, 0]


def to_parameters(vector: np.ndarray) -> Parameters:
    """From a vector whose p are per µm."""
    lambda_y, log_lambda_z, log_p1, p2, log_p3, p4 = vector.clip(_LOWEST, _HIGHEST).tolist()
    return Parameters(lambda_y, math.exp(log_lambda_z), math.exp(log_p1), p2, math.exp(log_p3), p4)


def to_fractions(vectors: np.ndarray) -> np.ndarray:
    """Indexed (phase, vector)."""
    lambda_y, log_lambda_z, *_ = vectors.clip(_LOWEST, _HIGHEST).T
    return fractions_at(lambda_y, np.exp(log_lambda_z))


def to_vector(parameters: Parameters) -> np.ndarray:
    p = parameters
    return np.array([p.lambda_y, math.log(p.lambda_z), math.log(p.p1), p.p2, math.log(p.p3), p.p4])


def rescaled(vector: np.ndarray, new_units_per_old: float) -> np.ndarray:
    """The same parameters with p per another unit of length."""
    moved = vector.copy()
    moved[LOG_P] -= math.log(new_units_per_old)
    return moved


def _gaussian_crossings(threshold: float) -> np.ndarray:
    """At each decay: the chance that just one of two points of Y is above the threshold."""
    return 4 * special.owens_t(threshold, np.sqrt(np.tanh(_DECAYS / 2)))


def _chi_square_crossings(threshold: float) -> np.ndarray:
    """The same for Z. Given one point, the other is a non-central χ²."""
    squared_covariance = np.exp(-2 * _DECAYS)
    far = threshold / (1 - squared_covariance)
    near = far * squared_covariance
    between = special.chndtr(far, 2, near) - special.chndtr(near, 2, far)
    return 2 * math.exp(-threshold / 2) * between


def _fit_covariance(crossings: np.ndarray, table: np.ndarray) -> tuple[float, float]:
    """log p and the exponent, from log decay = exponent × (log p + log lag)."""
    log_decays = np.interp(np.log(np.maximum(crossings, 1e-12)), np.log(table), np.log(_DECAYS))
    log_lags = np.log(LAGS)
    decays = np.exp(np.maximum.accumulate(log_decays))
    weights = np.exp(-decays) / (1 + (decays / _TRUSTED_DECAY) ** 2)
    centre_lag, centre_decay = (np.average(x, weights=weights) for x in (log_lags, log_decays))
    spread = weights * (log_lags - centre_lag)
    exponent = float(np.clip(spread @ log_decays / (spread @ log_lags), *EXPONENT_RANGE))
    return max(centre_decay / exponent - centre_lag, math.log(_SMALLEST_P_PER_PIXEL)), exponent
