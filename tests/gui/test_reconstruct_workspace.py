import subprocess
import sys

import numpy as np
import pytest
import pyvista
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from support import picture_of, section

import sofcview
from sofcview import Phase
from sofcview.gui.reconstruct.model import JOB
from sofcview.gui.reconstruct.workspace import ASK_BRIGHTER, ASK_PIXEL_SIZE
from sofcview.gui.view3d import renderer
from sofcview.gui.view3d.volume_pane import THREE_SLICES


def type_pixel_size(qtbot, window, text):
    field = window.reconstruct.facts.pixel_size
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


@pytest.fixture
def finish(qtbot, until, anode_png):
    """Takes a window from the file to its numbers."""

    def run(window):
        window.open_paths([anode_png])
        until(lambda: window.reconstruct.model.findings.section)
        type_pixel_size(qtbot, window, "50")
        window.reconstruct.facts.brighter_buttons[Phase.CERAMIC].click()
        until(lambda: window.reconstruct.model.findings.volume)
        # The slow descriptors would only hold up these tests.
        window.pool.cancel(JOB)
        return window.reconstruct

    return run


def test_from_a_dropped_file_to_exports(qtbot, window, until, save_as, anode_png, tmp_path):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(anode_png)])
    plain = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *plain))
    workspace, model = window.reconstruct, window.reconstruct.model
    until(lambda: not window.pool.jobs)
    assert workspace.banner.text() == ASK_PIXEL_SIZE
    assert model.findings.volume is None

    qtbot.keyClick(window.images, "0")
    qtbot.keyClicks(window.focusWidget(), ",05 um\r")
    assert window.focusWidget() is window.images
    until(lambda: model.findings.result)
    assert ASK_BRIGHTER in workspace.banner.text()
    assert workspace.results.descriptors.content.table.rows[0][2:4] == [
        "Darker solid",
        "Brighter solid",
    ]
    assert not any(action.isEnabled() for action in window.exports.actions)

    workspace.facts.brighter_buttons[Phase.NICKEL].click()
    until(lambda: model.findings.finished)
    expected = sofcview.reconstruct(anode_png, pixel_nm=50, brighter="nickel")
    assert model.findings.result.descriptors == expected.descriptors
    assert workspace.results.descriptors.content.table.rows[0][2:4] == ["Nickel", "Ceramic"]
    for page in (workspace.results.transport, workspace.results.fit, workspace.results.parameters):
        workspace.results.setCurrentWidget(page)
        assert page.content.isVisible()
    assert len(page.content.plots[0].dots) == 8

    for action, name in zip(window.exports.actions, ("r.pdf", "v.vti", "m.tif"), strict=False):
        save_as(tmp_path / name)
        action.trigger()
    until(lambda: not window.pool.jobs)
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
    assert pyvista.read(tmp_path / "v.vti").n_cells == expected.volume.labels.size
    reopened = sofcview.predict(tmp_path / "m.tif")
    assert np.mean(reopened.phase_map() == expected.prediction.phase_map()) > 0.95


