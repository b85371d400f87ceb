"""The second half of Reconstruct's job: from a prediction to volumes and descriptors."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from sofcview.core.progress import Progress
from sofcview.microstructure.choices import VolumeChoices

if TYPE_CHECKING:
    from sofcview.inference.prediction import Prediction


def build_volume(
    prediction: "Prediction", choices: VolumeChoices, progress: Progress, tell: Callable[..., None]
) -> None:
    """`tell` gets the fields of `Findings` as they are found."""
    from sofcview.inference.reconstruction import (
        preview_volume,
        reconstruct_in_stages,
        view_width_um,
    )
    from sofcview.inference.structures import FittedStructures

    fitted = FittedStructures.of(prediction, choices.structure)
    preview = preview_volume(fitted, choices.seed)
    tell(prediction=fitted.prediction, view_width_um=view_width_um(fitted), volume=preview)
    tell(cutout_answers=prediction.cutout_answers())
    for found in reconstruct_in_stages(
        fitted,
        choices,
        progress.later(0, 0.3),
        progress.later(0.3, 1),
        on_volume=lambda volume: tell(volume=volume, volume_is_preview=False),
    ):
        tell(reconstruction=found)
