import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import tifffile
from hypothesis import HealthCheck, settings
from PIL import Image
from support import BATCH_FACTS, ROOT, outside_data, picture_of, section

import sofcview
from sofcview import configure
from sofcview.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# torch's threads would spin against the other worker's tests.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker, for their fixtures. So do all that need the screen's focus."""
    for item in items:
        has_window = item.path.parent.name == "gui" or item.path.stem == "test_installer"
        item.add_marker(pytest.mark.xdist_group("window" if has_window else item.path.stem))
    # The longest groups start first, so that neither worker is left alone with one at the end.
    items.sort(
        key=lambda item: item.path.parent.name != "gui" and item.path.stem != "test_training"
    )


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test reads or changes the user's own settings."""
    monkeypatch.setenv("SOFCVIEW_HOME", str(folder := tmp_path_factory.mktemp("home")))
    return folder


@pytest.fixture
def small_volumes(monkeypatch):
    """A tenth of the voxels, for tests of where a result goes, not of how right it is."""
    monkeypatch.setattr("sofcview.inference.reconstruction._CHORDS_ACROSS", 9)
    monkeypatch.setattr("sofcview.inference.reconstruction._SMALLEST_SIDE", 48)
    monkeypatch.setattr("sofcview.inference.descriptor_intervals._DRAW_SIDE_VOXELS", 40)


@pytest.fixture
def real_nebula():
    if shutil.which("nebula_cpu_mt") is None:
        pytest.skip("nebula_cpu_mt is not on PATH")
    files = {"Ni": "nickel.mat", "CGO": "cgo.mat"}
    configure(
        Path(shutil.which("nebula_cpu_mt")),
        material_files={
            name: outside_data(f"nebula/materials/{file}") for name, file in files.items()
        },
    )


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts on PATH a program that speaks like Nebula and fails in the named way."""
    if os.name == "nt":
        pytest.skip("the stand-in is a script")
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    (material := folder / "any.mat").write_bytes(b"\x89HDF\r\n\x1a\n")
    configure(material_files={"Ni": material, "CGO": material})

    def install(behaviour, name="nebula_cpu_mt"):
        script = (ROOT / "tests" / "nebula_stand_in.py").read_text()
        (folder / name).write_text(f"#!{sys.executable}\n{script}\nmain({behaviour!r})\n")
        (folder / name).chmod(0o755)
        return folder

    return install


@pytest.fixture
def anode_png(tmp_path):
    """Ceramic is the brighter solid, and the pixels are 50 nm; the file says neither."""
    path = tmp_path / "anode.png"
    Image.fromarray(picture_of(section())).save(path)
    return path


@pytest.fixture
def cli(capsys):
    """Runs a command with --json; gives its status, its document and its standard error."""

    def run(*arguments):
        try:
            status = main([*map(str, arguments), "--json"])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return status, json.loads(out, parse_constant=pytest.fail) if out else None, err

    return run


@pytest.fixture(scope="session")
def week(tmp_path_factory):
    folder = tmp_path_factory.mktemp("week")
    for seed, name in enumerate(["new/a.tif", "new/b.tif", "aged 100% #1?/it's.tif"]):
        (folder / name).parent.mkdir(exist_ok=True)
        tifffile.imwrite(folder / name, picture_of(section(192, seed)))
    sofcview.batch(folder / "week.sofc", [folder], **BATCH_FACTS)
    return folder


@pytest.fixture
def moved(week, tmp_path):
    """A copy elsewhere, with new dates on its files."""
    return shutil.copytree(week, tmp_path / "on a stick #2?", copy_function=shutil.copy)
