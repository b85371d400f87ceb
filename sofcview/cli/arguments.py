"""The commands and their options. Nothing here loads NumPy, so `--help` answers at once."""

import argparse
from pathlib import Path
from typing import NoReturn

from sofcview.cli.image_arguments import (
    add_batch_options,
    add_info_options,
    add_prediction_options,
    add_profile_options,
)
from sofcview.cli.model_arguments import (
    add_dataset_options,
    add_evaluate_options,
    add_train_options,
)
from sofcview.cli.option_types import (
    by_phase,
    named_file,
    numbers,
    patch,
    real,
    shape,
    voxel_size,
    whole_number,
)
from sofcview.cli.report_arguments import add_report_options
from sofcview.cli.topology_arguments import add_study_options, add_topology_options
from sofcview.cli.volume_arguments import (
    add_compare_options,
    add_export_options,
    add_measure_options,
    add_volume_choices,
    add_volume_facts,
    add_volume_input,
)
from sofcview.core.version import __version__


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _add_conditions(command: argparse._ActionsContainer) -> None:
    add = command.add_argument
    add("--kv", type=real, default=5.0, help="1 to 30 (5)")
    add("--spot-nm", type=real, default=0.0, metavar="X", help="full width at half maximum (0)")
    add(
        "--detector-degrees",
        type=numbers(2),
        default=(0, 90),
        metavar="A,B",
        help="from the beam (0,90)",
    )
    add("--threshold-ev", type=real, default=50.0, metavar="E", help="of the detector (50)")
    add("--nickel", default="Ni", metavar="MATERIAL", help="Ni, NiO, or FORMULA:DENSITY (Ni)")
    add("--ceramic", default="CGO", metavar="MATERIAL", help="CGO, YSZ, or FORMULA:DENSITY (CGO)")
    add(
        "--pores", default="open", metavar="MATERIAL", help="open, resin, or FORMULA:DENSITY (open)"
    )


def _add_exposure(command: argparse._ActionsContainer) -> None:
    command.add_argument(
        "--electrons", type=whole_number, default=1400, metavar="N", help="per pixel (1400)"
    )
    _add_conditions(command)


def _add_nebula_choices(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--nebula", type=Path, metavar="PROGRAM", help="nebula_gpu or nebula_cpu_mt")
    add(
        "--mat",
        type=named_file,
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="Nebula's file for a material; give it for each",
    )


def _add_output(command: argparse.ArgumentParser, metavar: str) -> None:
    command.add_argument("-o", "--output", type=Path, required=True, metavar=metavar)
    command.add_argument("--seed", type=whole_number, default=0, metavar="S")


def command_parser() -> tuple[Parser, list[str]]:
    """The parser, and the names of its commands."""
    parser = Parser(
        prog="sofcview",
        usage="sofcview [FILE...] [--sample]\n       sofcview COMMAND ...",
        description="The 3D microstructure of a fuel-cell anode from one SEM image, and the "
        "topology of STEM images. Without a command, opens the window on the given files, or with "
        "--sample on a simulated image.",
    )
    parser.add_argument("--version", action="version", version=f"sofcview {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="sofcview")

    def add_command(name: str, summary: str, writes: bool = True) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{name}: {summary}.")
        command.add_argument("--json", action="store_true", help="print one JSON document")
        if writes:
            command.add_argument("--overwrite", action="store_true", help="replace existing files")
        return command

    add_info_options(add_command("info", "a file's size and pixel size", writes=False))
    add_prediction_options(add_command("predict", "each image's parameters and phase fractions"))

    add_profile_options(
        add_command("profile", "fractions, sizes and TPB against distance from a line")
    )

    command = add_command("reconstruct", "a volume, descriptors and a report for one sample")
    add_prediction_options(command)
    _add_output(command, "DIR")
    add_volume_choices(command)

    add_batch_options(add_command("batch", "all the images of a project, into a table"))

    add_report_options(add_command("report", "a project's reports, tables and figures"))

    command = add_command("generate", "a realisation of the stochastic model")
    _add_output(command, "FILE")
    add = command.add_argument
    add("--fractions", type=by_phase, required=True, metavar="pore=A,nickel=B")
    add("--p", type=numbers(4), required=True, metavar="P1,P2,P3,P4", help="P1 and P3 per µm")
    add("--size", type=shape, default=[400], metavar="N", help="one side, or Z,Y,X (400)")
    add("--voxel-nm", type=voxel_size, default=50.0, metavar="X", help="(50)")

    add_measure_options(add_command("measure", "the descriptors of a labelled volume"))
    add_export_options(add_command("export", "a volume as STL surfaces, VTK, raw or TIFF"))

    command = add_command("compare", "two volumes or samples, and how they differ")
    add_compare_options(command)
    _add_exposure(command.add_argument_group("the microscope of --round-trip"))

    command = add_command("simulate", "a backscatter image of a volume's top face")
    add_volume_input(command)
    _add_output(command, "FILE")
    add = command.add_argument
    engines = ("auto", "cpu", "cuda", "nebula")
    add("--engine", choices=engines, default="auto", help="auto is cuda where it works, else cpu")
    _add_exposure(command)
    _add_nebula_choices(command)

    command = add_command(
        "dose", "the electrons per pixel that give an image's noise", writes=False
    )
    add = command.add_argument
    add("image", type=Path, metavar="IMAGE")
    where = command.add_mutually_exclusive_group(required=True)
    where.add_argument("--patch", type=patch, metavar="X,Y,W,H", help="pixels inside one grain")
    where.add_argument("--volume", type=Path, help="the segmented volume whose top face it shows")
    add("--phase", choices=("ceramic", "nickel"), default="ceramic", help="of the patch (ceramic)")
    add("--black-level", type=real, metavar="GREY", help="read from the pores unless given")
    add_volume_facts(command)
    _add_conditions(command)

    add_topology_options(add_command("topology", "the persistence features of STEM images"))
    add_study_options(add_command("study", "which features tell synthesis conditions apart"))

    add_dataset_options(add_command("dataset", "simulated cases with known answers"))
    add_train_options(add_command("train", "a model for your microscope and materials"))
    add_evaluate_options(add_command("evaluate", "a model's errors on a data set"))
    add_command("models", "the models that --model knows by name", writes=False)

    add_command(
        "selftest",
        "open, predict, render and compute a diagram, to check an installation",
        writes=False,
    )
    add_command("doctor", "what was found of the GPU, Nebula and cstool", writes=False)

    command = add_command("configure", "remember where Nebula and its files are", writes=False)
    _add_nebula_choices(command)
    command.add_argument("--cstool", type=Path, metavar="PROGRAM")
    command.add_argument("--reset", action="store_true", help="first forget all earlier choices")

    add = add_command("material", "a material file for Nebula, by way of cstool").add_argument
    add("name", metavar="NAME", help="Ni, CGO or YSZ")
    add("--optical", type=Path, required=True, metavar="FILE", help="its table of Im(-1/eps)")
    add("-o", "--output", type=Path, required=True, metavar="DIR")
    return parser, list(commands.choices)


def window_parser() -> Parser:
    parser = Parser(prog="sofcview")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--sample", action="store_true")
    return parser
