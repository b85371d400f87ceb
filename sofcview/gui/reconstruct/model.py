"""What is known so far about the image on show, and the jobs that find out more."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.phases import LEGEND, UNNAMED_LEGEND, Legend, Phase
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.files.model_folders import DEFAULT_MODEL
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.library import Entry, Sample
from sofcview.gui.pictures import open_source
from sofcview.gui.reconstruct.volume_job import build_volume

if TYPE_CHECKING:
    from sofcview.inference.fit_check import FitCheck
    from sofcview.inference.prediction import Prediction
    from sofcview.inference.reconstruction import Reconstruction
    from sofcview.inference.section import Section
    from sofcview.microstructure.excursion_model import Parameters

JOB = "reconstruct"
_REMEMBERED_IMAGES = 6


@dataclass(frozen=True)
class Findings:
    """Filled in from the top down, as each step finishes."""

    micrograph: Micrograph | None = None
    section: "Section | None" = None
    prediction: "Prediction | None" = None
    cutout_answers: "list[Parameters] | None" = None
    view_width_um: float = 0.0
    volume: Volume | None = None
    volume_is_preview: bool = True
    reconstruction: "Reconstruction | None" = None
    fit: "FitCheck | None" = None
    finished: bool = False
    failure: BaseException | None = None


class ReconstructModel(QObject):
    changed = Signal()

    def __init__(self, pool: JobPool, of_sample: Callable[[Sample], list[Entry]]) -> None:
        super().__init__()
        self._pool, self._of_sample = pool, of_sample
        self.model_name = DEFAULT_MODEL
        self.pooled_samples: set[Sample] = set()
        # The sections of the sample on show, or of the last few images, by the present model.
        self._sections: dict[Entry, Section] = {}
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

    @property
    def siblings(self) -> list[Entry]:
        """The other images of the sample on show."""
        if self.entry is None:
            return []
        return [other for other in self._of_sample(self.entry.sample) if other is not self.entry]

    def choose_model(self, name: str) -> None:
        self.model_name, self._sections, self._remembered = name, {}, {}
        self.show(self.entry)

    def show(self, entry: Entry | None) -> None:
        """Also call this after changing the entry: whatever depended on that is made again."""
        self._pool.drop(JOB)
        self.entry, self.findings = entry, Findings()
        if entry is not None and entry in self._remembered:
            inputs, self.findings = self._remembered[entry]
            if inputs != self._inputs() or not self.findings.finished:
                self.findings = Findings(self.findings.micrograph, self.findings.section)
        self.changed.emit()
        if entry is not None and not self.findings.finished:
            self._start()

    def _fields(self) -> list[Entry]:
        """The images that the numbers come from. The one on show is first."""
        assert self.entry is not None
        return [self.entry, *(self.siblings if self.entry.sample in self.pooled_samples else [])]

    def _inputs(self) -> tuple:
        assert self.entry is not None
        fields = [(e, e.typed_pixel_nm, e.overruling_brighter) for e in self._fields()]
        return fields, self.brighter, self.entry.insisted, self.entry.volume_choices

    def _start(self) -> None:
        fields = self._fields()
        wanted = {*fields, *self._remembered}
        self._sections = {entry: each for entry, each in self._sections.items() if entry in wanted}
        # The job gets copies, since the user may change the entries while it runs.
        request = _Request(
            [(entry, replace(entry, sample=replace(entry.sample))) for entry in fields],
            dict(self._sections),
            self.model_name,
        )

        def work(job: Job) -> None:
            _find_out(
                request,
                job.progress,
                lambda **found: job.deliver(self._learn, found),
                lambda entry, section: job.deliver(self._sections.update, {entry: section}),
            )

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


@dataclass(frozen=True)
class _Request:
    # Each entry with its copy.
    fields: list[tuple[Entry, Entry]]
    known: "dict[Entry, Section]"
    model_name: str


def _find_out(
    request: _Request,
    progress: Progress,
    tell: Callable[..., None],
    keep: "Callable[[Entry, Section], None]",
) -> None:
    # The window opens before the science has loaded.
    from sofcview.inference.model_store import load_model
    from sofcview.inference.prediction import predict_sample
    from sofcview.inference.section import look_at

    sections, count = [], len(request.fields)
    for index, (key, field) in enumerate(request.fields):
        section = request.known.get(key)
        micrograph = section.micrograph if section else open_source(field.source)
        if index == 0:
            tell(micrograph=micrograph)
        model = load_model(request.model_name)
        if section is None:
            part = progress.part(0, 0.15).part(
                index / count, (index + 1) / count, "Finding the phases"
            )
            keep(key, section := look_at(micrograph, model.mapper.networks, progress=part))
        micrograph = micrograph.with_pixel_size(field.typed_pixel_nm)
        if index == 0:
            tell(section=section)
            if micrograph.pixel_nm is None:
                return
            entry, brighter = field, field.brighter(micrograph)
        _require_poolable(micrograph, field.brighter(micrograph) is brighter)
        sections.append(replace(section, micrograph=micrograph))

    # The model treats its solids differently, so until they are named one must take each part.
    prediction = predict_sample(sections, brighter or Phase.CERAMIC, model, entry.insisted)
    build_volume(prediction, entry.volume_choices, progress.part(0.15, 1), tell)
    tell(finished=True)


def _require_poolable(micrograph: Micrograph, has_same_brighter: bool) -> None:
    if micrograph.pixel_nm is None:
        raise InputError(
            f"{micrograph.name} has no pixel size, so the sample cannot be pooled. Give it one, or "
            "click Use for the sample."
        )
    if not has_same_brighter:
        raise InputError(
            f"{micrograph.name} does not have this image's brighter solid, so the two cannot be "
            "pooled. Set it there, or make that image a sample of its own."
        )
