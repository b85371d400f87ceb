"""Whether a section's grains are drawn out in one direction, which breaks the method's premise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sofcview.descriptors.sections import EXCLUDED
from sofcview.inference.phase_maps import PhaseMap

# Less than this moves no descriptor by more than its interval.
_NOTABLE_RATIO = 1.12
# Of each component of log ratio, in an isotropic field one half-length squared. From simulations.
_CHANCE_SPREAD = 1.5
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class Anisotropy:
    # The longest mean chord over the shortest, and the former's angle from the rows, anticlockwise.
    ratio: float
    degrees: float
    # The ratio that chance exceeds in one isotropic sample of a hundred.
    chance_ratio: float
    image: str

    @property
    def is_notable(self) -> bool:
        return self.ratio > max(self.chance_ratio, _NOTABLE_RATIO)


def anisotropy(maps: Sequence[PhaseMap], half_length_nm: float) -> Anisotropy:
    """Of the map in which it is surest. Maps may lie any way round, so they are not pooled."""
    found = [_of_map(each, half_length_nm / each.pixel_nm, len(maps)) for each in maps]
    return max(found, key=lambda each: math.log(each.ratio) / math.log(each.chance_ratio))


def _of_map(phase_map: PhaseMap, half_length_pixels: float, maps: int) -> Anisotropy:
    # A lag of one pixel would see the scan's noise, which runs along the rows.
    lag = max(round(half_length_pixels / 5), 1)
    labels = phase_map.labels[::lag, ::lag]

    def crossings(first: np.ndarray, second: np.ndarray) -> float:
        known = (first != EXCLUDED) & (second != EXCLUDED)
        return (np.count_nonzero(known & (first != second)) + 1) / (np.count_nonzero(known) + 1)

    level, upright = crossings(labels[:, 1:], labels[:, :-1]), crossings(labels[1:], labels[:-1])
    rising, falling = (
        crossings(labels[1:, :-1], labels[:-1, 1:]),
        crossings(labels[1:, 1:], labels[:-1, :-1]),
    )
    # For stretched grains, the squared crossing rate is a sine of twice the angle.
    cosine, sine = (
        (b * b - a * a) / (b * b + a * a) for a, b in ((level, upright), (rising, falling))
    )
    strength = min(math.hypot(cosine, sine), 0.99)
    area = np.count_nonzero(labels != EXCLUDED) * (lag / half_length_pixels) ** 2
    chance = _CHANCE_SPREAD * math.sqrt(-2 * math.log(_FALSE_ALARMS / maps) / max(area, 1))
    return Anisotropy(
        math.sqrt((1 + strength) / (1 - strength)),
        math.degrees(math.atan2(sine, cosine)) / 2 % 180,
        math.exp(chance),
        phase_map.name,
    )
