import numpy as np
import pytest
import pyvista
import tifffile
from support import ANODE

from sofcview import InputError, generate, read_volume, write_volume
from sofcview.files import tiff

VOLUME = generate(ANODE, (12, 20, 28), 118.4)
VALUES = np.array([0, 127, 255], np.uint8)[VOLUME.labels]


@pytest.mark.parametrize("shape", [(12, 20, 28), (3, 9, 8), (7, 6, 3), (4, 4, 4)])
def test_tiff_round_trip(tmp_path, shape):
    volume = generate(ANODE, shape, 118.4)
    write_volume(volume, tmp_path / "v.tif")
    assert np.array_equal(
        tifffile.imread(tmp_path / "v.tif"), np.take([0, 127, 255], volume.labels)
    )
    back = read_volume(tmp_path / "v.tif")
    assert back.voxel_nm == 118.4
    assert np.array_equal(back.labels, volume.labels)


@pytest.mark.parametrize("suffix", [".vti", ".vtk"])
def test_vtk_keeps_axes_and_scale(tmp_path, suffix):
    write_volume(VOLUME, path := tmp_path / f"v{suffix}", facts={"brighter": "nickel"})
    grid = pyvista.read(path)
    assert grid.bounds[1::2] == pytest.approx(np.array([28, 20, 12]) * 0.1184)
    assert np.array_equal(grid.cell_data["phase"].reshape(12, 20, 28), VALUES)
    assert grid.field_data["brighter"][0] == "nickel"


def test_other_labels_are_never_guessed(tmp_path):
    np.save(path := tmp_path / "v.npy", np.take([5, 255, 128], VOLUME.labels))
    with pytest.raises(InputError, match=r"5, 128, 255.*--labels"):
        read_volume(path, 50)
    with pytest.raises(InputError, match="do not cover"):
        read_volume(path, 50, {"pore": 5, "nickel": 255, "ceramic": 127})
    with pytest.raises(InputError, match="--voxel-nm"):
        read_volume(path, None, {"pore": 5, "nickel": 255, "ceramic": 128})
    volume = read_volume(path, 50, {"pore": 5, "nickel": 255, "ceramic": 128})
    assert np.array_equal(volume.labels, VOLUME.labels)


def test_grey_data_is_not_taken_for_labels(tmp_path):
    tifffile.imwrite(tmp_path / "v.tif", np.arange(500, dtype=np.uint16).reshape(5, 10, 10))
    with pytest.raises(InputError, match="500 grey levels"):
        read_volume(tmp_path / "v.tif", 50)


def test_slices_appended_one_by_one(tmp_path):
    for plane in VALUES:
        tifffile.imwrite(tmp_path / "v.tif", plane, append=True)
    assert np.array_equal(read_volume(tmp_path / "v.tif", 50).labels, VOLUME.labels)


@pytest.mark.parametrize(
    "options", [{}, {"imagej": True}, {"compression": "zlib", "metadata": None}]
)
@pytest.mark.parametrize("kept", [0.2, 0.5, 0.7])
def test_a_truncated_stack_is_not_taken_for_a_thinner_one(tmp_path, options, kept):
    tifffile.imwrite(path := tmp_path / "v.tif", VALUES, **options)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match="truncated"):
        read_volume(path, 50)


def test_thick_slices_are_not_taken_for_cubes(tmp_path):
    metadata = {"unit": "um", "spacing": 0.05, "axes": "ZYX"}
    tifffile.imwrite(
        tmp_path / "v.tif", VALUES, imagej=True, resolution=(40, 40), metadata=metadata
    )
    with pytest.raises(InputError, match="50 × 25 × 25"):
        read_volume(tmp_path / "v.tif")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    (path := tmp_path / "v.tif").write_text("earlier")

    def fill_the_disk(partial, *_):
        partial.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tiff, "write_tiff", fill_the_disk)
    with pytest.raises(InputError, match="No space"):
        write_volume(VOLUME, path, overwrite=True)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "earlier")]
