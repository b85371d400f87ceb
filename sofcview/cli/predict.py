"""`sofcview predict`."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sofcview.cli.output import Outcome, table
from sofcview.core.errors import InputError
from sofcview.core.phases import LEGEND
from sofcview.core.progress import Progress
from sofcview.files.access import require_not_source, require_writable
from sofcview.inference.model_store import load_model
from sofcview.inference.prediction import Prediction
from sofcview.report import tables
from sofcview.report.methods import solids_statement
from sofcview.workflows import predict as workflow


def run_predict(options: Namespace, progress: Progress) -> Outcome:
    # A wrong model name is one error, not one for each image.
    load_model(options.model)
    entries: list[dict[str, Any]] = []
    texts, warnings, errors = [], [], []
    for index, path in enumerate(options.images):
        part = progress.part(index / len(options.images), (index + 1) / len(options.images))
        try:
            map_path = phase_map_path(options, index)
            prediction = workflow.predict(path, progress=part, **prediction_options(options))
            if map_path is not None:
                workflow.save_phase_map(prediction, map_path, options.overwrite)
        except InputError as error:
            entries.append({"file": str(path), "error": str(error)})
            errors.append(str(error))
            continue
        entries.append({"file": str(path), **prediction_document(prediction)})
        fractions = map(tables.cell_text, prediction.volume_fraction.values())
        fraction_table = table([["", *LEGEND.names], ["Volume fraction", *fractions]])
        texts.append(f"{path}\n{prediction_text(prediction)}\n\n{fraction_table}")
        warnings += [notice.message for notice in prediction.warnings]
    return Outcome(entries, "\n\n".join(texts), warnings, errors)


def prediction_options(options: Namespace) -> dict[str, Any]:
    names = ("pixel_nm", "brighter", "labels", "model", "anyway")
    return {name: getattr(options, name) for name in names}


def phase_map_path(options: Namespace, index: int) -> Path | None:
    if options.phase_maps is None:
        return None
    image = options.images[index]
    path = options.phase_maps / f"{image.stem}.tif"
    for earlier in options.images[:index]:
        if earlier.stem.casefold() == image.stem.casefold():
            raise InputError(f"{image}: its phase map would replace that of {earlier}.")
    require_not_source(path, options.images)
    require_writable(path, options.overwrite)
    return path


def prediction_document(prediction: Prediction) -> dict[str, Any]:
    return {
        "brighter": prediction.stated_brighter,
        "pixel_nm": prediction.sections[0].pixel_nm,
        "simulated": prediction.simulated,
        "model": prediction.model.name,
        "parameters": {key: asdict(value) for key, value in prediction.parameters.items()},
        "volume_fraction": {key: asdict(v) for key, v in prediction.volume_fraction.items()},
        "more_images_to_halve": prediction.more_images,
        "warnings": [asdict(notice) for notice in prediction.warnings],
    }


def prediction_text(prediction: Prediction) -> str:
    rows, advice = (
        tables.parameter_rows(prediction.parameters),
        tables.parameter_advice(prediction.more_images),
    )
    return f"{solids_statement(prediction)}\n{table(rows)}\n{advice}"
