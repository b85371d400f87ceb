"""A model against a data set's known answers, by the protocol of the paper's section 5."""

import hashlib
import json
import shutil
from dataclasses import asdict, astuple, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.core.version import __version__
from sofcview.descriptors.catalogue import PAPER_KEYS
from sofcview.descriptors.measure import measure
from sofcview.files.access import StrPath, require_writable
from sofcview.files.model_folders import DEFAULT_MODEL, model_checksum
from sofcview.files.records import read_record, write_record
from sofcview.inference.model import Model
from sofcview.inference.model_store import load_model
from sofcview.inference.prediction import predict_sample
from sofcview.inference.reconstruction import describe
from sofcview.inference.section import look_at
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.report.evaluation import EVALUATION_FILES, write_evaluation
from sofcview.training.scores import (
    PUBLISHED_DESCRIPTOR_ERRORS,
    PUBLISHED_PARAMETER_ERRORS,
    Evaluation,
    Score,
)
from sofcview.workflows.dataset import Dataset, Plan
from sofcview.workflows.simulate import require_brighter
from sofcview.workflows.workers import run_tasks

_DRAWS_FOR_THE_MEAN = 4000


def evaluate(
    dataset: StrPath | Dataset,
    output: StrPath,
    model: StrPath = DEFAULT_MODEL,
    *,
    cases: int | None = None,
    parameters_only: bool = False,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> Evaluation:
    """Score the first `cases`, or all, and write the tables and figures into the folder `output`.

    `parameters_only` builds no volumes, which is ten times quicker. A stopped run carries on.
    """
    dataset = dataset if isinstance(dataset, Dataset) else Dataset.open(dataset)
    loaded, indices = load_model(model), dataset.indices[:cases]
    if not indices:
        raise InputError(f"{dataset.folder}: there is no finished case to score.")
    for name in EVALUATION_FILES:
        require_writable(Path(output, name), overwrite)
    with_volumes = not (parameters_only or dataset.plan.images_only)
    kept = Path(
        output, f".unfinished-{_fingerprint(dataset, loaded)}{'' if with_volumes else '-p'}"
    )
    paths = {index: kept / f"{index}.json" for index in indices}
    missing = [index for index in indices if not paths[index].exists()]
    run_tasks(
        partial(_score_case, dataset, loaded, with_volumes),
        missing,
        lambda index, row: write_record(row, paths[index]),
        progress.part(0.95 * (1 - len(missing) / len(indices)), 0.95, "Scoring cases"),
    )
    rows = {index: read_record(path) for index, path in paths.items()}
    baseline = _mean_prediction(dataset.plan, with_volumes, progress.part(0.95, 0.98))
    evaluation = _summarise(rows, baseline, dataset.plan, loaded)
    write_evaluation(evaluation, Path(output), overwrite)
    shutil.rmtree(kept)
    return evaluation


def _fingerprint(dataset: Dataset, model: Model) -> str:
    facts = [__version__, dataset.plan.as_dict(), model_checksum(model.folder)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def _score_case(
    dataset: Dataset, model: Model, with_volumes: bool, index: int, progress: Progress
) -> dict[str, Any]:
    """Each quantity as its true value, its estimate, and the interval's ends."""
    case, conditions = dataset.case(index), dataset.plan.conditions
    brighter = require_brighter(conditions.specimen, conditions.microscope)
    section = look_at(case.image, model.mapper.networks, progress=progress)
    prediction = predict_sample([section], brighter, model, anyway=True)
    truth = asdict(case.parameters)
    parameters = prediction.posterior.parameter_estimates()
    found = {key: [truth[key], *astuple(value)] for key, value in parameters.items()}
    if with_volumes and case.descriptors is not None:
        # As in the paper, the predicted volume is as large as the true one.
        size, voxel_nm = dataset.plan.size, conditions.pixel_nm
        estimates = describe(prediction, size, voxel_nm, index, progress).flat()
        for key, true_value in case.descriptors.flat().items():
            if true_value and (estimate := estimates.get(key)) is not None:
                found[key] = [true_value, *astuple(estimate)]
    return {
        "turned_away": bool(prediction.objections or prediction.pores_only),
        "pixels_right": float(np.mean(prediction.phase_map() == case.phases)),
        "quantities": found,
    }


def _summarise(
    rows: dict[int, dict[str, Any]], baseline: dict[str, float | None], plan: Plan, model: Model
) -> Evaluation:
    # The published errors mean nothing for other anodes, microscopes or fields of view.
    is_papers = replace(plan, seed=0, engine="cpu", images_only=False) == Plan()

    def scores(published: dict[str, float]) -> dict[str, Score]:
        found = {}
        for key, error in published.items():
            if table := [
                [i, *row["quantities"][key]] for i, row in rows.items() if key in row["quantities"]
            ]:
                cases, truth, value, low, high = np.transpose(table)
                is_parameter = key in PUBLISHED_PARAMETER_ERRORS
                found[key] = Score(
                    cases,
                    truth,
                    value,
                    low,
                    high,
                    baseline[key],
                    is_parameter,
                    error if is_papers else None,
                )
        return found

    return Evaluation(
        model.name,
        model_checksum(model.folder),
        plan.as_dict(),
        f"{plan.size} × {plan.size} pixels; {plan.conditions}",
        len(rows),
        sum(row["turned_away"] for row in rows.values()),
        [row["pixels_right"] for row in rows.values()] if model.mapper is model else [],
        scores(PUBLISHED_PARAMETER_ERRORS),
        scores(PUBLISHED_DESCRIPTOR_ERRORS),
    )


def _mean_prediction(plan: Plan, with_volumes: bool, progress: Progress) -> dict[str, float | None]:
    """The mean of the parameters as they are drawn, and the descriptors that it leads to."""
    rng = np.random.default_rng(0)
    draws = [astuple(plan.conditions.draw_parameters(rng)) for _ in range(_DRAWS_FOR_THE_MEAN)]
    mean = Parameters(*np.mean(draws, axis=0).tolist())
    if not with_volumes:
        return asdict(mean)
    volume = generate(mean, plan.size, plan.conditions.pixel_nm, exact_fractions=True)
    return asdict(mean) | measure(volume, only=PAPER_KEYS, progress=progress).flat()
