import struct
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from instruments import sidecars, with_data_bar, write_fei, write_tagged, write_zeiss
from support import outside_data, picture_of, section

from sofcview import ImageSetup, InputError, info, read_image
from sofcview.files.folders import images_in
from sofcview.files.header import Header
from sofcview.files.stacks import read_stack

GREY = picture_of(section(160))[:140]
BARRED = with_data_bar(GREY, 20)
SIDECARS = sidecars(160, 140, 20)
PHENOM = (
    '<FeiImage><databarHeight>20</databarHeight><pixelHeight unit="um">0.02</pixelHeight>'
    '<pixelWidth unit="um">0.02</pixelWidth><detector>BSD Full</detector></FeiImage>'
)
ATLAS = "<Fibics><Scan><Ux>0.02</Ux><Uy>0</Uy><Vx>0</Vx><Vy>-0.02</Vy><Detector>ESB</Detector>"
TAGGED = {
    "zeiss": lambda path: write_zeiss(
        path, BARRED, {"Image Pixel Size": "20 nm", "Signal A": "NTS BSD", "EHT": "15.00 kV"}
    ),
    "fei": lambda path: write_fei(path, BARRED, 140),
    "tescan": lambda path: write_tagged(
        path, BARRED, 50431, "\0\xff\1" + SIDECARS["tescan-tif.hdr"]
    ),
    "phenom": lambda path: write_tagged(path, BARRED, 34683, PHENOM),
    "atlas": lambda path: write_tagged(path, BARRED, 51023, ATLAS),
}


def names(notices):
    return {notice.name for notice in notices}


def beside(folder, sidecar, content):
    """Writes the text file and its image, and gives the image."""
    (folder / sidecar).write_bytes(content)
    path = folder / f"{sidecar.lower().split('.')[0].removesuffix('-tif')}.tif"
    tifffile.imwrite(path, BARRED)
    return path


@pytest.mark.parametrize(
    ("name", "pixel_nm", "rows", "kv", "detector"),
    [
        ("vendor/test_tiff_Zeiss_SEM_1k.tif", 2614.514, 691, 25, "HE-SE2"),
        ("vendor/test_tiff_Zeiss_SEM_512pix.tif", 11.649976, 350, 5, "InLens"),
        ("vendor/FEI-Helios-Ebeam-16bits.tif", 3372.4, 442, 5, "ETD SE"),
        ("vendor/Tescan_1.TIF", 4.537772, 1152, 1, "E-T"),
        ("vendor/JEOL SEM - etched sidewall 01.tif", 1.887, 960, 1, "SEI"),
        ("patterns/L75 on Dow 55_q02.tif", 3.96875, 836, 4, "SE(U,LA0)"),
        ("vendor/test_loading_image_saved_with_imageJ.tif", 168.67, 68, None, None),
        ("vendor/test_loading_image_saved_with_imageJ_no_scale.tif", None, 68, None, None),
        ("vendor/test_STEM_image.dm3", 0.248538, 68, 200, None),
        ("vendor/03_Scanning Preview.emi", 0.38435, 128, 200, None),
        ("vendor/03_Scanning Preview_1.ser", 0.38435, 128, 200, None),
        ("vendor/STEM HAADF-DF4-DF2-BF Diffraction Micro.emd", 87.3708, 128, 300, "HAADF"),
        ("vendor/HAADFscan.mrc", 5.679131, 16, None, None),
        ("vendor/dmTest_float32_nonSquare_diffPixelSize.dm4", 1, 13, None, None),
        ("other/battery_section.tif", None, 754, None, None),
        ("other/network_top_view.png", None, 896, None, None),
        ("anodes/dtu/grey_0250.tif", None, 501, None, None),
    ],
)
def test_files_from_real_instruments(name, pixel_nm, rows, kv, detector):
    image = read_image(outside_data(name))
    assert image.pixel_nm == (pixel_nm and pytest.approx(pixel_nm, rel=2e-4))
    assert (len(image.analysed), image.kv, image.detector) == (rows, kv, detector)
    assert image.is_backscatter is (detector and False)
    assert image.excluded is None


