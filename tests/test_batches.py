import os

import numpy as np
import pytest
import tifffile
from support import ANODE, BATCH_FACTS, picture_of, rows_by_name, section

import sofcview
from sofcview import ImageSetup
from sofcview.projects.overview import Status
from sofcview.projects.project_file import ProjectFile
from sofcview.projects.result import Level
from sofcview.workflows import batch as batches


@pytest.fixture
def analysed(monkeypatch):
    """The names of the images that batches analyse."""
    names, analyse = [], batches.analyse
    monkeypatch.setattr(
        batches, "analyse", lambda r, *rest: (names.append(r.images[0].name), analyse(r, *rest))[1]
    )
    return names


def test_a_moved_project_needs_nothing_computed_again(week, moved, analysed):
    before, after = (
        rows_by_name(sofcview.open_project(week / "week.sofc")),
        rows_by_name(sofcview.batch(moved / "week.sofc")),
    )
    assert analysed == []
    assert [row.result for row in after.values()] == [row.result for row in before.values()]
    assert {row.status for row in after.values()} == {Status.CURRENT}
    assert all(
        moved in entry.source.parents
        for entry in ProjectFile(moved / "week.sofc").load().project.entries
    )


def test_a_batch_gives_what_predict_gives_and_each_result_can_be_made_again(week):
    row = rows_by_name(sofcview.open_project(week / "week.sofc"))["a.tif"]
    alone = sofcview.predict(week / "new" / "a.tif", **BATCH_FACTS)
    assert row.result.parameters == alone.parameters
    assert np.array_equal(row.load_pictures().images[0].phases, alone.phase_map())
    assert sofcview.analyse(row.result.recipe, Level.SECTION).result.values == row.result.values


def test_a_changed_file_or_setting_makes_a_result_stale_and_only_that_is_redone(moved, analysed):
    path = moved / "new" / "a.tif"
    dates = path.stat()
    sofcview.batch(moved / "week.sofc")
    tifffile.imwrite(path, picture_of(section(192, 77)))
    os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    (moved / "new" / "b.txt").write_text("a microscope's text file")
    found = rows_by_name(sofcview.open_project(moved / "week.sofc"))
    assert [(row.status, row.result) for row in (found["a.tif"], found["b.tif"])] == [
        (Status.STALE, None)
    ] * 2
    sofcview.batch(moved / "week.sofc")
    assert sorted(analysed) == ["a.tif", "b.tif"]

    file = ProjectFile(moved / "week.sofc")
    project = file.load().project
    project.entries[0].setup = ImageSetup(pixel_nm=25)
    file.save(project)
    assert (
        "its settings changed"
        in rows_by_name(sofcview.open_project(file.path))[project.entries[0].name].message
    )


def test_a_bad_file_costs_only_itself(moved, cli):
    (moved / "new" / "broken.tif").write_bytes((moved / "new" / "a.tif").read_bytes()[:999])
    originals = {path: path.read_bytes() for path in moved.rglob("*.tif")}
    status, found, error = cli(
        "batch",
        moved / "week.sofc",
        moved / "new",
        "--pixel-nm",
        50,
        "--brighter",
        "ceramic",
        "-o",
        moved / "t.csv",
    )
    assert status == 2 and "broken.tif" in error
    assert [row["name"] for row in found if "error" in row] == ["broken.tif"]
    assert len(found) == 4 and "it's.tif" in (moved / "t.csv").read_text("utf-8-sig")
    assert originals == {path: path.read_bytes() for path in originals}


def test_a_volume_beside_the_images_is_no_image(moved):
    sofcview.write_volume(sofcview.generate(ANODE, 8), moved / "new" / "volume.tif")
    assert "volume.tif" not in rows_by_name(sofcview.batch(moved / "week.sofc", [moved]))


def test_a_stopped_batch_carries_on(week, tmp_path, analysed):
    def stop_after_one(*_):
        if ProjectFile(path)._outcomes:
            progress.cancelled.set()

    path, progress = tmp_path / "p.sofc", sofcview.Progress(stop_after_one)
    with pytest.raises(sofcview.Cancelled):
        sofcview.batch(path, [week], workers=1, progress=progress, **BATCH_FACTS)
    done = {name for name, row in rows_by_name(sofcview.open_project(path)).items() if row.result}
    analysed.clear()
    assert all(row.result for row in rows_by_name(sofcview.batch(path)).values())
    assert done and not done & set(analysed)


def test_dask_gives_the_same_results(week, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        found = sofcview.batch(
            tmp_path / "p.sofc", [week], scheduler=cluster.scheduler_address, **BATCH_FACTS
        )
    for name, row in rows_by_name(sofcview.open_project(week / "week.sofc")).items():
        assert rows_by_name(found)[name].result.values == row.result.values
