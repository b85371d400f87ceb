"""Takes the manual's screenshots, of simulated samples alone.

xvfb-run -a -s "-screen 0 1440x900x24" python benchmarks/screenshots.py [WORKSPACE...]
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import ImageQt
from PySide6.QtCore import QDeadlineTimer

import sofcview
from sofcview.core.resources import MANUAL
from sofcview.core.settings import HOME_VARIABLE
from sofcview.gui import theme
from sofcview.gui.application import make_application
from sofcview.gui.main_window import MainWindow
from sofcview.gui.self_test import open_workspace, wait_until
from sofcview.topology.features import KINDS


def settle(window):
    """Until no job has run for a second."""
    quiet = QDeadlineTimer(1000)

    def is_quiet():
        if window.pool.jobs:
            quiet.setRemainingTime(1000)
        return quiet.hasExpired()

    wait_until(is_quiet, "An idle window")


def anode(pore, fineness, size, seed=0):
    parameters = sofcview.Parameters.from_fractions(pore, 0.3, fineness, 1.95, fineness, 1.95)
    return sofcview.generate(parameters, size, 50.0, seed)


def reconstruct(window, _folder):
    window.open_sample()
    settle(window)
    wait_until(lambda: window.reconstruct.volume_pane.view.is_settled, "The 3D view")


def results(window, folder):
    for place, (name, pore) in enumerate((("Fresh", 0.33), ("500 h", 0.28), ("2000 h", 0.22))):
        for field in range(4):
            volume = anode(pore, 2.6 - 0.4 * place, (64, 224, 224), seed=4 * place + field)
            image = sofcview.simulate(volume, sofcview.Microscope(electrons=250))
            sofcview.write_image(image, folder / f"{name}, simulated" / f"field_{field + 1}.tif")
        window.open_paths([folder / f"{name}, simulated"])
    settle(window)
    window.results.run_button.click()


def compare(window, folder):
    sofcview.write_volume(anode(0.33, 3.5, (100, 160, 160)), path := folder / "anode.tif")
    window.open_volume(path)
    wait_until(window.compare.round_trip_button.isEnabled, "The volume")
    window.compare.round_trip_button.click()
    settle(window)
    views = [display.view for display in window.compare.pane.displays]
    wait_until(lambda: all(view.is_settled for view in views), "The 3D views")


def topology(window, _folder):
    window.topology.welcome.sample_button.click()
    settle(window)
    window.topology.table.selectRow(row := list(KINDS).index("rings"))
    window.topology.table.cellClicked.emit(row, 0)


def study(window, _folder):
    window.study.welcome.sample_button.click()


def simulate(window, _folder):
    window.open_sample()
    wait_until(lambda: window.reconstruct.model.findings.micrograph, "The sample")
    window.simulate.controls.side.setValue(192)
    window.simulate.run_list.run_button.click()


def take(scene):
    with TemporaryDirectory() as folder:
        os.environ[HOME_VARIABLE] = folder
        window = MainWindow()
        window.resize(1280, 800)
        window.show()
        try:
            open_workspace(window, scene.__name__.capitalize())
            scene(window, Path(folder))
            settle(window)
            # A palette makes the file a third of the size.
            picture = ImageQt.fromqpixmap(window.grab()).convert("RGB").quantize(256, kmeans=2)
            picture.save(MANUAL / f"{scene.__name__}.png", optimize=True)
        finally:
            window.close()


if __name__ == "__main__":
    application = make_application()
    theme.apply("light")
    for scene in (reconstruct, results, compare, topology, study, simulate):
        if scene.__name__ in sys.argv[1:] or not sys.argv[1:]:
            take(scene)