@pytest.mark.parametrize(
    ("name", "kind"),
    [("08_carbon.dm3", "spectrum"), ("test_diffraction_pattern.dm3", "diffraction")],
)
def test_what_is_no_micrograph_is_named(name, kind):
    with pytest.raises(InputError, match=f"{name}: this is a {kind}.*not a micrograph"):
        read_image(outside_data(f"vendor/{name}"))


def test_frames_and_detectors_of_tem_files(cli):
    emd = outside_data("vendor/STEM HAADF-DF4-DF2-BF Diffraction Micro.emd")
    emi = outside_data("vendor/03_Scanning Preview.emi")
    assert info(emd).frames == ("BF", "DF2", "DF4", "HAADF")
    assert len({read_image(emi, setup=ImageSetup(n)).checksum for n in range(1, 6)}) == 5
    assert emi in images_in(emi.parent)
    assert not any(path.suffix == ".ser" for path in images_in(emi.parent))
    default, dark_field = (
        cli("topology", emd, *more)[1][0] for more in ([], ["--detector", "df4"])
    )
    assert default["features"]["width_nm"] > 0
    # The other detectors of this file recorded nothing.
    assert "same value" in dark_field["error"]
    status, _, message = cli("info", emd, "--frame", "5")
    assert status == 2
    assert "4 “HAADF”" in message


@pytest.mark.parametrize(("side_angstrom", "pixel_nm"), [(4, 0.4), (1, None), (0, None)])
def test_an_mrc_file_is_calibrated_only_if_its_writer_knew(tmp_path, side_angstrom, pixel_nm):
    import mrcfile

    mrcfile.write(tmp_path / "a movie.MRC", GREY.astype(np.float32), voxel_size=side_angstrom)
    image = read_image(tmp_path / "a movie.MRC")
    assert image.pixel_nm == pixel_nm
    assert np.array_equal(image.analysed, GREY)


def test_an_mrc_files_bytes_are_signed_if_its_header_says_so(tmp_path):
    import mrcfile

    signed = (GREY.astype(int) - 128).astype(np.int8)
    mrcfile.write(path := tmp_path / "a.mrc", signed)
    assert np.array_equal(read_image(path).pixels, signed)
    unsigned = np.stack([GREY, GREY]).astype(np.uint8)
    with mrcfile.new(path, unsigned.view(np.int8), overwrite=True) as file:
        file.header.dmin, file.header.dmax = unsigned.min(), unsigned.max()
    assert np.array_equal(read_image(path, setup=ImageSetup(2)).pixels, GREY)
    assert np.array_equal(read_stack(path).values, unsigned)


def write_ser(path, frames, step_m=2e-10, kind=0x4122, stated_side=None):
    """A time series, in the format's later version."""
    dimension = struct.pack("<IddII6sI", len(frames), 0, 1, 0, 6, b"Number", 0)
    elements = [
        struct.pack("<ddIddIHII", 0, step_m, 0, 0, step_m, 0, 2, *(stated_side or each.shape[::-1]))
        + each[::-1].astype("<u2").tobytes()
        + struct.pack("<HHI", 0x4152, 0, 0)
        for each in frames
    ]
    table = 34 + len(dimension)
    bounds = table + 16 * len(frames) + np.cumsum([0, *map(len, elements)])
    counts = (len(frames), len(frames), table, 1)
    header = struct.pack("<HHHIIIIQI", 0x4949, 0x197, 0x220, kind, 0x4152, *counts)
    offsets = np.r_[bounds[:-1], bounds[1:] - 8].astype("<u8").tobytes()
    path.write_bytes(header + dimension + offsets + b"".join(elements))
    return path


@pytest.mark.parametrize("name", [None, "03_Scanning Preview_1.ser"])
def test_a_series_is_read_as_rosettasciio_reads_it(tmp_path, name):
    from rsciio.tia import file_reader

    ours = [GREY[:20, :30] + np.uint16(n) for n in range(3)]
    path = outside_data(f"vendor/{name}") if name else write_ser(tmp_path / "a_1.ser", ours)
    (expected,) = file_reader(str(path))
    for number, pixels in enumerate(expected["data"], 1):
        image = read_image(path, setup=ImageSetup(number))
        assert np.array_equal(image.pixels, pixels)
        assert image.pixel_nm == pytest.approx(expected["axes"][-1]["scale"])


