"""The ensemble's view of one image. It needs neither the pixel size nor which solid is nickel."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from sofcview.core.progress import SILENT, Progress
from sofcview.core.threads import blocks, parallel_map
from sofcview.inference.cutouts import Cutout, binned, choose_binning, draw_cutouts
from sofcview.inference.ensemble import Networks
from sofcview.inference.network_io import CLASSES, PAIR_LAGS, network_input
from sofcview.inference.section_statistics import SectionStatistics, likeliest_classes

# A network is less sure near a cutout's edge, so its say fades out over this many pixels.
_FADE_PIXELS = 24
_CUTOUTS_AT_ONCE = 64


@dataclass(frozen=True)
class Segmentation:
    # Pore 0, darker solid 1, brighter solid 2, on the image's own pixels.
    classes: np.ndarray
    # The rest counts in pixels this many times larger.
    binning: int
    statistics: SectionStatistics
    cutouts: tuple[Cutout, ...] = ()
    cutout_statistics: tuple[SectionStatistics, ...] = ()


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

    def look(cutout: Cutout) -> tuple[np.ndarray, np.ndarray, SectionStatistics]:
        outputs = _run_turned(networks, channels[:, *cutout.window], cutout)
        chances = np.ascontiguousarray(outputs[:CLASSES])
        pairs = outputs[CLASSES:].reshape(len(PAIR_LAGS), -1, *fade.shape)
        say = fade / total_say[cutout.window]
        own = SectionStatistics.of_chances(chances, pairs.mean(axis=(2, 3)))
        return chances * say, np.einsum("liyx,yx->li", pairs, say) / total_say.size, own

    class_chances = np.zeros((CLASSES, *shape), np.float32)
    pair_chances, cutout_statistics = [], []
    for batch in blocks(len(cutouts), 1, _CUTOUTS_AT_ONCE):
        part = progress.part(0.9 * batch.start / len(cutouts), 0.9 * batch.stop / len(cutouts))
        answers = parallel_map(look, cutouts[batch], part)
        for cutout, (chances, pairs, own) in zip(cutouts[batch], answers, strict=True):
            class_chances[:, *cutout.window] += chances
            pair_chances.append(pairs)
            cutout_statistics.append(own)
    return Segmentation(
        _full_size_classes(class_chances, binning, image.shape),
        binning,
        SectionStatistics.of_chances(class_chances, np.sum(pair_chances, axis=0, dtype=float)),
        tuple(cutouts),
        tuple(cutout_statistics),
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


def _run_turned(networks: Networks, channels: np.ndarray, cutout: Cutout) -> np.ndarray:
    mirror = -1 if cutout.mirrored else 1
    outputs = networks.run(cutout.member, np.rot90(channels[:, ::mirror], cutout.turns, (1, 2)))
    return np.rot90(outputs, -cutout.turns, (1, 2))[:, ::mirror]


def _full_size_classes(chances: np.ndarray, binning: int, shape: tuple[int, ...]) -> np.ndarray:
    def enlarged(chance: np.ndarray) -> np.ndarray:
        if binning == 1:
            return chance
        padded = Image.fromarray(np.pad(chance, ((0, 1), (0, 1)), "edge"))
        box = (0, 0, shape[1] / binning, shape[0] / binning)
        return np.asarray(padded.resize((shape[1], shape[0]), Image.Resampling.BILINEAR, box))

    return likeliest_classes(*parallel_map(enlarged, list(chances)))
