import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog
from support import ANODE

import sofcview
from sofcview import Microscope, Phase
from sofcview.gui.simulate.controls import FROM_RECONSTRUCT
from sofcview.gui.simulate.runs import CANCELLED, DONE, FAILED, RUNNING, WAITING


@pytest.fixture
def workspace(window, until):
    window.show_workspace("Simulate")
    until(lambda: window.simulate and window.simulate.isVisible())
    window.simulate.controls.side.setValue(16)
    return window.simulate


def queue_run(workspace, engine="auto"):
    workspace.run_list.engine.setCurrentIndex(workspace.run_list.engine.findData(engine))
    workspace.run_list.run_button.click()
    return workspace.queue.runs[-1]


def test_the_preview_follows_the_sliders(workspace, until):
    def full_dose_preview():
        until(lambda: workspace.simulated_panel.title.text() == "Preview, 1,400 electrons")
        workspace.simulated_panel.title.clear()
        return workspace.simulated_panel.canvas.picture.image.mean()

    before = full_dose_preview()
    workspace.controls.model_fields["Pore fraction"].slider.setValue(60)
    assert full_dose_preview() < 0.9 * before
    workspace.controls.model_fields["Nickel fraction"].slider.setValue(50)
    until(lambda: "not volume fractions" in workspace.banner.text())
    assert workspace.simulated_panel.canvas.picture.image is None


def test_a_run_goes_to_reconstruct_and_stays_marked(window, workspace, until, save_as, tmp_path):
    workspace.controls.side.setValue(128)
    run = queue_run(workspace)
    until(lambda: run.state == DONE)
    save_as(tmp_path / "image.tif")
    workspace.run_list.save_button.click()
    workspace.run_list.reconstruct_button.click()
    assert window.reconstruct.isVisible()
    until(lambda: window.reconstruct.model.findings.volume)
    phases = window.reconstruct.model.findings.analysis.pictures.images[0].phases
    assert (right := np.mean(phases == run.top_slice.labels[0])) > 0.93
    assert f"{100 * right:.1f} % of it right" in window.reconstruct.banner.text()
    save_as(tmp_path / "phases.tif")
    window.exports.phase_map.trigger()
    until((tmp_path / "phases.tif").exists)
    assert all(sofcview.info(tmp_path / name).simulated for name in ("image.tif", "phases.tif"))

    window.show_workspace("Simulate")
    workspace.controls.source.setCurrentText(FROM_RECONSTRUCT)
    until(lambda: "From Run 1" in workspace.controls.source_note.text())


def test_runs_wait_their_turn_and_a_failed_one_holds_up_none(workspace, until, stand_in):
    stand_in("endless")
    first, second, third = (queue_run(workspace, engine) for engine in ("nebula", "nebula", "auto"))
    assert [run.state for run in workspace.queue.runs] == [RUNNING, WAITING, WAITING]
    stand_in("cuda error")
    workspace.queue.cancel(first)
    until(lambda: third.state == DONE)
    assert (first.state, second.state) == (CANCELLED, FAILED)
    workspace.run_list.table.setCurrentItem(workspace.run_list.table.topLevelItem(1))
    assert "CUDA error" in workspace.banner.text()


def test_a_foreign_volume_asks_for_its_labels(workspace, until, tmp_path):
    volume = sofcview.generate(ANODE, (20, 12, 14))
    np.save(tmp_path / "v.npy", np.take([0, 255, 128], volume.labels))
    workspace.opener.open(tmp_path / "v.npy")
    until(lambda: workspace.opener.dialog)
    dialog = workspace.opener.dialog
    dialog.accept()
    assert "phase of its own" in dialog.problem.text()
    for value, name in {0: "Pore", 255: "Nickel", 128: "Ceramic"}.items():
        dialog.choices[value].setCurrentText(name)
    dialog.sizes[0].setText("50")
    dialog.accept()
    until(lambda: workspace.file)
    run = queue_run(workspace)
    until(lambda: run.state == DONE)
    assert np.array_equal(run.image.pixels, sofcview.simulate(volume).pixels)


def test_matching_the_dose_sets_it(window, workspace, until):
    volume = sofcview.generate(ANODE, (90, 128, 128))
    volume.labels[:, :56, :56] = Phase.CERAMIC
    window.images.add_image(sofcview.simulate(volume, Microscope(5, 300)), "A sample")
    until(workspace.dose_bar.isEnabled)
    workspace.dose_bar.box.setPos((8, 8))
    workspace.dose_bar.box.setSize((40, 40))
    workspace.dose_bar.button.click()
    until(lambda: "electrons per pixel" in workspace.banner.text())
    assert workspace.controls.electrons.value() == pytest.approx(300, rel=0.12)


def test_nebula_is_set_up_from_the_window(workspace, until, stand_in, monkeypatch):
    program = stand_in("works", "my nebula") / "my nebula"
    workspace.run_list.setup_button.click()
    dialog = workspace.nebula_dialog
    until(lambda: dialog.findings)
    assert not dialog.findings[1].works
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(program), ""))
    dialog.choose_nebula()
    until(lambda: dialog.findings[1].works)
    assert sofcview.Settings.load().nebula == str(program)


def test_real_nebula_runs_from_the_window(real_nebula, workspace, until):
    workspace.controls.electrons.setValue(200)
    nebulas, ours = queue_run(workspace, "nebula"), queue_run(workspace)
    until(lambda: ours.state == DONE)
    assert nebulas.image.simulated
    assert nebulas.counts.mean() == pytest.approx(ours.counts.mean(), rel=0.08)
