"""The ensemble's view of one image. It needs neither the pixel size nor which solid is nickel."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from scipy import ndimage

from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.inference.cutouts import Cutout, draw_cutouts
from sofcview.inference.exclusion import included_count, included_values, mask_part, mirrored_in
from sofcview.inference.network_io import CLASSES, GREY_RANGE, Answer
from sofcview.inference.networks import Networks
from sofcview.inference.scale import choose_binning
from sofcview.inference.section_statistics import Doubts, SectionStatistics
from sofcview.inference.view import View

# A network is less sure near a cutout's edge, so its say fades out over this many pixels.
_FADE_PIXELS = 24
_CUTOUTS_AT_ONCE = 64
_RAREST = 1e-6
_SAMPLED_PIXELS = 200_000
# A cutout with less of the image than this helps to draw the map, but gives no answer of its own.
_SMALLEST_ANSWERING_SHARE = 0.3
# The networks learned to correct the statistics of sections alone.
_STRANGENESS_OF_FULL_AND_NO_TRUST = (0.25, 0.5)
CERTAIN = 255


@dataclass(frozen=True)
class Segmentation:
    # Pore 0, darker solid 1, brighter solid 2, on the image's own pixels. Meaningless if excluded.
    classes: np.ndarray
    # The rest counts in pixels this many times larger, and only in those that are not excluded.
    binning: int
    statistics: SectionStatistics
    # The lag at which the greys' correlation halves, or 0 in noise.
    half_length_pixels: float
    cutout_statistics: tuple[SectionStatistics, ...] = ()
    cutouts: tuple[Cutout, ...] = ()
    # (class, row, column), from 0 to `CERTAIN`. Empty for a section that came segmented.
    chances: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))
    # From 0 to 1: how near the networks come to the even odds that they give to other pictures.
    strangeness: float = 0.0
    # The greys of the two solids apart, over the image's whole range of greys.
    solid_contrast: float = 1.0


def segment(
    image: np.ndarray,
    networks: Networks,
    seed: int = 0,
    progress: Progress = SILENT,
    excluded: np.ndarray | None = None,
) -> Segmentation:
    view = View.of(image, excluded)
    drawn = draw_cutouts(view.shape, len(networks), seed)
    shares = np.array([_included_share(cutout, view) for cutout in drawn])
    cutouts, shares = [c for c, s in zip(drawn, shares, strict=True) if s], shares[shares > 0]
    chances, answers = _blended_chances(view, cutouts, shares, networks, progress.part(0, 0.9))
    classes = likeliest_classes(chances)
    counted = parallel_map(
        lambda cutout: SectionStatistics.of_classes(classes[cutout.window]), cutouts
    )
    sampled = sampled_chances(chances, view)
    wrong_shares = expected_wrong_shares(sampled)
    strangeness = float(CLASSES * sampled.min(axis=0).mean())
    trust = float(np.interp(strangeness, _STRANGENESS_OF_FULL_AND_NO_TRUST, (1, 0)))

    def corrected(mapped: SectionStatistics, own: slice) -> SectionStatistics:
        """Cutouts cover the image unevenly, so only their ratio to the map carries over."""

        def mean(items: list[Answer] | list[SectionStatistics], name: str) -> np.ndarray:
            return np.average([getattr(each, name) for each in items[own]], 0, shares[own] ** 2)

        def scaled(name: str) -> np.ndarray:
            said, seen = mean(answers, name).clip(0), mean(counted, name)
            return (getattr(mapped, name) + _RAREST) * (said / (seen + _RAREST)) ** trust

        fractions = scaled("fractions")
        doubts = Doubts(wrong_shares, mean(answers, "log_spreads"), mapped)
        return SectionStatistics(
            fractions / fractions.sum(), scaled("pair_chances"), mapped.pixel_count, doubts
        )

    answering = np.flatnonzero(shares >= _SMALLEST_ANSWERING_SHARE * shares.max()).tolist()
    return Segmentation(
        classes if view.binning == 1 else enlarged_classes(chances, view.binning, image.shape),
        view.binning,
        corrected(SectionStatistics.of_classes(classes, view.excluded), slice(None)),
        view.half_length_pixels,
        tuple(corrected(counted[index], slice(index, index + 1)) for index in answering),
        tuple(cutouts[index] for index in answering),
        stored_chances(chances),
        strangeness,
        solid_contrast(classes, view),
    )


def known_segmentation(classes: np.ndarray, excluded: np.ndarray | None = None) -> Segmentation:
    """For a section that came already segmented."""
    binning, half_length = choose_binning(classes, excluded)
    # Every nth pixel, not a vote among them, which would smooth the boundaries.
    grid = (slice(None, None, binning),) * 2
    statistics = SectionStatistics.of_classes(classes[grid], mask_part(excluded, grid))
    return Segmentation(classes, binning, statistics, half_length)


def likeliest_classes(chances: np.ndarray | list[np.ndarray]) -> np.ndarray:
    """Solid wins if the two together are likelier than pore, as when they look alike."""
    pore, darker, brighter = chances
    is_solid = darker + brighter > pore
    return is_solid.view(np.uint8) + (is_solid & (brighter > darker))


def enlarged_classes(chances: np.ndarray, binning: int, shape: tuple[int, ...]) -> np.ndarray:
    """On the image's own pixels, from chances on binned ones."""
    padded = [Image.fromarray(np.pad(chance, ((0, 1), (0, 1)), "edge")) for chance in chances]

    def band_classes(band: slice) -> np.ndarray:
        size = (shape[1], band.stop - band.start)
        box = (0, band.start / binning, shape[1] / binning, band.stop / binning)
        return likeliest_classes(
            [np.asarray(each.resize(size, Image.Resampling.BILINEAR, box)) for each in padded]
        )

    return np.vstack(parallel_map(band_classes, blocks(shape[0], shape[1], 1 << 20)))


