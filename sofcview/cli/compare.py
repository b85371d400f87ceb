"""`sofcview compare`."""

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import sofcview
from sofcview.cli.image_arguments import painting_options
from sofcview.cli.output import Outcome, table
from sofcview.cli.report import check_report_files, write_report_files
from sofcview.cli.simulate import conditions_of
from sofcview.core.errors import InputError
from sofcview.core.estimate import Estimate
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.files.checksums import fingerprint_of
from sofcview.files.folders import sections_in
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.choices import structure_named
from sofcview.projects.comparison import Comparison, Side
from sofcview.report import comparison_text
from sofcview.workflows.compare import compare, round_trip
from sofcview.workflows.reports import document_of


def run_compare(options: Namespace, progress: Progress) -> Outcome:
    sides = [Namespace(**vars(options) | side) for side in options.sides]
    if len(sides) != 2 - options.round_trip or (options.round_trip and not sides[0].volume):
        raise InputError(
            "Give two sides, each with --volume or --sample; or one --volume and --round-trip."
        )
    check_report_files(options, [path for side in sides for path in side.sample or [side.volume]])
    subjects = [
        _open(side, progress.part(0.05 * i, 0.05 * (i + 1))) for i, side in enumerate(sides)
    ]
    names = [side.name or _name_of(side) for side in sides]
    if options.round_trip:
        assert isinstance(subjects[0], Volume)
        microscope, specimen = conditions_of(options, options.electrons)
        prediction = round_trip(
            subjects[0],
            microscope,
            specimen,
            model=options.model,
            seed=options.seed,
            progress=progress.part(0.05, 0.3),
        )
        subjects.append(FittedStructures.of(prediction, structure_named(sides[0].structure)))
        names.append(f"{names[0]}, imaged and predicted")
    comparison = compare(
        subjects[0],
        subjects[1],
        names=names,
        voxel_nm=options.at_nm,
        axis=options.axis,
        seed=options.seed,
        quick=options.quick,
        progress=progress.part(0.3, 0.95),
    )
    if options.output or options.figures:
        report = document_of(_with_checksums(comparison, sides), arguments=options.arguments)
        write_report_files(report, options, progress.part(0.95, 1))
    document = {
        "voxel_nm": comparison.voxel_nm,
        "axis": comparison.axis,
        "sides": [_side_document(side) for side in comparison.sides],
        "differences": comparison.differences.nested(
            lambda d: asdict(d) | {"differs": d.is_clear if d.has_interval else None}
        ),
        "warnings": [asdict(notice) for notice in comparison.notices()],
    }
    lines = [
        *map(comparison_text.side_title, comparison_text.LETTERS, comparison.sides),
        table(comparison_text.difference_rows(comparison)),
        comparison_text.comparison_caption(comparison),
    ]
    return Outcome(document, "\n".join(lines), [notice.message for notice in comparison.notices()])


def _open(side: Namespace, progress: Progress) -> Volume | FittedStructures:
    if side.volume is not None:
        return sofcview.read_volume(
            side.volume, side.voxel_nm, side.labels, shape=side.shape, progress=progress
        )
    images = [
        image for path in side.sample for image in (sections_in(path) if path.is_dir() else [path])
    ]
    if not images:
        raise InputError(f"{side.sample[0]}: there are no images directly in this folder.")
    facts = {
        key: getattr(side, key) for key in ("pixel_nm", "brighter", "labels", "model", "anyway")
    }
    prediction = sofcview.predict(
        images, setup=side.setups, progress=progress, **facts, **painting_options(side)
    )
    return FittedStructures.of(prediction, structure_named(side.structure))


def _with_checksums(comparison: Comparison, given: list[Namespace]) -> Comparison:
    sides = list(comparison.sides)
    for index, path in enumerate(side.volume for side in given):
        if path is not None and path.is_file():
            sides[index] = replace(sides[index], sha256=fingerprint_of(path).sha256)
    return replace(comparison, first=sides[0], second=sides[1])


def _name_of(side: Namespace) -> str:
    paths: list[Path] = side.sample or [side.volume]
    return paths[0].absolute().name + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")


def _side_document(side: Side) -> dict[str, Any]:
    found = side.analysis.result if side.analysis else None
    return {
        "name": side.name,
        "kind": side.volume.kind.value,
        "images": side.images,
        "shape": side.volume.labels.shape,
        "descriptors": side.descriptors.nested(
            lambda v: asdict(v) if isinstance(v, Estimate) else v
        ),
        "sources": found and found.sources,
        "structure": found and found.structure,
        "distributions": side.distributions and {c.key: c.as_dict() for c in side.distributions},
    }
