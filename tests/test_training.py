"""Whatever needs torch runs in a child process, since it must not share one with OpenGL."""

import json
import shutil
import subprocess
import sys
import zipfile
from threading import Event

import numpy as np
import pytest
from support import needs_torch, picture_of, section

from sofcview import Cancelled, Conditions, InputError, Micrograph, Order, Progress, predict, train
from sofcview.core.resources import MODELS
from sofcview.training.streams import Stream
from sofcview.training.varied_cases import draw_case

LAB = Conditions(pores="resin", kv=10, electrons=300, pixel_nm=60)


def run_with_torch(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_a_case_depends_on_its_stream_and_index_alone():
    streams = (Stream.TRAIN, Stream.TRAIN, Stream.CALIBRATE)
    first, again, held_out = (draw_case(stream, 2, 24) for stream in streams)
    assert np.array_equal(first.counts, again.counts)
    assert not np.array_equal(first.top_labels, held_out.top_labels)


@needs_torch
def test_training_and_prediction_agree_on_the_statistics_and_the_weights():
    counted, trained_on, exported, from_arrays = run_with_torch("""
import json, numpy as np, torch, sofcview
from sofcview.inference.model_store import load_model
from sofcview.inference.network_io import network_input
from sofcview.inference.section_statistics import SectionStatistics
from sofcview.training.export import load_phase_network
from sofcview.training.phase_network import pair_chances
classes = np.random.default_rng(0).integers(3, size=(9, 15)).repeat(5, 0).repeat(3, 1)
is_class = torch.tensor(np.equal.outer(np.arange(3), classes)[None]).float()
model, channels = load_model(), network_input(sofcview.read_image(sofcview.SAMPLE_IMAGE).pixels)
with torch.no_grad():
    network = load_phase_network(model.folder, 1).eval()
    outputs = network(torch.tensor(channels[None])).pair_chances[0]
print(json.dumps([a.tolist() for a in (
    SectionStatistics.of_classes(classes).pair_chances, pair_chances(is_class)[0],
    model.networks.run(1, channels)[2], outputs)]))
""")
    assert np.array(trained_on) == pytest.approx(np.array(counted), rel=1e-4)
    assert np.array(from_arrays) == pytest.approx(np.array(exported), rel=0.01)


@needs_torch
def test_muon_steps_as_torchs_does():
    differences = run_with_torch("""
import json, torch
from sofcview.training.muon import Muon
torch.manual_seed(0)
ours = [torch.randn(12, 40), torch.randn(30, 8)]
theirs, first = ([each.clone() for each in ours] for _ in range(2))
peer = torch.optim.Muon(theirs, 0.01, weight_decay=0.5, adjust_lr_fn="match_rms_adamw")
(own := Muon(ours, weight_decay=0.5)).param_groups[0]["lr"] = 0.01
for _ in range(5):
    for a, b in zip(ours, theirs):
        a.grad = torch.randn_like(a)
        b.grad = a.grad.clone()
    own.step(), peer.step()
print(json.dumps([float((a - b).norm() / (b - c).norm()) for a, b, c in zip(ours, theirs, first)]))
""")
    assert max(differences) < 0.02


@needs_torch
def test_a_cancelled_training_carries_on_to_a_listed_model(cli, anode_png):
    order, stop, first_run = Order(LAB, effort=0.01), Event(), {}

    def stop_in_the_second_network(network, losses):
        first_run[network] = losses
        if network == "Network 2":
            stop.set()

    with pytest.raises(Cancelled):
        train(
            "Lab µ", order, progress=Progress(cancelled=stop), on_losses=stop_in_the_second_network
        )
    assert [model["name"] for model in cli("models")[1]] == ["default", "paper"]
    with pytest.raises(InputError, match="other settings"):
        train("Lab µ", Order(LAB, effort=0.03))

    reports = []
    folder = train("Lab µ", order, on_losses=lambda *both: reports.append(both))
    # The finished network's whole history comes back at once, from its checkpoint.
    assert next(losses for name, losses in reports if name == "Network 1") == first_run["Network 1"]
    listed = cli("models")[1][-1]
    assert (listed["name"], listed["trained_for"]) == ("Lab µ", LAB.as_dict())
    assert json.loads((folder / "evaluation" / "evaluation.json").read_text())["pixels_right"] > 0.8
    assert {path.suffix for path in folder.iterdir()} == {".onnx", ".npz", ".json", ""}
    with zipfile.ZipFile(folder / "member_0.npz") as arrays:
        assert all(b"'|O'" not in arrays.read(name)[:128] for name in arrays.namelist())

    options = ("--pixel-nm", 50, "--brighter", "ceramic", "--model", "Lab µ")
    assert cli("predict", anode_png, *options)[1][0]["model"] == "Lab µ"
    assert cli("train", "Lab µ")[0] == 2


@needs_torch
def test_a_short_training_from_nothing_has_learned(tmp_path):
    folder = train(order=Order(LAB, "scratch", effort=0.006), folder=tmp_path / "model")
    labels = section()
    image = Micrograph(picture_of(labels), 50.0)
    prediction = predict(image, brighter="ceramic", model=folder, anyway=True)
    assert np.mean(prediction.phase_map() == labels) > 0.6


@needs_torch
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["default"], "shipped model"),
        (["../up"], "cannot name"),
        (["lab", "--kv", 2], "same grey"),
        (["lab", "--pixel-nm", 400], "cannot show"),
        (["lab", "--backbone", "resnet18"], "Only the recipe 'paper'"),
    ],
)
def test_what_cannot_be_trained_is_refused_at_once(cli, home, arguments, cause):
    status, _, error = cli("train", *arguments)
    assert status == 2
    assert cause in error
    assert not (home / "models").exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("training.json", '{"format": 2, "method": "ensemble", "summary": ""}', "newer sofcview"),
        ("training.json", "[]", "not the record"),
        ("calibration.json", "{", "damaged"),
        ("member_1.onnx", "no network", "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(tmp_path, anode_png, name, content, cause):
    folder = shutil.copytree(MODELS / "default", tmp_path / "copy")
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=f"copy.*{cause}"):
        predict(anode_png, pixel_nm=50, brighter="ceramic", model=folder)
