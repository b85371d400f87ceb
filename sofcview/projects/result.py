"""A result as the window shows it, reports print it and a project keeps it.

These classes are format 1 of the project file. A new field needs a default.
"""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from sofcview.core.estimate import Estimate, Notice
from sofcview.core.phases import LEGEND, ONE_SOLID_LEGEND, UNNAMED_LEGEND, Legend
from sofcview.core.volume import Volume
from sofcview.descriptors.catalogue import Descriptors
from sofcview.descriptors.curves import Band, Curves
from sofcview.projects.recipe import Recipe


class Level(IntEnum):
    """How far an analysis went."""

    # The parameters, and the descriptors that a section shows.
    SECTION = 1
    # With a volume and its quick descriptors.
    QUICK = 2
    WHOLE = 3


@dataclass(frozen=True)
class ImageFacts:
    name: str
    pixel_nm: float
    # How it was calibrated, prepared and analysed.
    statement: str


@dataclass(frozen=True)
class Statements:
    """The method in words, as it stood when the result was made."""

    solids: str
    structure: str
    anisotropy: str
    # Under a table of descriptors: at what scale they were found, and what more images would do.
    caption: str
    advice: str
    parameter_advice: str
    # How the models were fitted; then the details that a methods paragraph leaves out.
    methods: list[str]


@dataclass(frozen=True)
class Result:
    recipe: Recipe
    level: Level
    version: str
    # ISO 8601.
    made: str
    images: list[ImageFacts]
    # How many different fields they show.
    field_count: int
    simulated: bool
    # "nickel" or "ceramic". `None` for segmented sections, and until the user has said.
    brighter: str | None
    # False while nobody has said which solid is nickel. Such a result is never exported.
    solids_named: bool
    pores_only: bool
    # "fields" or "grains".
    structure: str
    parameters: dict[str, Estimate | None]
    # Keyed as "mean_chord_um.pore" and "tpb_per_um2".
    values: dict[str, Estimate | None]
    # By descriptor: "stereology", "model" or "stereology and model".
    sources: dict[str, str]
    notices: list[Notice]
    # Why its images would have been turned away, had the user not insisted.
    anyway_reasons: list[str]
    statements: Statements
    # By value or parameter, the share of its variance that more images would not shrink. For one
    # that is not listed, it counts as 1.
    shared_variances: dict[str, float] = field(default_factory=dict)

    @property
    def descriptors(self) -> Descriptors[Estimate]:
        return Descriptors.of_flat(self.values, self.pores_only)

    @property
    def legend(self) -> Legend:
        if self.pores_only:
            return ONE_SOLID_LEGEND
        return LEGEND if self.solids_named else UNNAMED_LEGEND


@dataclass(frozen=True)
class FitCheck:
    # The middle of the first image, and as much of the prediction. Greys are from 0 to 1, unless
    # the image came segmented, when both are `Phase` labels.
    measured: np.ndarray
    simulated: np.ndarray
    pixel_nm: float
    # What was simulated. Empty for labels.
    conditions: str
    measured_curves: list[Curves]
    predicted_curves: list[Curves]


@dataclass(frozen=True)
class ImagePictures:
    # The analysed picture in 8-bit greys, shrunk by a whole factor if it is large.
    greys: np.ndarray
    grey_pixel_nm: float
    # `Phase` labels on every analysed pixel, and 3 where it was left out.
    phases: np.ndarray


@dataclass(frozen=True)
class Cutout:
    """In the analysed pixels of the first image, with the six parameters that it gives alone."""

    left: float
    top: float
    side: float
    member: int
    answer: dict[str, float] | None


@dataclass(frozen=True)
class Pictures:
    """The bulky part of a result, which is loaded only to be looked at."""

    images: list[ImagePictures]
    cutouts: list[Cutout]
    # As much of the volume as the 3D view starts on. At the level of sections, a small preview.
    corner: Volume
    # Such as "400 × 400 × 400 voxels of 50 nm". Empty for a preview.
    volume_size: str = ""
    fit: FitCheck | None = None
    distributions: list[Curves] = field(default_factory=list)
    # Of the first image, if it has a profile line.
    profile: list[Band] = field(default_factory=list)


@dataclass(frozen=True)
class Analysis:
    result: Result
    pictures: Pictures
