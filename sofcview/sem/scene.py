"""Laying a volume, its materials and the microscope out as the transport kernel takes them."""

from functools import lru_cache

import numpy as np

from sofcview.core.phases import Phase
from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.sem.first_visits import first_visits
from sofcview.sem.materials import Material
from sofcview.sem.microscope import Microscope, Specimen
from sofcview.sem.trajectories import Trajectories, energy_levels_ev, trajectories
from sofcview.sem.transport import Detector, Scene
from sofcview.sem.voxel_walk import DETECTOR, MARGIN, MIRROR, TERMINATOR, VACUUM, Grid


def build_scene(
    volume: Volume, specimen: Specimen, microscope: Microscope, draft: bool, progress: Progress
) -> Scene:
    media = np.pad(volume.labels, MARGIN, constant_values=MIRROR)
    if specimen.pore_filling is None:
        for plane in media:
            plane += (plane == Phase.PORE.value).view(np.uint8) * np.uint8(VACUUM)
    media[:MARGIN], media[-MARGIN:] = DETECTOR, TERMINATOR

    # Open pores never use their place in the library.
    materials = (specimen.pore_filling or specimen.nickel, specimen.nickel, specimen.ceramic)
    beam_ev = microscope.kv * 1000.0
    for done, material in enumerate(materials):
        progress.update(done / len(materials))
        trajectories(material, beam_ev, draft)
    return Scene(
        Grid(media.ravel(), *media.strides[:2]),
        _landing_depths(media[:, MARGIN:-MARGIN, MARGIN:-MARGIN]),
        *_scaled_library(materials, beam_ev, draft, volume.voxel_nm, microscope.spot_sigma_nm),
    )


def build_detector(microscope: Microscope) -> Detector:
    return Detector(*microscope.detector_cosines, float(microscope.threshold_ev))


@lru_cache(maxsize=3)
def _scaled_library(
    materials: tuple[Material, ...],
    beam_ev: float,
    draft: bool,
    voxel_nm: float,
    spot_sigma_nm: float,
) -> tuple:
    """The fields of a scene that do not depend on the volume's labels."""
    stored = [trajectories(material, beam_ev, draft) for material in materials]
    library = Trajectories(*map(np.stack, zip(*stored, strict=True)))
    library = library._replace(unit=library.unit / voxel_nm)
    levels_ev = energy_levels_ev(beam_ev)
    spot = np.random.default_rng(0).normal(
        0.5, spot_sigma_nm / voxel_nm, (len(stored[0].points), 2)
    )
    spot_pixels, spot_within = np.divmod(spot, 1)
    spot_within = np.clip(spot_within, 1e-4, 1 - 1e-4)
    return (
        library,
        (levels_ev[1:] + levels_ev[:-1]) / 2,
        spot_pixels.astype(np.int32),
        spot_within,
        first_visits(library.points * library.unit[:, None, None, None], spot_within),
    )


def _landing_depths(media: np.ndarray) -> np.ndarray:
    landing = np.full(media.shape[1:], MARGIN, np.int32)
    in_flight = np.ones(media.shape[1:], bool)
    for plane in media[MARGIN:]:
        in_flight &= plane == VACUUM
        if not in_flight.any():
            break
        landing += in_flight
    return landing
