"""Fitting the two error models."""

from collections.abc import Sequence

import numpy as np

from sofcview.core.phases import Phase, class_of_phase
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.inference.calibration import (
    Calibration,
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
from sofcview.training.fit_error_model import Example, fit_error_model

_LOOKS_PER_CASE = 8


def fit_calibration(
    networks: Networks,
    cases: Sequence[Case],
    held_out: Sequence[Case],
    sections: int,
    progress: Progress,
) -> Calibration:
    """The intervals' widths come from `held_out`, which the networks were not trained on."""
    views = parallel_map(_field_of_view_error, range(sections), progress.part(0, 0.2))
    maps = []
    for index, case in enumerate([*cases, *held_out]):
        progress.update(0.2 + 0.8 * index / (len(cases) + len(held_out)))
        rng = np.random.default_rng(index)
        maps += [_phase_map_error(networks, case, rng) for _ in range(_LOOKS_PER_CASE)]
    seen, quarter = len(cases) * _LOOKS_PER_CASE, sections // 4
    return Calibration(
        fit_error_model(views[quarter:], views[:quarter], width=12),
        fit_error_model(maps[:seen], maps[seen:], width=32),
    )


def _field_of_view_error(index: int) -> Example:
    """A perfect section needs no image, so there can be thousands."""
    rng = np.random.default_rng([SPLITS["calibrate"], 0, index])
    truth = draw_paper_parameters(rng) if rng.random() < 0.3 else draw_parameters(rng, 50.0)
    side = int(rng.choice([128, 192, 256, 400, 640]))
    section = generate(truth, (1, side, side), 50.0, int(rng.integers(1 << 62))).labels[0]
    statistics = SectionStatistics.of_classes(section)
    vector = fit_parameters(statistics, Phase.CERAMIC)
    return field_of_view_features(vector, statistics), vector - rescaled(to_vector(truth), 20)


def _phase_map_error(networks: Networks, case: Case, rng: np.random.Generator) -> Example:
    image, brighter = render(case, rng)
    found = segment(image, networks, int(rng.integers(1 << 31)))
    classes = np.take(class_of_phase(brighter), case.top_labels)[:: found.binning, :: found.binning]
    vector = fit_parameters(found.statistics, brighter)
    perfect = fit_parameters(SectionStatistics.of_classes(classes), brighter)
    return phase_map_features(vector, found.statistics, brighter), vector - perfect
