from support import ROOT


def test_random_actions_while_jobs_run(qapp, small_volumes, tmp_path, monkeypatch):
    """A short `benchmarks/stress.py`."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from stress import Stress

    with Stress(tmp_path, seed=0).running() as stress:
        stress.do(stress.open, stress.inputs[0])
        for workspace in ("Reconstruct", "Results", "Compare", "Topology", "Study", "Simulate"):
            stress.do(stress.switch, workspace)
            stress.do(stress.wait, 1)
            stress.act(15, wait=0)
    assert not stress.faults, "\n".join(stress.faults)
    assert not stress.leaked
