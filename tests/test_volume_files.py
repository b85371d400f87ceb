import mrcfile
import numpy as np
import pytest
import pyvista
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from support import ANODE

from sofcview import InputError, Phase, export_volume, generate, measure, read_volume, write_volume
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


def ball(sides_nm, radius_nm=500):
    axes = [(np.arange(1300 // side) + 0.5) * side - 650 for side in sides_nm]
    z, y, x = np.meshgrid(*axes, indexing="ij")
    return np.uint8(127) * (z**2 + y**2 + x**2 < radius_nm**2)


@pytest.mark.parametrize("sides_nm", [(50, 25, 25), (65, 26, 20)])
def test_a_ball_in_unequal_voxels_is_round_and_of_the_right_size(tmp_path, sides_nm):
    metadata = {"unit": "nm", "spacing": sides_nm[0], "axes": "ZYX"}
    resolution = (1 / sides_nm[2], 1 / sides_nm[1])
    tifffile.imwrite(
        tmp_path / "v.tif", ball(sides_nm), imagej=True, resolution=resolution, metadata=metadata
    )
    volume = read_volume(tmp_path / "v.tif")
    found = measure(volume, only=["volume_fraction", "surface_area_per_um"])
    assert volume.voxel_nm == min(sides_nm)
    assert found["volume_fraction", "nickel"] * 1.3**3 == pytest.approx(np.pi / 6, rel=0.03)
    assert found["surface_area_per_um", "nickel"] * 1.3**3 == pytest.approx(np.pi, rel=0.03)
    assert np.argwhere(volume.labels).std(axis=0) * volume.voxel_nm == pytest.approx(
        500 / 5**0.5, rel=0.02
    )
    with pytest.raises(InputError, match="Give all three"):
        read_volume(tmp_path / "v.tif", 25)


def test_a_slice_spacing_that_nobody_set_is_asked_for(tmp_path):
    for extra in ({}, {"spacing": 1.0}):
        metadata = {"unit": "um", "axes": "ZYX", **extra}
        tifffile.imwrite(
            tmp_path / "v.tif", VALUES, imagej=True, resolution=(40, 40), metadata=metadata
        )
        with pytest.raises(InputError, match="25 nm, but the slices' spacing"):
            read_volume(tmp_path / "v.tif")
        assert read_volume(tmp_path / "v.tif", 25).labels.shape == VALUES.shape


def test_three_sides_on_the_command_line_go_by_name(tmp_path, cli):
    np.save(path := tmp_path / "v.npy", VALUES)
    _, found, _ = cli(
        "measure", path, "--voxel-nm", "Z=0.1 µm, x=50, y=50", "--only", "volume_fraction"
    )
    assert (found["shape"], found["voxel_nm"]) == ([24, 20, 28], 50)
    for unclear in ("25x25x50", "50,25,25"):
        status, _, message = cli("measure", path, "--voxel-nm", unclear)
        assert status == 2 and "which side is which" in message


@pytest.fixture
def slices(tmp_path):
    volume = generate(ANODE, (200, 9, 8), 50.0)
    for index, plane in enumerate(np.array([0, 127, 255], np.uint8)[volume.labels]):
        Image.fromarray(plane).save(tmp_path / f"s{index + 1}.png")
    return volume


def test_a_folder_of_slices_is_read_in_the_order_of_their_numbers(tmp_path, slices):
    (tmp_path / "._s1.png").write_text("from a Mac")
    (tmp_path / "notes.txt").write_text("30 kV")
    assert np.array_equal(read_volume(tmp_path, 50).labels, slices.labels)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: Image.new("L", (8, 10)).save(folder / "s77.png"), "s77.png.*8 × 10"),
        (lambda folder: (folder / "s77.png").unlink(), "missing after s76.png"),
        (lambda folder: Image.new("L", (8, 9)).save(folder / "s77.tif"), "repeats s77.png"),
        (lambda folder: Image.new("L", (8, 9)).save(folder / "mean.png"), "mean.png.*not numbered"),
    ],
)
def test_an_odd_slice_is_named(tmp_path, slices, spoil, message):
    spoil(tmp_path)
    with pytest.raises(InputError, match=message):
        read_volume(tmp_path, 50)


@pytest.mark.parametrize("suffix", [".tif", ".vti", ".vtk", ".raw"])
def test_every_format_comes_back_whole(tmp_path, suffix):
    for path in export_volume(VOLUME, tmp_path / f"v{suffix}"):
        back = read_volume(path)
        assert np.array_equal(back.labels, VOLUME.labels)
        assert (back.voxel_nm, back.kind) == (118.4, VOLUME.kind)


