"""What is installed, what to do about what is not, and remembering the user's answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.core.extras import how_to_get
from sofcview.core.gpu import NOT_INSTALLED
from sofcview.core.progress import SILENT, Progress
from sofcview.core.settings import Settings, settings_file
from sofcview.files.access import require_writable, writing
from sofcview.sem.materials import CGO, MATERIALS, NICKEL, Material
from sofcview.sem.nebula import cstool
from sofcview.sem.nebula.install import check_material_file, find_programs, identify, material_file


@dataclass(frozen=True)
class Finding:
    subject: str
    works: bool
    # What was found, or what is wrong and what to do next.
    detail: str


def diagnose() -> list[Finding]:
    """None of these is needed for anything but the engines `cuda` and `nebula`."""
    settings = Settings.load()

    def programs() -> str:
        return "; ".join(
            f"{each.path} (version {each.version})" for each in find_programs(settings)
        )

    names = dict.fromkeys([NICKEL.name, CGO.name, *settings.material_files])
    return [
        _try("GPU", _gpu),
        _try("Nebula", programs),
        *(_try(f"{name} material file", partial(material_file, name, settings)) for name in names),
        _try("cstool", partial(_cstool, settings)),
    ]


def configure(
    nebula: Path | None = None,
    cstool_program: Path | None = None,
    material_files: Mapping[str, Path] | None = None,
) -> None:
    """Check and remember where things are. Whatever is not given stays as it was."""
    settings = with_choices(Settings.load(), nebula, material_files or {})
    if cstool_program is not None:
        settings.cstool = str(cstool_program.absolute())
        _cstool(settings)
    save_settings(settings)


def with_choices(
    settings: Settings, nebula: Path | None, material_files: Mapping[str, Path]
) -> Settings:
    files = dict(settings.material_files)
    for name, path in material_files.items():
        known = MATERIALS.get(name.casefold())
        files[known.name if known else name] = str(check_material_file(path))
    program = settings.nebula if nebula is None else str(identify(nebula).path)
    return replace(settings, nebula=program, material_files=files)


def save_settings(settings: Settings) -> None:
    with writing(settings_file(), overwrite=True) as unfinished:
        unfinished.write_text(settings.as_json(), "utf-8")


def make_material(
    material: Material,
    optical_table: Path,
    folder: Path,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> Path:
    """Write cstool's input and, where cstool is installed, run it and remember the result.

    Gives the .mat file, or without cstool the .yaml file.
    """
    program = cstool.find_cstool(Settings.load())
    if program is not None:
        require_writable(folder / f"{material.name}.mat", overwrite)
    description = cstool.write_input(material, optical_table, folder, overwrite)
    if program is None:
        return description
    made = cstool.run_cstool(program, description, overwrite, progress.part(0, 1, "Running cstool"))
    configure(material_files={material.name: made})
    return made


def describe_made(path: Path) -> str:
    if path.suffix == ".mat":
        return f"Made {path}. Nebula will use it."
    return f"Wrote {path}. cstool was not found: run it on this file, then choose the .mat."


def _try(subject: str, look: Callable[[], object]) -> Finding:
    try:
        return Finding(subject, True, str(look()))
    except InputError as error:
        return Finding(subject, False, str(error))


def _gpu() -> str:
    # It loads Numba, which nothing else here needs.
    from sofcview.sem.backscatter import transport_gpu_problem

    problem = transport_gpu_problem()
    if problem is not None:
        advice = f" It needs an NVIDIA GPU. {how_to_get('cuda')}" * (problem == NOT_INSTALLED)
        raise InputError(f"The CPU is used, because {problem}.{advice}")
    return "CUDA works, and agrees with the CPU."


def _cstool(settings: Settings) -> Path:
    program = cstool.find_cstool(settings)
    if program is None:
        raise InputError(
            f"{settings.cstool or 'cstool'} was not found. It is needed only to make material "
            "files; get it from github.com/Nebula-simulator/cstool."
        )
    return program
