import json
import os
import shutil
import sqlite3
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, rows_by_name

import sofcview
from sofcview import BrushStroke, ImageSetup, InputError, Micrograph, Phase
from sofcview.microstructure.choices import Structure, VolumeChoices
from sofcview.projects.comparison import Comparison
from sofcview.projects.encoding import decode
from sofcview.projects.history import History
from sofcview.projects.library import Entry, Project, Sample
from sofcview.projects.missing_images import find_missing, relink
from sofcview.projects.overview import Status
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.provenance import recipe_of
from sofcview.projects.result import Level
from sofcview.topology.settings import Region, TopologySettings
from sofcview.workflows.study_record import decode_study

FORMAT_1 = ROOT / "tests" / "data" / "project_format_1"
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def test_missing_images_keep_their_results_and_are_found_even_if_renamed(moved, tmp_path):
    (tmp_path / "archive").mkdir()
    shutil.move(moved / "new" / "a.tif", tmp_path / "archive" / "renamed.tif")
    shutil.copy(moved / "new" / "b.tif", tmp_path / "archive" / "a.tif")
    file = ProjectFile(moved / "week.sofc")
    project = file.load().project
    (lost,) = (entry for entry in project.entries if entry.name == "a.tif")
    lost.source = moved / "new" / "a.tif"
    file.save(project)
    row = rows_by_name(sofcview.open_project(file.path))["a.tif"]
    assert row.status is Status.MISSING and row.result
    relink(find_missing(project, tmp_path / "archive"))
    assert lost.source == tmp_path / "archive" / "renamed.tif"


def full_project(folder):
    sample = Sample("試料 <b>", folder, Phase.NICKEL, False, True, "=1+1\nsecond line")
    setup = ImageSetup(
        2,
        None,
        30.0,
        (153.0, 2000.0),
        52.0,
        (1, 2, 150, 160),
        ((0, 0), (99, 0), (0, 99)),
        (((5, 5), (9, 5), (5, 9)),),
        True,
        ((0, 0), (0, 9)),
        (BrushStroke("pore", ((1.5, 2.0),), 3.0),),
    )
    mask, choices = np.eye(8, dtype=bool), VolumeChoices(4, Structure.GRAINS, True)
    entries = [
        Entry(
            folder / "a.tif",
            sample,
            setup,
            Phase.CERAMIC,
            True,
            choices,
            None,
            Region((1, 1, 5, 5), mask),
            notes="ü",
        ),
        Entry(folder / "b.tif", sample, labels=(("pore", 0.0), ("nickel", 255.0))),
        Entry(
            Micrograph(np.arange(12, dtype=np.uint32).reshape(3, 4), 50.0, "Run 1", simulated=True),
            Sample("Runs"),
        ),
        Entry(sofcview.SAMPLE_IMAGE, Sample("Sample")),
    ]
    return Project(entries, "notes", "paper", TopologySettings(sigma=2.0), "bright", folder)


def test_all_that_the_user_said_comes_back(tmp_path):
    project = full_project(tmp_path)
    ProjectFile.create(tmp_path / "p.sofc", project)
    back = ProjectFile(tmp_path / "p.sofc").load().project

    def plain(value):
        if isinstance(value, np.ndarray):
            return value.dtype, value.tolist()
        if isinstance(value, Micrograph):
            return plain(value.pixels), value.pixel_nm, value.name, value.simulated
        if isinstance(value, list):
            return [*map(plain, value)]
        is_open = type(value).__module__.endswith("library") or isinstance(value, Region)
        return {name: plain(each) for name, each in vars(value).items()} if is_open else value

    assert plain(back) == plain(project)
    assert back.entries[0].sample is back.entries[1].sample


def test_an_autosave_is_recovered_and_keeps_the_last_save(tmp_path):
    file = ProjectFile.create(tmp_path / "p.sofc", Project(notes="saved"))
    file.save(Project(notes="typed later"), is_autosave=True)
    after_a_crash = ProjectFile(file.path)
    assert after_a_crash.load().recovered and after_a_crash.load().project.notes == "typed later"
    assert after_a_crash.load(last_saved=True).project.notes == "saved"


def test_a_second_window_cannot_save_over_the_first(tmp_path):
    first = ProjectFile.create(tmp_path / "p.sofc", Project())
    (second := ProjectFile(first.path)).load()
    first.save(Project(notes="first"))
    with pytest.raises(InputError, match="another window"):
        second.save(Project(notes="second"))
    assert ProjectFile(first.path).load().project.notes == "first"


def test_a_newer_format_is_refused_by_name_and_left_alone(moved, cli):
    with sqlite3.connect(path := moved / "week.sofc") as db:
        db.execute("PRAGMA user_version = 2")
    db.close()
    before = path.read_bytes()
    status, _, error = cli("batch", path)
    assert status == 2 and "format 2" in error and path.read_bytes() == before


