"""All that the parameter fit needs to know about a section."""

from dataclasses import dataclass

import numpy as np

from sofcview.inference.network_io import CLASSES, INTERFACES, PAIR_LAGS

# Beyond the networks' own lags, two pixels' errors are independent and their chances multiply.
LONG_LAGS = (8, 16)
LAGS = PAIR_LAGS + LONG_LAGS


@dataclass(frozen=True)
class SectionStatistics:
    # By class.
    fractions: np.ndarray
    # (lag, interface): the chance that two pixels this far apart lie on its two sides.
    pair_chances: np.ndarray
    # The share of pixels expected to be wrong: pore against solid, and one solid against the other.
    doubts: np.ndarray
    pixel_count: int

    @classmethod
    def of_chances(
        cls, class_chances: np.ndarray, short_pair_chances: np.ndarray | None = None
    ) -> "SectionStatistics":
        """From (class, row, column) chances, and the networks' mean pair outputs if any."""
        if short_pair_chances is None:
            short_pair_chances = _pair_chances(class_chances, PAIR_LAGS)
        pore, darker, brighter = class_chances
        doubts = [np.minimum(pore, 1 - pore).mean(), np.minimum(darker, brighter).mean()]
        fractions = class_chances.mean(axis=(1, 2), dtype=np.float64)
        return cls(
            fractions / fractions.sum(),
            np.vstack([short_pair_chances, _pair_chances(class_chances, LONG_LAGS)]),
            np.array(doubts, float),
            pore.size,
        )

    @classmethod
    def of_classes(cls, classes: np.ndarray) -> "SectionStatistics":
        return cls.of_chances(np.equal.outer(np.arange(CLASSES), classes).astype(np.float32))


def _pair_chances(chances: np.ndarray, lags: tuple[int, ...]) -> np.ndarray:
    rows = []
    for lag in lags:
        shifted = ((chances[:, lag:], chances[:, :-lag]), (chances[..., lag:], chances[..., :-lag]))
        # By rows first, so that float32 sums stay short.
        sums = [np.einsum("ayx,byx->aby", a, b).sum(2, dtype=float) / a[0].size for a, b in shifted]
        joint = sums[0] + sums[1]
        rows.append([(joint[a, b] + joint[b, a]) / 2 for a, b in INTERFACES])
    return np.array(rows)
