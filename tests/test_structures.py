import math
from dataclasses import astuple, replace

import numpy as np
import pytest
import tifffile
from scipy import ndimage, spatial
from support import ANODE, outside_data, picture_of, section

import sofcview
from sofcview import Grains, Micrograph, Phase, generate_grains
from sofcview.descriptors.measure import phase_fractions
from sofcview.inference.intervals import Source
from sofcview.inference.phase_maps import PhaseMap
from sofcview.inference.reconstruction import predicted_volume, reconstruct_in_stages
from sofcview.inference.stereology import count_sections
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.choices import Structure, VolumeChoices

GRAINS = Grains((0.3, 0.28, 0.42), 170, radius_ratios=(0.9, 1.1, 1), radius_spreads=(0.35,) * 3)
LABELS = {"pore": 0, "nickel": 1, "ceramic": 2}
AREA, TPB, GEODESIC = "surface_area_per_um", "tpb_per_um2", "geodesic_tortuosity"


def grain_section(side=400, seed=0):
    return generate_grains(GRAINS, (1, side, side), 50.0, seed).labels[0]


@pytest.fixture
def fitted_to(tmp_path):
    def fit(labels, chosen=None):
        tifffile.imwrite(path := tmp_path / "section.tif", labels)
        return FittedStructures.of(sofcview.predict(path, labels=LABELS, pixel_nm=50), chosen)

    return fit


def quickly(fitted, **choices):
    return next(reconstruct_in_stages(fitted, VolumeChoices(**choices)))


def test_grains_have_their_fractions_repeat_by_seed_and_are_not_periodic():
    labels = generate_grains(GRAINS, 100, 50.0, 3).labels
    assert phase_fractions(labels) == pytest.approx(GRAINS.fractions, abs=0.003)
    assert np.array_equal(labels, generate_grains(GRAINS, 100, 50.0, 3).labels)
    assert np.mean(labels[0] == labels[-1]) < 0.45


def test_grains_do_not_depend_on_the_voxel_size():
    coarse, fine = (generate_grains(GRAINS, 60 * n, 60.0 / n).labels for n in (1, 2))
    assert np.mean(coarse == fine[::2, ::2, ::2]) > 0.99


def test_stereology_gives_the_closed_forms_of_the_smooth_fields():
    maps = [PhaseMap(section(700, seed), 50.0) for seed in range(4)]
    counts = count_sections(maps, ANODE.fractions, 200)
    areas = [counts[AREA, phase].value for phase in Phase]
    assert areas == pytest.approx(ANODE.areas_per_um(50), rel=0.025)
    assert counts[TPB, None].value == pytest.approx(ANODE.tpb_per_um2(50), rel=0.04)


def test_stereology_knows_how_much_it_scatters():
    counts = [
        count_sections([PhaseMap(section(256, seed), 50.0)], ANODE.fractions, 200)[TPB, None]
        for seed in range(40)
    ]
    said = math.sqrt(np.mean([count.variance for count in counts]))
    assert 0.6 < np.log([count.value for count in counts]).std() / said < 1.1


@pytest.mark.parametrize("seed", range(3))
def test_each_model_wins_on_its_own_images(seed):
    for labels, own in (
        (section(400, seed), Structure.FIELDS),
        (grain_section(400, seed), Structure.GRAINS),
    ):
        prediction = sofcview.predict(Micrograph(picture_of(labels), 50.0), brighter="ceramic")
        assert FittedStructures.of(prediction).favoured is own


def test_a_sintered_anode_is_recovered_from_one_section(fitted_to):
    volume = generate_grains(GRAINS, (120, 340, 340), 50.0, 5)
    found = quickly(fitted_to(volume.labels[70]))
    assert (found.sources[TPB], found.sources[GEODESIC]) == (Source.STEREOLOGY, Source.MODEL)
    for key, value in sofcview.measure(volume, only=[AREA, TPB, GEODESIC]).values.items():
        assert found.descriptors[key].low < value < found.descriptors[key].high
        assert found.descriptors[key].value == pytest.approx(value, rel=0.08)


