"""Errors and interval coverage on simulated cases that were not used to train or calibrate.

Usage: accuracy.py FOLDER. The images are kept in FOLDER, so a stopped run carries on.
"""

import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
from timing import report

import sofcview
from sofcview import Micrograph, Parameters
from sofcview.core.progress import SILENT
from sofcview.inference.reconstruction import reconstruct_sample
from sofcview.training.appearance import render
from sofcview.training.cases import SPLITS, Case, paper_case, stored_cases

PAPER_CASES, VARIED_CASES, DESCRIPTOR_CASES = 24, 40, 24
# The paper's mean absolute errors, with p per µm, and those of the two thresholds exchanged.
PAPER_ERRORS = np.array([0.0804, 0.1345, 0.1032, 0.0394, 0.1096, 0.0346])


def paper_cases(folder):
    for index in range(PAPER_CASES):
        path = folder / f"paper-{index}.npz"
        if not path.exists():
            paper_case(np.random.default_rng([SPLITS["test"], 1, index]), 400).save(path)
        case = Case.load(path)
        yield case, case.counts.sum(axis=0), "ceramic"


def varied_cases(folder):
    for index, case in enumerate(stored_cases(folder, "test", VARIED_CASES, SILENT)):
        yield case, *render(case, np.random.default_rng(index))


def evaluate(name, cases, descriptor_cases=0):
    right, errors, inside, descriptors_inside, descriptor_errors, refused = [], [], [], [], [], 0
    for case, pixels, brighter in cases:
        try:
            prediction = sofcview.predict(
                Micrograph(pixels, float(case.pixel_nm)), brighter=brighter
            )
        except sofcview.UnsuitableImageError:
            refused += 1
            continue
        truth = Parameters(*case.parameters)
        pairs = list(zip(prediction.parameters.values(), asdict(truth).values(), strict=True))
        right.append(np.mean(prediction.phase_map() == case.top_labels))
        errors.append([abs(estimate.value - value) for estimate, value in pairs])
        inside.append([estimate.low <= value <= estimate.high for estimate, value in pairs])
        if len(right) <= descriptor_cases:
            found = reconstruct_sample(prediction)
            true = sofcview.measure(sofcview.generate(truth, 400, found.measured_voxel_nm, seed=1))
            both = [(found.descriptors[key], value) for key, value in true.values.items()]
            descriptors_inside += [e.low <= v <= e.high for e, v in both if e and v]
            descriptor_errors += [abs(e.value / v - 1) for e, v in both if e and v]
    print(f"{name}: {len(right)} images, and {refused} turned away")
    report("  pixels right: median, worst", f"{np.median(right):.1%}, {min(right):.1%}")
    report("  parameters inside their 90 % intervals", f"{np.mean(inside):.0%}")
    report("  each", str(np.mean(inside, axis=0).round(2)))
    if descriptor_cases:
        ratios = np.mean(errors, axis=0) / PAPER_ERRORS
        report("  errors over the paper's", str(ratios.round(2)))
        report("  their geometric mean", f"{np.exp(np.log(ratios).mean()):.2f}")
        report("  descriptors inside their 90 % intervals", f"{np.mean(descriptors_inside):.0%}")
        report("  their median relative error", f"{np.median(descriptor_errors):.1%}")


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    evaluate("Varied anodes and microscopes", varied_cases(folder))
    evaluate("The paper's conditions, 400 x 400", paper_cases(folder), DESCRIPTOR_CASES)
