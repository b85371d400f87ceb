"""The Muon optimiser (K. Jordan et al., 2024), in float32.

`torch.optim.Muon` insists on bfloat16, which takes a third of a step on a processor without it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.95
# Of the quintic whose repeated use brings every singular value near 1.
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315
_ITERATIONS = 5
# AdamW's usual root mean square update, so that one learning rate serves both.
_UPDATE_RMS = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in (each for each in group["params"] if each.grad is not None):
            mean = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            mean.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(mean, _MOMENTUM))
            matrix *= 1 - group["lr"] * group["weight_decay"]
            matrix -= group["lr"] * _UPDATE_RMS * max(matrix.shape) ** 0.5 * direction


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        square = matrix @ matrix.T
        matrix = _LINEAR * matrix + (_CUBIC * square + _QUINTIC * square @ square) @ matrix
    return matrix
