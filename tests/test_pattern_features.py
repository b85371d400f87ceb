import numpy as np
import pytest
from drawings import BINARY, grid, picture, stripes, zoo
from scipy import ndimage
from support import outside_data

from sofcview import InputError, Micrograph, Preparation, Region, TopologySettings, analyse_topology
from sofcview.topology.persistence_image import cell_centres
from sofcview.topology.sample_patterns import pattern_field, pattern_image

PAPER = TopologySettings(Preparation(binary=True), preset="paper")


def photographed(drawn):
    z = grid(drawn.shape) / max(drawn.shape)
    sharp = np.where(drawn, 70.0, 170.0) * (1 + 0.3 * z.real + 0.2 * z.imag)
    return ndimage.gaussian_filter(sharp, 1) + np.random.default_rng(0).normal(0, 12, drawn.shape)


def analyse_drawing(drawn, how):
    image = photographed(drawn) if how == "noisy" else picture(drawn)
    return analyse_topology(image, 0.5, settings=BINARY if how == "binary" else None)


@pytest.mark.parametrize("how", ["binary", "clean", "noisy"])
@pytest.mark.parametrize("degrees", [0, 23, 45, 110])
def test_drawn_shapes_give_their_known_answers(how, degrees):
    values = analyse_drawing(zoo(degrees), how).features.values
    assert [values[key] for key in ("domains", "rings", "arcs", "small_arcs")] == [5, 2, 2, 0]
    assert values["width"] == pytest.approx(5, rel=0.05)
    middle_lines_px = 2 * np.pi * (20 + 27 + 25) - 12 + 80 + 2.5 * np.pi
    assert values["length"] == pytest.approx(middle_lines_px / 2, rel=0.05)
    assert values["ring_diameter"] == pytest.approx((15 + 22) / 2, rel=0.05)


@pytest.mark.parametrize("how", ["binary", "clean", "noisy"])
@pytest.mark.parametrize("width, period", [(7, 16), (12, 24)])
def test_straight_stripes_have_no_arcs_at_any_angle(how, width, period):
    for degrees in (0, 2, 11, 30, 44, 63, 90):
        drawn = stripes(width, period, degrees)
        values = analyse_drawing(drawn, how).features.values
        assert values["arcs"] == values["rings"] == 0
        assert values["width"] == pytest.approx(width / 2, rel=0.05)
        assert values["length"] == pytest.approx(drawn.sum() / width / 2, rel=0.05)


def test_stripes_of_two_widths_have_their_true_length():
    z = grid((200, 200), 20)
    drawn = (abs(z.real) < 70) & ((abs(z.imag - 30) < 4) | (abs(z.imag + 20) < 10))
    assert analyse_drawing(drawn, "binary").features.values["length"] == pytest.approx(
        140, rel=0.05
    )


def test_narrow_domains_and_small_arcs_follow_the_set_scale():
    z = grid((60, 140))
    # A large and a small disc, joined by a thin neck.
    drawn = (abs(z + 30) < 20) | (abs(z - 20) < 8) | ((abs(z.real) < 20) & (abs(z.imag) < 2))
    for phase, key, image in (("dark", "narrow_domains", drawn), ("bright", "small_arcs", drawn)):
        for scale, expected in ((6, 0), (10, 1)):
            settings = TopologySettings(BINARY.preparation, characteristic=scale, lifetime_floor=3)
            assert (
                analyse_topology(picture(image), 1, phase, settings).features.values[key]
                == expected
            )


def test_the_paper_preset_has_its_values_and_counts_the_pixel_grid():
    analysis = analyse_topology(picture(stripes(14, 28, 30)), 406 / 1024, settings=PAPER)
    scales, first = analysis.scales, analysis.diagrams[1]
    assert (scales.characteristic, scales.lifetime_floor, scales.sigma) == (4, 0, 1)
    assert (scales.weight, scales.ranges) == ((2, 0.5), ((-12, 6), (-6, 12)))
    assert analysis.features.values["arcs"] == (first.births > 0).sum() > 100
    assert scales.comparable_with_paper
    assert not analyse_drawing(zoo(), "binary").scales.comparable_with_paper
    with pytest.raises(InputError, match="needs the pixel size"):
        analyse_topology(picture(zoo()), settings=PAPER)


