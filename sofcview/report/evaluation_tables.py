"""An evaluation's record as text, the same in the window, the terminal and the report."""

from typing import Any

from sofcview.descriptors.catalogue import DESCRIPTORS
from sofcview.report.tables import PARAMETER_LABELS

_PAPERS_FEWEST_CASES = 200


def summary_sentences(record: dict[str, Any]) -> list[str]:
    sentences = [
        f"Measured on {record['cases']} simulated images that no model was trained on "
        f"({record['setting']}). Errors on real images can be larger."
    ]
    if record["parameters_over_published"] is not None:
        ratios = f"{record['parameters_over_published']:.2f} for the parameters"
        if record["descriptors_over_published"] is not None:
            ratios += f" and {record['descriptors_over_published']:.2f} for the descriptors"
        sentences.append(f"The errors over the paper's have a geometric mean of {ratios}.")
    results = f"{100 * record['coverage']:.0f} % of the true values lie inside the 90 % intervals."
    if record["pixels_right"] is not None:
        results += f" {100 * record['pixels_right']:.1f} % of the phase maps' pixels are right."
    if record["turned_away"]:
        results += f" {record['turned_away']} of the images would have been turned away."
    sentences.append(results)
    if record["cases"] < _PAPERS_FEWEST_CASES:
        doubt = 100 / record["cases"] ** 0.5
        sentences.append(f"With so few cases, each error is itself unsure by about {doubt:.0f} %.")
    return sentences


def parameter_rows(record: dict[str, Any]) -> list[list[str]]:
    rows = [["", "Mean absolute error", "Mean squared error", *_last_headers(record)]]
    for key, score in record["parameters"].items():
        errors = [f"{score[name]:.3g}" for name in ("mean_absolute_error", "mean_squared_error")]
        rows.append([PARAMETER_LABELS[key], *errors, *_last_cells(score, "{:.3g}")])
    return rows


def descriptor_rows(record: dict[str, Any]) -> list[list[str]]:
    rows = [["", "Median error", "Relative", *_last_headers(record)]]
    for key, score in record["descriptors"].items():
        name, _, phase = key.partition(".")
        errors = [f"{score['median_absolute_error']:.2g}", f"{score['median_relative_error']:.2%}"]
        label = f"{DESCRIPTORS[name].short_label}{phase and ', '}{phase}"
        rows.append([label, *errors, *_last_cells(score, "{:.1%}")])
    return rows


def _last_headers(record: dict[str, Any]) -> list[str]:
    published = [] if record["parameters_over_published"] is None else ["Paper", "Ratio"]
    return ["Mean prediction", *published, "Inside"]


def _last_cells(score: dict[str, Any], layout: str) -> list[str]:
    cells = [
        "none" if score["mean_prediction"] is None else layout.format(score["mean_prediction"])
    ]
    if score["published"] is not None:
        cells += [layout.format(score["published"]), f"{score['over_published']:.2f}"]
    return [*cells, f"{score['coverage']:.0%}"]
