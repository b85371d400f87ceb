"""Training one member of the ensemble, resumably."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from sofcview.core.phases import class_of_phase
from sofcview.core.progress import Progress
from sofcview.files.access import writing
from sofcview.inference.network_io import network_input, true_outputs
from sofcview.training.appearance import render
from sofcview.training.cases import Case
from sofcview.training.network import PhaseNetwork, loss

_BATCH = 8
_LEARNING_RATE = 0.006
_STEPS_PER_CHECKPOINT = 250


def fit_network(
    cases: Sequence[Case], seed: int, steps: int, checkpoint: Path, progress: Progress
) -> PhaseNetwork:
    torch.manual_seed(seed)
    network = PhaseNetwork()
    matrices = [weight for weight in network.parameters() if weight.ndim == 2]
    others = [weight for weight in network.parameters() if weight.ndim != 2]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0.0),
    )
    stateful = (network, *optimisers)
    done = 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, weights_only=True)
        for holder, state in zip(stateful, states, strict=True):
            holder.load_state_dict(state)

    # Emulated bfloat16 is many times slower than float32.
    half_precision = torch.cpu._is_avx512_bf16_supported()
    recent_loss = 0.0
    for step in range(done, steps):
        inputs, truth = _batch(cases, np.random.default_rng([seed, step]))
        with torch.autocast("cpu", enabled=half_precision):
            logits = network(inputs)
        batch_loss = loss(logits, truth)
        network.zero_grad()
        batch_loss.backward()
        for optimiser in optimisers:
            rate = _LEARNING_RATE * min((step + 1) / 50, 1, (1 - step / steps) / 0.7)
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        recent_loss += (batch_loss.item() - recent_loss) / min(step - done + 1, 100)
        progress.part(step / steps, 1, f"Training, loss {recent_loss:.3f}")
        if (step + 1) % _STEPS_PER_CHECKPOINT == 0 or step + 1 == steps:
            with writing(checkpoint, overwrite=True) as partial:
                torch.save((step + 1, [holder.state_dict() for holder in stateful]), partial)
    return network


def _batch(cases: Sequence[Case], rng: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    inputs, truths = [], []
    for index in rng.integers(len(cases), size=_BATCH):
        image, brighter = render(cases[index], rng)
        classes = np.take(class_of_phase(brighter), cases[index].top_labels)
        turns, mirror = int(rng.integers(4)), int(rng.choice([-1, 1]))
        inputs.append(network_input(np.rot90(image[::mirror], turns)))
        truths.append(true_outputs(np.rot90(classes[::mirror], turns)))
    stacked = torch.from_numpy(np.stack(inputs)).contiguous(memory_format=torch.channels_last)
    return stacked, torch.from_numpy(np.stack(truths))
