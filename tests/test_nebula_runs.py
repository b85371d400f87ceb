import os
from dataclasses import replace

import numpy as np
import pytest
from support import ANODE

from sofcview import (
    Cancelled,
    InputError,
    Microscope,
    Progress,
    Specimen,
    Volume,
    configure,
    generate,
    simulate,
    write_volume,
)
from sofcview.sem.nebula import parts

SMALL = generate(ANODE, (10, 8, 8), 200)
DOSE = Microscope(electrons=90)


def leftovers(home):
    return [path.name for path in (home / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        ("error", "not enough materials"),
        ("abort", "while loading materials.*Unable to open dataset"),
        ("killed", "memory"),
        ("too fast", "too high energy"),
        ("short", "loaded 5759 of the 5760"),
        ("empty", "without detecting"),
        ("torn", "ends early"),
        ("cuda error", "CUDA error code 700"),
        ("no gpu", "no usable GPU"),
    ],
)
def test_each_failure_is_a_clear_message_and_leaves_no_files(stand_in, home, behaviour, cause):
    stand_in(behaviour)
    with pytest.raises(InputError, match=cause):
        simulate(SMALL, DOSE, engine="nebula")
    assert not leftovers(home)


def test_without_a_gpu_the_cpu_program_takes_over(stand_in):
    stand_in("no gpu", "nebula_gpu")
    stand_in("works")
    notices = []
    image = simulate(SMALL, DOSE, engine="nebula", on_notice=notices.append)
    assert (image.pixels == 30).all()
    assert "nebula_cpu_mt" in image.origin
    assert "found no GPU" in notices[0]


def test_cancel_ends_the_child(stand_in, home):
    folder = stand_in("endless")
    progress = Progress(lambda share, _: share > 0.1 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        simulate(SMALL, DOSE, engine="nebula", progress=progress)
    with pytest.raises(ProcessLookupError):
        os.kill(int((folder / "runs.txt").read_text().split()[0]), 0)
    assert not leftovers(home)


def test_finished_parts_are_resumed_by_the_same_job_only(stand_in, home, monkeypatch):
    monkeypatch.setattr(parts, "TILE_PIXELS", 4)
    runs = stand_in("third is killed") / "runs.txt"
    with pytest.raises(InputError, match="killed"):
        simulate(SMALL, DOSE, engine="nebula")
    assert sorted(leftovers(home)) == ["part-0.npy", "part-1.npy"]
    simulate(SMALL, DOSE, engine="nebula", seed=1)
    notices, filled = [], []
    image = simulate(
        SMALL, DOSE, engine="nebula", on_notice=notices.append, on_counts=filled.append
    )
    seeds = [line.split()[1] for line in runs.read_text().splitlines()]
    assert (len(seeds), len(set(seeds))) == (3 + 4 + 2, 8)
    assert (image.pixels == 30).all()
    assert np.count_nonzero(filled[0]) == 16
    assert notices == ["Resumed: 2 of 4 parts were already done."]
    assert not leftovers(home)


def test_doctor_says_what_is_missing_and_what_was_found(cli, stand_in, anode_png):
    def nebula():
        status, report, _ = cli("doctor")
        assert status == 0
        return next(each for each in report["findings"] if each["subject"] == "Nebula")

    assert not nebula()["works"]
    assert "sofcview configure" in nebula()["detail"]
    stand_in("works")
    assert "1.0.2" in nebula()["detail"]
    assert "not a Nebula material" in cli("configure", "--mat", f"Ni={anode_png}")[2]
    assert "cannot be started" in cli("configure", "--nebula", anode_png)[2]


def test_a_missing_material_file_is_named(stand_in):
    stand_in("works")
    with pytest.raises(InputError, match="material file for YSZ"):
        simulate(SMALL, DOSE, Specimen.named(ceramic="ysz"), engine="nebula")


def test_real_nebula_gives_its_known_flat_yields(real_nebula, cli, tmp_path):
    write_volume(Volume(np.tile([1, 2], (3, 1, 1)), 2000), tmp_path / "v.tif")
    options = ("--engine", "nebula", "--electrons", 25_000)
    status, result, _ = cli("simulate", tmp_path / "v.tif", "-o", tmp_path / "i.tif", *options)
    assert (status, result["mean_yield"]) == (0, pytest.approx((0.371 + 0.406) / 2, rel=0.03))


def test_real_nebula_and_the_built_in_engine_see_the_same_tiled_anode(real_nebula, monkeypatch):
    # Each tile then gets only a part of the volume.
    monkeypatch.setattr(parts, "_FLIGHT_NM", 500)
    monkeypatch.setattr(parts, "TILE_PIXELS", 10)
    volume = generate(ANODE, (40, 12, 26), 100, seed=4)
    microscope = Microscope(5, 500, spot_fwhm_nm=40, detector_degrees=(10, 75), threshold_ev=200)
    nebulas = simulate(volume, microscope, engine="nebula").pixels
    expected = simulate(volume, replace(microscope, electrons=50_000)).pixels / 100
    assert nebulas.mean() == pytest.approx(expected.mean(), rel=0.07)
    scaled = expected * nebulas.mean() / expected.mean()
    assert np.sqrt(np.mean((nebulas - scaled) ** 2)) < 1.25 * np.sqrt(0.79 * nebulas.mean())


def test_real_nebula_reports_a_damaged_material_file(real_nebula, tmp_path):
    (damaged := tmp_path / "cut.mat").write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(100))
    configure(material_files={"Ni": damaged})
    with pytest.raises(InputError, match="while loading materials"):
        simulate(SMALL, DOSE, engine="nebula")
