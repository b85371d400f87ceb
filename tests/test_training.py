import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from support import picture_of, section

from sofcview import Micrograph, predict
from sofcview.inference.network_io import CLASSES, true_outputs
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.training.cases import draw_case


def test_the_training_targets_average_to_the_statistics_that_the_fit_expects():
    classes = section(400)
    averages = true_outputs(classes)[CLASSES:].mean(axis=(1, 2)).reshape(3, 3)
    assert averages == pytest.approx(
        SectionStatistics.of_classes(classes).pair_chances[:3], rel=0.01
    )


def test_a_case_depends_on_its_split_and_index_alone():
    first, again, held_out = (draw_case(split, 2, 24) for split in ("train", "train", "test"))
    assert np.array_equal(first.counts, again.counts)
    assert not np.array_equal(first.top_labels, held_out.top_labels)


@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="needs the extra 'train'")
def test_a_short_training_gives_a_model_that_has_learned(tmp_path):
    # In a child process: torch must not share one with OpenGL.
    sizes = {"training-images": 6, "members": 1, "steps": 120, "calibration-images": 2}
    options = [f"--{name}={size}" for name, size in sizes.items()] + ["--calibration-sections=60"]
    command = [sys.executable, "-m", "sofcview.training", tmp_path / "work", tmp_path / "model"]
    subprocess.run([*command, *options], check=True, capture_output=True)
    labels = section()
    image = Micrograph(picture_of(labels), 50.0)
    prediction = predict(image, brighter="ceramic", model=str(tmp_path / "model"), anyway=True)
    assert np.mean(prediction.phase_map() == labels) > 0.6