def test_arrow_keys_step_through_and_the_choice_holds_for_one_sample(
    qtbot, window, until, tmp_path
):
    for seed, name in enumerate(["a/s10.png", "a/s2.png", "b/s1.png"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(picture_of(section(128 + seed, seed))).save(tmp_path / name)
    window.open_paths([tmp_path / "a", tmp_path / "b"])
    model = window.reconstruct.model
    until(lambda: model.findings.micrograph)
    window.reconstruct.facts.brighter_buttons[Phase.NICKEL].click()
    seen = []
    for _ in range(3):
        until(lambda: model.findings.section)
        seen.append(
            (model.entry.name, len(model.findings.section.segmentation.classes), model.brighter)
        )
        qtbot.keyClick(window.images, Qt.Key.Key_Down)
    assert seen == [
        ("s2.png", 129, Phase.NICKEL),
        ("s10.png", 128, Phase.NICKEL),
        ("s1.png", 130, None),
    ]
    for remaining in ("s10.png", "s2.png"):
        window.images.remove_current()
        assert model.entry.name == remaining
    window.images.remove_current()
    assert window.pages.currentWidget() is window.welcome


def test_each_control_changes_the_3d_view(qtbot, window, until, finish):
    pane = finish(window).volume_pane

    def settled():
        until(lambda: pane.view.is_settled)
        return pane.snapshot().astype(int)

    def drag():
        qtbot.mousePress(pane.view, Qt.MouseButton.LeftButton, pos=QPoint(50, 50))
        qtbot.mouseMove(pane.view, QPoint(90, 60))
        qtbot.mouseRelease(pane.view, Qt.MouseButton.LeftButton, pos=QPoint(90, 60))

    picture = settled()
    assert not pane.is_arranged
    red, _, blue = picture.transpose(2, 0, 1)
    assert min(np.mean(blue > red + 40), np.mean(red > blue + 40)) > 0.05
    for change in (
        drag,
        pane.phase_boxes[Phase.CERAMIC].click,
        lambda: pane.position.setValue(40),
        lambda: pane.opacity.setValue(50),
        pane.tpb_box.click,
        lambda: pane.mode.setCurrentText(THREE_SLICES),
        pane.whole_box.click,
    ):
        change()
        before, picture = picture, settled()
        assert pane.is_arranged
        assert np.mean(np.abs(picture - before).max(axis=2) > 20) > 0.01


def test_another_realisation_is_another_volume_of_the_same_prediction(window, until, finish):
    workspace = finish(window)
    first = workspace.model.findings
    workspace.volume_side.another_button.click()
    until(lambda: workspace.model.findings.volume)
    second = workspace.model.findings
    assert second.result.parameters == first.result.parameters
    assert not np.array_equal(second.volume.labels, first.volume.labels)

    workspace.volume_side.structure.activated.emit(2)
    until(workspace.volume_side.continue_box.isEnabled)
    workspace.volume_side.continue_box.click()
    assert "one possibility of many" in workspace.banner.text()
    until(lambda: workspace.model.findings.volume)
    found = workspace.model.findings
    assert found.result.structure == "grains"
    assert np.array_equal(found.volume.labels[0], found.analysis.pictures.images[0].phases)


@pytest.mark.parametrize("driver", ["import os; os.abort()", "import time; time.sleep(600)"])
def test_without_opengl_slices_and_numbers_work(open_window, until, finish, monkeypatch, driver):
    monkeypatch.setattr(renderer, "COMMAND", [sys.executable, "-c", driver])
    monkeypatch.setattr(renderer, "ANSWER_TIMEOUT_S", 0.5)
    pane = finish(open_window()).volume_pane
    until(pane.no_3d_reason.isVisible)
    assert "OpenGL" in pane.no_3d_reason.text()
    assert pane.displays[0].slice_canvas.isVisible()
    assert pane.displays[0].slice_canvas.picture.image.shape[:2] == pane.volume.labels.shape[1:]


def test_a_bad_file_shows_its_cause_and_none_of_the_last_result(window, until, finish, tmp_path):
    workspace = finish(window)
    Image.new("L", (200, 200), 9).save(tmp_path / "flat.png")
    window.open_paths([tmp_path / "flat.png"])
    until(lambda: workspace.model.findings.failure)
    assert "flat.png: the image is blank" in workspace.banner.text()
    assert not workspace.results.descriptors.content.isVisible()
    assert workspace.volume_pane.volume is None
    assert not window.exports.report.isEnabled()


def test_a_mistyped_pixel_size_is_explained_and_changes_nothing(qtbot, window, finish):
    workspace = finish(window)
    type_pixel_size(qtbot, window, "fifty")
    assert "'fifty' is not a pixel size" in workspace.banner.text()
    assert workspace.facts.pixel_size.text() == "50 nm"


def test_a_cancelled_job_can_be_carried_on(window, until):
    window.open_sample()
    window.pool.cancel(JOB)
    assert window.reconstruct.banner.text() == "Cancelled."
    window.reconstruct.banner.button.click()
    until(lambda: window.reconstruct.model.findings.volume)
    assert "(simulated)" in window.reconstruct.image_pane.title.text()


def test_an_export_never_replaces_an_open_image(qtbot, window, finish, save_as, anode_png):
    finish(window)
    original = anode_png.read_bytes()
    save_as(anode_png)
    with qtbot.waitSignal(window.pool.failed, timeout=60_000):
        window.exports.phase_map.trigger()
    assert anode_png.read_bytes() == original


def test_quitting_finishes_an_export(window, finish, save_as, tmp_path):
    finish(window)
    save_as(tmp_path / "report.pdf")
    window.exports.report.trigger()
    window.close()
    assert (tmp_path / "report.pdf").read_bytes().rstrip().endswith(b"%%EOF")


def test_quitting_mid_job_is_clean():
    script = """
from sofcview.gui.application import make_application
from sofcview.gui.main_window import MainWindow
application = make_application()
window = MainWindow()
window.show()
window.open_sample()
model = window.reconstruct.model
model.changed.connect(lambda: model.findings.volume and window.close())
raise SystemExit(application.exec())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == 0
    assert b"Traceback" not in done.stderr
