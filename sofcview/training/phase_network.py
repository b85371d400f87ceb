"""One member of the ensemble, and what it is trained to do. `network_io` lists its outputs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from sofcview.inference.network_io import CLASSES, INTERFACES, LAGS, SERIES
from sofcview.training.descent import half_precision
from sofcview.training.unet import WIDTHS, UNet

# For pixel pairs at the shortest lags it maps the chance that the pair spans each interface.
# Those chances tell how much roughness the phase map has smoothed away.
_MAPPED_LAGS = LAGS[:3]
_EVIDENCE_CHANNELS = 32
_HIDDEN = 128
_PAIRS = len(LAGS) * len(INTERFACES)
_MAPPED_PAIRS = len(_MAPPED_LAGS) * len(INTERFACES)
_SUMMARY = 2 * _PAIRS + _MAPPED_PAIRS + 2 * CLASSES + WIDTHS[0] + _EVIDENCE_CHANNELS
_CONTRASTS = (len(LAGS) + 1) * len(SERIES) + CLASSES
# Keeps the logarithm of an absent phase or interface finite, and its error small.
_FLOOR = 1e-3
_STATISTICS_WEIGHT = 0.04
_PORE_BOUNDARY_WEIGHT = 3
# Labels every pixel of a picture that is no section, for which all classes are to get even odds.
NO_CLASS = CLASSES


class Outputs(NamedTuple):
    logits: Tensor
    fractions: Tensor
    pair_chances: Tensor
    # Of the errors in `_contrasts`.
    log_spreads: Tensor


class PhaseNetwork(nn.Module):
    """A U-Net maps the phases; dense layers correct that map's statistics for its mistakes."""

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(2)
        self.head = nn.Conv2d(WIDTHS[0], CLASSES + _MAPPED_PAIRS, 1)
        self.evidence = nn.Conv2d(WIDTHS[1], _EVIDENCE_CHANNELS, 1)
        self.hidden = nn.Sequential(
            nn.Linear(_SUMMARY, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.SiLU()
        )
        self.correction = nn.Linear(_SUMMARY + _HIDDEN, CLASSES + _PAIRS + _CONTRASTS)
        nn.init.zeros_(self.correction.weight)

    def forward(self, image: Tensor) -> Outputs:
        with half_precision(enabled=torch.is_grad_enabled()):
            fine, coarser, *_ = self.unet(image)
            logits, evidence = self.head(fine).float(), self.evidence(coarser).relu()
        chances = class_chances(logits.detach()).contiguous()
        likeliest = (chances == chances.amax(1, keepdim=True)).float()
        fractions, pairs = _log(likeliest.mean((2, 3))), _log(pair_chances(likeliest))
        mapped = logits[:, CLASSES:].sigmoid().mean((2, 3)).unflatten(1, (-1, len(INTERFACES)))
        # Small differences between near copies of one statistic are what matters, so magnify them.
        summary = torch.cat([part.flatten(1) for part in (
            fractions + 1,
            10 * (_log(chances.mean((2, 3))) - fractions),
            pairs[:, -1] + 2,
            4 * pairs.diff(dim=1) - 2,
            4 * (_log(pair_chances(chances)) - pairs),
            4 * (_log(mapped) - pairs[:, : len(_MAPPED_LAGS)]),
            _log(fine.mean((2, 3), dtype=torch.float32)),
            _log(evidence.mean((2, 3), dtype=torch.float32)) / 2,
        )], 1)  # fmt: skip
        corrections = self.correction(torch.cat([summary, self.hidden(summary)], 1))
        to_fractions, to_pairs, log_spreads = corrections.split((CLASSES, _PAIRS, _CONTRASTS), 1)
        # Each lag takes the corrections of the longer ones too, since its errors follow theirs.
        to_pairs = to_pairs.view_as(pairs).flip(1).cumsum(1).flip(1)
        return Outputs(
            logits,
            (fractions + 0.02 * to_fractions).exp() - _FLOOR,
            (pairs + 0.04 * to_pairs).exp() - _FLOOR,
            0.3 * log_spreads - 3,
        )


def class_chances(logits: Tensor) -> Tensor:
    """Softmax, written out since ONNX Runtime's is slow along any axis but the last."""
    odds = (logits[:, :CLASSES] - logits[:, :CLASSES].amax(1, keepdim=True)).exp()
    return odds / odds.sum(1, keepdim=True)


def pair_chances(chances: Tensor) -> Tensor:
    """(image, lag, interface) from (image, class, row, column), as `SectionStatistics` counts.

    The two weigh rows against columns alike only in a square, which every cutout is.
    """
    rows, columns = chances.shape[2:]
    # In a flat copy with an empty margin, a shift either way is one contiguous slice.
    width = columns + max(LAGS)
    flat = functional.pad(chances, (0, max(LAGS), 0, max(LAGS))).flatten(2)
    own, by_lag = flat[..., : rows * width], []
    for lag in LAGS:
        right, below = (flat[..., step : step + rows * width] for step in (lag, lag * width))
        joint = own @ (right + below).mT / (2 * rows * columns - lag * (rows + columns))
        by_lag.append(torch.stack([joint[:, a, b] + joint[:, b, a] for a, b in INTERFACES], 1))
    return torch.stack(by_lag, 1)


def loss(outputs: Outputs, classes: Tensor, with_statistics: bool) -> Tensor:
    is_class = torch.stack([classes == each for each in range(CLASSES)], 1).float()
    is_section = (classes[:, 0, 0] != NO_CLASS).float()
    class_logits, pair_logits = outputs.logits[:, :CLASSES], outputs.logits[:, CLASSES:]
    even_odds = (1 - is_section)[:, None, None, None] / CLASSES
    total = -((is_class + even_odds) * class_logits.contiguous().log_softmax(1)).mean() * CLASSES
    total += 2 * functional.binary_cross_entropy_with_logits(
        pair_logits, _true_pair_maps(is_class), is_section[:, None, None, None]
    )
    if not with_statistics:
        return total
    true_pairs = pair_chances(is_class)
    errors = _contrasts(outputs.fractions, outputs.pair_chances) - _contrasts(
        is_class.mean((2, 3)), true_pairs
    )
    # Laplace's law, so that clear images are fitted closely and hopeless ones are not.
    misfit = errors.abs() * torch.exp(-outputs.log_spreads) + outputs.log_spreads
    # The pores' boundary can be known even where the solids cannot.
    said, true = (
        _log(pairs[..., :2].sum(2).clamp(min=0)) for pairs in (outputs.pair_chances, true_pairs)
    )
    by_image = misfit.mean(1) + 4 + _PORE_BOUNDARY_WEIGHT * (said - true).abs().mean(1)
    return total + _STATISTICS_WEIGHT * (is_section * by_image).mean()


def roughness_log_spreads(outputs: Outputs) -> Tensor:
    """By series: how unsure the network is of the ratio between its shortest lags."""
    return outputs.log_spreads[:, : len(SERIES)]


def _contrasts(fractions: Tensor, pairs: Tensor) -> Tensor:
    """What the parameters depend on: ratios between lags for the exponents, a level for p."""
    # An estimate for an absent interface can fall just below zero, and two such below the floor.
    sums = torch.stack([pairs[..., list(summed)].sum(2) for summed in SERIES], 2)
    series = _log(sums.clamp(min=-_FLOOR / 2))
    parts = (series[:, 2] - series[:, 0], series.diff(dim=1), series[:, 2], _log(fractions))
    return torch.cat([part.flatten(1) for part in parts], 1)


def _true_pair_maps(is_class: Tensor) -> Tensor:
    rows, columns = is_class.shape[2:]
    reach = max(_MAPPED_LAGS)
    padded = functional.pad(is_class, (reach,) * 4, "reflect")
    maps = []
    for lag in _MAPPED_LAGS:
        starts = [(reach + dy, reach + dx) for dy, dx in ((lag, 0), (-lag, 0), (0, lag), (0, -lag))]
        around: Tensor = sum(padded[..., y : y + rows, x : x + columns] for y, x in starts) / len(
            starts
        )
        maps += [
            is_class[:, a] * around[:, b] + is_class[:, b] * around[:, a] for a, b in INTERFACES
        ]
    return torch.stack(maps, 1)


def _log(values: Tensor) -> Tensor:
    return torch.log(values + _FLOOR)
