"""The three ways to make a model. Every step keeps its work, so a stopped run carries on."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from sofcview.core.progress import Progress
from sofcview.files.model_folders import CALIBRATION_FILE, DEFAULT_MODEL, find_model, model_checksum
from sofcview.files.records import write_record
from sofcview.inference.calibration import Calibration, ErrorModel
from sofcview.inference.networks import Networks
from sofcview.inference.paper_model import draw_corners, run_on_cutouts, valid_parameters
from sofcview.inference.parameter_fit import to_vector
from sofcview.training.appearance import render, retouch, unanswerable
from sofcview.training.cases import Case, Source
from sofcview.training.emulator import Emulator
from sofcview.training.export import export_paper_network, export_phase_network, load_phase_network
from sofcview.training.fit_calibration import anchor, fit_field_of_view, fit_phase_map
from sofcview.training.fit_network import fit_network
from sofcview.training.flat_cases import flat_cases
from sofcview.training.lab_images import TEACHING_SIDE, LabImages
from sofcview.training.order import Order
from sofcview.training.paper_networks import fit_paper_networks, pretrained_backbone
from sofcview.training.phase_network import PhaseNetwork
from sofcview.training.streams import Stream
from sofcview.training.varied_cases import varied_cases

_MEMBERS = 2
# Enough to fit an error model and leave a quarter out, however small the effort.
_FEWEST_CALIBRATION_CASES = 8
_FLAT_SIDE = 160
_FLAT_CALIBRATION_SIDES = (160, 192, 256, 400)


@dataclass(frozen=True)
class Workshop:
    """Each recipe writes the networks and their calibration, and says what training they had."""

    order: Order
    work: Path
    model: Path
    # Gets a network's name and its loss at every step so far.
    on_losses: Callable[[str, list[float]], None]

    def adapt(self, progress: Progress) -> dict[str, Any]:
        scaled, default = self.order.scaled, find_model(DEFAULT_MODEL)
        taught, steps = scaled(24), scaled(500)
        emulator = self._emulator(taught, scaled(800), progress.part(0, 0.22))
        own, wide = self._emulated(emulator, (150, 256), (60, 192), progress.part(0.22, 0.3))
        simulated = self._lab.simulated(Stream.EMULATOR, taught, TEACHING_SIDE, progress.muted())
        flat = flat_cases(Stream.TRAIN, scaled(200), (_FLAT_SIDE,))
        sources = [
            Source(simulated, render, 2),
            Source(own, retouch, 4),
            Source(wide, retouch, 1),
            # These keep up what the default model knows of other grains, and of when to refuse.
            Source(flat, render, 1),
            Source(simulated + flat, unanswerable, 1),
        ]
        networks = [load_phase_network(default, member) for member in range(_MEMBERS)]
        self._finish(networks, sources, steps, progress.part(0.3, 0.8))
        part = progress.part(0.8, 0.88, "Simulating images")
        unseen = self._lab.simulated(Stream.CALIBRATE, scaled(16), TEACHING_SIDE, part)
        self._calibrate(
            Calibration.load(default / CALIBRATION_FILE).field_of_view,
            [Source(unseen, render, 6), Source(unseen + own + wide, retouch, 1), self._flat(60)],
            unseen,
            progress.part(0.88, 1),
        )
        return {
            "started_from": model_checksum(default),
            "simulated_images": taught,
            "emulated_images": len(own + wide),
            "refining_steps": steps,
        }

    def scratch(self, progress: Progress) -> dict[str, Any]:
        scaled = self.order.scaled
        first_steps, shared_steps, refining_steps = scaled(9000), scaled(14800), scaled(2000)
        part = progress.part(0, 0.13, "Simulating images")
        varied = varied_cases(self.work, Stream.TRAIN, scaled(520), part.part(0, 0.85))
        fractures = varied_cases(self.work, Stream.FRACTURE, scaled(36), part.part(0.85, 1))
        emulator = self._emulator(scaled(40), scaled(1500), progress.part(0.13, 0.15))
        own, wide = self._emulated(emulator, (1600, 400), (600, 256), progress.part(0.15, 0.22))
        # The first few are never trained on, so that the recipe can be judged before it is tested.
        own, wide = own[len(own) // 8 :], wide[len(wide) // 6 :]
        flat = flat_cases(Stream.TRAIN, scaled(2500), (_FLAT_SIDE,))
        sources = [
            Source(varied, render, 2),
            Source(flat, render, 3),
            Source(own, retouch, 4),
            Source(wide, retouch, 1),
            Source(varied + flat[::3] + 3 * fractures, unanswerable, 2),
        ]
        # The members share most of their training, since length helps more than independence.
        torch.manual_seed(0)
        network, part = PhaseNetwork(), progress.part(0.22, 0.7)
        first = [Source(varied, render, 8)]
        self._fit(network, "First stage", first, False, 0, first_steps, part.part(0, 0.33))
        self._fit(
            network, "Second stage", sources, True, _MEMBERS, shared_steps, part.part(0.33, 1)
        )
        networks = [deepcopy(network) for _ in range(_MEMBERS)]
        self._finish(networks, sources, refining_steps, progress.part(0.7, 0.88))
        part = progress.part(0.88, 0.94, "Simulating images")
        unseen = varied_cases(self.work, Stream.CALIBRATE, scaled(160), part.part(0, 0.6))
        # A quick trial needs no more than the networks' smallest image.
        side = 400 if self.order.effort > 0.1 else TEACHING_SIDE
        anchors = self._lab.simulated(Stream.CALIBRATE, scaled(24), side, part.part(0.6, 1))
        self._calibrate(
            fit_field_of_view(scaled(4000, 40), progress.part(0.94, 0.95, "Calibrating")),
            [
                Source(unseen, render, 6),
                Source(own[:600] + wide[:300], retouch, 1),
                Source(own[600:1200], lambda case, rng: (case.image, case.brighter), 1),
                self._flat(500),
            ],
            anchors,
            progress.part(0.95, 1),
        )
        return {
            "simulated_images": len(varied),
            "emulated_images": len(own + wide),
            "simulated_fractures": len(fractures),
            "flat_images": len(flat),
            "first_steps": first_steps,
            "shared_steps": shared_steps,
            "refining_steps": refining_steps,
        }

    def paper(self, progress: Progress) -> dict[str, Any]:
        scaled, backbone = self.order.scaled, self.order.backbone
        # A wrong name should fail now, not after the images are made.
        pretrained_backbone(backbone)
        emulator = self._emulator(scaled(40), scaled(1500), progress.part(0, 0.02))
        part = progress.part(0.02, 0.07, "Emulating images")
        cases = self._lab.emulated(emulator, scaled(1600, 8), 400, part)
        part = progress.part(0.07, 0.09, "Simulating images")
        validation = self._lab.simulated(Stream.CALIBRATE, scaled(32), 272, part)
        networks, training = fit_paper_networks(
            cases,
            validation,
            backbone,
            120 * self.order.effort,
            self.work / "paper.pt",
            progress.part(0.09, 0.99, "Training"),
            partial(self.on_losses, "All three networks"),
        )
        for member, network in enumerate(networks):
            export_paper_network(network, self.model, member)
        exported = Networks(self.model)
        outputs = [
            run_on_cutouts(exported, case.image, draw_corners(case.top_labels.shape, 0))
            for case in validation
        ]
        errors = np.array([
            to_vector(valid_parameters(found.mean(axis=0)))
            - to_vector(valid_parameters(case.parameters))
            for case, found in zip(validation, outputs, strict=True)
        ])  # fmt: skip
        # About zero, not their mean: the paper corrects no bias, so the intervals must hold it.
        covariance = errors.T @ errors / len(errors)
        write_record({"covariance": covariance.tolist()}, self.model / CALIBRATION_FILE)
        images = {"emulated_images": len(cases), "simulated_validation_images": len(validation)}
        return {"backbone": f"timm/{backbone}"} | images | training

    @property
    def _lab(self) -> LabImages:
        return LabImages(self.order.conditions, self.work)

    def _emulator(self, images: int, steps: int, progress: Progress) -> Emulator:
        return self._lab.emulator(images, steps, progress, partial(self.on_losses, "Emulator"))

    def _emulated(
        self, emulator: Emulator, own: tuple[int, int], wide: tuple[int, int], progress: Progress
    ) -> tuple[list[Case], list[Case]]:
        """A count and a side each, for the ranges asked for and for far wider ones."""
        widened = LabImages(self.order.conditions.widened(), self.work / "wide")
        parts = progress.part(0, 0.8, "Emulating images"), progress.part(0.8, 1, "Emulating images")
        count = partial(self.order.scaled, fewest=_FEWEST_CALIBRATION_CASES)
        return (
            self._lab.emulated(emulator, count(own[0]), own[1], parts[0]),
            widened.emulated(emulator, count(wide[0]), wide[1], parts[1]),
        )

    def _flat(self, count: int) -> Source:
        cases = flat_cases(Stream.CALIBRATE, self.order.scaled(count), _FLAT_CALIBRATION_SIDES)
        return Source(cases, render, 1)

    def _fit(
        self,
        network: PhaseNetwork,
        name: str,
        sources: Sequence[Source],
        refining: bool,
        seed: int,
        steps: int,
        progress: Progress,
    ) -> None:
        checkpoint = self.work / f"{'refine' if refining else 'first'}_{seed}.pt"
        part, on_losses = progress.part(0, 1, f"Training: {name}"), partial(self.on_losses, name)
        fit_network(network, sources, refining, seed, steps, checkpoint, part, on_losses)

    def _finish(
        self,
        networks: list[PhaseNetwork],
        sources: Sequence[Source],
        steps: int,
        progress: Progress,
    ) -> None:
        for member, network in enumerate(networks):
            part = progress.part(member / _MEMBERS, (member + 1) / _MEMBERS)
            self._fit(network, f"Network {member + 1}", sources, True, member, steps, part)
            export_phase_network(network, self.model, member)

    def _calibrate(
        self,
        field_of_view: ErrorModel,
        sources: Sequence[Source],
        anchors: Sequence[Case],
        progress: Progress,
    ) -> None:
        networks = Networks(self.model)
        fitted = fit_phase_map(networks, sources, progress.part(0, 1, "Calibrating"))
        calibration = Calibration(field_of_view, anchor(fitted, networks, anchors))
        calibration.save(self.model / CALIBRATION_FILE)
