from dataclasses import astuple

import numpy as np
import pytest
from support import picture_of, section

import sofcview
from sofcview import InputError, Micrograph, Specimen, UnsuitableImageError, predict
from sofcview.inference import paper_io

# What docs/architecture.md makes the sample from.
SAMPLE = sofcview.Parameters.from_fractions(0.33, 0.3, 1.4, 1.95, 1.6, 1.9)


def test_cutouts_and_greys_are_those_of_the_papers_section_4():
    rng = np.random.default_rng(0)
    corners = np.array([paper_io.draw_corner((400, 400), rng) for _ in range(2000)])
    assert (corners.min(), corners.max()) == (5, 138)
    cutout = paper_io.cutout_input(paper_io.grey_levels(rng.random((256, 256)) * 900 + 7), (0, 0))
    assert (cutout.min(), cutout.max(), len(np.unique(cutout))) == (-0.5, 0.5, 256)


def test_the_answer_is_the_mean_of_eight_cutouts_and_near_the_truth():
    prediction = predict(sofcview.SAMPLE_IMAGE, model="paper")
    answers = np.array([astuple(answer) for answer in prediction.cutout_answers()])
    found = astuple(prediction.posterior.parameters)
    assert len(answers) == 8
    assert found == pytest.approx(answers.mean(axis=0), abs=0.01)
    assert found == pytest.approx(astuple(SAMPLE), abs=0.35)


def test_finer_pixels_are_resampled_to_50_nm():
    image = sofcview.read_image(sofcview.SAMPLE_IMAGE)
    finer = Micrograph(np.kron(image.pixels, np.ones((2, 2))), 25.0)
    found = predict(finer, brighter="ceramic", model="paper").posterior.parameters
    assert astuple(found) == pytest.approx(
        astuple(predict(image, model="paper").posterior.parameters)
    )


def test_it_turns_away_what_it_was_not_made_for():
    with pytest.raises(InputError, match="too small"):
        predict(sofcview.SAMPLE_IMAGE, pixel_nm=30, model="paper", anyway=True)
    with pytest.raises(UnsuitableImageError, match="brighter than the nickel"):
        predict(sofcview.SAMPLE_IMAGE, brighter="nickel", model="paper")
    volume = sofcview.generate(SAMPLE, (8, 272, 272))
    filled = sofcview.simulate(volume, specimen=Specimen(pore_filling=sofcview.RESIN))
    for image in (filled, Micrograph(picture_of(section(300)), 50.0)):
        with pytest.raises(UnsuitableImageError, match="look filled"):
            predict(image, brighter="ceramic", model="paper")
    insisted = predict(filled, model="paper", anyway=True)
    assert "filled_pores" in [notice.name for notice in insisted.warnings]
