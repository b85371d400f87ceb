"""Finding the errors that the two error models are fitted to."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sofcview.core.phases import Phase, class_of_phase
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.inference.calibration import ErrorModel, field_of_view_features, phase_map_features
from sofcview.inference.networks import Networks
from sofcview.inference.parameter_fit import fit_parameters, rescaled, to_vector
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.inference.segmentation import segment
from sofcview.microstructure.excursion_model import generate
from sofcview.training.cases import Case, Source
from sofcview.training.conditions import Conditions
from sofcview.training.fit_error_model import CORRECTED, Example, fit_error_model
from sofcview.training.streams import Stream
from sofcview.training.varied_cases import draw_parameters

_SECTION_SIDES = (128, 192, 256, 400, 640)
_EXAMPLES_PER_HIDDEN_UNIT = 70


def fit_field_of_view(sections: int, progress: Progress) -> ErrorModel:
    """A perfect section needs no image, so there can be thousands."""
    examples = parallel_map(_field_of_view_error, range(sections), progress)
    return fit_error_model([[example] for example in examples], width=12)


def fit_phase_map(networks: Networks, sources: Sequence[Source], progress: Progress) -> ErrorModel:
    """The cases must be new to the networks, or too many for them to have learned by heart."""
    listed = [(source, case) for source in sources for case in source.cases]
    by_case = []
    for index, (source, case) in enumerate(listed):
        progress.update(index / len(listed))
        rng = np.random.default_rng(index)
        looks = [source.look(case, rng) for _ in range(source.looks)]
        by_case.append([
            _phase_map_error(networks, case, image, brighter, index)
            for image, brighter in looks
            if brighter is not None
        ])  # fmt: skip
    width = int(np.clip(sum(map(len, by_case)) / _EXAMPLES_PER_HIDDEN_UNIT, 4, 32))
    return fit_error_model(by_case, width)


def anchor(model: ErrorModel, networks: Networks, simulated: Sequence[Case]) -> ErrorModel:
    """Take out the small bias that the engine's images show after a fit to emulated ones."""
    scores = []
    for index, case in enumerate(simulated):
        features, error = _phase_map_error(networks, case, case.image, case.brighter, index)
        scores.append((error - model.bias_and_covariance(features)[0]) / features.bias_scale)
    mean, noise = np.mean(scores, axis=0), np.var(scores, axis=0) / len(scores)
    output_layer = model.output_layer.copy()
    # Only as much of it as stands clear of its own noise.
    output_layer[-1, : len(mean)] += CORRECTED * mean * np.maximum(1 - noise / mean**2, 0)
    return replace(model, output_layer=output_layer)


def _field_of_view_error(index: int) -> Example:
    rng = np.random.default_rng([Stream.CALIBRATE, 0, index])
    truth = Conditions().draw_parameters(rng) if rng.random() < 0.3 else draw_parameters(rng, 50.0)
    side = int(rng.choice(_SECTION_SIDES))
    section = generate(truth, (1, side, side), 50.0, int(rng.integers(1 << 62))).labels[0]
    statistics = SectionStatistics.of_classes(section)
    vector = fit_parameters(statistics, Phase.CERAMIC)
    return field_of_view_features(vector, statistics), vector - rescaled(to_vector(truth), 20)


def _phase_map_error(
    networks: Networks, case: Case, image: np.ndarray, brighter: Phase, seed: int
) -> Example:
    found = segment(image, networks, seed)
    classes = np.take(class_of_phase(brighter), case.top_labels)[:: found.binning, :: found.binning]
    vector = fit_parameters(found.statistics, brighter)
    perfect = fit_parameters(SectionStatistics.of_classes(classes), brighter)
    return phase_map_features(vector, found.statistics, brighter), vector - perfect
