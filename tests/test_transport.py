import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve
from support import ANODE

from sofcview import InputError, Measurement, Phase, Volume, generate, measure
from sofcview.core.distances import squared_distances
from sofcview.descriptors.connection import ISOLATED, mark_isolated
from sofcview.descriptors.sizes import ball_radii

TAU, SHARE = "tortuosity_factor", "percolating_share"
random_labels = st.builds(
    lambda seed, shape: (
        np.random.default_rng(seed).choice(3, shape, p=(0.5, 0.35, 0.15)).astype("u1")
    ),
    st.integers(0, 10_000),
    st.tuples(*[st.integers(2, 18)] * 3),
)


def in_voxels(labels, axis="z", only=None):
    return measure(Volume(labels, 1000.0), axis, only)


def spanning(inside):
    clusters, _ = ndimage.label(inside)
    return np.isin(clusters, np.intersect1d(clusters[0], clusters[-1])) & inside


def directly_solved_conductivity(inside):
    numbers = np.cumsum(inside).reshape(inside.shape) - 1
    count, links = inside.sum(), []
    for axis in range(3):
        here, own = np.moveaxis(inside, axis, 0), np.moveaxis(numbers, axis, 0)
        links.append([own[1:][here[1:] & here[:-1]], own[:-1][here[1:] & here[:-1]]])
    first, second = np.hstack(links)
    joined = sparse.coo_array((np.ones(len(first)), (first, second)), (count, count))
    inlet, outlet = (2.0 * np.bincount(numbers[z][inside[z]], minlength=count) for z in (0, -1))
    matrix = sparse.csgraph.laplacian(joined + joined.T) + sparse.diags_array(inlet + outlet)
    return outlet @ spsolve(matrix.tocsc(), inlet) * len(inside) / inside[0].size


@given(random_labels)
def test_spanning_clusters_are_scipys(labels):
    marked = mark_isolated(labels)
    assert np.array_equal(marked % ISOLATED, labels)
    for phase in Phase:
        assert np.array_equal(marked == phase, spanning(labels == phase))


@given(random_labels)
def test_distances_are_scipys(labels):
    inside = ndimage.binary_dilation(labels == 2)
    inside[0, 0, 0] = False
    assert np.allclose(squared_distances(inside), ndimage.distance_transform_edt(inside) ** 2)


@given(random_labels)
def test_conductivity_is_that_of_a_direct_solution(labels):
    inside = spanning(labels == 0)
    expected = directly_solved_conductivity(inside) if inside.any() else 0
    found = in_voxels(labels, only=["effective_conductivity"])
    assert found["effective_conductivity", "pore"] == pytest.approx(expected, rel=2e-3)


def test_a_thread_between_two_wide_bodies_is_solved_too():
    labels = np.zeros((40, 26, 26), np.uint8)
    labels[8:32] = 1
    labels[:, 3, 3] = 0
    found = in_voxels(labels, only=["effective_conductivity"])["effective_conductivity", "pore"]
    assert found == pytest.approx(directly_solved_conductivity(labels == 0), rel=2e-3)


@pytest.mark.parametrize("axis", "zx")
def test_tortuosity_factors_are_taufactors(axis):
    taufactor = pytest.importorskip("taufactor", reason="needs the extra 'peers'")
    labels = generate(ANODE, (40, 44, 48), 70.0).labels
    found = in_voxels(labels, axis, [TAU])
    for phase in Phase:
        inside = np.moveaxis(labels == phase, "zyx".index(axis), 0)
        solver = taufactor.Solver(np.ascontiguousarray(inside, np.uint8), device="cpu")
        solver.solve(verbose=False, conv_crit=1e-3)
        assert found[TAU, phase] == pytest.approx(float(np.ravel(solver.tau)[0]), rel=0.01)


def test_sizes_are_porespys():
    porespy = pytest.importorskip("porespy", reason="needs the extra 'peers'")
    labels = generate(ANODE, 52, 50.0).labels
    inside, inlets = labels == 2, np.zeros(labels.shape, bool)
    inlets[0] = True
    radii, sizes = ball_radii(mark_isolated(labels), 2), np.arange(8, 0, -1)
    covering = porespy.filters.local_thickness(inside, method="dt", sizes=sizes)[inside]
    intruded = porespy.filters.porosimetry(inside, inlets=inlets, method="dt", sizes=sizes)
    for own, theirs in ((radii.covering, covering), (radii.intruded, intruded[spanning(inside)])):
        # PoreSpy tries whole radii alone, and the rest cover a little more.
        for radius in sizes:
            assert (
                np.mean(theirs >= radius) - 0.01
                <= np.mean(own >= radius)
                <= np.mean(theirs >= radius) + 0.06
            )


