from dataclasses import astuple

import numpy as np
import pytest
from scipy import ndimage
from support import outside_data, picture_of, section

import sofcview
from sofcview import Micrograph, Parameters, UnsuitableImageError, predict

LABELS = section(256)
NOISE = np.random.default_rng(0).normal(size=LABELS.shape)


def predict_array(pixels, anyway=False, **facts):
    return predict(Micrograph(pixels, 50.0, **facts), brighter="ceramic", anyway=anyway)


def names(prediction):
    return [notice.name for notice in prediction.warnings]


def anode(p_per_um):
    return section(256, 3, Parameters.from_fractions(0.3, 0.3, p_per_um, 2, p_per_um, 2))


def fracture():
    """A rough surface that is lit from one side, and darker in its hollows."""
    heights = ndimage.gaussian_filter(NOISE, 5)
    slope = np.gradient(heights, axis=1)
    return heights / heights.std() + slope / slope.std() + 0.1 * NOISE[::-1]


def beside(phase, rows):
    return picture_of(np.vstack([LABELS, np.full((rows, 256), phase)]))


UNSUITABLE = {
    "no_grains": lambda: NOISE,
    "grains_too_small": lambda: picture_of(anode(14)[::2, ::2]),
    "too_few_grains": lambda: picture_of(anode(0.25)),
    "not_a_section": fracture,
    "missing_phase": lambda: picture_of(LABELS, (30, 170, 170)),
    "edge_band": lambda: beside(sofcview.Phase.CERAMIC, 50),
}


@pytest.mark.parametrize("name", UNSUITABLE)
def test_an_unsuitable_image_gives_numbers_only_on_insisting(name):
    pixels = UNSUITABLE[name]()
    with pytest.raises(UnsuitableImageError) as refusal:
        predict_array(pixels)
    prediction = predict_array(pixels, anyway=True)
    assert (prediction.warnings[0].name, prediction.warnings[0].message) == (
        name,
        str(refusal.value),
    )
    assert np.isfinite(astuple(prediction.volume_fraction["pore"])).all()


@pytest.mark.parametrize(("phase", "kind"), [(2, "electrolyte"), (0, "resin")])
def test_a_band_is_named_and_a_mask_over_it_is_enough(phase, kind):
    pixels = np.rot90(beside(phase, 60))
    with pytest.raises(UnsuitableImageError, match=f"{kind}.*right edge"):
        predict_array(pixels)
    masked = predict_array(pixels, excluded=np.indices(pixels.shape)[1] >= 256)
    assert masked.volume_fraction["pore"].value == pytest.approx(np.mean(LABELS == 0), abs=0.01)


@pytest.mark.parametrize(
    "name",
    [
        "other/network_top_view.png",
        "other/battery_section.tif",
        "patterns/magnetic_labyrinth.png",
        "patterns/afm/A_300.tiff",
    ],
)
def test_public_images_that_are_no_anode_are_turned_away(name):
    with pytest.raises(UnsuitableImageError):
        predict(outside_data(name), pixel_nm=50, brighter="ceramic")


@pytest.mark.parametrize("name", ["patch1", "patch2", "wide1"])
def test_public_anodes_are_not(name):
    path = outside_data(f"anodes/cea/{name}_sem.png")
    assert not predict(path, pixel_nm=50, brighter="ceramic").pores_only


@pytest.mark.parametrize(("greys", "anyway"), [((30, 170, 174), False), ((30, 170, 170), True)])
def test_solids_that_look_alike_leave_the_pore_results_alone(greys, anyway):
    prediction = predict_array(picture_of(LABELS, greys), anyway)
    assert "pores_only" in names(prediction)
    pore, *solids = prediction.volume_fraction.values()
    assert pore.value == pytest.approx(np.mean(LABELS == 0), abs=0.01)
    assert pore.low < 0.3 < pore.high < pore.low + 0.15
    assert {*solids, *prediction.parameters.values()} == {None}
    assert len(np.unique(prediction.phase_map())) == 2


def test_another_detector_is_answered_with_a_warning():
    pixels = picture_of(LABELS)
    assert names(predict_array(pixels, detector="InLens", is_backscatter=False)) == [
        "not_backscatter"
    ]
    assert names(predict_array(pixels, detector="BSD", is_backscatter=True)) == []
