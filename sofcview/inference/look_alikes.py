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
# The networks' own map holds wherever the strokes do not outweigh it. One stroke, however long,
# may mark an exception, and so weighs less than a whole phase; many must not drown the map.
_MAP_WEIGHT = 150
_STROKE_WEIGHT = 25
_MOST_STROKES_WEIGHED = 8
# By feature. Strokes lie inside grains, where the wider ones differ from those at the edges.
_STIFFNESS = (0.5, 100.0, 100.0)
_BENDS = 8
_SMOOTHING_PIXELS = 3
_MARGIN_PIXELS = 8


@dataclass(frozen=True)
class Canvas:
    view: View
    # As `Segmentation.chances`.
    chances: np.ndarray
    # The painted class, or `CLASSES` where there is none.
    labels: np.ndarray
    strokes: int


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
            wider, own = _with_margin(band)
            features = _features(canvas.view.channels[0, wider])
            shifts = np.zeros((CLASSES, *features.shape[1:]), np.float32)
            for feature, bends, corrections in zip(
                features, self.bends, self.corrections, strict=True
            ):
                greys = np.linspace(bends[0], bends[-1], 256)
                table = (_tents(greys, bends) @ corrections).T.astype(np.float32)
                entries = (feature - greys[0]) * (255 / np.ptp(greys)) + 0.5
                shifts += table.take(entries.clip(0, 255).astype(np.uint8), axis=1)
            # Speckle would count as interface.
            shifts = ndimage.uniform_filter(shifts, (1, _SMOOTHING_PIXELS, _SMOOTHING_PIXELS))[
                :, own
            ]
            chances[:, band] = special.softmax(_log_odds(canvas.chances[:, band]) + shifts, axis=0)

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

    stiffness = np.repeat(_STIFFNESS, _BENDS * CLASSES)

    def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = special.log_softmax(prior + design @ flat.reshape(-1, CLASSES), axis=1)
        slopes = design.T @ (weights[:, None] * (np.exp(log_chances) - targets))
        misfit = -weights @ (targets * log_chances).sum(axis=1)
        return misfit + stiffness * flat @ flat / 2, slopes.ravel() + stiffness * flat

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
        wider = _with_margin(band)[0]
        features = _features(view.channels[0, wider])
        return inside, features[:, rows[inside] - wider.start, columns[inside]]

    inside, features = map(
        np.hstack, zip(*parallel_map(band_features, _bands(canvas)), strict=True)
    )
    labels = np.append(flat_labels[painted], np.full(len(others), CLASSES))
    painted_weight = _STROKE_WEIGHT * min(canvas.strokes, _MOST_STROKES_WEIGHED)
    weights = np.repeat(
        [painted_weight / max(len(painted), 1), _MAP_WEIGHT / len(others)],
        [len(painted), len(others)],
    )
    return features[:, np.argsort(inside)], canvas.chances[:, rows, columns], labels, weights


def _bands(canvas: Canvas) -> list[slice]:
    rows, columns = canvas.view.shape
    return blocks(rows, columns, 1 << 20)


def _with_margin(band: slice) -> tuple[slice, slice]:
    """The rows that filters need, and the band's own among them."""
    start = max(band.start - _MARGIN_PIXELS, 0)
    return slice(start, band.stop + _MARGIN_PIXELS), slice(band.start - start, band.stop - start)


def _features(greys: np.ndarray) -> np.ndarray:
    """The grey at two scales, and its mottling."""
    fine = ndimage.uniform_filter(greys, 3)
    middle = ndimage.uniform_filter(fine, 5)
    return np.array([fine, middle, ndimage.uniform_filter(np.abs(fine - middle), 7)])


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return np.log((chances + np.float32(1)) / CERTAIN)


def _tents(values: np.ndarray, bends: np.ndarray) -> np.ndarray:
    """(value, bend): each bend's share in a broken line through them."""
    return np.transpose([np.interp(values, bends, peak) for peak in np.eye(len(bends))])
