"""The command line that repeats a result."""

import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import fields
from itertools import takewhile
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.core.image_setup import ImageSetup
from sofcview.files.model_folders import DEFAULT_MODEL
from sofcview.projects.library import Labels
from sofcview.projects.recipe import ImageInput, Recipe


def command_line(arguments: Sequence[object]) -> str:
    """Quoted for a POSIX shell or, on Windows, for PowerShell."""
    words = ["sofcview", *map(str, arguments)]
    return " ".join(map(_for_powershell, words)) if os.name == "nt" else shlex.join(words)


def printed_command(arguments: Sequence[object]) -> str:
    """For a report, which others read: it runs in its files' folder, and names none above that."""
    words = [str(word) for word in arguments]
    paths = {word: Path(word) for word in words if Path(word).is_absolute()}
    levels = zip(*(path.parent.parts for path in paths.values()), strict=False)
    shared = len([*takewhile(lambda names: len(set(names)) == 1, levels)])
    local = {}
    for word, path in paths.items():
        hidden = max(shared, 1, len(Path.home().parts) * (Path.home() in path.parents))
        short = str(Path(*path.parts[hidden:]))
        # A name that starts with a minus would be taken for an option.
        local[word] = "./" * short.startswith("-") + short
    return command_line([local.get(word, word) for word in words])


def _for_powershell(word: str) -> str:
    if word.replace("-", "").isalnum():
        return word
    # It takes curly quotes for straight ones.
    return "'" + "".join(letter * 2 if letter in "'‘’‚‛" else letter for letter in word) + "'"


def reconstruct_arguments(recipe: Recipe, brighter: str | None) -> list[str]:
    choices = recipe.choices
    return [
        "reconstruct",
        *sample_arguments(recipe, brighter),
        *["--continue-image"] * choices.continues_image,
        *option("size", choices.side_voxels),
        *option("voxel-nm", choices.voxel_nm),
        *option("seed", choices.seed or None),
        *model_option(recipe.model),
        *["--anyway"] * recipe.anyway,
        *("-o", "result"),
    ]


def model_option(model: str) -> list[str]:
    return option("model", None if model == DEFAULT_MODEL else model)


def sample_arguments(recipe: Recipe, brighter: str | None, as_json: bool = False) -> list[str]:
    """The images and what was said of them. `as_json` gives even a plain setup as JSON."""
    setups = [image.setup for image in recipe.images]
    is_shared = all(each == setups[0] for each in setups) and not (
        len(setups) > 1 and setups[0].strokes
    )
    if is_shared and not as_json:
        own = setup_arguments(setups[0])
    else:
        own = [word for each in setups for word in option("setup", _json(each))] * any(
            s != ImageSetup() for s in setups
        )
    for image in recipe.painted:
        own += ["--strokes-of", _path(image), _json(image.setup)]
    return [
        *map(_path, recipe.images),
        *own,
        *["--own-strokes"] * (not recipe.shares_strokes),
        *option("brighter", brighter),
        *labels_arguments(recipe.labels),
        *option("structure", recipe.choices.structure and recipe.choices.structure.value),
    ]


def setup_arguments(setup: ImageSetup) -> list[str]:
    words = [
        *option("frame", setup.frame),
        *option("pixel-nm", setup.pixel_nm),
        *option("pixel-height-nm", setup.pixel_height_nm),
        *option("scale-bar", setup.scale_bar and "{!r}={!r}nm".format(*setup.scale_bar)),
        *option("tilt", setup.tilt_degrees),
        *option("crop", setup.crop and numbers(setup.crop)),
        *option("polygon", setup.polygon and _points(setup.polygon)),
        *["--keep-marks"] * setup.keep_marks,
    ]
    for mask in setup.masks:
        words += option("mask", _points(mask))
    for phase, points, radius in setup.strokes:
        words += option("stroke", f"{phase}:{radius!r}:{_points(points)}")
    return words


def labels_arguments(labels: Labels | None) -> list[str]:
    return option(
        "labels", labels and ",".join(f"{phase}={numbers([value])}" for phase, value in labels)
    )


def option(name: str, value: object) -> list[str]:
    if value is None:
        return []
    text = numbers([value]) if isinstance(value, float) else str(value)
    # A value that starts with a minus would be taken for an option.
    return [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]


def numbers(values: Sequence[float]) -> str:
    """With every digit, so that the result is the same."""
    return ",".join(repr(float(value)).removesuffix(".0") for value in values)


def _points(points: Sequence[tuple[float, float]]) -> str:
    return numbers([value for point in points for value in point])


def _json(setup: ImageSetup) -> str:
    given = {
        f.name: getattr(setup, f.name) for f in fields(setup) if getattr(setup, f.name) != f.default
    }
    return json.dumps(given, separators=(",", ":"))


def _path(image: ImageInput) -> str:
    if image.path is None:
        raise InputError(f"{image.name} is no file yet. Save it in Simulate, and open that file.")
    return image.path
