"""The options of `topology` and `study`. Nothing here loads NumPy."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from sofcview.cli.image_arguments import add_reading_options
from sofcview.cli.option_types import items, numbers, patch, real, whole_number
from sofcview.cli.report_arguments import add_report_formats


def add_topology_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("images", nargs="+", type=Path, metavar="IMAGE")
    add(
        "--phase", choices=("dark", "bright", "both"), type=str.lower, default="dark", help="(dark)"
    )
    add("--pairs", action="store_true", help="also give the finite pairs")
    add("--crop", type=patch, metavar="X,Y,W,H", help="analyse only these pixels")
    add("--mask", type=Path, metavar="FILE", help="an image that is white over debris")
    add("-o", "--output", type=Path, metavar="DIR", help="write tables, figures and reports here")
    add_report_formats(command)
    _add_settings(command)


def add_study_options(command: ArgumentParser) -> None:
    add = command.add_argument
    source = command.add_mutually_exclusive_group(required=True).add_argument
    source(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="of images, or of a subfolder for each condition",
    )
    source("--sample", action="store_true", help="the simulated sample study")
    add("-o", "--output", type=Path, required=True, metavar="DIR")
    add("--phase", choices=("dark", "bright"), type=str.lower, default="dark", help="(dark)")
    add("--conditions", type=Path, metavar="FILE", help="CSV or XLSX; else looked for in FOLDER")
    add("--classify", type=items, metavar="NAME,...", help="the forest's conditions (all)")
    add("--classify-only", action="append", metavar="NAME", help="the same, a name at a time")
    add(
        "--image",
        nargs=2,
        action="append",
        default=[],
        metavar=("FILE", "JSON"),
        help="one image's own setup and crop, in place of the options for reading",
    )
    add("--leave-out", type=Path, action="append", default=[], metavar="FILE")
    add("--colour-by", metavar="COLUMN", help="a column of the conditions sheet")
    scales = command.add_mutually_exclusive_group().add_argument
    scales("--refit", action="store_true", help="measure the frozen feature size afresh")
    scales(
        "--frozen",
        type=_frozen_sizes,
        metavar="dark=A,bright=B,pixel=C",
        help="the feature sizes and the pixel size of an earlier run, in nm",
    )
    add("--seed", type=whole_number, default=0, metavar="S", help="of the forest (0)")
    add_report_formats(command)
    _add_settings(command)


def _frozen_sizes(text: str) -> dict[str, float]:
    parts = (item.partition("=") for item in items(text))
    sizes = {key.strip().lower(): real(size) for key, _, size in parts}
    if sizes.keys() - {"pixel"} != {"dark", "bright"} or min(sizes.values()) <= 0:
        raise ArgumentTypeError(f"'{text}' is not like dark=5.1,bright=5.3,pixel=0.4")
    return sizes


def _add_settings(command: ArgumentParser) -> None:
    add = command.add_argument
    add_reading_options(command, "without one, lengths are in pixels")
    add("--binary", action="store_true", help="take two-level images as they are")
    add("--preset", choices=("default", "paper"), default="default", help="paper: literal counts")
    add("--engine", choices=("builtin", "cripser", "homcloud"), type=str.lower, default="builtin")

    add = command.add_argument_group(
        "preparation, which follows each image unless set"
    ).add_argument
    add(
        "--denoise", type=real, default=1.0, metavar="F", help="times the usual blur; 0 is none (1)"
    )
    add("--background", type=real, metavar="PIXELS", help="σ of the background; 0 keeps it")
    add("--threshold", type=real, default=0.0, metavar="T", help="shift, from -1 to 1 (0)")

    add = command.add_argument_group("scales in nm, which follow the feature size").add_argument
    add("--feature-size", type=real, metavar="X", help="(the images' median half-period)")
    add("--scale", type=real, metavar="X", help="parts small arcs from large (3/4 of it)")
    add("--floor", type=real, metavar="X", help="arcs must live longer than this (1/4 of it)")
    add("--sigma", type=real, metavar="X", help="of the persistence image (1/6 of it)")
    add("--weight", type=numbers(2), metavar="C,P", help="of arctan(C lifetime^P)")
    add("--range0", type=numbers(2), metavar="A,B", help="of the zeroth, as --range0=-12,6")
    add("--range1", type=numbers(2), metavar="A,B", help="of the first, as --range1=-6,12")
