"""What a result was made from, and what must be said with it, as every export states them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.projects import commands
from sofcview.projects.result import Result
from sofcview.report.document import Block, Heading, Table

ANYWAY = "Analysed anyway:"
# Strokes and masks can make a line of many pages.
_LONGEST_PRINTED = 1200


def require_named(result: Result) -> None:
    if not result.solids_named:
        raise InputError(f"{result.images[0].name}: say which solid is the brighter one first.")


def warnings_of(result: Result) -> list[str]:
    reasons = result.anyway_reasons
    others = [notice.message for notice in result.notices if notice.message not in reasons]
    return [f"{ANYWAY} {' '.join(reasons)}"] * bool(reasons) + others


def gravest_first(warnings: Iterable[str]) -> list[str]:
    return sorted(warnings, key=lambda message: not message.startswith(ANYWAY))


def input_paths(results: Sequence[Result]) -> list[Path]:
    images = (image for r in results for image in (*r.recipe.images, *r.recipe.painted))
    return [Path(image.path) for image in images if image.path]


def provenance_record(result: Result) -> dict[str, str]:
    recipe = result.recipe
    try:
        command = commands.printed_command(commands.reconstruct_arguments(recipe, recipe.brighter))
    except InputError:
        command = "None, since an image was never a file."
    checksums = [
        f"{image.sha256} {image.name}"
        + (f"\n{image.beside_sha256} the files beside it" if image.beside_sha256 else "")
        for image in (*recipe.images, *recipe.painted)
    ]
    return {
        "Input SHA-256": "\n".join(checksums),
        "Settings": _settings(result),
        "Seed": str(recipe.choices.seed),
        "Model": Path(recipe.model).name,
        "Model SHA-256": recipe.model_sha256,
        "sofcview": result.version,
        "Made": result.made,
        "Command": command,
    }


def _settings(result: Result) -> str:
    recipe, choices = result.recipe, result.recipe.choices
    setups = dict.fromkeys(" ".join(commands.setup_arguments(i.setup)) for i in recipe.images)
    sizes = dict.fromkeys(f"{image.pixel_nm:.6g}" for image in result.images)
    settings = {
        "pixels (nm)": ", ".join(sizes),
        "brighter solid": not result.pores_only and result.brighter,
        "labels": recipe.labels and commands.labels_arguments(recipe.labels)[-1],
        "3D model": result.structure + " (chosen)" * bool(choices.structure),
        "level": result.level.name.lower(),
        "side (voxels)": choices.side_voxels,
        "voxels (nm)": choices.voxel_nm,
        "top face": choices.continues_image and "the phase map",
        "setup": " | ".join(filter(None, setups)),
    }
    return "; ".join(f"{name}: {value}" for name, value in settings.items() if value)


def record_table(record: dict[str, str], heading: str = "") -> Table:
    rows = ([name, _printed(value)] for name, value in record.items() if value)
    return Table([["Record", heading], *rows])


def provenance_section(results: Sequence[tuple[str, Result]]) -> list[Block]:
    """For results by title. What they all share is said once."""
    records = [(title, provenance_record(result)) for title, result in results]
    if not records:
        return []
    first = records[0][1]
    shared = {k: v for k, v in first.items() if all(each[k] == v for _, each in records)}
    if len(records) == 1:
        return [Heading("Provenance"), record_table(first, records[0][0])]
    rows = [
        ["\n".join([title, *(f"{k}: {_printed(v)}" for k, v in own.items() if k not in shared)])]
        for title, own in records
    ]
    return [
        Heading("Provenance"),
        record_table(shared, "Of all results"),
        Table([["Of each result"], *rows]),
    ]


def _printed(value: str) -> str:
    ending = "… (a CSV export has it all)"
    return "\n".join(
        line if len(line) <= _LONGEST_PRINTED else line[:_LONGEST_PRINTED] + ending
        for line in value.split("\n")
    )
