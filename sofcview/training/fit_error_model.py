"""Fitting an `ErrorModel` to examples of the error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from sofcview.core.estimate import Z_90
from sofcview.inference.calibration import ErrorModel, Features

Example = tuple[Features, np.ndarray]
# The fractions stay those of the phase map, which is what the user can check.
_CORRECTED = np.array([0, 0, 1, 1, 1, 1])
_STEPS = 2500
_BATCH = 512
# Student's t, so that a few failed images neither pull the bias nor widen every interval.
_DEGREES_OF_FREEDOM = 6


def fit_error_model(
    examples: Sequence[Example], held_out: Sequence[Example], width: int
) -> ErrorModel:
    """The held-out examples set the spreads so that 90 % of their errors are covered."""
    values = np.array([features.values for features, _ in examples])
    lowest, highest = np.quantile(values, (0.005, 0.995), axis=0)
    model = ErrorModel(lowest, highest, *(np.empty(0),) * 3)
    hidden_layer, output_layer = _fit_layers(model.scaled(values), examples, width)
    count = len(_CORRECTED)
    output_layer[:, :count] *= _CORRECTED
    model = ErrorModel(lowest, highest, hidden_layer, output_layer, np.eye(count))

    scores = []
    for features, error in held_out:
        bias, covariance = model.bias_and_covariance(features)
        scores.append((error - bias) / np.sqrt(np.diag(covariance)))
    output_layer[-1, count:] += np.log(np.quantile(np.abs(scores), 0.9, axis=0) / Z_90)
    return replace(model, correlation=np.corrcoef(np.clip(scores, -4, 4).T))


def _fit_layers(inputs: np.ndarray, examples: Sequence[Example], width: int) -> list[np.ndarray]:
    torch.manual_seed(0)
    layers = torch.nn.Linear(inputs.shape[1], width), torch.nn.Linear(width, 2 * len(_CORRECTED))
    network = torch.nn.Sequential(layers[0], torch.nn.Tanh(), layers[1])
    columns = (
        inputs,
        [features.bias_scale * _CORRECTED for features, _ in examples],
        [[features.spread_scale] for features, _ in examples],
        [error for _, error in examples],
    )
    tensors = [torch.tensor(np.array(column), dtype=torch.float32) for column in columns]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=_STEPS)
    for _ in range(_STEPS):
        rows = torch.randint(len(inputs), (_BATCH,))
        scaled, bias_scale, spread_scale, errors = (tensor[rows] for tensor in tensors)
        bias, log_spread = network(scaled).chunk(2, dim=1)
        law = torch.distributions.StudentT(
            _DEGREES_OF_FREEDOM, bias_scale * bias, spread_scale * log_spread.exp()
        )
        optimiser.zero_grad()
        (-law.log_prob(errors).mean()).backward()
        optimiser.step()
        schedule.step()
    return [
        torch.vstack([layer.weight.T, layer.bias]).detach().double().numpy() for layer in layers
    ]
