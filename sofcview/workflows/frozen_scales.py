"""A study's pixel size and feature sizes, kept so that adding an image changes no other's numbers.

The record lives with the user's settings, since the study's own folder is never written to.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.core.settings import settings_file
from sofcview.files.access import writing
from sofcview.topology.settings import PHASES, Preparation


@dataclass(frozen=True)
class FrozenScales:
    pixel_nm: float | None
    # By phase.
    feature_sizes: dict[str, float]
    # The fingerprints of the images that they were measured on.
    basis: list[str] = field(default_factory=list)

    def still_fit(self, fingerprints: list[str]) -> bool:
        """Not once most of those images have gone, or have been given another pixel size."""
        return 2 * len(set(self.basis) & set(fingerprints)) > len(set(self.basis))


def record_path(folder: Path, preparation: Preparation) -> Path:
    settings = [
        float(value) if value is not None else None for value in asdict(preparation).values()
    ]
    identity = json.dumps([str(folder.resolve()), settings])
    name = hashlib.sha256(identity.encode()).hexdigest()[:20]
    return settings_file().with_name("studies") / f"{name}.json"


def recall(path: Path) -> FrozenScales | None:
    try:
        stored = json.loads(path.read_bytes())
        sizes = {phase: float(stored["feature_sizes"][phase]) for phase in PHASES}
        return FrozenScales(stored["pixel_nm"], sizes, list(stored["basis"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def remember(path: Path, scales: FrozenScales) -> bool:
    """False where the settings cannot be written to."""
    with suppress(InputError), writing(path, overwrite=True) as partial:
        partial.write_text(json.dumps(asdict(scales)))
    return recall(path) == scales
