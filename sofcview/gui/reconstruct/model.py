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
        # Of the sample on show, or of the last few images, by the present model.
        self._looks: dict[Entry, _Look] = {}
        self.entry: Entry | None = None
        self.findings = Findings()
        self._job_inputs: tuple = ()
        # Each with the user's inputs that led to it, oldest first.
        self._remembered: dict[Entry, tuple[tuple, Findings]] = {}

    @property
    def micrograph(self) -> Micrograph | None:
        """As the user has set it up."""
        return self.findings.micrograph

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
        self.model_name, self._looks, self._remembered = name, {}, {}
        self.show(self.entry)

    def show(self, entry: Entry | None) -> None:
        """Also call this after changing the entry: whatever depended on that is made again."""
        self._pool.drop(JOB)
        self.entry, self.findings = entry, Findings()
        if entry is not None and entry in self._remembered:
            inputs, self.findings = self._remembered[entry]
            if inputs != self._inputs() or not self.findings.finished:
                self.findings = Findings(self.findings.micrograph)
        self.changed.emit()
        if entry is not None and not self.findings.finished:
            self._start()

    def _fields(self) -> list[Entry]:
        """The images that the numbers come from. The one on show is first."""
        assert self.entry is not None
        return [self.entry, *(self.siblings if self.entry.sample in self.pooled_samples else [])]

    def _painted_others(self) -> list[Entry]:
        """The images outside the pool whose strokes carry over to it."""
        assert self.entry is not None
        sample = self.entry.sample
        if not sample.shares_strokes or sample in self.pooled_samples:
            return []
        return [other for other in self.siblings if other.setup.strokes]

    def _inputs(self) -> tuple:
        entry = self.entry
        assert entry is not None
        fields = [(e, e.setup, e.overruling_brighter) for e in self._fields()]
        painted = [(e, e.setup) for e in self._painted_others()], entry.sample.shares_strokes
        return fields, painted, entry.sample.brighter, entry.insisted, entry.volume_choices

    def _start(self) -> None:
        entries, self._job_inputs = self._fields() + self._painted_others(), self._inputs()
        wanted = {*entries, *self._remembered}
        self._looks = {entry: look for entry, look in self._looks.items() if entry in wanted}
        # The job gets copies, since the user may change the entries while it runs.
        request = _Request(
            [(entry, replace(entry, sample=replace(entry.sample))) for entry in entries],
            len(self._fields()),
            dict(self._looks),
            self.model_name,
        )

        def work(job: Job) -> None:
            _find_out(
                request,
                job.progress,
                lambda **found: job.deliver(self._learn, found),
                lambda entry, look: job.deliver(self._looks.update, {entry: look}),
            )

        self._pool.submit(JOB, "Opening the image", work, on_failure=self._fail)

    def _fail(self, error: BaseException) -> None:
        assert self.entry is not None
        if self.findings.micrograph is None and self.entry.open_stack_at_first(error):
            self.show(self.entry)
        else:
            self._learn({"failure": error})

    def _learn(self, found: dict) -> None:
        assert self.entry is not None
        if self._job_inputs != self._inputs():
            # Another workspace has changed the image, or the sample has changed, since it began.
            self.show(self.entry)
            return
        self.findings = replace(self.findings, **found)
        self._remembered.pop(self.entry, None)
        self._remembered[self.entry] = (self._job_inputs, self.findings)
        if len(self._remembered) > _REMEMBERED_IMAGES:
            del self._remembered[next(iter(self._remembered))]
        self.changed.emit()


@dataclass(frozen=True)
class _Look:
    """A file as it was read, and what the networks last saw in it, before any painting."""

    frame: int | str | None
    as_read: Micrograph
    section: "Section | None" = None


@dataclass(frozen=True)
class _Request:
    # Each entry with its copy. Those after the pooled ones only lend their strokes.
    entries: list[tuple[Entry, Entry]]
    pooled_count: int
    known: dict[Entry, _Look]
    model_name: str


def _find_out(
    request: _Request,
    progress: Progress,
    tell: Callable[..., None],
    keep: Callable[[Entry, _Look], None],
) -> None:
    # The window opens before the science has loaded.
    from sofcview.inference.model_store import load_model
    from sofcview.inference.prediction import predict_sample
    from sofcview.inference.section import look_at
    from sofcview.workflows.predict import with_strokes

    shown, sections, count = request.entries[0][1], [], len(request.entries)
    for index, (key, entry) in enumerate(request.entries):
        look = request.known.get(key)
        if look is None or look.frame != entry.setup.frame:
            look = _Look(entry.setup.frame, open_source(entry.source, entry.setup.frame))
            keep(key, look)
        micrograph = look.as_read.with_setup(entry.setup)
        if index == 0:
            tell(micrograph=micrograph)
            brighter = shown.brighter(micrograph)
        model, section = load_model(request.model_name), look.section
        if section is None or section.micrograph.layout != micrograph.layout:
            part = progress.part(0, 0.12).part(
                index / count, (index + 1) / count, "Finding the phases"
            )
            section = look_at(micrograph, model.mapper.networks, progress=part)
            keep(key, replace(look, section=section))
        sections.append(replace(section, micrograph=micrograph))
        if index == 0 and not any(each.setup.strokes for _, each in request.entries):
            tell(section=sections[0])
            if micrograph.pixel_nm is None:
                return

    # The model treats its solids differently, so until they are named one must take each part.
    solid, part = brighter or Phase.CERAMIC, progress.part(0.12, 0.15, "Learning from the strokes")
    groups = [sections] if shown.sample.shares_strokes else [[each] for each in sections]
    sections = [each for group in groups for each in with_strokes(group, solid, part)]
    tell(section=sections[0])
    if sections[0].micrograph.pixel_nm is None:
        return
    del sections[request.pooled_count :]
    for section, (_, entry) in zip(sections, request.entries, strict=False):
        _require_poolable(section.micrograph, entry.brighter(section.micrograph) is brighter)
    prediction = predict_sample(sections, solid, model, shown.insisted)
    build_volume(prediction, shown.volume_choices, progress.part(0.15, 1), tell)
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
