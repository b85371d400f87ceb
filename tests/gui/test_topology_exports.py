import shlex

from drawings import picture, zoo
from PIL import Image
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog

from sofcview.gui import saving


def test_a_page_a_journals_figures_and_the_command(window, until, save_as, tmp_path, monkeypatch):
    Image.fromarray(picture(zoo())).save(path := tmp_path / "my zoo.png")
    window.show_workspace("Topology")
    window.open_paths([path])
    until(lambda: window.topology and window.topology.exports.command.isEnabled())
    exports = window.topology.exports
    exports.command.trigger()
    command = QGuiApplication.clipboard().text()
    assert shlex.split(command)[:5] == ["sofcview", "topology", str(path), "--phase", "both"]

    save_as(tmp_path / "a.html")
    exports.report.trigger()
    monkeypatch.setattr(QInputDialog, "getItem", lambda *given, **_: (given[3][0], True))
    monkeypatch.setattr(saving, "ask_folder", lambda *_: tmp_path)
    exports.all_figures.trigger()
    until(lambda: not window.pool.jobs)
    assert "--phase both" in (tmp_path / "a.html").read_text("utf-8")
    assert len(list((tmp_path / "my zoo topology figures").glob("*.svg"))) == 7
