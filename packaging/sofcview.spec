# PyInstaller's recipe for Linux, Windows and macOS. build.py runs it.
import secrets
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

ROOT = Path(SPECPATH).parent
sys.path.insert(0, str(ROOT))
from sofcview.core.extras import EXTRAS
from sofcview.core.version import __version__
from sofcview.workflows.system_report import LIBRARIES

# Those that drawing, exporting and reading a volume load. All of VTK would be 560 MB.
VTK_MODULES = """
    vtkChartsCore vtkCommonColor vtkCommonCore vtkCommonDataModel vtkCommonExecutionModel
    vtkCommonMath vtkCommonTransforms vtkFiltersCore vtkFiltersGeneral vtkFiltersModeling
    vtkFiltersPython vtkFiltersSources vtkIOGeometry vtkIOImage vtkIOLegacy vtkIOXML vtkImagingCore
    vtkImagingSources vtkInteractionStyle vtkInteractionWidgets vtkPythonContext2D
    vtkRenderingAnnotation vtkRenderingContext2D vtkRenderingContextOpenGL2 vtkRenderingCore
    vtkRenderingFreeType vtkRenderingLabel vtkRenderingMatplotlib vtkRenderingOpenGL2 vtkRenderingUI
    vtkRenderingVolume vtkRenderingVolumeOpenGL2 vtkViewsContext2D
""".split()
# On Linux the other system libraries are the desktop's own, to match its graphics driver and theme.
BUNDLED_LIBRARIES = """
    bz2 crypto ffi lzma sqlite3 ssl xcb-cursor xcb-icccm xcb-image xcb-keysyms xcb-render
    xcb-render-util xcb-shape xcb-util xcb-xkb xkbcommon xkbcommon-x11
""".split()
# No TIFF is compressed with these.
UNUSED_CODECS = """
    aec avif bcn bitshuffle blosc blosc2 brotli htj2k lzfse lzham meshopt pcodec sperr sz3 szip
    ultrahdr zfp zopfli
""".split()


def without_tests(name):
    return not {"tests", "examples", "demos", "conftest", "ext", "trame"} & set(name.split("."))


# All of these are imported by name, which PyInstaller cannot follow.
by_name = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in (ROOT / "sofcview").rglob("*.py")
]
by_name += [f"vtkmodules.{name}" for name in VTK_MODULES]
by_name += [f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")]
by_name += ["cripser._cripser", "cripser.tcripser", "uharfbuzz"]
for package in (
    *(f"rsciio.{name}" for name in ("digitalmicrograph", "emd", "mrc", "utils")),
    *("vtkmodules.numpy_interface", "vtkmodules.util"),
    *("fontTools.ttLib.tables", "imagecodecs", "periodictable", "pyvista"),
):
    by_name += collect_submodules(package, without_tests)

(build_file := Path(workpath, "build.txt")).write_text(f"{__version__}-{secrets.token_hex(4)}")
files = [
    (ROOT / "resources", "sofcview/resources"),
    (ROOT / "docs", "sofcview/docs"),
    (ROOT / "LICENSE", "."),
    (build_file, "sofcview"),
    *collect_data_files("periodictable"),
    *collect_data_files("fpdf"),
    *collect_data_files("rsciio", includes=["*/specifications.yaml"]),
]
for library in LIBRARIES:
    # The system report reads their versions, and their licences come with them.
    files += copy_metadata(library, recursive=True)

found = Analysis(
    [str(ROOT / "packaging" / "launch.py")],
    pathex=[str(ROOT)],
    datas=files,
    hiddenimports=by_name,
    excludes=[
        *(module for modules in EXTRAS.values() for module in modules),
        *("IPython", "PySide6.QtQml", "PySide6.QtQuick", "pandas", "pytest", "tkinter"),
        *(f"imagecodecs._{name}" for name in UNUSED_CODECS),
        *("PIL._avif", "vtkmodules.util.xarray_support", "vtkmodules.vtkIONetCDF"),
        # Each of these imports all of VTK.
        *("vtk", "vtkmodules.all"),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
if sys.platform == "linux":
    found.exclude_system_libraries([f"lib{name}.so*" for name in BUNDLED_LIBRARIES])
# The window speaks English alone.
found.datas = [each for each in found.datas if not each[0].endswith(".qm")]
code, icon = PYZ(found.pure), str(ROOT / "resources" / "icon.png")
# A Windows or macOS program has a console or not from birth, so there the window has its own.
consoles = {"sofcview": True}
if sys.platform != "linux":
    consoles["sofcview-window"] = False
programs = [
    EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, found.binaries, found.datas, name="sofcview", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="sofcview.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.sofcview.sofcview",
        info_plist={"CFBundleExecutable": "sofcview-window", "LSBackgroundOnly": False},
    )
