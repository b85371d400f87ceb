from dataclasses import asdict, astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import ANODE, NEBULA_REFERENCE, outside_data, picture_of, section

import sofcview
from sofcview import InputError, Micrograph, Parameters, Phase, predict
from sofcview.descriptors.measure import phase_fractions
from sofcview.inference.cutouts import draw_cutouts
from sofcview.inference.parameter_fit import fit_parameters, rescaled, to_parameters
from sofcview.inference.section_statistics import SectionStatistics


def predict_array(pixels, pixel_nm=50.0, brighter="ceramic", **options):
    return predict(Micrograph(pixels, pixel_nm), brighter=brighter, **options)


def values(estimates):
    return [estimate.value for estimate in estimates.values()]


@pytest.mark.parametrize("covariances", [(2, 2, 3, 1.6), (5, 1.3, 1.5, 1.9)])
def test_a_large_perfect_section_gives_back_its_parameters(covariances):
    truth = Parameters.from_fractions(0.25, 0.35, *covariances)
    statistics = SectionStatistics.of_classes(section(2000, parameters=truth))
    found = to_parameters(rescaled(fit_parameters(statistics, Phase.CERAMIC), 0.05))
    assert astuple(found) == pytest.approx(astuple(truth), rel=0.03, abs=0.03)


@given(st.integers(128, 2500), st.integers(128, 2500), st.integers(0, 99))
def test_cutouts_stay_inside_and_cover_every_pixel(rows, columns, seed):
    covered = np.zeros((rows, columns), bool)
    cutouts = draw_cutouts((rows, columns), 3, seed)
    for cutout in cutouts:
        assert covered[cutout.window].shape == (cutout.side, cutout.side)
        covered[cutout.window] = True
    assert covered.all()
    assert len(cutouts) >= 8
    assert {cutout.member for cutout in cutouts} == {0, 1, 2}


def test_phase_map_of_nebulas_image():
    reference = np.load(NEBULA_REFERENCE / "three_phase_64.npz")
    counts, labels = (
        np.pad(a, 96, "symmetric") for a in (reference["counts"], reference["labels"][0])
    )
    assert np.mean(predict_array(counts).phase_map() == labels) > 0.95


def test_fractions_of_a_measured_image():
    path = outside_data("anodes/dtu/grey_0250.tif")
    values_of = {"pore": 0, "ceramic": 128, "nickel": 255}
    labels = sofcview.read_volume(path.with_name("labels.tif"), 18.4, values_of).labels[249]
    prediction = predict(path, pixel_nm=18.4, brighter="nickel")
    assert values(prediction.volume_fraction) == pytest.approx(phase_fractions(labels), abs=0.02)


@pytest.mark.parametrize(
    ("greys", "brighter"), [((30, 140, 200), "ceramic"), ((30, 200, 140), "nickel")]
)
def test_either_solid_may_be_the_brighter(greys, brighter):
    labels = section(300)
    prediction = predict_array(picture_of(labels, greys), brighter=brighter)
    assert np.mean(prediction.phase_map() == labels) > 0.95
    assert values(prediction.volume_fraction) == pytest.approx(phase_fractions(labels), abs=0.01)


@pytest.mark.parametrize("pixel_nm", [10, 100])
def test_fine_and_coarse_pixels_give_the_same_anode(pixel_nm):
    side = round(14_000 / pixel_nm)
    labels = sofcview.generate(ANODE, (1, side, side + 13), pixel_nm).labels[0]
    prediction = predict_array(picture_of(labels), pixel_nm)
    assert prediction.phase_map().shape == labels.shape
    assert np.mean(prediction.phase_map() == labels) > 0.9
    found = prediction.posterior.parameters
    assert (found.p1, found.p3) == pytest.approx((ANODE.p1, ANODE.p3), rel=0.15)


@pytest.mark.parametrize(
    ("anode", "side", "outside"),
    [
        ((0.3, 0.3, 0.3, 2, 0.35, 1.9), 1600, ("p1", "p3")),
        ((0.3, 0.3, 6, 2, 5.5, 2), 300, ("p1", "p3")),
        ((0.3, 0.3, 1.2, 1.1, 1.5, 1.1), 400, ("p2", "p4")),
        ((0.05, 0.06, 3, 2, 3, 2), 500, ("lambda_y", "lambda_z")),
    ],
    ids=["coarse", "fine", "rough", "sparse"],
)
def test_the_papers_ranges_do_not_clip_the_answer(anode, side, outside):
    truth = Parameters.from_fractions(*anode)
    found = predict_array(picture_of(section(side, parameters=truth))).parameters
    # The picture's blur hides fine detail, but not that it is past the paper's 3 and 1.6.
    tolerance = {"abs": 0.3} if "p2" in outside else {"rel": 0.15}
    for key in outside:
        assert found[key].value == pytest.approx(getattr(truth, key), **tolerance)


def test_intervals_hold_on_pictures_from_another_source():
    inside = []
    for seed in range(30):
        prediction = predict_array(picture_of(section(192, seed), seed=seed))
        truth = asdict(ANODE)
        inside += [e.low <= truth[key] <= e.high for key, e in prediction.parameters.items()]
    assert np.mean(inside) > 0.8


def test_brightness_contrast_and_depth_change_nothing():
    grey = picture_of(section())
    expected = values(predict_array(grey).parameters)
    for same in (grey.astype(np.uint16) * 257, grey * 1e-9 - 3e-8, (grey - 128.0).astype(np.int8)):
        assert values(predict_array(same).parameters) == pytest.approx(expected, abs=2e-3)


def test_the_seed_decides_the_cutouts():
    grey = picture_of(section())
    first, again, other = (predict_array(grey, seed=seed) for seed in (1, 1, 2))
    assert first.parameters == again.parameters
    assert first.cutout_answers() != other.cutout_answers()
    assert values(first.volume_fraction) == pytest.approx(values(other.volume_fraction), abs=0.005)


def test_a_segmented_section_skips_the_networks(tmp_path):
    labels = section()
    Image.fromarray(np.array([9, 255, 128], np.uint8)[labels]).save(path := tmp_path / "s.png")
    prediction = predict(path, pixel_nm=50, labels={"pore": 9, "nickel": 255, "ceramic": 128})
    assert np.array_equal(prediction.phase_map(), labels)
    assert values(prediction.volume_fraction) == pytest.approx(phase_fractions(labels))


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.full((200, 200), 7), {}, "blank"),
        (picture_of(section(127)), {}, "too small"),
        (picture_of(section(128)), {"pixel_nm": None}, "pixel size"),
        (picture_of(section(128)), {"brighter": None}, "never guessed"),
    ],
)
def test_nothing_is_assumed(pixels, options, cause):
    with pytest.raises(InputError, match=cause):
        predict_array(pixels, **options)
