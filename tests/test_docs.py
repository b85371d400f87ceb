"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest
from support import ANODE, ROOT

import sofcview
from sofcview.cli.arguments import command_parser
from sofcview.cli.main import main
from sofcview.gui.manual import anchor_of
from sofcview.topology.sample_patterns import pattern_image

PAGES = {path.name: path.read_text("utf-8") for path in sorted((ROOT / "docs").glob("*.md"))}
# These take minutes, or need Nebula or a cluster, so they are only parsed. Other tests run them.
ONLY_PARSED = re.compile(
    r"^(train|dataset|evaluate|configure|material|selftest) "
    r"|^compare --volume|nebula|^study --sample |--scheduler|resources/"
)


def python_examples(page):
    return re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)


def command_examples(page):
    lines = re.findall(r"^    sofcview (\w.*)", PAGES[page].replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def make_project_for(page):
    if page == "reports.md":
        sofcview.batch("week.sofc", ["images"])


@pytest.fixture
def folder(tmp_path, monkeypatch, small_volumes):
    """A working folder with small files of the names that the examples use."""
    monkeypatch.chdir(tmp_path)
    anode = sofcview.read_image(sofcview.SAMPLE_IMAGE).pixels
    first, second = ("a.tif", "before/a.tif", "images/aged/003.tif"), ("b.tif", "after/b.tif")
    for names, pixels in ((first, anode[:200, :200]), (second, anode[200:, 200:])):
        for name in names:
            sofcview.write_image(
                sofcview.Micrograph(pixels, 50.0, name, brighter=sofcview.Phase.CERAMIC), name
            )
    sofcview.write_volume(sofcview.generate(ANODE, 24, 50.0), "fib.tif")
    for seed, name in enumerate(("500C/a", "500C/b", "600C/a", "600C/b")):
        pattern = sofcview.Micrograph(pattern_image(160, 8 + seed, 0.5, seed=seed), 0.4, name)
        sofcview.write_image(pattern, f"runs/{name}.tif")
    shutil.copy("runs/500C/a.tif", "image.png")
    Path("runs/conditions.csv").write_text("condition,temperature\n500C,500\n600C,600\n")


@pytest.mark.parametrize("page", [*filter(python_examples, PAGES)])
def test_the_python_examples_run(page, folder, monkeypatch):
    make_project_for(page)
    monkeypatch.setattr(sofcview, "reconstruct", partial(sofcview.reconstruct, quick=True))
    names = {}
    for example in python_examples(page):
        exec(example, names)
    assert names["sofcview"] is sofcview


@pytest.mark.parametrize("page", [*filter(command_examples, PAGES)])
def test_the_commands_run(page, folder):
    make_project_for(page)
    for words in command_examples(page):
        options = command_parser()[0].parse_args(words)
        if not ONLY_PARSED.search(" ".join([*words, ""])):
            assert main([*words, *["--quick"] * hasattr(options, "quick")]) == 0, words


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        # The installer has nothing outside docs/.
        assert Path(ROOT, "docs", name or page).is_file() and "/" not in name, name
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[name or page], re.MULTILINE)
            assert anchor in map(anchor_of, headings), f"{name}#{anchor}"
