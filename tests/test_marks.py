import numpy as np
import pytest
from instruments import through_jpeg, with_caption, with_data_bar, with_scale_bar, write_fei
from PIL import Image
from support import outside_data, picture_of, section

from sofcview import ImageSetup, analyse_topology, read_image
from sofcview.files.bar_length import bar_length_pixels

PICTURE = picture_of(section(512, 11))
CLIPPED = np.clip((PICTURE - 40.0) * 255 / 165, 0, 255).astype(np.uint8)
ELECTROLYTE = np.vstack([PICTURE[:420], np.random.default_rng(0).normal(200, 2, (92, 512))])
ELECTROLYTE = ELECTROLYTE.astype(np.uint8)


@pytest.fixture(params=["png", "jpg"])
def reread(request, tmp_path):
    def save_and_read(pixels, **setup):
        Image.fromarray(pixels).save(path := tmp_path / f"a.{request.param}", quality=75)
        return read_image(path, setup=ImageSetup(**setup))

    return save_and_read


@pytest.mark.parametrize("rule", [False, True])
@pytest.mark.parametrize("tagged", [False, True])
def test_the_scan_of_an_fei_file_with_or_without_a_rule(tmp_path, rule, tagged):
    pixels = with_data_bar(np.tile(PICTURE, (2, 3)), 70, rule=rule)
    Image.fromarray(pixels).save(path := tmp_path / "a.tif")
    if tagged:
        write_fei(path, pixels, 1024)
    assert (read_image(path).pixels.shape, read_image(path).box) == (
        (1094, 1536),
        (0, 0, 1536, 1024),
    )
    dragged = read_image(path, setup=ImageSetup(crop=(0, 0, 1536, 1030)))
    assert len(dragged.analysed) == 1030
    assert "6 rows of the data bar" in dragged.notices[0].message


@pytest.mark.parametrize("picture", [PICTURE[:501], CLIPPED, ELECTROLYTE])
@pytest.mark.parametrize(
    "style", [{}, {"ground": 255, "rule": True}, {"ground": 60}, {"ticks": True}]
)
def test_a_data_bar_is_found_from_the_pixels(reread, picture, style):
    assert reread(with_data_bar(picture, 43, **style)).analysed.shape == picture.shape


@pytest.mark.parametrize("picture", [PICTURE, CLIPPED, ELECTROLYTE, ELECTROLYTE[::-1]])
def test_a_clean_picture_loses_nothing(reread, picture):
    image = reread(picture)
    assert (image.analysed.shape, image.excluded) == (picture.shape, None)


@pytest.mark.parametrize(
    "draw",
    [
        with_scale_bar,
        lambda picture: with_scale_bar(picture, ink=0, corner=(0.05, 0.15)),
        lambda picture: with_scale_bar(picture, plate=0),
        lambda picture: with_scale_bar(picture, ink=0, plate=255, corner=(0.05, 0.9)),
        lambda picture: with_scale_bar(picture, thickness=2, ends=True),
        lambda picture: with_scale_bar(picture, ink=(255, 255, 0)),
        with_caption,
        lambda picture: with_caption(picture, ink=0, letters=40),
        lambda picture: with_caption(picture, text="Sample 14, aged", letters=40),
        lambda picture: with_caption(picture, text="Sample 14, aged", letters=20),
    ],
)
def test_what_is_burnt_in_is_left_out(reread, draw):
    drawn = draw(PICTURE)
    changed = (np.atleast_3d(drawn) != PICTURE[..., None]).any(axis=-1)
    image = reread(drawn)
    assert image.excluded[changed].all()
    assert image.excluded.mean() < 0.12
    assert reread(drawn, keep_marks=True).excluded is None


def test_white_text_over_a_clipped_white_phase_is_left_out(reread):
    drawn = with_caption(CLIPPED)
    assert reread(drawn).excluded[drawn != CLIPPED].all()


def test_topology_leaves_a_scale_bar_out_too(reread):
    image = reread(with_scale_bar(PICTURE[:256, :256], plate=0, corner=(0.7, 0.9)))
    assert np.array_equal(analyse_topology(image).pattern.valid, ~image.excluded)


@pytest.mark.parametrize("quality", [100, 75])
def test_a_roughly_drawn_line_takes_the_bars_length(quality):
    pixels = through_jpeg(with_scale_bar(PICTURE), quality)
    assert bar_length_pixels(pixels, (474, 476), (379, 471), 8) == 512 // 6 + 1
    assert bar_length_pixels(pixels, (100, 100), (220, 150), 8) == 130


@pytest.mark.parametrize("reach", [8, 30])
@pytest.mark.parametrize(
    ("name", "label_nm", "ends"),
    [
        ("JEOL SEM - etched sidewall 01.tif", 100, ((652, 975), (714, 970))),
        ("Tescan_1.TIF", 2000, ((1055, 1215), (1510, 1212))),
        ("test_tiff_Zeiss_SEM_1k.tif", 200_000, ((18, 735), (100, 733))),
    ],
)
def test_a_real_scale_bar_agrees_with_its_header(name, label_nm, ends, reach):
    image = read_image(outside_data(f"vendor/{name}"))
    length_pixels = bar_length_pixels(image.pixels, *ends, reach)
    assert length_pixels == pytest.approx(label_nm / image.pixel_nm, abs=1.5)
