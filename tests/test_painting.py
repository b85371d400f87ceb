import numpy as np
import pytest
from scipy import ndimage
from support import picture_of, section

from sofcview import InputError, Micrograph, Parameters, Phase
from sofcview.inference.model_store import load_model
from sofcview.inference.painting import Stroke, paint
from sofcview.inference.prediction import predict_sample
from sofcview.inference.section import look_at

COARSE = Parameters.from_fractions(0.25, 0.4, 1.4, 2, 1.4, 2)


def looked_at(pixels, **facts):
    return look_at(Micrograph(pixels, 50.0, **facts), load_model().networks)


def oxidised(seed):
    """Some of the nickel is nearly as dark as a pore. Gives the image, its labels, and where."""
    labels = section(256, seed, COARSE)
    is_oxide = (labels == 1) & (section(256, seed + 50, COARSE) == 2)
    return (
        looked_at(picture_of(np.where(is_oxide, 3, labels), (30, 160, 210, 65))),
        labels,
        is_oxide,
    )


def dabs(where, painted_class, count):
    """In the middles of the thickest patches."""
    depth, strokes = ndimage.distance_transform_edt(np.pad(where, 1))[1:-1, 1:-1], []
    for _ in range(count):
        y, x = np.unravel_index(depth.argmax(), depth.shape)
        strokes.append(Stroke(painted_class, ((x - 1.0, y + 0.5), (x + 2.0, y + 0.5)), 3))
        depth[max(y - 30, 0) : y + 30, max(x - 30, 0) : x + 30] = 0
    return strokes


def right(found, labels):
    return np.mean(found.segmentation.classes == labels)


def test_strokes_correct_their_image_and_the_samples_others():
    (first, labels, is_oxide), (second, other_labels, _) = oxidised(1), oxidised(2)
    strokes = dabs(is_oxide, 1, 4) + dabs(labels == 0, 0, 2)
    painted, other = paint([first, second], [strokes, []])
    assert right(first, labels) < 0.9 < right(painted, labels)
    assert right(second, other_labels) < 0.9 < right(other, other_labels)

    before, prediction = (
        predict_sample([each], Phase.CERAMIC, load_model()) for each in (first, painted)
    )
    errors = [
        p.volume_fraction["nickel"].value - np.mean(labels == 1) for p in (before, prediction)
    ]
    assert abs(errors[1]) < abs(errors[0]) / 3
    assert "painted" in [notice.name for notice in prediction.warnings]


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_stroke_against_the_greys_changes_its_own_grain_and_little_else(zoom):
    labels = np.kron(section(256, 1, COARSE), np.ones((zoom, zoom), np.uint8))
    before, strokes = looked_at(picture_of(labels)), dabs(labels == 2, 1, 1)
    after = paint([before], [strokes])[0]
    (x, y), changed = (
        strokes[0].points[0],
        after.segmentation.classes != before.segmentation.classes,
    )
    assert (after.segmentation.classes[int(y) - 6 : int(y) + 6, int(x)] == 1).all()
    assert changed.mean() < 0.06


def test_strokes_that_agree_with_the_map_leave_the_numbers():
    labels = section(256, 1, COARSE)
    before = looked_at(picture_of(labels))
    strokes = [stroke for each in range(3) for stroke in dabs(labels == each, each, 2)]
    first, second = (
        predict_sample([each], Phase.CERAMIC, load_model()).parameters
        for each in (before, *paint([before], [strokes]))
    )
    for key, estimate in first.items():
        assert second[key].value == pytest.approx(
            estimate.value, abs=(estimate.high - estimate.low) / 4
        )


def test_strokes_beside_the_image_or_under_a_mask_teach_nothing():
    labels = section(256, 1, COARSE)
    before = looked_at(picture_of(labels), excluded=np.indices(labels.shape)[0] < 40)
    for strokes in ([], [Stroke(0, ((-90, 1e12), (900, 1e12)))], [Stroke(0, ((5, 5), (200, 20)))]):
        assert paint([before], [strokes])[0] is before


@pytest.mark.parametrize(
    "fields", [(3, ((1, 1),)), (0, ()), (0, ((1, np.nan),)), (0, ((1, 1),), 0)]
)
def test_a_senseless_stroke_is_refused(fields):
    with pytest.raises(InputError, match="stroke"):
        Stroke(*fields)
