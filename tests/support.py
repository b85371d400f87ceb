"""Inputs that several test files share."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from sofcview import ImageSetup, Parameters, generate

ROOT = Path(__file__).resolve().parents[1]
BATCH_FACTS = {"setup": ImageSetup(pixel_nm=50), "brighter": "ceramic"}
NEBULA_REFERENCE = ROOT / "tests" / "data" / "nebula_reference"
ANODE = Parameters.from_fractions(0.3, 0.28, 2.4, 2.0, 2.6, 2.0)
needs_torch = pytest.mark.skipif(find_spec("torch") is None, reason="needs the extra 'train'")


def outside_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is public data that is not ours to ship")
    return path


def section(side=256, seed=0, parameters=ANODE):
    return generate(parameters, (1, side, side), 50.0, seed).labels[0]


def picture_of(labels, greys=(30, 140, 200), seed=0):
    """Like a resin-filled section. It does not come from the simulator that trained the model."""
    sharp = np.array(greys, float)[labels]
    noise = np.random.default_rng(seed).normal(0, 6, labels.shape)
    return np.clip(ndimage.gaussian_filter(sharp, 0.7) + noise, 0, 255).astype(np.uint8)


def text_of(pdf):
    if shutil.which("pdftotext") is None:
        pytest.skip("pdftotext is not installed")
    return " ".join(subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8").split())


def rows_by_name(overview):
    return {row.name: row for sample in overview.samples for row in sample.images}
