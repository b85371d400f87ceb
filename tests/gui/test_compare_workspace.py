import numpy as np
import pytest
from PySide6.QtWidgets import QApplication
from support import ANODE, text_of

import sofcview
from sofcview import Phase
from sofcview.gui.view3d.view_request import Camera


@pytest.fixture
def opened(window, until, tmp_path):
    """The workspace, with a raw volume that the user has explained on side A."""
    volume = sofcview.generate(ANODE, (30, 70, 80), 50.0)
    np.take([7, 3, 5], volume.labels).astype(np.uint8).tofile(tmp_path / "fib.raw")
    window.open_paths([tmp_path / "fib.raw"])
    until(lambda: window.compare and window.compare.opener.shape_dialog)
    opener = window.compare.opener
    opener.shape_dialog.setTextValue("80 x 70 x 30")
    opener.shape_dialog.accept()
    until(lambda: opener.dialog)
    dialog = opener.dialog
    assert {choice.currentIndex() for choice in dialog.choices.values()} == {-1}
    for value, phase in zip((7, 3, 5), Phase, strict=True):
        dialog.choices[value].setCurrentIndex(phase)
    dialog.sizes[0].setText("0,05 µm")
    dialog.sizes[2].setText("100")
    dialog.accept()
    until(lambda: window.compare.pane.volume)
    return window.compare


def test_two_volumes_move_together_and_export(opened, window, until, tmp_path, save_as):
    assert opened.pane.volume.labels.shape == (60, 70, 80)
    sofcview.write_volume(sofcview.generate(ANODE, 50, 100.0), tmp_path / "model.tif")
    window.open_paths([tmp_path / "model.tif"])
    until(lambda: opened.model.found.finished)
    first, second = opened.pane.displays
    assert first.volume.labels.shape == second.volume.labels.shape == (30, 35, 40)
    assert opened.differences.content.table.rows[0][2:4] == ["A: real", "B: simulated"]
    second.view.turn(Camera(100, 10))
    assert first.view.camera == Camera(100, 10)
    opened.pane.mode.setCurrentText("One slice")
    assert first.title.text() == second.title.text() != ""
    for action, name, written in (
        (opened.exports.report, "c.pdf", "c.pdf"),
        (opened.exports.report, "c.csv", "c.csv"),
        (opened.exports.volumes[0], "a.stl", "a_ceramic.stl"),
    ):
        save_as(tmp_path / name)
        action.trigger()
        until((tmp_path / written).exists)
    assert "sofcview compare --volume" in text_of(tmp_path / "c.pdf")


def test_a_sample_that_lacks_its_facts_says_which(opened, window, until, anode_png):
    window.open_paths([anode_png])
    opened.choose("volume 0", window.images.current.sample.id)
    until(lambda: opened.model.found.failure)
    assert "the pixel size is not in the file" in opened.banner.text()


def test_a_comparison_comes_back_with_its_project(opened, window, until, tmp_path, monkeypatch):
    opened.choose("volume 0", "volume 0")
    until(lambda: opened.model.found.finished)
    rows = opened.differences.content.table.rows
    window.session.save(tmp_path / "p.sofc")
    window.session.new()
    monkeypatch.setattr("sofcview.gui.compare.model.compare", None)
    window.open_paths([tmp_path / "p.sofc"])
    until(lambda: opened.model.found.finished)
    assert opened.differences.content.table.rows == rows and opened.pane.volume is not None
    opened.exports.command.trigger()
    assert "--voxel-nm z=100.0,y=50.0,x=50.0 --shape 30,70,80" in QApplication.clipboard().text()


def test_a_volume_among_the_images_is_offered_and_never_pooled(window, until, anode_png):
    sofcview.write_volume(sofcview.generate(ANODE, 20, 50.0), anode_png.with_name("fib.tif"))
    window.show_workspace("Compare")
    window.open_paths([anode_png.parent])
    assert [entry.source for entry in window.images.entries] == [anode_png]
    until(lambda: window.compare and "fib.tif" in window.compare.offer.text())
    window.compare.offer.button.click()
    until(lambda: window.compare.pane.volume)
    assert window.compare.offer.isHidden()
