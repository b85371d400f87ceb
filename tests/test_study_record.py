import json
import shutil

import numpy as np
import pytest
from drawings import write_study

import sofcview
from sofcview import ImageSetup, InputError, Preparation, Region, TopologySettings
from sofcview.files.folders import mask_path, write_mask
from sofcview.report import study_text, topology_text
from sofcview.report.topology_commands import study_command, topology_command
from sofcview.topology import forest
from sofcview.topology.study_images import StudyImage
from sofcview.workflows.reports import document_of
from sofcview.workflows.study_record import decode_study, encode_study

SETTINGS = TopologySettings(Preparation(threshold=-0.1), sigma=1.25, zeroth_range=(-9.0, 4.0))


@pytest.fixture
def study(tmp_path, monkeypatch):
    """As the window runs it: one image cropped, one masked, and one taken off the list."""
    monkeypatch.setattr(forest, "TREES", 5)
    folder = write_study(tmp_path / "runs", {"a, b": (5, 0.1), "c": (7, 0.9), "d": (6, 0.5)}, 2, 90)
    (sheet := tmp_path / "sheet.csv").write_text('Condition,Ea (eV)\n"a, b",0.74\nc,1.2\n')
    paths = sorted(folder.glob("*/*"))[:-1]
    (mask := np.zeros((90, 90), bool))[:9, :9] = True
    write_mask(mask, mask_path(paths[1]), False)
    regions = [Region((3, 2, 84, 86)), Region(None, mask), Region(), Region(), Region()]
    images = [
        StudyImage(path, path.parent.name, ImageSetup(pixel_nm=0.8), region)
        for path, region in zip(paths, regions, strict=True)
    ]
    return sofcview.run_study(
        folder, None, "bright", SETTINGS, images=images, sheet=sheet, classify=["a, b", "c"], seed=3
    )


def test_a_stored_study_is_whole_wherever_its_folder_goes(study, tmp_path):
    stored = encode_study(study)
    again = decode_study(stored)
    assert study_text.document(again) == study_text.document(study)
    assert study_command(again) == study_command(study)
    assert again.classify(["a, b", "c"], 3).ranking == study.ranking
    np.testing.assert_array_equal(again.persistence_images, study.persistence_images)

    shutil.move(study.folder, moved := tmp_path / "moved")
    assert decode_study(stored, moved).analysis(1).features == study.features["bright"][1]
    names = [picture.name for picture in document_of(again).pictures]
    assert "pca_0" in names and "pca_0_painted" not in names
    with pytest.raises(InputError, match="damaged"):
        decode_study(stored[:-9])


def test_the_studys_command_repeats_it(study, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, document, _ = cli(*study_command(study), "--also", "xlsx")
    assert status == 0 and (tmp_path / "result" / "report.xlsx").exists()
    for key in ("images", "forest", "conditions", "scales"):
        assert document[key] == json.loads(json.dumps(study_text.document(study)[key]))
    mask_path(study.images[1].image.source).unlink()
    with pytest.raises(InputError, match="Export the mask"):
        study_command(study)


def test_the_command_carries_the_frozen_scales_to_another_computer(
    study, tmp_path, cli, monkeypatch
):
    write_study(study.folder, {"wide": (12, 0.5)}, 4, 90)
    grown = sofcview.run_study(study.folder, 0.8, "bright", SETTINGS)
    assert "frozen_scales" in grown.notices
    monkeypatch.setenv("SOFCVIEW_HOME", str(tmp_path / "another home"))
    monkeypatch.setattr("sofcview.cli.study.save_study", lambda *_, **__: None)
    _, document, _ = cli(*study_command(grown))
    assert document["images"] == json.loads(json.dumps(study_text.document(grown)["images"]))


def test_an_images_command_repeats_it_at_its_studys_scales(study, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image, analysis = study.images[0].image, study.analysis(0)
    analysis = analysis.with_scales(SETTINGS.scales(9.0, 0.8, "nm"))
    _, (entry,), _ = cli(*topology_command([analysis], image.source, image.region), "--also=html")
    assert entry["features"] == topology_text.features_document(analysis.features)["features"]
    assert entry["scales"]["feature_size"] == 9
    (page,) = (tmp_path / "result").glob("*_report.html")
    assert "--crop 3,2,84,86" in page.read_text("utf-8")
