"""The options of the commands that read or write volumes."""

import argparse
from pathlib import Path
from typing import Any

from sofcview.cli.image_arguments import add_labels, add_setups
from sofcview.cli.option_types import (
    by_phase,
    items,
    option_type,
    pixel_size,
    shape,
    voxel_size,
    whole_number,
)
from sofcview.cli.report_arguments import add_report_files
from sofcview.core.errors import InputError
from sofcview.core.lengths import parse_size_nm

_VOLUME_HELP = "a TIFF stack, a folder of slices, or an NPY, VTK, MRC or raw file"
_STRUCTURES = ("auto", "fields", "grains")


@option_type
def voxel_sides(text: str) -> float | list[float]:
    """Three sides go by name: tomographers list x first, and arrays z."""
    if "=" not in text:
        if len(items(text.lower().replace("x", ",").replace("×", ","))) == 3:
            raise InputError(f"'{text}' does not say which side is which; write x=25,y=25,z=50.")
        return parse_size_nm(text, "voxel size")
    pairs = [item.lower().partition("=") for item in items(text)]
    if sorted(axis.strip() for axis, _, _ in pairs) != ["x", "y", "z"]:
        raise InputError(f"'{text}' is not like x=25,y=25,z=50; write decimals with a point.")
    sides = {axis.strip(): parse_size_nm(side, "voxel size") for axis, _, side in pairs}
    return [sides[axis] for axis in "zyx"]


def add_volume_input(command: argparse.ArgumentParser) -> None:
    command.add_argument("volume", type=Path, metavar="VOLUME", help=_VOLUME_HELP)
    add_volume_facts(command)


def add_volume_facts(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--voxel-nm",
        type=voxel_sides,
        metavar="X",
        help="or x=A,y=B,z=C; needed unless the file holds it",
    )
    add("--shape", type=shape, metavar="Z,Y,X", help="of a raw file without a header")
    add_labels(command, "needed unless the values are 0, 127 and 255")


def _add_axis(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--axis", choices=("z", "y", "x"), default="z", help="of paths and connection (z)"
    )


def add_measure_options(command: argparse.ArgumentParser) -> None:
    add_volume_input(command)
    _add_axis(command)
    command.add_argument("--only", type=items, metavar="KEY,...", help="just these descriptors")
    command.add_argument(
        "--distributions",
        type=Path,
        metavar="FILE",
        help="write sizes, chords and two-point functions as CSV",
    )


def add_volume_choices(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--size", type=whole_number, metavar="N", help="the side in voxels")
    add("--voxel-nm", type=voxel_size, metavar="X")
    add(
        "--structure", choices=_STRUCTURES, default="auto", help="the 3D model; auto asks the image"
    )
    add("--continue-image", action="store_true", help="the top face is the first image's phase map")
    add("--quick", action="store_true", help="without the slow descriptors and the check of fit")


def add_export_options(command: argparse.ArgumentParser) -> None:
    add_volume_input(command)
    command.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help=".tif, .vti, .vtk, .raw, or .stl for a surface of each phase",
    )


class _NewSide(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        values: Any,
        name: str | None = None,
    ) -> None:
        options.sides = [*options.sides, {self.dest: values}]


class _OfSide(argparse.Action):
    """Before the first side, it holds for both."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        values: Any,
        name: str | None = None,
    ) -> None:
        own = options.sides[-1] if options.sides else vars(options)
        if self.dest in ("setups", "strokes_of"):
            values = [*(own.get(self.dest) or ()), values]
        own[self.dest] = True if self.nargs == 0 else values


def add_compare_options(command: argparse.ArgumentParser) -> None:
    command.set_defaults(sides=[])
    add = command.add_argument_group(
        "the two sides", "each option holds for the side before it, or for both if it comes first"
    ).add_argument
    add("--volume", action=_NewSide, type=Path, metavar="VOLUME", help=_VOLUME_HELP)
    add(
        "--sample",
        action=_NewSide,
        type=Path,
        nargs="+",
        metavar="IMAGE",
        help="images of one sample, or their folder",
    )
    add("--name", action=_OfSide, help="in place of the file's")
    add("--labels", action=_OfSide, type=by_phase, metavar="pore=A,nickel=B,ceramic=C")
    add("--voxel-nm", action=_OfSide, type=voxel_sides, metavar="X")
    add("--shape", action=_OfSide, type=shape, metavar="Z,Y,X")
    add("--pixel-nm", action=_OfSide, type=pixel_size, metavar="X")
    add("--brighter", action=_OfSide, choices=("ceramic", "nickel"), type=str.lower)
    add("--structure", action=_OfSide, choices=_STRUCTURES)

    def add_for_side(*names: str, action: str, **rest: Any) -> None:
        if action == "store_true":
            rest["nargs"] = 0
        add(*names, action=_OfSide, **rest)

    add_setups(add_for_side)
    add = command.add_argument
    add(
        "--round-trip",
        action="store_true",
        help="the second side is predicted from a simulated image of the first",
    )
    add(
        "--at-nm",
        type=voxel_size,
        metavar="X",
        help="the voxel size of both (the finest that both allow)",
    )
    _add_axis(command)
    add("--model", default="default", metavar="NAME")
    add("--anyway", action="store_true", help="give numbers even for an unsuitable image")
    add("--quick", action="store_true", help="without the slow descriptors")
    add("--seed", type=whole_number, default=0, metavar="S")
    add_report_files(command)
