"""The commands and their options. Nothing here loads NumPy, so `--help` answers at once."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from sofcview.core.errors import InputError
from sofcview.core.lengths import parse_size_nm
from sofcview.core.phases import Phase, phase_named
from sofcview.core.version import __version__

Parsed = TypeVar("Parsed")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _option_type(parse: Callable[[str], Parsed]) -> Callable[[str], Parsed]:
    """argparse would replace our message with 'invalid value'."""

    def parse_or_explain(text: str) -> Parsed:
        try:
            return parse(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_or_explain


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"'{text}' is not a number; write decimals with a point.") from None


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.replace(";", ",").split(",") if item.strip()]


@_option_type
def _by_phase(text: str) -> dict[Phase, float]:
    pairs = [item.partition("=") for item in _items(text)]
    if not pairs or not all(equals for _, equals, _ in pairs):
        raise InputError(f"'{text}' is not like pore=A,nickel=B; write decimals with a point.")
    values = {phase_named(name): _number(value) for name, _, value in pairs}
    if len(values) < len(pairs):
        raise InputError(f"'{text}' names a phase twice.")
    return values


def _numbers(count: int) -> Callable[[str], list[float]]:
    def parse(text: str) -> list[float]:
        if len(_items(text)) != count:
            raise InputError(f"'{text}' is not {count} numbers separated by commas.")
        return [_number(item) for item in _items(text)]

    return _option_type(parse)


@_option_type
def _whole_number(text: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", text):
        raise InputError(f"'{text}' is not a whole number of 0 or more.")
    return int(text)


@_option_type
def _shape(text: str) -> list[int]:
    sides = [_whole_number(side) for side in re.split("[,x×]", text)]
    if len(sides) not in (1, 3):
        raise InputError(f"'{text}' is neither one side nor Z,Y,X.")
    return sides


_pixel_size = _option_type(parse_size_nm)
_voxel_size = _option_type(lambda text: parse_size_nm(text, "voxel size"))


def _add_prediction_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("images", nargs="+", type=Path, metavar="IMAGE")
    add("--pixel-nm", type=_pixel_size, metavar="X", help="needed unless the file holds it")
    add("--brighter", choices=("ceramic", "nickel"), type=str.lower, help="the brighter solid")
    add("--model", default="default", metavar="NAME", help="a shipped model, or a model's folder")
    add("--phase-maps", type=Path, metavar="DIR", help="write DIR/<stem>.tif for each image")
    add("--anyway", action="store_true", help="give numbers even for an unsuitable image")
    _add_labels(command, "the images are already segmented, with these values")


def _add_labels(command: argparse.ArgumentParser, meaning: str) -> None:
    command.add_argument(
        "--labels", type=_by_phase, metavar="pore=A,nickel=B,ceramic=C", help=meaning
    )


def _add_volume_input(command: argparse.ArgumentParser) -> None:
    command.add_argument("volume", type=Path, metavar="VOLUME", help="a TIFF stack or NPY file")
    command.add_argument(
        "--voxel-nm", type=_voxel_size, metavar="X", help="needed unless the file holds it"
    )
    _add_labels(command, "needed unless the values are 0, 127 and 255")


def _add_output(command: argparse.ArgumentParser, metavar: str) -> None:
    command.add_argument("-o", "--output", type=Path, required=True, metavar=metavar)
    command.add_argument("--seed", type=_whole_number, default=0, metavar="S")


def command_parser() -> tuple[Parser, list[str]]:
    """The parser, and the names of its commands."""
    parser = Parser(
        prog="sofcview",
        usage="sofcview [FILE...] [--sample]\n       sofcview COMMAND ...",
        description="The 3D microstructure of a fuel-cell anode from one SEM image. Without a "
        "command, opens the window on the given files, or with --sample on a simulated image.",
    )
    parser.add_argument("--version", action="version", version=f"sofcview {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="sofcview")

    def add_command(name: str, summary: str, writes: bool = True) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{name}: {summary}.")
        command.add_argument("--json", action="store_true", help="print one JSON document")
        if writes:
            command.add_argument("--overwrite", action="store_true", help="replace existing files")
        return command

    add_command("info", "a file's size and pixel size", writes=False).add_argument(
        "file", type=Path
    )

    _add_prediction_options(add_command("predict", "each image's parameters and phase fractions"))

    command = add_command("reconstruct", "a volume, descriptors and a report for one sample")
    _add_prediction_options(command)
    _add_output(command, "DIR")
    command.add_argument("--size", type=_whole_number, metavar="N", help="the side in voxels")
    command.add_argument("--voxel-nm", type=_voxel_size, metavar="X")

    command = add_command("generate", "a realisation of the stochastic model")
    _add_output(command, "FILE")
    add = command.add_argument
    add("--fractions", type=_by_phase, required=True, metavar="pore=A,nickel=B")
    add("--p", type=_numbers(4), required=True, metavar="P1,P2,P3,P4", help="P1 and P3 per µm")
    add("--size", type=_shape, default=[400], metavar="N", help="one side, or Z,Y,X (400)")
    add("--voxel-nm", type=_voxel_size, default=50.0, metavar="X", help="(50)")

    command = add_command("measure", "the descriptors of a labelled volume", writes=False)
    _add_volume_input(command)
    command.add_argument("--axis", choices=("z", "y", "x"), default="z", help="of tortuosity (z)")
    command.add_argument("--only", type=_items, metavar="KEY,...", help="just these descriptors")

    command = add_command("simulate", "a backscatter image of a volume's top face")
    _add_volume_input(command)
    _add_output(command, "FILE")
    add = command.add_argument
    add("--kv", type=_option_type(_number), default=5.0, help="1 to 30 (5)")
    add("--electrons", type=_whole_number, default=1400, metavar="N", help="per pixel (1400)")
    add("--engine", choices=("cpu",), default="cpu")
    add("--ceramic", choices=("cgo", "ysz"), type=str.lower, default="cgo", help="(cgo)")
    add("--pores", choices=("open", "resin"), type=str.lower, default="open", help="(open)")
    return parser, list(commands.choices)


def window_parser() -> Parser:
    parser = Parser(prog="sofcview")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--sample", action="store_true")
    return parser
