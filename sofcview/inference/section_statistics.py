"""All that the parameter fit needs to know about a section."""

from dataclasses import dataclass

import numpy as np

from sofcview.inference.exclusion import included_count
from sofcview.inference.network_io import CLASSES, INTERFACES, LAGS

_EXCLUDED_BIT = 1 << CLASSES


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
    def of_classes(
        cls, classes: np.ndarray, excluded: np.ndarray | None = None
    ) -> "SectionStatistics":
        """A pair counts only if neither of its pixels is excluded."""
        # Each class is one bit, so two pixels' bits together name the interface between them.
        bits = np.uint8(1) << classes.astype(np.uint8, copy=False)
        if excluded is not None:
            bits[excluded] = _EXCLUDED_BIT

        def shares(codes: np.ndarray, wanted: list[int]) -> np.ndarray:
            total = codes.size if excluded is None else np.count_nonzero(codes < _EXCLUDED_BIT)
            return np.array([np.count_nonzero(codes == code) for code in wanted]) / max(total, 1)

        crossings = [1 << a | 1 << b for a, b in INTERFACES]
        pair_chances = [
            shares(bits[lag:] | bits[:-lag], crossings) / 2
            + shares(bits[:, lag:] | bits[:, :-lag], crossings) / 2
            for lag in LAGS
        ]
        fractions = shares(bits, [1 << each for each in range(CLASSES)])
        return cls(fractions, np.array(pair_chances), included_count(classes.shape, excluded))

    def with_one_solid(self) -> "SectionStatistics":
        """As if all solid were the brighter one, and the map certain."""
        pore, pore_boundary = self.fractions[0], self.pair_chances[:, :2].sum(axis=1)
        pair_chances = np.outer(pore_boundary, [pair == (0, 2) for pair in INTERFACES])
        return SectionStatistics(np.array([pore, 0, 1 - pore]), pair_chances, self.pixel_count)
