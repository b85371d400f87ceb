"""An evaluation as tables, as the paper's Figures 4 and 5, and as a PDF of them all."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sofcview.core.phases import LEGEND, TPB_COLOUR, Phase
from sofcview.core.version import __version__
from sofcview.descriptors.catalogue import DESCRIPTORS
from sofcview.files.access import writing
from sofcview.files.model_folders import EVALUATION_PDF, EVALUATION_RECORD
from sofcview.files.records import write_record
from sofcview.files.tables import Rows, write_csv
from sofcview.report.citations import methods_section
from sofcview.report.document import Block, Document, Heading, Picture, Table, Text, with_columns
from sofcview.report.drawing import PAGE_WIDTH
from sofcview.report.evaluation_tables import descriptor_rows, parameter_rows, summary_sentences
from sofcview.report.pdf import write_pdf
from sofcview.report.provenance_text import record_table
from sofcview.report.tables import PARAMETER_LABELS
from sofcview.training.scores import Evaluation

_FIGURE_4, _FIGURE_5, _CSV = "parameters.png", "descriptors.png", "cases.csv"
EVALUATION_FILES = (EVALUATION_PDF, _FIGURE_4, _FIGURE_5, _CSV, EVALUATION_RECORD)
_METHOD = (
    "By the protocol of ref. [@anode], parameters were drawn at random, a volume was generated "
    "from each set, and a backscatter image of it was simulated. The model saw that image alone. "
    "Where descriptors are given, they were measured on the true volume and on a predicted one of "
    "the same size. The mean prediction always answers with the mean of the drawn parameters."
)
_DOTS: dict[str, Any] = {"s": 5, "linewidths": 0, "alpha": 0.75}


def write_evaluation(evaluation: Evaluation, folder: Path, overwrite: bool) -> None:
    record = evaluation.as_dict()
    blocks: list[Block] = [*map(Text, summary_sentences(record))]
    figures = {_FIGURE_4: parameter_figure(evaluation)}
    caption = (
        "Prediction minus truth for each case. The dashed line is the mean prediction's error."
    )
    blocks += _part("Parameters", parameter_rows(record), figures[_FIGURE_4], caption)
    if evaluation.descriptors:
        figures[_FIGURE_5] = descriptor_figure(evaluation)
        caption = (
            "The predicted volume's value against the true one's. A tortuosity is left out where "
            "the phase does not percolate in one of the two."
        )
        blocks += _part("Descriptors", descriptor_rows(record), figures[_FIGURE_5], caption)
    else:
        # One from an earlier evaluation would pass for this one's.
        (folder / _FIGURE_5).unlink(missing_ok=True)
    source = _provenance(evaluation)
    blocks += [*methods_section(_METHOD), Heading("Provenance"), record_table(source)]
    document = Document("Accuracy on simulated images", f"model '{evaluation.model}'", blocks)
    write_pdf(document, folder / EVALUATION_PDF, overwrite)
    for name, figure in figures.items():
        with writing(folder / name, overwrite) as partial:
            figure.savefig(partial, dpi=160)
    write_csv(folder / _CSV, with_columns(_case_rows(evaluation), source), overwrite)
    write_record(record, folder / EVALUATION_RECORD)


def parameter_figure(evaluation: Evaluation) -> Figure:
    figure = Figure((PAGE_WIDTH, 4.0), layout="constrained")
    # In the paper's three groups.
    grid = figure.subplot_mosaic([["lambda_z", "p1", "p2"], ["lambda_y", "p3", "p4"]])
    for key, score in evaluation.parameters.items():
        axes, ends = grid[key], np.array([score.truth.min(), score.truth.max()])
        axes.axhline(0, color="#888888", linewidth=0.6)
        axes.scatter(score.truth, score.value - score.truth, color=LEGEND.colours[1], **_DOTS)
        # The mean prediction's errors are so much larger that they would hide the model's.
        reach = 1.6 * np.abs(score.value - score.truth).max() + 1e-9
        axes.plot(ends, score.mean_prediction - ends, "--", color=TPB_COLOUR, linewidth=1)
        axes.set(ylim=(-reach, reach))
        axes.set_xlabel(f"True {PARAMETER_LABELS[key]}", fontsize=8)
        axes.tick_params(labelsize=7)
    figure.supylabel("Predicted minus true", fontsize=8)
    return figure


def descriptor_figure(evaluation: Evaluation) -> Figure:
    figure = Figure((PAGE_WIDTH, 6.6), layout="constrained")
    grid = figure.subplots(len(Phase) + 1, 4)
    for axes in grid.flat:
        axes.set_visible(False)
    for key, score in evaluation.descriptors.items():
        name, _, phase = key.partition(".")
        descriptor = DESCRIPTORS[name]
        row = Phase[phase.upper()] if phase else len(Phase)
        axes = grid[row, list(DESCRIPTORS).index(name) if phase else 0]
        axes.set_visible(True)
        axes.scatter(score.truth, score.value, color=(*LEGEND.colours, TPB_COLOUR)[row], **_DOTS)
        both = np.concatenate([score.truth, score.value])
        axes.plot(*[[both.min(), both.max()]] * 2, color="#888888", linewidth=0.6, zorder=0)
        axes.set_title(f"{descriptor.short_label}\n{phase}".strip(), fontsize=7.5)
        axes.tick_params(labelsize=6.5)
    figure.supxlabel("True", fontsize=8)
    figure.supylabel("Predicted", fontsize=8)
    return figure


def _part(heading: str, rows: list[list[str]], figure: Figure, caption: str) -> list[Block]:
    return [Heading(heading), Table(rows), Picture(heading, lambda _: figure, caption)]


def _provenance(evaluation: Evaluation) -> dict[str, str]:
    return {
        "Model": evaluation.model,
        "Model SHA-256": evaluation.model_checksum,
        "Data set": json.dumps(evaluation.plan, ensure_ascii=False),
        "sofcview": __version__,
    }


def _case_rows(evaluation: Evaluation) -> Rows:
    yield ["case", "quantity", "true", "predicted", "low", "high"]
    for key, score in (evaluation.parameters | evaluation.descriptors).items():
        columns = (score.cases, score.truth, score.value, score.low, score.high)
        for case, *numbers in zip(*columns, strict=True):
            yield [int(case), key, *(float(f"{number:.6g}") for number in numbers)]
