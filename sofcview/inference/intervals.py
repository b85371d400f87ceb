"""From a value and its variance to an interval that stays within what the value can be."""

import math
from dataclasses import dataclass
from enum import Enum

import numpy as np
from scipy import special

from sofcview.core.estimate import Z_90, Estimate
from sofcview.core.phases import Phase
from sofcview.descriptors import catalogue as c
from sofcview.descriptors.catalogue import Descriptor, Descriptors
from sofcview.inference.posterior import images_to_halve

# The model gives these as shares of a whole that may have a better source.
WHOLES = {c.ACTIVE_TPB: c.TPB, c.CONNECTED_INTERFACE_AREA: c.INTERFACE_AREA}


class Source(Enum):
    STEREOLOGY = "stereology"
    MODEL = "model"
    # The model's share of stereology's whole.
    BOTH = "stereology and model"


@dataclass(frozen=True)
class Intervals:
    estimates: Descriptors[Estimate]
    # How many more images would halve each interval. `None` if no number would.
    more_images: Descriptors[int]
    sources: dict[str, Source]
    # Those that percolate for only some of the likely fractions.
    marginal_phases: tuple[Phase, ...]

    def spanning(self, other: "Intervals") -> "Intervals":
        """These values, with intervals that hold the other's too."""
        estimates, marginal = (
            dict(self.estimates.values),
            {*self.marginal_phases, *other.marginal_phases},
        )
        for (key, part), own in estimates.items():
            theirs = other.estimates[key, part]
            if own is not None and theirs is not None:
                estimates[key, part] = Estimate(
                    own.value, min(own.low, theirs.low), max(own.high, theirs.high)
                )
            elif key == c.GEODESIC_TORTUOSITY.key and own != theirs and isinstance(part, Phase):
                marginal.add(part)
        return Intervals(
            Descriptors(estimates), self.more_images, self.sources, (*sorted(marginal),)
        )


@dataclass(frozen=True)
class Spread:
    """A value with its variance on the scale of `unbounded`."""

    value: float
    # The part that more images shrink, and the rest.
    shrinking: float
    fixed: float
    # Added below the value, and above it.
    one_sided: tuple[float, float] = (0.0, 0.0)

    def more_images(self, images: float) -> int | None:
        fixed = self.fixed + sum(self.one_sided) / 2
        return images_to_halve(np.array([self.shrinking]), np.array([fixed]), images)[0]


def _is_share(descriptor: Descriptor) -> bool:
    return descriptor in WHOLES or descriptor.bounds[1] == 1


def unbounded(values: np.ndarray, descriptor: Descriptor) -> np.ndarray:
    """A scale on which errors are close to normal. 0, which means no path, has no place on it."""
    values = np.where(values > 0, values, np.nan)
    if _is_share(descriptor):
        return special.logit(values.clip(1e-6, 1 - 1e-4))
    return np.log(np.maximum(values - descriptor.bounds[0], 1e-4 * values))


def estimate_of(spread: Spread, descriptor: Descriptor) -> Estimate:
    if not spread.value:
        return Estimate(0.0, 0.0, 0.0)
    reaches = Z_90 * np.sqrt(np.add(spread.one_sided, spread.shrinking + spread.fixed))
    ends = unbounded(np.array(spread.value), descriptor) + reaches * (-1, 1)
    low, high = (
        special.expit(ends) if _is_share(descriptor) else descriptor.bounds[0] + np.exp(ends)
    )
    return Estimate(spread.value, min(float(low), spread.value), max(float(high), spread.value))


def share_of(share: Estimate, whole: Estimate | None) -> Estimate:
    assert whole is not None
    if not (share.value and whole.value):
        return Estimate(0.0, 0.0, share.high * whole.high)
    down = math.hypot(math.log(share.low / share.value), math.log(whole.low / whole.value))
    up = math.hypot(math.log(share.high / share.value), math.log(whole.high / whole.value))
    value = share.value * whole.value
    return Estimate(value, value * math.exp(-down), min(value * math.exp(up), whole.high))