def test_intervals_hold_for_voronoi_cells_and_reach_further_upwards(fitted_to):
    rng = np.random.default_rng(0)
    seeds = rng.uniform(-5, 133, (3000, 3))
    nearest = spatial.KDTree(seeds).query(np.indices((128,) * 3).reshape(3, -1).T)[1]
    labels = rng.choice(3, len(seeds), p=(0.27, 0.3, 0.43))[nearest].reshape(128, 128, 128)
    found = quickly(fitted_to(np.uint8(labels[60]), Structure.GRAINS)).descriptors
    # So small a volume differs from axis to axis.
    truths = [sofcview.measure(sofcview.Volume(labels, 50.0), axis, [GEODESIC]) for axis in "zyx"]
    for phase in Phase:
        low, value, high = np.subtract(sorted(astuple(found[GEODESIC, phase])), 1)
        assert low < np.mean([truth[GEODESIC, phase] for truth in truths]) - 1 < high
        assert high / value > 1.1 * value / low


@pytest.mark.usefixtures("small_volumes")
def test_the_user_can_overrule_and_is_told(fitted_to):
    own, overruled = (
        quickly(fitted_to(grain_section(), chosen), voxel_nm=90)
        for chosen in (None, Structure.FIELDS)
    )
    assert overruled.structures.used is Structure.FIELDS
    assert "unfavoured_structure" in [notice.name for notice in overruled.notices()]
    assert overruled.descriptors[TPB].value == own.descriptors[TPB].value


@pytest.mark.usefixtures("small_volumes")
def test_an_image_that_cannot_decide_gets_intervals_that_span_both_models(fitted_to):
    undecided = replace(
        fitted_to(grain_section(256)), misfits={Structure.FIELDS: 21, Structure.GRAINS: 16}
    )
    both = quickly(undecided, voxel_nm=90).descriptors
    for structure, misfits in ((Structure.FIELDS, (16, 30)), (Structure.GRAINS, (30, 16))):
        sure = replace(undecided, misfits=dict(zip(Structure, misfits, strict=True)))
        assert sure.favoured is structure
        for key, estimate in quickly(sure, voxel_nm=90).descriptors.values.items():
            assert both[key].low <= estimate.low + 1e-9 and estimate.high <= both[key].high + 1e-9


@pytest.mark.parametrize("degrees", [0, 35, 90])
def test_stretched_grains_are_reported_with_their_direction(fitted_to, degrees):
    stretched = ndimage.zoom(grain_section(560), (1, 1.4), order=0)
    turned = ndimage.rotate(stretched, degrees, order=0, reshape=False)[100:460, 210:570]
    found = fitted_to(turned).anisotropy
    assert found.is_notable and found.ratio == pytest.approx(1.4, abs=0.12)
    assert abs((found.degrees - degrees + 90) % 180 - 90) < 10
    assert not fitted_to(grain_section(360, degrees)).anisotropy.is_notable


def test_the_tortuosities_of_a_stretched_anode_lie_inside_their_intervals(fitted_to):
    labels = ndimage.zoom(sofcview.generate(ANODE, (100, 260, 190)).labels, (1, 1, 1.4), order=0)
    found = quickly(fitted_to(labels[50])).descriptors
    for axis in "zx":
        truth = sofcview.measure(sofcview.Volume(labels, 50.0), axis, [GEODESIC])
        assert all(found[key].low < value < found[key].high for key, value in truth.values.items())


@pytest.mark.parametrize(
    "labels", [section(200)[:160], grain_section(200)[:160]], ids=["fields", "grains"]
)
def test_a_continued_volume_starts_as_the_map_and_has_no_seam(fitted_to, labels):
    volume = predicted_volume(fitted_to(labels), VolumeChoices(continues_image=True)).labels
    assert np.array_equal(volume[0], labels)
    changes = np.mean(volume[1:] != volume[:-1], axis=(1, 2))
    assert changes[:20].max() < 1.5 * changes[25:].mean()
    assert phase_fractions(volume[:12]) == pytest.approx(phase_fractions(labels), abs=0.03)


def test_a_real_anode_is_of_sintered_grains():
    labels = {"pore": 0, "ceramic": 128, "nickel": 255}
    prediction = sofcview.predict(
        outside_data("anodes/holzer/fine_pre.png"), labels=labels, pixel_nm=43.4
    )
    assert FittedStructures.of(prediction).favoured is Structure.GRAINS
