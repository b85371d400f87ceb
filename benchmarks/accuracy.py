"""The default model on anodes and microscopes far from the paper's, which `evaluate` covers.

Usage: accuracy.py FOLDER. The images are kept in FOLDER, so a stopped run carries on.
"""

import sys
from pathlib import Path

import numpy as np
from timing import report

import sofcview
from sofcview.core.progress import SILENT
from sofcview.training.appearance import render
from sofcview.training.streams import Stream
from sofcview.training.varied_cases import varied_cases

CASES, LOOKS = 40, 3


def main(folder):
    right, inside, refused, pores_only = [], [], 0, 0
    for index, case in enumerate(varied_cases(folder, Stream.TEST, CASES, SILENT)):
        rng = np.random.default_rng(index)
        for pixels, brighter in (render(case, rng) for _ in range(LOOKS)):
            image = sofcview.Micrograph(pixels, float(case.pixel_nm), brighter=brighter)
            try:
                prediction = sofcview.predict(image)
            except sofcview.UnsuitableImageError:
                refused += 1
                continue
            if prediction.pores_only:
                pores_only += 1
                continue
            right.append(np.mean(prediction.phase_map() == case.top_labels))
            pairs = zip(prediction.parameters.values(), case.parameters, strict=True)
            inside.append([estimate.low <= value <= estimate.high for estimate, value in pairs])
    report("images; turned away; pores only", f"{CASES * LOOKS}; {refused}; {pores_only}")
    report("pixels right: median, worst", f"{np.median(right):.1%}, {min(right):.1%}")
    report("parameters inside their 90 % intervals", f"{np.mean(inside):.0%}")
    report("  each", str(np.mean(inside, axis=0).round(2)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
