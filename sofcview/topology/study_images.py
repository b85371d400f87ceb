"""Measuring a study's images: each phase whole, in pieces, and under other binarisations."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sofcview.core.micrograph import Micrograph
from sofcview.core.progress import Progress
from sofcview.files.images import read_image
from sofcview.topology.binarise import binarise
from sofcview.topology.forest import PIECES_PER_SIDE
from sofcview.topology.pattern import SMALLEST_SIDE_PX, Pattern, prepare
from sofcview.topology.settings import PHASES, Preparation, Region, TopologySettings
from sofcview.topology.survey import Survey, signed_distance_px, survey

_THRESHOLD_STEP = 0.15
_BLUR_FACTOR = 1.5
OTHER_BINARISATIONS: dict[str, Callable[[Preparation], Preparation]] = {
    "Lower threshold": lambda p: replace(p, threshold=max(p.threshold - _THRESHOLD_STEP, -1)),
    "Higher threshold": lambda p: replace(p, threshold=min(p.threshold + _THRESHOLD_STEP, 1)),
    "Less denoising": lambda p: replace(p, denoise=p.denoise / _BLUR_FACTOR),
    "More denoising": lambda p: replace(p, denoise=min(p.denoise * _BLUR_FACTOR or 0.5, 10)),
}
AS_SET = "As set"
# The other binarisations are tried on two opposite corners alone.
TRIAL_PIECES = slice(None, None, PIECES_PER_SIDE**2 - 1)


@dataclass(frozen=True, eq=False)
class StudyImage:
    source: Path | Micrograph
    condition: str
    # In place of the file's own.
    pixel_nm: float | None = None
    region: Region = field(default_factory=Region)

    @property
    def file(self) -> str:
        return str(self.source) if isinstance(self.source, Path) else self.source.name

    def open(self) -> Micrograph:
        if isinstance(self.source, Micrograph):
            return self.source.with_pixel_size(self.pixel_nm)
        # Conditions tend to reuse file names.
        image = read_image(self.source, self.pixel_nm)
        return replace(image, name=f"{self.condition}/{image.name}")


@dataclass(frozen=True, eq=False)
class MeasuredImage:
    image: StudyImage
    name: str
    simulated: bool
    # By phase.
    surveys: dict[str, Survey]
    # Of the study's phase, by binarisation. `None` is a piece without both phases.
    pieces: dict[str, list[Survey | None]]
    notices: dict[str, str]


def measure_image(
    image: StudyImage,
    phase: str,
    settings: TopologySettings,
    pixel_nm: float | None,
    progress: Progress,
) -> MeasuredImage:
    micrograph = image.open()
    pattern = prepare(micrograph, settings.preparation, image.region, pixel_nm)
    distance_px = signed_distance_px(pattern, phase, settings)
    surveys = {
        each: survey(
            pattern, each, settings, progress, distance_px if each == phase else -distance_px
        )
        for each in PHASES
    }
    # The engines agree pair for pair, and HomCloud takes seconds to start.
    quick = replace(settings, engine="cripser")

    def measure_piece(cut: tuple[slice, slice], other: Preparation | None = None) -> Survey | None:
        progress.update(0)
        piece = pattern.piece(cut)
        if other is not None and _is_usable(piece):
            level, recipe = binarise(piece.grey, piece.valid, other)
            piece = replace(piece, level=level, recipe=recipe)
        # The paper's pieces know nothing of what lies beyond them.
        known_px = None if other or settings.literal else distance_px[cut]
        return survey(piece, phase, quick, progress, known_px) if _is_usable(piece) else None

    cuts = pattern.cuts(PIECES_PER_SIDE)
    pieces = {AS_SET: [measure_piece(cut) for cut in cuts]}
    for name, vary in ({} if settings.preparation.binary else OTHER_BINARISATIONS).items():
        pieces[name] = [
            measure_piece(cut, vary(settings.preparation)) for cut in cuts[TRIAL_PIECES]
        ]
    width = surveys[phase].width
    notices = pattern.notices(width.mean if width else None)
    return MeasuredImage(image, micrograph.name, micrograph.simulated, surveys, pieces, notices)


def _is_usable(piece: Pattern) -> bool:
    is_mostly_seen = 2 * piece.area_px > piece.level.size
    return min(piece.level.shape) >= SMALLEST_SIDE_PX and is_mostly_seen and piece.has_both_phases()