def test_vtk_reads_the_raw_file_by_its_header(tmp_path):
    write_volume(VOLUME, tmp_path / "v.raw")
    grid = pyvista.read(tmp_path / "v.mhd")
    assert grid.spacing == pytest.approx((0.1184,) * 3)
    assert np.array_equal(grid.active_scalars.reshape(VALUES.shape), VALUES)


def test_files_of_other_programs(tmp_path):
    with mrcfile.new(tmp_path / "v.mrc", VOLUME.labels.astype(np.int8)) as file:
        file.voxel_size = 1184
    labels = {"pore": 0, "nickel": 1, "ceramic": 2}
    back = read_volume(tmp_path / "v.mrc", labels=labels)
    assert back.voxel_nm == 118.4 and np.array_equal(back.labels, VOLUME.labels)

    grid = pyvista.ImageData(dimensions=VALUES.shape[::-1])
    grid["material"] = VALUES.ravel()
    grid.save(tmp_path / "v.vtk")
    with pytest.raises(InputError, match="not in the file"):
        read_volume(tmp_path / "v.vtk")
    assert np.array_equal(read_volume(tmp_path / "v.vtk", 50).labels, VOLUME.labels)

    for dtype in ("u1", "<u2", "<f4"):
        VALUES.astype(dtype).tofile(tmp_path / "v.raw")
        assert np.array_equal(
            read_volume(tmp_path / "v.raw", 50, shape=VALUES.shape).labels, VOLUME.labels
        )
    with pytest.raises(InputError, match="--shape"):
        read_volume(tmp_path / "v.raw", 50)
    with pytest.raises(InputError, match="bytes are not"):
        read_volume(tmp_path / "v.raw", 50, shape=(12, 20, 27))


def test_a_volume_over_the_limit_is_refused_from_its_header(tmp_path):
    write_volume(VOLUME, tmp_path / "v.raw")
    write_volume(VOLUME, tmp_path / "v.vti")
    for name, old, new in (
        ("v.mhd", b"28 20 12", b"2800 2000 1200"),
        ("v.vti", b"0 28 0 20 0 12", b"0 2800 0 2000 0 1200"),
    ):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(old, new))
        with pytest.raises(InputError, match="over the limit"):
            read_volume(tmp_path / name)


@given(
    st.sampled_from([".mhd", ".tif", ".npy", ".mrc"] * 5 + [".vti", ".vtk"]),
    st.randoms(use_true_random=False),
)
@settings(max_examples=90)
def test_a_damaged_file_gives_a_volume_or_a_clear_error(tmp_path, suffix, random):
    path = tmp_path / f"v{suffix}"
    if suffix == ".npy":
        np.save(path, VALUES)
    elif suffix == ".mrc":
        mrcfile.write(path, VALUES, overwrite=True, voxel_size=500)
    else:
        write_volume(VOLUME, path.with_suffix(".raw") if suffix == ".mhd" else path, overwrite=True)
    data = bytearray(path.read_bytes())
    for _ in range(3):
        data[random.randrange(min(len(data), 400))] = random.randrange(256)
    path.write_bytes(data[: random.choice([len(data), random.randrange(len(data))])])
    try:
        assert read_volume(path, 50).labels.size
    except InputError as error:
        assert str(path) in str(error)


def test_stl_surfaces_are_closed_face_outwards_and_hold_their_phases(tmp_path):
    volume = generate(ANODE, (40, 50, 60), 40.0)
    paths = export_volume(volume, tmp_path / "anode.stl")
    assert [path.name for path in paths] == [f"anode_{phase.key}.stl" for phase in Phase]
    for phase, path in zip(Phase, paths, strict=True):
        mesh = pyvista.read(path)
        assert mesh.n_open_edges == 0
        assert mesh.bounds == pytest.approx((0, 2.4, 0, 2.0, 0, 1.6), abs=1e-4)
        corners = mesh.points[mesh.regular_faces].astype(float)
        signed_um3 = np.linalg.det(corners).sum() / 6
        assert signed_um3 == pytest.approx((volume.labels == phase).sum() * 0.04**3, rel=0.04)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    (path := tmp_path / "v.tif").write_text("earlier")

    def fill_the_disk(partial, *_):
        partial.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tiff, "write_tiff", fill_the_disk)
    with pytest.raises(InputError, match="No space"):
        write_volume(VOLUME, path, overwrite=True)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "earlier")]
