"""One simulated case, as any of many real microscopes would have shown it."""

import numpy as np
from scipy import ndimage

from sofcview.core.phases import Phase
from sofcview.training import artefacts
from sofcview.training.artefacts import clouds
from sofcview.training.cases import Case
from sofcview.training.non_sections import non_section, on_relief
from sofcview.training.varied_cases import log_uniform

_VARIANCE_PER_COUNT = 0.8
_UNTOUCHED_SHARE = 0.55
_FAULT_SHARE = 0.2


def render(case: Case, rng: np.random.Generator) -> tuple[np.ndarray, Phase]:
    """A grey image, and which of its solids is the brighter."""
    faintest, contrast = _faintest_contrast(case), _native_contrast(case)
    if abs(contrast) <= faintest or rng.random() < 0.6:
        # Energy filters and in-lens detectors weight the materials in any proportion.
        contrast = log_uniform(rng, faintest, 0.8) * rng.choice([-1, 1])
    elif rng.random() < 0.4:
        return case.image, _brighter(contrast)
    return _picture(case, contrast, abs(np.expm1(contrast)), rng), _brighter(contrast)


def unanswerable(case: Case, rng: np.random.Generator) -> tuple[np.ndarray, Phase | None]:
    """A picture whose solids look alike, or one that is no section and so has no brighter solid."""
    if case.is_fracture:
        return retouch(case, rng)[0], None
    if rng.random() < 0.6:
        return non_section(len(case.top_labels), rng), None
    if rng.random() < 0.25:
        return on_relief(render(case, rng)[0], rng), None
    contrast = _faintest_contrast(case) * max(rng.uniform(-1.5, 0.8), 1e-6) * rng.choice([-1, 1])
    return _picture(case, contrast, log_uniform(rng, 0.05, 0.3), rng, False), _brighter(contrast)


def _picture(
    case: Case, contrast: float, step: float, rng: np.random.Generator, grainy: bool = True
) -> np.ndarray:
    """`contrast` is the log of ceramic's grey over nickel's. Noise and faults scale with `step`."""
    # Flat nickel gets grey 1.
    lower, upper = sorted((1, np.exp(contrast)))
    gains = np.array([lower * rng.uniform(0, 1.3), 1, np.exp(contrast - _native_contrast(case))])
    signals = case.counts * (gains / case.flat_counts[0]).astype(np.float32)[:, None, None]
    darker, brighter = signals[1:] if contrast > 0 else signals[:0:-1]
    if grainy:
        _vary_grains(darker, brighter, min(abs(contrast), 0.45), rng)
    image, is_pore = signals.sum(axis=0), case.top_labels == Phase.PORE.value
    if rng.random() < _FAULT_SHARE:
        image = artefacts.with_bright_edges(image, is_pore, rng)
    image = artefacts.with_surface_faults(image, is_pore, step, _FAULT_SHARE, rng)

    # Noise-free pixels that the blur leaves must not give a phase away, so noise follows it.
    if rng.random() < 0.8:
        image = ndimage.gaussian_filter(image, log_uniform(rng, 0.4, _widest_blur(case)))
    if rng.random() < 0.88:
        noise = rng.standard_normal(image.shape, np.float32)
        if rng.random() < 0.45:
            noise = ndimage.gaussian_filter(noise, rng.uniform(0.3, 1.0, 2))
        image = image + noise * (min(step * log_uniform(rng, 0.03, 0.9), 0.2) / noise.std())
    image = artefacts.with_scan_faults(image, step, _FAULT_SHARE, rng)
    if rng.random() < 0.35:
        image = np.maximum(image, lower * rng.uniform(0, 0.65))
    if rng.random() < 0.15:
        image = np.minimum(image, upper + step * rng.uniform(-0.15, 0.6))
    if rng.random() < 0.3:
        image = (image - image.min()) ** np.float32(log_uniform(rng, 0.7, 1.5))
    if rng.random() < 0.5:
        image = artefacts.as_saved(image, 0.5, rng)
    return image.astype(np.float32)


def _native_contrast(case: Case) -> float:
    return float(np.log(case.flat_counts[1] / case.flat_counts[0]))


def _faintest_contrast(case: Case) -> float:
    """Below it, the case's own shot noise hides the solids."""
    return max(0.04, 0.9 * float(np.sqrt(_VARIANCE_PER_COUNT / case.flat_counts.min())))


def _brighter(contrast: float) -> Phase:
    return Phase.CERAMIC if contrast > 0 else Phase.NICKEL


def _widest_blur(case: Case) -> float:
    """In pixels: a fifth of the mean distance between boundaries."""
    boundaries_per_pixel = np.mean(case.top_labels[:, 2:] != case.top_labels[:, :-2]) / 2
    return float(np.clip(0.2 / max(boundaries_per_pixel, 1e-3), 0.6, 2.5))


def _vary_grains(
    darker: np.ndarray, brighter: np.ndarray, contrast: float, rng: np.random.Generator
) -> None:
    """In place: crystals channel the beam unequally, and oxidised ones are darker and mottled."""
    shape, size = darker.shape, log_uniform(rng, 12, 60)
    for solid in (darker, brighter):
        if rng.random() < 0.3:
            grains = np.argmax([clouds(shape, size, rng) for _ in range(4)], axis=0)
            solid *= 1 + (rng.uniform(-1, 1, 4) * contrast * rng.uniform(0, 0.4))[grains]
    if rng.random() < 0.15:
        is_oxide = clouds(shape, 1.5 * size, rng) > rng.uniform(-0.7, 0.7)
        mottle = rng.uniform(0, 0.6) * clouds(shape, log_uniform(rng, 2, 8), rng)
        darker *= 1 - is_oxide * (1 + mottle) * min(contrast * rng.uniform(0.3, 1.3), 0.25)


def retouch(case: Case, rng: np.random.Generator) -> tuple[np.ndarray, Phase]:
    """The case's own microscope, or one whose physics and electronics differ a little."""
    step = abs(_native_contrast(case))
    image = case.image / np.float32(case.flat_counts.mean())
    if rng.random() < _UNTOUCHED_SHARE:
        return image, case.brighter
    # Simulators and detectors differ most in how edges glow and how much escapes from pores.
    if rng.random() < 0.5:
        knee = 1 + step
        image = np.interp(image, (0, knee, 9), (0, knee, knee + (9 - knee) * rng.uniform(0.4, 1.3)))
    if rng.random() < 0.5:
        knee = max(0.9 - step, 0.1)
        image = np.interp(image, (0, knee / 2, knee, 9), (0, knee * rng.uniform(0.3, 0.6), knee, 9))
    is_pore = case.top_labels == Phase.PORE.value
    image = artefacts.with_surface_faults(image, is_pore, step, _FAULT_SHARE / 2, rng)
    if rng.random() < 0.4:
        image = ndimage.gaussian_filter(image, rng.uniform(0.3, 0.7))
    shot_noise = np.sqrt(_VARIANCE_PER_COUNT * np.abs(image) / case.flat_counts.mean())
    image = image + max(rng.uniform(-0.4, 1), 0) * shot_noise * rng.standard_normal(image.shape)
    image = artefacts.with_scan_faults(image, step, _FAULT_SHARE / 2, rng)
    if rng.random() < 0.15:
        image = np.clip(image, *np.quantile(image, (rng.uniform(0, 0.1), rng.uniform(0.9, 1))))
    if rng.random() < 0.35:
        image = artefacts.as_saved(image, 0.8, rng)
    return image.astype(np.float32), case.brighter
