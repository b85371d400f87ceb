import shutil
from dataclasses import replace

import pytest
import tifffile
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from support import picture_of, section

from sofcview import Parameters, Phase
from sofcview.gui import saving
from sofcview.gui.volumes.dialog import LabelsDialog
from sofcview.projects.overview import Status
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.result import Level

FINE = Parameters.from_fractions(0.3, 0.28, 4, 2, 4, 2)


@pytest.fixture
def week(window, tmp_path):
    """Three images of two samples are open, with their facts given."""
    folder = tmp_path / "week"
    for seed, name in enumerate(["new/1.tif", "new/2.tif", "old/1.tif"]):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(folder / name, picture_of(section(160, seed, FINE)))
    window.open_paths([folder / "new", folder / "old"])
    for entry in window.images.entries:
        entry.setup, entry.sample.brighter = replace(entry.setup, pixel_nm=50.0), Phase.CERAMIC
    window.reconstruct.model.show(window.images.current)
    return folder


def test_a_saved_project_reopens_elsewhere_with_nothing_computed(
    week, window, open_window, until, save_as, monkeypatch
):
    until(lambda: window.reconstruct.model.findings.finished)
    result = window.reconstruct.model.findings.result
    save_as(week / "week.sofc")
    window.project_actions.save.trigger()
    window.close()
    moved = shutil.move(week, week.with_name("moved"))

    monkeypatch.setattr("sofcview.workflows.predict.look_at", None)
    other = open_window()
    other.open_paths([moved / "week.sofc"])
    model = other.reconstruct.model
    until(lambda: model.findings.finished)
    assert model.findings.result == result and result.level is Level.WHOLE
    assert other.reconstruct.volume_pane.volume is not None and other.exports.report.isEnabled()
    other.exports.command.trigger()
    assert str(moved / "new" / "1.tif") in QApplication.clipboard().text()


def test_work_without_a_name_survives_a_crash(week, window, open_window, until):
    window.images.current.notes = "a week's work"
    path = window.session.file.path
    until(lambda: ProjectFile(path).load().project.entries[0].notes)
    other = open_window()
    other.welcome.project_buttons[0].click()
    assert other.images.current.notes == "a week's work"
    assert "recovered" in other.statusBar().currentMessage()
    other.session.abandon()
    other.hide()


def test_the_next_images_are_prepared_ahead(week, window, until):
    file, (_, second, third) = window.session.file, window.images.entries
    until(lambda: file.last_result(second.id) and file.last_result(third.id))


def test_a_removed_image_comes_back_with_undo(week, window):
    first = window.images.current
    window.images.remove_current()
    assert first not in window.images.entries
    window.project_actions.undo.trigger()
    assert window.images.current is first and window.reconstruct.model.entry is first


def test_a_batch_fills_a_table_that_sorts_and_leads_back(week, window, until, save_as):
    window.pool.cancel("reconstruct")
    window.show_workspace("Results")
    until(lambda: window.results and window.results.rows.rows)
    results = window.results
    results.run_button.click()
    until(lambda: all(row.result for row in results.rows.rows))
    results.table.sortByColumn(3, Qt.SortOrder.DescendingOrder)
    values = [row.estimate("volume_fraction.pore").value for row in results.rows.rows]
    assert values == sorted(values, reverse=True)
    results.table.selectRow(2)
    assert window.images.current.id == results.rows.rows[2].owner
    dot = results.plot.dots.points()[2]
    results.plot.dots.sigClicked.emit(results.plot.dots, [dot], None)
    assert window.images.current.source == week / "old" / "1.tif"

    tifffile.imwrite(week / "old" / "1.tif", picture_of(section(160, 9, FINE)))
    save_as(week / "table.csv")
    results.exports.actions[0].trigger()
    until((week / "table.csv").exists)
    assert "stale" in (week / "table.csv").read_text("utf-8-sig")
    results.refresh()
    until(lambda: Status.STALE in [row.status for row in results.rows.rows])


def test_a_result_whose_file_has_changed_is_not_exported(week, window, until, save_as, qtbot):
    until(lambda: window.reconstruct.model.findings.result)
    tifffile.imwrite(week / "new" / "1.tif", picture_of(section(160, 9, FINE)))
    save_as(week / "phases.tif")
    with qtbot.waitSignal(window.pool.failed, timeout=60_000) as failure:
        window.exports.phase_map.trigger()
    assert "has changed" in failure.args[0] and not (week / "phases.tif").exists()


def test_a_missing_image_shows_its_result_and_can_be_found(week, window, until, monkeypatch):
    model = window.reconstruct.model
    until(lambda: model.findings.result and window.session.file.last_result(model.entry.id))
    (week / "new").rename(week / "archive")
    model.show(model.entry)
    until(lambda: model.findings.finished)
    assert model.findings.is_missing and "cannot be found" in window.reconstruct.banner.text()
    monkeypatch.setattr(saving, "ask_folder", lambda *_: week)
    window.reconstruct.banner.button.click()
    until(lambda: model.findings.result and not model.findings.is_missing)
    assert model.entry.source == week / "archive" / "1.tif"


def test_segmented_sections_skip_the_networks(window, until, tmp_path, monkeypatch):
    tifffile.imwrite(tmp_path / "s.tif", (labels := section(160)) * 100)
    monkeypatch.setattr(saving, "ask_images", lambda *_: [tmp_path / "s.tif"])
    next(each for each in window.file_menu.actions() if "gmented" in each.text()).trigger()
    until(lambda: window.findChild(LabelsDialog))
    dialog = window.findChild(LabelsDialog)
    for value, phase in zip((0, 100, 200), Phase, strict=True):
        dialog.choices[value].setCurrentIndex(phase)
    dialog.sizes[0].setText("50")
    dialog.accept()
    until(lambda: window.reconstruct.model.findings.result)
    assert (window.reconstruct.model.findings.analysis.pictures.images[0].phases == labels).all()
