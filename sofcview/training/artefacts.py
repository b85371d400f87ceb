"""What preparation, the scan and the saved file do to a picture whose solids have a grey near 1.

`step` is the difference between the two solids' greys. Faults are drawn in proportion to it, since
nobody would analyse an image in which they hid the solids.
"""

import io

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from sofcview.training.varied_cases import log_uniform


def clouds(
    shape: tuple[int, ...], size: float | tuple[float, float], rng: np.random.Generator
) -> np.ndarray:
    """Smooth noise with a spread near 1, whose features span `size` rows and columns."""
    coarse = np.ceil(np.divide(shape, size)).astype(int) + 2
    bottom, right = 1 + np.divide(shape, size)
    noise = Image.fromarray(rng.standard_normal(coarse, np.float32))
    return np.asarray(
        noise.resize((shape[1], shape[0]), Image.Resampling.BICUBIC, (1, 1, right, bottom))
    )


def with_bright_edges(
    image: np.ndarray, is_pore: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """More electrons escape beside a pore, most of all on the side that faces the detector."""
    nearness = ndimage.gaussian_filter(is_pore.astype(np.float32), log_uniform(rng, 0.7, 2.5))
    glow = nearness
    if rng.random() < 0.4:
        slope = np.gradient(nearness, axis=int(rng.integers(2)))
        glow = nearness * rng.uniform(0, 1) + slope * (0.4 / (np.abs(slope).max() + 1e-6))
    return image + glow * ~is_pore * np.float32(log_uniform(rng, 0.1, 1.2))


def with_surface_faults(
    image: np.ndarray, is_pore: np.ndarray, step: float, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Curtains from the ion beam, scratches and charging. Each comes with the chance `share`."""
    shape = image.shape
    if rng.random() < share:
        curtains = clouds(shape, (log_uniform(rng, 40, 600), log_uniform(rng, 1, 8)), rng)
        strength = min(step * log_uniform(rng, 0.08, 0.7), 0.1)
        image = image + strength * curtains * (image if rng.random() < 0.7 else 1)
    if rng.random() < share / 2:
        image = image * (1 + _scratches(shape, rng) * min(step * rng.uniform(0.3, 1.5), 0.3))
    if rng.random() < share:
        patches = np.maximum(
            clouds(shape, log_uniform(rng, 12, 60), rng) - rng.uniform(0.5, 1.5), 0
        )
        # Resin holds charge far better than the solids do.
        glare = patches * np.where(is_pore, rng.uniform(0, 0.4), min(step, 0.3) * rng.uniform(0, 1))
        image = image + ndimage.uniform_filter1d(glare, int(rng.integers(1, 12)))
    return image


def _scratches(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    canvas = Image.new("F", (shape[1], shape[0]))
    for _ in range(rng.integers(1, 7)):
        middle, heading = rng.uniform(0, shape[::-1]), rng.normal(0, max(shape), 2)
        ends = [*(middle - heading), *(middle + heading)]
        ImageDraw.Draw(canvas).line(ends, rng.uniform(-1, 0.7), int(rng.integers(1, 3)))
    return np.asarray(canvas)


def with_scan_faults(
    image: np.ndarray, step: float, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Scan lines, and what `inference.shading` would leave of uneven lighting."""
    if rng.random() < share:
        lines = clouds(image.shape, (log_uniform(rng, 1, 3), log_uniform(rng, 100, 2000)), rng)
        if rng.random() < 0.3:
            lines = 3 * lines * (rng.random((len(image), 1)) < 0.06)
        strength = min(step * log_uniform(rng, 0.08, 0.7), 0.08)
        image = image + strength * lines * (image if rng.random() < 0.5 else 1)
    if rng.random() < 1.5 * share:
        shading = clouds(image.shape, log_uniform(rng, 70, 300), rng)
        image = image * (1 + shading * min(step, 0.3) * rng.uniform(0, 0.35))
    return image


def as_saved(image: np.ndarray, jpeg_share: float, rng: np.random.Generator) -> np.ndarray:
    """In 8 bits, and perhaps as a JPEG."""
    levels = np.round((image - image.min()) * (rng.uniform(90, 255) / (np.ptp(image) + 1e-9)))
    if rng.random() >= jpeg_share:
        return levels
    file = io.BytesIO()
    Image.fromarray(levels.astype(np.uint8)).save(file, "JPEG", quality=int(rng.integers(50, 93)))
    return np.asarray(Image.open(file))
