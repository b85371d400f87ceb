"""Phase maps of faulty images, refusals and painting: the figures of docs/phase-map.md.

Usage: phase_map.py FOLDER [DATA]. The simulated images are kept in FOLDER. DATA is the folder of
public images, with `anodes`, `other` and `patterns` in it.
"""

import io
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from painter import paint_mistakes
from PIL import Image
from timing import median_seconds, report

import sofcview
from sofcview.core.phases import class_of_phase
from sofcview.core.progress import SILENT
from sofcview.inference.model_store import load_model
from sofcview.inference.painting import Stroke, paint
from sofcview.inference.section import look_at
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.training.appearance import render
from sofcview.training.conditions import Conditions
from sofcview.training.flat_cases import flat_cases, sintered_case
from sofcview.training.lab_images import LabImages
from sofcview.training.non_sections import non_section
from sofcview.training.streams import Stream
from sofcview.training.varied_cases import varied_cases

STROKES = 20
# By its true phase map, a valid image is at least this wide, with chords of at least this length.
VALID_GRAINS_ACROSS, VALID_CHORD_PIXELS, VALID_FRACTION = 8, 5, 0.05


def looked_at(pixels):
    return look_at(sofcview.Micrograph(pixels, 50.0), load_model().networks)


def as_jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=75)
    return np.asarray(Image.open(file))


def in_8_bits(pixels):
    """With room for shading to brighten it."""
    return np.round(pixels * (210 / pixels.max())).astype(np.uint8)


def resaved(clean):
    down, across = np.meshgrid(*(np.linspace(-1, 1, side) for side in clean.shape), indexing="ij")
    return {
        "JPEG 75": as_jpeg(clean),
        "ramp of ±20 %": np.round(clean * (1 + 0.2 * across)),
        "vignette of ±20 %": np.round(clean * (1.2 - 0.2 * (down**2 + across**2))),
    }


def resaving(name, pictures):
    shifts = {}
    for clean in map(in_8_bits, pictures):
        fractions = looked_at(clean).segmentation.statistics.fractions
        for fault, pixels in resaved(clean).items():
            found = looked_at(pixels).segmentation.statistics.fractions
            shifts.setdefault(fault, []).append(np.abs(found - fractions).max())
    for fault, values in shifts.items():
        value = f"{np.median(values):.4f}, {max(values):.4f}"
        report(f"{name}, {fault}: median, worst shift", value, "0.01")


def is_valid(labels):
    truth = SectionStatistics.of_classes(labels)
    chord = 1 / truth.pair_chances[0].sum()
    is_wide = len(labels) / chord >= VALID_GRAINS_ACROSS
    return is_wide and chord >= VALID_CHORD_PIXELS and truth.fractions.min() >= VALID_FRACTION


def outcome(section):
    if section.objections:
        return section.objections[0].name
    return "pores only" if section.pores_only else "answered"


def faulty_images(cases, looks):
    outcomes, right, hardest = Counter(), [], []
    for index, case in enumerate(cases):
        rng = np.random.default_rng([Stream.TEST, index])
        for _ in range(looks if is_valid(case.top_labels) else 0):
            pixels, brighter = render(case, rng)
            section, truth = looked_at(pixels), np.take(class_of_phase(brighter), case.top_labels)
            outcomes[outcome(section)] += 1
            if outcome(section) == "answered":
                right.append(np.mean(section.segmentation.classes == truth))
                hardest.append((right[-1], section, truth))
    refused = outcomes.total() - outcomes["answered"] - outcomes["pores only"]
    report("valid faulty images turned away", f"{refused} of {outcomes.total()}", "2 %")
    print(f"  {dict(outcomes)}")
    report(
        "  pixels right: median, 5th centile",
        "{:.1%}, {:.1%}".format(*np.quantile(right, (0.5, 0.05))),
    )
    hardest = sorted(hardest, key=lambda found: found[0])[:10]
    shares = [paint_mistakes(section, truth, STROKES)[1] for _, section, truth in hardest]
    before, after = np.mean([(share[0], share[-1]) for share in shares], axis=0)
    report(f"  the ten worst, before and after {STROKES} strokes", f"{before:.1%}, {after:.1%}")


