"""The JSON files in which data sets, models and evaluations describe themselves."""

import json
from pathlib import Path
from typing import Any

from sofcview.files.access import reading, writing


def read_record(path: Path) -> Any:
    with reading(path):
        return json.loads(path.read_bytes())


def write_record(record: object, path: Path) -> None:
    with writing(path, overwrite=True) as partial:
        partial.write_text(json.dumps(record, indent=1, allow_nan=False) + "\n", "utf-8")
