from functools import cache

import numpy as np
import pytest
from support import ANODE

from sofcview import (
    InputError,
    Micrograph,
    Microscope,
    Phase,
    Specimen,
    generate,
    match_dose,
    simulate,
    write_image,
)

PATCH = (8, 8, 40, 40)
VOLUME = generate(ANODE, (90, 110, 110), seed=2)
VOLUME.labels[:, :56, :56] = Phase.CERAMIC


@cache
def counts(electrons, specimen):
    return simulate(VOLUME, Microscope(5, electrons), specimen, seed=1).pixels


def imaged(electrons, specimen=None, gain=1.0, offset=0.0):
    return Micrograph(counts(electrons, specimen or Specimen()) * gain + offset, 50.0)


@pytest.mark.parametrize("electrons", [200, 1400])
@pytest.mark.parametrize("pores", ["open", "resin"])
def test_a_patch_gives_back_the_dose(electrons, pores):
    specimen = Specimen.named(pores=pores)
    dose = match_dose(imaged(electrons, specimen), patch=PATCH, specimen=specimen)
    assert dose.electrons == pytest.approx(electrons, rel=0.12)


def test_brightness_and_contrast_knobs_change_nothing():
    plain, turned = (
        match_dose(imaged(500, None, *knobs), patch=PATCH) for knobs in ((1, 0), (37, 9000))
    )
    assert turned.electrons == pytest.approx(plain.electrons, abs=1)


def test_the_papers_search_gives_back_the_dose():
    dose = match_dose(imaged(150, gain=3, offset=500), volume=VOLUME)
    assert dose.electrons == pytest.approx(150, rel=0.12)


def test_clipped_pores_need_the_black_level_given():
    clipped = Micrograph(np.maximum(imaged(500).pixels - 100, 0))
    with pytest.raises(InputError, match="clipped"):
        match_dose(clipped, patch=PATCH)
    assert match_dose(clipped, patch=PATCH, black_level=-100).electrons == pytest.approx(
        500, rel=0.12
    )


@pytest.mark.parametrize(
    ("patch", "cause"),
    [((60, 60, 45, 45), "not uniform"), ((8, 8, 3, 3), "too small"), ((100, 0, 20, 20), "outside")],
)
def test_a_bad_patch_is_refused(patch, cause):
    with pytest.raises(InputError, match=cause):
        match_dose(imaged(1400), patch=patch)


def test_the_command(cli, tmp_path):
    write_image(imaged(500), tmp_path / "a.tif")
    status, dose, _ = cli("dose", tmp_path / "a.tif", "--patch", "8,8,40,40")
    assert (status, dose["electrons"]) == (0, pytest.approx(500, rel=0.12))
