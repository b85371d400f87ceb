"""Making Nebula's material files with cstool."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from pathlib import Path

import numpy as np

from sofcview.core.errors import InputError
from sofcview.core.progress import SILENT, Progress
from sofcview.core.settings import Settings
from sofcview.files.access import reading, require_writable, writing
from sofcview.sem.materials import CGO, NICKEL, YSZ, Material
from sofcview.sem.programs import last_line, run_program

YOU_SUPPLY = (
    "You supply cstool itself; ELSEPA's elscata on PATH, with ELSEPA_DATA set; an optical table "
    "for each material; and, for cstool's first run, a network connection or its three ENDF "
    "archives. cstool comes with the table for Ni (data/materials/elf/df_Ni.dat) but with none for "
    "CGO or YSZ. The band and phonon values that sofcview writes are typical ones, not measured "
    "for your material."
)


@dataclass(frozen=True)
class SolidState:
    """What cstool asks beyond composition. It matters mostly below 200 eV."""

    band_structure: dict[str, str]
    lattice: str
    isotropic_phonons: dict[str, str]


def _oxide(
    valence_ev: float, gap_ev: float, affinity_ev: float, lattice: str, sound: str
) -> SolidState:
    bands = {"valence": valence_ev, "band_gap": gap_ev, "affinity": affinity_ev}
    return SolidState(
        {"model": "insulator"} | {name: f"{ev} eV" for name, ev in bands.items()},
        lattice,
        {"ac_def": "10 eV", "c_s": sound},
    )


SOLID_STATES = {
    NICKEL: SolidState(
        {"model": "metal", "fermi": "9.1 eV", "work_function": "5.15 eV"},
        "0.352 nm",
        {"resistivity": "6.99e-8 ohm m", "c_s": "4010 m/s"},
    ),
    CGO: _oxide(4.5, 3.2, 3.3, "0.545 nm", "4500 m/s"),
    YSZ: _oxide(5.0, 5.8, 2.5, "0.514 nm", "4900 m/s"),
}


def find_cstool(settings: Settings) -> Path | None:
    found = shutil.which(settings.cstool or "cstool")
    return Path(found).absolute() if found else None


def write_input(material: Material, optical_table: Path, folder: Path, overwrite: bool) -> Path:
    """Write `<name>.yaml`. JSON is a form of YAML, and quotes any path safely."""
    if material not in SOLID_STATES:
        known = ", ".join(each.name for each in SOLID_STATES)
        raise InputError(f"cstool's input can be written for {known}, not {material.name}.")
    _check_optical_table(optical_table)
    state = SOLID_STATES[material]
    # cstool counts atoms in whole numbers.
    atoms = [Fraction(each.atoms).limit_denominator(500) for each in material.constituents]
    whole = lcm(*(count.denominator for count in atoms))
    description = {
        "name": material.name,
        "density": f"{material.density_g_cm3} g/cm**3",
        "elements": {
            each.symbol: {
                "count": int(count * whole),
                "Z": each.atomic_number,
                "M": f"{each.molar_mass_g} g/mol",
            }
            for each, count in zip(material.constituents, atoms, strict=True)
        },
        "band_structure": state.band_structure,
        "optical": {"df_file": str(optical_table.absolute())},
        "phonon": {"lattice": state.lattice, "isotropic": state.isotropic_phonons},
    }
    with writing(path := folder / f"{material.name}.yaml", overwrite) as partial:
        partial.write_text(json.dumps(description, indent=2, ensure_ascii=False), "utf-8")
    return path


def run_cstool(
    cstool: Path, description: Path, overwrite: bool, progress: Progress = SILENT
) -> Path:
    """Gives the .mat file, beside the description. It takes some minutes."""
    result = description.with_suffix(".mat")
    require_writable(result, overwrite)
    # cstool leaves half a file behind when it fails, so it works in a folder of its own.
    with tempfile.TemporaryDirectory(prefix=".cstool-", dir=description.parent) as name:
        output, log = Path(name, "output"), Path(name, "log")

        def watch() -> None:
            progress.update(min(output.read_bytes().count(b"# Computing") / 8, 0.95))

        status = run_program([cstool, description.absolute()], output, log, watch)
        made = next(Path(name).glob("*.mat"), None)
        if status != 0 or made is None:
            cause = last_line(log.read_text("utf-8", "replace"))
            raise InputError(f"cstool failed on {description}: {cause}\n{YOU_SUPPLY}")
        made.replace(result)
    return result


def _check_optical_table(path: Path) -> None:
    """As strictly as cstool, which would fail only after minutes, or drop the last row."""
    with reading(path):
        try:
            first, _, rest = path.read_text("latin-1").partition("\n")
            shells, table = np.array(first.split(), float), np.loadtxt(rest.split("\n"), ndmin=2)
            energies_ev, losses = table[:-1].T
            has_ends = len(table) > 2 and shells[-1] == table[-1, 0] == -1
        except (ValueError, IndexError):
            has_ends = False
        if not has_ends:
            raise InputError(
                "this is not an optical table for cstool: shell energies and -1 on the first "
                "line, then eV and Im(-1/ε) on each, and '-1 -1' on the last. It takes plain "
                "ASCII, with spaces between the numbers and points in them."
            )
        if not (energies_ev[0] > 0 and np.diff(energies_ev).min() >= 0 and losses.min() >= 0):
            raise InputError("its energies must rise from above 0, and no loss can be negative.")
