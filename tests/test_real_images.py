"""The faults here are made differently from those that the networks were trained on."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support import picture_of, section

import sofcview
from sofcview import Micrograph, predict
from sofcview.inference.shading import find_shading

LABELS = section(256)
DOWN, ACROSS = np.mgrid[-1:1:256j, -1:1:256j]


def as_jpeg(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=75)
    return np.asarray(Image.open(file))


def stripes(width):
    noise = ndimage.gaussian_filter1d(np.random.default_rng(0).normal(size=256), width)
    return noise / noise.std()


def with_bright_edges(pixels):
    from_pore = ndimage.distance_transform_edt(LABELS != 0)
    return pixels + 60 * (LABELS != 0) * np.exp(-from_pore / 1.5)


FAULTS = {
    "jpeg": as_jpeg,
    "ramp": lambda pixels: pixels * (1 + 0.2 * ACROSS),
    "added ramp": lambda pixels: pixels + 30 * DOWN,
    "vignette": lambda pixels: pixels * (1.2 - 0.2 * (DOWN**2 + ACROSS**2)),
    "curtains": lambda pixels: pixels * (1 + 0.04 * stripes(1.5)),
    "scan lines": lambda pixels: pixels + 6 * stripes(0.3)[:, None],
    "charging": lambda pixels: pixels + 25 * np.exp(-((DOWN - 0.3) ** 2 + ACROSS**2) / 0.02),
    "clipped": lambda pixels: np.clip(pixels, 60, 200),
    "bright edges": with_bright_edges,
}


def fractions(image, **options):
    return [each.value for each in predict(image, **options).volume_fraction.values()]


def fractions_of(pixels):
    return fractions(Micrograph(pixels, 50.0), brighter="ceramic")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_leaves_the_fractions_as_they_were(fault):
    clean = picture_of(LABELS)
    assert fractions_of(FAULTS[fault](clean)) == pytest.approx(fractions_of(clean), abs=0.01)


@pytest.mark.parametrize("fault", ["jpeg", "ramp", "vignette"])
def test_so_it_does_where_shading_is_stronger_than_the_solids_contrast(fault):
    counts = sofcview.read_image(sofcview.SAMPLE_IMAGE).pixels[:256, :256]
    clean = np.round(counts * (255 / counts.max())).astype(np.uint8)
    assert fractions_of(FAULTS[fault](clean)) == pytest.approx(fractions_of(clean), abs=0.01)


def test_solids_of_close_grey_are_parted():
    prediction = predict(Micrograph(picture_of(LABELS, (30, 170, 182)), 50.0), brighter="ceramic")
    assert np.mean(prediction.phase_map() == LABELS) > 0.9


def test_a_side_with_more_pores_is_not_taken_for_shading():
    porous = section(256, 1, sofcview.Parameters.from_fractions(0.6, 0.3, 2.4, 2, 2.6, 2))
    assert find_shading(picture_of(np.hstack([LABELS, porous])), 5) is None
