"""Builds the program that needs no Python into dist/, tests it, and packs it for this system.

Run it with the Python of a fresh environment that has sofcview and the extra 'installer'.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sofcview.core.kernel_cache import FOLDER_VARIABLE, SHIPPED
from sofcview.core.resources import SAMPLE_IMAGE
from sofcview.core.settings import HOME_VARIABLE
from sofcview.core.version import __version__

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
if sys.platform == "darwin":
    FOLDER = DIST / "sofcview.app"
    PROGRAM = FOLDER / "Contents" / "MacOS" / "sofcview"
    # Only Resources may hold data; the program looks in Frameworks, which links to it.
    PACKAGE = FOLDER / "Contents" / "Resources" / "sofcview"
else:
    FOLDER = DIST / "sofcview"
    PROGRAM, PACKAGE = FOLDER / "sofcview", FOLDER / "_internal" / "sofcview"
NAME = f"sofcview-{__version__}-{platform.system()}-{platform.machine()}".lower()


def run(*command: object, **options: object) -> None:
    subprocess.run(list(map(str, command)), check=True, **options)


def freeze() -> None:
    with TemporaryDirectory() as work:
        places = ("--distpath", DIST, "--workpath", work)
        run(sys.executable, "-m", "PyInstaller", "--noconfirm", *places, HERE / "sofcview.spec")
    if sys.platform == "linux":
        # Symbols are a fifth of the folder. `strip` breaks some that a wheel's maker has patched.
        files = (path for path in FOLDER.rglob("*.so*") if not path.is_symlink())
        run("strip", "--strip-unneeded", *(f for f in files if f.parent.suffix != ".libs"))
        shutil.copy(HERE / "add-to-menu.sh", FOLDER)


def test_and_keep_kernels() -> None:
    """What the program compiles while it is tested, its users need not wait for."""
    with TemporaryDirectory() as home:
        kernels = Path(home, "kernels")
        environment = os.environ | {HOME_VARIABLE: home, FOLDER_VARIABLE: str(kernels)}
        run(PROGRAM, "selftest", env=environment)
        # Only the grains, a continued image and the slow descriptors need the rest.
        choices = ("--structure", "grains", "--continue-image", "-o", Path(home, "result"))
        run(PROGRAM, "reconstruct", SAMPLE_IMAGE, *choices, env=environment)
        shutil.copytree(kernels, PACKAGE / SHIPPED.name)


def pack() -> None:
    if sys.platform == "win32":
        run("iscc", f"/DVersion={__version__}", f"/F{NAME}", f"/O{DIST}", HERE / "windows.iss")
    elif sys.platform == "darwin":
        run("codesign", "--force", "--deep", "--sign", "-", FOLDER)
        image = DIST / f"{NAME}.dmg"
        run("hdiutil", "create", "-ov", "-volname", "sofcview", "-srcfolder", FOLDER, image)
    else:
        shutil.make_archive(str(DIST / NAME), "gztar", DIST, FOLDER.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-pack", action="store_true", help="stop once the folder is made")
    options = parser.parse_args()
    freeze()
    test_and_keep_kernels()
    if not options.no_pack:
        pack()
