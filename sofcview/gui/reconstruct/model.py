"""What is known so far about the image on show, and the jobs that find out more."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import LEGEND, UNNAMED_LEGEND, Legend, Phase
from sofcview.core.volume import Volume
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.library import Entry
from sofcview.gui.pictures import open_source

if TYPE_CHECKING:
    from sofcview.inference.prediction import Prediction
    from sofcview.inference.reconstruction import Reconstruction
    from sofcview.inference.segmentation import Segmentation
    from sofcview.microstructure.excursion_model import Parameters

JOB = "reconstruct"
_REMEMBERED_IMAGES = 6


@dataclass(frozen=True)
class Findings:
    """Filled in from the top down, as each step finishes."""

    micrograph: Micrograph | None = None
    segmentation: "Segmentation | None" = None
    prediction: "Prediction | None" = None
    cutout_answers: "list[Parameters] | None" = None
    view_width_um: float = 0.0
    volume: Volume | None = None
    volume_is_preview: bool = True
    reconstruction: "Reconstruction | None" = None
    failure: BaseException | None = None


class ReconstructModel(QObject):
    changed = Signal()

    def __init__(self, pool: JobPool) -> None:
        super().__init__()
        self._pool = pool
        self.entry: Entry | None = None
        self.findings = Findings()
        # Each with the user's inputs that led to it, oldest first.
        self._remembered: dict[Entry, tuple[tuple, Findings]] = {}

    @property
    def micrograph(self) -> Micrograph | None:
        """With the pixel size that the user typed."""
        if self.entry is None or self.findings.micrograph is None:
            return None
        return self.findings.micrograph.with_pixel_size(self.entry.typed_pixel_nm)

    @property
    def brighter(self) -> Phase | None:
        if self.entry is None or self.findings.micrograph is None:
            return None
        return self.entry.brighter(self.findings.micrograph)

    @property
    def legend(self) -> Legend:
        return UNNAMED_LEGEND if self.brighter is None else LEGEND

    def show(self, entry: Entry | None) -> None:
        """Also call this after changing the entry: whatever depended on that is made again."""
        self._pool.drop(JOB)
        self.entry, self.findings = entry, Findings()
        if entry is not None and entry in self._remembered:
            inputs, self.findings = self._remembered[entry]
            if inputs != self._inputs() or self.findings.reconstruction is None:
                self.findings = Findings(self.findings.micrograph, self.findings.segmentation)
        self.changed.emit()
        if entry is not None and self.findings.reconstruction is None:
            self._start(replace(entry, sample=replace(entry.sample)), self.findings)

    def _inputs(self) -> tuple:
        assert self.entry is not None
        return self.entry.typed_pixel_nm, self.brighter, self.entry.insisted, self.entry.seed

    def _start(self, entry: Entry, known: Findings) -> None:
        def work(job: Job) -> None:
            _find_out(entry, known, job, lambda **found: job.deliver(self._learn, found))

        self._pool.submit(
            JOB, "Opening the image", work, on_failure=lambda error: self._learn({"failure": error})
        )

    def _learn(self, found: dict) -> None:
        assert self.entry is not None
        self.findings = replace(self.findings, **found)
        self._remembered.pop(self.entry, None)
        self._remembered[self.entry] = (self._inputs(), self.findings)
        if len(self._remembered) > _REMEMBERED_IMAGES:
            del self._remembered[next(iter(self._remembered))]
        self.changed.emit()


def _find_out(entry: Entry, known: Findings, job: Job, tell: Callable[..., None]) -> None:
    # The window opens before the science has loaded.
    from sofcview.inference.ensemble import load_ensemble
    from sofcview.inference.prediction import Section, look_at, predict_sample
    from sofcview.inference.reconstruction import preview_volume, reconstruct_sample, view_width_um

    micrograph, segmentation = known.micrograph, known.segmentation
    if micrograph is None:
        tell(micrograph=(micrograph := open_source(entry.source)))
    if segmentation is None:
        part = job.progress.part(0, 0.15, "Finding the phases")
        segmentation = look_at(micrograph, load_ensemble(), progress=part).segmentation
        tell(segmentation=segmentation)
    micrograph = micrograph.with_pixel_size(entry.typed_pixel_nm)
    if micrograph.pixel_nm is None:
        return

    # The model treats its solids differently, so until they are named one must take each part.
    brighter = entry.brighter(micrograph) or Phase.CERAMIC
    sections = [Section(micrograph, segmentation)]
    prediction = predict_sample(sections, brighter, load_ensemble(), entry.insisted)
    preview = preview_volume(prediction, entry.seed)
    tell(prediction=prediction, view_width_um=view_width_um(prediction), volume=preview)
    tell(cutout_answers=prediction.cutout_answers())
    reconstruction = reconstruct_sample(
        prediction,
        seed=entry.seed,
        progress=job.progress.part(0.15, 1),
        on_volume=lambda volume: tell(volume=volume, volume_is_preview=False),
    )
    tell(reconstruction=reconstruction)
