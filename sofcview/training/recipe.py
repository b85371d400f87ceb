"""Making a model from nothing. Every step keeps its work, so a stopped run carries on."""

import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from multiprocessing import get_context
from pathlib import Path

import torch
from tqdm import tqdm

from sofcview.core.progress import Progress
from sofcview.core.threads import core_count
from sofcview.core.version import __version__
from sofcview.inference.ensemble import CALIBRATION_FILE, RECORD_FILE, Networks
from sofcview.training.cases import Case, stored_cases
from sofcview.training.fit_calibration import fit_calibration
from sofcview.training.fit_network import fit_network
from sofcview.training.network import export


@dataclass(frozen=True)
class Recipe:
    """The defaults made the shipped model."""

    training_images: int = 520
    members: int = 3
    steps: int = 9000
    calibration_images: int = 160
    calibration_sections: int = 8000


def make_model(recipe: Recipe, work: Path, model: Path) -> None:
    """Write a model to the folder `model`, keeping cases and checkpoints in `work`."""
    model.mkdir(parents=True, exist_ok=True)
    cases = _cases(work, "train", recipe.training_images)
    paths = [model / f"member_{member}.onnx" for member in range(recipe.members)]
    # A member on each core is faster than all cores on each member.
    with ProcessPoolExecutor(core_count(), get_context("spawn")) as pool:
        jobs = [
            pool.submit(train_member, cases, member, recipe.steps, work, path)
            for member, path in enumerate(paths)
        ]
        for job in jobs:
            job.result()

    held_out = _cases(work, "calibrate", recipe.calibration_images)
    with _Bar() as bar:
        progress = Progress(bar.show, activity="Calibrating")
        calibration = fit_calibration(
            Networks(paths), cases, held_out, recipe.calibration_sections, progress
        )
    calibration.save(model / CALIBRATION_FILE)
    record = {"sofcview": __version__, "images": "simulated by the built-in engine"}
    (model / RECORD_FILE).write_text(json.dumps(record | asdict(recipe), indent=1) + "\n")


def train_member(cases: list[Case], member: int, steps: int, work: Path, path: Path) -> None:
    torch.set_num_threads(1)
    with _Bar(member) as bar:
        network = fit_network(cases, member, steps, work / f"{path.stem}.pt", Progress(bar.show))
    export(network, path)


def _cases(work: Path, split: str, count: int) -> list[Case]:
    with _Bar() as bar:
        return stored_cases(work, split, count, Progress(bar.show, activity=f"Images to {split}"))


class _Bar(tqdm):
    def __init__(self, line: int = 0) -> None:
        bar_format = "{desc} {percentage:3.0f}% {remaining} left"
        super().__init__(total=1.0, position=line, mininterval=5, bar_format=bar_format)

    def show(self, share_done: float, activity: str) -> None:
        self.desc = activity
        self.update(share_done - self.n)
