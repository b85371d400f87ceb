import subprocess
import sys

import numpy as np
import pytest
import tifffile
from support import section

from sofcview import SAMPLE_IMAGE, read_volume
from sofcview.cli.main import main
from sofcview.descriptors.catalogue import DESCRIPTORS, Descriptors

FACTS = ("--pixel-nm", 50, "--brighter", "ceramic")
MODEL = ("--fractions", "pore=0.3,nickel=0.3", "--p", "2,1.8,2,1.8")
PHASES = {"pore", "nickel", "ceramic"}


def test_generate_simulate_predict_needs_nothing_typed(cli, tmp_path):
    volume, image = tmp_path / "v.tif", tmp_path / "sem.tif"
    assert cli("generate", "-o", volume, *MODEL, "--size", "60,128,144")[0] == 0
    assert cli("simulate", volume, "-o", image, "--electrons", 700)[0] == 0
    _, info, _ = cli("info", image)
    assert (info["pixel_nm"], info["shape"], info["analysed_shape"]) == (50, [128, 144], [128, 144])
    assert cli("info", volume)[1]["shape"] == [60, 128, 144]
    status, (entry,), _ = cli("predict", image, "--phase-maps", tmp_path / "maps")
    assert status == 0
    assert list(entry["parameters"]) == ["lambda_y", "lambda_z", "p1", "p2", "p3", "p4"]
    assert "simulated_image" in [warning["name"] for warning in entry["warnings"]]
    assert np.mean(tifffile.imread(tmp_path / "maps/sem.tif") == tifffile.imread(volume)[0]) > 0.9


def test_reconstruct_writes_a_volume_that_measures_as_reported(
    cli, anode_png, tmp_path, small_volumes
):
    status, result, _ = cli(
        "reconstruct", anode_png, "-o", tmp_path / "out", *FACTS, "--voxel-nm", 90
    )
    assert status == 0
    assert (tmp_path / "out/report.pdf").read_bytes().startswith(b"%PDF")
    assert (
        tifffile.TiffFile(tmp_path / "out/volume.tif").imagej_metadata["sofcview_brighter"]
        == "ceramic"
    )
    _, measured, _ = cli("measure", tmp_path / "out/volume.tif")
    reported, own = (
        Descriptors.of_nested({key: each[key] for key in DESCRIPTORS})
        for each in (result["descriptors"], measured)
    )
    for key, estimate in reported.values.items():
        assert estimate["value"] == pytest.approx(own[key], abs=0.003)


def test_size_voxel_and_seed_reach_the_volume(cli, anode_png, tmp_path, small_volumes):
    for seed in (1, 2):
        options = ("--size", 24, "--voxel-nm", 110, "--seed", seed, "--quick")
        assert cli("reconstruct", anode_png, "-o", tmp_path / str(seed), *FACTS, *options)[0] == 0
    first, second = (read_volume(tmp_path / f"{seed}/volume.tif") for seed in (1, 2))
    assert (first.labels.shape, first.voxel_nm) == ((24, 24, 24), 110)
    assert not np.array_equal(first.labels, second.labels)


def test_a_bad_file_in_a_batch_costs_only_itself(cli, anode_png, tmp_path):
    (tmp_path / "empty.tif").touch()
    status, (bad, good), errors = cli("predict", tmp_path / "empty.tif", anode_png, *FACTS)
    assert status == 2
    assert "empty" in bad["error"]
    assert set(good["volume_fraction"]) == PHASES
    assert errors.count("empty.tif") == 1


def test_missing_values_are_null_and_said_in_words(cli, capsys, tmp_path):
    np.save(path := tmp_path / "wall.npy", np.repeat([0, 127, 0], 16).reshape(3, 4, 4))
    _, measured, _ = cli("measure", path, "--voxel-nm", 50)
    assert measured["geodesic_tortuosity"] == dict.fromkeys(PHASES)
    assert measured["mean_chord_um"]["ceramic"] is None
    main(["measure", str(path), "--voxel-nm", "50", "--only", "geodesic_tortuosity"])
    table = capsys.readouterr().out
    assert "does not percolate" in table
    assert "TPB" not in table


