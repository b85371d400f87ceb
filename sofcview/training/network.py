"""A small U-Net, and its export to ONNX."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from sofcview.inference.network_io import CLASSES, OUTPUTS, STRIDE

_WIDTHS = (16, 32, 48, 64)


class _Convolution(nn.Module):
    """3 × 3, normalised and rectified. The weight is a matrix because Muon takes only those."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.matrix = nn.Parameter(torch.randn(outputs, 9 * inputs) / (9 * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs)
        self.stride = stride

    def forward(self, features: Tensor) -> Tensor:
        weight = self.matrix.view(len(self.matrix), 3, 3, -1).permute(0, 3, 1, 2)
        convolved = functional.conv2d(features, weight, stride=self.stride, padding=1)
        return functional.relu(self.norm(convolved), inplace=True)


class PhaseNetwork(nn.Module):
    """Gives logits for the outputs that `network_io` lists."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(
                _Convolution(inputs, width, 2 if level else 1), _Convolution(width, width)
            )
            for level, (inputs, width) in enumerate(zip((2, *_WIDTHS[:-1]), _WIDTHS, strict=True))
        )
        # Which solid is the brighter is a question about the whole cutout.
        deepest = _WIDTHS[-1]
        self.overview = nn.Sequential(
            nn.Conv2d(deepest, deepest, 1), nn.ReLU(), nn.Conv2d(deepest, deepest, 1)
        )
        self.bottom = _Convolution(deepest, deepest)
        self.narrow = nn.ModuleList(
            nn.Conv2d(wide, width, 1) for wide, width in zip(_WIDTHS[1:], _WIDTHS, strict=False)
        )
        self.up = nn.ModuleList(
            nn.Sequential(_Convolution(width, width), _Convolution(width, width))
            for width in _WIDTHS[:-1]
        )
        self.head = nn.Conv2d(_WIDTHS[0], OUTPUTS, 1)

    def forward(self, features: Tensor) -> Tensor:
        skipped = []
        for down in self.down:
            features = down(features)
            skipped.append(features)
        features = self.bottom(features + self.overview(features.mean((2, 3), keepdim=True)))
        for level in reversed(range(len(self.up))):
            enlarged = functional.interpolate(self.narrow[level](features), scale_factor=2)
            features = self.up[level](skipped[level] + enlarged)
        return self.head(features)


def loss(logits: Tensor, truth: Tensor) -> Tensor:
    logits = logits.float()
    class_logits = logits[:, :CLASSES].contiguous()
    classes = -(truth[:, :CLASSES] * class_logits.log_softmax(1)).mean() * CLASSES
    pairs = functional.binary_cross_entropy_with_logits(logits[:, CLASSES:], truth[:, CLASSES:])
    return classes + 2 * pairs


class _Chances(nn.Module):
    def __init__(self, network: PhaseNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> Tensor:
        logits = self.network(image)
        return torch.cat([logits[:, :CLASSES].softmax(1), logits[:, CLASSES:].sigmoid()], 1)


def export(network: PhaseNetwork, path: Path) -> None:
    rows, columns = (STRIDE * torch.export.Dim(name, min=2) for name in ("rows", "columns"))
    program = torch.onnx.export(
        _Chances(network).eval(),
        (torch.zeros(1, 2, 128, 192),),
        input_names=["image"],
        dynamic_shapes=({2: rows, 3: columns},),
        verbose=False,
    )
    # The exporter notes on every node the source file that it came from.
    for node in program.model.graph:
        node.metadata_props.clear()
    program.model.graph.metadata_props.clear()
    program.save(path, external_data=False)
