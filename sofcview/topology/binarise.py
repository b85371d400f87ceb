"""From grey levels to a field that is negative in the dark phase and positive in the bright."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy import fft, ndimage

from sofcview.core.threads import serial_blas
from sofcview.topology.settings import Preparation

_BLUR_PER_PERIOD = 1 / 9
# A far background follows uneven lighting, and a close one mottling.
_BACKGROUND_PERIODS = (2.5, 0.6)
_HARMLESS_BLUR_PX = 1.5
_TOLERATED_NOISE = 0.07
_SPECK_RADIUS_PER_BLUR = 1.5
_SAMPLED_SIDE = 128
_SHADING_DEGREE = 4
# The degrees in y and in x of each term.
_SHADING_TERMS = np.nonzero(np.indices((_SHADING_DEGREE + 1,) * 2).sum(axis=0) <= _SHADING_DEGREE)


@dataclass(frozen=True)
class Binarisation:
    """What was done to one image."""

    blur_px: float
    # `None` is a polynomial surface, and 0 is none.
    background_px: float | None
    threshold: float
    speck_area_px: int
    # Whether its greys show anything but noise.
    has_pattern: bool


@dataclass(frozen=True)
class _Spectrum:
    # The wavelength that holds the most contrast per octave.
    period_px: float
    # The share of the contrast that lies near that wavelength.
    regularity: float
    # White noise's share of the variance.
    noise_share: float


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


@serial_blas()
def binarise(
    grey: np.ndarray,
    valid: np.ndarray | None,
    preparation: Preparation,
    usual_blur_px: float | None = None,
) -> tuple[np.ndarray, Binarisation]:
    """About -1 and 1 inside the phases; its zeros place the boundary between pixels."""
    sample = _Sample(grey.shape, valid)
    centre, spread = float(sample(grey).mean(dtype=float)), float(sample(grey).std(dtype=float))
    image = ((grey - centre) / (spread or float(grey.std(dtype=float)))).astype(np.float32)
    first_guess = sample.fit(sample(image)) * (preparation.background_px != 0)
    image -= sample.surface(first_guess)
    blur = Blur(image, valid)
    spectrum = _describe_spectrum(blur.spectrum)
    period_px = spectrum.period_px
    blur_px = float((usual_blur_px or _usual_blur_px(spectrum)) * preparation.denoise)
    fine = blur(blur_px)
    blurred_away = sample(image) - sample(fine)

    background_px, gain = preparation.background_px, np.ones(1)
    if background_px is None:
        candidates: list[tuple[np.ndarray, np.ndarray, float | None]] = [
            (_without_shading(fine, sample, first_guess), gain, None)
        ]
        for sigma_px in (period_px * periods for periods in _BACKGROUND_PERIODS):
            flat = _without_background(fine, blur(sigma_px), sigma_px, valid, sample)
            candidates.append((*flat, sigma_px))
        fine, gain, background_px = candidates[_best_background([sample(c[0]) for c in candidates])]
    elif background_px:
        fine, gain = _without_background(fine, blur(background_px), background_px, valid, sample)

    dark, bright = _phase_greys(sample(fine), blurred_away * gain, bool(background_px))
    level = (fine - (dark + bright) / 2) / ((bright - dark) / 2) - preparation.threshold
    level[level == 0] = 1e-6
    speck_area_px = round(np.pi * (_SPECK_RADIUS_PER_BLUR * blur_px) ** 2)
    _remove_specks(level, valid, speck_area_px)
    return level, Binarisation(
        blur_px, background_px, preparation.threshold, speck_area_px, spectrum.noise_share < 0.95
    )


def field_of_two_levels(is_bright: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    """Every pixel keeps its phase, but the zeros follow the boundary rather than its staircase."""
    sign = np.where(is_bright, np.float32(1), np.float32(-1))
    return sign * np.maximum(sign * Blur(sign, valid)(1.0), 0.02)


class _Sample:
    """Some thousands of unmasked pixels, enough for thresholds and for a polynomial surface."""

    def __init__(self, shape: tuple[int, ...], valid: np.ndarray | None) -> None:
        places = np.arange(shape[0] * shape[1]) if valid is None else np.flatnonzero(valid)
        if len(places) > _SAMPLED_SIDE**2:
            # A regular grid would beat against regular stripes.
            places = places[np.random.default_rng(0).integers(len(places), size=_SAMPLED_SIDE**2)]
        self._rows, self._columns = np.divmod(places, shape[1])
        self._down, self._across = (
            legvander(np.linspace(-1, 1, side), _SHADING_DEGREE).astype(np.float32)
            for side in shape
        )
        y_degrees, x_degrees = _SHADING_TERMS
        self.terms = (
            self._down[self._rows][:, y_degrees] * self._across[self._columns][:, x_degrees]
        )

    def __call__(self, image: np.ndarray) -> np.ndarray:
        return image[self._rows, self._columns]

    def fit(self, values: np.ndarray, is_bright: np.ndarray | None = None) -> np.ndarray:
        terms = self.terms if is_bright is None else np.column_stack([self.terms, is_bright])
        return np.linalg.lstsq(terms.T @ terms, terms.T @ values, 1e-5)[0][: self.terms.shape[1]]

    def surface(self, coefficients: np.ndarray) -> np.ndarray:
        table = np.zeros((_SHADING_DEGREE + 1,) * 2, np.float32)
        table[_SHADING_TERMS] = coefficients
        return self._down @ table @ self._across.T


def _describe_spectrum(spectrum: np.ndarray) -> _Spectrum:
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
    merit = np.maximum(ndimage.gaussian_filter1d(energy / np.sqrt(periods), 2), 1e-30)
    weight = (merit / merit.max()) ** 6
    period_px = float(np.exp(np.average(np.log(periods), weights=weight)))
    octaves = np.log2(periods / period_px)
    near, around = (max(energy[np.abs(octaves) < reach].sum(), 1e-30) for reach in (0.75, 2.5))
    return _Spectrum(period_px, near / around, min(noise / max(float(power.mean()), 1e-30), 1.0))


def _usual_blur_px(spectrum: _Spectrum) -> float:
    """A regular pattern's blur does not depend on its noise, so neither do its counts.

    Shapes of mixed sizes get only what their noise calls for, which spares the thin ones.
    """
    full_px = spectrum.period_px * _BLUR_PER_PERIOD
    noise_to_signal = np.sqrt(spectrum.noise_share / max(1 - spectrum.noise_share, 0.01))
    needed_px = noise_to_signal / (2 * np.sqrt(np.pi) * _TOLERATED_NOISE)
    regular_px = full_px * np.interp(spectrum.regularity, (0.65, 0.8), (0, 1))
    return float(min(full_px, max(needed_px, regular_px, _HARMLESS_BLUR_PX)))


def _clarity(share_between_phases: float) -> float:
    """0 for greys that run into each other, 1 for two clear levels."""
    return float(np.interp(share_between_phases, (0.76, 0.8), (0, 1)))


def _best_background(flattened: list[np.ndarray]) -> int:
    """Of polynomial, far and close, the one that parts the phases best.

    The closer it is, the more it bends the pattern. So where the phases are well apart anyway, it
    has to win by a margin.
    """
    shares = np.array([_split(values)[2] for values in flattened])
    margins = _clarity(shares[:2].max()) * np.array([0, 0.005, 0.03])
    return int((shares - margins).argmax())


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


def _phase_greys(
    values: np.ndarray, blurred_away: np.ndarray, background_is_local: bool
) -> tuple[float, float]:
    """Medians, which a few brilliant spots do not move.

    They are of the greys before denoising, which fades the narrower phase and so would widen it.
    """
    *means, share = _split(values)
    cut, sharp = 0.0 if background_is_local else sum(means) / 2, values + blurred_away
    if not values.min() <= cut < values.max():
        return cut - 1, cut + 1
    # Where the phases have plateaus, the slopes between them are left out.
    slopes = 0.5 * _clarity(share)
    dark = float(np.median(sharp[values <= np.quantile(values[values <= cut], 1 - slopes)]))
    bright = float(np.median(sharp[values >= np.quantile(values[values > cut], slopes)]))
    return dark, max(bright, dark + 1e-6)


def _without_shading(fine: np.ndarray, sample: _Sample, removed: np.ndarray) -> np.ndarray:
    """Fitted together with the phases: what was `removed` so far may have been a large shape."""
    values = sample(fine)

    def refined(shading: np.ndarray) -> np.ndarray:
        for _ in range(3):
            flat = values - sample.terms @ shading
            shading = sample.fit(values, flat > sum(_split(flat)[:2]) / 2)
        return shading

    fits = map(refined, (0 * removed, -removed))
    return fine - sample.surface(max(fits, key=lambda fit: _split(values - sample.terms @ fit)[2]))


def _without_background(
    fine: np.ndarray,
    background: np.ndarray,
    sigma_px: float,
    valid: np.ndarray | None,
    sample: _Sample,
) -> tuple[np.ndarray, np.ndarray]:
    """With the sample's gain, which evens out the contrast but leaves blank patches blank."""
    detail = fine - background
    variance = np.maximum(Blur(np.square(detail), valid)(1.5 * sigma_px), 0)
    gain = 1 / np.sqrt(variance + 0.1 * sample(variance).mean() + 1e-12)
    return detail * gain, sample(gain)


def _remove_specks(level: np.ndarray, valid: np.ndarray | None, area_px: int) -> None:
    for sign in (-1, 1):
        phase = sign * level > 0
        labels, _ = ndimage.label(phase if valid is None else phase & valid)
        is_speck = np.bincount(labels.ravel()) < area_px
        is_speck[0] = False
        if is_speck.any():
            level[is_speck[labels]] *= -1
