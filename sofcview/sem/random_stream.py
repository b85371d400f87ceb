"""Random numbers for kernels, from a state that is one integer (SplitMix64)."""

import numpy as np
from numba import njit

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))


@njit(inline="always")
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * _MIXERS[0]
    bits = (bits ^ (bits >> np.uint64(27))) * _MIXERS[1]
    return bits ^ (bits >> np.uint64(31))


@njit(cache=True)
def stream(seed: int, index: int) -> np.uint64:
    """The first state of stream `index`, so that results do not depend on how work is split."""
    return _mix(_mix(np.uint64(seed)) + np.uint64(index) * _INCREMENT)


@njit(cache=True)
def uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """The next state, and a number strictly between 0 and 1."""
    state += _INCREMENT
    return state, (float(np.int64(_mix(state) >> np.uint64(12))) + 0.5) * 2.0**-52
