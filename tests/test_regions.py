import csv
import json
import re
from dataclasses import asdict

import numpy as np
import pytest
import tifffile
from instruments import write_fei
from PIL import Image
from support import ROOT, picture_of, section

import sofcview
from sofcview import ImageSetup, InputError, Micrograph, UnsuitableImageError
from sofcview.descriptors import profile
from sofcview.report.image_facts import preparation_sentences

LABELS = section(320, 5)
PICTURE = picture_of(LABELS)
ANODE = {"pixel_nm": 50, "brighter": "ceramic"}
OPTIONS = ("--pixel-nm", 50, "--brighter", "ceramic")
TOP_STRIP = ((0, 0), (320, 0), (320, 64), (0, 64))


def shares(labels):
    return np.bincount(labels.ravel()) / labels.size


@pytest.fixture
def with_electrolyte(tmp_path):
    Image.fromarray(picture_of(np.vstack([np.full((60, 320), 2), LABELS[60:]]))).save(
        path := tmp_path / "cell.png"
    )
    return path


def test_a_setup_survives_json_and_is_hashable():
    setup = ImageSetup(
        "BSD", None, 7, (153, 2000), 52, (1, 2, 30, 40), TOP_STRIP, (TOP_STRIP,), True,
        ((0, 0), (1, 1)), (("nickel", ((3, 4),), 2),),
    )  # fmt: skip
    assert {ImageSetup(**json.loads(json.dumps(asdict(setup))))} == {setup}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"crop": (300, 0, 100, 100)}, "reaches outside"),
        ({"crop": (0, 0, 0, 10)}, "left, top, width and height"),
        ({"polygon": ((0, 0), (5, 5))}, "at least 3 points"),
        ({"polygon": ((400, 0), (500, 0), (500, 9))}, "outside"),
        ({"masks": [((0, 0), (np.nan, 1), (2, 2))]}, "nowhere near"),
        ({"masks": [((-9, -9), (900, -9), (-9, 900))]}, "leave nothing"),
        ({"tilt_degrees": 120}, "tilt"),
        ({"pixel_height_nm": 5000}, "limit"),
        ({"scale_bar": (0, 500)}, "at least one pixel"),
        ({"profile_line": ((1, 1), (1, 1))}, "two different points"),
        ({"strokes": [("gold", ((1, 1),), 2)]}, "gold"),
    ],
)
def test_a_setup_that_cannot_be_used_says_why(fields, cause):
    with pytest.raises(InputError, match=cause):
        Micrograph(PICTURE, 50).with_setup(ImageSetup(**fields))


def test_a_polygon_and_its_masks_leave_their_area():
    triangle, square = ((20, 30), (220, 30), (20, 230)), ((40, 50), (80, 50), (80, 90), (40, 90))
    image = Micrograph(PICTURE).with_setup(ImageSetup(polygon=triangle, masks=(square,)))
    assert np.array_equal(image.analysed, PICTURE[30:230, 20:220])
    # Give or take the pixels that the edges cross.
    assert np.count_nonzero(~image.excluded) == pytest.approx(200**2 / 2 - 40**2, abs=300)
    assert image.excluded[40, 40]
    assert not image.excluded[10, 10]


@pytest.mark.parametrize(
    ("height_m", "setup"),
    [
        (2e-8, ImageSetup(tilt_degrees=52)),
        (2e-8, ImageSetup(pixel_height_nm=25.38)),
        (2.538e-8, ImageSetup()),
    ],
)
def test_a_foreshortened_circle_comes_out_round(tmp_path, height_m, setup):
    y, x = np.ogrid[-100:100, -128:128]
    disc = np.hypot(x, y / np.sin(np.radians(52))) < 90
    write_fei(tmp_path / "a.tif", picture_of(disc * 2), 200, height_m)
    image = sofcview.read_image(tmp_path / "a.tif", setup=setup)
    rows, columns = np.nonzero(image.analysed > 115)
    assert rows.std() == pytest.approx(columns.std(), rel=0.005)
    assert image.pixel_nm == 20
    assert "scaled by 1.269" in " ".join(preparation_sentences(image))


def test_a_tilted_stage_must_be_explained_and_exports_say_anyway(tmp_path, cli):
    write_fei(path := tmp_path / "fib.tif", PICTURE, 320, tilt_radians=np.radians(52))
    with pytest.raises(UnsuitableImageError, match="tilted by 52°"):
        sofcview.predict(path, brighter="ceramic")
    _, [flat], _ = cli("predict", path, *OPTIONS, "--tilt", "0")
    assert not flat["analysed_anyway"]
    _, [insisted], _ = cli("predict", path, *OPTIONS, "--anyway", "--phase-maps", tmp_path / "maps")
    assert insisted["analysed_anyway"]
    with tifffile.TiffFile(tmp_path / "maps" / "fib.tif") as tiff:
        assert "tilted" in tiff.imagej_metadata["sofcview_analysed_anyway"]


