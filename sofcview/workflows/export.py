"""A volume in the forms that simulation programs read."""

from pathlib import Path
from typing import Any

from sofcview.core.errors import InputError
from sofcview.core.phases import Phase
from sofcview.core.progress import SILENT, Progress
from sofcview.core.volume import Volume
from sofcview.files.access import StrPath, require_writable, writing
from sofcview.files.volumes import VOLUME_SUFFIXES, write_volume

# Samples along the longest side. It gives about 10 million triangles a phase, or 500 MB.
SURFACE_DETAIL = 320


def exported_paths(path: Path) -> list[Path]:
    """The files that exporting to `path` writes."""
    suffix = path.suffix.lower()
    if suffix == ".stl":
        return [path.with_stem(f"{path.stem}_{phase.key}") for phase in Phase]
    if suffix not in VOLUME_SUFFIXES:
        raise InputError(f"{path}: volumes are written as {', '.join(VOLUME_SUFFIXES)} or .stl.")
    return [path, path.with_suffix(".mhd")] if suffix == ".raw" else [path]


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
                watertight_surface(margins[phase], spacing * volume.voxel_um).save(partial)
            written.append(target)
    return written
