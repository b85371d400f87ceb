"""Correcting phase maps from a few strokes.

A stroke teaches two things. What its phase looks like holds for every image of the sample, and is
`look_alikes`' job. That the grain under it is of that phase holds there alone, and is what parts
solids of one grey.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import parallel_map, serial_blas
from sofcview.inference.exclusion import mask_part
from sofcview.inference.grain_fill import REACH_PIXELS, grain_pull
from sofcview.inference.look_alikes import Canvas, learn_looks
from sofcview.inference.network_io import CLASSES
from sofcview.inference.section import Section
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.inference.segmentation import (
    CERTAIN,
    Segmentation,
    enlarged_classes,
    expected_wrong_shares,
    likeliest_classes,
    sampled_chances,
    solid_contrast,
    stored_chances,
)
from sofcview.inference.slivers import remove_new_slivers
from sofcview.inference.strokes import Stroke
from sofcview.inference.view import View

__all__ = ["Stroke", "paint"]

# The networks' corrections to the statistics fade as this share of their map is overruled.
_OVERRULED_SHARE = 0.1
_RAREST = 1e-4


@serial_blas()
def paint(
    sections: Sequence[Section], strokes: Sequence[Sequence[Stroke]], progress: Progress = SILENT
) -> list[Section]:
    """The unpainted sections of one sample, corrected by each one's strokes and by the others'.

    Later strokes cover earlier ones. To undo one, call again without it.
    """
    if not any(strokes):
        return list(sections)
    for section in sections:
        if section.came_segmented:
            raise InputError(f"{section.micrograph.name} came segmented, so it cannot be painted.")
    painted = {
        index: _canvas(section, own)
        for index, (section, own) in enumerate(zip(sections, strokes, strict=True))
        if own
    }
    if not any((canvas.labels < CLASSES).any() for canvas in painted.values()):
        return list(sections)
    looks, corrected = learn_looks(list(painted.values())), []
    for index, section in enumerate(sections):
        canvas = painted.get(index) or _canvas(section, ())
        part = progress.part(index / len(sections), (index + 1) / len(sections))
        chances = looks.chances(canvas, part)
        _fill_grains(chances, canvas.view, strokes[index])
        remove_new_slivers(chances, likeliest_classes(canvas.chances.astype(np.uint16)))
        found = _redrawn(section.segmentation, canvas.view, chances, strokes[index])
        corrected.append(replace(section, segmentation=found, strokes=sum(map(len, strokes))))
    return corrected


def _canvas(section: Section, strokes: Sequence[Stroke]) -> Canvas:
    view = View.of(section.micrograph.analysed, section.micrograph.excluded)
    labels = _with_strokes(np.full(view.shape, CLASSES, np.uint8), strokes, view.binning)
    if view.excluded is not None:
        labels[view.excluded] = CLASSES
    return Canvas(view, section.segmentation.chances, labels, len(strokes))


def _with_strokes(classes: np.ndarray, strokes: Sequence[Stroke], binning: int) -> np.ndarray:
    for stroke in strokes:
        window, covered = stroke.footprint(classes.shape, binning)
        classes[window][covered] = stroke.painted_class
    return classes


def _fill_grains(chances: np.ndarray, view: View, strokes: Sequence[Stroke]) -> None:
    """In place: each pixel follows the stroke that pulls on it most."""
    strongest = np.zeros(view.shape, np.float32)
    classes = np.zeros(view.shape, np.uint8)

    def pull_of(stroke: Stroke) -> tuple[tuple[slice, slice], np.ndarray]:
        window, covered = stroke.footprint(view.shape, view.binning, REACH_PIXELS)
        return window, grain_pull(
            view.channels[0][window], covered, mask_part(view.excluded, window)
        )

    for stroke, (window, pull) in zip(strokes, parallel_map(pull_of, strokes), strict=True):
        classes[window][pull >= strongest[window]] = stroke.painted_class
        np.maximum(strongest[window], pull, out=strongest[window])
    pulled = strongest > 0
    odds = chances[:, pulled] + 1 / CERTAIN
    odds[classes[pulled], np.arange(odds.shape[1])] *= np.exp(strongest[pulled])
    chances[:, pulled] = odds / odds.sum(axis=0)


def _redrawn(
    before: Segmentation, view: View, chances: np.ndarray, strokes: Sequence[Stroke]
) -> Segmentation:
    classes = _with_strokes(likeliest_classes(chances), strokes, view.binning)
    sampled = sampled_chances(chances, view)
    earlier = sampled_chances(before.chances, view) / CERTAIN
    overruled = np.mean(likeliest_classes(sampled) != likeliest_classes(earlier))
    trust = float(np.exp(-overruled / _OVERRULED_SHARE))

    def recounted(old: SectionStatistics, window: tuple[slice, ...]) -> SectionStatistics:
        assert old.doubts is not None
        mapped = SectionStatistics.of_classes(classes[window], mask_part(view.excluded, window))
        fractions, pair_chances = (
            new * ((said + _RAREST) / (seen + _RAREST)) ** trust
            for new, said, seen in (
                (mapped.fractions, old.fractions, old.doubts.mapped.fractions),
                (mapped.pair_chances, old.pair_chances, old.doubts.mapped.pair_chances),
            )
        )
        doubts = replace(old.doubts, wrong_shares=wrong_shares, mapped=mapped)
        return SectionStatistics(
            fractions / fractions.sum(), pair_chances, mapped.pixel_count, doubts
        )

    wrong_shares = expected_wrong_shares(sampled)
    full_size = classes
    if view.binning > 1:
        full_size = enlarged_classes(chances, view.binning, before.classes.shape)
    by_cutout = parallel_map(
        lambda pair: recounted(pair[0], pair[1].window),
        list(zip(before.cutout_statistics, before.cutouts, strict=True)),
    )
    return replace(
        before,
        classes=_with_strokes(full_size, strokes, 1),
        statistics=recounted(before.statistics, (slice(None),)),
        cutout_statistics=tuple(by_cutout),
        chances=stored_chances(chances),
        solid_contrast=solid_contrast(classes, view),
    )
