"""A small U-Net, which both the phase networks and the emulator are built on."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 32, 48, 64)


class _Convolution(nn.Module):
    """3 × 3, normalised and rectified. The weight is a matrix because Muon takes only those."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.matrix = nn.Parameter(torch.randn(outputs, 9 * inputs) / (9 * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs)
        self.stride = stride

    def forward(self, features: Tensor) -> Tensor:
        weight = self.matrix.view(len(self.matrix), 3, 3, -1).permute(0, 3, 1, 2)
        if self.training:
            return self.norm(functional.conv2d(features, weight, None, self.stride, 1)).relu_()
        # Fixed statistics fold into the weights, which saves two passes over the features.
        gain = self.norm.weight * torch.rsqrt(self.norm.running_var + self.norm.eps)
        offset = self.norm.bias - gain * self.norm.running_mean
        folded = weight * gain[:, None, None, None]
        return functional.conv2d(features, folded, offset, self.stride, 1).relu_()


class UNet(nn.Module):
    """Gives the decoder's features at each of its levels, the finest first."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(
                _Convolution(inputs, width, 2 if level else 1), _Convolution(width, width)
            )
            for level, (inputs, width) in enumerate(
                zip((channels, *WIDTHS[:-1]), WIDTHS, strict=True)
            )
        )
        # Which solid is the brighter is a question about the whole cutout.
        deepest = WIDTHS[-1]
        self.overview = nn.Sequential(
            nn.Conv2d(deepest, deepest, 1), nn.ReLU(), nn.Conv2d(deepest, deepest, 1)
        )
        self.bottom = _Convolution(deepest, deepest)
        self.narrow = nn.ModuleList(
            nn.Conv2d(wide, width, 1) for wide, width in zip(WIDTHS[1:], WIDTHS, strict=False)
        )
        self.up = nn.ModuleList(
            nn.Sequential(_Convolution(width, width), _Convolution(width, width))
            for width in WIDTHS[:-1]
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        skipped = []
        for down in self.down:
            features = down(features)
            skipped.append(features)
        levels = [self.bottom(features + self.overview(features.mean((2, 3), keepdim=True)))]
        for level in reversed(range(len(self.up))):
            enlarged = functional.interpolate(self.narrow[level](levels[0]), scale_factor=2)
            levels.insert(0, self.up[level](skipped[level] + enlarged))
        return levels
