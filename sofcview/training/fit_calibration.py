"""Fitting the two error models, on cases that the networks were not trained on."""

from collections.abc import Sequence

import numpy as np

from sofcview.core.phases import Phase, class_of_phase
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.inference.calibration import (
    Calibration,
    ErrorModel,
    Features,
    field_of_view_features,
    phase_map_features,
)
from sofcview.inference.ensemble import Networks
from sofcview.inference.parameter_fit import fit_parameters, rescaled, to_vector
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.inference.segmentation import segment
from sofcview.microstructure.excursion_model import generate
from sofcview.training.appearance import render
from sofcview.training.cases import SPLITS, Case, draw_paper_parameters, draw_parameters

_LOOKS_PER_CASE = 4
_RIDGE = 1.0


def fit_calibration(
    networks: Networks, cases: Sequence[Case], sections: int, progress: Progress
) -> Calibration:
    views = parallel_map(_field_of_view_error, range(sections), progress.part(0, 0.4))
    maps = []
    for index, case in enumerate(cases):
        progress.update(0.4 + 0.6 * index / len(cases))
        rng = np.random.default_rng(index)
        maps += [_phase_map_error(networks, case, rng) for _ in range(_LOOKS_PER_CASE)]
    # The fractions stay those of the phase map, which is what the user can check.
    keeps_bias = np.array([0, 0, 1, 1, 1, 1])
    return Calibration(fit_error_model(views, keeps_bias), fit_error_model(maps, keeps_bias))


def _field_of_view_error(index: int) -> tuple[Features, np.ndarray]:
    """A perfect section needs no image, so there can be thousands."""
    rng = np.random.default_rng([SPLITS["calibrate"], 0, index])
    truth = draw_paper_parameters(rng) if rng.random() < 0.3 else draw_parameters(rng, 50.0)
    side = int(rng.choice([128, 192, 256, 400, 640]))
    section = generate(truth, (1, side, side), 50.0, int(rng.integers(1 << 62))).labels[0]
    statistics = SectionStatistics.of_classes(section)
    vector = fit_parameters(statistics, Phase.CERAMIC)
    return field_of_view_features(vector, statistics), vector - rescaled(to_vector(truth), 20)


def _phase_map_error(
    networks: Networks, case: Case, rng: np.random.Generator
) -> tuple[Features, np.ndarray]:
    image, brighter = render(case, rng)
    found = segment(image, networks, int(rng.integers(1 << 31)))
    classes = np.take(class_of_phase(brighter), case.top_labels)[:: found.binning, :: found.binning]
    vector = fit_parameters(found.statistics, brighter)
    perfect = fit_parameters(SectionStatistics.of_classes(classes), brighter)
    return phase_map_features(vector, found.statistics), vector - perfect


def fit_error_model(
    samples: Sequence[tuple[Features, np.ndarray]], keeps_bias: np.ndarray
) -> ErrorModel:
    """Weighted least squares for the bias and a gamma regression for the variance, in turn."""
    for_bias = np.array([features.bias for features, _ in samples])
    for_variance = np.array([features.log_variance for features, _ in samples])
    offsets = np.array([features.offset for features, _ in samples])
    biases, log_variances, standardised = [], [], []
    for errors, keep in zip(np.array([error for _, error in samples]).T, keeps_bias, strict=True):
        log_variance = np.zeros(for_variance.shape[1])
        log_variance[0] = np.log(np.mean(errors**2 / np.exp(offsets)))
        for _ in range(60):
            deviations = np.exp((for_variance @ log_variance + offsets) / 2)
            bias = keep * _ridge(for_bias / deviations[:, None], errors / deviations)
            scores = (errors - for_bias @ bias) / deviations
            # The cap keeps a few failed cases from widening every interval.
            log_variance += 0.5 * _ridge(for_variance, np.minimum(scores**2, 12) - 1)
        biases.append(bias)
        log_variances.append(log_variance)
        standardised.append(np.clip(scores, -4, 4))
    return ErrorModel(np.array(biases).T, np.array(log_variances).T, np.corrcoef(standardised))


def _ridge(features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    normal = features.T @ features + _RIDGE * np.eye(features.shape[1])
    return np.linalg.solve(normal, features.T @ targets)
