"""What lines along one axis see of a section or a volume: pairs of points, and chords."""

import math

import numpy as np

from sofcview.core.phases import Phase
from sofcview.descriptors.sections import EXCLUDED

_MOST_POINTS = 1_000_000


def lines_along(labels: np.ndarray, axis: int) -> np.ndarray:
    """Indexed (line, place). Of a large array, an even sample."""
    step = math.ceil((labels.size / _MOST_POINTS) ** (1 / (labels.ndim - 1)))
    lines = np.moveaxis(labels, axis, -1)[(slice(None, None, step),) * (labels.ndim - 1)]
    return np.ascontiguousarray(lines).reshape(-1, labels.shape[axis])


def pair_counts(lines: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """By lag: the pairs of points that are both in each phase, and last all the pairs."""
    bits, known = np.uint8(1) << lines, lines != EXCLUDED
    counts = np.zeros((len(lags), len(Phase) + 1))
    for row, lag in enumerate(lags):
        end = max(lines.shape[1] - lag, 0)
        both = bits[:, :end] & bits[:, lag:]
        counts[row, :-1] = [np.count_nonzero(both == 1 << phase) for phase in Phase]
        counts[row, -1] = np.count_nonzero(known[:, :end] & known[:, lag:])
    return counts


def chords(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each whole chord's phase, length in points, and weight.

    A long chord more often reaches the edge and is lost, which its weight makes up for.
    """
    walled = np.pad(lines, ((0, 0), (1, 1)), constant_values=EXCLUDED).ravel()
    starts = np.flatnonzero(walled[1:] != walled[:-1]) + 1
    before, own, after = walled[starts[:-1] - 1], walled[starts[:-1]], walled[starts[1:]]
    whole = (before != EXCLUDED) & (own != EXCLUDED) & (after != EXCLUDED)
    lengths = np.diff(starts)[whole]
    return own[whole], lengths, lines.shape[1] / (lines.shape[1] - 1 - lengths)
