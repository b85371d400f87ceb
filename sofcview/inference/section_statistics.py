"""All that the parameter fit needs to know about a section."""

from dataclasses import dataclass

import numpy as np

from sofcview.inference.network_io import CLASSES, INTERFACES, PAIR_LAGS

LAGS = (*PAIR_LAGS, 8, 16)


@dataclass(frozen=True)
class Doubts:
    """What the networks' chances say beyond the phase map, from which its errors are foreseen."""

    # The share of pixels expected to be wrong: pore against solid, and one solid against the other.
    wrong_shares: np.ndarray
    # By class.
    fractions: np.ndarray
    # (source, lag, interface): from the networks' pair outputs, and from products of their chances.
    pair_chances: np.ndarray


@dataclass(frozen=True)
class SectionStatistics:
    """Of a phase map. One that came segmented has no doubts."""

    # By class.
    fractions: np.ndarray
    # (lag, interface): the chance that two pixels this far apart lie on its two sides.
    pair_chances: np.ndarray
    pixel_count: int
    doubts: Doubts | None = None

    @classmethod
    def of_classes(cls, classes: np.ndarray, doubts: Doubts | None = None) -> "SectionStatistics":
        rows = []
        # Each class is one bit, so two pixels' bits together name the interface between them.
        bits = np.uint8(1) << classes.astype(np.uint8)
        for lag in LAGS:
            pairs = (bits[lag:] | bits[:-lag], bits[:, lag:] | bits[:, :-lag])
            rows.append([
                sum(np.count_nonzero(both == 1 << a | 1 << b) / both.size for both in pairs) / 2
                for a, b in INTERFACES
            ])  # fmt: skip
        counts = [np.count_nonzero(classes == each) for each in range(CLASSES)]
        return cls(np.array(counts) / classes.size, np.array(rows), classes.size, doubts)

    @classmethod
    def of_chances(cls, chances: np.ndarray, pair_outputs: np.ndarray) -> "SectionStatistics":
        """From (class, row, column) chances, and the means of the networks' pair outputs."""
        pore, darker, brighter = chances
        doubts = Doubts(
            np.array(
                [np.minimum(pore, 1 - pore).mean(), np.minimum(darker, brighter).mean()], float
            ),
            chances.mean(axis=(1, 2), dtype=float),
            np.array([pair_outputs, _products(chances)]),
        )
        return cls.of_classes(likeliest_classes(pore, darker, brighter), doubts)


def likeliest_classes(pore: np.ndarray, darker: np.ndarray, brighter: np.ndarray) -> np.ndarray:
    is_solid = np.maximum(darker, brighter) > pore
    return is_solid.view(np.uint8) + (is_solid & (brighter > darker))


def _products(chances: np.ndarray) -> np.ndarray:
    rows = []
    for lag in PAIR_LAGS:
        shifted = ((chances[:, lag:], chances[:, :-lag]), (chances[..., lag:], chances[..., :-lag]))
        # By rows first, so that float32 sums stay short.
        sums = [np.einsum("ayx,byx->aby", a, b).sum(2, dtype=float) / a[0].size for a, b in shifted]
        joint = sums[0] + sums[1]
        rows.append([(joint[a, b] + joint[b, a]) / 2 for a, b in INTERFACES])
    return np.array(rows)
