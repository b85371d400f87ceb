"""What users of similar programs ran into. Each test starts a process as a user would."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs X11 or Wayland")

QUIT_WHILE_BUSY = """
import json, sys, threading
import psutil
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from sofcview.cli.main import main
from sofcview.gui.view3d.volume_view import VolumeView

paint, threads = VolumeView.paint, set()

def paint_then_quit(view, painter, look):
    threads.add(threading.current_thread().name)
    paint(view, painter, look)
    if view.frame is not None and not seen:
        seen.update(
            jobs=len(view.window().pool.jobs),
            children=[child.pid for child in psutil.Process().children()],
            colours=len(set(bytes(view.frame.constBits()))),
            platform=QGuiApplication.platformName(),
        )
        QTimer.singleShot(0, view.window().close)

VolumeView.paint, seen = paint_then_quit, {}
status = main(["--sample"])
risky = [name for name in ("torch", "vtkmodules.vtkRenderingOpenGL2") if name in sys.modules]
print(json.dumps(seen | {"threads": list(threads), "risky": risky}))
sys.exit(status)
"""

CLICK_AND_MEASURE = """
import json
import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from sofcview.gui.application import make_application
from sofcview.gui.pictures import Canvas

application, canvas, clicks = make_application(), Canvas(), []
pixels = np.full((100, 200, 3), 128, np.uint8)
pixels[30, 140] = (255, 0, 0)
pixels[10, 20:40] = (0, 255, 0)
canvas.resize(610, 330)
canvas.show_picture(pixels, None, 1000.0)
canvas.show()
QTest.qWaitForWindowExposed(canvas)
shot = canvas.viewport().grab().toImage()
ratio, shot = shot.devicePixelRatio(), shot.convertToFormat(shot.Format.Format_RGBX8888)
seen = np.array(shot.constBits()).reshape(shot.height(), shot.width(), 4)[..., :3]
y, x = np.argwhere((seen == (255, 0, 0)).all(axis=2)).mean(axis=0) / ratio
canvas.scene().sigMouseClicked.connect(
    lambda click: clicks.append(canvas.view.mapSceneToView(click.scenePos()).toTuple())
)
QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(round(x), round(y)))
green, bar = (
    (seen == colour).all(axis=2).sum(axis=1).max() for colour in ((0, 255, 0), (0x22, 0x26, 0x2E))
)
print(json.dumps({"ratio": ratio, "click": clicks[0], "bar_um": 20 * bar / green}))
"""


def run_script(script, **variables):
    environment = {k: v for k, v in (os.environ | variables).items() if v is not None}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def quit_while_busy(**variables):
    seen = run_script(QUIT_WHILE_BUSY, **variables)
    assert seen["jobs"] > 0
    assert seen["colours"] > 50
    assert seen["threads"] == ["MainThread"]
    # OpenGL is in a child, which has gone; a faulty driver or torch cannot take the window down.
    assert seen["risky"] == []
    assert seen["children"]
    assert not any(map(psutil.pid_exists, seen["children"]))
    return seen["platform"]


@linux_only
@pytest.mark.skipif("DISPLAY" not in os.environ, reason="needs an X server")
def test_on_x11_the_3d_view_works_and_quitting_during_a_job_is_clean(home):
    unset = dict.fromkeys(["QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"])
    assert quit_while_busy(**unset) == "xcb"
    log = (home / "sofcview.log").read_text()
    assert "starts" in log
    assert "ERROR" not in log


@linux_only
@pytest.mark.skipif(shutil.which("weston") is None, reason="needs weston")
def test_on_wayland_without_x11_the_3d_view_works():
    # A socket's path must be short.
    with TemporaryDirectory() as folder:
        wayland = {"XDG_RUNTIME_DIR": folder, "WAYLAND_DISPLAY": "screen"}
        command = ["weston", "--backend=headless-backend.so", "--use-pixman", "--socket=screen"]
        with subprocess.Popen(command, env=os.environ | wayland) as compositor:
            try:
                while not Path(folder, "screen").exists() and compositor.poll() is None:
                    time.sleep(0.1)
                assert quit_while_busy(**wayland, DISPLAY=None, QT_QPA_PLATFORM=None) == "wayland"
            finally:
                compositor.terminate()


def test_the_users_own_platform_is_respected():
    script = (
        "from sofcview.gui.application import make_application;"
        "print(f'\"{make_application().platformName()}\"')"
    )
    assert run_script(script, QT_QPA_PLATFORM="minimal") == "minimal"


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_a_click_and_the_scale_bar_are_right_at_any_scaling(scale):
    seen = run_script(CLICK_AND_MEASURE, QT_SCALE_FACTOR=str(scale), QT_QPA_PLATFORM="offscreen")
    assert seen["ratio"] == scale
    assert list(map(int, seen["click"])) == [140, 30]
    assert seen["bar_um"] == pytest.approx(20, rel=0.03)


def test_a_torch_that_cannot_load_costs_only_training(tmp_path):
    for name in ("torch", "onnx", "onnxscript"):
        (tmp_path / f"{name}.py").write_text("raise OSError('DLL initialisation failed')")
    script = """
import json, numpy as np, sofcview
try:
    sofcview.train("Mine")
except sofcview.InputError as error:
    spots = np.add(*np.cos(np.indices((64, 64)) / 2))
    print(json.dumps([str(error), len(sofcview.analyse_topology(spots).diagrams[0])]))
"""
    search_path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    message, pairs = run_script(script, PYTHONPATH=search_path)
    assert "DLL initialisation failed" in message
    assert "Traceback" not in message
    assert pairs > 0
