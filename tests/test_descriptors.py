import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.graph import MCP_Geometric
from support import ANODE, outside_data

from sofcview import InputError, Parameters, Phase, Volume, generate, measure, read_volume
from sofcview.descriptors.catalogue import DESCRIPTORS
from sofcview.descriptors.geodesic import geodesic_tortuosity

SIDE = 64
Z, Y, X = np.mgrid[:SIDE, :SIDE, :SIDE] - 31.3
AREA, TPB, TORTUOSITY = "surface_area_per_um", "tpb_per_um2", "geodesic_tortuosity"


def in_voxels(labels, **options):
    return measure(Volume(labels, 1000.0), **options)


def three_sectors(u, v):
    return ((np.arctan2(u, v) + np.pi) * 1.5 / np.pi).astype(int) % 3


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (Z**2 + Y**2 + X**2 < 20**2, 4 * math.pi * 20**2),
        (Y**2 + X**2 < 20**2, 2 * math.pi * 20 * SIDE),
        (Z < 0, SIDE**2),
        (Y + X < 0.2, math.sqrt(2) * SIDE**2),
        (Z + 0.5 * X + 0.3 * Y < 0, math.sqrt(1.34) * SIDE**2),
    ],
    ids=["sphere", "cylinder", "wall", "diagonal wall", "tilted wall"],
)
def test_area_of_exact_shapes(shape, area):
    found = in_voxels(shape, only=[AREA])
    assert found[AREA, "nickel"] * SIDE**3 == pytest.approx(area, rel=0.02)
    assert found[AREA, "pore"] == pytest.approx(found[AREA, "nickel"])
    assert found[AREA, "ceramic"] == 0


def test_mean_chord_of_a_sphere():
    found = in_voxels(Z**2 + Y**2 + X**2 < 20**2)
    assert found["mean_chord_um", "nickel"] == pytest.approx(4 / 3 * 20, rel=0.02)


@pytest.mark.parametrize(
    ("labels", "length"),
    [
        (three_sectors(Y, X), SIDE),
        (three_sectors(Z, X), SIDE),
        (three_sectors(Y - 0.7 * Z, X - 0.6 * Z), SIDE * math.sqrt(1.85)),
        (np.where(Z**2 + Y**2 + X**2 < 20**2, 1, 2 * (Z + 0.3 * X > 0)), 2 * math.pi * 20),
    ],
    ids=["along z", "along y", "slanted", "circle"],
)
def test_tpb_of_exact_shapes(labels, length):
    assert in_voxels(labels, only=[TPB])[TPB] * SIDE**3 == pytest.approx(length, rel=0.02)


@pytest.mark.parametrize(
    ("pore", "nickel", "p1", "p3"), [(0.3, 0.3, 2, 2), (0.2, 0.45, 3, 1.5), (0.45, 0.2, 1.5, 3)]
)
def test_closed_forms_of_the_smooth_model(pore, nickel, p1, p3):
    parameters = Parameters.from_fractions(pore, nickel, p1, 2, p3, 2)
    lambda_y, lambda_z = parameters.lambda_y, parameters.lambda_z
    area_y = 2 * math.sqrt(2) * p3 * math.exp(-(lambda_y**2) / 2) / math.pi
    area_z = 4 * p1 * math.sqrt(lambda_z / math.pi) * math.exp(-lambda_z / 2)
    pore_area = (1 - nickel) * area_y + area_z * pore / (1 - nickel)
    found = measure(generate(parameters, 300, seed=11), only=[AREA, TPB])
    assert found[AREA, "nickel"] == pytest.approx(area_z, rel=0.02)
    assert found[AREA, "pore"] == pytest.approx(pore_area, rel=0.02)
    assert found[TPB] == pytest.approx(math.pi * area_y * area_z / 4, rel=0.05)
    assert parameters.areas_per_um(50)[:2] == pytest.approx((pore_area, area_z))


@given(st.tuples(*[st.integers(2, 20)] * 3), st.sampled_from("zyx"))
def test_straight_channels_have_tortuosity_exactly_one(shape, axis):
    pattern = np.random.default_rng(0).integers(0, 3, shape).take([0], "zyx".index(axis))
    found = in_voxels(np.broadcast_to(pattern, shape), axis=axis)
    for phase in Phase:
        assert found[TORTUOSITY, phase] == (1 if phase in pattern else None)


def test_a_wall_stops_percolation_across_it_only():
    labels = np.zeros((9, 9, 9), int)
    labels[4] = Phase.NICKEL
    assert in_voxels(labels)[TORTUOSITY, "pore"] is None
    assert in_voxels(labels, axis="x")[TORTUOSITY, "pore"] == 1


@given(st.integers(0, 10_000), st.floats(0.08, 0.7))
def test_geodesics_equal_scikit_images(seed, share):
    inside = np.random.default_rng(seed).random((14, 11, 12)) < share
    inside[-1, 0, 0] = True
    outlet = [(13, *point) for point in np.argwhere(inside[-1])]
    paths = MCP_Geometric(np.where(inside, 1.0, np.inf)).find_costs(outlet)[0][0]
    reached = paths[np.isfinite(paths)]
    expected = pytest.approx(reached.mean() / 13, rel=1e-5) if reached.size else None
    assert geodesic_tortuosity(inside.view(np.uint8), 1) == expected


def test_descriptors_scale_with_the_voxel():
    labels = generate(ANODE, 40).labels
    small, large = measure(Volume(labels, 50)), measure(Volume(labels, 100))
    powers = {TPB: -2, "active_tpb_per_um2": -2}
    powers |= {
        key: -1 if key.endswith("per_um") else 1 for key in DESCRIPTORS if key.endswith("_um")
    }
    for (key, phase), value in small.values.items():
        assert large[key, phase] == (value and pytest.approx(value * 2 ** powers.get(key, 0)))


@given(st.permutations(range(3)), st.permutations(range(3)))
def test_area_and_tpb_ignore_orientation_and_label_order(axes, order):
    labels = generate(ANODE, (30, 36, 42)).labels
    found, turned = in_voxels(labels), in_voxels(np.take(order, labels).transpose(axes)[::-1])
    assert turned[TPB] == pytest.approx(found[TPB], rel=0.01)
    for phase in Phase:
        assert turned[AREA, Phase(order[phase])] == pytest.approx(found[AREA, phase], rel=0.005)


@pytest.mark.parametrize("labels", [np.full((3, 3, 3), 3), np.zeros((3, 3)), np.zeros((3, 3, 3))])
def test_arrays_that_are_not_label_volumes_are_refused(labels):
    with pytest.raises(InputError):
        Volume(labels, 50)


def test_real_anode_agrees_with_an_independent_fit_to_its_grey_data():
    labels = {"pore": 0, "ceramic": 128, "nickel": 255}
    volume = read_volume(outside_data("anodes/dtu/labels.tif"), 18.4, labels)
    found = measure(Volume(volume.labels[::2, ::2, ::2], 36.8), only=["volume_fraction", AREA])
    nested = found.nested(float)
    assert list(nested["volume_fraction"].values()) == pytest.approx(
        [0.295, 0.272, 0.434], abs=0.002
    )
    assert list(nested[AREA].values()) == pytest.approx([1.75, 1.54, 1.93], rel=0.1)
