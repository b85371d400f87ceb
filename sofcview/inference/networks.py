"""A model's ONNX files, ready to run."""

import os
from pathlib import Path

import numpy as np

from sofcview.core.errors import InputError
from sofcview.files.access import reading

# Otherwise ONNX Runtime, as it loads, stores a device id and reports to its maker. Its own switch,
# `disable_telemetry_events`, comes too late for that, but is the one that older versions obey.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


class Networks:
    def __init__(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Cutouts run side by side, which is faster than splitting each over the cores.
        options.intra_op_num_threads = 1
        self._sessions = []
        for path in sorted(folder.glob("member_*.onnx")):
            with reading(path):
                weights = path.read_bytes()
                session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._sessions.append(session)
        if not self._sessions:
            raise InputError(f"{folder}: the model's networks, member_*.onnx, are missing.")

    def __len__(self) -> int:
        return len(self._sessions)

    def run(self, member: int, channels: np.ndarray) -> list[np.ndarray]:
        batch = np.ascontiguousarray(channels)[None]
        return [output[0] for output in self._sessions[member].run(None, {"image": batch})]
