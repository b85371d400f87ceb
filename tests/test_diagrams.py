import subprocess
import sys

import numpy as np
import pytest
from drawings import BINARY, grid, picture, stripes, zoo
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from support import outside_data

from sofcview import Cancelled, Preparation, Progress, Region, TopologySettings, analyse_topology
from sofcview.topology import homcloud_engine
from sofcview.topology.diagrams import diagrams_of
from sofcview.topology.distance import distance_between_pixels, distance_to_boundary
from sofcview.topology.sample_patterns import pattern_image

needs_homcloud = pytest.mark.skipif(
    not homcloud_engine.is_installed(), reason="HomCloud is not installed"
)


@st.composite
def phases(draw):
    shape = draw(st.tuples(st.integers(8, 40), st.integers(8, 40)))
    noise = np.random.default_rng(draw(st.integers(0, 9999))).random(shape)
    field = ndimage.gaussian_filter(noise, draw(st.sampled_from([0, 0.7, 2])))
    return field < np.quantile(field, draw(st.floats(0.15, 0.85)))


def pairs(analysis, degree):
    return sorted(map(tuple, analysis.diagrams[degree].finite_pairs.round(9)))


@given(phases())
def test_the_distance_is_scipys(drawn):
    expected = ndimage.distance_transform_edt(~drawn) - ndimage.distance_transform_edt(drawn)
    assert np.array_equal(distance_between_pixels(np.where(drawn, -1.0, 1.0), None), expected)


def test_a_grey_boundary_is_placed_between_pixels():
    exact = abs(grid((80, 90))) - 20.4
    found = distance_to_boundary(exact.astype(np.float32), None)
    away = (abs(exact) > 2) & (exact > -17)
    assert abs(found - exact)[away].max() < 0.15
    assert np.array_equal(found < 0, exact < 0)


@needs_homcloud
@given(phases())
def test_pairs_equal_homclouds(drawn):
    from homcloud.interface import PDList, distance_transform

    expected = PDList.from_bitmap_levelset(distance_transform(drawn, True, "euclidean"))
    analysis = analyse_topology(picture(drawn), 0.5, settings=BINARY)
    for degree in (0, 1):
        theirs = np.column_stack([expected[degree].births, expected[degree].deaths]) * 0.5
        assert pairs(analysis, degree) == sorted(map(tuple, theirs.round(9)))


@needs_homcloud
@pytest.mark.parametrize("name", ["magnetic_labyrinth.png", "afm/A_50.tiff", None])
def test_the_engines_agree_on_real_patterns_and_under_a_mask(name):
    image = outside_data(f"patterns/{name}") if name else pattern_image(120, 6, 0.3, 0)
    region = None if name else Region(mask=abs(grid((120, 120)) - 10) < 15)
    ours, theirs = (
        analyse_topology(image, 2, settings=TopologySettings(engine=engine), region=region)
        for engine in ("builtin", "homcloud")
    )
    for degree in (0, 1):
        assert pairs(ours, degree) == pairs(theirs, degree) != []
    assert ours.features.values == pytest.approx(theirs.features.values, rel=0.01)


@given(phases(), st.integers(2, 40), st.booleans())
def test_pairs_equal_cripsers_among_ties_and_under_a_mask(drawn, levels, is_masked):
    depths = np.random.default_rng(levels).integers(1, levels, drawn.shape)
    distance_px = np.where(drawn, -1.0, 1.0) * depths
    valid = abs(grid(drawn.shape)) > 2 if is_masked else None
    ours, theirs = (diagrams_of(distance_px, valid, 1, name) for name in ("builtin", "cripser"))
    for found, expected in zip(ours, theirs, strict=True):
        assert sorted(found.finite_pairs.tolist()) == sorted(expected.finite_pairs.tolist())
        places = found.deaths if found.degree else found.births
        assert np.array_equal(distance_px[found.rows, found.columns], places)


def test_a_large_images_pairs_equal_cripsers():
    image = pattern_image(600, 7, 0.3, 0)
    ours, theirs = (
        analyse_topology(image, settings=TopologySettings(engine=name))
        for name in ("builtin", "cripser")
    )
    for degree in (0, 1):
        assert pairs(ours, degree) == pairs(theirs, degree) != []


@needs_homcloud
def test_cancel_ends_homcloud():
    (progress := Progress()).cancelled.set()
    with pytest.raises(Cancelled):
        diagrams_of(np.random.default_rng(0).random((50, 50)), None, 1, "homcloud", progress)


