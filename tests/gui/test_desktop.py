import logging
import shlex
import threading
from dataclasses import asdict

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QContextMenuEvent, QHelpEvent
from PySide6.QtWidgets import QApplication, QMenu, QSplitter, QToolTip
from support import ANODE

import sofcview
from sofcview.core import extras
from sofcview.core.log import logging_to_file
from sofcview.core.phases import LEGEND
from sofcview.descriptors.catalogue import DESCRIPTORS
from sofcview.gui import glossary, theme
from sofcview.gui.application import make_application
from sofcview.gui.bug_report import ReportDialog, reporting_faults
from sofcview.gui.fixed_plot import FixedPlot
from sofcview.gui.interval_plot import IntervalPlot, ticks
from sofcview.gui.layout_memory import remembered_workspace
from sofcview.gui.self_test import open_workspace
from sofcview.gui.text_table import TextTable
from sofcview.gui.view3d.view_request import Appearance, Camera
from sofcview.gui.view3d.volume_view import VolumeView
from sofcview.report.topology_text import descriptor_label
from sofcview.topology.features import KINDS

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def show(window, until):
    """Puts any widget in the window, as a new workspace would."""

    def add(widget):
        window.tabs.setCurrentIndex(window.tabs.addTab(widget, "New"))
        widget.setFocus()
        until(widget.hasFocus)
        return widget

    return add


@pytest.fixture
def table(show):
    table = show(TextTable())
    rows = [["Mean chord length (µm)", "1\u2009200", "-0.5"], ["=1+1", "two\nlines", "+cmd"]]
    table.show_rows([["", "A", "TPB (µm⁻²)"], *rows])
    return table


def luminance(colour):
    rgb = np.array(QColor(colour).getRgbF()[:3])
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722) + 0.05


@pytest.mark.parametrize("look", [theme.LIGHT, theme.DARK])
def test_each_theme_has_the_contrasts_of_wcag(look):
    def contrast(*colours):
        return max(map(luminance, colours)) / min(map(luminance, colours))

    for ground in ("window", "field", "button", "prompt", "warning", "error"):
        assert contrast(look.text, asdict(look)[ground]) >= 4.5
    for text in (look.hint, look.good, look.link):
        assert contrast(text, look.window) >= 4.5
    assert contrast(theme.INK, look.paper) >= 4.5
    for ground in (look.canvas, look.paper):
        assert contrast(LEGEND.colours[sofcview.Phase.PORE], ground) >= 3


def test_the_theme_switches_live_and_is_remembered(window, show):
    plot = show(FixedPlot())
    for choice, look in (("light", theme.LIGHT), ("dark", theme.DARK)):
        window.desktop.theme_actions[choice].trigger()
        assert plot.grab().toImage().pixelColor(300, 100).name() == look.paper
        assert window.statusBar().grab().toImage().pixelColor(5, 10).name() == look.window
    theme.apply("light")
    make_application()
    assert theme.current() is theme.DARK


def test_the_system_theme_is_followed_unless_one_is_chosen(window, monkeypatch):
    hints = QApplication.styleHints()
    monkeypatch.setattr(type(hints), "colorScheme", lambda _: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert theme.current() is theme.DARK
    window.desktop.theme_actions["light"].trigger()
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert theme.current() is theme.LIGHT


def test_the_layout_comes_back_and_can_be_reset(open_window, until):
    def divider(window):
        open_workspace(window, "Compare")
        return window.compare.findChild(QSplitter)

    first = open_window()
    first.resize(1250, 760)
    usual = divider(first).sizes()[0]
    divider(first).moveSplitter(usual - 60, 1)
    first.close()
    second = open_window()
    assert (second.width(), remembered_workspace(second.tabs)) == (1250, "Compare")
    until(lambda: abs(divider(second).sizes()[0] - (usual - 60)) < 3)
    second.desktop.layout.reset()
    second.resize(1250, 760)
    until(lambda: abs(divider(second).sizes()[0] - usual) < 3)


def test_a_damaged_layout_file_is_ignored(home, open_window):
    (home / "window.ini").write_bytes(b"[General]\ntheme=\xff\0\ngeometry=@ByteArray(x)\n[")
    window = open_window()
    assert window.width() > 1000
    assert window.desktop.theme_actions["system"].isChecked()


def test_every_workspace_fits_a_laptop_and_has_a_key_and_a_page(qtbot, window, until):
    # 1366 × 768, less a title bar and a task bar.
    window.resize(1366, 695)
    scroller = window.centralWidget()
    until(window.isActiveWindow)
    for place in range(window.tabs.count()):
        qtbot.keyClick(window, str(place + 1), CONTROL)
        assert window.tabs.currentIndex() == place
        open_workspace(window, window.workspace)
        qtbot.waitUntil(lambda: scroller.widget().size() == scroller.size())
    # Full HD at 200 %.
    window.resize(960, 500)
    until(scroller.verticalScrollBar().isVisible)
    window.show_workspace("Topology")
    qtbot.keyClick(window, Qt.Key.Key_F1)
    assert window.desktop.manual.page_name == "topology.md"


def test_a_table_is_copied_as_text_that_a_spreadsheet_does_not_run(qtbot, table):
    qtbot.keyClick(table, "c", CONTROL)
    heading, first = "\tA\tTPB (µm⁻²)", "Mean chord length (µm)\t1200\t-0.5"
    assert QApplication.clipboard().text() == f"{heading}\n{first}\n'=1+1\ttwo lines\t'+cmd"
    table.selectRow(0)
    qtbot.keyClick(table, "c", CONTROL)
    assert QApplication.clipboard().text() == f"{heading}\n{first}"


@pytest.mark.parametrize("kind", [IntervalPlot, FixedPlot, TextTable])
def test_a_right_click_offers_to_copy(window, show, kind):
    window.desktop.theme_actions["dark"].trigger()
    widget, place = show(kind()), QPoint(200, 100)
    QApplication.clipboard().clear()
    click = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, widget.mapToGlobal(place))
    QApplication.sendEvent(widget.childAt(place) or widget, click)
    (menu := widget.findChild(QMenu)).actions()[0].trigger()
    menu.close()
    if kind is not TextTable:
        assert QApplication.clipboard().image().pixelColor(400, 200).name() == "#ffffff"
    else:
        assert QApplication.clipboard().mimeData().hasText()


