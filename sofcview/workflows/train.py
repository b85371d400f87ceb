"""Having a model trained. That runs in a child process, since torch beside OpenGL crashes."""

import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from sofcview.core import extras
from sofcview.core.children import child_command
from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.core.resources import MODELS
from sofcview.core.settings import own_models_folder
from sofcview.files.access import StrPath, require_writable
from sofcview.files.model_folders import ORDER_FILE, RECORD_FILE, WORK_FOLDER
from sofcview.files.records import read_record, write_record
from sofcview.sem.programs import last_line, run_program
from sofcview.training.order import Order
from sofcview.workflows.simulate import require_brighter

_MODEL_FILES = ("member_*.onnx", "member_*.npz")


def own_model_folder(name: str) -> Path:
    """Where a model of this name is kept, so that it appears in the model list."""
    name = name.strip()
    if not re.fullmatch(r"\w(?:[\w .,+()-]{0,58}[\w)+])?", name):
        raise InputError(
            f"'{name}' cannot name a model; use up to 60 letters, digits, spaces and . , + - ( ), "
            "starting and ending with a letter or digit."
        )
    if name.casefold() in (folder.name for folder in MODELS.iterdir()):
        raise InputError(f"'{name}' is a shipped model; choose another name.")
    return own_models_folder() / name


def missing_for_training() -> str | None:
    if extras.is_installed("train"):
        return None
    return f"Training needs PyTorch. {extras.how_to_get('train')}"


def train(
    name: str | None = None,
    order: Order | None = None,
    *,
    folder: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
    on_losses: Callable[[str, list[float]], None] = lambda network, losses: None,
) -> Path:
    """Train a model for the model list, or into `folder`, and give its folder.

    A stopped run carries on. `on_losses` gets a network's name and its loss at each step so far.
    """
    if (name is None) == (folder is None):
        raise InputError("Give the model either a name or a folder.")
    order, target = order or Order(), Path(folder or own_model_folder(name or "")).absolute()
    seen = order.conditions.as_seen()
    if problem := missing_for_training():
        raise InputError(problem)
    require_writable(target / RECORD_FILE, overwrite)
    require_brighter(seen.specimen, seen.microscope)
    work = _claim_work(target, order, overwrite)
    _run_child(work, target.name, progress, on_losses)
    _publish(work / "model" / target.name, target)
    shutil.rmtree(work)
    return target


def _claim_work(target: Path, order: Order, overwrite: bool) -> Path:
    work = target / WORK_FOLDER
    if (work / ORDER_FILE).exists() and read_record(work / ORDER_FILE) != order.as_dict():
        if not overwrite:
            raise InputError(
                f"{target}: holds unfinished training with other settings. Give the same ones to "
                "carry on, or --overwrite to start again."
            )
        shutil.rmtree(work)
    elif work.exists() and not (work / ORDER_FILE).exists() and any(work.iterdir()):
        raise InputError(f"{work}: this folder is in the way; move it, or train elsewhere.")
    write_record(order.as_dict(), work / ORDER_FILE)
    return work


def _run_child(
    work: Path, name: str, progress: Progress, on_losses: Callable[[str, list[float]], None]
) -> None:
    events, log = work / "events.jsonl", work / "training.log"
    bytes_read, share_done, activity = 0, 0.0, "Starting"
    losses: dict[str, list[float]] = {}

    def watch() -> None:
        nonlocal bytes_read, share_done, activity
        with events.open("rb") as file:
            file.seek(bytes_read)
            whole_lines = file.read().rpartition(b"\n")[0]
        bytes_read += len(whole_lines) + bool(whole_lines)
        for event in map(json.loads, whole_lines.splitlines()):
            if "error" in event:
                raise InputError(event["error"])
            if "losses" in event:
                losses[event["network"]] = losses.get(event["network"], []) + event["losses"]
                on_losses(event["network"], losses[event["network"]])
            else:
                share_done, activity = event["share_done"], event["activity"]
        progress.part(share_done, 1, activity)

    command = child_command("sofcview.workflows.train_process", str(work), name)
    # torch's threads would spin while they wait, which is many times slower on a busy computer.
    status = run_program(command, events, log, watch, {"OMP_WAIT_POLICY": "PASSIVE", **os.environ})
    watch()
    if status != 0:
        cause = last_line(log.read_text("utf-8", "replace"))
        raise InputError(f"Training stopped with status {status}: {cause}. The rest is in {log}.")


def _publish(built: Path, target: Path) -> None:
    """The record goes first and comes last, so that a half-replaced model is never loaded."""
    (target / RECORD_FILE).unlink(missing_ok=True)
    for pattern in _MODEL_FILES:
        for old in target.glob(pattern):
            old.unlink()
    shutil.copytree(built, target, ignore=shutil.ignore_patterns(RECORD_FILE), dirs_exist_ok=True)
    (built / RECORD_FILE).replace(target / RECORD_FILE)