@given(st.randoms(use_true_random=False))
def test_a_damaged_project_opens_or_gives_a_clear_error(week, tmp_path, random):
    data = bytearray((week / "week.sofc").read_bytes())
    for _ in range(20):
        data[random.randrange(random.choice([40_000, len(data)]))] = random.randrange(256)
    (path := tmp_path / "p.sofc").write_bytes(
        data[: random.choice([len(data), random.randrange(len(data))])]
    )
    try:
        assert all(
            row.load_pictures()
            for row in rows_by_name(sofcview.open_project(path)).values()
            if row.result
        )
    except InputError as error:
        assert str(path) in str(error)


def test_format_1_opens_whole():
    """That project is never made again: every later version must read it."""
    file = ProjectFile(FORMAT_1 / "project.sofc")
    project = file.load().project
    entry = project.entries[0]
    assert (project.notes, entry.notes, entry.sample.name) == ("Format 1", "painted", "試料 A")
    assert entry.source == FORMAT_1 / "anode.png" and entry.setup.strokes[0].phase == "pore"
    assert project.entries[1].source.simulated and entry.region.mask.sum() == 25
    result = file.last_result(entry.id)
    expected = json.loads((FORMAT_1 / "values.json").read_text())
    assert {key: value and value.value for key, value in result.values.items()} == expected
    pictures = file.pictures(entry.id, next(iter(file._outcomes[entry.id])))
    assert (
        result.level is Level.WHOLE and pictures.fit and pictures.profile and pictures.distributions
    )
    assert (
        recipe_of([entry], [entry], project.model).images[0].sha256
        == result.recipe.images[0].sha256
    )
    assert file.outcome(entry.id, result.recipe.key) == result
    comparison = decode(file.record("comparison", "example"), Comparison)
    assert comparison.differences["tpb_per_um2"] and comparison.second.distributions
    assert decode_study(file.record("study", "example")).conditions == ["a", "b"]


KILLS = """
import os, random, select, signal, sys, time
from pathlib import Path
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.result import Analysis
path, rng = Path(sys.argv[1]), random.Random(0)
file = ProjectFile(path)
project = file.load().project
entry = project.entries[0]
result = file.last_result(entry.id)
analysis = Analysis(result, file.pictures(entry.id, result.recipe.key))
project.notes, saves = "0", 0
file.save(project)
for kill in range(200):
    told, tell = os.pipe()
    if not (child := os.fork()):
        file = ProjectFile(path)
        project = file.load().project
        while True:
            project.notes = str(int(project.notes) + 1)
            file.keep("owner", project.notes, analysis)
            if int(project.notes) % 5:
                file.save(project, is_autosave=int(project.notes) % 2)
            else:
                file.save_as(path, project, overwrite=True)
            os.write(tell, f"{project.notes} ".encode())
    # Half of the kills wait for a save, so that a slow disk is tried in all its steps too.
    if kill % 2:
        select.select([told], [], [])
    time.sleep(rng.uniform(0, 0.05))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    os.close(tell)
    saves = max([saves, *map(int, os.read(told, 1 << 16).split())])
    os.close(told)
    file = ProjectFile(path)
    # It may be ahead of what the child lived to tell.
    stored = file.load().project.notes
    assert int(stored) >= saves
    assert stored == "0" or file.pictures("owner", stored).images
    assert file.last_result(entry.id) == result
print(saves)
"""


@needs_fork
def test_two_hundred_kills_lose_nothing_that_was_saved(moved):
    assert int(subprocess.check_output([sys.executable, "-c", KILLS, moved / "week.sofc"])) >= 100


FULL_DISK = """
import resource, sys
from pathlib import Path
from sofcview import InputError
from sofcview.projects.project_file import ProjectFile
path = Path(sys.argv[1])
file = ProjectFile(path)
project = file.load().project
project.notes = "x" * 3_000_000
for room in (0, 5_000, 100_000, path.stat().st_size + 50_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
    for save in (file.save, lambda p: file.save(p, True), lambda p: file.save_as(path, p, True)):
        try:
            save(project)
            sys.exit("it fitted")
        except InputError as error:
            assert "cannot be written" in str(error), error
"""


@needs_fork
def test_a_disk_that_fills_during_a_save_loses_nothing(week, moved):
    subprocess.run([sys.executable, "-c", FULL_DISK, moved / "week.sofc"], check=True)
    assert [
        row.result for row in rows_by_name(sofcview.open_project(moved / "week.sofc")).values()
    ] == [row.result for row in rows_by_name(sofcview.open_project(week / "week.sofc")).values()]
    assert not list(moved.glob(".partial*"))


def test_undo_and_redo_cover_edits_and_removals(tmp_path):
    project = full_project(tmp_path)
    history, (first, second, *_) = History(project), project.entries
    second.setup = ImageSetup(pixel_nm=9)
    history.note()
    project.entries.remove(first)
    assert history.undo() == [first] and project.entries[0] is first
    assert history.undo() == [second] and second.setup == ImageSetup()
    assert not history.can_undo
    assert history.redo() == [second] and second.setup.pixel_nm == 9
    second.sample.notes = "a new branch"
    assert history.redo() == [] and first in project.entries