def test_a_scale_bar_on_the_command_line(anode_png, cli):
    assert cli("info", anode_png, "--scale-bar", "160=0,5 µm")[1]["pixel_nm"] == 3.125
    assert cli("info", anode_png, "--scale-bar", "160=2")[0] == 2


def test_a_masked_electrolyte_is_in_no_number_and_no_map(with_electrolyte, cli, tmp_path):
    mask, maps = ("--mask", "0,0,320,0,320,64,0,64"), tmp_path / "maps"
    _, [entry], _ = cli("predict", with_electrolyte, *OPTIONS, *mask, "--phase-maps", maps)
    fractions = [each["value"] for each in entry["volume_fraction"].values()]
    assert fractions == pytest.approx(shares(LABELS[64:]), abs=0.015)
    assert (tifffile.imread(maps / "cell.tif")[:64] == 64).all()
    again = sofcview.predict(maps / "cell.tif", labels={"pore": 0, "nickel": 127, "ceramic": 255})
    assert again.volume_fraction["pore"].value == pytest.approx(fractions[0], abs=0.01)


def test_strokes_lie_in_the_files_pixels_and_carry_over(anode_png, cli, tmp_path):
    Image.fromarray(PICTURE).save(other := tmp_path / "other.png")
    setup = ImageSetup(crop=(50, 60, 200, 200), strokes=(("nickel", ((100, 100), (104, 100)), 2),))
    assert (
        sofcview.predict(other, setup=setup, **ANODE).phase_map()[40, 52] == sofcview.Phase.NICKEL
    )
    _, entries, _ = cli("predict", other, anode_png, *OPTIONS, "--stroke", "pore:2:100,100")
    assert all("painted" in [each["name"] for each in entry["warnings"]] for entry in entries)


@pytest.mark.parametrize("degrees", [0, 30, 90, 205])
def test_a_profile_of_stripes_has_their_closed_forms(degrees):
    """Stripes 20 pixels apart cross the line, and the pore's widens from 2 pixels at 1 in 50."""
    y, x = np.mgrid[:600, :600] + 0.5
    turn, start = (
        np.exp(1j * np.radians(degrees)),
        300 + 300j - 250j * np.exp(1j * np.radians(degrees)),
    )
    place = (x + 1j * y - start) / turn
    along = (place.real + 0.37 * place.imag) % 20
    labels = np.where(along < 2 + place.imag / 50, 0, np.where(along < 16, 1, 2)).astype(np.uint8)
    labels[(place.imag < 0) | (place.imag > 500) | (np.abs(place.real) > 100)] = 3
    line = (start.real, start.imag), ((start - turn).real, (start - turn).imag)
    bands = profile.measure_bands(labels, 0.01, line, band_um=1)
    assert [band.from_um for band in bands] == [0, 1, 2, 3, 4]
    pores = [band.volume_fraction[0].value for band in bands]
    assert pores == pytest.approx([0.15, 0.25, 0.35, 0.45, 0.55], abs=0.01)
    # In a plane, the mean chord of a stripe over all directions is π/2 times its width.
    width_um = 0.04 / np.hypot(1, 0.37)
    chords = [band.mean_chord_um[2].value for band in bands]
    assert chords == pytest.approx([np.pi / 2 * width_um] * 5, rel=0.06)
    assert {band.tpb_per_um2.value for band in bands} == {0}


def test_a_profile_counts_each_triple_point_once_however_it_is_cut_up(monkeypatch):
    bricks = (np.arange(330) // 10 + 2 * (np.arange(300)[:, None] // 10)) % 3
    bricks = np.array(
        [np.roll(row, 15 * (n // 10)) for n, row in enumerate(bricks[:1].repeat(300, 0))]
    )
    monkeypatch.setattr(profile, "_PIXELS_AT_ONCE", 1)
    bands = profile.measure_bands(bricks.astype(np.uint8), 0.1, ((0, 5), (1, 5)), band_um=4)
    # Each brick of 1 µm² has two, and the TPB density is twice that.
    assert [band.tpb_per_um2.value for band in bands[:-1]] == pytest.approx([4] * 7, rel=0.03)


def test_the_profile_command(with_electrolyte, cli, tmp_path):
    where = ("--line", "0,60,320,60", "--crop", "0,60,320,260", "--band-um", "6.5")
    outputs = ("-o", tmp_path / "p.csv", "-o", tmp_path / "p.png")
    status, found, _ = cli("profile", with_electrolyte, *OPTIONS, *where, *outputs)
    assert status == 0
    pores = [band["volume_fraction"]["pore"]["value"] for band in found["bands"]]
    assert pores == pytest.approx([shares(LABELS[60:190])[0], shares(LABELS[190:])[0]], abs=0.015)
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["pore_fraction"]) for row in rows] == pytest.approx(pores)
    assert Image.open(tmp_path / "p.png").width > 500
    assert "--overwrite" in cli("profile", with_electrolyte, *OPTIONS, *where, *outputs)[2]


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "micrographs.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "simulated" in (tmp_path / "profile.csv").read_text("utf-8")
