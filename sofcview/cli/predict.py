"""`sofcview predict`."""

import json
from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sofcview.cli.image_arguments import painting_options, setup_from
from sofcview.cli.output import Outcome, table
from sofcview.core.errors import InputError
from sofcview.core.estimate import Estimate
from sofcview.core.image_setup import ImageSetup
from sofcview.core.phases import LEGEND
from sofcview.core.progress import Progress
from sofcview.core.version import __version__
from sofcview.files.access import require_not_source, require_writable
from sofcview.inference.model_store import load_model
from sofcview.inference.prediction import Prediction
from sofcview.projects.encoding import encode
from sofcview.report import tables
from sofcview.report.statements import solids_statement
from sofcview.workflows.export import save_phase_map
from sofcview.workflows.predict import predict


def run_predict(options: Namespace, progress: Progress) -> Outcome:
    # A wrong model name is one error, not one for each image.
    load_model(options.model)
    chosen, entries = prediction_options(options), list[dict[str, Any]]()
    texts, warnings, errors = [], [], []
    for index, path in enumerate(options.images):
        part = progress.part(index / len(options.images), (index + 1) / len(options.images))
        try:
            map_path = phase_map_path(options, index)
            prediction = predict(path, progress=part, **_for_one(chosen, options, index))
            if map_path is not None:
                save_phase_map(prediction, map_path, options.overwrite)
        except InputError as error:
            entries.append({"file": str(path), "error": str(error)})
            errors.append(str(error))
            continue
        entries.append({"file": str(path), **prediction_document(prediction)})
        fractions = [
            "not known" if value is None else tables.cell_text(value)
            for value in prediction.volume_fraction.values()
        ]
        fraction_table = table([["", *LEGEND.names], ["Volume fraction", *fractions]])
        texts.append(f"{path}\n{prediction_text(prediction)}\n\n{fraction_table}")
        warnings += [notice.message for notice in prediction.warnings]
    return Outcome(entries, "\n\n".join(texts), warnings, errors)


def prediction_options(options: Namespace) -> dict[str, Any]:
    names = ("brighter", "labels", "model", "anyway")
    if options.setups and setup_from(options) != ImageSetup(
        profile_line=setup_from(options).profile_line
    ):
        raise InputError(
            "--setup takes the place of the other options about an image; give one or the other."
        )
    if options.setups and len(options.setups) != len(options.images):
        raise InputError("Give --setup once for each image.")
    setup = {"setup": options.setups or setup_from(options)}
    return {name: getattr(options, name) for name in names} | setup | painting_options(options)


def _for_one(chosen: dict[str, Any], options: Namespace, index: int) -> dict[str, Any]:
    """Each image is predicted alone, but the others' strokes carry over to it."""
    shared = chosen["setup"]
    setups = options.setups or [shared, *[replace(shared, strokes=())] * (len(options.images) - 1)]
    others = [pair for i, pair in enumerate(zip(options.images, setups, strict=True)) if i != index]
    lent = [pair for pair in others if pair[1].strokes and not options.own_strokes]
    return chosen | {"setup": setups[index], "painted": [*lent, *chosen["painted"]]}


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
        "parameters": _estimates(prediction.parameters),
        "volume_fraction": _estimates(prediction.volume_fraction),
        "recipe": json.loads(encode(prediction.recipe)),
        "version": __version__,
        "pores_only": prediction.pores_only,
        "analysed_anyway": bool(prediction.anyway_reasons),
        "more_images_to_halve": prediction.more_images,
        "warnings": [asdict(notice) for notice in prediction.warnings],
    }


def _estimates(by_key: dict[str, Estimate | None]) -> dict[str, Any]:
    return {key: value and asdict(value) for key, value in by_key.items()}


def prediction_text(prediction: Prediction) -> str:
    lines = [f"Analysed anyway. {reason}" for reason in prediction.anyway_reasons]
    if prediction.pores_only:
        return "\n".join([*lines, "The solids cannot be told apart, so these are the pores alone."])
    rows, advice = (
        tables.parameter_rows(prediction.parameters),
        tables.parameter_advice(prediction.more_images),
    )
    return "\n".join([*lines, solids_statement(prediction), table(rows), advice])
