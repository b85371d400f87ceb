"""The training loop that every network shares: seeded by step, resumable, on a GPU if any."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from sofcview.core.progress import Progress
from sofcview.files.access import writing
from sofcview.training.muon import Muon

_STEPS_PER_CHECKPOINT = 100
_WARM_UP_STEPS = 50
# The rate falls to nothing over this share of the run.
_COOLING_SHARE = 0.7


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def half_precision(enabled: bool = True) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    device = best_device().type
    native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if device == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device, torch.bfloat16, enabled=enabled and native)


def as_batch(arrays: Sequence[np.ndarray] | np.ndarray) -> Tensor:
    batch = torch.from_numpy(np.asarray(arrays, np.float32)).to(best_device())
    return batch.contiguous(memory_format=torch.channels_last) if batch.ndim == 4 else batch


def rate_share(step: int, share_done: float) -> float:
    return min((step + 1) / _WARM_UP_STEPS, 1, (1 - share_done) / _COOLING_SHARE)


def take_step(loss: Tensor, optimisers: Sequence[torch.optim.Optimizer], rate: float) -> float:
    if not loss.isfinite():
        raise FloatingPointError("the loss is no longer a number")
    for optimiser in optimisers:
        optimiser.zero_grad()
    loss.backward()
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = rate
        optimiser.step()
    return loss.item()


@dataclass(frozen=True)
class Checkpoint:
    """The states of networks and optimisers, with plain values that say how far they are."""

    path: Path
    holders: Sequence[nn.Module | torch.optim.Optimizer]

    def restore(self, fresh: dict) -> dict:
        if not self.path.exists():
            return fresh
        record, states = torch.load(self.path, best_device(), weights_only=True)
        for holder, state in zip(self.holders, states, strict=True):
            holder.load_state_dict(state)
        return record

    def save(self, record: dict) -> None:
        with writing(self.path, overwrite=True) as partial:
            torch.save((record, [holder.state_dict() for holder in self.holders]), partial)


def descend(
    network: nn.Module,
    batch_loss: Callable[[np.random.Generator], Tensor],
    seed: int,
    steps: int,
    rate: float,
    checkpoint_path: Path,
    progress: Progress,
    on_losses: Callable[[list[float]], None] = lambda losses: None,
) -> None:
    """Muon for matrices, Adam for the rest. `on_losses` gets every step's loss so far."""
    network.to(best_device())
    matrices = [weight for weight in network.parameters() if weight.ndim == 2]
    others = [weight for weight in network.parameters() if weight.ndim != 2]
    optimisers = (
        Muon(matrices, weight_decay=0.03),
        torch.optim.AdamW(others, weight_decay=0.0),
    )
    checkpoint = Checkpoint(checkpoint_path, (network, *optimisers))
    losses = checkpoint.restore({"losses": []})["losses"]
    for step in range(len(losses), steps):
        loss = batch_loss(np.random.default_rng([seed, step]))
        losses.append(take_step(loss, optimisers, rate * rate_share(step, step / steps)))
        if len(losses) % _STEPS_PER_CHECKPOINT == 0 or len(losses) == steps:
            checkpoint.save({"losses": losses})
        on_losses(losses)
        progress.update(len(losses) / steps)
    on_losses(losses)
