import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import picture_of, section

from sofcview import InputError, Micrograph, predict
from sofcview.inference.section_statistics import SectionStatistics

LABELS = section(288)
PIXELS = picture_of(LABELS)


def predict_masked(pixels, excluded, **options):
    return predict(Micrograph(pixels, 50.0, excluded=excluded), brighter="ceramic", **options)


def width(estimate):
    return estimate.high - estimate.low


@settings(max_examples=4)
@given(st.integers(0, 287), st.integers(0, 287), st.integers(5, 110), st.sampled_from([1, 4]))
def test_what_lies_under_a_mask_changes_nothing(row, column, radius, zoom):
    rows, columns = np.indices(PIXELS.shape)
    disc = np.hypot(rows - row, columns - column) < radius
    shaded = np.kron(PIXELS * (0.8 + 0.4 * columns / 288), np.ones((zoom, zoom)))
    excluded = np.kron(disc, np.ones((zoom, zoom), bool))
    glaring = np.where(excluded, np.random.default_rng(0).normal(0, 1e4, shaded.shape), shaded)
    first, second = (predict_masked(pixels, excluded) for pixels in (shaded, glaring))
    assert first.parameters == second.parameters
    assert np.array_equal(first.phase_map(), second.phase_map())


def test_nor_does_it_for_the_papers_model():
    excluded = np.zeros(PIXELS.shape, bool)
    excluded[250:, 200:] = True
    first, second = (
        predict_masked(pixels, excluded, model="paper", anyway=True)
        for pixels in (PIXELS, np.where(excluded, 255, PIXELS))
    )
    assert (first.parameters, first.warnings) == (second.parameters, second.warnings)


def test_a_masked_half_counts_as_the_other_half_alone():
    excluded = np.zeros(PIXELS.shape, bool)
    excluded[144:] = True
    masked, cropped = predict_masked(PIXELS, excluded), predict_masked(PIXELS[:144], None)
    assert np.mean(masked.phase_map()[:144] == LABELS[:144]) > 0.95
    for key, estimate in cropped.volume_fraction.items():
        assert masked.volume_fraction[key].value == pytest.approx(estimate.value, abs=0.005)
        assert width(masked.volume_fraction[key]) == pytest.approx(width(estimate), rel=0.1)

    counted, expected = (
        SectionStatistics.of_classes(*given) for given in ((LABELS, excluded), (LABELS[:144],))
    )
    assert counted.pixel_count == expected.pixel_count
    assert counted.pair_chances == pytest.approx(expected.pair_chances)


def test_two_regions_of_one_image_are_two_fields_and_one_region_twice_is_one():
    left = np.indices(PIXELS.shape)[1] < 144

    def warnings(*masks):
        images = [
            Micrograph(PIXELS + index, 50.0, excluded=mask) for index, mask in enumerate(masks)
        ]
        return [notice.name for notice in predict(images, brighter="ceramic").warnings]

    assert warnings(left, ~left) == []
    assert warnings(left, left) == ["repeated_image"]


def test_a_mask_must_leave_enough():
    excluded = np.ones(PIXELS.shape, bool)
    excluded[:60, :60] = False
    with pytest.raises(InputError, match="leave 3600 pixels"):
        predict_masked(PIXELS, excluded)
