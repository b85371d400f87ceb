"""How far a stroke's say spreads: through greys like its own, and not across a boundary."""

import numpy as np
from scipy import ndimage

REACH_PIXELS = 60
# In log odds, under the brush. It falls to nothing at the reach.
_STRONGEST_PULL = 7.0
_BLUR_PIXELS = 1.2
# In the networks' units, where an image's greys span 4.
_NARROWEST_TOLERANCE = 0.04
_TOLERANCE_IN_SPREADS = 2.0
_STEP_COST = 4.0
_SWEEPS = 2


def grain_pull(greys: np.ndarray, covered: np.ndarray, excluded: np.ndarray | None) -> np.ndarray:
    """The log odds that the stroke adds to its class, at each pixel."""
    covered = covered if excluded is None else covered & ~excluded
    if not covered.any():
        return np.zeros(greys.shape, np.float32)
    smooth = ndimage.gaussian_filter(greys, _BLUR_PIXELS)
    low, typical, high = np.quantile(smooth[covered], (0.16, 0.5, 0.84))
    tolerance = _TOLERANCE_IN_SPREADS * (high - low) / 2 + _NARROWEST_TOLERANCE
    costs = np.minimum(1 + _STEP_COST * ((smooth - typical) / tolerance) ** 4, REACH_PIXELS)
    if excluded is not None:
        costs[excluded] = REACH_PIXELS
    distances = _cheapest_paths(costs, covered)
    return (_STRONGEST_PULL * (1 - distances / REACH_PIXELS)).astype(np.float32)


def _cheapest_paths(costs: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Up to the reach, along rows and columns, with a few turns."""
    distances = np.where(starts, 0.0, REACH_PIXELS)
    for turn in range(4 * _SWEEPS):
        along, totals = np.rot90(distances, turn), np.rot90(costs, turn).cumsum(axis=0)
        along[:] = totals + np.minimum.accumulate(along - totals, axis=0)
    return distances
