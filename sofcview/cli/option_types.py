"""Turning an option's text into its value, with a message that says what is wrong."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sofcview.core.errors import InputError
from sofcview.core.lengths import parse_size_nm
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


@option_type
def named_file(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not path:
        raise InputError(f"'{text}' is not like Ni=nickel.mat.")
    return name.strip(), Path(path).expanduser()


real = option_type(parse_number)
pixel_size = option_type(parse_size_nm)
voxel_size = option_type(lambda text: parse_size_nm(text, "voxel size"))
