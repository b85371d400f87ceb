"""A prediction's phase maps, ready to be counted at any pixel size."""

from dataclasses import dataclass, field

import numpy as np

from sofcview.core.phases import Interface, class_of_phase
from sofcview.descriptors.sections import with_exclusions
from sofcview.inference.network_io import LAGS
from sofcview.inference.prediction import Prediction

# The mean of a step along an axis and one along a diagonal.
_COUNTING_LAG_PIXELS = 1.2


@dataclass(frozen=True)
class PhaseMap:
    # `Phase` labels, or `EXCLUDED`.
    labels: np.ndarray
    pixel_nm: float
    name: str = ""
    # How much of its field no other map shows.
    new_share: float = 1.0
    # By interface: what the networks say that there is, over what their map shows.
    area_corrections: np.ndarray = field(default_factory=lambda: np.ones(len(Interface)))


def phase_map_at(prediction: Prediction, image: int, pixel_nm: float) -> PhaseMap:
    """By picking pixels, since a vote among them would smooth the boundaries."""
    section = prediction.sections[image]
    found, excluded = section.segmentation, section.micrograph.excluded
    step = pixel_nm / section.pixel_nm
    rows, columns = (
        ((np.arange(max(int(side / step + 1e-6), 1)) + 0.5) * step - 1e-6)
        .astype(int)
        .clip(0, side - 1)
        for side in found.classes.shape
    )
    labels = prediction.phase_map(image)[rows][:, columns]
    labels = with_exclusions(labels, None if excluded is None else excluded[rows][:, columns])
    corrections = np.ones(len(Interface))
    if (doubts := found.statistics.doubts) is not None and not prediction.pores_only:
        ratios = (found.statistics.pair_chances + 1e-6) / (doubts.mapped.pair_chances + 1e-6)
        lag = _COUNTING_LAG_PIXELS * pixel_nm / section.binned_pixel_nm
        classes = class_of_phase(prediction.brighter)
        for interface in Interface:
            between = sum(classes[phase] for phase in interface.phases) - 1
            corrections[interface] = np.interp(lag, LAGS, ratios[:, between])
    return PhaseMap(
        labels, pixel_nm, section.micrograph.name, prediction.new_shares[image], corrections
    )


def phase_maps(prediction: Prediction, pixel_nm: float) -> list[PhaseMap]:
    """Without repeats, and none finer than it was seen."""
    return [
        phase_map_at(prediction, image, max(pixel_nm, section.binned_pixel_nm))
        for image, section in enumerate(prediction.sections)
        if prediction.new_shares[image]
    ]
