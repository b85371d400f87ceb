"""The options of `dataset`, `train` and `evaluate`. Nothing here loads NumPy."""

from argparse import ArgumentParser
from pathlib import Path

from sofcview.cli.option_types import pixel_size, real, whole_number


def add_dataset_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR")
    add("--cases", type=whole_number, required=True, metavar="N", help="how many")
    add("--first", type=whole_number, default=0, metavar="I", help="the first one's number (0)")
    add("--seed", type=whole_number, default=0, metavar="S", help="(0)")
    add("--size", type=whole_number, default=400, metavar="N", help="the side in voxels (400)")
    add("--images-only", action="store_true", help="no whole volumes, and so no descriptors")
    add("--engine", choices=("cpu", "cuda", "nebula"), default="cpu", help="(cpu)")
    where = command.add_mutually_exclusive_group().add_argument
    where("--workers", type=whole_number, metavar="N", help="cases at a time on this machine")
    where("--scheduler", metavar="ADDRESS", help="of a Dask cluster, as tcp://host:8786")
    _add_conditions(command)


def add_train_options(command: ArgumentParser) -> None:
    add = command.add_argument
    where = command.add_mutually_exclusive_group(required=True).add_argument
    where("name", nargs="?", metavar="NAME", help="under which it appears in the model list")
    where("-o", "--output", type=Path, metavar="DIR", help="a folder, in place of the list")
    add(
        "--recipe",
        choices=("adapt", "scratch", "paper"),
        default="adapt",
        help="refine the default model, make one like it from nothing, or the paper's (adapt)",
    )
    add("--effort", type=real, default=1.0, metavar="X", help="times the usual training (1)")
    add("--backbone", metavar="NAME", help="for the recipe paper: a pretrained model of timm")
    _add_conditions(command)


def add_evaluate_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("dataset", type=Path, metavar="DATASET", help="a folder made by sofcview dataset")
    add("-o", "--output", type=Path, required=True, metavar="DIR")
    add("--model", default="default", metavar="NAME", help="a listed model, or a model's folder")
    add("--cases", type=whole_number, metavar="N", help="only the first so many")
    add("--parameters-only", action="store_true", help="no descriptors; ten times quicker")


def _add_conditions(command: ArgumentParser) -> None:
    add = command.add_argument_group("conditions, which are the paper's unless given").add_argument
    add("--conditions", type=Path, metavar="FILE", help="TOML with ranges and any of the below")
    add("--pixel-nm", type=pixel_size, metavar="X", help="(50)")
    add("--kv", type=real, help="1 to 30 (5)")
    add("--electrons", type=whole_number, metavar="N", help="per pixel (1400)")
    add("--nickel", metavar="MATERIAL", help="Ni, NiO, or FORMULA:DENSITY (Ni)")
    add("--ceramic", metavar="MATERIAL", help="CGO, YSZ, or FORMULA:DENSITY (CGO)")
    add("--pores", metavar="MATERIAL", help="open, resin, or FORMULA:DENSITY (open)")
