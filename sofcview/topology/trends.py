"""Which feature follows a quantity of the conditions sheet: Spearman's rank correlation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

FEWEST_CONDITIONS = 3
_MOST_SHUFFLES = 9999


@dataclass(frozen=True)
class Trend:
    feature: str
    rho: float
    # The chance that any of the features tried would follow as closely by accident.
    p: float
    conditions: int


def trends_along(
    quantities: Sequence[float], features: Mapping[str, Sequence[float | None]]
) -> list[Trend]:
    """Each has a value for each condition. The closest comes first."""
    count = len(quantities)
    tried = {key: each for key, each in features.items() if None not in each and len(set(each)) > 1}
    if count < FEWEST_CONDITIONS or len(set(quantities)) < 2 or not tried:
        return []
    along, ranks = unit_ranks(np.array(quantities)), unit_ranks(np.array(list(tried.values())).T)
    if math.factorial(count) <= _MOST_SHUFFLES:
        orders = np.array(list(permutations(along)))
    else:
        shuffled = np.random.default_rng(0).permuted(np.tile(along, (_MOST_SHUFFLES, 1)), axis=1)
        orders = np.vstack([along, shuffled])
    closest = np.abs(orders @ ranks).max(axis=1)
    trends = [
        Trend(key, round(rho, 9), float((closest >= abs(rho) - 1e-9).mean()), count)
        for key, rho in zip(tried, (along @ ranks).tolist(), strict=True)
    ]
    return sorted(trends, key=lambda trend: -abs(trend.rho))


def unit_ranks(columns: np.ndarray) -> np.ndarray:
    """Centred and of length 1, so that the product of two columns is their rank correlation."""
    # It takes half a second to load.
    from scipy.stats import rankdata

    ranks = rankdata(columns, axis=0)
    ranks -= ranks.mean(axis=0)
    return ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-12)
