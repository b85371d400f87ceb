"""Loading a model of either kind, once."""

from functools import lru_cache
from pathlib import Path

from sofcview.files.access import StrPath
from sofcview.files.model_folders import DEFAULT_MODEL, RECORD_FILE, find_model, read_model_record
from sofcview.inference.ensemble import Ensemble
from sofcview.inference.model import Model
from sofcview.inference.paper_model import PaperModel


def load_model(name: StrPath = DEFAULT_MODEL) -> Model:
    """By its name in the model list, or by its folder."""
    folder = find_model(name).resolve()
    return _load(folder, (folder / RECORD_FILE).stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _load(folder: Path, written_ns: int) -> Model:
    """`written_ns` tells a retrained model from the one in the cache."""
    record = read_model_record(folder)
    if record["method"] == "paper":
        return PaperModel(folder, record, load_model())
    return Ensemble(folder, record)
