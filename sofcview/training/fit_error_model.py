"""Fitting an `ErrorModel` to examples of the error."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import torch

from sofcview.core.estimate import Z_90
from sofcview.inference.calibration import ErrorModel, Features

Example = tuple[Features, np.ndarray]
# The fractions take no correction that would lean on the model's shapes or ranges.
CORRECTED = np.array([0, 0, 1, 1, 1, 1])
_MOST_STEPS = 2500
_BATCH = 512
_FOLDS = 4
# Student's t, so that a few failed images neither pull the bias nor widen every interval.
_DEGREES_OF_FREEDOM = 6


def fit_error_model(by_case: Sequence[Sequence[Example]], width: int) -> ErrorModel:
    """The spreads are scaled to cover 90 % of the errors of cases left out of the fit in turn."""
    scores = []
    for fold in range(_FOLDS):
        rest = [
            each for index, case in enumerate(by_case) if index % _FOLDS != fold for each in case
        ]
        model = _fit(rest, width)
        for features, error in chain.from_iterable(by_case[fold::_FOLDS]):
            bias, covariance = model.bias_and_covariance(features)
            scores.append((error - bias) / np.sqrt(np.diag(covariance)))
    model = _fit(list(chain.from_iterable(by_case)), width)
    model.output_layer[-1, len(CORRECTED) :] += np.log(
        np.quantile(np.abs(scores), 0.9, axis=0) / Z_90
    )
    return replace(model, correlation=np.corrcoef(np.clip(scores, -4, 4).T))


def _fit(examples: Sequence[Example], width: int) -> ErrorModel:
    values = np.array([features.values for features, _ in examples])
    lowest, highest = np.quantile(values, (0.005, 0.995), axis=0)
    scaled = ErrorModel(lowest, highest, *(np.empty(0),) * 3).scaled(values)
    hidden_layer, output_layer = _fit_layers(scaled, examples, width)
    output_layer[:, : len(CORRECTED)] *= CORRECTED
    return ErrorModel(lowest, highest, hidden_layer, output_layer, np.eye(len(CORRECTED)))


def _fit_layers(inputs: np.ndarray, examples: Sequence[Example], width: int) -> list[np.ndarray]:
    torch.manual_seed(0)
    layers = torch.nn.Linear(inputs.shape[1], width), torch.nn.Linear(width, 2 * len(CORRECTED))
    network = torch.nn.Sequential(layers[0], torch.nn.Tanh(), layers[1])
    columns = (
        inputs,
        [features.bias_scale * CORRECTED for features, _ in examples],
        [[features.spread_scale] for features, _ in examples],
        [error for _, error in examples],
    )
    tensors = [torch.tensor(np.array(column), dtype=torch.float32) for column in columns]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    # Few examples are soon learned by heart.
    steps = min(_MOST_STEPS, 20 + len(examples))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=steps)
    for _ in range(steps):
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
