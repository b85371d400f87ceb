"""What is written for Nebula and cstool, checked without either."""

import json
import os
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ANODE

from sofcview import CGO, InputError, Microscope, Settings, Specimen, generate, make_material
from sofcview.core.progress import SILENT
from sofcview.sem.nebula import parts
from sofcview.sem.nebula.electrons import RECORD, write_primaries
from sofcview.sem.nebula.geometry import MIRROR, VACUUM, write_geometry
from sofcview.sem.nebula.install import identify


def read_triangles(path):
    table = np.loadtxt(path)
    corners = table[:, 2:].reshape(-1, 3, 3)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    return table[:, 0], table[:, 1], corners, normals


@given(st.tuples(*[st.integers(1, 9)] * 3), st.integers(0, 99), st.sampled_from([VACUUM, 2]))
def test_each_material_is_enclosed_with_its_normals_outward(tmp_path, shape, seed, pore_id):
    # A rim of pore keeps the solids off the mirrors, where they have no faces.
    labels = np.pad(generate(ANODE, shape, 200, seed).labels, ((0, 0), (1, 1), (1, 1)))
    write_geometry(tmp_path / "a.tri", labels, 10.0, (pore_id, 0, 1), SILENT)
    back, front, corners, normals = read_triangles(tmp_path / "a.tri")
    for material in (0, 1):
        outward = normals * ((back == material) * 1 - (front == material))[:, None]
        # The divergence theorem, along each axis.
        volumes = (outward * corners.mean(axis=1)).sum(axis=0)
        assert volumes == pytest.approx([1000 * np.sum(labels == material + 1)] * 3, abs=1e-6)


def test_a_flat_block_is_a_box_with_the_detector_close_above(tmp_path):
    count = write_geometry(
        tmp_path / "a.tri", np.ones((8, 30, 40), "u1"), 50.0, (VACUUM, 0, 1), SILENT
    )
    back, front, corners, normals = read_triangles(tmp_path / "a.tri")
    assert count == len(back) == 16
    assert np.sum(back == MIRROR) == 8
    assert set(corners[back == -124][..., 2].ravel()) == {100}
    assert set(corners[back == -127][..., 2].ravel()) == {-450}
    top = (corners[..., 2] == 0).all(axis=1)
    assert set(np.where(normals[top, 2] > 0, front[top], back[top])) == {VACUUM}


def test_primaries_start_above_their_pixels_and_inside_the_walls(tmp_path):
    microscope = Microscope(7, 4000, spot_fwhm_nm=47.1)
    write_primaries(
        tmp_path / "a.pri", np.array([[5, 12], [0, 0]]), (10, 20), 50.0, microscope, 0, SILENT
    )
    middle, corner = np.fromfile(tmp_path / "a.pri", RECORD).reshape(2, 4000)
    assert RECORD.itemsize == 36
    assert middle["position"].mean(axis=0) == pytest.approx([125, 25, 50], abs=1.5)
    assert middle["position"][:, 0].std() == pytest.approx(20, rel=0.05)
    assert (corner["position"][:, :2] > (-500, -250)).all()
    assert (set(middle["ev"]), set(corner["tags"][:, 0])) == ({7000}, {1})


def test_the_papers_job_is_cut_into_small_parts_that_cover_it_once():
    volume = generate(ANODE, (200, 400, 400))
    seen = np.zeros((400, 400), int)
    for part in parts.split(volume, Specimen(), Microscope(), np.ones((400, 400), bool)):
        seen[*part.pixels.T] += 1
        assert len(part.pixels) * 1400 <= parts.PRIMARIES_PER_PART
        assert volume.labels[part.box].size < volume.labels.size / 2
    assert (seen == 1).all()


@pytest.fixture
def optical_table(tmp_path):
    (path := tmp_path / "ceria: elf.dat").write_text(
        "-1\r\n1 0.1\r\n10 0.9\r\n100 0.1\r\n-1 -1\r\n"
    )
    return path


def test_without_cstool_its_input_is_written(tmp_path, optical_table, monkeypatch):
    monkeypatch.setenv("PATH", "")
    described = json.loads(make_material(CGO, optical_table, tmp_path).read_bytes())
    assert {name: each["count"] for name, each in described["elements"].items()} == {
        "Ce": 4,
        "Gd": 1,
        "O": 10,
    }
    assert described["optical"]["df_file"] == str(optical_table)


def test_a_file_that_is_no_optical_table_is_refused(tmp_path, anode_png):
    with pytest.raises(InputError, match="not an optical table"):
        make_material(CGO, anode_png, tmp_path)


@pytest.mark.parametrize(
    "rows", ["1 0,2\n2 0,3\n-1 -1", "1 0.2\n2 0.3\n3 0.1", "2 0.2\n1 0.3\n-1 -1", "eV ELF\n-1 -1"]
)
def test_a_table_that_cstool_would_misread_is_refused(tmp_path, rows):
    (table := tmp_path / "table.dat").write_text(f"68 -1\n{rows}\n")
    with pytest.raises(InputError, match=r"not an optical table|must rise"):
        make_material(CGO, table, tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
def test_a_gpu_program_that_drops_electrons_is_refused(tmp_path):
    usage = "This is Nebula version 1.0.1 --prescan-size"
    (program := tmp_path / "nebula_gpu").write_text(f"#!/bin/sh\necho {usage} >&2\n")
    program.chmod(0o755)
    with pytest.raises(InputError, match="leaves electrons out"):
        identify(program)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
@pytest.mark.parametrize("ending", ["", "raise SystemExit('elscata not found')"])
def test_cstools_file_is_kept_only_if_it_finished(tmp_path, optical_table, monkeypatch, ending):
    script = f"#!{sys.executable}\nopen('CGO.mat', 'wb').write(b'\\x89HDF\\r\\n\\x1a\\n')\n{ending}"
    (tmp_path / "cstool").write_text(script)
    (tmp_path / "cstool").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    if ending:
        with pytest.raises(InputError, match="elscata not found"):
            make_material(CGO, optical_table, tmp_path / "out")
        assert [file.name for file in (tmp_path / "out").iterdir()] == ["CGO.yaml"]
    else:
        made = make_material(CGO, optical_table, tmp_path / "out")
        assert Settings.load().material_files == {"CGO": str(made)}
