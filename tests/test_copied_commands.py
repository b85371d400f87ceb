import shlex
from dataclasses import replace
from pathlib import Path

import pytest

import sofcview
from sofcview import BrushStroke, ImageSetup
from sofcview.microstructure.choices import Structure, VolumeChoices
from sofcview.projects.commands import (
    _for_powershell,
    command_line,
    printed_command,
    reconstruct_arguments,
)
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.provenance import recipe_of
from sofcview.projects.result import Level


@pytest.mark.parametrize("pooled", [1, 2])
def test_the_copied_command_repeats_a_result(moved, cli, monkeypatch, small_volumes, pooled):
    project = ProjectFile(moved / "week.sofc").load().project
    entries = project.entries[:3]
    stroke = BrushStroke("pore", ((10.123456789, 20), (14, 22)), 2.5)
    entries[0].setup = ImageSetup(
        scale_bar=(40.0, 2000.0), masks=(((-3, 0), (30, 0), (0, 30)),), strokes=(stroke,)
    )
    entries[0].volume_choices = VolumeChoices(3, Structure.GRAINS, side_voxels=16)
    entries[2].setup = replace(entries[2].setup, strokes=(stroke,))
    recipe = recipe_of(entries[:pooled], entries, project.model)
    result = sofcview.analyse(recipe, Level.SECTION).result
    monkeypatch.chdir(moved)
    _, *arguments = shlex.split(command_line(reconstruct_arguments(recipe, result.brighter)))
    status, found, _ = cli(*arguments, "--quick")
    assert (status, found["seed"], found["structure"]["used"]) == (0, 3, "grains")
    assert found["descriptors"]["tpb_per_um2"] == vars(result.values["tpb_per_um2"])


def test_a_printed_command_names_no_folder_above_its_files(tmp_path):
    def printed(*paths):
        return shlex.split(printed_command(["compare", *paths]).replace("\\", "/"))[2:]

    assert printed(tmp_path / "-a.tif", tmp_path / "b" / "c.tif") == ["./-a.tif", "b/c.tif"]
    assert printed(Path.home() / "a.tif", Path(tmp_path.anchor, "b.tif")) == ["a.tif", "b.tif"]


def test_powershell_takes_a_name_as_text():
    assert _for_powershell(str(Path("a'b $(x) ’;.tif"))) == "'a''b $(x) ’’;.tif'"
