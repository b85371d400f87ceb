"""What is known about the image on show, and the job that finds it out."""

from dataclasses import replace
from pathlib import Path
from threading import Lock

from PySide6.QtCore import QObject, Signal

from sofcview.core.micrograph import Micrograph
from sofcview.files.folders import mask_beside
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.pictures import open_source
from sofcview.gui.topology.choices import TopologyChoices
from sofcview.projects.library import Entry
from sofcview.topology.analysis import TopologyAnalysis, analyse
from sofcview.topology.pattern import Pattern, for_pattern, prepare
from sofcview.topology.settings import Region, other_phase, shared_feature_size
from sofcview.topology.study import Study

JOB = "topology"


class TopologyModel(QObject):
    changed = Signal()

    def __init__(self, pool: JobPool, choices: TopologyChoices) -> None:
        super().__init__()
        self._pool, self._choices = pool, choices
        self.entry: Entry | None = None
        # As the user has calibrated it.
        self.micrograph: Micrograph | None = None
        self._as_read: Micrograph | None = None
        self.pattern: Pattern | None = None
        # By phase; the chosen one arrives first.
        self.analyses: dict[str, TopologyAnalysis] = {}
        self.failure: BaseException | None = None
        self._inputs: tuple = ()
        # While a slider moves, jobs that have been overtaken wait here and then give up.
        self._turn = Lock()

    @property
    def analysis(self) -> TopologyAnalysis | None:
        return self.analyses.get(self._choices.phase)

    @property
    def study(self) -> Study | None:
        """The one whose scales this image shares."""
        study, entry, pattern = self._choices.study, self.entry, self.pattern
        if (
            study is None
            or entry is None
            or pattern is None
            or pattern.unit != study.scales["dark"].unit
        ):
            return None
        return study if any(each.image.source == entry.source for each in study.images) else None

    def show(self, entry: Entry | None, again: bool = False) -> None:
        """Also call this after changing the entry or the choices."""
        if entry is not self.entry:
            self.entry, self.micrograph, self._as_read, self.pattern = entry, None, None, None
        if again or self._inputs != self._current_inputs():
            self._inputs, self.analyses, self.failure = self._current_inputs(), {}, None
            self._pool.drop(JOB)
            if entry is not None:
                self._start(entry)
        self.analyses = {phase: self._scaled(each) for phase, each in self.analyses.items()}
        self.changed.emit()

    def set_region(self, region: Region) -> None:
        assert self.entry is not None
        self.entry.mask_edits += region.mask is not self.entry.region.mask
        self.entry.region = region
        self.show(self.entry)

    def set_marks_masked(self, is_masked: bool) -> None:
        assert self.entry is not None
        self.entry.setup = replace(self.entry.setup, keep_marks=not is_masked)
        self.show(self.entry)

    def _current_inputs(self) -> tuple:
        """All that the pairs depend on. The scales only sort them."""
        entry, settings = self.entry, self._choices.settings
        facts = (entry.setup.for_patterns(), entry.region) if entry else ()
        return entry, *facts, settings.preparation, settings.preset, settings.engine

    def _scaled(self, analysis: TopologyAnalysis) -> TopologyAnalysis:
        size, pixel = shared_feature_size([analysis.survey.feature_size]), analysis.pattern.pixel
        if (study := self.study) is not None:
            size, pixel = study.feature_sizes[analysis.phase], study.pixel_nm or 1
        scales = self._choices.settings.scales(size, pixel, analysis.pattern.unit)
        return analysis if scales == analysis.scales else analysis.with_scales(scales)

    def _start(self, entry: Entry) -> None:
        source, setup, given = entry.source, entry.setup.for_patterns(), entry.region
        settings, phase, known = self._choices.settings, self._choices.phase, self._as_read

        def work(job: Job) -> None:
            is_known = known is not None and known.setup.frame == setup.frame
            as_read = known if known and is_known else open_source(source, setup.frame)
            micrograph, region = for_pattern(as_read.with_setup(setup)), given
            if region.mask is None and isinstance(source, Path):
                region = replace(region, mask=mask_beside(source))
            job.deliver(
                self._learn_micrograph,
                as_read,
                micrograph,
                given if region.mask is None else region,
            )
            with self._turn:
                job.progress.part(0, 0.2, "Finding the phases")
                pattern = prepare(micrograph, settings.preparation, region)
                job.deliver(self._learn_pattern, pattern)
            for step, each in enumerate((phase, other_phase(phase))):
                part = job.progress.part(0.2 + 0.4 * step, 0.6 + 0.4 * step, "Computing diagrams")
                analysis = analyse(pattern, each, settings, part)
                # Now, so that the first click is as quick as the others.
                _ = analysis.landscape
                job.deliver(self._learn_analysis, analysis)

        self._pool.submit(JOB, "Opening the image", work, on_failure=self._learn_failure)

    def _learn_micrograph(
        self, as_read: Micrograph, micrograph: Micrograph, region: Region
    ) -> None:
        assert self.entry is not None
        if self._inputs != self._current_inputs():
            # Another workspace has changed the entry meanwhile.
            self.show(self.entry)
            return
        if region.mask is not self.entry.region.mask:
            self.entry.region = region
            self._inputs = self._current_inputs()
        self._as_read, self.micrograph = as_read, micrograph
        self.changed.emit()

    def _learn_pattern(self, pattern: Pattern) -> None:
        self.pattern = pattern
        self.changed.emit()

    def _learn_analysis(self, analysis: TopologyAnalysis) -> None:
        self.analyses = self.analyses | {analysis.phase: self._scaled(analysis)}
        self.changed.emit()

    def _learn_failure(self, error: BaseException) -> None:
        if self.entry is not None and self.entry.open_stack_at_first(error):
            self.show(self.entry)
            return
        self.failure = error
        if not self.analyses:
            self.pattern = None
        self.changed.emit()
