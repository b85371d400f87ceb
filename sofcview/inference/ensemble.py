"""A trained model: a folder of ONNX networks, their calibration, and how they were made."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from sofcview.core.errors import InputError
from sofcview.core.resources import MODELS
from sofcview.inference.calibration import Calibration

CALIBRATION_FILE = "calibration.json"
RECORD_FILE = "training.json"


class Networks:
    def __init__(self, paths: list[Path]) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Cutouts run side by side, which is faster than splitting each over the cores.
        options.intra_op_num_threads = 1
        weights = [path.read_bytes() for path in paths]
        self.checksum = hashlib.sha256(b"".join(weights)).hexdigest()
        self._sessions = [
            onnxruntime.InferenceSession(member, options, ["CPUExecutionProvider"])
            for member in weights
        ]

    def __len__(self) -> int:
        return len(self._sessions)

    def run(self, member: int, channels: np.ndarray) -> np.ndarray:
        batch = np.ascontiguousarray(channels)[None]
        return self._sessions[member].run(None, {"image": batch})[0][0]


class Ensemble:
    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self.networks = Networks(sorted(folder.glob("*.onnx")))
        self.calibration = Calibration.load(folder / CALIBRATION_FILE)


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in MODELS.glob(f"*/{CALIBRATION_FILE}"))


@lru_cache(maxsize=4)
def load_ensemble(model: str = "default") -> Ensemble:
    """A shipped model by name, or one's own by its folder."""
    folder = MODELS / model if model in shipped_models() else Path(model)
    if not (folder / CALIBRATION_FILE).is_file():
        known = ", ".join(shipped_models())
        raise InputError(f"'{model}' is neither a shipped model ({known}) nor a model's folder.")
    return Ensemble(folder)
