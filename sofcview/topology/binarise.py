"""From grey levels to a field that is negative in the dark phase and positive in the bright."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from sofcview.topology.settings import Preparation

_BLUR_PER_PERIOD = 1 / 9
_BACKGROUND_PER_PERIOD = 0.6
# More blur than this is used only as far as the noise calls for it: it would erase thin lines.
_HARMLESS_BLUR_PX = 1.5
_TOLERATED_NOISE = 0.04
_SPECK_RADIUS_PER_BLUR = 1.5
_SAMPLED_SIDE = 160


@dataclass(frozen=True)
class Recipe:
    """What was done to one image."""

    blur_px: float
    # `None` is a quadratic surface, and 0 is none.
    background_px: float | None
    threshold: float
    speck_area_px: int
    # Whether its greys show anything but noise.
    has_pattern: bool


class Blur:
    """Gaussian blurs of one image, at a cost that σ does not change. Masked pixels have no say."""

    def __init__(self, image: np.ndarray, valid: np.ndarray | None) -> None:
        self.spectrum = fft.dctn(image if valid is None else image * valid, norm="ortho")
        self._weight = None if valid is None else Blur(valid.astype(np.float32), None)

    def __call__(self, sigma_px: float) -> np.ndarray:
        down, across = (
            np.exp(-0.5 * (np.pi * sigma_px * np.arange(side, dtype=np.float32) / side) ** 2)
            for side in self.spectrum.shape
        )
        # Subnormal numbers would slow the transform tenfold.
        down[down < 1e-9], across[across < 1e-9] = 0, 0
        blurred = fft.idctn(self.spectrum * down[:, None] * across, norm="ortho", overwrite_x=True)
        return (
            blurred if self._weight is None else blurred / np.maximum(self._weight(sigma_px), 1e-3)
        )


def binarise(
    grey: np.ndarray,
    valid: np.ndarray | None,
    preparation: Preparation,
    usual_blur_px: float | None = None,
) -> tuple[np.ndarray, Recipe]:
    """About -1 and 1 inside the phases; its zeros place the boundary between pixels."""
    sample = _Sample(grey.shape, valid)
    centre, spread = float(sample(grey).mean(dtype=float)), float(sample(grey).std(dtype=float))
    image = ((grey - centre) / (spread or float(grey.std(dtype=float)))).astype(np.float32)
    if preparation.background_px != 0:
        image -= sample.surface(sample.fit(sample(image)))
    blur = Blur(image, valid)
    period_px, noise_share = _period_and_noise(blur.spectrum)
    noise_to_signal = np.sqrt(noise_share / max(1 - noise_share, 0.01))
    needed_px = noise_to_signal / (2 * np.sqrt(np.pi) * _TOLERATED_NOISE)
    blur_px = min(period_px * _BLUR_PER_PERIOD, max(needed_px, _HARMLESS_BLUR_PX))
    blur_px = float((usual_blur_px or blur_px) * preparation.denoise)
    fine = blur(blur_px)

    background_px = preparation.background_px
    if background_px is None:
        # A local background hollows out wide shapes; a quadratic one cannot follow mottling.
        local_px = period_px * _BACKGROUND_PER_PERIOD
        candidates = {
            None: _without_shading(fine, sample),
            local_px: _without_background(fine, blur(local_px), local_px, valid, sample),
        }
        background_px = max(candidates, key=lambda key: _split(sample(candidates[key]))[2])
        fine = candidates[background_px]
    elif background_px > 0:
        fine = _without_background(fine, blur(background_px), background_px, valid, sample)

    dark, bright = _phase_greys(sample(fine), bool(background_px))
    level = (fine - (dark + bright) / 2) / ((bright - dark) / 2) - preparation.threshold
    level[level == 0] = 1e-6
    speck_area_px = round(np.pi * (_SPECK_RADIUS_PER_BLUR * blur_px) ** 2)
    _remove_specks(level, valid, speck_area_px)
    return level, Recipe(
        blur_px, background_px, preparation.threshold, speck_area_px, noise_share < 0.95
    )


def field_of_two_levels(is_bright: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    """Every pixel keeps its phase, but the zeros follow the boundary rather than its staircase."""
    sign = np.where(is_bright, np.float32(1), np.float32(-1))
    return sign * np.maximum(sign * Blur(sign, valid)(1.0), 0.02)


class _Sample:
    """Some thousands of unmasked pixels, enough for thresholds and for a quadratic surface."""

    def __init__(self, shape: tuple[int, ...], valid: np.ndarray | None) -> None:
        places = np.arange(shape[0] * shape[1]) if valid is None else np.flatnonzero(valid)
        if len(places) > _SAMPLED_SIDE**2:
            # A regular grid would beat against regular stripes.
            places = places[np.random.default_rng(0).integers(len(places), size=_SAMPLED_SIDE**2)]
        self._rows, self._columns = np.divmod(places, shape[1])
        self._y, self._x = (np.linspace(-1, 1, side, dtype=np.float32) for side in shape)
        y, x = self._y[self._rows], self._x[self._columns]
        self.terms = np.stack([np.ones_like(x), x, x * x, y, y * y, x * y], axis=1).astype(float)

    def __call__(self, image: np.ndarray) -> np.ndarray:
        return image[self._rows, self._columns]

    def fit(self, values: np.ndarray, is_bright: np.ndarray | None = None) -> np.ndarray:
        terms = self.terms if is_bright is None else np.column_stack([self.terms, is_bright])
        return np.linalg.lstsq(terms.T @ terms, terms.T @ values, rcond=1e-9)[0][:6]

    def surface(self, coefficients: np.ndarray) -> np.ndarray:
        c, x, y = coefficients.astype(np.float32), self._x, self._y[:, None]
        return (c[0] + c[1] * x + c[2] * x * x) + y * (c[3] + c[4] * y + c[5] * x)


def _period_and_noise(spectrum: np.ndarray) -> tuple[float, float]:
    """The wavelength that holds the most contrast per octave, and white noise's share of it all."""
    down, across = (np.arange(side, dtype=np.float32) / (2 * side) for side in spectrum.shape)
    squared_frequency = down[:, None] ** 2 + across**2
    squared_frequency[0, 0] = squared_frequency[0, 1]
    power = np.square(spectrum)
    power[0, 0] = 0
    # The median of a squared normal variable is 0.455 of its mean.
    noise = float(np.median(power[len(down) // 2 :: 2, len(across) // 2 :: 2])) / 0.455
    per_octave = 12
    ring = (np.log2(squared_frequency) * (-per_octave / 2)).astype(np.intp).ravel()
    energy = np.bincount(ring, power.ravel() - noise)
    periods = 2 ** ((np.arange(len(energy)) + 0.5) / per_octave)
    energy[periods < 3] = 0
    # The root of the frequency lets fine stripes win over the mottling behind them.
    energy = np.maximum(ndimage.gaussian_filter1d(energy / np.sqrt(periods), 2), 1e-30)
    weight = (energy / energy.max()) ** 6
    period_px = float(np.exp(np.average(np.log(periods), weights=weight)))
    return period_px, min(noise / max(float(power.mean()), 1e-30), 1.0)


def _split(values: np.ndarray) -> tuple[float, float, float]:
    """Otsu's two classes: their means, and the share of the variance that lies between them."""
    ordered = np.sort(values).astype(float)
    below = np.arange(1, len(ordered))
    sums = np.cumsum(ordered)
    dark, bright = sums[:-1] / below, (sums[-1] - sums[:-1]) / below[::-1]
    between = below * below[::-1] * (bright - dark) ** 2 / len(ordered) ** 2
    best = int(between.argmax())
    share = float(between[best] / max(ordered.var(), 1e-30))
    return float(dark[best]), max(float(bright[best]), float(dark[best]) + 1e-6), share


def _phase_greys(values: np.ndarray, background_is_local: bool) -> tuple[float, float]:
    """Medians, which a few brilliant spots do not move, nor do blurred edges."""
    cut = 0.0 if background_is_local else sum(_split(values)[:2]) / 2
    below, above = values[values <= cut], values[values > cut]
    if not len(below) or not len(above):
        return cut - 1, cut + 1
    return float(np.median(below)), float(np.median(above))


def _without_shading(fine: np.ndarray, sample: _Sample) -> np.ndarray:
    """Fitted together with the phases, so that a large shape is not taken for shading."""
    values, shading = sample(fine), np.zeros(6)
    for _ in range(5):
        flat = values - sample.terms @ shading
        dark, bright, _share = _split(flat)
        shading = sample.fit(values, flat > (dark + bright) / 2)
    return fine - sample.surface(shading)


def _without_background(
    fine: np.ndarray,
    background: np.ndarray,
    sigma_px: float,
    valid: np.ndarray | None,
    sample: _Sample,
) -> np.ndarray:
    """Also evens out the contrast, but not so far that blank patches turn into noise."""
    detail = fine - background
    variance = np.maximum(Blur(np.square(detail), valid)(1.5 * sigma_px), 0)
    return detail / np.sqrt(variance + 0.1 * sample(variance).mean() + 1e-12)


def _remove_specks(level: np.ndarray, valid: np.ndarray | None, area_px: int) -> None:
    for sign in (-1, 1):
        phase = sign * level > 0
        labels, _ = ndimage.label(phase if valid is None else phase & valid)
        is_speck = np.bincount(labels.ravel()) < area_px
        is_speck[0] = False
        if is_speck.any():
            level[is_speck[labels]] *= -1
