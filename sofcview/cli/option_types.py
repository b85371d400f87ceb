"""Turning an option's text into its value, with a message that says what is wrong."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sofcview.core.errors import InputError
from sofcview.core.image_setup import BrushStroke, Polygon
from sofcview.core.lengths import parse_length_nm, parse_size_nm
from sofcview.core.phases import Phase, phase_named

Parsed = TypeVar("Parsed")


def option_type(parse: Callable[[str], Parsed]) -> Callable[[str], Parsed]:
    """argparse would replace our message with 'invalid value'."""

    def parse_or_explain(text: str) -> Parsed:
        try:
            return parse(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_or_explain


def parse_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"'{text}' is not a number; write decimals with a point.") from None


def items(text: str) -> list[str]:
    return [item.strip() for item in text.replace(";", ",").split(",") if item.strip()]


@option_type
def by_phase(text: str) -> dict[Phase, float]:
    pairs = [item.partition("=") for item in items(text)]
    if not pairs or not all(equals for _, equals, _ in pairs):
        raise InputError(f"'{text}' is not like pore=A,nickel=B; write decimals with a point.")
    values = {phase_named(name): parse_number(value) for name, _, value in pairs}
    if len(values) < len(pairs):
        raise InputError(f"'{text}' names a phase twice.")
    return values


def numbers(count: int) -> Callable[[str], list[float]]:
    def parse(text: str) -> list[float]:
        if len(items(text)) != count:
            raise InputError(f"'{text}' is not {count} numbers separated by commas.")
        return [parse_number(item) for item in items(text)]

    return option_type(parse)


@option_type
def whole_number(text: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", text):
        raise InputError(f"'{text}' is not a whole number of 0 or more.")
    return int(text)


@option_type
def shape(text: str) -> list[int]:
    sides = [whole_number(side) for side in re.split("[,x×]", text)]
    if len(sides) not in (1, 3):
        raise InputError(f"'{text}' is neither one side nor Z,Y,X.")
    return sides


@option_type
def patch(text: str) -> tuple[int, ...]:
    if len(items(text)) != 4:
        raise InputError(f"'{text}' is not left,top,width,height in pixels.")
    return tuple(map(whole_number, items(text)))


def parse_points(text: str) -> Polygon:
    values = [parse_number(value) for value in re.split(r"[,;\s]+", text.strip())]
    if len(values) % 2:
        raise InputError(f"'{text}' is not a list of points like X1,Y1,X2,Y2.")
    return tuple(zip(values[::2], values[1::2], strict=True))


@option_type
def scale_bar(text: str) -> tuple[float, float]:
    pixels, equals, length = text.partition("=")
    if not equals:
        raise InputError(
            f"'{text}' is not like 153=2um, the bar's length in pixels and as labelled."
        )
    return parse_number(pixels.lower().strip().removesuffix("px")), parse_length_nm(length)


@option_type
def stroke(text: str) -> BrushStroke:
    if text.count(":") != 2:
        raise InputError(f"'{text}' is not like nickel:3:10,20,40,25 (phase, radius, points).")
    phase, radius, path = text.split(":")
    return BrushStroke(phase, parse_points(path), parse_number(radius))


@option_type
def named_file(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not path:
        raise InputError(f"'{text}' is not like Ni=nickel.mat.")
    return name.strip(), Path(path).expanduser()


real = option_type(parse_number)
degrees = option_type(lambda text: parse_number(text.strip().removesuffix("°")))
points = option_type(parse_points)
length_um = option_type(lambda text: parse_length_nm(text, bare_unit="µm") / 1000)
pixel_size = option_type(parse_size_nm)
voxel_size = option_type(lambda text: parse_size_nm(text, "voxel size"))
