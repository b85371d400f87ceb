"""Taking uneven lighting out of an image.

Each phase has one grey wherever it lies, so the right correction is the one that makes the
histogram sharpest. Unlike a blurred copy of the image, it is not misled by a part that really has
more pores.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from scipy import ndimage, optimize

from sofcview.core.threads import blocks
from sofcview.inference.exclusion import included_count

_SAMPLES = 6000
_PATCH = 4
# Samples that span a boundary only blur the histogram.
_FLATTEST_SHARE = 0.65
# Each polynomial starts from the last, and replaces it if it lowers the entropy by enough nats:
# a fixed number, and more for each term, since with few grains it can fit their own greys.
_DEGREES = (2, 4, 6)
_SMALLEST_GAIN = 0.015
_GAIN_PER_TERM_AND_GRAIN = 0.8
# In grey ranges. The wide one finds the way, and the narrow one parts solids of close grey.
_BANDWIDTHS = (0.03, 0.008)
_BINS_PER_RANGE = 400
_REACH = 2.0
# Nats for a term whose mean square is one grey range squared, times its degree to the fourth.
_STIFFNESS = 0.1


@dataclass(frozen=True)
class Shading:
    """A grey g is seen as g + f (1 + growth g), counted in grey ranges from the solids' level."""

    level: float
    grey_range: float
    # Of f, by the degrees of Legendre's polynomials down and across.
    coefficients: np.ndarray
    # 0 if the shading is added, and about 1 if it scales the greys.
    growth: float

    def removed_from(self, image: np.ndarray) -> np.ndarray:
        degree = len(self.coefficients) - 1
        down, across = (_terms(np.arange(side), side, degree) for side in image.shape)
        flat = np.empty(image.shape, np.float32)
        for band in blocks(*image.shape):
            greys = np.subtract(image[band], self.level, dtype=float) / self.grey_range
            field = down[band] @ self.coefficients @ across.T
            flat[band] = (greys - field) / _gain(field, self.growth)
        return flat


def find_shading(
    image: np.ndarray, half_length_pixels: float, excluded: np.ndarray | None = None
) -> Shading | None:
    """`None` if the lighting is even. Grains should span several pixels, but not dozens."""
    grains = included_count(image.shape, excluded) / (2 * max(half_length_pixels, 1)) ** 2
    rows, columns, greys = _flat_samples(image, excluded)
    if len(greys) < _SAMPLES / 30:
        return None
    low, level, high = np.quantile(greys, (0.01, 0.75, 0.99))
    if low == high:
        return None
    greys = (greys - level) / (high - low)
    found, growth, coefficients = None, 0.8, np.zeros((1, 1))
    entropy = _entropy(greys, _BANDWIDTHS[-1])[0]
    for degree in _DEGREES:
        orders = np.add.outer(*(np.arange(degree + 1),) * 2)
        used = (orders > 0) & (orders <= degree)
        down, across = _terms(rows, len(image), degree), _terms(columns, image.shape[1], degree)
        terms = (down[:, :, None] * across[:, None, :])[:, used]
        coefficients = np.pad(coefficients, (0, degree + 1 - len(coefficients)))
        coefficients[used], growth, sharpened = _sharpest(
            greys, terms, _STIFFNESS * orders[used] ** 4, coefficients[used], growth
        )
        if sharpened > entropy - _SMALLEST_GAIN - _GAIN_PER_TERM_AND_GRAIN * used.sum() / grains:
            break
        # The terms average to zero over the whole frame, and the fit saw only the samples.
        coefficients[0, 0] = -np.mean(terms @ coefficients[used])
        found, entropy = Shading(level, high - low, coefficients, growth), sharpened
    return found


def _flat_samples(
    image: np.ndarray, excluded: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, column and mean grey of small patches that lie within one phase."""
    area = included_count(image.shape, excluded)
    step = max(2, round(np.sqrt(area / _SAMPLES)))

    def patches(array: np.ndarray) -> np.ndarray:
        return np.lib.stride_tricks.sliding_window_view(array, (_PATCH, _PATCH))[::step, ::step]

    usable = np.ones_like(patches(image)[..., 0, 0], bool)
    if excluded is not None:
        usable[patches(excluded).any(axis=(2, 3))] = False
    samples = patches(image)[usable].reshape(-1, _PATCH**2).astype(float)
    if not len(samples):
        return np.empty(0), np.empty(0), np.empty(0)
    spreads, greys = samples.std(axis=1), samples.mean(axis=1)
    # Saturated patches do not follow the lighting.
    kept = (spreads <= np.quantile(spreads, _FLATTEST_SHARE)) & (greys < samples.max())
    rows, columns = step * np.array(np.nonzero(usable))[:, kept] + (_PATCH - 1) / 2
    return rows, columns, greys[kept]


def _terms(pixels: np.ndarray, side: int, degree: int) -> np.ndarray:
    """Legendre's polynomials along one side, each with a mean square of 1."""
    scales = np.sqrt(2 * np.arange(degree + 1) + 1)
    return legendre.legvander((2 * pixels + 1) / side - 1, degree) * scales


def _gain(field: np.ndarray, growth: float) -> np.ndarray:
    return np.maximum(1 + growth * field, 0.2)


def _sharpest(
    greys: np.ndarray, terms: np.ndarray, stiffness: np.ndarray, start: np.ndarray, growth: float
) -> tuple[np.ndarray, float, float]:
    """The terms' coefficients, the growth, and the entropy that they leave."""
    terms = terms - terms.mean(axis=0)
    # The optimiser's first step has length 1, which must be a small change in the field.
    unit = _BANDWIDTHS[0]

    def cost(guess: np.ndarray, bandwidth: float) -> tuple[float, np.ndarray]:
        coefficients, growth = unit * guess[:-1], guess[-1]
        field = terms @ coefficients
        gain = _gain(field, growth)
        flat = (greys - field) / gain
        entropy, pulls = _entropy(flat, bandwidth)
        # The gain's logarithm keeps the fit from profiting by squeezing the greys together.
        by_gain = (1 / len(greys) - pulls * flat) / gain
        slopes = (growth * by_gain - pulls / gain) @ terms + 2 * stiffness * coefficients
        total = entropy + np.log(gain).mean() + stiffness @ coefficients**2
        return total, np.append(unit * slopes, by_gain @ field)

    guess, bounds = np.append(start / unit, growth), [(-20, 20)] * len(start) + [(0, 1.3)]
    for bandwidth in _BANDWIDTHS:
        best = optimize.minimize(
            cost, guess, (bandwidth,), "L-BFGS-B", True, bounds=bounds, options={"ftol": 1e-4}
        )
        guess = best.x
    return unit * guess[:-1], float(guess[-1]), float(best.fun)


def _entropy(greys: np.ndarray, bandwidth: float) -> tuple[float, np.ndarray]:
    """Of their smoothed histogram, and its derivative by each of them."""
    places = (np.clip(greys, -_REACH, _REACH) + _REACH) * _BINS_PER_RANGE
    below, bins = places.astype(int), int(2 * _REACH * _BINS_PER_RANGE) + 2
    share = places - below
    counts = np.bincount(below, 1 - share, bins) + np.bincount(below + 1, share, bins)
    density = ndimage.gaussian_filter1d(counts / len(greys), bandwidth * _BINS_PER_RANGE)
    surprise = -np.log(density + 1e-9)
    felt = ndimage.gaussian_filter1d(surprise, bandwidth * _BINS_PER_RANGE)
    return float(density @ surprise), np.diff(felt)[below] * (_BINS_PER_RANGE / len(greys))
