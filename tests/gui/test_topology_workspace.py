import numpy as np
import pytest
from drawings import grid, picture, write_study, zoo
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QInputDialog

from sofcview.files.folders import read_mask
from sofcview.gui import saving
from sofcview.gui.calibration_bar import LENGTHS_IN_PIXELS
from sofcview.gui.study.workspace import STALE
from sofcview.topology import forest
from sofcview.topology.sample_patterns import pattern_image

LEFT = Qt.MouseButton.LeftButton
# The centre of the drawing's larger ring.
RING = (195, 85)


@pytest.fixture
def settle(window, until):
    return lambda: until(lambda: not window.pool.jobs.keys() - {"warm-up"})


@pytest.fixture
def topology(window, until, settle, tmp_path):
    Image.fromarray(picture(zoo())).save(path := tmp_path / "zoo.png")
    window.show_workspace("Topology")
    window.open_paths([path])
    until(
        lambda: (
            window.topology
            and window.topology.isVisible()
            and len(window.topology.model.analyses) == 2
        )
    )
    settle()
    return window.topology


def on_screen(view, box, x, y):
    return view.mapFromScene(box.mapViewToScene(QPointF(x, y)))


def drag(qtbot, view, box, corners):
    first, *others = (on_screen(view, box, *corner) for corner in corners)
    qtbot.mousePress(view.viewport(), LEFT, pos=first)
    for point in others:
        # pyqtgraph drops moves that follow each other too closely.
        qtbot.wait(25)
        qtbot.mouseMove(view.viewport(), point)
    qtbot.mouseRelease(view.viewport(), LEFT, pos=point)


