from PIL import Image
from support import needs_torch, picture_of, section

import sofcview
from sofcview import Order, Phase


def choose(window, name):
    models = window.reconstruct.choices.models
    models.setCurrentText(name)
    models.textActivated.emit(name)


def test_the_papers_model_can_be_chosen(window, until):
    window.open_sample()
    model = window.reconstruct.model
    until(lambda: model.findings.result)
    choose(window, "paper")
    until(lambda: model.findings.result)
    expected = sofcview.predict(sofcview.SAMPLE_IMAGE, model="paper")
    assert model.findings.result.parameters == expected.parameters

    window.reconstruct.facts.brighter_buttons[Phase.NICKEL].click()
    until(lambda: model.findings.failure)
    assert "Use the model 'default'" in window.reconstruct.banner.text()


def test_pooling_gives_the_command_lines_answer(window, until, tmp_path):
    paths = [tmp_path / f"field {seed}.png" for seed in range(3)]
    for seed, path in enumerate(paths):
        Image.fromarray(picture_of(section(160, seed))).save(path)
    window.open_paths(paths)
    workspace, model = window.reconstruct, window.reconstruct.model
    until(lambda: model.findings.section)
    workspace.facts.pixel_size.typed.emit(50.0)
    workspace.facts.brighter_buttons[Phase.CERAMIC].click()
    workspace.choices.pool_box.click()
    until(lambda: model.findings.failure)
    assert "field 1.png: the pixel size is not" in workspace.banner.text()

    assert "--" not in workspace.banner.text()
    assert workspace.banner.button.text() == "Use 50 nm for the whole sample"
    workspace.banner.button.click()
    until(lambda: model.findings.result)
    expected = sofcview.predict(paths, pixel_nm=50, brighter="ceramic")
    assert model.findings.result.parameters == expected.parameters
    assert "would halve" in model.findings.result.statements.advice

    # Opening the folder again leaves the first image on show, but pools one more with it.
    later = sofcview.Micrograph(picture_of(section(160, 3)), 50.0)
    sofcview.write_image(later, tmp_path / "field 3.tif")
    window.open_paths([tmp_path])
    assert not model.is_outdated
    until(lambda: model.findings.result)
    assert len(model.findings.result.images) == 4


@needs_torch
def test_training_for_my_microscope(qtbot, window, until):
    window.open_sample()
    choices = window.reconstruct.choices
    choices.train_action.trigger()
    until(lambda: choices.train_dialog)
    dialog = choices.train_dialog
    dialog.order = Order(effort=0.004)
    dialog.name.setCurrentText("Resin")
    dialog.form.materials["pores"].setCurrentText("resin")
    dialog.form.numbers["kv"].setValue(2)
    dialog.start_button.click()
    until(lambda: "same grey" in dialog.banner.text())

    dialog.form.numbers["kv"].setValue(7)
    dialog.form.numbers["electrons"].setValue(200)
    dialog.start_button.click()
    until(lambda: dialog.loss_plot.curves)
    dialog.start_button.click()
    assert dialog.start_button.text() == "Carry on"
    dialog.start_button.click()
    qtbot.waitUntil(dialog.use_button.isVisible, timeout=600_000)
    assert len(dialog.loss_plot.curves) == 2
    assert len(dialog.parameters.rows) == 7

    dialog.use_button.click()
    assert choices.models.currentText() == "Resin"
    until(lambda: window.reconstruct.model.findings.section)
    assert "resin in the pores; 7 kV" in choices.models.currentData()
    assert window.session.project.model == "Resin"