def test_results_are_replaced_only_with_overwrite(cli, tmp_path):
    (path := tmp_path / "v.tif").write_text("earlier")
    status, _, errors = cli("generate", "-o", path, *MODEL, "--size", 8)
    assert (status, path.read_text()) == (2, "earlier")
    assert "--overwrite" in errors
    assert cli("generate", "-o", path, *MODEL, "--size", 8, "--overwrite")[0] == 0
    assert read_volume(path).labels.shape == (8, 8, 8)


def test_an_input_is_never_replaced(cli, tmp_path):
    (image := tmp_path / "a.tif").write_bytes(SAMPLE_IMAGE.read_bytes())
    assert cli("predict", image, "--phase-maps", tmp_path, "--overwrite")[0] == 2
    assert image.read_bytes() == SAMPLE_IMAGE.read_bytes()
    cli("generate", "-o", volume := tmp_path / "v.tif", *MODEL, "--size", 8)
    assert cli("simulate", volume, "-o", volume, "--overwrite")[0] == 2


def test_two_images_of_one_stem_do_not_share_a_phase_map(cli, anode_png, tmp_path):
    maps = ("--phase-maps", tmp_path / "maps", "--overwrite")
    (twin := tmp_path / "anode.tif").write_bytes(SAMPLE_IMAGE.read_bytes())
    status, (_, second), _ = cli("predict", anode_png, twin, *FACTS, *maps)
    assert status == 2
    assert "would replace" in second["error"]
    assert tifffile.imread(tmp_path / "maps/anode.tif").shape == section().shape


@pytest.mark.parametrize(
    "arguments",
    [
        ("predict", "IMAGE", "--brighter", "nickel"),
        ("predict", "IMAGE", "--pixel-nm", 50),
        ("predict", "IMAGE", "--pixel-nm", 0, "--brighter", "nickel"),
        ("predict", "IMAGE", *FACTS, "--model", "none"),
        ("reconstruct", "IMAGE", "-o", "IMAGE", *FACTS),
        ("reconstruct", "IMAGE", "-o", "OUT", *FACTS, "--size", 0),
        ("reconstruct", "IMAGE", "-o", "OUT", *FACTS, "--size", 99999),
        ("generate", "-o", "OUT", *MODEL, "--seed", -1),
        ("generate", "-o", "OUT", "--fractions", "pore=0,3,nickel=0,3", "--p", "2,2,2,2"),
        ("generate", "-o", "OUT", "--fractions", "pore=30,nickel=30", "--p", "2,2,2,2"),
        ("generate", "-o", "OUT", "--fractions", "pore=0.3", "--p", "2,2,2,2"),
        ("measure", "IMAGE"),
        ("info", "OUT"),
        ("predcit", "IMAGE"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(cli, anode_png, tmp_path, arguments):
    paths = {"IMAGE": anode_png, "OUT": tmp_path / "out.tif"}
    status, _, errors = cli(*(paths.get(argument, argument) for argument in arguments))
    assert (status, errors.count("\n")) == (2, 1)
    assert list(tmp_path.iterdir()) == [anode_png]


def test_the_main_job_loads_no_qt_torch_or_vtk(anode_png, tmp_path):
    script = (
        "from sofcview.inference import descriptor_intervals as d, reconstruction as r;"
        "r._CHORDS_ACROSS, r._SMALLEST_SIDE, d._DRAW_SIDE_VOXELS = 9, 48, 40;"
        "import sys; from sofcview.cli.main import main; assert main(sys.argv[1:]) == 0;"
        "assert not {'PySide6', 'torch', 'vtkmodules'} & set(sys.modules)"
    )
    arguments = ["reconstruct", anode_png, "-o", tmp_path, *map(str, FACTS), "--voxel-nm", "100"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("arguments", [("--help",), ("models",), ("info", SAMPLE_IMAGE)])
def test_a_quick_command_loads_no_slow_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sofcview", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "sofcview.cli.main" in loaded
    assert not loaded & {"scipy", "numba", "matplotlib", "onnxruntime"}