def test_the_persistence_image_is_equations_1_and_2_per_area():
    analysis = analyse_topology(picture(zoo()), 0.3, settings=PAPER)
    x, y = np.meshgrid(*[cell_centres(analysis.scales, 1)] * 2)
    expected = sum(
        np.arctan(2 * (d - b) ** 0.5) * np.exp(-((b - x) ** 2 + (d - y) ** 2) / 2)
        for b, d in analysis.diagrams[1].finite_pairs
    )
    assert (x[0, 0], x[0, -1]) == pytest.approx((-5.9, 11.9))
    assert analysis.persistence_image(1) == pytest.approx(expected / (260 * 300 * 0.0003**2))


def test_the_pixel_size_scales_lengths_and_changes_no_count():
    image = pattern_image(200, 8, 0.4, 1)
    fine, coarse = (analyse_topology(image, pixel_nm) for pixel_nm in (0.1, 100))
    for key, value in fine.features.values.items():
        factor = 1000 if key in ("width", "length", "ring_diameter") else 1
        assert coarse.features.values[key] == pytest.approx(value and value * factor)
    assert coarse.persistence_image(0) * 1e6 == pytest.approx(fine.persistence_image(0), abs=1e-3)


def test_one_picture_in_any_number_type_gives_one_result():
    image = pattern_image(150, 8, 0.4, 2)
    expected = analyse_topology(image).features.values
    for same in (image.astype(np.uint16) * 257, image / 255e9, image.astype(np.int32) + 10**8):
        assert analyse_topology(same).features.values == pytest.approx(expected, rel=0.01)
    assert analyse_topology(255 - image, phase="bright").features.values == pytest.approx(
        expected, rel=0.01
    )


def test_noise_shading_and_rotation_move_features_little():
    field = pattern_field(640, 9, 0.3, 3)
    image, z = 120 + 50 * np.tanh(2 * field), grid(field.shape) / 320
    region = Region(mask=abs(z) > 0.98)
    before = analyse_topology(image, region=region).features.values
    for changed in (
        image + np.random.default_rng(0).normal(0, 8, image.shape),
        image * (1 + 0.25 * z.real) + 20 * np.sin(2 * z.imag),
        ndimage.rotate(image, 37, reshape=False, mode="mirror"),
    ):
        after = analyse_topology(changed, region=region).features.values
        for key in before.keys() - {"stripe_pairs"}:
            slack = 0 if key in ("width", "ring_diameter") else 2
            assert after[key] == pytest.approx(before[key], rel=0.1, abs=slack), key


def test_cutting_an_image_in_four_keeps_the_densities():
    image = pattern_image(640, 7, 0.2, 4)
    whole = analyse_topology(image)
    settings = TopologySettings(feature_size=whole.scales.feature_size)
    quarters = [
        analyse_topology(image, settings=settings, region=Region((left, top, 320, 320))).features
        for left in (0, 320)
        for top in (0, 320)
    ]
    for key, density in whole.features.densities.items():
        assert np.mean([each.densities[key] for each in quarters]) == pytest.approx(
            density, rel=0.1
        ), key
    assert sum(each.values["domains"] for each in quarters) > 1.1 * whole.features.values["domains"]


