"""A network that learns one microscope's images from the engine, then makes them 40 times faster.

It only ever makes training images. Whatever accuracy is reported comes from the engine's own.
"""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.training.descent import as_batch, descend, half_precision
from sofcview.training.unet import WIDTHS, UNet

# The layers of voxels that it sees, in bands that widen with depth.
_BAND_EDGES = (0, 1, 2, 3, 5, 8, 13, 20, 32)
SEEN_DEPTH_VOXELS = _BAND_EDGES[-1]
_FLOOR_LAYERS = 3
_FADING_DEPTHS_VOXELS = (2, 6, 18)
_SOLIDS = (Phase.NICKEL.value, Phase.CERAMIC.value)
_CHANNELS = len(_SOLIDS) * (len(_BAND_EDGES) - 1 + _FLOOR_LAYERS) + len(_FADING_DEPTHS_VOXELS)
_BATCH, _CROP, _RATE = 8, 96, 0.008


class Emulator(nn.Module):
    """Gives the mean and log spread of the root of the counts, whose noise is nearly normal."""

    def __init__(self, flat_counts: float) -> None:
        super().__init__()
        self.unet = UNet(_CHANNELS)
        self.head = nn.Conv2d(WIDTHS[0] + _CHANNELS, 2, 1)
        self.flat_root = flat_counts**0.5

    def forward(self, channels: Tensor) -> tuple[Tensor, Tensor]:
        with half_precision():
            features = self.unet(channels)[0]
        mean, log_spread = self.head(torch.cat([features.float(), channels], 1)).unbind(1)
        return self.flat_root * (1 + mean / 4), log_spread

    def image(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Counts for the top face, whose sides are multiples of 8."""
        with torch.no_grad():
            mean, log_spread = (part[0].cpu().numpy() for part in self(as_batch([_see(labels)])))
        roots = mean + np.exp(log_spread) * rng.standard_normal(mean.shape, np.float32)
        return np.round(np.maximum(roots, 0) ** 2)


def fit_emulator(
    examples: list[tuple[np.ndarray, np.ndarray]],
    flat_counts: float,
    steps: int,
    checkpoint: Path,
    progress: Progress,
    on_losses: Callable[[list[float]], None] = lambda losses: None,
) -> Emulator:
    """From pairs of a volume's labels and the engine's counts."""
    torch.manual_seed(0)
    emulator = Emulator(flat_counts)
    stacks = [np.vstack([np.sqrt(counts, dtype=np.float32)[None], _see(labels)])
              for labels, counts in examples]  # fmt: skip

    def batch_loss(rng: np.random.Generator) -> Tensor:
        crops = []
        for index in rng.integers(len(stacks), size=_BATCH):
            top, left = rng.integers(np.subtract(stacks[index].shape[1:], _CROP - 1))
            crop = stacks[index][:, top : top + _CROP, left : left + _CROP]
            crops.append(np.rot90(crop[:, :: rng.choice([-1, 1])], int(rng.integers(4)), (1, 2)))
        batch = as_batch(crops)
        mean, log_spread = emulator(batch[:, 1:].contiguous(memory_format=torch.channels_last))
        return (log_spread + ((batch[:, 0] - mean) * torch.exp(-log_spread)) ** 2 / 2).mean()

    descend(emulator, batch_loss, 0, steps, _RATE, checkpoint, progress, on_losses)
    return emulator.eval()


def _see(labels: np.ndarray) -> np.ndarray:
    """Each solid's share of each band, the voxels where the beam lands, and how deep that is."""
    labels = labels[:SEEN_DEPTH_VOXELS]
    is_open = np.logical_and.accumulate(labels == Phase.PORE.value)
    landing = is_open.sum(axis=0)
    below = landing + np.arange(_FLOOR_LAYERS)[:, None, None]
    floor = np.take_along_axis(labels, np.minimum(below, SEEN_DEPTH_VOXELS - 1), 0)
    channels = [np.exp(-landing / depth, dtype=np.float32) for depth in _FADING_DEPTHS_VOXELS]
    for solid in _SOLIDS:
        is_solid = labels == solid
        channels += [is_solid[a:b].mean(axis=0, dtype=np.float32) for a, b in pairwise(_BAND_EDGES)]
        channels += list(floor == solid)
    return np.array(channels, np.float32)
