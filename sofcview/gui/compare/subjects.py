"""What can stand on either side of a comparison."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.files.access import reading
from sofcview.files.checksums import sha256_of
from sofcview.files.folders import images_in
from sofcview.files.model_folders import model_checksum
from sofcview.files.volumes import read_volume
from sofcview.gui.simulate.controls import ModelChoice
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.projects import commands
from sofcview.projects.bench import Bench, images_in_memory
from sofcview.projects.library import Entry, VolumeFile
from sofcview.projects.provenance import lenders, recipe_of
from sofcview.workflows.compare import round_trip
from sofcview.workflows.predict import predict_from


@dataclass(frozen=True)
class Subject:
    name: str
    # As the list offers it.
    title: str
    # What the user has said of it.
    inputs: tuple
    # These two run in a job. The key stands for all that it is made from, the files included.
    key: Callable[[], str] = field(compare=False)
    make: Callable[[Progress], Volume | FittedStructures] = field(compare=False)
    # Of `sofcview compare`, given the brighter solid that its result has.
    arguments: Callable[[str | None], list[str]] = field(compare=False)
    # If it is at hand.
    volume: Volume | None = field(default=None, compare=False)


def of_volume(file: VolumeFile, at_hand: Volume | None) -> Subject:
    def key() -> str:
        paths = images_in(file.path) if file.path.is_dir() else [file.path]
        # Either of a raw file and its header stands for both.
        paths += [
            p
            for suffix in (".raw", ".mhd")
            if file.path.suffix.lower() in (".raw", ".mhd")
            and (p := file.path.with_suffix(suffix)).exists()
        ]
        with reading(paths[0] if paths else file.path):
            return f"{sha256_of(paths)} {file.voxel_nm} {file.labels} {file.shape}"

    def make(progress: Progress) -> Volume:
        labels = file.labels and dict(file.labels)
        return at_hand or read_volume(
            file.path, file.voxel_nm, labels or None, shape=file.shape, progress=progress
        )

    def arguments(_: str | None) -> list[str]:
        sides = file.voxel_nm and ",".join(
            f"{axis}={nm!r}" for axis, nm in zip("zyx", file.voxel_nm, strict=True)
        )
        shape = file.shape and commands.numbers(file.shape)
        facts = (*commands.option("voxel-nm", sides), *commands.option("shape", shape))
        return ["--volume", str(file.path), *facts, *commands.labels_arguments(file.labels)]

    return Subject(
        file.path.name, f"Volume: {file.path.name}", (file, at_hand), key, make, arguments, at_hand
    )


def of_model(choice: ModelChoice) -> Subject:
    def make(progress: Progress) -> Volume:
        parameters = Parameters.from_fractions(*choice.fractions_and_p)
        return generate(parameters, choice.side, choice.voxel_nm, choice.seed, progress=progress)

    def arguments(_: str | None) -> list[str]:
        raise InputError("The model in Simulate is no file. Export its volume, and open that.")

    name = "the model in Simulate"
    return Subject(
        name, f"Simulated volume: {name}", (choice,), lambda: repr(choice), make, arguments
    )


def of_round_trip(given: Subject, model: str) -> Subject:
    def make(progress: Progress) -> FittedStructures:
        volume = given.make(progress.part(0, 0.1))
        assert isinstance(volume, Volume)
        return FittedStructures.of(round_trip(volume, model=model, progress=progress.part(0.1, 1)))

    return Subject(
        f"{given.name}, imaged and predicted",
        f"Predicted from a simulated image of {given.name}",
        (given, model),
        lambda: f"round trip {given.key()} {model_checksum(model)}",
        make,
        lambda _: ["--round-trip"],
    )


def of_images(name: str, entries: list[Entry], siblings: list[Entry], model: str) -> Subject:
    pooled, painted = (
        [each.copy() for each in some] for some in (entries, lenders(entries, siblings))
    )

    def make(progress: Progress) -> FittedStructures:
        recipe = recipe_of(pooled, painted, model)
        prediction = predict_from(recipe, Bench(images_in_memory([*pooled, *painted])), progress)
        return FittedStructures.of(prediction, recipe.choices.structure)

    def arguments(brighter: str | None) -> list[str]:
        recipe = recipe_of(pooled, painted, model)
        return [
            "--sample",
            *commands.sample_arguments(recipe, brighter, as_json=True),
            *["--anyway"] * recipe.anyway,
        ]

    said = [
        (
            e.source,
            e.setup,
            e.overruling_brighter,
            e.sample.brighter,
            e.insisted,
            e.labels,
            e.volume_choices,
        )
        for e in (*pooled, *painted)
    ]
    count = f" ({len(entries)} images)" if len(entries) > 1 else ""
    return Subject(
        name,
        f"Predicted from {name}{count}",
        (*said, model),
        lambda: recipe_of(pooled, painted, model).key,
        make,
        arguments,
    )
