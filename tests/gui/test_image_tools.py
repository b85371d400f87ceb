import numpy as np
import pytest
import tifffile
from instruments import with_data_bar, with_scale_bar
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from support import picture_of, section

from sofcview import ImageSetup, Phase
from sofcview.gui.calibration_dialogs import ScaleBarDialog, TiltDialog
from sofcview.gui.reconstruct.workspace import ANALYSED_ANYWAY
from sofcview.workflows import analyse

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def workspace(window, until, tmp_path, monkeypatch):
    """On the first of three images of one sample. It stops short of the volumes."""
    monkeypatch.setattr(analyse, "reconstruct_in_stages", lambda *_, **__: [])
    for seed in range(3):
        picture = with_data_bar(with_scale_bar(picture_of(section(240, seed)), plate=0), 30)
        Image.fromarray(picture).save(tmp_path / f"s{seed}.png")
    window.open_paths([tmp_path])
    until(lambda: window.reconstruct.model.findings.section)
    window.reconstruct.facts.brighter_buttons[Phase.CERAMIC].click()
    return window.reconstruct


@pytest.fixture
def settle(workspace, until):
    def wait():
        until(lambda: workspace.model.findings.finished or workspace.model.findings.failure)
        return workspace.model.findings

    return wait


@pytest.fixture
def drag(qtbot, workspace):
    """Through places in the file's pixels. One place is a click."""
    canvas = workspace.image_pane.canvas

    def run(*places):
        qtbot.wait(20)
        points = [canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(*p))) for p in places]
        qtbot.mousePress(canvas.viewport(), LEFT, pos=points[0])
        for point in points[1:]:
            qtbot.mouseMove(canvas.viewport(), point)
        qtbot.mouseRelease(canvas.viewport(), LEFT, pos=points[-1])

    return run


def test_a_drawn_scale_bar_and_a_tilt_go_to_the_selection(qtbot, window, workspace, drag, settle):
    facts, images = workspace.facts, window.images
    facts.measure_button.click()
    drag((178, 224), (223, 222))
    dialog = window.findChild(ScaleBarDialog)
    dialog.length.setText("2")
    dialog.accept()
    assert "unit" in dialog.complaint.text()
    dialog.length.setText("2,05um")
    dialog.accept()
    facts.tilt_button.click()
    dialog = window.findChild(TiltDialog)
    dialog.tilt.setCurrentIndex(1)
    dialog.accept()
    micrograph = settle().micrograph
    assert (micrograph.pixel_nm, micrograph.analysed.shape) == (pytest.approx(50), (305, 240))

    place = images.visualItemRect(images.item(3)).center()
    qtbot.mouseClick(images.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, place)
    assert (images.current.name, facts.share_button.text()) == ("s0.png", "Use for the 2 selected")
    facts.share_button.click()
    assert [entry.setup.tilt_degrees for entry in images.entries] == [52, None, 52]
    assert images.entries[2].setup.stated_pixel_nm == pytest.approx(50)


def test_regions_and_the_profile(workspace, drag, settle, until, save_as, tmp_path):
    tools = workspace.image_pane.tools
    workspace.facts.pixel_size.typed.emit(50.0)
    assert settle().micrograph.box == (0, 0, 240, 240)
    drag((120, 0), (120, 30))
    assert settle().micrograph.box == pytest.approx((0, 30, 240, 210), abs=2)
    tools.buttons["Mask"].click()
    for corner in ((20, 50), (80, 50), (80, 110), (20, 50)):
        drag(corner)
    assert settle().micrograph.excluded[40, 65]
    tools.undo_button.click()
    assert not settle().micrograph.excluded[40, 65]
    tools.redo_button.click()
    tools.buttons["Outline"].click()
    drag((10, 40), (230, 40), (230, 230), (60, 230))
    assert settle().micrograph.excluded[-3, 3]

    tools.buttons["Profile"].click()
    drag((0, 40), (240, 40))
    until(lambda: workspace.profile_page and workspace.profile_page.figure.is_drawn)
    save_as(tmp_path / "profile.csv")
    workspace.profile_page.export_table.trigger()
    until((tmp_path / "profile.csv").exists)
    lines = (tmp_path / "profile.csv").read_text("utf-8").splitlines()
    assert len(lines) == 1 + len(workspace.profile_page.profile.bands) > 4


def test_painting_can_be_undone_and_carries_over(window, workspace, drag, settle):
    tools = workspace.image_pane.tools
    workspace.facts.pixel_size.typed.emit(50.0)
    workspace.facts.share_button.click()
    before = settle().analysis.pictures.images[0].phases
    row, column = np.argwhere(before[60:, 60:] == Phase.CERAMIC)[0] + 60
    tools.buttons["Paint"].click()
    next(button for button in tools.class_buttons if button.text() == "Nickel").click()
    drag((column + 0.5, row + 0.5))
    assert settle().analysis.pictures.images[0].phases[row, column] == Phase.NICKEL
    tools.undo_button.click()
    assert np.array_equal(settle().analysis.pictures.images[0].phases, before)
    tools.redo_button.click()
    window.images.step(1)
    assert settle().section.strokes == 1
    assert "1 painted stroke" in workspace.banner.text()
    tools.carry_over_box.click()
    assert settle().section.strokes == 0


def test_a_stack_offers_its_frames_and_the_user_can_insist(
    window, workspace, settle, until, tmp_path
):
    noise = np.random.default_rng(0).integers(0, 255, (200, 200), np.uint8)
    tifffile.imwrite(
        tmp_path / "stack.tif", np.stack([picture_of(section(200)), noise]), imagej=True
    )
    window.open_paths([tmp_path / "stack.tif"])
    until(lambda: workspace.model.findings.section)
    workspace.facts.pixel_size.typed.emit(50.0)
    assert settle().result is not None
    workspace.facts.frames.activated.emit(1)
    assert np.array_equal(settle().micrograph.pixels, noise)
    assert workspace.banner.button.text() == "Analyse anyway"
    workspace.banner.button.click()
    assert settle().result is not None
    assert workspace.banner.text().startswith(ANALYSED_ANYWAY)


def test_a_pixel_size_typed_elsewhere_overtakes_a_running_job(workspace, settle):
    workspace.facts.pixel_size.typed.emit(50.0)
    workspace.model.entry.setup = ImageSetup(pixel_nm=25)
    assert settle().result.images[0].pixel_nm == 25