def type_into(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def row_of(topology, label):
    return next(row[1:] for row in topology.table.rows if row[0].startswith(label))


def test_an_image_gives_both_phases_and_no_anode_error(qtbot, window, topology, settle):
    assert row_of(topology, "Rings")[::2] == ["2", "5"]
    assert window.reconstruct.model.entry is None
    assert LENGTHS_IN_PIXELS in topology.banner.text()
    type_into(qtbot, topology.facts.pixel_size, "0,5 nm")
    settle()
    assert LENGTHS_IN_PIXELS not in topology.banner.text()
    assert float(row_of(topology, "Stripe width (nm)")[0]) == pytest.approx(5, rel=0.05)
    window.show_workspace("Reconstruct")
    assert window.reconstruct.model.entry is window.images.current


def test_from_the_diagram_to_the_image_and_back(qtbot, topology, settle):
    view, canvas, analysis = (
        topology.diagram_views[1],
        topology.image_pane.binarised,
        topology.model.analysis,
    )
    rings = analysis.pairs_of("rings")
    larger = rings & (analysis.diagrams[1].deaths > 20)
    qtbot.mouseClick(view.viewport(), LEFT, pos=on_screen(view, view.box, *view.places[larger][0]))
    settle()
    assert np.array_equal(topology.selection[1], larger)
    assert np.argwhere(canvas.highlight.image == 2).mean(axis=0)[::-1] == pytest.approx(RING, abs=1)

    before = topology.selection
    qtbot.mouseClick(view.viewport(), LEFT, pos=on_screen(view, view.box, *view.places[larger][0]))
    settle()
    assert topology.selection is not before, "a marked pair can be clicked too"

    drag(qtbot, view, view.box, [(-1, 10), (-9, 10), (-9, 23), (-1, 23)])
    settle()
    assert np.array_equal(topology.selection[1], rings)

    qtbot.mouseClick(canvas.viewport(), LEFT, pos=on_screen(canvas, canvas.view, *RING))
    settle()
    assert np.array_equal(topology.selection[1], larger)
    assert len(view.chosen.data) == 1


def test_crop_mask_and_their_undoing(qtbot, topology, settle, save_as, tmp_path):
    pane, canvas = topology.image_pane, topology.image_pane.original
    pane.tool_buttons["Crop"].click()
    drag(qtbot, canvas, canvas.view, [(140, 20), (200, 100), (280, 170)])
    settle()
    assert topology.model.pattern.crop == pytest.approx((140, 20, 140, 150), abs=2)
    assert row_of(topology, "Domains")[0] == "2"
    qtbot.mouseClick(canvas.viewport(), LEFT, pos=on_screen(canvas, canvas.view, *RING))
    settle()
    assert "1 ring" in topology.selected.text()

    pane.uncrop_button.click()
    pane.tool_buttons["Mask"].click()
    drag(qtbot, canvas, canvas.view, [RING, (240, 85)])
    settle()
    assert row_of(topology, "Rings")[0] == "1"
    save_as(saved := tmp_path / "zoo.mask.png")
    topology.exports.mask.trigger()
    pane.unmask_button.click()
    settle()
    assert row_of(topology, "Rings")[0] == "2"
    assert read_mask(saved)[abs(grid((260, 300)) - (70 - 45j)) < 3].all()


def test_the_two_pictures_zoom_together(qtbot, topology):
    original, binarised = topology.image_pane.canvases
    width = binarised.view.viewRect().width()
    qtbot.keyClick(original, Qt.Key.Key_Plus)
    assert binarised.view.viewRect().width() == pytest.approx(0.8 * width, rel=0.02)


def test_settings_take_effect_at_once(qtbot, topology, settle):
    share = topology.model.analysis.survey.area_share
    topology.preparation.threshold.setValue(60)
    settle()
    assert topology.model.analysis.survey.area_share > 1.1 * share
    type_into(qtbot, topology.scales.fields["characteristic"], "25")
    assert row_of(topology, "Small arcs")[0] == "1"
    topology.image_pane.disorder_box.click()
    settle()
    assert topology.image_pane.original.heat.image.max() > 0
    type_into(qtbot, topology.scales.fields["first_range"], "6 to -6")
    assert topology.banner.role == "error"
    topology.scales.preset.setCurrentIndex(1)
    settle()
    assert "needs the pixel size" in topology.banner.text()
    topology.scales.reset_button.click()
    settle()
    assert row_of(topology, "Small arcs")[0] == "0"


def test_exports(topology, settle, save_as, tmp_path):
    exports = topology.exports
    for action, name, start in (
        (exports.report, "a.pdf", b"%PDF"),
        (exports.features, "a.csv", b"\xef\xbb\xbfimage,"),
        (exports.pairs, "b.csv", b"\xef\xbb\xbfphase,degree,birth_px"),
        (exports.figures["diagrams"], "a.svg", b"<?xml"),
        (exports.figures["widths"], "a.png", b"\x89PNG"),
    ):
        save_as(tmp_path / name)
        action.trigger()
        settle()
        assert (tmp_path / name).read_bytes().startswith(start)


def test_from_a_folder_to_the_scatter_plot_and_on_to_an_image(
    qtbot, window, until, settle, save_as, tmp_path, monkeypatch
):
    monkeypatch.setattr(forest, "TREES", 10)
    folder = write_study(tmp_path / "runs", {"a": (5, 0.1), "b": (7, 0.9), "c": (9, 0.4)}, 2, 120)
    window.open_paths([folder])
    until(lambda: window.study and window.study.scatter.figure.is_drawn)
    workspace, model = window.study, window.study.model
    assert (window.workspace, window.reconstruct.model.entry) == ("Study", None)
    type_into(qtbot, workspace.pixel_size, "0.8")
    settle()
    assert model.study.pixel_nm == 0.8

    (sheet := tmp_path / "sheet.csv").write_text("Run,Ea\na,0.7\nb,1.2\nc,1.3\n")
    model.use_sheet(sheet)
    settle()
    box = workspace.scatter.boxes["Up"]
    box.setCurrentText("Ea")
    box.activated.emit(box.currentIndex())
    for page in (workspace.scatter, workspace.ranking, workspace.clustering, workspace.components):
        workspace.tabs.setCurrentWidget(page)
        until(lambda: workspace.tabs.currentWidget().figure.is_drawn)
    until(lambda: workspace.components.overlay.image is not None)
    workspace.ranking.conditions.item(2).setCheckState(Qt.CheckState.Unchecked)
    until(lambda: model.study.ranking.conditions == ["a", "b"])

    workspace.tabs.setCurrentIndex(0)
    save_as(tmp_path / "scatter.svg")
    workspace.exports.figure.trigger()
    settle()
    assert "Ea" in (tmp_path / "scatter.svg").read_text("utf-8")

    figure = workspace.scatter.figure
    until(lambda: figure.is_drawn)
    qtbot.mouseClick(figure, LEFT, pos=figure.place_of(3).toPoint())
    until(lambda: window.topology and window.topology.model.analysis)
    assert window.images.current.source == folder / "b" / "1.png"
    assert window.topology.model.analysis.features == model.study.features["dark"][3]
    window.topology.preparation.threshold.setValue(10)
    window.show_workspace("Study")
    assert workspace.banner.text() == STALE

    window.session.note()
    window.project_actions.undo.trigger()
    assert workspace.banner.text() != STALE
    features = model.study.features
    window.session.save(tmp_path / "study.sofc")
    window.session.new()
    assert model.study is None
    monkeypatch.setattr("sofcview.workflows.study.run_study", None)
    window.open_paths([tmp_path / "study.sofc"])
    until(lambda: model.study or model.failure)
    assert model.study.features == features and not model.is_stale


def test_a_flat_series_leads_to_its_feature_and_every_export(
    qtbot, window, until, settle, tmp_path, monkeypatch
):
    (folder := tmp_path / "series").mkdir()
    for width in range(5, 11):
        Image.fromarray(pattern_image(110, width, 0.5, width)).save(folder / f"{width}.png")
    (folder / "sheet.csv").write_text(
        "Image,T\n" + "".join(f"{n}.png,{n}00\n" for n in range(5, 11))
    )
    window.show_workspace("Study")
    window.open_paths([folder])
    until(lambda: window.study and window.study.trends.figure.is_drawn)
    page = window.study.trends
    names = [row[0] for row in page.table.rows[1:]]
    page.table.selectRow(row := names.index("Stripe width (px)"))
    assert page.table.rows[row + 1][1:3] == ["T", "+1.00"]

    def first_choice(_parent, _title, suggestion, kinds):
        return suggestion.with_suffix("." + next(iter(kinds.values())))

    monkeypatch.setattr(saving, "ask_path", first_choice)
    monkeypatch.setattr(saving, "ask_folder", lambda *_: tmp_path)
    monkeypatch.setattr(QInputDialog, "getItem", lambda *given, **_: (given[3][0], True))
    for action in window.study.exports.actions:
        action.trigger()
        settle()
    written = ("report.pdf", "figure.png", "figures", "features.csv", "table1.csv", "pairs.csv")
    assert {path.name for path in tmp_path.glob("series *")} == {
        f"series {name}" for name in (*written, "results")
    }
    assert QApplication.clipboard().text().startswith(f"sofcview study {folder}")

    qtbot.mouseClick(page.figure, LEFT, pos=page.figure.place_of(2).toPoint())
    until(lambda: window.topology and window.topology.selection)
    assert window.images.current.name == "7.png"
    assert window.topology.table.currentItem().text() == "Stripe width (px)"
