"""Measuring a study's images: each phase whole, in pieces, and under other binarisations."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sofcview.core.image_setup import ImageSetup
from sofcview.core.micrograph import Micrograph
from sofcview.core.progress import Progress
from sofcview.files.checksums import file_checksums
from sofcview.files.images import read_image
from sofcview.topology.binarise import binarise
from sofcview.topology.forest import PIECES_PER_SIDE
from sofcview.topology.halves import one_after_the_other
from sofcview.topology.pattern import SMALLEST_SIDE_PX, Pattern, prepare
from sofcview.topology.settings import BUILT_IN, PHASES, Preparation, Region, TopologySettings
from sofcview.topology.survey import Survey, counts_whole_pixels, signed_distance_px, survey

_PIECE_PIXELS_PER_FEATURE = 6
_SMALLEST_COARSE_SIDE_PX = 192
_THRESHOLD_STEP = 0.15
_BLUR_FACTOR = 1.5
OTHER_BINARISATIONS: dict[str, Callable[[Preparation], Preparation]] = {
    "Lower threshold": lambda p: replace(p, threshold=max(p.threshold - _THRESHOLD_STEP, -1)),
    "Higher threshold": lambda p: replace(p, threshold=min(p.threshold + _THRESHOLD_STEP, 1)),
    "Less denoising": lambda p: replace(p, denoise=p.denoise / _BLUR_FACTOR),
    "More denoising": lambda p: replace(p, denoise=min(p.denoise * _BLUR_FACTOR or 0.5, 10)),
}
AS_SET = "As set"
# The other binarisations are tried on the diagonal's pieces alone, a third of the work.
TRIAL_PIECES = slice(None, None, PIECES_PER_SIDE + 1)
# Of one image in the study's phase, by binarisation. `None` is a piece without both phases.
PieceSurveys = dict[str, list[Survey | None]]


@dataclass(frozen=True, eq=False)
class StudyImage:
    source: Path | Micrograph
    condition: str
    setup: ImageSetup = field(default_factory=ImageSetup)
    region: Region = field(default_factory=Region)

    @property
    def file(self) -> str:
        return str(self.source) if isinstance(self.source, Path) else self.source.name

    @property
    def name(self) -> str:
        # Subfolders tend to reuse file names.
        in_subfolder = isinstance(self.source, Path) and self.source.stem != self.condition
        return f"{self.condition}/{self.source.name}" if in_subfolder else self.source.name

    def open(self) -> Micrograph:
        if isinstance(self.source, Micrograph):
            return self.source.with_setup(self.setup)
        return replace(read_image(self.source, setup=self.setup), name=self.name)


@dataclass(frozen=True, eq=False)
class MeasuredImage:
    image: StudyImage
    name: str
    simulated: bool
    # Of the pixels that were measured.
    checksum: str
    # By phase.
    surveys: dict[str, Survey]
    notices: dict[str, str]
    # As `file_checksums` gives them.
    file_checksums: dict[str, str] = field(default_factory=dict)


@one_after_the_other()
def measure_image(
    image: StudyImage,
    phase: str,
    settings: TopologySettings,
    pixel_nm: float | None,
    progress: Progress,
) -> tuple[MeasuredImage, PieceSurveys]:
    micrograph = image.open()
    pattern = prepare(micrograph, settings.preparation, image.region, pixel_nm)
    distance_px = signed_distance_px(pattern, phase, settings)
    surveys = {
        each: survey(
            pattern, each, settings, progress, distance_px if each == phase else -distance_px
        )
        for each in PHASES
    }
    pieces = _measure_pieces(pattern, phase, settings, surveys[phase].feature_size, progress)
    width = surveys[phase].width
    notices = pattern.notices(width.mean if width else None)
    facts = micrograph.name, micrograph.simulated, pattern.micrograph.checksum
    return MeasuredImage(image, *facts, surveys, notices, file_checksums(micrograph)), pieces


def _measure_pieces(
    pattern: Pattern,
    phase: str,
    settings: TopologySettings,
    feature_size: float,
    progress: Progress,
) -> PieceSurveys:
    # The engines agree pair for pair, and HomCloud takes seconds to start.
    settings, zoom = replace(settings, engine=BUILT_IN), 1.0
    if not counts_whole_pixels(pattern, settings):
        # Features hardly depend on the grid then, and wide stripes need far fewer pixels.
        smallest = _SMALLEST_COARSE_SIDE_PX / min(pattern.level.shape)
        zoom = min(max(_PIECE_PIXELS_PER_FEATURE * pattern.pixel / feature_size, smallest), 1)
    pieces = pattern.coarsened(zoom).pieces(PIECES_PER_SIDE)

    def measure(piece: Pattern) -> Survey | None:
        progress.update(0)
        return survey(piece, phase, settings) if _is_usable(piece) else None

    found = {AS_SET: [measure(piece) for piece in pieces]}
    if pattern.binarisation is None:
        return found
    preparation, background_px = settings.preparation, pattern.binarisation.background_px
    usual_blur_px = (
        preparation.denoise and pattern.binarisation.blur_px * zoom / preparation.denoise
    )
    preparation = replace(preparation, background_px=background_px and max(background_px * zoom, 1))
    for name, vary in OTHER_BINARISATIONS.items():
        found[name] = []
        for piece in filter(_is_usable, pieces[TRIAL_PIECES]):
            level, _ = binarise(piece.grey, piece.valid, vary(preparation), usual_blur_px)
            found[name].append(measure(replace(piece, level=level)))
    return found


def _is_usable(piece: Pattern) -> bool:
    is_mostly_seen = 2 * piece.area_px > piece.level.size
    return min(piece.level.shape) >= SMALLEST_SIDE_PX and is_mostly_seen and piece.has_both_phases()
