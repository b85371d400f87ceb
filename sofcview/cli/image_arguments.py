"""The options of the commands that read anode images."""

import argparse
from pathlib import Path

from sofcview.cli.option_types import by_phase, pixel_size


def add_prediction_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("images", nargs="+", type=Path, metavar="IMAGE")
    add("--pixel-nm", type=pixel_size, metavar="X", help="needed unless the file holds it")
    add("--brighter", choices=("ceramic", "nickel"), type=str.lower, help="the brighter solid")
    add("--model", default="default", metavar="NAME", help="a listed model, or a model's folder")
    add("--phase-maps", type=Path, metavar="DIR", help="write DIR/<stem>.tif for each image")
    add("--anyway", action="store_true", help="give numbers even for an unsuitable image")
    add_labels(command, "the images are already segmented, with these values")


def add_labels(command: argparse.ArgumentParser, meaning: str) -> None:
    command.add_argument(
        "--labels", type=by_phase, metavar="pore=A,nickel=B,ceramic=C", help=meaning
    )


def add_info_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path)
