import struct
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import picture_of, section

from sofcview import InputError, Micrograph, Phase, read_image, write_image
from sofcview.core.lengths import parse_length_nm, parse_size_nm
from sofcview.files.images import read_corner
from sofcview.gui.pictures import grey_levels

GREY = picture_of(section(160))[:140]
RGB = np.dstack([GREY] * 3)
RAMP = np.tile(np.arange(256, dtype=np.uint16) * 257, (3, 1))


def pillow(array, mode=None, **options):
    return lambda path: Image.fromarray(array).convert(mode).save(path, **options)


def tiff(array, **options):
    return lambda path: tifffile.imwrite(path, array, **options)


def reversed_palette_png(path):
    image = Image.fromarray(255 - GREY)
    image.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    image.save(path)


def with_annotated_copy(path):
    tifffile.imwrite(path, RGB // 2 * 0)
    tifffile.imwrite(path, GREY.astype(np.uint16) * 200, append=True)


FORMS = {
    "8-bit.tif": tiff(GREY),
    "16-bit.tif": tiff(GREY.astype(np.uint16) * 257, compression="lzw"),
    "big-endian.tif": tiff(GREY.astype(np.uint16) * 16, byteorder=">"),
    "signed.tif": tiff(GREY.astype(np.int16) - 100),
    "float.tif": tiff(GREY.astype(np.float32) * 1e-9),
    "rgb.tif": tiff(RGB),
    "planar.tif": tiff(np.stack([GREY] * 3), photometric="rgb", planarconfig="separate"),
    "white-is-zero.tif": tiff(255 - GREY, photometric="miniswhite"),
    "palette.tif": tiff(255 - GREY, photometric="palette", colormap=RAMP[:, ::-1]),
    "annotated.tif": with_annotated_copy,
    "8-bit.png": pillow(GREY),
    "16-bit.png": pillow(GREY.astype(np.uint16) * 257),
    "alpha.png": pillow(GREY, "RGBA"),
    "palette.png": reversed_palette_png,
    "grey.bmp": pillow(GREY),
    "rgb.BMP": pillow(RGB),
    "really-png.tif": pillow(GREY, format="PNG"),
    "grey.jpg": pillow(GREY, quality=98),
    "Probe µ 阳极.jpeg": pillow(RGB, quality=98),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_picture(tmp_path, name):
    FORMS[name](tmp_path / name)
    image = read_image(tmp_path / name)
    assert image.analysed.shape == GREY.shape
    assert np.corrcoef(image.analysed.ravel(), GREY.ravel())[0, 1] > 0.9995
    assert image.pixel_nm is None


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("kept", [0.001, 0.3, 0.9])
def test_a_truncated_file_is_named_as_such(tmp_path, name, kept):
    FORMS[name](path := tmp_path / name)
    data = path.read_bytes()
    path.write_bytes(data[: max(int(len(data) * kept), 6)])
    with pytest.raises(InputError, match=r"truncated|damaged") as caught:
        read_image(path)
    assert name in str(caught.value)


@given(st.sampled_from(sorted(FORMS)), st.integers(0, 300), st.integers(0, 255))
def test_a_changed_byte_gives_an_image_or_a_clear_error(tmp_path, name, place, value):
    (path := tmp_path / name).unlink(missing_ok=True)
    FORMS[name](path)
    data = bytearray(path.read_bytes())
    data[place] = value
    path.write_bytes(data)
    try:
        assert read_image(path).pixels.ndim == 2
    except InputError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: path.touch(), "empty"),
        (lambda path: None, "no such file"),
        (lambda path: path.mkdir(), "folder"),
        (lambda path: path.write_text("x,y\n1,2\n"), "not a TIFF"),
        (tiff(np.stack([GREY] * 5)), "stack of 5"),
        (tiff(np.where(GREY > 200, np.nan, GREY)), "NaN"),
        (lambda path: tifffile.imwrite(path, shape=(17_000, 17_000), dtype="u1"), "limit"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, write, cause):
    write(tmp_path / "bad.tif")
    with pytest.raises(InputError, match=f"bad.tif: .*{cause}"):
        read_image(tmp_path / "bad.tif")


@pytest.mark.parametrize(
    ("options", "pixel_nm"),
    [
        ({"resolution": (300, 300), "resolutionunit": "inch"}, None),
        ({"imagej": True, "resolution": (384, 384), "metadata": {"unit": "inch"}}, None),
        ({"imagej": True, "resolution": (40, 40), "metadata": {"unit": "furlong"}}, None),
        ({"imagej": True, "resolution": (40, 40), "metadata": {"unit": "micron"}}, 25),
        ({"imagej": True, "resolution": (0.04, 0.04), "metadata": {"unit": "nm"}}, 25),
        ({"ome": True, "metadata": {"PhysicalSizeX": 0.025, "PhysicalSizeY": 0.025}}, 25),
    ],
)
def test_only_a_true_calibration_is_a_pixel_size(tmp_path, options, pixel_nm):
    tifffile.imwrite(tmp_path / "a.tif", GREY, **options)
    assert read_image(tmp_path / "a.tif").pixel_nm == pixel_nm
    assert read_image(tmp_path / "a.tif", 7).pixel_nm == 7


@pytest.mark.parametrize("name", [name for name in FORMS if not name.endswith("g")])
def test_every_form_is_drawn_with_the_same_greys(tmp_path, name):
    FORMS[name](tmp_path / name)
    shown = [
        np.interp(pixels, grey_levels(pixels), (0, 255))
        for pixels in (read_image(tmp_path / name).pixels, read_corner(tmp_path / name, 999), GREY)
    ]
    assert np.ptp(shown, axis=0).max() < 0.01


@pytest.mark.parametrize(
    "options", [{}, {"compression": "lzw", "rowsperstrip": 7}, {"tile": (32, 32)}]
)
def test_a_thumbnail_reads_the_corner(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", GREY.astype(">u2"), byteorder=">", **options)
    assert np.array_equal(read_corner(tmp_path / "a.tif", 90), GREY[:90, :90])


def test_the_limit_is_met_from_the_header(tmp_path):
    FORMS["8-bit.png"](path := tmp_path / "huge.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(InputError, match="60000 × 60000 pixels is over the limit"):
        read_image(path)


def test_a_written_image_keeps_its_facts(tmp_path):
    counts = GREY.astype(np.int32) * 1000
    write_image(Micrograph(counts, 18.4, brighter=Phase.NICKEL, simulated=True), tmp_path / "a.tif")
    image = read_image(tmp_path / "a.tif")
    assert (image.pixel_nm, image.brighter, image.simulated) == (18.4, Phase.NICKEL, True)
    assert np.array_equal(image.pixels, counts)


@pytest.mark.parametrize(
    "text", ["18.4", " 18,4 nm", "0.0184 µm", "0,0184μm", "1.84e-8 m", "18.4NM", "18.4 nm/px"]
)
def test_pixel_sizes_as_typed(text):
    assert parse_size_nm(text) == pytest.approx(18.4)


@pytest.mark.parametrize("text", ["", "0", "-5", "nan", "inf", "5 px", "1,234", "1.2.3"])
def test_unclear_pixel_sizes_are_refused(text):
    with pytest.raises(InputError):
        parse_size_nm(text)


@pytest.mark.parametrize(
    "text",
    [
        "0,5 µm",
        ".5um",
        "0.5\u00a0μm",
        "500 nm",
        "500nm.",
        "0.5 Microns",
        "0.5 micrometres",
        "0.5 ㎛",
    ],
)
def test_lengths_as_typed(text):
    assert parse_length_nm(text) == 500


def test_a_length_needs_its_unit():
    with pytest.raises(InputError, match="with its unit"):
        parse_length_nm("2")
