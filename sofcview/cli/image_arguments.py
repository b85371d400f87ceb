"""The options of the commands that read images."""

import argparse
import json
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from sofcview.cli.option_types import (
    by_phase,
    degrees,
    length_um,
    option_type,
    patch,
    pixel_size,
    points,
    scale_bar,
    stroke,
    whole_number,
)
from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup


def add_prediction_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("images", nargs="+", type=Path, metavar="IMAGE")
    add("--brighter", choices=("ceramic", "nickel"), type=str.lower, help="the brighter solid")
    add("--model", default="default", metavar="NAME", help="a listed model, or a model's folder")
    add("--phase-maps", type=Path, metavar="DIR", help="write DIR/<stem>.tif for each image")
    add("--anyway", action="store_true", help="give numbers even for an unsuitable image")
    add_labels(command, "the images are already segmented, with these values")
    add_reading_options(command, "needed unless the file holds it")
    add_region_options(command)
    add_setups(command.add_argument_group("where the images differ").add_argument)
    add(
        "--stroke",
        dest="strokes",
        type=stroke,
        action="append",
        metavar="PHASE:RADIUS:X,Y,...",
        help="paint this on the first image, to correct all their phase maps; give it for each",
    )


def add_setups(add: Callable[..., object]) -> None:
    add(
        "--setup",
        dest="setups",
        type=image_setup,
        action="append",
        metavar="JSON",
        help="one for each image, in place of the options above",
    )
    add(
        "--strokes-of",
        nargs=2,
        action="append",
        metavar=("IMAGE", "JSON"),
        help="an image that only lends its strokes, with its setup",
    )
    add("--own-strokes", action="store_true", help="each image's strokes correct it alone")


@option_type
def image_setup(text: str) -> ImageSetup:
    try:
        return ImageSetup(**json.loads(text))
    except (TypeError, json.JSONDecodeError) as error:
        raise InputError(
            f"'{text}' is not a setup, such as {{\"pixel_nm\": 25}} ({error})."
        ) from None


def painting_options(options: argparse.Namespace) -> dict[str, Any]:
    try:
        painted = [(Path(path), image_setup(text)) for path, text in options.strokes_of or ()]
    except argparse.ArgumentTypeError as error:
        raise InputError(str(error)) from None
    return {"painted": painted, "share_strokes": not options.own_strokes}


def add_labels(command: argparse.ArgumentParser, meaning: str) -> None:
    command.add_argument(
        "--labels", type=by_phase, metavar="pore=A,nickel=B,ceramic=C", help=meaning
    )


def add_info_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path)
    add_reading_options(command, "in place of the file's own")
    add_region_options(command)


def add_batch_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .sofc file, which is made if need be")
    add("images", nargs="*", type=Path, metavar="IMAGE", help="to add; each folder is a sample")
    add(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help=".csv, .xlsx, .pdf or .html",
    )
    add(
        "--level",
        choices=("section", "quick", "whole"),
        default="section",
        help="of each image: no volume, its quick descriptors, or all (section)",
    )
    add("--pool", action="store_true", help="also one whole result for each sample")
    add("--brighter", choices=("ceramic", "nickel"), type=str.lower, help="the brighter solid")
    add("--model", metavar="NAME", help="a listed model, or a model's folder")
    add("--anyway", action="store_true", help="give numbers even for an unsuitable image")
    add("--workers", type=whole_number, metavar="N", help="images at a time")
    add("--scheduler", metavar="ADDRESS", help="of Dask, whose workers see the same files")
    add_labels(command, "the images are already segmented, with these values")
    add_reading_options(command, "needed unless the files or the project hold it")
    add_region_options(command)


def add_profile_options(command: argparse.ArgumentParser) -> None:
    add_prediction_options(command)
    add = command.add_argument
    add(
        "--line",
        dest="profile_line",
        type=points,
        required=True,
        metavar="X1,Y1,X2,Y2",
        help="distances are from this line, such as the electrolyte's edge",
    )
    add("--band-um", type=length_um, metavar="X", help="the width of the bands (two grains)")
    add("-o", "--output", type=Path, action="append", metavar="FILE", help=".csv, .png or .svg")


def add_reading_options(command: argparse.ArgumentParser, pixel_size_help: str) -> None:
    add = command.add_argument_group("reading and calibrating").add_argument
    add("--frame", "--detector", metavar="N|NAME", help="which of the file's pictures, from 1")
    add("--pixel-nm", type=pixel_size, metavar="X", help=pixel_size_help)
    add("--pixel-height-nm", type=pixel_size, metavar="X", help="if it differs from the width")
    add("--scale-bar", type=scale_bar, metavar="PIXELS=LENGTH", help="as 153=2um, for --pixel-nm")
    add(
        "--tilt",
        dest="tilt_degrees",
        type=degrees,
        metavar="DEGREES",
        help="between the beam and a FIB section's face, such as 52; 0 if not foreshortened",
    )
    add("--keep-marks", action="store_true", help="keep what looks like a burnt-in scale bar")


def add_region_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("regions, in the file's pixels from the top left").add_argument
    add("--crop", type=patch, metavar="X,Y,W,H", help="analyse this, instead of all above the bar")
    add("--polygon", type=points, metavar="X,Y,...", help="analyse only what lies inside")
    add(
        "--mask",
        dest="masks",
        type=points,
        action="append",
        metavar="X,Y,...",
        help="leave out this polygon; give it for each",
    )


def setup_from(options: argparse.Namespace) -> ImageSetup:
    given = {each.name: getattr(options, each.name, None) for each in fields(ImageSetup)}
    return ImageSetup(**{name: value for name, value in given.items() if value is not None})