def test_arcs_as_long_as_a_third_of_the_image_have_their_true_density():
    z = grid((240, 240), 9)
    # Channels between stripes, each pinched once in 80 pixels, out of step with its neighbours.
    along = (z.real + 31 * (z.imag // 20)) % 80
    gap = 6 - 4.5 * np.exp(-(((along - 40) / 3) ** 2))
    image = 120 + 60 * np.tanh(gap - abs(z.imag % 20 - 10))
    densities = [
        analyse_topology(image[start:, start:][:200, :200], 1).features.densities["arcs"]
        for start in range(0, 41, 10)
    ]
    assert np.mean(densities) == pytest.approx(1e6 / (80 * 20), rel=0.08)


def test_the_density_of_a_lattice_of_dots_and_of_holes():
    z = grid((300, 300), 17)
    dots = picture(np.hypot(z.real % 20 - 10, z.imag % 20 - 10) < 6)
    for phase, key in (("dark", "domains"), ("bright", "rings")):
        found = analyse_topology(dots, 1, phase, BINARY).features.densities
        assert found[key] == pytest.approx(1e6 / 400, rel=0.03)


def test_disordered_films_have_more_small_arcs_than_striped_ones():
    files = [
        outside_data(f"patterns/afm/A_{n}.tiff") for n in (25, 50, 75, 100, 525, 550, 575, 600)
    ]
    analyses = analyse_topology(files)
    per_area = [each.features.values["small_arcs"] / each.survey.area for each in analyses]
    assert np.mean(per_area[:4]) >= 1.5 * np.mean(per_area[4:])
    # The correction for the edge gives striped films back their long channels.
    densities = [each.features.densities["small_arcs"] for each in analyses]
    assert np.mean(densities[:4]) >= 1.4 * np.mean(densities[4:])
    assert len({each.scales for each in analyses}) == 1
    assert all(each.pattern.valid is None for each in analyses)


def test_a_faint_real_pattern_is_split_evenly_and_its_data_bar_left_out():
    analysis = analyse_topology(outside_data("patterns/L75 on Dow 55_q02.tif"))
    assert analysis.pattern.crop == (0, 0, 1280, 836)
    shares = [(piece.level < 0).mean() for piece in analysis.pattern.pieces(8)]
    assert 0.44 < min(shares) < max(shares) < 0.58


def test_a_line_round_the_picture_closes_no_ring():
    image = pattern_image(150, 8, 0.6, 0)
    framed = analyse_topology(np.pad(image, ((1, 2), (1, 1))))
    assert framed.features.values == analyse_topology(image).features.values
    assert framed.pattern.crop == (1, 1, 150, 150)


def test_one_disc_is_one_domain_with_a_finite_vector():
    analysis = analyse_topology(picture(abs(grid((90, 70))) < 20))
    assert (analysis.features.values["domains"], analysis.features.values["ring_diameter"]) == (
        1,
        None,
    )
    assert analysis.features.values["width"] == pytest.approx(40, rel=0.05)
    assert np.isfinite(analysis.persistence_image(0)).all()


def test_noise_alone_is_pointed_out():
    noise = np.random.default_rng(0).random((200, 200))
    assert (
        "no_pattern"
        in analyse_topology(noise, settings=TopologySettings(Preparation(denoise=0.2))).notices()
    )
    assert analyse_topology(pattern_image(200, 8, 0.5, 0), 1).notices() == {}


@pytest.mark.parametrize(
    "image, options, cause",
    [
        (np.zeros((30, 30)), {}, "only one phase"),
        (np.eye(5), {}, "too small"),
        (np.arange(900).reshape(30, 30) % 3, {"settings": BINARY}, "this has 3"),
        (np.eye(30), {"region": Region((10, 10, 30, 10))}, "outside"),
        (np.eye(30), {"region": Region(mask=np.ones((30, 30), bool))}, "next to nothing"),
        (np.eye(30), {"region": Region(mask=np.ones((20, 30), bool))}, "its mask 30 × 20"),
        (np.eye(30), {"phase": "black"}, "dark or bright"),
        (Micrograph(np.broadcast_to(np.uint8(0), (7000, 7000))), {}, "over the limit"),
    ],
)
def test_bad_input_names_its_cause(image, options, cause):
    with pytest.raises(InputError, match=cause):
        analyse_topology(image, **options)
