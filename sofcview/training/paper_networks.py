"""Training the paper's three networks: a pretrained backbone and a dense head each."""

import copy
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from sofcview.core.errors import InputError
from sofcview.core.extras import how_to_get
from sofcview.core.progress import Progress
from sofcview.inference.paper_io import GROUPS, cutout_input, draw_corner, grey_levels
from sofcview.training.cases import Case
from sofcview.training.descent import Checkpoint, as_batch, best_device, rate_share, take_step

_HEAD_WIDTHS = (256, 64)
_RATE = 0.001
# The paper's 128 is slower per image on a CPU, and would leave a quarter of the steps.
_BATCH = 32
_VALIDATIONS = 24
_CUTOUTS_PER_VALIDATION_IMAGE = 4


class PaperNetwork(nn.Module):
    """It learns standard scores, and gives parameters."""

    def __init__(self, backbone: str, labels: np.ndarray) -> None:
        super().__init__()
        self.features = pretrained_backbone(backbone)
        layers: list[nn.Module] = []
        inputs = self.features.num_classes
        for width in _HEAD_WIDTHS:
            layers += [nn.Linear(inputs, width, bias=False), nn.BatchNorm1d(width), nn.ReLU()]
            inputs = width
        self.head = nn.Sequential(*layers, nn.Linear(inputs, labels.shape[1]))
        self.mean = nn.Buffer(torch.tensor(labels.mean(axis=0), dtype=torch.float32))
        self.spread = nn.Buffer(torch.tensor(labels.std(axis=0) + 1e-6, dtype=torch.float32))

    def forward(self, image: Tensor) -> Tensor:
        return self.mean + self.spread * self.head(self.features(image))

    def loss(self, image: Tensor, truth: Tensor) -> Tensor:
        return ((self(image) - truth) / self.spread).square().mean()


def fit_paper_networks(
    cases: Sequence[Case],
    validation: Sequence[Case],
    backbone: str,
    minutes: float,
    checkpoint_path: Path,
    progress: Progress,
    on_losses: Callable[[list[float]], None] = lambda losses: None,
) -> tuple[list[PaperNetwork], dict]:
    """Each network as it was when best on `validation`, and how long they trained."""
    torch.manual_seed(0)
    images = [grey_levels(case.image) for case in cases]
    labels = np.array([case.parameters for case in cases])
    networks = nn.ModuleList(PaperNetwork(backbone, labels[:, group]) for group in GROUPS)
    networks.to(best_device(), memory_format=torch.channels_last)
    best = copy.deepcopy(networks).eval()
    optimisers = [torch.optim.Adam(network.parameters(), fused=True) for network in networks]
    checkpoint = Checkpoint(checkpoint_path, (networks, best, *optimisers))
    fresh = {"losses": [], "minutes": 0.0, "processor_minutes": 0.0, "validation": []}
    record = checkpoint.restore(fresh)

    while (share_done := record["minutes"] / minutes) < 1:
        clock_s, processor_s = time.monotonic(), time.process_time()
        step = len(record["losses"])
        rng = np.random.default_rng(step)
        chosen = rng.integers(len(images), size=_BATCH)
        batch = as_batch([
            cutout_input(images[index], draw_corner(images[index].shape, rng), int(rng.integers(4)))
            for index in chosen
        ])  # fmt: skip
        rate = _RATE * rate_share(step, share_done)
        losses = [
            take_step(network.loss(batch, as_batch(labels[chosen][:, group])), [optimiser], rate)
            for network, optimiser, group in zip(networks, optimisers, GROUPS, strict=True)
        ]
        record["losses"].append(float(np.mean(losses)))
        record["minutes"] += (time.monotonic() - clock_s) / 60
        record["processor_minutes"] += (time.process_time() - processor_s) / 60
        if record["minutes"] / minutes >= (len(record["validation"]) + 1) / _VALIDATIONS:
            record["validation"].append(_validation_losses(networks, validation))
            for index, history in enumerate(zip(*record["validation"], strict=True)):
                if history[-1] == min(history):
                    best[index].load_state_dict(networks[index].state_dict())
            checkpoint.save(record)
        on_losses(record["losses"])
        progress.update(min(record["minutes"] / minutes, 1))
    steps = len(record["losses"])
    return list(best), {
        "steps": steps,
        "batch": _BATCH,
        "minutes": round(record["minutes"]),
        "processor_minutes": round(record["processor_minutes"]),
    }


@torch.no_grad()
def _validation_losses(networks: nn.ModuleList, cases: Sequence[Case]) -> list[float]:
    networks.eval()
    rng, losses = np.random.default_rng(0), []
    for case in cases:
        levels = grey_levels(case.image)
        corners = [draw_corner(levels.shape, rng) for _ in range(_CUTOUTS_PER_VALIDATION_IMAGE)]
        batch = as_batch([cutout_input(levels, corner) for corner in corners])
        losses.append([
            network.loss(batch, as_batch([case.parameters[list(group)]])).item()
            for network, group in zip(networks, GROUPS, strict=True)
        ])  # fmt: skip
    networks.train()
    return np.mean(losses, axis=0).tolist()


def pretrained_backbone(backbone: str) -> nn.Module:
    """With its pretrained weights, and one input channel for grey."""
    try:
        import timm
    except ImportError:
        raise InputError(f"The paper's method needs timm. {how_to_get('paper')}") from None
    if not timm.is_model(backbone):
        raise InputError(f"'{backbone}' is not a backbone that timm knows, like resnet18.a1_in1k.")
    try:
        return timm.create_model(backbone, pretrained=True, in_chans=1)
    # The hub's client has many exceptions of its own.
    except Exception as error:
        raise InputError(f"The weights of '{backbone}' could not be fetched ({error}).") from error
