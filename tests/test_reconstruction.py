import pytest
from support import ANODE, picture_of, section, text_of

import sofcview
from sofcview import Micrograph, Parameters, Phase
from sofcview.descriptors.catalogue import PAPER_KEYS, QUICK_KEYS
from sofcview.inference.reconstruction import reconstruct_in_stages
from sofcview.microstructure.choices import VolumeChoices

NAME = "<b>Probe & µ</b>.png"


@pytest.fixture(scope="module")
def result():
    image = Micrograph(picture_of(section(400)), 50.0, NAME)
    return sofcview.reconstruct(image, brighter="ceramic", size=32)


def test_a_small_volume_is_not_what_gets_measured(result):
    assert result.volume.labels.shape == (32, 32, 32)
    longest_um = max(result.descriptors["mean_chord_um", phase].value for phase in Phase)
    assert result.measured_side_voxels * result.measured_voxel_nm / 1000 >= 20 * longest_um


def test_voxels_too_coarse_for_the_grains_are_not_measured_either(result):
    coarse = next(
        reconstruct_in_stages(result.structures, VolumeChoices(side_voxels=40, voxel_nm=800))
    )
    assert coarse.volume.voxel_nm == 800
    assert coarse.descriptors.values == result.descriptors.only(QUICK_KEYS).values


def test_descriptors_are_those_of_the_anode_behind_the_image(result):
    truth = sofcview.measure(sofcview.generate(ANODE, 256, seed=9, exact_fractions=True))
    for key, value in truth.values.items():
        estimate = result.descriptors[key]
        assert estimate.low <= estimate.value <= estimate.high
        if key[0] in PAPER_KEYS:
            assert estimate.value == pytest.approx(value, rel=0.12)
        # One image's errors go together, so whether 90 % hold is tested on many, elsewhere.
        assert abs(estimate.value - value) < estimate.high - estimate.low


@pytest.mark.usefixtures("small_volumes")
def test_a_phase_that_does_not_percolate_has_no_tortuosity(tmp_path):
    sparse = Parameters.from_fractions(0.45, 0.04, 3, 2, 3, 2)
    image = Micrograph(picture_of(section(300, parameters=sparse)), 50.0)
    result = sofcview.reconstruct(image, brighter="ceramic")
    assert result.descriptors["geodesic_tortuosity", "nickel"] is None
    assert result.descriptors["tortuosity_factor", "nickel"] is None
    assert result.descriptors["active_tpb_per_um2"].value == 0
    sofcview.save_reconstruction(result, tmp_path)
    assert "does not percolate" in text_of(tmp_path / "report.pdf")


def test_the_report_states_the_numbers_and_what_they_rest_on(result, tmp_path):
    sofcview.write_report(result, tmp_path / "report.pdf")
    text = text_of(tmp_path / "report.pdf")
    assert NAME in text
    assert "brighter solid is ceramic, as stated by the user" in text
    assert result.measured_on in text
    assert "The image favours random fields" in text
    assert "a simulated image of the prediction" in text
    assert f"{result.descriptors['volume_fraction', 'pore'].value:.3f}" in text