def test_a_series_is_judged_by_its_header(tmp_path):
    for options, cause in (
        ({"stated_side": (40_000, 40_000)}, "over the limit"),
        ({"step_m": 3e7}, "diffraction"),
        ({"kind": 0x4120}, "spectrum"),
    ):
        with pytest.raises(InputError, match=cause):
            read_image(write_ser(tmp_path / "a_1.ser", [GREY], **options))
    write_ser(tmp_path / "a_2.ser", [])
    write_ser(tmp_path / "a_3.ser", [GREY])
    (emi := tmp_path / "a.emi").write_text("<AcceleratingVoltage>200000<")
    assert (read_image(emi).kv, read_image(emi).pixels.tolist()) == (200, GREY.tolist())


@pytest.mark.parametrize("maker", TAGGED)
def test_each_makers_tag(tmp_path, maker):
    TAGGED[maker](tmp_path / "a.tif")
    image = read_image(tmp_path / "a.tif")
    assert (image.pixel_nm, image.analysed.shape, image.is_backscatter) == (20, GREY.shape, True)


@pytest.mark.parametrize("sidecar", SIDECARS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: (text.replace("µ", "u") + "Note=燃料極、断面\n").encode("cp932", "replace"),
        lambda text: text.lower().replace("=", " = ").replace(".0", ",0").strip().encode(),
    ],
)
def test_a_text_file_however_it_was_saved(tmp_path, sidecar, save):
    image = read_image(beside(tmp_path, sidecar.upper(), save(SIDECARS[sidecar])))
    assert (image.pixel_nm, image.kv, image.is_backscatter) == (20, 15, True)
    assert image.analysed.shape == GREY.shape
    assert "text file" in image.pixel_size_source


def test_other_text_and_that_of_a_resized_picture_give_no_pixel_size(tmp_path):
    assert read_image(beside(tmp_path, "notes.txt", b"PixelSize=5, I think")).pixel_nm is None
    for name, text in list(sidecars(320, 280, 40).items())[:2]:
        image = read_image(beside(tmp_path, name, text.encode()))
        assert image.pixel_nm is None
        assert "resized" in image.notices[0].message


def test_zeiss_image_pixel_size_wins_at_any_width(tmp_path):
    wide = np.tile(GREY[:, :128], 16)
    write_zeiss(tmp_path / "a.tif", wide, {"Pixel Size": "20 nm", "Image Pixel Size": "10 nm"})
    write_zeiss(tmp_path / "older.tif", wide, {"Pixel Size": "20 nm"})
    assert info(tmp_path / "a.tif").pixel_nm == info(tmp_path / "older.tif").pixel_nm == 10
    assert "Image Pixel Size" in info(tmp_path / "a.tif").pixel_size_source


@pytest.mark.parametrize("stated", ["396.5 pm", "0.3965 nm", "3.965e-10 m", "0.0003965 µm"])
def test_any_unit_gives_one_value(tmp_path, stated):
    write_zeiss(tmp_path / "a.tif", GREY, {"Image Pixel Size": stated})
    assert read_image(tmp_path / "a.tif").pixel_nm == 0.3965


def test_an_unknown_unit_is_asked_about(tmp_path, cli):
    write_zeiss(tmp_path / "a.tif", GREY, {"Image Pixel Size": "396.5 au"})
    status, _, message = cli("predict", tmp_path / "a.tif", "--brighter", "nickel")
    assert status == 2
    assert "396.5 au" in message
    assert "--pixel-nm" in message


def test_the_microscope_wins_over_the_standard_resolution(tmp_path, cli):
    camera = {"resolution": (700, 700), "resolutionunit": "centimeter"}
    write_fei(tmp_path / "a.tif", BARRED, 140, **camera)
    found = info(tmp_path / "a.tif")
    assert (found.pixel_nm, names(found.warnings)) == (20, {"resolution_tag_ignored"})
    for dots in (72, 96):
        tifffile.imwrite(tmp_path / "b.tif", GREY, resolution=(dots, dots), resolutionunit="inch")
        assert cli("predict", tmp_path / "b.tif", "--brighter", "nickel")[0] == 2


