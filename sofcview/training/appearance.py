"""One simulated case, as any of many real microscopes would have shown it."""

import numpy as np
from scipy import ndimage

from sofcview.core.phases import Phase
from sofcview.training.cases import Case
from sofcview.training.varied_cases import log_uniform

_VARIANCE_PER_COUNT = 0.8
_UNTOUCHED_SHARE = 0.55


def render(case: Case, rng: np.random.Generator) -> tuple[np.ndarray, Phase]:
    """A grey image, and which of its solids is the brighter."""
    shot_noise = float(np.sqrt(_VARIANCE_PER_COUNT / case.flat_counts.min()))
    faintest = max(0.05, 0.9 * shot_noise)
    native = float(np.log(case.flat_counts[1] / case.flat_counts[0]))
    if abs(native) > faintest and rng.random() < 0.5:
        contrast = native
        if rng.random() < 0.5:
            return case.image, _brighter(contrast)
    else:
        # Energy filters and in-lens detectors weight the materials in any proportion.
        contrast = log_uniform(rng, faintest, 0.8) * rng.choice([-1, 1])

    # Flat nickel gets grey 1.
    gains = np.array([rng.uniform(0, 1), 1, np.exp(contrast - native)]) / case.flat_counts[0]
    signals = case.counts * gains[:, None, None].astype(np.float32)
    step = abs(np.expm1(contrast))
    if rng.random() < 0.3:
        for solid in signals[1:]:
            solid *= 1 + _grain_greys(solid.shape, rng) * abs(contrast) * rng.uniform(0, 0.2)
    image = signals.sum(axis=0)

    # Noise-free pixels that the blur leaves must not give a phase away, so noise follows it.
    if rng.random() < 0.7:
        image = ndimage.gaussian_filter(image, log_uniform(rng, 0.4, _widest_blur(case)))
    if rng.random() < 0.8:
        noise = rng.standard_normal(image.shape, np.float32)
        if rng.random() < 0.4:
            noise = ndimage.gaussian_filter(noise, rng.uniform(0.3, 0.9, 2))
        image += noise / noise.std() * min(step * log_uniform(rng, 0.03, 0.8), 0.2)
    if rng.random() < 0.3:
        rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
        slopes = rng.normal(0, 0.25 * min(abs(contrast), 0.3), 2) / len(image)
        image *= (1 + slopes[0] * rows + slopes[1] * columns).astype(np.float32)
    if rng.random() < 0.3:
        darker = min(1, np.exp(contrast))
        image = np.maximum(image, darker * rng.uniform(0, 0.55))
    if rng.random() < 0.3:
        image = (image - image.min()) ** np.float32(log_uniform(rng, 0.7, 1.5))
    if rng.random() < 0.3:
        image = np.round(image * (rng.uniform(80, 255) / np.ptp(image)))
    return image.astype(np.float32), _brighter(contrast)


def _brighter(contrast: float) -> Phase:
    return Phase.CERAMIC if contrast > 0 else Phase.NICKEL


def _widest_blur(case: Case) -> float:
    """In pixels: a fifth of the mean distance between boundaries."""
    boundaries_per_pixel = np.mean(case.top_labels[:, 2:] != case.top_labels[:, :-2]) / 2
    return float(np.clip(0.2 / max(boundaries_per_pixel, 1e-3), 0.6, 2.5))


def _grain_greys(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Patches between -1 and 1, like the channelling contrast of crystal grains."""
    fields = ndimage.gaussian_filter(rng.random((4, *shape), np.float32), (0, 6, 6))
    return rng.uniform(-1, 1, 4).astype(np.float32)[fields.argmax(axis=0)]


def retouch(case: Case, rng: np.random.Generator) -> tuple[np.ndarray, Phase]:
    """The case's own microscope, or one whose physics and electronics differ a little."""
    native = float(np.log(case.flat_counts[1] / case.flat_counts[0]))
    image = case.image / np.float32(case.flat_counts.mean())
    if rng.random() < _UNTOUCHED_SHARE:
        return image, case.brighter
    # Simulators and detectors differ most in how edges glow and how much escapes from pores.
    if rng.random() < 0.6:
        knee = 1 + abs(native)
        image = np.interp(image, (0, knee, 9), (0, knee, knee + (9 - knee) * rng.uniform(0.4, 1.3)))
    if rng.random() < 0.6:
        knee = max(0.9 - abs(native), 0.1)
        image = np.interp(image, (0, knee / 2, knee, 9), (0, knee * rng.uniform(0.3, 0.6), knee, 9))
    if rng.random() < 0.5:
        image = ndimage.gaussian_filter(image, rng.uniform(0.3, 0.7))
    shot_noise = np.sqrt(_VARIANCE_PER_COUNT * image / case.flat_counts.mean())
    image = image + rng.uniform(0, 1) * shot_noise * rng.standard_normal(image.shape)
    return image.astype(np.float32), case.brighter
