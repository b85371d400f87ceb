"""Training one member of the ensemble, resumably."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from torch import Tensor

from sofcview.core.phases import Phase, class_of_phase
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.inference.network_io import network_input
from sofcview.training.cases import Source
from sofcview.training.descent import as_batch, descend
from sofcview.training.phase_network import NO_CLASS, PhaseNetwork, loss

_SIDE = 128
_SURROUNDINGS_SIDE = 192
_FIRST_RATE, _REFINING_RATE = 0.006, 0.003


def fit_network(
    network: PhaseNetwork,
    sources: Sequence[Source],
    refining: bool,
    seed: int,
    steps: int,
    checkpoint: Path,
    progress: Progress,
    on_losses: Callable[[list[float]], None] = lambda losses: None,
) -> None:
    """First the map is learned. `refining` then adds its statistics to the loss."""
    # Those need a precision that the noise of normalising by batch would spoil.
    network.train(not refining)

    def batch_loss(rng: np.random.Generator) -> Tensor:
        drawn = [source for source in sources for _ in range(source.looks)]
        pairs = list(zip(drawn, rng.spawn(len(drawn)), strict=True))
        examples = parallel_map(lambda pair: _example(*pair), pairs)
        images, classes = map(as_batch, zip(*examples, strict=True))
        return loss(network(images), classes, refining)

    rate = _REFINING_RATE if refining else _FIRST_RATE
    descend(network, batch_loss, 2 * seed + refining, steps, rate, checkpoint, progress, on_losses)
    network.eval()


def _example(source: Source, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    case = source.cases[int(rng.integers(len(source.cases)))]
    # The input's scale comes from more of the image than one cutout, as it does in use.
    case = case.cropped(min(len(case.top_labels), _SURROUNDINGS_SIDE), rng)
    image, brighter = source.look(case, rng)
    class_of = [NO_CLASS] * len(Phase) if brighter is None else class_of_phase(brighter)
    classes = np.take(class_of, case.top_labels)
    top, left = rng.integers(np.subtract(image.shape, _SIDE - 1))
    stack = np.vstack([network_input(image), classes[None]], dtype=np.float32)
    window = stack[:, top : top + _SIDE, left : left + _SIDE]
    turned = np.rot90(window[:, :: rng.choice([-1, 1])], int(rng.integers(4)), (1, 2))
    return turned[:-1], turned[-1]
