"""An image as the networks see it: evenly lit, binned, and scaled to their input."""

from dataclasses import dataclass

import numpy as np

from sofcview.core.binning import binned, binned_mask
from sofcview.inference.exclusion import blanked
from sofcview.inference.network_io import network_input
from sofcview.inference.scale import choose_binning
from sofcview.inference.shading import find_shading


@dataclass(frozen=True)
class View:
    # (channel, row, column), in pixels `binning` times the image's.
    channels: np.ndarray
    excluded: np.ndarray | None
    binning: int
    half_length_pixels: float

    @property
    def shape(self) -> tuple[int, ...]:
        return self.channels.shape[1:]

    @classmethod
    def of(cls, image: np.ndarray, excluded: np.ndarray | None = None) -> "View":
        image = blanked(image, excluded)
        binning, half_length = choose_binning(image, excluded)
        greys = binned(image, binning)
        if shading := find_shading(greys, half_length, binned_mask(excluded, binning)):
            # Shading passes for coarse structure, so the binning is chosen again without it.
            image = blanked(shading.removed_from(image), excluded)
            binning, half_length = choose_binning(image, excluded)
            greys = binned(image, binning)
        mask = binned_mask(excluded, binning)
        return cls(network_input(greys, mask), mask, binning, half_length)