def test_the_3d_view_turns_and_is_copied_from_the_keyboard(qtbot, show, until):
    view = show(VolumeView())
    try:
        view.show_volume(sofcview.generate(ANODE, 16, 50.0), Appearance())
        for key in (Qt.Key.Key_Left, Qt.Key.Key_Plus):
            qtbot.keyClick(view, key)
        assert view.camera.azimuth_degrees > Camera().azimuth_degrees
        assert view.camera.span < Camera().span
        until(lambda: view.frame)
        qtbot.keyClick(view, "c", CONTROL)
        copied = QApplication.clipboard().image()
        assert copied.pixelColor(3, 3).name() == "#ffffff"
        assert copied.pixelColor(copied.rect().center()).name() != "#ffffff"
    finally:
        view.renderer.close()


def test_a_descriptor_is_explained_in_a_row_and_in_a_heading(table):
    for view, meaning in ((table, "line in any direction"), (table.horizontalHeader(), "three")):
        place = QPoint(table.columnViewportPosition(1 if view is table else 2) + 5, 5)
        hover = QHelpEvent(QEvent.Type.ToolTip, place, view.viewport().mapToGlobal(place))
        QApplication.sendEvent(view.viewport(), hover)
        assert meaning in QToolTip.text()
    QToolTip.hideText()


def test_every_name_finds_its_own_meaning():
    for each in DESCRIPTORS.values():
        for name in (each.label, each.short_label, f"{each.key}.pore"):
            assert f"<b>{each.title}</b>" in glossary.tip(name)
    for key, kind in KINDS.items():
        assert f"<b>{kind.label}</b>" in glossary.tip(descriptor_label(key, "nm"))
    assert glossary.tip("Rings are drawn in pink", None) == ""


def test_the_manual_shows_pictures_follows_links_and_searches(window):
    window.desktop.show_manual("tutorial.md")
    manual = window.desktop.manual
    assert not manual.page.document().resource(2, QUrl("reconstruct.png")).isNull()
    manual.page.anchorClicked.emit(QUrl("simulate.md#nebula"))
    assert manual.page_name == "simulate.md"
    assert manual.page.verticalScrollBar().value() > 0
    manual.search.setText("gatekeeper")
    assert manual.page_name == "install.md"
    assert manual.page.textCursor().selectedText() == "Gatekeeper"


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("on_thread", [False, True])
def test_a_fault_is_shown_and_logged_without_image_data(window, until, home, on_thread):
    def fail():
        raise ZeroDivisionError(list(range(100_000)))

    with logging_to_file(), reporting_faults(window):
        logging.getLogger("sofcview").info("Größe 試料")
        if on_thread:
            threading.Thread(target=fail).start()
        else:
            QTimer.singleShot(0, fail)
        until(lambda: window.findChild(ReportDialog))
    dialog = window.findChild(ReportDialog)
    assert "ZeroDivisionError" in dialog.banner.text()
    dialog.copy_button.click()
    report = QApplication.clipboard().text()
    for fact in (sofcview.__version__, np.__version__, "Display", "in fail", "Größe 試料"):
        assert fact in report
    assert (home / "sofcview.log").stat().st_size < 5000


def test_the_installer_says_how_to_get_an_extra(monkeypatch):
    monkeypatch.setattr(extras, "IS_FROZEN", True)
    assert "installer leaves it out" in extras.how_to_get("train")
    assert '".[train]"' in extras.how_to_get("train")


def test_the_copied_commands_repeat_a_simulation(window, until, cli, tmp_path, monkeypatch):
    open_workspace(window, "Simulate")
    controls, runs = window.simulate.controls, window.simulate.run_list
    controls.side.setValue(16)
    controls.seed.setValue(3)
    controls.ceramic.setCurrentText("Al2O3:3.95")
    runs.run_button.click()
    until(runs.command_button.isEnabled)
    runs.command_button.click()
    monkeypatch.chdir(tmp_path)
    for line in QApplication.clipboard().text().splitlines():
        assert cli(*shlex.split(line)[1:])[0] == 0
    assert np.array_equal(sofcview.read_image("simulated.tif").pixels, runs.chosen.image.pixels)


def test_topologys_controls_follow_settings_from_elsewhere(window):
    open_workspace(window, "Topology")
    preparation = sofcview.Preparation(False, 2.0, 16.0, -0.25)
    settings = sofcview.TopologySettings(preparation, lifetime_floor=1.5, weight=(2, 0.5))
    window.choices.set_settings(settings)
    sliders, scales = window.topology.preparation, window.topology.scales
    assert [scales.fields[key].text() for key in ("lifetime_floor", "weight")] == ["1.5", "2; 0.5"]
    sliders.threshold.setValue(sliders.threshold.value() + 5)
    assert window.choices.settings.preparation == sofcview.Preparation(False, 2.0, 16.0, -0.2)


def test_an_axis_has_round_ticks():
    assert [text for _, text in ticks(0.22, 0.51, 7)] == [
        "0.25",
        "0.30",
        "0.35",
        "0.40",
        "0.45",
        "0.50",
    ]
    assert ticks(-3, 24, 3) == [(0, "0"), (10, "10"), (20, "20")]
