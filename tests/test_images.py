import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from support import outside_data, picture_of, section

from sofcview import InputError, Micrograph, Phase, read_image, write_image
from sofcview.core.lengths import parse_size_nm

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


def test_unequal_pixel_sides_are_refused(tmp_path):
    tiff(GREY, imagej=True, resolution=(40, 31), metadata={"unit": "um"})(tmp_path / "a.tif")
    with pytest.raises(InputError, match="unequal"):
        read_image(tmp_path / "a.tif")


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_data_bar_is_left_out(tmp_path, suffix):
    image = Image.new("L", (320, 352))
    image.paste(Image.fromarray(picture_of(section(320))))
    ImageDraw.Draw(image).text((5, 332), "5.00 kV  BSD  WD 8.5 mm  Mag 10 kX   |--- 2 um ---|", 255)
    image.save(path := tmp_path / f"bar{suffix}")
    assert read_image(path).analysed.shape == (320, 320)


@pytest.mark.parametrize(
    ("name", "pixel_nm", "rows"),
    [
        ("vendor/test_tiff_Zeiss_SEM_1k.tif", 2614.514, 691),
        ("vendor/test_tiff_Zeiss_SEM_512pix.tif", 11.649976, 350),
        ("vendor/FEI-Helios-Ebeam-16bits.tif", 3372.4, 442),
        ("vendor/Tescan_1.TIF", 4.537772, 1152),
        ("vendor/test_loading_image_saved_with_imageJ.tif", 168.67, 68),
        ("other/battery_section.tif", None, 754),
        ("anodes/dtu/grey_0250.tif", None, 501),
    ],
)
def test_files_from_real_instruments(name, pixel_nm, rows):
    image = read_image(outside_data(name))
    assert image.pixel_nm == (pixel_nm and pytest.approx(pixel_nm, rel=1e-4))
    assert len(image.analysed) == rows


def test_a_written_image_keeps_its_facts(tmp_path):
    counts = GREY.astype(np.int32) * 1000
    write_image(Micrograph(counts, 18.4, brighter=Phase.NICKEL, simulated=True), tmp_path / "a.tif")
    image = read_image(tmp_path / "a.tif")
    assert (image.pixel_nm, image.brighter, image.simulated) == (18.4, Phase.NICKEL, True)
    assert np.array_equal(image.pixels, counts)


@pytest.mark.parametrize(
    "text", ["18.4", " 18,4 nm", "0.0184 µm", "0,0184μm", "1.84e-8 m", "18.4NM"]
)
def test_pixel_sizes_as_typed(text):
    assert parse_size_nm(text) == pytest.approx(18.4)


@pytest.mark.parametrize("text", ["", "0", "-5", "nan", "inf", "5 px", "1,234", "1.2.3"])
def test_unclear_pixel_sizes_are_refused(text):
    with pytest.raises(InputError):
        parse_size_nm(text)
