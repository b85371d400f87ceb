import csv
import hashlib
import json
import re

import numpy as np
import pytest
from drawings import picture, write_study, zoo
from PIL import Image
from support import text_of

from sofcview.cli.main import main
from sofcview.topology import forest, homcloud_engine


@pytest.fixture
def drawing(tmp_path):
    Image.fromarray(picture(zoo())).save(path := tmp_path / "=zoo $a$.png")
    return path


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def sha256_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_topology_gives_the_interfaces_keys(cli, drawing):
    status, (entry,), _ = cli("topology", drawing, "--pixel-nm", "0,5", "--binary", "--pairs")
    features = entry["features"]
    assert (status, entry["file"]) == (0, str(drawing))
    assert [features[key] for key in ("domains", "rings", "arcs", "small_arcs")] == [5, 2, 2, 0]
    assert features["width_nm"] == pytest.approx(5, rel=0.05)
    assert min(features["length_nm"], features["stripe_pairs"]) > 0
    assert sum(death > 0 for _, death in entry["pairs"]["0"]) == 4
    assert sorted(d for b, d in entry["pairs"]["1"] if b < 0) == pytest.approx([7.5, 11], abs=0.3)
    _, (bright,), _ = cli("topology", drawing, "--pixel-nm", 0.5, "--binary", "--phase", "bright")
    assert (bright["features"]["domains"], bright["features"]["rings"]) == (3, 5)


def test_without_a_pixel_size_nothing_claims_to_be_in_nm(cli, drawing):
    _, (entry,), err = cli("topology", drawing, "--binary", "--pairs")
    assert entry["features"]["width_nm"] is entry["pairs"] is entry["densities_per_um2"] is None
    assert entry["features"]["width_px"] == pytest.approx(10, rel=0.05)
    assert "pixel size is unknown" in err


def test_a_bad_file_does_not_stop_a_batch(cli, drawing, tmp_path):
    status, (bad, good), err = cli("topology", tmp_path / "absent.png", drawing)
    assert (status, good["features"]["rings"]) == (2, 2)
    assert bad["error"] in err


@pytest.mark.parametrize(
    "option", [("--floor", "-1"), ("--sigma", "nan"), ("--range0", "3,1"), ("--denoise", "inf")]
)
def test_impossible_settings_are_refused(cli, drawing, option):
    status, document, _ = cli("topology", drawing, *option)
    assert (status, list(document)) == (2, ["error"])


def test_crop_and_mask(cli, drawing, tmp_path):
    Image.fromarray(np.indices((260, 300))[1] > 150).save(mask := tmp_path / "debris.png")
    for option in (("--crop", "0,0,150,260"), ("--mask", mask)):
        features = cli("topology", drawing, "--binary", *option)[1][0]["features"]
        assert (features["domains"], features["rings"], features["arcs"]) == (2, 1, 1)


def test_the_table_prints_the_scales_with_the_counts(drawing, capsys):
    assert (
        main(["topology", str(drawing), "--pixel-nm", "1", "--floor", "2.5", "--phase", "both"])
        == 0
    )
    out = capsys.readouterr().out
    assert re.search(r"Rings +2 +\S+ +5 ", out)
    assert out.count("lifetime floor 2.5 nm") == 2
    assert "not comparable" in out


def test_an_images_exports(cli, drawing, tmp_path):
    command = ("topology", drawing, "--pixel-nm", 1, "--pairs", "-o", out := tmp_path / "out")
    _, (entry,), _ = cli(*command)
    (row,) = rows_of(out / "features.csv")
    assert (row["image"], row["rings"]) == (f"'{drawing.name}", "2")
    assert float(row["lifetime_floor"]) == pytest.approx(entry["scales"]["lifetime_floor"])
    pairs = rows_of(out / f"{drawing.stem}_pairs.csv")
    assert len(pairs) == sum(map(len, entry["pairs"].values()))
    assert pairs[0]["file_sha256"] == row["file_sha256"] == sha256_of(drawing)
    assert len(list(out.glob("*.png"))) == len(list(out.glob("*.svg"))) == 4
    status, _, err = cli(*command)
    assert (status, "--overwrite" in err) == (2, True)
    report = text_of(out / f"{drawing.stem}_report.pdf")
    assert drawing.name in report
    assert "lifetime floor" in report
    assert sha256_of(drawing) in report


def test_homcloud_opens_the_pdgm(cli, drawing, tmp_path):
    interface = pytest.importorskip("homcloud.interface")
    _, (entry,), _ = cli(
        "topology",
        drawing,
        "--pixel-nm",
        2,
        "--pairs",
        "--engine",
        "homcloud",
        "-o",
        tmp_path / "o",
    )
    stored = interface.PDList(str(tmp_path / "o" / f"{drawing.stem}_dark.pdgm"))[1]
    assert sorted(map(list, zip(stored.births, stored.deaths, strict=True))) == entry["pairs"]["1"]


def test_a_missing_homcloud_is_explained(cli, drawing, monkeypatch):
    monkeypatch.setattr(homcloud_engine, "is_installed", lambda: False)
    status, _, err = cli("topology", drawing, "--engine", "homcloud")
    assert (status, "[homcloud]" in err) == (2, True)


def test_study_writes_the_whole_analysis(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(forest, "TREES", 15)
    folder = write_study(tmp_path / "runs", {"$a$ <b>": (5, 0.1), "hot": (8, 0.9)}, 2, 120)
    (folder / "runs.csv").write_text("Run;Ea (eV)\n$a$ <b>;0,74\nhot;1,2\n")
    command = (
        "study",
        folder,
        "-o",
        out := folder / "results",
        "--pixel-nm",
        1,
        "--colour-by",
        "ea",
    )
    status, document, _ = cli(*command)
    assert status == 0
    assert document == json.loads((out / "study.json").read_text())
    assert [each["sheet"] for each in document["conditions"]] == [
        {"Ea (eV)": 0.74},
        {"Ea (eV)": 1.2},
    ]
    assert document["forest"]["accuracy"] > 0.9
    assert len(rows_of(out / "features.csv")) == 8
    assert {row["n"] for row in rows_of(out / "table1.csv") if row["feature"] == "Arcs"} == {"2"}
    checksums = [sha256_of(path) for path in sorted(folder.glob("[$h]*/*.png"))]
    assert [r["file_sha256"] for r in rows_of(out / "pairs.csv") if r["sofcview"]] == checksums
    with np.load(out / "persistence_images.npz") as arrays:
        assert arrays["file_sha256"].tolist() == checksums
        assert arrays["sigma"] == document["scales"]["dark"]["sigma"]
    assert len(list((out / "figures").iterdir())) == 20
    for wrong in ((), ("--overwrite", "--classify", "cold"), ("--overwrite", "--colour-by", "x")):
        assert cli(*command, *wrong)[0] == 2
    assert "$a$ <b>" in text_of(out / "report.pdf")
