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
    from sofcview.inference.reconstruction import preview_volume, reconstruct_sample, view_width_um

    preview = preview_volume(prediction, choices.seed)
    tell(prediction=prediction, view_width_um=view_width_um(prediction), volume=preview)
    tell(cutout_answers=prediction.cutout_answers())
    reconstruction = reconstruct_sample(
        prediction,
        seed=choices.seed,
        progress=progress,
        on_volume=lambda volume: tell(volume=volume, volume_is_preview=False),
    )
    tell(reconstruction=reconstruction)