@given(st.tuples(*[st.integers(2, 20)] * 3), st.sampled_from("zyx"))
def test_straight_channels_hinder_nothing(shape, axis):
    pattern = np.random.default_rng(0).integers(0, 3, shape).take([0], "zyx".index(axis))
    found = in_voxels(np.broadcast_to(pattern, shape), axis)
    for phase in set(map(Phase, pattern.flat)):
        assert found[TAU, phase] == found[SHARE, phase] == found["constrictivity", phase] == 1
    assert found["active_tpb_per_um2"] == found["tpb_per_um2"]


def test_a_full_box_conducts_fully():
    found = in_voxels(np.zeros((5, 6, 7), int))
    assert found[TAU, "pore"] == found["m_factor", "pore"] == 1
    assert found["median_radius_um", "pore"] is found[SHARE, "nickel"] is None


def test_a_wall_blocks_one_axis_and_leaves_no_odd_number(tmp_path, cli):
    labels = np.zeros((9, 9, 9), np.uint8)
    labels[4] = 127
    np.save(path := tmp_path / "wall.npy", labels)
    _, across, _ = cli("measure", path, "--voxel-nm", 50, "--distributions", tmp_path / "d.csv")
    assert across[TAU]["pore"] is None
    assert across["m_factor"]["pore"] == across[SHARE]["pore"] == 0
    assert "nan" not in (tmp_path / "d.csv").read_text("utf-8-sig")
    assert cli("measure", path, "--voxel-nm", 50, "--axis", "x")[1][TAU]["pore"] == 1


def test_an_edge_is_no_connection():
    labels = np.zeros((6, 4, 4), int)
    labels[:3, 1, 1] = labels[3:, 2, 1] = 1
    found = in_voxels(labels)
    assert found[SHARE, "nickel"] == 0
    assert found[TAU, "nickel"] is found["geodesic_tortuosity", "nickel"] is None


def test_balls_on_a_string_have_their_radii():
    z, y, x = np.mgrid[:100, :36, :36] - 17.3
    across = y**2 + x**2
    labels = (across < 5**2) | (across + (z - 8) ** 2 < 14**2) | (across + (z - 52) ** 2 < 14**2)
    found = in_voxels(labels)
    assert found["median_radius_um", "nickel"] == pytest.approx(14, abs=0.6)
    assert found["bottleneck_radius_um", "nickel"] == pytest.approx(5, abs=0.4)
    beta = found["constrictivity", "nickel"]
    assert beta == pytest.approx((5 / 14) ** 2, rel=0.12)
    assert found["m_factor", "nickel"] == pytest.approx(labels.mean() ** 1.15 * beta**0.37)


def test_an_island_has_interfaces_and_tpb_but_none_connected():
    z, y, x = np.mgrid[:64, :64, :64] - 31.3
    labels = np.where(z**2 + (y - 8) ** 2 + x**2 < 14**2, 1, 2 * (x > 0))
    labels[(y + 20) ** 2 + x**2 < 7**2] = 1
    found = {key: (value or 0) * 64**3 for key, value in in_voxels(labels).flat().items()}
    rod, island = math.pi * 7 * 64, 2 * math.pi * 14**2
    assert found["interface_area_per_um.pore_nickel"] == pytest.approx(rod + island, rel=0.04)
    assert found["connected_interface_area_per_um.pore_nickel"] == pytest.approx(rod, rel=0.1)
    flat = 64 * 50 - math.pi * 14**2
    assert found["connected_interface_area_per_um.pore_ceramic"] == pytest.approx(flat, rel=0.06)
    assert found["tpb_per_um2"] == pytest.approx(128 + 2 * math.pi * 14, rel=0.02)
    assert found["active_tpb_per_um2"] == pytest.approx(128, rel=0.01)


def test_chords_and_two_point_function_of_layers():
    labels = np.broadcast_to((np.arange(240) // 8 % 2)[:, None, None], (240, 3, 3))
    curves = {each.key: each for each in Measurement(Volume(labels, 1000.0)).distributions()}
    x, pore = curves["two_point"].x_um, curves["two_point"].values[0]
    assert pore[x < 7] == pytest.approx(0.5 - x[x < 7] / 16, abs=0.01)
    longer = curves["chord_length"].values[0]
    assert longer[x < 7.4] == pytest.approx(1) and longer[x > 8.6] == pytest.approx(0)


def test_a_job_too_large_for_the_memory_is_refused_before_it_starts(monkeypatch):
    memory = type("Memory", (), {"available": 1000})
    monkeypatch.setattr("psutil.virtual_memory", lambda: memory)
    with pytest.raises(InputError, match="GB of memory"):
        in_voxels(np.zeros((20, 20, 20), int), only=[TAU])
