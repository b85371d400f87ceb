"""The child process that trains and evaluates a model. It reports in lines of JSON."""

import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from threading import Lock

from sofcview.core.errors import InputError, describe_failure
from sofcview.core.progress import Progress
from sofcview.core.version import __version__
from sofcview.files.model_folders import EVALUATION_FOLDER, FORMAT, ORDER_FILE, RECORD_FILE
from sofcview.files.records import read_record, write_record
from sofcview.training.descent import best_device
from sofcview.training.order import Order
from sofcview.training.recipes import Workshop
from sofcview.workflows.dataset import Plan, make_dataset
from sofcview.workflows.evaluate import evaluate

_REPORT_EVERY_S = 0.25
_EVALUATION_CASES = 16
# The smallest that the paper's cutouts fit, and enough grains for the others.
_EVALUATION_SIDES = {"paper": 272, "ensemble": 224}
_TRAINING_SHARES = {"adapt": 0.75, "scratch": 0.98, "paper": 0.98}
_SUMMARIES = {
    "adapt": "For {}",
    "scratch": "For any anode and microscope",
    "paper": "The paper's method, for {}",
}


class Reporter:
    def __init__(self) -> None:
        # Whatever a library prints must not land among the events.
        self._events = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        self._parent = os.getppid()
        self._lock = Lock()
        self._last_s = 0.0
        self._losses_sent: dict[str, int] = {}

    def send(self, **event: object) -> None:
        with self._lock:
            print(json.dumps(event), file=self._events, flush=True)

    def progress(self, share_done: float, activity: str) -> None:
        if time.monotonic() > self._last_s + _REPORT_EVERY_S:
            # A parent that was killed could not end this process.
            if os.getppid() != self._parent:
                os._exit(1)
            self._last_s = time.monotonic()
            self.send(share_done=share_done, activity=activity)

    def losses(self, network: str, losses: list[float]) -> None:
        if new := losses[self._losses_sent.get(network, 0) :]:
            self._losses_sent[network] = len(losses)
            self.send(network=network, losses=new)


def build_model(work: Path, name: str, reporter: Reporter) -> None:
    asked = Order.of(read_record(work / ORDER_FILE))
    method = "paper" if asked.recipe == "paper" else "ensemble"
    # The paper's method never bins.
    order = asked if method == "paper" else replace(asked, conditions=asked.conditions.as_seen())
    model, progress = work / "model" / name, Progress(reporter.progress)
    share = _TRAINING_SHARES[order.recipe]
    if not (model / RECORD_FILE).exists():
        workshop = Workshop(order, work, model, reporter.losses)
        training = getattr(workshop, order.recipe)(progress.part(0, share))
        write_record(model_record(asked, method, training), model / RECORD_FILE)
    rest = progress.part(share, 1)
    plan = Plan(order.conditions, size=_EVALUATION_SIDES[method])
    count = order.scaled(_EVALUATION_CASES)
    cases = make_dataset(work / "test", count, plan, progress=rest.part(0, 0.7))
    evaluate(cases, model / EVALUATION_FOLDER, model, overwrite=True, progress=rest.part(0.7, 1))


def model_record(order: Order, method: str, training: dict[str, object]) -> dict[str, object]:
    return {
        "format": FORMAT,
        "method": method,
        "sofcview": __version__,
        "summary": _SUMMARIES[order.recipe].format(order.conditions),
        "trained_for": order.conditions.as_dict(),
        "training": {"recipe": order.recipe, "device": best_device().type} | training,
    }


if __name__ == "__main__":
    events = Reporter()
    try:
        build_model(Path(sys.argv[1]), sys.argv[2], events)
    except (InputError, MemoryError) as error:
        events.send(error=describe_failure(error))
        sys.exit(2)
