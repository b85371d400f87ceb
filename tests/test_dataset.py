import csv
import json
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import sofcview
from sofcview import Conditions, Dataset, InputError, Plan, make_dataset
from sofcview.descriptors.catalogue import PAPER_KEYS

SMALL = Plan(Conditions(electrons=60), seed=3, size=24)


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_default_draws_are_those_of_the_papers_section_2_3():
    rng, conditions = np.random.default_rng(0), Conditions()
    draws = [conditions.draw_parameters(rng) for _ in range(1500)]
    for name, low, high in (("p1", 1, 3), ("p2", 1.6, 2), ("p3", 1, 3), ("p4", 1.6, 2)):
        values = [getattr(draw, name) for draw in draws]
        assert stats.kstest(values, "uniform", (low, high - low)).pvalue > 0.001
    candidates = rng.uniform(0.1, 0.8, (3000, 3))
    candidates /= candidates.sum(axis=1, keepdims=True)
    expected = candidates[candidates.min(axis=1) >= 0.1]
    for own, others in zip(np.transpose([d.fractions for d in draws]), expected.T, strict=True):
        assert stats.ks_2samp(own, others).pvalue > 0.001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_ranges_come_from_toml(tmp_path, encoding):
    text = '# µm\r\npore_fraction = [0.2, 0.25]\r\np2 = 2\r\nceramic = "YSZ"\r\nkv = 10\r\n'
    (path := tmp_path / "lab.toml").write_bytes(text.encode(encoding))
    conditions = Conditions.read(path)
    drawn = conditions.draw_parameters(np.random.default_rng(0))
    assert 0.2 <= drawn.fractions[0] <= 0.25
    assert (drawn.p2, conditions.specimen.ceramic, conditions.microscope.kv) == (
        2,
        sofcview.YSZ,
        10,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("voltage = 5", "not a condition"),
        ("p2 = [1,6, 2]", "decimal points"),
        ("p1_per_um = [3, 1]", "must rise"),
        ("kv = [5, 10]", "one number"),
        ("kv = nan", "one number"),
        ("ceramic = YSZ", "not valid TOML"),
        ("pore_fraction = [0.7, 0.8]\nnickel_fraction = [0.7, 0.8]", "sum to 1"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, cli, text, cause):
    (path := tmp_path / "lab.toml").write_text(text)
    status, _, error = cli("dataset", "-o", tmp_path / "set", "--cases", 1, "--conditions", path)
    assert status == 2
    assert cause in error and "lab.toml" in error
    assert not (tmp_path / "set").exists()


@given(st.floats(5, 100))
def test_conditions_survive_their_record(pixel_nm):
    conditions = Conditions(pixel_nm=pixel_nm).as_seen().widened()
    assert Conditions.of(json.loads(json.dumps(conditions.as_dict()))) == conditions


def test_a_case_holds_its_own_truth(tmp_path):
    case = make_dataset(tmp_path, 1, SMALL).case(0)
    volume = sofcview.read_volume(tmp_path / "00000" / "volume.tif")
    assert np.array_equal(case.phases, volume.labels[0])
    assert case.descriptors == sofcview.measure(volume, only=PAPER_KEYS)
    assert case.image.simulated
    assert case.image.pixels[case.phases == 0].mean() < case.image.pixels[case.phases > 0].mean()


def test_cases_are_the_same_however_the_work_is_split(tmp_path):
    make_dataset(tmp_path / "whole", 5, SMALL, workers=3)
    make_dataset(split := tmp_path / "split", 2, SMALL, first=3, workers=1)
    written = (split / "00004" / "image.tif").stat().st_mtime_ns
    # As a run that was killed leaves it.
    (split / "00003" / "case.json").unlink()
    make_dataset(split, 5, SMALL)
    assert contents(split) == contents(tmp_path / "whole")
    assert (split / "00004" / "image.tif").stat().st_mtime_ns == written


def test_other_settings_never_mix_with_or_replace_a_data_set_unasked(tmp_path):
    make_dataset(tmp_path, 2, SMALL)
    before, other = contents(tmp_path), Plan(SMALL.conditions, seed=4, size=24)
    with pytest.raises(InputError, match="--overwrite"):
        make_dataset(tmp_path, 1, other)
    assert contents(tmp_path) == before
    assert make_dataset(tmp_path, 1, other, overwrite=True).indices == [0]


def test_a_cluster_that_loses_a_worker_gives_the_same_cases(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    plan, folder = Plan(Conditions(electrons=600), size=48), tmp_path / "cluster"
    options = {"n_workers": 0, "host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        address, module = cluster.scheduler_address, [sys.executable, "-m"]
        worker = [*module, "distributed.cli.dask_worker", address, "--no-nanny", "--no-dashboard"]
        worker += ["--nthreads=1", "--host=127.0.0.1", f"--local-directory={tmp_path}"]
        command = [*module, "sofcview", "dataset", "-o", folder, "--cases=24", "--size=48"]
        command += ["--electrons=600", "--scheduler", address]
        processes = doomed, _, client = [subprocess.Popen(c) for c in (worker, worker, command)]
        try:
            while len(list(folder.glob("*/case.json"))) < 4 and client.poll() is None:
                time.sleep(0.02)
            doomed.kill()
            assert len(Dataset.open(folder).indices) < 24
            assert client.wait(300) == 0
        finally:
            for process in processes:
                process.kill()
                process.wait()
    make_dataset(tmp_path / "local", 24, plan)
    assert contents(folder) == contents(tmp_path / "local")


@pytest.mark.usefixtures("small_volumes")
def test_an_evaluation_can_be_worked_out_from_its_cases(tmp_path, cli):
    assert cli("dataset", "-o", tmp_path / "set", "--cases", 3, "--size", 128)[0] == 0
    command = ("evaluate", tmp_path / "set", "-o", output := tmp_path / "scores")
    status, record, _ = cli(*command)
    assert (status, record["cases"], record["simulated"]) == (0, 3, True)
    assert record["pixels_right"] > 0.9
    # The paper's figures are for 400 × 400.
    assert record["parameters_over_published"] is None

    with (output / "cases.csv").open() as file:
        rows = list(csv.DictReader(file))
    dataset = Dataset.open(tmp_path / "set")
    truths = np.array([dataset.case(index).parameters.p1 for index in range(3)])
    found = [sofcview.predict(dataset.case(i).image).parameters["p1"].value for i in range(3)]
    p1 = record["parameters"]["p1"]
    assert p1["mean_absolute_error"] == pytest.approx(np.abs(found - truths).mean())
    assert p1["mean_prediction"] == pytest.approx(np.abs(2 - truths).mean(), abs=0.03)
    tpb = [
        float(r["predicted"]) / float(r["true"]) - 1 for r in rows if r["quantity"] == "tpb_per_um2"
    ]
    reported = record["descriptors"]["tpb_per_um2"]["median_relative_error"]
    assert reported == pytest.approx(np.median(np.abs(tpb)), rel=1e-3)
    inside = [float(r["low"]) <= float(r["true"]) <= float(r["high"]) for r in rows]
    assert record["coverage"] == pytest.approx(np.mean(inside))
    assert {path.suffix for path in output.iterdir()} == {".pdf", ".png", ".csv", ".json"}
    assert cli(*command)[0] == 2
    quick = cli(*command, "--overwrite", "--parameters-only")[1]
    assert (quick["parameters"], quick["descriptors"]) == (record["parameters"], {})
