"""Where models are kept, and the record in which each says what it was trained for."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from sofcview.core.errors import InputError
from sofcview.core.resources import MODELS
from sofcview.core.settings import own_models_folder
from sofcview.files.access import StrPath
from sofcview.files.checksums import sha256_of
from sofcview.files.records import read_record

DEFAULT_MODEL = "default"
METHODS = ("ensemble", "paper")
RECORD_FILE = "training.json"
CALIBRATION_FILE = "calibration.json"
FORMAT = 1
EVALUATION_FOLDER, EVALUATION_RECORD, EVALUATION_PDF = (
    "evaluation",
    "evaluation.json",
    "evaluation.pdf",
)
# While a model is in training, all its work is in this folder inside its own.
WORK_FOLDER, ORDER_FILE = "unfinished", "order.json"


def listed_models() -> dict[str, Path]:
    """The shipped ones, then the user's. A model's record is written last, so these are whole."""
    models: dict[str, Path] = {}
    for root in (MODELS, own_models_folder()):
        for record in sorted(root.glob(f"*/{RECORD_FILE}")):
            models.setdefault(record.parent.name, record.parent)
    return models


def find_model(name: StrPath) -> Path:
    listed = listed_models()
    folder = listed.get(name, Path(name)) if isinstance(name, str) else Path(name)
    if not (folder / RECORD_FILE).is_file():
        known = ", ".join(listed)
        raise InputError(f"'{name}' is neither a listed model ({known}) nor a model's folder.")
    return folder


def model_checksum(name: StrPath) -> str:
    """Of its networks and their calibration."""
    folder = find_model(name)
    return _checksum(folder, (folder / RECORD_FILE).stat().st_ctime_ns)


@lru_cache(maxsize=8)
def _checksum(folder: Path, written_ns: int) -> str:
    return sha256_of([*sorted(folder.glob("member_*.onnx")), folder / CALIBRATION_FILE])


def read_model_record(folder: Path) -> dict[str, Any]:
    record = read_record(folder / RECORD_FILE)
    if not isinstance(record, dict) or not {"format", "method", "summary"} <= set(record):
        raise InputError(f"{folder / RECORD_FILE}: this is not the record of a sofcview model.")
    if record["format"] != FORMAT or record["method"] not in METHODS:
        raise InputError(
            f"{folder}: this model needs a newer sofcview; its format is {record['format']}."
        )
    return record


def read_model_evaluation(folder: Path) -> dict[str, Any] | None:
    path = folder / EVALUATION_FOLDER / EVALUATION_RECORD
    return read_record(path) if path.exists() else None


def unfinished_orders() -> dict[str, dict[str, Any]]:
    """By model name, what was asked of each training that can be carried on."""
    paths = sorted(own_models_folder().glob(f"*/{WORK_FOLDER}/{ORDER_FILE}"))
    return {path.parents[1].name: read_record(path) for path in paths}
