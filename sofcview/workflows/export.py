"""Volumes and phase maps in the forms that other programs read, with what they were made from."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sofcview.core.errors import InputError
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.version import __version__
from sofcview.core.volume import Volume
from sofcview.files.access import StrPath, require_writable, writing
from sofcview.files.phase_maps import write_phase_map
from sofcview.files.volumes import VOLUME_SUFFIXES, write_volume
from sofcview.microstructure.choices import VolumeChoices

if TYPE_CHECKING:
    from sofcview.inference.prediction import Prediction

# Samples along the longest side. It gives about 25 million triangles a phase, or 1.3 GB.
SURFACE_DETAIL = 512


def exported_paths(path: Path) -> list[Path]:
    """The files that exporting to `path` writes."""
    suffix = path.suffix.lower()
    if suffix == ".stl":
        return [path.with_stem(f"{path.stem}_{phase.key}") for phase in Phase]
    if suffix not in VOLUME_SUFFIXES:
        raise InputError(f"{path}: volumes are written as {', '.join(VOLUME_SUFFIXES)} or .stl.")
    return [path, path.with_suffix(".mhd")] if suffix == ".raw" else [path]


def surface_note(volume: Volume) -> str:
    """What its STL surfaces lose, if anything."""
    if (step := max(volume.labels.shape) / SURFACE_DETAIL) <= 1:
        return ""
    return (
        f"The surfaces are sampled every {step * volume.voxel_nm:.3g} nm, so narrower necks are "
        f"lost. A volume of at most {SURFACE_DETAIL} voxels a side keeps every voxel."
    )


def export_volume(
    volume: Volume,
    path: StrPath,
    overwrite: bool = False,
    facts: dict[str, Any] | None = None,
    progress: Progress = SILENT,
) -> list[Path]:
    """By the suffix: TIFF, VTK or raw voxels, or a closed STL surface in µm for each phase.

    Gives the files written. `anode.stl` stands for `anode_pore.stl` and so on.
    """
    paths = exported_paths(Path(path))
    for each in paths:
        require_writable(each, overwrite)
    if paths[0].suffix.lower() != ".stl":
        write_volume(volume, path, overwrite, facts)
        return paths
    # Importing VTK takes longer than most commands run.
    from sofcview.meshes.surfaces import phase_margins, watertight_surface

    margins, spacing = phase_margins(volume.labels, SURFACE_DETAIL)
    written = []
    for phase, target in zip(Phase, paths, strict=True):
        progress.part((phase + 1) / 4, 1, "Writing the surfaces")
        if margins[phase].max() > 0:
            with writing(target, overwrite) as partial:
                surface = watertight_surface(margins[phase], spacing * volume.voxel_um)
                # Its triangles already face outwards, and checking that takes most of the time.
                surface.save(partial, recompute_normals=False)
            written.append(target)
    return written


def volume_facts(prediction: "Prediction", structure: str) -> dict[str, Any]:
    choices = prediction.recipe.choices if prediction.recipe else VolumeChoices()
    top_face = "the phase map" if choices.continues_image else None
    return _header_facts(prediction) | {
        "seed": choices.seed,
        "structure": structure,
        "top_face": top_face,
    }


def save_phase_map(
    prediction: "Prediction", path: StrPath, overwrite: bool = False, image: int = 0
) -> None:
    """A label TIFF on the analysed pixels. Those that were masked have the value 64."""
    section, phases = prediction.sections[image], prediction.phase_map(image)
    facts, excluded = _header_facts(prediction), section.micrograph.excluded
    write_phase_map(phases, section.pixel_nm, path, overwrite, facts, excluded)


def _header_facts(prediction: "Prediction") -> dict[str, Any]:
    return {
        "version": __version__,
        "inputs_sha256": prediction.recipe and " ".join(i.sha256 for i in prediction.recipe.images),
        "model": _header_text(prediction.model.name),
        "brighter": prediction.stated_brighter,
        "simulated": prediction.simulated,
        "warnings": " ".join(sorted({notice.name for notice in prediction.warnings})) or None,
        "analysed_anyway": _header_text(" ".join(prediction.anyway_reasons)) or None,
        "notes": _header_text(" ".join(notice.message for notice in prediction.warnings)) or None,
    }


def _header_text(text: str) -> str:
    return " ".join(text.split()).encode("ascii", "replace").decode()
