"""Drawn pictures that are no section through an anode. The networks learn to have no opinion."""

import numpy as np
from scipy import fft, ndimage

from sofcview.training.artefacts import as_saved, clouds
from sofcview.training.varied_cases import log_uniform


def non_section(side: int, rng: np.random.Generator) -> np.ndarray:
    draw = (_noise, _pattern, _pattern, *[_fracture] * 5, _deposit, _deposit)[rng.integers(10)]
    image = ndimage.gaussian_filter(draw((side, side), rng), rng.uniform(0, 1))
    image = (image - image.mean()) / (image.std() + 1e-9)
    image = image + clouds(image.shape, log_uniform(rng, 15, 150), rng) * rng.uniform(0, 0.6) ** 2
    noise = ndimage.gaussian_filter(rng.standard_normal(image.shape), rng.uniform(0, 0.8))
    image = image + noise * (log_uniform(rng, 0.02, 0.5) / noise.std())
    if rng.random() < 0.3:
        image = np.clip(image, *np.quantile(image, (rng.uniform(0, 0.1), rng.uniform(0.93, 1))))
    return as_saved(image, 0.25, rng).astype(np.float32)


def on_relief(section: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A fracture on which the phases still show, under light and shade that rival them."""
    light = _fracture((len(section), section.shape[1]), rng)
    greys = (section - section.min()) / (np.ptp(section) + 1e-9) + rng.uniform(0.1, 0.6)
    shade = np.exp((light - light.mean()) / (light.std() + 1e-9) * rng.uniform(0.25, 0.6))
    return (greys * np.minimum(shade, 3)).astype(np.float32)


def _noise(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    finest, growth = log_uniform(rng, 1, 16), rng.uniform(0, 2)
    octaves = range(rng.integers(1, 5))
    return np.sum([clouds(shape, finest * 2**n, rng) * growth**n for n in octaves], axis=0)


def _pattern(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Mazes, fingerprints, dots and lattices: anything with one period."""
    period = log_uniform(rng, 5, 40)
    if rng.random() < 0.45:
        frequency = np.hypot(fft.fftfreq(shape[0])[:, None], fft.rfftfreq(shape[1]))
        ring = np.exp(-(((frequency * period - 1) / rng.uniform(0.05, 0.25)) ** 2))
        waves = fft.irfft2(fft.rfft2(rng.standard_normal(shape)) * ring, shape)
        # Evening out the amplitude turns blobs into stripes of one width.
        for _ in range(rng.integers(6)):
            waves = fft.irfft2(fft.rfft2(np.sign(waves)) * ring, shape)
    else:
        size, bend = period * rng.uniform(3, 10), rng.uniform(0, 0.35)
        rows, columns = np.indices(shape) + bend * size * np.array(
            [clouds(shape, size, rng) for _ in range(2)]
        )
        angles = rng.uniform(0, np.pi) + np.pi / 3 * np.arange(3)
        sets = np.cos(
            [2 * np.pi / period * (rows * np.cos(a) + columns * np.sin(a)) for a in angles]
        )
        domains = np.argmax([clouds(shape, size, rng) for _ in angles], axis=0)
        waves = (sets[0], np.choose(domains, sets), sets.sum(axis=0))[rng.integers(3)]
    waves = waves / waves.std() + rng.uniform(-0.8, 0.8)
    image = np.tanh(waves * log_uniform(rng, 0.3, 5)) * rng.choice([-1, 1])
    image = image * np.exp(clouds(shape, 3 * period, rng) * rng.uniform(0, 0.4))
    return _lit(image * period / 6, rng) if rng.random() < 0.25 else image


def _fracture(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A heap of round grains, a landscape of facets, a pitted surface or a rough one."""
    size, kind = log_uniform(rng, 6, 40), rng.integers(5)
    heights = size * clouds(shape, 4 * size, rng) * rng.uniform(0, 1)
    if kind == 0:
        heights = heights + _heap(shape, size / 2, rng)
    elif kind == 1:
        is_seed = rng.random(shape) < 1 / size**2
        nearest = ndimage.distance_transform_edt(~is_seed, None, False, True)
        lift, *slopes = rng.normal(0, rng.uniform(0.3, 1), (3, *shape))[:, *nearest]
        heights = heights + size / 3 * lift + (slopes * (np.indices(shape) - nearest)).sum(axis=0)
    elif kind == 2:
        pits = np.maximum(clouds(shape, size, rng) - rng.uniform(0, 0.8), 0)
        heights = heights + size * (clouds(shape, size, rng) / 3 - pits ** rng.uniform(0.3, 1))
    else:
        for octave in range(rng.integers(1, 4)):
            bumps = clouds(shape, max(size / 2**octave, 2), rng) * size / 2**octave
            heights = heights + (np.abs(bumps) if rng.random() < 0.4 else bumps / 2)
    return _lit(ndimage.gaussian_filter(heights, rng.uniform(0.4, 1.2)), rng)


def _heap(shape: tuple[int, int], radius: float, rng: np.random.Generator) -> np.ndarray:
    heights, depth = np.full(shape, -radius), radius * rng.uniform(1, 5)
    for _ in range(min(int(rng.uniform(0.3, 0.9) * shape[0] * shape[1] / radius**2), 500)):
        own = radius * rng.uniform(0.6, 1.5)
        row, column = rng.uniform(0, shape)
        window = tuple(slice(max(int(at - own), 0), int(at + own) + 1) for at in (row, column))
        rows, columns = np.arange(shape[0])[window[0], None], np.arange(shape[1])[window[1]]
        squares = own**2 - (rows - row) ** 2 - (columns - column) ** 2
        top = np.where(squares > 0, rng.uniform(0, depth) + np.sqrt(np.abs(squares)), -radius)
        heights[window] = np.maximum(heights[window], top)
    return heights


def _deposit(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Islands or strands on a flat substrate, seen from above."""
    size = log_uniform(rng, 8, 40)
    field = clouds(shape, size, rng) + 0.3 * clouds(shape, size / 3, rng)
    if rng.random() < 0.5:
        field = 1.2 - 2 * np.abs(field) + 0.5 * clouds(shape, size, rng)
    heights = np.sqrt(np.maximum(field - rng.uniform(0.3, 1), 0))
    lit = _lit(heights * size / 3, rng)
    return lit / lit.std() + (heights > 0) * rng.uniform(0, 2)


def _lit(heights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Slopes glow, those that face the detector most, and hollows are dark."""
    slopes = np.array(np.gradient(heights)) * log_uniform(rng, 0.5, 2)
    secant = np.sqrt(1 + (slopes**2).sum(axis=0))
    facing = np.tensordot(rng.normal(0, 0.6, 2), slopes, 1) / secant
    raised = heights - ndimage.uniform_filter(heights, int(rng.integers(9, 90)))
    openness = np.tanh(raised / (raised.std() + 1e-9) * rng.uniform(0.3, 1))
    # Backscatter, like light, is dimmer on slopes.
    glow = np.minimum(secant, rng.uniform(2, 5)) ** rng.uniform(-1, 1)
    return np.maximum(glow + facing, 0.05) * (1 + max(rng.uniform(-0.3, 0.9), 0) * openness)
