"""`sofcview reconstruct`."""

from argparse import Namespace
from dataclasses import asdict

from sofcview.cli.output import Outcome, table
from sofcview.cli.predict import (
    phase_map_path,
    prediction_document,
    prediction_options,
    prediction_text,
)
from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.files.access import require_not_source, require_writable
from sofcview.report import statements, tables
from sofcview.workflows import reconstruct as workflow
from sofcview.workflows.export import save_phase_map


def run_reconstruct(options: Namespace, progress: Progress) -> Outcome:
    outputs = [options.output / name for name in (workflow.VOLUME_FILE, workflow.REPORT_FILE)]
    for path in outputs:
        require_not_source(path, options.images)
        require_writable(path, options.overwrite)
    map_paths = [phase_map_path(options, index) for index in range(len(options.images))]
    if clash := {path.resolve() for path in outputs} & {p.resolve() for p in map_paths if p}:
        raise InputError(f"{clash.pop()}: a phase map would replace it; use another folder.")
    result = workflow.reconstruct(
        options.images,
        size=options.size,
        voxel_nm=options.voxel_nm,
        seed=options.seed,
        structure=options.structure,
        continue_image=options.continue_image,
        quick=options.quick,
        progress=progress.part(0, 0.8),
        **prediction_options(options),
    )
    workflow.save_reconstruction(result, options.output, options.overwrite, progress.part(0.8, 1))
    for index, map_path in enumerate(map_paths):
        if map_path is not None:
            save_phase_map(result.prediction, map_path, options.overwrite, index)

    side, fitted = result.measured_side_voxels, result.structures
    sources = {key: source.value for key, source in result.sources.items()}
    document = {
        "file": str(options.images[0]),
        "files": [str(path) for path in options.images],
        **prediction_document(result.prediction),
        "warnings": [asdict(notice) for notice in result.notices()],
        "descriptors": result.descriptors.nested(asdict),
        "sources": sources,
        "stereology_pixel_nm": result.section_nm,
        "structure": {
            "used": fitted.used.value,
            "favoured": fitted.favoured and fitted.favoured.value,
            "misfit": {key.value: misfit for key, misfit in fitted.misfits.items()},
            "grains": fitted.grains and asdict(fitted.grains),
        },
        "anisotropy": asdict(fitted.anisotropy),
        "more_images_to_halve": result.prediction.more_images | result.more_images.nested(int),
        "measured_on": {"shape": [side] * 3, "voxel_nm": result.measured_voxel_nm},
        "volume": {"shape": result.volume.labels.shape, "voxel_nm": result.volume.voxel_nm},
        "seed": result.seed,
    }
    text = (
        f"{prediction_text(result.prediction)}\n\n"
        f"{table(tables.descriptor_rows(result.descriptors, sources=sources))}\n"
        f"{statements.structure_statement(fitted)}\n{statements.anisotropy_statement(fitted)}\n"
        f"{tables.descriptor_caption(result)}\n{tables.descriptor_advice(result.more_images)}\n\n"
        f"Wrote {outputs[0]} and {outputs[1]}."
    )
    return Outcome(document, text, [notice.message for notice in result.notices()])
