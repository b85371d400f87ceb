"""Where the bundled weights, samples and icons are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the folder inside the package; a checkout has it alongside.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
SAMPLE_IMAGE = RESOURCES / "samples" / "simulated_ni_cgo.tif"
ICON = RESOURCES / "icon.svg"
MODELS = RESOURCES / "models"
EMULATORS = RESOURCES / "emulators"
