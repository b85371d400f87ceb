"""All that the parameter fit needs to know about a section."""

from dataclasses import dataclass

import numpy as np

from sofcview.inference.network_io import CLASSES, INTERFACES, LAGS


@dataclass(frozen=True)
class Doubts:
    """What the networks say of their own mistakes, from which the fit's errors are foreseen."""

    # The share of pixels expected to be wrong: pore against solid, and one solid against the other.
    wrong_shares: np.ndarray
    # By series, as in `Answer`.
    log_spreads: np.ndarray
    # Of the phase map itself, before the networks corrected them.
    mapped: "SectionStatistics"


@dataclass(frozen=True)
class SectionStatistics:
    """One that came segmented has no doubts."""

    # By class.
    fractions: np.ndarray
    # (lag, interface): the chance that two pixels this far apart lie on its two sides.
    pair_chances: np.ndarray
    pixel_count: int
    doubts: Doubts | None = None

    @classmethod
    def of_classes(cls, classes: np.ndarray) -> "SectionStatistics":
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
        return cls(np.array(counts) / classes.size, np.array(rows), classes.size)
