import numpy as np
import pytest
import tifffile
from support import ANODE, section, text_of

import sofcview
from sofcview import Estimate, Parameters
from sofcview.files.checksums import sha256_of
from sofcview.projects.comparison import _difference

LABELS = "pore=0,nickel=1,ceramic=2"


def test_two_volumes_are_measured_at_one_voxel_size(tmp_path, cli):
    fine = sofcview.generate(ANODE, 80, 25.0)
    sofcview.write_volume(fine, tmp_path / "fine.tif")
    np.save(tmp_path / "coarse.npy", fine.labels[::2, ::2, ::2])
    status, found, _ = cli(
        *("compare", "--volume", tmp_path / "fine.tif", "--name", "<b>$x_ & µ"),
        *("--volume", tmp_path / "coarse.npy", "--voxel-nm", 50, "--labels", LABELS),
        *("-o", tmp_path / "c.pdf", tmp_path / "c.csv"),
    )
    assert (status, found["voxel_nm"]) == (0, 50)
    assert [side["kind"] for side in found["sides"]] == ["simulated", "real"]
    assert found["sides"][0]["descriptors"] == found["sides"][1]["descriptors"]
    assert found["differences"]["tpb_per_um2"]["relative"]["value"] == 0
    assert "A: <b>$x_ & µ (simulated)" in text_of(tmp_path / "c.pdf")
    assert sha256_of([tmp_path / "coarse.npy"]) in (tmp_path / "c.csv").read_text("utf-8-sig")


def test_ageing_shows_as_a_difference_with_its_interval(tmp_path, cli):
    aged = Parameters.from_fractions(0.3, 0.28, 1.8, 2.0, 2.6, 2.0)
    for name, parameters, count in (("new", ANODE, 3), ("aged", aged, 2)):
        (tmp_path / name).mkdir()
        for seed in range(count):
            tifffile.imwrite(
                tmp_path / name / f"{seed}.tif", section(300, seed + 10 * count, parameters)
            )
    _, found, _ = cli(
        "compare",
        "--labels",
        LABELS,
        "--pixel-nm",
        50,
        "--quick",
        "--sample",
        tmp_path / "new",
        "--sample",
        tmp_path / "aged",
    )
    assert [side["images"] for side in found["sides"]] == [3, 2]
    area = found["differences"]["surface_area_per_um"]["nickel"]
    assert area["differs"] and area["relative"]["low"] < 1.8 / 2.4 - 1 < area["relative"]["high"]
    assert not found["differences"]["volume_fraction"]["nickel"]["differs"]


def test_the_round_trip_recovers_a_volume(tmp_path, cli, small_volumes):
    sofcview.write_volume(sofcview.generate(ANODE, (100, 170, 170)), tmp_path / "v.tif")
    status, found, _ = cli(
        "compare", "--volume", tmp_path / "v.tif", "--round-trip", "--electrons", 700, "--quick"
    )
    assert (status, found["sides"][1]["kind"]) == (0, "predicted")
    assert "simulated_image" in [notice["name"] for notice in found["warnings"]]
    for difference in found["differences"]["surface_area_per_um"].values():
        assert abs(difference["relative"]["value"]) < 0.2


def test_nine_in_ten_intervals_of_a_difference_hold_it():
    rng, held = np.random.default_rng(0), []
    for errors in rng.standard_normal((2000, 2)):
        sides = [
            Estimate(*(truth * np.exp(spread * (error + z)) for z in (0, -1.645, 1.645)))
            for truth, spread, error in zip((2, 3), (0.1, 0.3), errors, strict=True)
        ]
        found = _difference(*sides)
        held.append(
            [
                each.low < truth < each.high
                for each, truth in ((found.absolute, 1), (found.relative, 0.5))
            ]
        )
    assert np.mean(held, axis=0) == pytest.approx(0.9, abs=0.025)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "two sides"),
        (("--volume", "v.tif", "--at-nm", 10), "known at 50 nm"),
        (("--volume", "v.tif", "-o", "v.tif", "--overwrite"), "ends in .pdf"),
        (("--round-trip",), "128 voxels"),
    ],
)
def test_what_cannot_be_compared_is_explained(tmp_path, cli, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    sofcview.write_volume(sofcview.generate(ANODE, 16), "v.tif")
    status, _, error = cli("compare", "--volume", "v.tif", *options)
    assert status == 2 and message in error