@given(phases())
def test_counts_are_those_of_connected_components(drawn):
    values = analyse_topology(picture(drawn), settings=BINARY).features.values
    assert values["domains"] == ndimage.label(drawn)[1]
    assert (
        values["rings"]
        == ndimage.label(np.pad(~drawn, 1, constant_values=True), np.ones((3, 3)))[1] - 1
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_grey_images_counts_are_those_of_its_binarisation(seed):
    rough = ndimage.gaussian_filter(np.random.default_rng(seed).random((300, 300)), 1 + seed / 2)
    analysis = analyse_topology(rough, settings=TopologySettings(Preparation(denoise=0.3)))
    dark, values = analysis.pattern.level < 0, analysis.features.values
    gaps = np.pad(~dark, 1, constant_values=True)
    assert values["domains"] == ndimage.label(dark)[1]
    assert values["rings"] == ndimage.label(gaps, np.ones((3, 3)))[1] - 1


@given(phases())
def test_quarter_turns_and_memory_order_change_no_pair(drawn):
    upright = analyse_topology(picture(drawn), settings=BINARY)
    for turned in (np.rot90(drawn), drawn.T, np.asfortranarray(drawn)):
        other = analyse_topology(picture(turned), settings=BINARY)
        assert [pairs(other, degree) for degree in (0, 1)] == [pairs(upright, d) for d in (0, 1)]


@pytest.mark.parametrize("turn", [np.asarray, np.transpose, np.rot90, np.asfortranarray])
def test_a_clicked_ring_is_highlighted_however_the_array_lies(turn):
    radius = turn(abs(grid((60, 130)) - 35))
    ring = (radius > 12) & (radius < 18)
    analysis = analyse_topology(picture(ring), settings=BINARY)
    clicked = analysis.pairs_at(1, *np.argwhere(ring)[40]) & analysis.pairs_of("rings")
    painting = analysis.paint(1, clicked)
    assert (painting[radius < 11] == 2).all()
    assert not painting[radius > 19].any()


@given(phases(), st.integers(0, 999))
def test_a_mask_adds_no_domain_and_no_ring(drawn, seed):
    centre = complex(*np.random.default_rng(seed).uniform(-5, 5, 2))
    mask = abs(grid(drawn.shape) - centre) < 2.5
    if (~mask).sum() >= 64 and drawn[~mask].any() and not drawn[~mask].all():
        whole, masked = (
            analyse_topology(picture(drawn), settings=BINARY, region=Region(mask=m)).features.values
            for m in (None, mask)
        )
        assert 1 <= masked["domains"] <= whole["domains"]
        assert masked["rings"] <= whole["rings"]


@pytest.mark.parametrize("settings", [BINARY, TopologySettings()])
def test_a_masks_edge_makes_no_features(settings):
    z = grid((200, 200))
    mask = (abs(z - 20) < 25) | ((abs(z.real + 60) < 9) & (abs(z.imag) < 70))
    clean = picture(stripes(8, 16, 30))
    dirty = np.where(mask, np.random.default_rng(0).integers(256, size=mask.shape), clean)
    whole = analyse_topology(clean, settings=settings).features
    masked = analyse_topology(dirty, settings=settings, region=Region(mask=mask)).features
    assert [masked.values[key] for key in ("rings", "arcs", "narrow_domains")] == [0, 0, 0]
    assert masked.values["domains"] <= whole.values["domains"]
    assert masked.values["width"] == pytest.approx(8, rel=0.05)
    assert masked.densities["length"] == pytest.approx(whole.densities["length"], rel=0.05)


def test_a_ring_that_the_mask_cuts_does_not_become_an_arc():
    z = grid((80, 120))
    hole = (abs(z - 15) < 12) | (abs(z + 12) < 8) | ((abs(z.real) < 10) & (abs(z.imag) < 2))
    drawn = ndimage.binary_dilation(hole, iterations=6) & ~hole
    whole, masked = (
        analyse_topology(picture(drawn), settings=BINARY, region=Region(mask=m)).features.values
        for m in (None, abs(z + 22) < 6)
    )
    assert (whole["rings"], whole["arcs"]) == (1, 1)
    assert masked["rings"] == 0
    assert masked["arcs"] <= 1


def test_each_domains_pair_paints_that_domain_and_its_pixels_find_the_pair():
    drawn = zoo()
    analysis, (labels, count) = (
        analyse_topology(picture(drawn), settings=BINARY),
        ndimage.label(drawn),
    )
    zeroth, domains = analysis.diagrams[0], np.flatnonzero(analysis.pairs_of("domains"))
    assert len(domains) == count == 5
    for index in domains:
        domain = labels == labels[zeroth.rows[index], zeroth.columns[index]]
        assert np.array_equal(analysis.paint(0, np.arange(len(zeroth)) == index) == 1, domain)
        for row, column in np.argwhere(domain)[::40]:
            found = analysis.pairs_at(0, row, column) & analysis.pairs_of("domains")
            assert np.flatnonzero(found).tolist() == [index]


@pytest.mark.parametrize(
    "kind, centres", [("rings", (-55 - 50j, 45 - 45j)), ("arcs", (-50 + 45j,))]
)
def test_rings_and_arcs_are_painted_where_they_were_drawn(kind, centres):
    drawn, z = zoo(), grid((260, 300))
    analysis = analyse_topology(picture(drawn), settings=BINARY)
    chosen = analysis.pairs_of(kind) & (analysis.diagrams[1].deaths < 23)
    painting = analysis.paint(1, chosen)
    distance = np.min([abs(z - centre) for centre in centres], axis=0)
    assert (painting[distance < 14] == 2).all()
    assert not painting[distance > 35].any()
    assert (painting[drawn & (distance < 33)] == 1).mean() > 0.95
    row, column = np.argwhere(drawn & (distance < 24))[0]
    assert (analysis.pairs_at(1, row, column) & chosen).sum() == 1
    assert not analysis.pairs_at(1, 2, 2).any()


def test_the_disorder_map_is_high_over_the_maze():
    image = np.hstack(
        [pattern_image(200, 7, 0.1, 0), 70 + picture(stripes(7, 14, 20)) // 255 * 100]
    )
    analysis = analyse_topology(image)
    density = analysis.disorder_map()
    third = density.shape[1] // 3
    assert density[:, :third].mean() > 10 * density[:, -third:].mean()
    assert density.mean() * image.size / 1e6 == pytest.approx(
        analysis.features.values["small_arcs"], rel=0.15
    )


def test_diagrams_load_neither_torch_nor_homcloud_nor_qt():
    script = (
        "import sys, numpy, sofcview; sofcview.analyse_topology(numpy.eye(20));"
        "sys.exit(any(name in sys.modules for name in ('torch', 'homcloud', 'PySide6')))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
