"""What this user has told sofcview about their computer."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from sofcview.core.errors import InputError

# Puts settings, own models and unfinished work in one folder, for a portable install or a test.
HOME_VARIABLE = "SOFCVIEW_HOME"


def settings_file() -> Path:
    folder = os.environ.get(HOME_VARIABLE) or platformdirs.user_config_dir("sofcview", False)
    return Path(folder, "settings.json")


def cache_folder() -> Path:
    home = os.environ.get(HOME_VARIABLE)
    return Path(home, "cache") if home else platformdirs.user_cache_path("sofcview", False)


def log_file() -> Path:
    folder = os.environ.get(HOME_VARIABLE) or platformdirs.user_log_dir("sofcview", False)
    return Path(folder, "sofcview.log")


def own_models_folder() -> Path:
    folder = os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("sofcview", False)
    return Path(folder, "models")


@dataclass
class Settings:
    # Programs. `None` means look on PATH.
    nebula: str | None = None
    cstool: str | None = None
    # Nebula's .mat file for each material, by the material's name.
    material_files: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Settings":
        try:
            stored = json.loads(settings_file().read_bytes())
            files = {name: str(path) for name, path in stored.get("material_files", {}).items()}
            return cls(stored.get("nebula"), stored.get("cstool"), files)
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, AttributeError) as error:
            raise InputError(
                f"{settings_file()}: cannot be read ({error}); mend or delete it."
            ) from None

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"
