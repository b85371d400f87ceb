"""Simulated STEM images of a two-phase film, from mazes to stripes. No physics: only the look."""

import numpy as np
from scipy import fft, special

# The pattern grows on a grid with this many points to a period, and is interpolated from there.
_POINTS_PER_PERIOD = 6
_BLUR_PER_WIDTH = 0.1


def pattern_field(side: int, width_px: float, order: float, seed: int) -> np.ndarray:
    """Negative in the dark phase. `order` runs from 0, a broken maze, to 1, long stripes."""
    random = np.random.default_rng(seed)
    # Grown larger than the image, whose opposite edges then do not match.
    full = fft.next_fast_len(round(1.1 * side), real=True)
    coarse = min(
        2 * fft.next_fast_len(round(full * _POINTS_PER_PERIOD / width_px / 4)), full // 2 * 2
    )
    down, across = fft.fftfreq(coarse)[:, None], fft.rfftfreq(coarse)
    frequency = np.hypot(down, across) * coarse / full * 2 * width_px
    band = np.exp(-0.5 * ((frequency - 1) / 0.3) ** 2)
    heading = np.arctan2(down, across) - random.uniform(0, np.pi)
    spectrum = fft.rfft2(random.standard_normal((coarse, coarse)))
    spectrum *= np.exp(2 * order**3 * np.cos(2 * heading))
    for _ in range(round(2 + 6 * order)):
        field = fft.irfft2(spectrum * band)
        spectrum = fft.rfft2(np.tanh(1.5 * field / field.std()))
    spectrum *= band
    padded = np.zeros((full, full // 2 + 1), np.complex64)
    half = coarse // 2
    padded[:half, :half], padded[-half:, :half] = spectrum[:half, :half], spectrum[half:, :half]
    field = fft.irfft2(padded, (full, full))[:side, :side]
    # As in the paper, the dark phase is the narrower, and in a maze the more broken.
    return field / field.std() + (0.22 - 0.12 * order)


def pattern_image(side: int, width_px: float, order: float, seed: int) -> np.ndarray:
    """With soft edges, shading and noise, in 8 bits."""
    field = pattern_field(side, width_px, order, seed)
    random = np.random.default_rng([seed, 1])
    y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    tilt_y, tilt_x, bowl = random.uniform(-0.1, 0.1, 3)
    shading = 1 + tilt_y * y + tilt_x * x + bowl * (x * x + y * y) / 2
    grey = (120 + 50 * special.erf(field / (5 * _BLUR_PER_WIDTH))) * shading
    return np.clip(grey + 12 * random.standard_normal(grey.shape, np.float32), 0, 255).astype(
        np.uint8
    )
