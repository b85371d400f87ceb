"""What the paper's networks take and give: arXiv:2510.20502, sections 4.1 and 4.2."""

import numpy as np

PIXEL_NM = 50.0
# Enlarging coarser pixels would show it edges far smoother than any that it learned from.
COARSEST_PIXEL_NM = 200.0
CUTOUT_SIDE = 256
# Pixels that are left out along each edge.
BORDER = 5
SMALLEST_SIDE = CUTOUT_SIDE + 2 * BORDER + 1
# For each of the three networks, its two parameters by their place in `Parameters`.
GROUPS = ((0, 1), (2, 4), (3, 5))


def grey_levels(image: np.ndarray) -> np.ndarray:
    """From the darkest pixel to the brightest in 256 steps."""
    above = np.subtract(image, image.min(), dtype=np.float64)
    return np.round(above * (255 / above.max())).astype(np.uint8)


def draw_corner(shape: tuple[int, ...], rng: np.random.Generator) -> tuple[int, int]:
    top, left = rng.integers(BORDER, np.subtract(shape, CUTOUT_SIDE + BORDER)).tolist()
    return top, left


def cutout_input(levels: np.ndarray, corner: tuple[int, int], turns: int = 0) -> np.ndarray:
    """One channel, from -0.5 to 0.5."""
    top, left = corner
    cutout = np.rot90(levels[top : top + CUTOUT_SIDE, left : left + CUTOUT_SIDE], turns)
    return (cutout * np.float32(1 / 255) - np.float32(0.5))[None]