def stored_chances(chances: np.ndarray) -> np.ndarray:
    return np.array([(CERTAIN * chance + 0.5).astype(np.uint8) for chance in chances])


def sampled_chances(chances: np.ndarray, view: View) -> np.ndarray:
    return np.array([included_values(each, view.excluded, _SAMPLED_PIXELS) for each in chances])


def expected_wrong_shares(sampled: np.ndarray) -> np.ndarray:
    pore, darker, brighter = sampled
    return np.array([np.minimum(pore, 1 - pore).mean(), np.minimum(darker, brighter).mean()], float)


def solid_contrast(classes: np.ndarray, view: View) -> float:
    """The networks expect two solids, and can find the second in the noise of a single one."""
    step = max(1, round(np.sqrt(included_count(view.shape, view.excluded) / _SAMPLED_PIXELS)))
    grid = (slice(None, None, step),) * 2
    greys, classes = view.channels[0][grid], classes[grid]
    if view.excluded is not None:
        classes = classes * ~view.excluded[grid]
    # Blurred rims of pores would pass for a darker solid.
    inside = ndimage.minimum_filter(classes, 3) > 0
    darker, brighter = (greys[inside & (classes == solid)] for solid in (1, 2))
    if not (darker.size and brighter.size):
        return 0.0
    return float(abs(np.median(brighter) - np.median(darker)) / GREY_RANGE)


def _included_share(cutout: Cutout, view: View) -> float:
    mask = mask_part(view.excluded, cutout.window)
    return included_count((cutout.side, cutout.side), mask) / cutout.side**2


def _blended_chances(
    view: View, cutouts: list[Cutout], shares: np.ndarray, networks: Networks, progress: Progress
) -> tuple[np.ndarray, list[Answer]]:
    """The whole view's chances, and the cutouts' answers without theirs."""
    fade = _fade(cutouts[0].side)
    total_say = np.full(view.shape, 1e-30, np.float32)
    chances, answers = np.zeros((CLASSES, *total_say.shape), np.float32), []
    for batch in blocks(len(cutouts), 1, _CUTOUTS_AT_ONCE):
        part = progress.part(batch.start / len(cutouts), batch.stop / len(cutouts))
        found = parallel_map(lambda cutout: _look(networks, view, cutout), cutouts[batch], part)
        for cutout, share, answer in zip(cutouts[batch], shares[batch], found, strict=True):
            say = fade * np.float32(share)
            chances[:, *cutout.window] += answer.chances * say
            total_say[cutout.window] += say
            # All the cutouts' chances together would take more memory than the image.
            answers.append(answer._replace(chances=np.empty(0)))
    chances /= total_say
    return chances, answers


def _fade(side: int) -> np.ndarray:
    from_edge = np.minimum(np.arange(side), np.arange(side)[::-1]) + 1
    ramp = np.minimum(from_edge / _FADE_PIXELS, 1).astype(np.float32)
    return np.outer(ramp, ramp)


def _look(networks: Networks, view: View, cutout: Cutout) -> Answer:
    channels = view.channels[:, *cutout.window]
    if (mask := mask_part(view.excluded, cutout.window)) is not None:
        channels = mirrored_in(channels, mask)
    mirror = -1 if cutout.mirrored else 1
    turned = np.rot90(channels[:, ::mirror], cutout.turns, (1, 2))
    chances, *statistics = networks.run(cutout.member, turned)
    return Answer(np.rot90(chances, -cutout.turns, (1, 2))[:, ::mirror], *statistics)
