"""From torch to the files of a model, none of which holds code or a pickle."""

import logging
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from sofcview.files.access import reading
from sofcview.inference import paper_io
from sofcview.inference.network_io import STRIDE
from sofcview.training.phase_network import PhaseNetwork, class_chances, roughness_log_spreads

# Smaller arrays are offsets and scales, which cost nothing to keep exact.
_FEWEST_HALVED = 1024
# The exporter warns of every optional package that it does not find.
logging.getLogger("torch.onnx").setLevel(logging.ERROR)


class _Answer(nn.Module):
    """The fields of `network_io.Answer`."""

    def __init__(self, network: PhaseNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(image)
        chances = class_chances(outputs.logits)
        return chances, outputs.fractions, outputs.pair_chances, roughness_log_spreads(outputs)


def member_path(folder: Path, member: int, suffix: str = ".onnx") -> Path:
    return folder / f"member_{member}{suffix}"


def export_phase_network(network: PhaseNetwork, folder: Path, member: int) -> None:
    """Also as plain arrays, from which another model can start."""
    rows, columns = (STRIDE * torch.export.Dim(name, min=4) for name in ("rows", "columns"))
    shapes = ({2: rows, 3: columns},)
    _export(_Answer(network), (1, 2, 128, 192), member_path(folder, member), shapes)
    arrays = {name: _halved(value.numpy()) for name, value in network.state_dict().items()}
    np.savez_compressed(member_path(folder, member, ".npz"), allow_pickle=False, **arrays)


def load_phase_network(folder: Path, member: int) -> PhaseNetwork:
    network, path = PhaseNetwork(), member_path(folder, member, ".npz")
    with reading(path), np.load(path) as arrays:
        network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays})
    return network


def export_paper_network(network: nn.Module, folder: Path, member: int) -> None:
    _export(
        network, (1, 1, paper_io.CUTOUT_SIDE, paper_io.CUTOUT_SIDE), member_path(folder, member)
    )


@torch.no_grad()
def _export(network: nn.Module, shape: tuple[int, ...], path: Path, dynamic: object = None) -> None:
    network = network.to("cpu", memory_format=torch.contiguous_format).eval()
    program = torch.onnx.export(
        network, (torch.zeros(shape),), input_names=["image"], dynamic_shapes=dynamic, verbose=False
    )
    model = program.model_proto
    # The exporter notes on every part the source file that it came from.
    graph = model.graph
    for part in (graph, *graph.node, *graph.initializer, *graph.value_info):
        part.ClearField("metadata_props")
    for weights in graph.initializer:
        stored = _halved(onnx.numpy_helper.to_array(weights))
        if stored.dtype == np.float16:
            name = weights.name
            weights.CopyFrom(onnx.numpy_helper.from_array(stored, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)


def _halved(array: np.ndarray) -> np.ndarray:
    is_large = array.dtype == np.float32 and array.size >= _FEWEST_HALVED
    return array.astype(np.float16) if is_large else array
