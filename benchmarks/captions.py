"""How often burnt-in text is found, and how often a clean picture loses pixels.

Usage: captions.py DATA [SEED]. DATA holds the public images that docs/accuracy.md names.
"""

import io
import sys
from collections import defaultdict
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import sofcview
from sofcview.files.marks import find_marks
from sofcview.topology.sample_patterns import pattern_image

TEXTS = {
    "a whole line": "5.00 kV   BSD   WD 8.5 mm   Mag 10.0 kX   12 Mar 2026",
    "a few words": "Sample 14, aged 500 h",
}
FONTS = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf", "DejaVuSerif.ttf")
MEASURED = (
    *("anodes/dtu/grey_*.tif", "anodes/cea/*_sem.png", "patterns/*.tif", "patterns/afm/A_?50.tiff"),
    *("other/*", "vendor/JEOL*.tif", "vendor/Tescan_1.TIF", "vendor/*Zeiss_SEM_1k.tif"),
)


def pictures(data, random):
    greys = [sofcview.read_image(p).analysed for pattern in MEASURED for p in data.glob(pattern)]
    greys += [sofcview.read_image(sofcview.SAMPLE_IMAGE).pixels]
    greys += [pattern_image(512, width, 0.4, int(random.integers(999))) for width in (4, 12)]
    for grey in greys:
        for kind, share in (("plain", 0.05), ("clipped", 8)):
            turned = np.rot90(grey, random.integers(4))
            low, high = np.percentile(turned, (share, 100 - share))
            yield kind, np.clip((turned - low) * 255 / (high - low), 0, 255).astype(np.uint8)


def with_text(picture, text, random):
    image = Image.fromarray(picture.copy())
    font_file = Path(matplotlib.get_data_path(), "fonts", "ttf", random.choice(FONTS))
    size = max(11, round(image.width / random.uniform(24 if len(text) < 30 else 36, 70)))
    font = ImageFont.truetype(font_file, size)
    left = random.uniform(4, max(image.width - font.getlength(text) - 4, 5))
    top = random.uniform(2, 0.1 * image.height)
    top = random.choice([top, image.height - 1.3 * size - top])
    ImageDraw.Draw(image).text((left, top), text, int(random.choice([255, 255, 0])), font)
    return np.asarray(image)


def marks_in(picture, as_jpeg):
    if as_jpeg:
        Image.fromarray(picture).save(stored := io.BytesIO(), "JPEG", quality=80)
        picture = np.asarray(Image.open(stored))
    marks = find_marks(picture, len(picture), None)
    return np.zeros(picture.shape, bool) if marks is None else marks


def main(data, seed="3"):
    random, results = np.random.default_rng(int(seed)), defaultdict(list)
    for kind, picture in pictures(Path(data), random):
        for as_jpeg in (False, True):
            results[f"{kind} pictures without text, left whole"].append(
                not marks_in(picture, as_jpeg).any()
            )
            for name, text in TEXTS.items():
                drawn = with_text(picture, text, random)
                ink = np.abs(drawn - picture.astype(int)) > 16
                covered = marks_in(drawn, as_jpeg)[ink].mean()
                results[f"{name} on a {kind} picture, all covered"].append(covered > 0.98)
    for name, each in results.items():
        print(f"{name}: {sum(each)} of {len(each)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
