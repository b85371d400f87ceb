"""Learning from painted pixels what each class looks like, on top of the networks' chances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize, special

from sofcview.core.progress import Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.inference.exclusion import included_values
from sofcview.inference.network_io import CLASSES
from sofcview.inference.segmentation import CERTAIN
from sofcview.inference.view import View

_MOST_PAINTED = 3000
_UNPAINTED = 3000
# The weight of the networks' own map, in painted pixels. It holds wherever no stroke says else.
_MAP_WEIGHT = 100
_STIFFNESS = 3.0
_BENDS = 6
_MARGIN_PIXELS = 8


@dataclass(frozen=True)
class Canvas:
    view: View
    # As `Segmentation.chances`.
    chances: np.ndarray
    # The painted class, or `CLASSES` where there is none.
    labels: np.ndarray


@dataclass(frozen=True)
class Looks:
    """A correction to the log odds that is a broken line in each feature."""

    # (feature, bend)
    bends: np.ndarray
    # (feature, bend, class)
    corrections: np.ndarray

    def chances(self, canvas: Canvas, progress: Progress) -> np.ndarray:
        chances = np.empty(canvas.chances.shape, np.float32)

        def correct(band: slice) -> None:
            log_odds = _log_odds(canvas.chances[:, band])
            for feature, bends, corrections in zip(
                _features(canvas, band), self.bends, self.corrections, strict=True
            ):
                greys = np.linspace(bends[0], bends[-1], 256)
                table = (_tents(greys, bends) @ corrections).T.astype(np.float32)
                entries = (feature - greys[0]) * (255 / np.ptp(greys)) + 0.5
                log_odds += table.take(entries.clip(0, 255).astype(np.uint8), axis=1)
            chances[:, band] = special.softmax(log_odds, axis=0)

        parallel_map(correct, _bands(canvas), progress)
        return chances


def learn_looks(canvases: Sequence[Canvas]) -> Looks:
    samples = [_samples(canvas, len(canvases)) for canvas in canvases]
    features, chances, labels, weights = (np.hstack(part) for part in zip(*samples, strict=True))
    is_painted = labels < CLASSES
    shares = np.linspace(0.01, 0.99, _BENDS)
    bends = np.quantile(features, shares, axis=1).T + 1e-3 * shares
    design = np.hstack([_tents(*pair) for pair in zip(features, bends, strict=True)])
    prior = _log_odds(chances).T.astype(float)
    targets = np.where(
        is_painted[:, None], labels[:, None] == np.arange(CLASSES), special.softmax(prior, axis=1)
    )

    def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = special.log_softmax(prior + design @ flat.reshape(-1, CLASSES), axis=1)
        slopes = design.T @ (weights[:, None] * (np.exp(log_chances) - targets))
        misfit = -weights @ (targets * log_chances).sum(axis=1)
        return misfit + _STIFFNESS * flat @ flat / 2, slopes.ravel() + _STIFFNESS * flat

    start = np.zeros(bends.size * CLASSES)
    best = optimize.minimize(cost, start, method="L-BFGS-B", jac=True, options={"ftol": 1e-5})
    return Looks(bends, best.x.reshape(*bends.shape, CLASSES))


def _samples(canvas: Canvas, canvases: int) -> tuple[np.ndarray, ...]:
    """Features, chances, labels and weights of the painted pixels and a spread of the others."""
    view, flat_labels = canvas.view, canvas.labels.ravel()
    painted = np.flatnonzero(flat_labels < CLASSES)
    painted = painted[:: len(painted) * canvases // _MOST_PAINTED + 1]
    indices = np.arange(flat_labels.size, dtype=np.uint32).reshape(view.shape)
    others = included_values(indices, view.excluded, _UNPAINTED // canvases + 1)
    rows, columns = np.unravel_index(np.append(painted, others), view.shape)

    def band_features(band: slice) -> tuple[np.ndarray, np.ndarray]:
        inside = np.flatnonzero((band.start <= rows) & (rows < band.stop))
        return inside, _features(canvas, band)[:, rows[inside] - band.start, columns[inside]]

    inside, features = map(
        np.hstack, zip(*parallel_map(band_features, _bands(canvas)), strict=True)
    )
    labels = np.append(flat_labels[painted], np.full(len(others), CLASSES))
    weights = np.append(np.ones(len(painted)), np.full(len(others), _MAP_WEIGHT / len(others)))
    return features[:, np.argsort(inside)], canvas.chances[:, rows, columns], labels, weights


def _bands(canvas: Canvas) -> list[slice]:
    rows, columns = canvas.view.shape
    return blocks(rows, columns, 1 << 20)


def _features(canvas: Canvas, band: slice) -> np.ndarray:
    """The grey at three scales, its mottling, and the networks' two decisions."""
    start = max(band.start - _MARGIN_PIXELS, 0)
    wider = slice(start, band.stop + _MARGIN_PIXELS)
    greys = canvas.view.channels[0, wider]
    fine = ndimage.uniform_filter(greys, 3)
    middle = ndimage.uniform_filter(fine, 5)
    pore, darker, brighter = _log_odds(canvas.chances[:, wider])
    features = (
        greys,
        fine,
        middle,
        ndimage.uniform_filter(np.abs(fine - middle), 7),
        pore - np.maximum(darker, brighter),
        brighter - darker,
    )
    return np.array([each[band.start - start : band.stop - start] for each in features])


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return np.log((chances + np.float32(1)) / CERTAIN)


def _tents(values: np.ndarray, bends: np.ndarray) -> np.ndarray:
    """(value, bend): each bend's share in a broken line through them."""
    return np.transpose([np.interp(values, bends, peak) for peak in np.eye(len(bends))])
