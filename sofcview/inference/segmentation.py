"""The ensemble's view of one image. It needs neither the pixel size nor which solid is nickel."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.inference.cutouts import Cutout, binned, choose_binning, draw_cutouts
from sofcview.inference.network_io import CLASSES, Answer, network_input
from sofcview.inference.networks import Networks
from sofcview.inference.section_statistics import Doubts, SectionStatistics

# A network is less sure near a cutout's edge, so its say fades out over this many pixels.
_FADE_PIXELS = 24
_CUTOUTS_AT_ONCE = 64
_RAREST = 1e-6


@dataclass(frozen=True)
class Segmentation:
    # Pore 0, darker solid 1, brighter solid 2, on the image's own pixels.
    classes: np.ndarray
    # The rest counts in pixels this many times larger.
    binning: int
    statistics: SectionStatistics
    cutout_statistics: tuple[SectionStatistics, ...] = ()
    cutouts: tuple[Cutout, ...] = ()


def segment(
    image: np.ndarray, networks: Networks, seed: int = 0, progress: Progress = SILENT
) -> Segmentation:
    binning = choose_binning(image)
    channels = network_input(binned(image, binning))
    shape = channels.shape[1:]
    cutouts = draw_cutouts(shape, len(networks), seed)
    fade = _fade(cutouts[0].side)
    total_say = np.zeros(shape, np.float32)
    for cutout in cutouts:
        total_say[cutout.window] += fade

    def look(cutout: Cutout) -> Answer:
        return _run_turned(networks, channels[:, *cutout.window], cutout)

    class_chances = np.zeros((CLASSES, *shape), np.float32)
    answers = []
    for batch in blocks(len(cutouts), 1, _CUTOUTS_AT_ONCE):
        part = progress.part(0.9 * batch.start / len(cutouts), 0.9 * batch.stop / len(cutouts))
        for cutout, answer in zip(
            cutouts[batch], parallel_map(look, cutouts[batch], part), strict=True
        ):
            class_chances[:, *cutout.window] += answer.chances * (fade / total_say[cutout.window])
            # All the cutouts' chances together would take more memory than the image.
            answers.append(answer._replace(chances=np.empty(0)))
    return Segmentation(
        _full_size_classes(class_chances, binning, image.shape),
        binning,
        *_corrected_statistics(class_chances, cutouts, answers),
        tuple(cutouts),
    )


def _corrected_statistics(
    chances: np.ndarray, cutouts: list[Cutout], answers: list[Answer]
) -> tuple[SectionStatistics, tuple[SectionStatistics, ...]]:
    """The whole image's, and each cutout's."""
    pore, darker, brighter = chances
    classes = _likeliest_classes(pore, darker, brighter)
    wrong_shares = np.array(
        [np.minimum(pore, 1 - pore).mean(), np.minimum(darker, brighter).mean()], float
    )
    windows = parallel_map(
        lambda cutout: SectionStatistics.of_classes(classes[cutout.window]), cutouts
    )

    def corrected(mapped: SectionStatistics, own: slice) -> SectionStatistics:
        """Cutouts cover the image unevenly, so only their ratio to the map carries over."""

        def scaled(name: str) -> np.ndarray:
            said, counted = (
                np.mean([getattr(each, name) for each in items[own]], axis=0, dtype=float).clip(0)
                for items in (answers, windows)
            )
            return (getattr(mapped, name) + _RAREST) * said / (counted + _RAREST)

        fractions = scaled("fractions")
        log_spreads = np.mean([answer.log_spreads for answer in answers[own]], axis=0, dtype=float)
        doubts = Doubts(wrong_shares, log_spreads, mapped)
        return SectionStatistics(
            fractions / fractions.sum(), scaled("pair_chances"), mapped.pixel_count, doubts
        )

    return corrected(SectionStatistics.of_classes(classes), slice(None)), tuple(
        corrected(window, slice(index, index + 1)) for index, window in enumerate(windows)
    )


def known_segmentation(classes: np.ndarray) -> Segmentation:
    """For a section that came already segmented."""
    binning = choose_binning(classes)
    # Every nth pixel, not a vote among them, which would smooth the boundaries.
    statistics = SectionStatistics.of_classes(classes[::binning, ::binning])
    return Segmentation(classes, binning, statistics)


def _fade(side: int) -> np.ndarray:
    from_edge = np.minimum(np.arange(side), np.arange(side)[::-1]) + 1
    ramp = np.minimum(from_edge / _FADE_PIXELS, 1).astype(np.float32)
    return np.outer(ramp, ramp)


def _run_turned(networks: Networks, channels: np.ndarray, cutout: Cutout) -> Answer:
    mirror = -1 if cutout.mirrored else 1
    turned = np.rot90(channels[:, ::mirror], cutout.turns, (1, 2))
    chances, *statistics = networks.run(cutout.member, turned)
    return Answer(np.rot90(chances, -cutout.turns, (1, 2))[:, ::mirror], *statistics)


def _likeliest_classes(pore: np.ndarray, darker: np.ndarray, brighter: np.ndarray) -> np.ndarray:
    is_solid = np.maximum(darker, brighter) > pore
    return is_solid.view(np.uint8) + (is_solid & (brighter > darker))


def _full_size_classes(chances: np.ndarray, binning: int, shape: tuple[int, ...]) -> np.ndarray:
    def enlarged(chance: np.ndarray) -> np.ndarray:
        if binning == 1:
            return chance
        padded = Image.fromarray(np.pad(chance, ((0, 1), (0, 1)), "edge"))
        box = (0, 0, shape[1] / binning, shape[0] / binning)
        return np.asarray(padded.resize((shape[1], shape[0]), Image.Resampling.BILINEAR, box))

    return _likeliest_classes(*parallel_map(enlarged, list(chances)))
