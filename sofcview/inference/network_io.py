"""What the networks take and give. Training and prediction both follow this file."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sofcview.core.threads import blocks, parallel_map
from sofcview.inference.exclusion import included_values

# Pore, darker solid and brighter solid. Only the user knows which solid is nickel.
CLASSES = 3
INTERFACES = ((0, 1), (0, 2), (1, 2))
LAGS = (1, 2, 4, 8, 16)
# The sums of interfaces that the fit may need: the pore's with one solid, and a solid's boundary.
SERIES = ((0,), (1,), (0, 2), (1, 2))
# Sides must be multiples of this.
STRIDE = 8
# What the greys of an image span in the first channel, but for the rarest.
GREY_RANGE = 4


class Answer(NamedTuple):
    """One network's outputs for one cutout."""

    # (class, row, column)
    chances: np.ndarray
    # Its estimates of the true section's statistics. A map of the likeliest classes has smoother
    # edges than the section, so counting on that map would not do.
    fractions: np.ndarray
    pair_chances: np.ndarray
    # By series: how unsure it is of the ratio between the pair chances at lags 4 and 1.
    log_spreads: np.ndarray


def network_input(image: np.ndarray, excluded: np.ndarray | None = None) -> np.ndarray:
    """Two channels that ignore brightness and contrast: the grey, and its rank in the image.

    The rank spreads out two solids of close grey, and tells a cutout about the rest of the image.
    """
    grey, smooth = channels = np.empty((2, *image.shape), np.float32)
    np.subtract(image, image.min(), grey, dtype=np.float64)
    grey /= grey.max() or 1
    # Bands fit the processor's cache.
    bands = blocks(*image.shape)

    def blur(band: slice) -> None:
        above = min(band.start, 1)
        blurred = ndimage.uniform_filter(grey[band.start - above : band.stop + 1], 3)
        smooth[band] = blurred[above : above + band.stop - band.start]

    parallel_map(blur, bands)
    shares = np.linspace(0.005, 0.995, 100)
    ordered = np.sort(included_values(smooth, excluded, 100_000))
    levels = ordered[np.round(shares * (len(ordered) - 1)).astype(int)].astype(float)
    span = max(levels[-1] - levels[0], 1e-6)
    # Tied levels, as in a clipped pore, get their middle rank.
    table_greys = np.linspace(levels[0], levels[0] + span, 1024)
    ranks = sum(np.interp(table_greys + side * span / 512, levels, shares) for side in (-1, 1))
    table = (2 * (np.asarray(ranks) - 1)).astype(np.float32)

    def rescale(band: slice) -> None:
        entries = np.clip((smooth[band] - levels[0]) * (1023 / span) + 0.5, 0, 1023)
        channels[1, band] = table.take(entries.astype(np.uint16))
        channels[0, band] = np.clip((grey[band] - levels[60]) * (GREY_RANGE / span), -6, 6)

    parallel_map(rescale, bands)
    return channels
