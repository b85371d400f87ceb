"""`sofcview dataset`, `train`, `evaluate` and `models`. Each loads only what it uses."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import sofcview
from sofcview.cli.output import Outcome, table
from sofcview.core.progress import Progress
from sofcview.files.model_folders import (
    listed_models,
    read_model_evaluation,
    read_model_record,
)
from sofcview.report import evaluation_tables

_SHOWN_LOSS_STEPS = 50


def run_dataset(options: Namespace, progress: Progress) -> Outcome:
    plan = sofcview.Plan(
        _conditions(options), options.seed, options.size, options.engine, options.images_only
    )
    dataset = sofcview.make_dataset(
        options.output,
        options.cases,
        plan,
        first=options.first,
        workers=options.workers,
        scheduler=options.scheduler,
        overwrite=options.overwrite,
        progress=progress,
    )
    count = len(dataset.indices)
    document = {"folder": str(dataset.folder), "cases": count, **plan.as_dict()}
    return Outcome(document, f"{dataset.folder} holds {count} simulated cases: {plan.conditions}.")


def run_train(options: Namespace, progress: Progress) -> Outcome:
    backbone = {"backbone": options.backbone.removeprefix("timm/")} if options.backbone else {}
    order = sofcview.Order(_conditions(options), options.recipe, options.effort, **backbone)
    loss = ""

    def note_loss(network: str, losses: list[float]) -> None:
        nonlocal loss
        recent = losses[-_SHOWN_LOSS_STEPS:]
        loss = f", loss {sum(recent) / len(recent):.3f}"

    def show(share_done: float, activity: str) -> None:
        learning = activity.startswith(("Training", "Learning"))
        progress.part(share_done, 1, activity + (loss if learning else ""))

    folder = sofcview.train(
        options.name,
        order,
        folder=options.output,
        overwrite=options.overwrite,
        progress=replace(progress, listener=show),
        on_losses=note_loss,
    )
    evaluation = read_model_evaluation(folder)
    assert evaluation is not None
    document = {"folder": str(folder), **read_model_record(folder), "evaluation": evaluation}
    usage = f'Wrote {folder}. Use it with --model "{options.name or options.output}".'
    return Outcome(document, f"{_evaluation_text(evaluation)}\n\n{usage}")


def run_evaluate(options: Namespace, progress: Progress) -> Outcome:
    record = sofcview.evaluate(
        options.dataset,
        options.output,
        options.model,
        cases=options.cases,
        parameters_only=options.parameters_only,
        overwrite=options.overwrite,
        progress=progress,
    ).as_dict()
    return Outcome(record, f"{_evaluation_text(record)}\n\nThe figures are in {options.output}.")


def run_models(options: Namespace, progress: Progress) -> Outcome:
    entries = [
        {"name": name, "folder": str(folder), **read_model_record(folder)}
        for name, folder in listed_models().items()
    ]
    return Outcome(entries, table([[entry["name"], entry["summary"]] for entry in entries]))


def _conditions(options: Namespace) -> "sofcview.Conditions":
    names = ("pixel_nm", "kv", "electrons", "nickel", "ceramic", "pores")
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    if options.conditions is None:
        return sofcview.Conditions(**given)
    return replace(sofcview.Conditions.read(options.conditions), **given)


def _evaluation_text(record: dict[str, Any]) -> str:
    tables = [evaluation_tables.parameter_rows(record), evaluation_tables.descriptor_rows(record)]
    summary = "\n".join(evaluation_tables.summary_sentences(record))
    return "\n\n".join([*(table(rows) for rows in tables if len(rows) > 1), summary])
