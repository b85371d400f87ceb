"""Where the bundled weights, samples, icons and manual are."""

import sys
from pathlib import Path

# Whether this is the installer's program, which has no Python of the user's behind it.
IS_FROZEN = bool(getattr(sys, "frozen", False))
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel and the installer hold these folders inside the package; a checkout has them alongside.
_HOME = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES = _HOME / "resources"
MANUAL = _HOME / "docs"
SAMPLE_IMAGE = RESOURCES / "samples" / "simulated_ni_cgo.tif"
ICON = RESOURCES / "icon.svg"
MODELS = RESOURCES / "models"
EMULATORS = RESOURCES / "emulators"
