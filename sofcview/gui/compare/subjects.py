"""What can stand on either side of a comparison."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.gui.library import Entry
from sofcview.gui.pictures import open_source
from sofcview.gui.simulate.controls import ModelChoice
from sofcview.inference.structures import FittedStructures
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.workflows.compare import round_trip
from sofcview.workflows.predict import predict


@dataclass(frozen=True)
class Subject:
    name: str
    # As the list offers it.
    title: str
    # All that its result depends on.
    inputs: tuple
    # It runs in a job.
    make: Callable[[Progress], Volume | FittedStructures] = field(compare=False)
    volume: Volume | None = field(default=None, compare=False)


def of_volume(path: Path, volume: Volume) -> Subject:
    return Subject(
        path.name,
        f"{volume.kind.value.capitalize()} volume: {path.name}",
        (volume,),
        lambda _: volume,
        volume,
    )


def of_model(choice: ModelChoice) -> Subject:
    def make(progress: Progress) -> Volume:
        parameters = Parameters.from_fractions(*choice.fractions_and_p)
        return generate(parameters, choice.side, choice.voxel_nm, choice.seed, progress=progress)

    return Subject(
        "the model in Simulate", "Simulated volume: the model in Simulate", (choice,), make
    )


def of_round_trip(name: str, volume: Volume, model: str) -> Subject:
    return Subject(
        f"{name}, imaged and predicted",
        f"Predicted from a simulated image of {name}",
        (volume, model),
        lambda progress: FittedStructures.of(round_trip(volume, model=model, progress=progress)),
    )


def of_images(name: str, entries: list[Entry], model: str) -> Subject:
    # The job gets copies, since the user may change the entries while it runs.
    copies = [replace(entry, sample=replace(entry.sample)) for entry in entries]
    structure = copies[0].volume_choices.structure

    def make(progress: Progress) -> FittedStructures:
        images = [
            open_source(each.source, each.setup.frame).with_setup(each.setup) for each in copies
        ]
        solids = {each.brighter(image) for each, image in zip(copies, images, strict=True)}
        for image in images:
            if image.pixel_nm is None:
                raise InputError(f"{image.name} has no pixel size. Give it one in Reconstruct.")
        if None in solids or len(solids) > 1:
            raise InputError(
                f"{name}: say in Reconstruct which solid is the brighter one, the same for all its images."
            )
        anyway = any(each.insisted for each in copies)
        prediction = predict(
            images, brighter=solids.pop(), model=model, anyway=anyway, progress=progress
        )
        return FittedStructures.of(prediction, structure)

    inputs = [
        (entry, entry.setup, entry.overruling_brighter, entry.sample.brighter, entry.insisted)
        for entry in entries
    ]
    count = f" ({len(entries)} images)" if len(entries) > 1 else ""
    return Subject(name, f"Predicted from {name}{count}", (*inputs, model, structure), make)
