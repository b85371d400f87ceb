from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import picture_of, section

from sofcview import Micrograph, Parameters, predict
from sofcview.inference.posterior import images_to_halve
from sofcview.report.tables import parameter_advice

LABELS = section(400)
FIELD = picture_of(LABELS[:256, :256])


def pooled(*pictures):
    images = [p if isinstance(p, Micrograph) else Micrograph(p, 50.0) for p in pictures]
    return predict(images, brighter="ceramic")


def pore_width(prediction):
    return prediction.volume_fraction["pore"].high - prediction.volume_fraction["pore"].low


def warned(prediction):
    return {notice.name for notice in prediction.warnings}


def as_jpeg(picture):
    Image.fromarray(picture).save(stream := BytesIO(), "jpeg", quality=75)
    return np.asarray(Image.open(stream))


@pytest.mark.parametrize(
    "again",
    [
        FIELD,
        as_jpeg(FIELD),
        np.rot90(FIELD)[::-1],
        picture_of(LABELS[7:263, 4:260], seed=5),
        Micrograph(np.kron(FIELD[40:200, 60:220], np.ones((2, 2))), 25.0),
    ],
    ids=["copy", "jpeg", "turned", "rescanned after drift", "zoomed in"],
)
def test_the_same_field_given_twice_narrows_nothing(again):
    twice = pooled(FIELD, again)
    assert twice.parameters == pooled(FIELD).parameters
    assert "repeated_image" in warned(twice)


def test_an_overlapping_field_counts_for_its_new_part():
    both = pooled(FIELD, picture_of(LABELS[:256, 128:384], seed=1))
    assert "overlapping_image" in warned(both)
    assert both.posterior.images == pytest.approx(1.5, abs=0.03)


def test_as_many_more_fields_as_it_asks_for_halve_the_interval():
    fields = [picture_of(section(160, seed)) for seed in range(12)]
    first = pooled(fields[0])
    more = first.more_images["lambda_z"]
    assert 3 <= more <= 6
    together = pooled(*fields[: 1 + more])
    one, many = (
        np.log(p.parameters["lambda_z"].high / p.parameters["lambda_z"].low)
        for p in (first, together)
    )
    assert many / one == pytest.approx(0.5, abs=0.15)
    assert not warned(pooled(*fields)) & {"repeated_image", "overlapping_image"}


def test_fields_that_disagree_widen_the_interval():
    dense = Parameters.from_fractions(0.1, 0.28, 2.4, 2, 2.6, 2)
    assert pore_width(pooled(FIELD, picture_of(section(seed=1, parameters=dense)))) > 0.15


@given(st.floats(0.01, 1), st.floats(0, 1), st.integers(1, 9))
def test_the_count_is_the_fewest_that_halves(shrinking, fixed, images):
    def share_left(more):
        return (shrinking * images / (images + more) + fixed) / (shrinking + fixed)

    (more,) = images_to_halve(np.array([shrinking]), np.array([fixed]), images)
    if more is None:
        assert share_left(38 * images) > 0.25
    else:
        assert share_left(more) <= 0.2501 and share_left(more - 1) > 0.25


def test_the_advice_names_what_images_cannot_mend():
    advice = parameter_advice({"lambda_y": 4, "p1": 4, "p2": None})
    assert "4 for λY, p1" in advice
    assert "cannot halve those of p2" in advice
