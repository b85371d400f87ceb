import csv
import shlex
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pytest
from PIL import Image
from support import picture_of, section, text_of

import sofcview
from sofcview import InputError
from sofcview.core.phases import LEGEND
from sofcview.files.checksums import sha256_of
from sofcview.projects.overview import Status
from sofcview.projects.result import Analysis
from sofcview.report import fonts
from sofcview.report.document import Document, Heading, Table, Text
from sofcview.report.figures import Look, thumbnail
from sofcview.workflows.reports import document_of, save_figures, save_report

KINDS = ("pdf", "html", "xlsx", "csv")
FORMULA, MARKUP = "=1+1.png", "&amp; $x$ Образец.png"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    images = {
        f"good/{FORMULA}": picture_of(section(seed=1)),
        f"good/{MARKUP}": picture_of(section(seed=2)),
        "odd/one solid.png": picture_of(section(seed=3), (30, 190, 190)),
        "odd/changed.png": picture_of(section(seed=4)),
    }
    for name, pixels in images.items():
        (folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(folder / name)
    (folder / "odd" / "broken.png").write_bytes(b"no picture")
    facts = {"setup": sofcview.ImageSetup(pixel_nm=50), "brighter": "ceramic", "workers": 1}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOFCVIEW_HOME", str(tmp_path_factory.mktemp("home")))
        sofcview.batch(path := folder / "week.sofc", [folder / "good"], **facts)
        sofcview.batch(path, [folder / "odd"], anyway=True, **facts)
    Image.fromarray(picture_of(section(seed=5))).save(folder / "odd" / "changed.png")
    return path


@pytest.fixture
def overview(project):
    return sofcview.open_project(project)


def row_named(overview, name):
    return next(row for sample in overview.samples for row in sample.images if row.name == name)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.addresses = "", set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f" {data}"


def words_in(path):
    if path.suffix == ".pdf":
        return text_of(path)
    if path.suffix == ".xlsx":
        rows = (row for sheet in openpyxl.load_workbook(path) for row in sheet.values)
        return " ".join(str(cell) for row in rows for cell in row)
    return Page(path).text if path.suffix == ".html" else path.read_text("utf-8-sig")


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_has_the_provenance_and_the_warnings(overview, project, tmp_path, kind):
    save_report(overview, path := tmp_path / f"week.{kind}")
    words, result = words_in(path), row_named(overview, FORMULA).result
    for wanted in (
        *(FORMULA, MARKUP, "Analysed anyway:", "its file changed", "stale", "failed"),
        *(sha256_of([project.parent / "good" / FORMULA]), result.recipe.model_sha256),
        *(result.version, "sofcview reconstruct", "brighter solid: ceramic", "µm⁻²"),
    ):
        assert wanted in words
    assert project.parent.name not in words
    if kind != "csv":
        assert words.count("trained on simulated backscatter images") == 1
        assert "[1] Predicting the 3D microstructure" in words and "[@" not in words


def test_a_mean_does_not_shrink_the_errors_that_its_images_share(overview):
    sample, key = overview.samples[0], "tpb_per_um2"
    row = sample.images[0]
    own, (image,) = row.estimate(key), row.result.recipe.images
    recipes = (replace(row.result.recipe, images=(replace(image, sha256=n),)) for n in range(400))
    rows = [replace(row, result=replace(row.result, recipe=recipe)) for recipe in recipes]
    mean, count = replace(sample, images=rows).mean(key)
    shared = row.result.shared_variances[key]
    assert count == 400 and 0.01 < shared < 0.9
    assert mean.high - mean.value == pytest.approx((own.high - own.value) * shared**0.5, rel=0.15)


def test_the_table_has_numbers_only_where_they_hold(overview, tmp_path):
    save_report(overview, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["Image"]: row for row in csv.DictReader(file)}

    def filled(name):
        return [heading for heading, cell in rows[name].items() if cell and "90 % low" in heading]

    assert filled("changed.png") == filled("broken.png") == []
    assert filled("one solid.png") and all(", pore" in each for each in filled("one solid.png"))
    assert not any("–" in each for each in filled("one solid.png"))
    assert rows["one solid.png"]["Warnings"].startswith("Analysed anyway:")
    chord = row_named(overview, FORMULA).estimate("mean_chord_um.nickel")
    row = rows[f"'{FORMULA}"]
    assert float(row["Mean chord length, nickel (µm)"]) == pytest.approx(chord.value)
    assert float(row["Mean chord length, nickel (µm), 90 % high"]) == pytest.approx(chord.high)
    assert shlex.split(row["Command"])[2].endswith(FORMULA)


def test_a_users_text_stays_text(overview, tmp_path):
    notes = "<script>alert(1)</script>\x07"
    sample = replace(overview.samples[0], name="=cmd|x", notes=notes)
    save_report(sample, tmp_path / "a.html")
    page = Page(tmp_path / "a.html")
    assert notes[:-1] in page.text and "script" not in page.tags
    assert all(each.startswith(("#", "data:image/")) for each in page.addresses)
    save_report(sample, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n", "b"}
    assert book["Means"]["A2"].value == "=cmd|x"
    assert book["Means"]["E2"].value == pytest.approx(sample.mean("volume_fraction.pore")[0].value)


@pytest.mark.parametrize("name", ["试样", "試料テスト", "시료", "عينة", "דגימה", "नमक", "ทดลอง"])
def test_names_in_any_script_reach_the_pdf_and_the_figures(overview, tmp_path, name, recwarn):
    if fonts.drawable(name) != name:
        pytest.skip("no installed font has this script")
    sample = overview.samples[0]
    sample = replace(sample, images=[replace(sample.images[0], name=name)])
    document = document_of(sample)
    save_report(Document("Names", "", [Table([["Image"], [name]])]), tmp_path / "a.pdf")
    assert name in text_of(tmp_path / "a.pdf").replace(" ", "")
    assert document.pictures[0].pixels.width > 0
    assert not [each for each in recwarn if "missing from font" in str(each.message)]


def test_a_letter_that_no_font_has_is_named_by_its_number(tmp_path):
    save_report(Document("Names", "a\U0003fffdb \udcff", []), tmp_path / "a.pdf")
    assert "a[U+3FFFD]b \ufffd" in text_of(tmp_path / "a.pdf")


def test_long_tables_and_words_stay_on_the_page(tmp_path):
    rows = [["Name", "Number"], *([f"row{n} " + "x" * 300, f"end{n}"] for n in range(60))]
    tall = Table([["Name"], ["\n".join(f"line{n}" for n in range(200))]])
    blocks = [Heading("Rows"), Table(rows), tall, Text("y" * 2000)]
    save_report(Document("Long", "", blocks), tmp_path / "a.pdf")
    words = text_of(tmp_path / "a.pdf")
    assert (words.count("x"), words.count("y"), words.count("line")) == (60 * 300, 2000, 200)
    assert words.count("Number") > 1


def test_one_solid_is_never_drawn_as_nickel(overview):
    document = document_of(row := row_named(overview, "one solid.png"))
    assert document.blocks[0].text.startswith("Analysed anyway:")
    assert str([*document.text_rows()]).count("convolutional networks") == 1
    pictures = row.load_pictures()
    pictures.corner.labels[:] = 1
    volume = document_of(Analysis(row.result, pictures)).pictures[0]
    blue = [int(LEGEND.colours[1][start : start + 2], 16) for start in (1, 3, 5)]
    assert not (np.asarray(volume.pixels) == blue).all(axis=2).any()


def test_a_thumbnails_scale_bar_is_as_long_as_it_says(overview):
    image = row_named(overview, FORMULA).load_pictures().images[0]
    pixels = np.asarray(thumbnail(image, Look(False)))
    row = pixels[-7, :, 0]
    # 256 pixels of 50 nm get a bar of 2 µm.
    assert np.argmax(row[5:] > 0) == pytest.approx(len(pixels) * 2 / 12.8, abs=1)


@pytest.mark.parametrize(("width", "mm"), [("single", 85), ("double", 175)])
def test_figures_have_a_journals_width(overview, tmp_path, width, mm):
    row = row_named(overview, FORMULA)
    *files, captions = save_figures(row, tmp_path, kind="png", width=width)
    assert [file.name for file in files] == ["volume.png", f"image_{FORMULA}"]
    for image in map(Image.open, files):
        assert 25.4 * image.width / image.info["dpi"][0] == pytest.approx(mm, abs=0.1)
    assert row.result.recipe.model_sha256 in captions.read_text("utf-8")


def test_what_must_not_be_exported_is_refused(overview, project, tmp_path):
    row = row_named(overview, FORMULA)
    unnamed = Analysis(replace(row.result, solids_named=False), row.load_pictures())
    with pytest.raises(InputError, match="which solid"):
        save_report(unnamed, tmp_path / "a.csv")
    assert row_named(overview, "changed.png").status is Status.STALE
    with pytest.raises(InputError, match="stale"):
        save_report(row_named(overview, "changed.png"), tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"\.xlsx"):
        save_report(row, tmp_path / "a.docx")
    (tmp_path / "volume.png").symlink_to(project.parent / "good" / FORMULA)
    with pytest.raises(InputError, match="an input"):
        save_figures(row, tmp_path, True, kind="png")
    assert [path.name for path in tmp_path.iterdir()] == ["volume.png"]


def test_the_command_picks_a_sample_or_an_image(project, tmp_path, cli):
    def run(*options):
        return cli("report", project, "-o", tmp_path / "a.csv", *options)

    status, found, notes = run()
    assert (status, len(found["without_results"])) == (0, 2) and "changed.png" in notes
    assert run("--sample", "good")[0] == 2
    assert run("--sample", "good", "--overwrite")[0] == 0
    assert "one solid" not in words_in(tmp_path / "a.csv")
    assert "good, odd" in run("--sample", "god", "--overwrite")[2]
    _, found, _ = run("--image", MARKUP, "--overwrite", "--figures", tmp_path / "f")
    assert FORMULA not in words_in(tmp_path / "a.csv")
    assert "2 µm" in (tmp_path / "f" / "image_&amp; $x$ Образец.svg").read_text("utf-8")