def test_an_annotated_page_and_a_clean_one_are_both_offered(tmp_path):
    tifffile.imwrite(path := tmp_path / "jeol.tif", np.dstack([BARRED] * 3))
    tifffile.imwrite(path, GREY.astype(np.uint16) * 257, append=True)
    found = info(path)
    assert (found.shape, found.dtype, len(found.frames)) == (GREY.shape, "uint16", 2)
    assert np.array_equal(read_image(path, setup=ImageSetup(frame=1)).analysed, GREY)


def test_the_backscatter_channel_is_the_default(tmp_path):
    metadata = {"axes": "CYX", "Channel": {"Name": ["SE2", "BSD"]}, "PhysicalSizeX": 0.02}
    tifffile.imwrite(path := tmp_path / "a.ome.tif", np.stack([~GREY, GREY]), metadata=metadata)
    assert np.array_equal(read_image(path).analysed, GREY)
    other = read_image(path, setup=ImageSetup("se2"))
    assert (other.is_backscatter, other.pixel_nm) == (False, 20)
    assert np.array_equal(other.analysed, ~GREY)


@pytest.mark.parametrize("options", [{"imagej": True, "truncate": True}, {"compression": "zlib"}])
def test_a_slice_of_a_stack_can_be_chosen(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", np.stack([GREY // n for n in (1, 2, 3, 4, 5)]), **options)
    assert np.array_equal(read_image(tmp_path / "a.tif", setup=ImageSetup(3)).pixels, GREY // 3)


@pytest.mark.parametrize(
    ("detectors", "kind"),
    [
        ("BSD1;AsB;ESB;CBS;TLD BSE;COMPO;BED-C;YAGBSE;SE(U,LA100);T1 A+B;In-Beam BSE", True),
        ("InLens;SE2;ETD SE;SEI;LED;SE(M);SE(U,LA0);HAADF;DF4;SESI", False),
        ("Aux 1;Mix;Sensor", None),
    ],
)
def test_kinds_of_detector(detectors, kind):
    assert {Header(detector=name).is_backscatter for name in detectors.split(";")} == {kind}


def damaged(data, draw):
    """Cut short, or with a few bytes changed among the first, where the headers are."""
    data, reach = bytearray(data), min(len(data), 900)
    changes = st.tuples(st.integers(0, reach - 1), st.sampled_from(b"\0\xff\n-.09e=$ "))
    for place, value in draw(st.lists(changes, max_size=4)):
        data[place] = value
    return bytes(data[: draw(st.none() | st.integers(0, reach))])


def assert_result_or_clear_error(path):
    try:
        image = read_image(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        assert image.analysed.size
        assert image.pixel_nm is None or 0 < image.pixel_nm <= 1e6


@settings(max_examples=200)
@given(st.sampled_from(sorted(TAGGED)), st.data())
def test_a_damaged_tag_gives_a_result_or_a_clear_error(tmp_path, maker, data):
    TAGGED[maker](path := tmp_path / "a.tif")
    path.write_bytes(damaged(path.read_bytes(), data.draw))
    assert_result_or_clear_error(path)


@settings(max_examples=150)
@given(st.sampled_from(sorted(SIDECARS)), st.sampled_from(["utf-8", "utf-16"]), st.data())
def test_a_damaged_text_file_never_costs_the_picture(tmp_path, sidecar, encoding, data):
    path = beside(tmp_path, sidecar, damaged(SIDECARS[sidecar].encode(encoding), data.draw))
    assert np.array_equal(read_image(path).pixels, BARRED)


@settings(max_examples=40)
@given(
    st.sampled_from(["test_STEM_image.dm3", "03_Scanning Preview_1.ser", "HAADFscan.mrc"]),
    st.data(),
)
def test_a_damaged_tem_file_gives_a_result_or_a_clear_error(tmp_path, name, data):
    (tmp_path / name).write_bytes(damaged(outside_data(f"vendor/{name}").read_bytes(), data.draw))
    assert_result_or_clear_error(tmp_path / name)


def test_a_tiff_does_not_wait_for_the_tem_readers(tmp_path):
    TAGGED["fei"](path := tmp_path / "a.tif")
    script = (
        "import sys, sofcview; sofcview.info(sys.argv[1]); "
        "sys.exit(bool({'rsciio', 'dask', 'scipy', 'numba'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 0
