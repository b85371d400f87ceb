"""Many training images for one set of `Conditions`: a few from the engine, the rest emulated."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sofcview.core.progress import Progress
from sofcview.core.volume import Volume
from sofcview.microstructure.excursion_model import Parameters, generate
from sofcview.sem.backscatter import counts_by_phase, flat_yields
from sofcview.training.cases import DEPTH_VOXELS, Case, kept_cases
from sofcview.training.conditions import Conditions
from sofcview.training.emulator import SEEN_DEPTH_VOXELS, Emulator, fit_emulator
from sofcview.training.streams import Stream

TEACHING_SIDE = 128


@dataclass(frozen=True)
class LabImages:
    """Everything made is kept in `work`, so a stopped run carries on."""

    conditions: Conditions
    work: Path

    def simulated(self, stream: Stream, count: int, side: int, progress: Progress) -> list[Case]:
        def make(index: int) -> Case:
            parameters, volume, rng = self._anode(stream, index, DEPTH_VOXELS, side)
            conditions, seed = self.conditions, int(rng.integers(1 << 62))
            counts = counts_by_phase(volume, conditions.specimen, conditions.microscope, seed)
            return self._case(counts, volume, parameters)

        return kept_cases(self.work / f"{stream.name.lower()}_{side}", count, make, progress)

    def emulator(
        self,
        images: int,
        steps: int,
        progress: Progress,
        on_losses: Callable[[list[float]], None] = lambda losses: None,
    ) -> Emulator:
        part = progress.part(0, 0.4, "Simulating images")
        examples = [
            (self._anode(Stream.EMULATOR, index, DEPTH_VOXELS, TEACHING_SIDE)[1].labels, case.image)
            for index, case in enumerate(
                self.simulated(Stream.EMULATOR, images, TEACHING_SIDE, part)
            )
        ]
        part = progress.part(0.4, 1, "Learning the microscope")
        flat, checkpoint = float(self._flat_counts.mean()), self.work / "emulator.pt"
        return fit_emulator(examples, flat, steps, checkpoint, part, on_losses)

    def emulated(self, emulator: Emulator, count: int, side: int, progress: Progress) -> list[Case]:
        def make(index: int) -> Case:
            parameters, volume, rng = self._anode(Stream.EMULATED, index, SEEN_DEPTH_VOXELS, side)
            return self._case(emulator.image(volume.labels, rng)[None], volume, parameters)

        return kept_cases(self.work / f"emulated_{side}", count, make, progress)

    @cached_property
    def _flat_counts(self) -> np.ndarray:
        microscope = self.conditions.microscope
        return microscope.electrons * flat_yields(self.conditions.specimen, microscope)[1:]

    def _anode(
        self, stream: Stream, index: int, depth: int, side: int
    ) -> tuple[Parameters, Volume, np.random.Generator]:
        rng = np.random.default_rng([stream, side, index])
        parameters = self.conditions.draw_parameters(rng)
        seed = int(rng.integers(1 << 62))
        return (
            parameters,
            generate(parameters, (depth, side, side), self.conditions.pixel_nm, seed),
            rng,
        )

    def _case(self, counts: np.ndarray, volume: Volume, parameters: Parameters) -> Case:
        return Case(
            counts.astype(np.min_scalar_type(int(counts.max()))),
            volume.labels[0],
            self._flat_counts,
            np.array(astuple(parameters)),
            volume.voxel_nm,
        )