def boundaries_of_grains():
    ratios = []
    for index in range(60):
        case, rng = sintered_case(Stream.TEST, index, 256), np.random.default_rng(index)
        pixels, brighter = render(case, rng)
        section = looked_at(pixels)
        if is_valid(case.top_labels) and outcome(section) == "answered":
            found, step = section.segmentation.statistics, section.segmentation.binning
            classes = np.take(class_of_phase(brighter), case.top_labels)[::step, ::step]
            ratios.append(
                found.pair_chances[0] / SectionStatistics.of_classes(classes).pair_chances[0]
            )
    report(
        "sintered grains: median boundary length over the true", str(np.median(ratios, 0).round(3))
    )


def drawn_non_sections():
    pictures = (non_section(256, np.random.default_rng([Stream.TEST, i])) for i in range(100))
    refused = sum(bool(looked_at(picture).objections) for picture in pictures)
    report("drawn patterns, fractures and noise turned away", f"{refused} of 100")


def painting_speed():
    tile = render(sintered_case(Stream.TEST, 1, 512), np.random.default_rng(0))[0]
    rng = np.random.default_rng(0)
    for rows, columns in ((1024, 1536), (4096, 4096)):
        pixels = np.pad(tile, ((0, rows - 512), (0, columns - 512)), "symmetric")
        started = time.perf_counter()
        section = looked_at(pixels)
        size = f"{columns} × {rows}, binned by {section.segmentation.binning}"
        report(f"mapping {size}", f"{time.perf_counter() - started:.2f} s")
        starts = rng.uniform(0, rows - 50, (STROKES, 2))
        strokes = [Stroke(i % 3, ((x, y), (x + 40, y + 30)), 3) for i, (x, y) in enumerate(starts)]
        seconds = median_seconds(lambda given=([section], [strokes]): paint(*given), 1)
        report(f"  {STROKES} strokes on it", f"{seconds:.2f} s", "5 s")


def public_images(data):
    def grey(path):
        return sofcview.read_image(path).pixels

    resaving("DTU", [grey(path) for path in sorted(data.glob("anodes/dtu/grey_*.tif"))])
    cea = data / "anodes" / "cea"
    sections = [looked_at(grey(cea / f"patch{n}_sem.png")) for n in (1, 2)]
    # Pore, NiO, Ni and YSZ.
    truths = [np.take([0, 1, 1, 2], grey(cea / f"patch{n}_labels.png") // 85) for n in (1, 2)]
    for own, other in ((0, 1), (1, 0)):
        strokes, right = paint_mistakes(sections[own], truths[own], STROKES)
        value = f"{right[0]:.1%}, {right[-1]:.1%}"
        report(f"CEA patch {own + 1}, before and after {STROKES} strokes", value, "80 %, 90 %")
        carried = paint([sections[own], sections[other]], [strokes, []])[1].segmentation.classes
        report("  the other patch, by those strokes", f"{np.mean(carried == truths[other]):.1%}")
    for pattern in ("anodes/*/grey_*", "anodes/*/*_sem.png", "other/*", "patterns/**/*.[pt][ni]*"):
        images = map(sofcview.read_image, data.glob(pattern))
        print(pattern, dict(Counter(outcome(look_at(i, load_model().networks)) for i in images)))


def main(folder, data=None):
    papers = LabImages(Conditions(), folder).simulated(Stream.TEST, 8, 256, SILENT)
    resaving("The paper's images", [case.image for case in papers])
    cases = varied_cases(folder, Stream.TEST, 40, SILENT)
    faulty_images(cases + flat_cases(Stream.TEST, 160, (192, 256, 400)), 3)
    boundaries_of_grains()
    drawn_non_sections()
    if data:
        public_images(data)
    painting_speed()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
